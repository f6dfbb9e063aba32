import numpy as np
import pandas as pd
import pytest

from setpoint import Study, load_model
from setpoint.errors import SpecError, TableError

ROW = {"pressure": 700, "speed": 150, "feed": 0.2, "passes": 3}


def test_the_input_comes_first_and_keeps_its_index(ultrasonic):
    found = ultrasonic.model.predict(pd.DataFrame([{"note": "x", **ROW}], index=[7]))
    parts = [f"{r}_{part}" for r in ultrasonic.model.responses for part in ("predicted", "low", "high")]
    assert (list(found.columns), list(found.index)) == (["note", *ROW, *parts, "extrapolates"], [7])


def test_every_way_of_asking_agrees(ultrasonic):
    model = ultrasonic.model
    one = model.predict_one(ROW)
    spelt = {"Pressure (N)": "700", "SPEED": np.int64(150), "feed": 0.2, "passes": 3, "initial roughness": 0.35}
    assert model.predict_one(spelt) == one
    assert model.predict([ROW, ROW]).iloc[1][list(one)].to_dict() == pytest.approx(one)


def test_the_papers_confirmation_run_extrapolates(ultrasonic):
    assert not ultrasonic.model.predict_one(ROW)["extrapolates"]
    run = {"pressure": 900, "speed": 75, "feed": 0.19, "passes": 1, "initial_roughness": 0.54}
    assert ultrasonic.model.predict_one(run)["extrapolates"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"presure": 1}, 'Did you mean "presure"'),
        ({"pressure [bar]": 1}, "in N"),
        ({"pressure": "700 to 800"}, "not a number"),
    ],
)
def test_a_bad_row_is_refused(ultrasonic, change, message):
    row = {name: value for name, value in ROW.items() if name != "pressure"} | change
    for predict in (ultrasonic.model.predict, ultrasonic.model.predict_one):
        with pytest.raises(TableError, match=message):
            predict(row)


def test_a_misspelt_given_column_is_not_passed_over(ultrasonic):
    with pytest.raises(TableError, match="initial_rougness"):
        ultrasonic.model.predict(ROW | {"initial_rougness": 0.54})


def test_noise_is_averaged_over_unless_it_is_stated(trials):
    frame = pd.concat([trials.assign(air="dry"), trials.assign(air="wet", strength=trials["strength"] + 20)])
    model = Study(frame, {"a": {}, "b": {}, "air": {"noise": True}}, ["strength"]).fit()
    dry, wet, unknown = (model.predict_one({"a": 5, "b": 5, **air}) for air in ({"air": "Dry"}, {"air": "wet"}, {}))
    assert wet["strength_predicted"] - dry["strength_predicted"] == pytest.approx(20, abs=1)
    assert unknown["strength_predicted"] == pytest.approx((wet["strength_predicted"] + dry["strength_predicted"]) / 2)
    assert unknown["strength_low"] < dry["strength_predicted"] < wet["strength_predicted"] < unknown["strength_high"]


def test_an_unseen_category_extrapolates(trials):
    model = Study(trials.assign(tool=["x", "y"] * 15), ["a", "b", "tool"], ["strength"]).fit()
    assert model.predict([{"a": 5, "b": 5, "tool": tool} for tool in "Xz"])["extrapolates"].tolist() == [False, True]


def test_a_stated_noise_factor_extrapolates_beyond_its_runs(trials, tmp_path):
    runs = trials.assign(shift=["day", "night"] * 15)
    Study(runs, {"a": {"noise": True}, "b": {}, "shift": {"noise": True}}, ["strength"]).fit().save(tmp_path / "m")
    model, rows = load_model(tmp_path / "m"), [{}, {"a": 10, "shift": "night"}, {"a": 11}, {"shift": "weekend"}]
    assert [model.predict_one({"b": 5} | row)["extrapolates"] for row in rows] == [False, False, True, True]


@pytest.fixture
def with_luck(trials):
    return Study(trials.rename(columns={"cost": "cost [EUR]"}), ["a", "b"], ["cost [EUR]", "luck"]).fit(jobs=1)


def test_a_response_is_named_as_anywhere_else(with_luck):
    setting = np.array([[5.0, 5.0]])
    assert with_luck.verdict("LUCK") == "none"
    assert not with_luck.trusted("Luck")
    assert with_luck.verdict("Cost") == "good"
    assert list(with_luck.forecasts(setting, only=["cost"])) == ["cost [EUR]"]
    assert list(with_luck.variance_sources(setting, only=["cost"])) == ["cost [EUR]"]


def test_an_unknown_response_is_refused(with_luck):
    with pytest.raises(SpecError, match=r'no response "lucks"\. Did you mean "luck"'):
        with_luck.trusted("lucks")
    with pytest.raises(SpecError, match="no response"):
        with_luck.verdict("cost [USD]")


def test_a_misspelt_keyword_is_answered_with_the_nearest(ultrasonic):
    with pytest.raises(TypeError, match='Did you mean "level"'):
        ultrasonic.model.predict(ROW, levle=0.5)


def test_a_warning_points_at_the_caller(ultrasonic):
    with pytest.warns(UserWarning, match="is empty in row 2") as caught:
        ultrasonic.model.predict([ROW, ROW | {"speed": None}])
    assert caught[0].filename == __file__


def test_a_repeated_index_and_an_empty_row_are_kept(ultrasonic):
    rows = pd.DataFrame([ROW, {}, ROW], index=["x", "y", "x"])
    with pytest.warns(UserWarning, match="is empty"):
        assert list(ultrasonic.model.predict(rows).index) == ["x", "y", "x"]


def test_the_users_columns_survive_when_they_are_named_like_ours(trials):
    runs = trials.rename(columns={"a": "temp_high", "strength": "temp"})
    model = Study(runs, ["temp_high", "b"], ["temp"]).fit(jobs=1)
    rows = pd.DataFrame({"temp_high": [2.0], "b": [5.0], "temp_low": ["mine"], "extrapolates": ["mine too"]})
    predicted = model.predict(rows)
    pd.testing.assert_frame_equal(predicted[rows.columns], rows)
    assert list(predicted.columns[4:]) == ["temp_predicted", "temp_low (2)", "temp_high (2)", "extrapolates (2)"]
    assert predicted["temp_high (2)"][0] == pytest.approx(model.predict_one({"temp_high": 2, "b": 5})["temp_high"])
    pd.testing.assert_frame_equal(model.predict(predicted), predicted)


def test_predicting_again_replaces_the_earlier_predictions(ultrasonic):
    model = ultrasonic.model
    changed = model.predict(ROW).assign(pressure=800.0)
    pd.testing.assert_frame_equal(model.predict(changed), model.predict(ROW | {"pressure": 800}))
