import numpy as np
import pandas as pd
import pytest

from setpoint import Study, extract_signals, fit_monitor
from setpoint.reporting.effects import importances, sweep
from setpoint.starting.files import copy_example


@pytest.fixture
def show(browser, tmp_path):
    """Open a report offline. It must draw every plot, log no error, fetch nothing and fit the window."""

    def show(result, width=1200):
        (tmp_path / "report.html").write_text(result.report(), encoding="utf-8")
        page, trouble = browser.new_context(viewport={"width": width, "height": 800}, offline=True).new_page(), []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("request", lambda request: request.url.startswith("http") and trouble.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_selector("body[data-drawn]", timeout=120_000)
        assert trouble == []
        assert page.locator(".plot").count() == page.locator(".plot:has(.main-svg .trace, img.still)").count() > 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    return show


@pytest.mark.parametrize("width", [1200, 375])
def test_the_answer_comes_first(show, ultrasonic, width):
    page = show(ultrasonic, width)
    assert page.inner_text("h1").startswith("Use pressure 900 N")
    sections = page.locator("section").evaluate_all("all => all.map(section => section.id)")
    assert sections == ["answer", "trust", "importance", "effects", "trade-offs", "confirm", "next", "data"]
    assert page.locator("#trust .plot").first.locator(".point").count() == 24
    assert page.locator("#effects .plot").first.locator(".shapelayer path").count() == 2  # untested at both ends


def test_users_text_stays_text(show, trials):
    name, level = "</script><img src=x onerror=window.hit=1>", "<a href='x'>link</a> {{ 7*7 }}"
    frame = trials.rename(columns={"a": name, "cost": "<b>cost</b>"}).assign(tool=[level, "b"] * 15)
    page = show(Study(frame, [name, "b", "tool"], {"strength": "maximize", "<b>cost</b>": "minimize"}).run())
    assert page.evaluate("window.hit") is None
    assert name in page.inner_text("h1")
    assert page.locator("main img, svg a, main b").count() == 0
    assert "<b>cost</b>" in page.locator("#trade-offs .ytitle").text_content()


@pytest.mark.parametrize("width", [1200, 375])
def test_the_anova_report_draws_surfaces_and_keeps_text_as_text(show, trials, width):
    frame = trials.rename(columns={"a": "<i>a</i>"}).assign(tool=["<u>x</u>", "y"] * 15)
    page = show(Study(frame, ["<i>a</i>", "b", "tool"], ["strength"]).anova(), width)
    assert "<i>a</i>^2" in page.inner_text("#response-1 table")
    assert page.locator("main i, main u").count() == 0
    assert page.locator(".plot .contour").count() == 1
    page.click("img.still")
    page.wait_for_selector(".gl-container canvas")


def test_a_report_without_a_recommendation_says_so(show, trials):
    page = show(Study(trials, ["a", "b"], {"luck": "maximize"}).run())
    assert page.inner_text("h1").startswith("No setting is recommended")


def test_importance_is_the_scatter_due_to_each_factor(trials):
    sizes = importances(Study(trials, ["a", "b"], ["cost"]).validate(), np.random.default_rng(0))["cost"]
    assert sizes[0] == pytest.approx(2 * trials["a"].std(ddof=0), rel=0.15)
    assert sizes[1] < 0.3


def test_curves_agree_with_predict(ultrasonic):
    chosen = ultrasonic.recommendation
    curve = sweep(ultrasonic.fit, chosen.coded, (0,))
    expected = ultrasonic.model.predict([chosen.settings | {"pressure": value} for value in curve.values[0]])
    np.testing.assert_allclose(curve.high["hardness"], expected["hardness_high"])
    assert curve.outside.tolist() == expected["extrapolates"].tolist()


def test_signals_and_a_monitor_with_markup_in_a_tools_name(show, tmp_path):
    copy_example("milling-monitoring", tmp_path)
    cuts = pd.read_csv(tmp_path / "generated-cuts.csv")[:36].replace({"T1": "<b>T1</b>"})
    signals = extract_signals(cuts, folder=tmp_path, trim="auto", natural_frequency=2000)
    assert "Chatter at 2002 Hz" in show(signals).inner_text("main")
    page = show(fit_monitor(signals.table, ["wear", "roughness"], "tool"), 375)
    assert page.locator("figcaption").first.inner_text() == "<b>T1</b>"
    assert page.locator(".curves .plot").count() == 6
    assert page.locator("#tasks .plot").count() == 1
