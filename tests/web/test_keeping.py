"""In Chromium: nothing that is typed or dropped changes the study in silence."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from setpoint.spec.file import read_spec


def saved(app, server):
    return read_spec(server.folder / "setpoint-studies" / app.page.url.split("/")[-2] / "study.toml")


def start(app, frame):
    frame.to_csv("trials.csv", index=False)
    app.drop("trials.csv")
    app.sees(f"{len(frame)} rows")
    app.tab("Roles")


def test_a_number_typed_key_by_key_is_saved_whole_or_not_at_all(app, server, trials):
    start(app, trials.drop(columns="luck"))
    high = app.page.get_by_role("group", name="a", exact=True).get_by_label("High")
    unsaved = app.page.locator(".unsaved")
    high.press_sequentially("1,2", delay=100)
    expect(unsaved).to_contain_text("until you leave the field")
    high.dispatch_event("focusout")  # as when another window comes to the front
    app.page.wait_for_timeout(500)
    high.press_sequentially("00", delay=100)
    app.sees('write "1,200" as 1200')
    high.press("Tab")
    expect(unsaved).to_contain_text('Refused, and not saved: “High” of "a"')
    assert saved(app, server).factors["a"].high is None

    app.fill("b", High="7")
    expect(unsaved).to_contain_text('“High” of "b"')
    app.page.keyboard.press("Enter")
    expect(unsaved).not_to_contain_text('"b"')
    assert saved(app, server).factors["b"].high == 7
    expect(app.page.locator(".refused input")).to_have_value("1,200")

    high.fill("1200")
    app.tab("Data")
    app.sees("30 rows")
    expect(unsaved).to_be_hidden()
    assert saved(app, server).factors["a"].high == 1200


def test_lost_runs_and_a_changed_unit_are_named_before_the_answer(app, trials):
    runs = trials.drop(columns="luck").rename(columns={"cost": "cost [EUR]"})
    start(app, runs)
    app.fill("cost", Goal="Minimize", At_most="25")
    app.tab("Data")
    runs.tail(24).to_csv("newer.csv", index=False)
    app.drop("newer.csv")
    app.sees("It lacks 6 of the 30 finished runs")
    app.tab("Answer")
    app.sees("Press Run")
    app.press("Put the earlier table back")
    expect(app.page.locator(".loss")).to_have_count(0)
    app.tab("Data")
    app.sees("trials.csv: 30 rows")

    runs.rename(columns={"cost [EUR]": "cost [USD]"}).to_csv("newer.csv", index=False)
    app.drop("newer.csv")
    app.sees('"cost [EUR]" has become "cost [USD]"')
    app.press("Keep the new table")
    app.press("Run")
    expect(app.page.locator(".q-notification")).to_contain_text('set up for "cost [EUR]"')
    app.tab("Roles")
    app.fill("cost", At_most="28")
    app.press("These are in USD")
    app.sees("Ready: press Run")


def test_a_log_scale_a_category_a_count_and_a_percent_limit(app, server):
    rng = np.random.default_rng(0)
    runs = pd.DataFrame({"dose": np.resize([0.001, 0.01, 0.1, 1, 10], 40), "passes": rng.integers(1, 5, 40)})
    runs["cavity"] = rng.integers(1, 4, 40)
    scrap = 2 + (np.log10(runs.dose) + 1) ** 2 / 2 + (runs.passes - 2.6) ** 2 + (runs.cavity != 2)
    runs["scrap [%]"] = (scrap + rng.normal(0, 0.1, 40)).round(2)
    start(app, runs)
    app.fill("passes", Low="1", High="4")
    app.fill("cavity", Role="Factor: a category")
    app.fill("scrap", Goal="Minimize", At_most="4.5%")
    app.page.get_by_role("group", name="dose").get_by_role("checkbox", name="Log scale").click()
    app.tab("Explore")
    app.press("Run")
    dose, passes = (app.page.locator(".control input").nth(k) for k in (0, 1))
    expect(passes).to_have_value("3")
    assert saved(app, server).responses["scrap [%]"].at_most == 4.5
    assert saved(app, server).factors["cavity"].category

    ticks = app.page.locator(".across").first.locator("span")
    expect(ticks).to_have_text(["0.001", "0.01", "0.1", "1", "10"])
    assert [tick.evaluate("tick => parseFloat(tick.style.left)") for tick in ticks.all()] == [0, 25, 50, 75, 100]
    slider = app.page.locator(".q-slider").first
    size = slider.bounding_box()
    before = dose.input_value()
    slider.click(position={"x": size["width"] / 4, "y": size["height"] / 2})
    expect(dose).not_to_have_value(before)
    assert 0.005 < float(dose.input_value()) < 0.02


def test_parquet_is_read_and_warnings_stand_on_the_data_page(app, trials, cases):
    trials.drop(columns="luck").to_parquet("trials.parquet")
    app.drop("trials.parquet")
    app.sees("trials.parquet: 30 rows")
    app.drop(cases / "tables" / "hidden-rows.xlsx")
    expect(app.page.get_by_role("alert").filter(has_text="hidden")).to_have_count(1)
    app.drop(cases / "tables" / "missing-code.csv")
    expect(app.page.get_by_role("alert").filter(has_text="999").first).to_be_visible()
