"""Tables that must not be confirmed, or predicted from, in silence."""

import json

import numpy as np
import pandas as pd
import pytest

from setpoint import Study, confirm
from setpoint.errors import TableError
from setpoint.web.predicting import answer

SETTING = {"pressure": 900, "speed": 50, "feed": 0.18, "passes": 1}


@pytest.fixture
def model(ultrasonic):
    return ultrasonic.model


def test_a_run_without_its_setting_is_refused(model, cases):
    with pytest.raises(TableError, match=r'row 3: "pressure.*" is empty'):
        confirm(model, cases / "confirm" / "setting-once.csv")


def test_one_gross_miss_is_not_confirmed(model, cases):
    found = confirm(model, cases / "confirm" / "one-gross-miss.csv")
    assert found.verdict == "not confirmed"
    assert "In row 4 it is further outside than chance allows" in " ".join(str(found).split())


def test_a_run_just_outside_is_still_confirmed(model):
    band = model.predict_one(SETTING, level=0.96)
    measured = [band["hardness_predicted"], band["hardness_predicted"], band["hardness_high"]]
    assert confirm(model, [SETTING | {"hardness": value} for value in measured]).verdict == "confirmed"


def test_another_unit_in_a_cell_is_refused_everywhere(model, cases):
    path = cases / "confirm" / "other-unit.csv"
    row = SETTING | {"pressure": "0.9 kN"}
    for call in (
        lambda: confirm(model, path),
        lambda: model.predict(path),
        lambda: model.predict_one(row),
        lambda: answer(model, json.dumps([row]).encode(), 0.95),
    ):
        with pytest.raises(TableError, match=r'"0.9 kN".* is in kN, but the model takes it in N'):
            call()


def test_a_response_in_another_unit_is_refused(model):
    with pytest.raises(TableError, match="is in GPa, but the model takes it in MPa"):
        confirm(model, SETTING | {"residual_stress": "-0.85 GPa"})


def test_the_models_own_unit_is_accepted_in_any_spelling(model):
    typed = SETTING | {"pressure": "900 N", "feed": "0.18 mm/rev"}
    assert model.predict_one(typed) == model.predict_one(SETTING)


def test_a_response_under_a_longer_name_is_not_passed_over(model, cases):
    with pytest.raises(TableError, match="Residual stress measured"):
        confirm(model, cases / "confirm" / "other-name.csv")


def test_a_spare_column_in_a_missing_responses_unit_stops_until_it_is_settled(model):
    row = SETTING | {"hardness": 1010, "Eigenspannung [MPa]": -300}
    with pytest.raises(TableError, match="add an empty column"):
        confirm(model, row)
    assert confirm(model, row | {"residual_stress": None}).verdict == "confirmed"


def test_any_other_spare_column_is_named_before_the_verdict(model):
    text = str(confirm(model, SETTING | {"hardness": 1010, "RS": -300}))
    assert text.startswith("Warning:")
    assert text.index('"RS"') < text.index("Confirmed")


def test_predicting_warns_of_an_empty_setting(model, cases, command, tmp_path):
    path = cases / "confirm" / "setting-once.csv"
    with pytest.warns(UserWarning, match="is empty in rows 3 and 4"):
        model.predict(path)
    model.save(tmp_path / "model.setpoint")
    assert 'Warning: "pressure [N]" is empty in rows 3 and 4' in command("predict", "model.setpoint", path).err


def test_levels_that_differ_in_case_are_predicted_apart(cases):
    model = Study(cases / "tables" / "labels-by-case.csv", responses={"strength": "maximize"}).run().model
    rows = pd.DataFrame({"dopant": ["CO", "Co"], "temp": 200})
    np.testing.assert_allclose(model.predict(rows)["strength_predicted"], [10, 30], atol=1)


def test_a_percentage_is_refused_for_a_factor_that_was_learned_as_a_fraction(trials):
    model = (
        Study(trials.assign(a=trials["a"] / 100), responses={"strength": "maximize"}, factors=["a", "b"]).run().model
    )
    with pytest.raises(TableError, match="Write it as a fraction"):
        model.predict_one({"a": "5%", "b": 6})


def test_a_second_column_of_results_is_not_passed_over_in_silence(model):
    expected = model.predict_one(SETTING)["hardness_predicted"]
    text = " ".join(str(confirm(model, [SETTING | {"hardness": expected, "hardness 2": expected / 2}])).split())
    assert text.index('and not "hardness 2"') < text.index("Confirmed")
