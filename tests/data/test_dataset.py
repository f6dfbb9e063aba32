import numpy as np
import pandas as pd
import pytest

from setpoint import Study
from setpoint.errors import FitError, SpecError, TableError, UnclearRolesError
from setpoint.messages import spelled


def study(frame, factors=("a", "b"), responses=("strength",), **options):
    return Study(frame, factors, responses, **options)


def notes(*arguments, **options):
    fit = study(*arguments, **options).validate()
    return "\n".join([*fit.warnings, *fit.notes])


def test_an_empty_response_drops_the_run_for_that_response_only(trials):
    trials.loc[:3, "strength"] = np.nan
    trials.loc[3, "cost"] = np.nan
    fit = study(trials, responses=["strength", "cost"]).validate()
    assert [fitted.assessment.rows for fitted in fit.model.fitted.values()] == [26, 29]
    assert "Pending, with no result yet: 1 run." in fit.notes


def test_a_failed_run_is_not_scored_as_zero(trials):
    trials = trials.assign(status=["failed"] + ["done"] * 29)
    trials.loc[0, "strength"] = 0
    assert study(trials).dataset.y["strength"].tolist() == trials["strength"][1:].tolist()


def test_a_run_sheets_columns_are_never_set(trials):
    sheet = trials[["a", "b", "strength"]].assign(run=range(1, 31), block=[1, 2] * 15, status="done")
    space = Study(sheet, responses=["strength"]).dataset.space
    assert {axis.name: axis.role for axis in space.axes} == {"a": "set", "b": "set", "block": "noise"}


def test_another_outcome_is_never_taken_for_a_factor(trials):
    with pytest.raises(UnclearRolesError) as error:
        Study(trials, responses=["strength"]).run()
    assert error.value.columns == ["cost", "luck"]


def test_readings_of_one_unit_are_averaged(trials):
    readings = pd.concat([trials.assign(strength=trials["strength"] + shift, part=range(30)) for shift in (-1, 1)])
    data = study(readings, unit="part").dataset
    np.testing.assert_allclose(data.y["strength"], trials["strength"])
    assert data.x.tolist() == trials[["a", "b"]].to_numpy().tolist()


def test_a_unit_cannot_span_settings(trials):
    with pytest.raises(TableError, match="not one run"):
        study(trials.assign(part=[1, 2] * 15), unit="part").run()


@pytest.mark.parametrize("slip", [10, 0.1])
def test_a_slipped_factor_is_named_and_kept_out_of_the_bounds(trials, slip):
    trials["a"] = 400 + 50 * trials["a"]
    trials.loc[4, "a"] *= slip
    assert "row 5" in notes(trials)
    assert study(trials).dataset.space.axes[0].ends == (400, 900)
    assert len(study(trials, {"a": {"low": 10, "high": 9000}, "b": {}}).dataset.x) == 30


def test_levels_in_decades_are_no_slip(trials):
    assert len(study(trials.assign(a=[1, 10, 100] * 9 + [1, 10, 1000])).dataset.x) == 30


def test_constants_and_gaps_are_named_and_harmless(trials):
    trials = trials.assign(oil=3.0, flat=1.5, rare=[1.0] + [0.0] * 29)
    trials.loc[2, "b"] = np.nan
    fit = study(trials, ["a", "b", "oil", "rare"], ["strength", "flat"]).validate()
    for phrase in ('"oil" is constant', '"flat" is constant', 'Empty cells in "b" (1 run)'):
        assert phrase in "\n".join(fit.notes)
    assert [fitted.assessment.verdict for fitted in fit.model.fitted.values()] == ["good", "none"]


def test_a_drift_with_run_order_is_pointed_out(trials):
    assert "drifts" not in notes(trials)
    shuffled = trials.assign(run=range(1, 31), strength=trials["strength"] + np.arange(30) / 4).sample(
        frac=1, random_state=0
    )
    assert '"strength" drifts upward' in notes(shuffled)


@pytest.mark.parametrize(
    ("rows", "options", "error", "message"),
    [
        (3, {}, FitError, "too few runs.*3 different settings"),
        (30, {"responses": ["strenght"]}, TableError, 'Did you mean "strength"'),
        (30, {"responses": []}, SpecError, "No measured response"),
        (30, {"factors": ["a", "A"]}, SpecError, "two roles"),
        (30, {"factors": {"a": {"given": "x"}}}, SpecError, "is a number"),
        (30, {"factors": {"a": {"low": 50}}}, SpecError, "State both"),
        (30, {"mixture": {"factors": ["a", "c"], "total": 1}}, SpecError, "not a factor"),
        (30, {"gruop": "a"}, SpecError, 'Did you mean "group"'),
    ],
)
def test_bad_studies_are_refused(trials, rows, options, error, message):
    with pytest.raises(error, match=message):
        study(trials[:rows], **options).run()


def test_the_callers_frame_is_left_alone(trials):
    before = trials.copy()
    study(trials).run().model.predict(trials)
    pd.testing.assert_frame_equal(trials, before)


def test_a_warning_carries_its_code_and_its_place(trials):
    trials.loc[[4, 9], "strength"] = -999
    (warning,) = study(trials).dataset.warnings
    assert warning.code == "missing-value-code"
    assert warning.severity == "check"
    assert warning.data == {"column": "strength", "rows": [5, 10], "value": -999}


def test_advice_names_the_options_of_each_front_end(trials):
    lots = np.resize(["x", "y"], 30)
    runs = trials.assign(lot=lots, strength=trials["strength"] + 15 * (lots == "x"))
    (warning,) = study(runs).validate(jobs=1).warnings
    assert warning.code == "unused-column-explains-errors"
    assert "--" not in warning
    assert "use --block. If it is a condition that you cannot set, use --noise." in spelled(warning, "command")


def test_a_models_name_is_checked_and_respelt_when_it_is_fitted(trials):
    assert study(trials, model="Quadratic").fit().responses["strength"].model == "quadratic"
    with pytest.raises(SpecError, match='Did you mean "quadratic"'):
        study(trials, model="qadratic").fit()
