"""A model that release 0.2.0 learned from percent cells, percent text, and percent text under a header in percent."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest

from setpoint import confirm, load_model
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
