"""Models that release 0.2.0 learned from percent cells, percent text, and percent text under a header in percent."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest

from setpoint import confirm, fit_monitor, load_model, load_monitor
from setpoint.web.predicting import answer

SAVED = Path(__file__).parent / "saved" / "percent"
FIRST_RUN = {"filler [%]": 0.1, "water": "2%", "binder [%]": "5%"}


@pytest.fixture(scope="module")
def model():
    return load_model(SAVED / "model.setpoint")


@pytest.fixture(scope="module")
def expected():
    return pd.read_csv(SAVED / "predictions.csv")


def test_it_predicts_the_same_from_the_same_file(model, expected):
    pd.testing.assert_frame_equal(model.predict(SAVED / "runs.xlsx"), expected, rtol=1e-6, check_dtype=False)


def test_the_command_prints_the_same(command, expected):
    printed = command("predict", SAVED / "model.setpoint", SAVED / "runs.xlsx").out
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed)), expected, rtol=1e-6, check_dtype=False)


def test_it_predicts_the_same_for_one_setting_and_over_http(model, expected):
    served = json.loads(answer(model, json.dumps([FIRST_RUN]).encode(), 0.95))
    assert served[0]["scrap_predicted"] == pytest.approx(expected["scrap_predicted"][0])
    assert model.predict_one(FIRST_RUN)["scrap_predicted"] == pytest.approx(expected["scrap_predicted"][0])


def test_it_confirms_a_result_in_percent(model):
    assert confirm(model, FIRST_RUN | {"scrap": "4.0%"}).verdict == "confirmed"


def test_saving_it_again_keeps_its_scale(model, expected, tmp_path):
    model.save(tmp_path / "again.setpoint")
    predicted = load_model(tmp_path / "again.setpoint").predict(SAVED / "runs.xlsx")
    assert predicted["scrap_predicted"].tolist() == pytest.approx(expected["scrap_predicted"].tolist())


def test_a_monitor_estimates_the_same_from_the_same_file_also_when_saved_again(tmp_path):
    load_monitor(SAVED / "monitor.setpoint").save(tmp_path / "again.setpoint")
    estimates = pd.read_csv(SAVED / "estimates.csv")
    for path in (SAVED / "monitor.setpoint", tmp_path / "again.setpoint"):
        found = load_monitor(path).predict(SAVED / "cuts.xlsx")
        pd.testing.assert_frame_equal(found, estimates, rtol=1e-6, check_dtype=False)


def test_a_monitor_takes_a_stated_percentage_as_it_learned_it():
    estimates = pd.read_csv(SAVED / "estimates.csv").query("tool == 1")
    cuts = pd.read_excel(SAVED / "cuts.xlsx", engine="calamine").query("tool == 1").drop(columns="engagement")
    found = load_monitor(SAVED / "monitor.setpoint").predict(cuts, {"engagement": "40%"})
    assert found["wear_predicted"].tolist() == pytest.approx(estimates["wear_predicted"].tolist())
    assert not found["extrapolates"].any()


def test_a_new_monitor_learns_percentages_as_shown(tmp_path):
    roles = {"parameters": ["engagement"], "features": ["spindle load", "vibration"]}
    fit_monitor(SAVED / "cuts.xlsx", "wear", "tool", jobs=1, **roles).monitor.save(tmp_path / "new.setpoint")
    found = load_monitor(tmp_path / "new.setpoint").predict(SAVED / "cuts.xlsx")
    assert found["engagement"][0] == 40
    assert found["wear_predicted"].tolist() == pytest.approx(found["wear"].tolist(), abs=15)
