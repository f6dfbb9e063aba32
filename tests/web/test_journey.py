"""The whole journey, in Chromium."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from setpoint import load_model
from tests.web.conftest import App


def test_from_a_spreadsheet_to_an_answer_that_the_command_reproduces(app, trials, command):
    page, runs = app.page, trials.drop(columns="luck")
    faulty = runs.astype(object)
    faulty.loc[3, "a"], faulty.loc[5, "cost"] = "about 4", None
    faulty.to_excel("trials.xlsx", index=False, startrow=2)
    app.drop("trials.xlsx")
    expect(page.locator("td.unreadable")).to_have_text("about 4")
    expect(page.locator("td.empty")).to_have_count(1)
    app.sees("cell A7")
    runs.to_excel("trials.xlsx", index=False)
    app.drop("trials.xlsx")
    app.sees("No problem cells")

    app.tab("Roles")
    app.fill("strength", Role="Response: measured", Goal="Maximize", At_least="55")
    app.fill("cost", Goal="Minimize")
    app.fill("a", Low="5", High="1")
    app.sees("low = 5 is above high = 1")
    page.reload()
    expect(page.get_by_role("group", name="a", exact=True).get_by_label("High")).to_have_value("1")
    app.fill("a", Low="0", High="12", Step="0,5")
    app.sees("Ready: press Run")
    app.press("Run")
    expect(app.report.locator("h1")).to_contain_text("Use a")
    page.reload()
    expect(app.report.locator("body[data-drawn]")).to_be_visible()

    files = [app.download(title) for title in ("Study file", "Report", "Model", "Pareto set")]
    assert command("run", "study.toml").status == 0 and "step = 0.5" in files[0].read_text()
    for path in files[1:]:
        saved, _, _ = Path("results", path.name).read_bytes().partition(b"\n<!-- setpoint checksums: ")
        assert path.read_bytes() == saved
    with zipfile.ZipFile(app.download("Everything")) as archive:
        assert archive.read("trials.xlsx") == Path("trials.xlsx").read_bytes()
        assert json.loads(archive.read("results/result.json")) == json.loads(Path("results/result.json").read_text())

    app.tab("Explore")
    model, a, b = load_model("model.setpoint"), *(page.locator(".control input").nth(k) for k in (0, 1))

    def shows(setting):
        expect(a).to_have_value(f"{setting['a']:g}")
        expect(b).to_have_value(f"{setting['b']:g}")
        predicted = model.predict_one(setting)
        shown = [float(text) for text in page.locator(".expect").all_inner_texts()]
        assert shown == pytest.approx([predicted["strength_predicted"], predicted["cost_predicted"]], abs=0.06)

    chosen = json.loads(Path("results/result.json").read_text())["recommendation"]["settings"]
    shows(chosen)
    assert page.locator(".plots svg").count() == 4 and page.locator(".plots svg").first.locator(".untested").count()
    page.get_by_role("slider").first.press("End")
    app.sees("outside the tested region")
    shows(chosen | {"a": 12})
    a.fill("3,3")
    a.press("Enter")
    shows(chosen | {"a": 3.5})
    front = pd.read_csv("pareto.csv").query("not extrapolates")
    (point := page.locator(".pareto .trace").nth(1).locator(".point").nth(5)).hover(force=True)
    expect(page.locator(".hovertext")).to_be_visible()
    point.click(force=True)
    shows(picked := front[["a", "b"]].iloc[5].to_dict())
    page.reload()
    shows(picked)

    app.tab("Process window")
    app.press("Find the window")
    expect(app.report.locator("h1")).to_contain_text("a chance of at least 95%")
    app.tab("Roles")
    app.fill("strength", At_least="60")
    app.tab("Answer")
    app.sees("have changed since")


def test_from_a_design_to_next_runs_and_a_confirmation(app, command):
    page, level, name = app.page, "<img src=x onerror=alert(1)>", "{{ 1 + 1 }} `${x}` </script>"
    app.press("No runs yet: plan an experiment")
    rows = page.locator(".entry")
    app.fill(rows.nth(0), Name="heat [°C]", Low="150", High="210", Step="5")
    app.fill(rows.nth(1), Name=name, Role="Factor: a category")
    rows.nth(1).get_by_label("Values").fill(f"=1+1; {level}")
    app.fill(rows.nth(2), Name="seal", Goal="Maximize")
    app.sees("Ready for a design")
    app.tab("Design")
    page.get_by_label("Runs", exact=True).fill("2")
    app.press("Make the design")
    app.sees("Ask for “Runs”")
    page.get_by_label("Runs", exact=True).fill("14")
    app.press("Make the design")
    app.sees("14 runs")
    sheet = pd.read_excel(app.download("Run sheet"), engine="openpyxl")
    assert set(sheet[name]) == {"=1+1", level}

    noise = np.random.default_rng(0).normal(0, 0.2, 14)
    sheet["seal"] = 40 - (sheet["heat [°C]"] - 185) ** 2 / 60 + 3 * (sheet[name] == level) + noise
    sheet.to_csv("filled.csv", index=False)
    app.tab("Data")
    app.drop("filled.csv")
    app.sees("filled.csv: 14 rows")
    app.tab("Next runs")
    app.press("Suggest runs")
    app.sees("Run 15.")
    assert pd.read_csv(app.download("As CSV"))["seal"].isna().tolist() == [False] * 14 + [True] * 4

    app.tab("Explore")
    app.press("Run")
    expect(page.locator(".across").last).to_contain_text(level)
    page.reload()
    app.sees(name)
    app.tab("ANOVA")
    app.press("Analyse")
    expect(app.report.locator("h1")).to_have_text("Analysis of variance")
    pd.DataFrame({"heat": [180, 180], name: level, "seal": [10, 11]}).to_csv("check.csv", index=False)
    app.tab("Confirm")
    app.drop("check.csv")
    expect(app.report.locator("h1")).to_contain_text("Not confirmed")
    assert page.locator(".sheet img").count() == 0


def test_a_long_run_outlives_a_reload_and_can_be_cancelled(app):
    x = np.random.default_rng(0).random((20_000, 6)).round(3)
    pd.DataFrame(x).add_prefix("dial ").assign(strength=np.sin(6 * x).sum(axis=1)).to_csv("log.csv", index=False)
    app.drop("log.csv")
    app.sees("20,000 rows")
    app.page.get_by_role("button", name="200", exact=True).click()
    expect(app.page.locator(".cells tbody th").last).to_have_text("20001")
    app.press("Run")
    expect(app.page.locator(".working")).to_be_visible()
    app.page.reload()
    app.press("Cancel")
    expect(app.page.locator(".working")).to_have_count(0)
    app.sees("Press Run")


def test_an_example_and_the_served_model(app, server):
    app.press("Example: laser hardening")
    app.sees("20 rows")
    app.page.goto(server.url)
    app.sees("Your studies")
    app.page.get_by_role("link", name="Explore").click()
    expect(app.page.locator(".plots svg")).to_have_count(15)
    app.sees("roughness [um] weak")


def test_the_served_model_warns_of_a_response_that_it_cannot_predict(browser, server_of_noise):
    with browser.new_context() as context:
        app = App(context.new_page())
        app.page.goto(server_of_noise.link)
        app.page.get_by_role("link", name="Explore").click()
        app.sees('"luck" has the verdict none')


def test_a_stray_drop_back_and_the_study_files_editor(app):
    page = app.page
    expect(page.locator(".drop .q-uploader")).to_be_attached()
    stray = """(text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "runs.csv"));
        document.querySelector(".banner").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.wait_for_function("window.did_handshake")
    page.evaluate(stray, "")
    app.sees("runs.csv is empty")
    app.tab("Roles")
    app.sees("The study file, for everything else")
    page.go_back()
    app.sees("Drop your table")
    page.wait_for_function("window.did_handshake")
    page.evaluate(stray, "speed,wear\n1,2\n3,4\n5,7\n")
    app.sees("3 rows")

    app.tab("Roles")
    page.get_by_text("The study file, for everything else").click()
    text = (editor := page.get_by_label("study.toml")).input_value()
    editor.fill("[wrong")
    expect(page.locator("[inert] .entries")).to_be_visible()
    app.press("Run")
    expect(page.locator(".q-notification")).to_contain_text("not applied")
    app.press("Discard")
    expect(editor).to_have_value(text)
    editor.fill(text.replace("speed = {}", "speed = { high = 9 }"))
    app.press("Apply")
    expect(page.get_by_label("High")).to_have_value("9")
    expect(page.locator("[inert]")).to_have_count(0)
