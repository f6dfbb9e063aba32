"""A yield that is a dome in the logarithm of the dose, with its top at a dose of 0.02 and a temperature of 60."""

import json

import numpy as np
import pandas as pd
import pytest

from setpoint import Study, load_model
from setpoint._support.names import plain
from setpoint.errors import SetpointError
from setpoint.spec import Factor
from setpoint.spec.defaults import complete_axis, widen_assumed_bounds
from setpoint.web.profiler.profile import Profiler

DOSE = {"low": 0.001, "high": 10, "scale": "log"}
FACTORS = {"dose": DOSE, "temperature": {"low": 40, "high": 80}}
GOAL = {"yield": {"goal": "maximize", "at_least": 85}}


def truth(runs):
    return 90 - 5 * np.log10(runs["dose"] / 0.02) ** 2 - ((runs["temperature"] - 60) / 10) ** 2


def planned(kind=None, runs=None, factors=FACTORS, **options):
    return Study(factors=factors, responses=GOAL, **options).design(kind, runs).sheet


@pytest.fixture(scope="module")
def runs():
    sheet = planned("uniform", 24)[["dose", "temperature"]]
    return sheet.assign(**{"yield": truth(sheet) + np.random.default_rng(0).normal(0, 0.1, len(sheet))})


@pytest.fixture(scope="module")
def result(runs):
    return Study(runs, FACTORS, GOAL).run(jobs=1)


@pytest.mark.parametrize("bounds", [(0.001, 10), (100, 120), (0.01234, 5678), (1e-30, 1e-26), (1 / 3, 200 / 3)])
def test_every_setting_lies_within_the_bounds_and_reads_back(bounds):
    axis = complete_axis("dose", "", Factor(*bounds, scale="log"), np.empty(0))
    values = axis.values(np.arange(axis.size))
    assert np.all(np.diff(values) > 0)
    assert bounds[0] <= values[0] <= 1.01 * bounds[0]
    assert 0.99 * bounds[1] <= values[-1] <= bounds[1]
    assert axis.snap(np.array([float(plain(value)) for value in values.tolist()])).tolist() == values.tolist()


def test_a_centre_is_geometric():
    assert sorted(set(planned("box-behnken", factors=FACTORS | {"time": DOSE})["dose"])) == [0.001, 0.1, 10]


@pytest.mark.parametrize("declared", [{"step": 1}, {}])
def test_a_step_or_a_count_keeps_whole_numbers_around_a_geometric_centre(declared):
    factors = {"pulses": {"low": 1, "high": 1000, "scale": "log", **declared}, "dose": DOSE, "time": DOSE}
    assert sorted(set(planned("box-behnken", factors=factors)["pulses"])) == [1, 32, 1000]


@pytest.mark.parametrize("kind", ["uniform", "latin-hypercube"])
@pytest.mark.parametrize("constraints", [[], ["temperature <= 75"]])
@pytest.mark.parametrize("step", [None, 0.001])
def test_space_is_filled_decade_by_decade(kind, constraints, step):
    doses = planned(kind, 20, FACTORS | {"dose": DOSE | {"step": step}}, constraints=constraints)["dose"]
    in_each_decade = np.histogram(np.log10(doses), [-3, -2, -1, 0, 1])[0]
    assert np.abs(in_each_decade - 5).max() <= 1


def test_an_optimal_design_tries_the_geometric_middle():
    doses = planned("optimal", 12, constraints=["dose * temperature <= 700"])["dose"]
    assert doses.between(0.05, 0.2).sum() >= 3


def test_anova_is_that_of_the_logarithm(runs):
    found = Study(runs, FACTORS, GOAL).anova().to_dict()["yield"]
    by_hand = Study(runs.assign(dose=np.log10(runs["dose"])), list(FACTORS), GOAL).anova().to_dict()["yield"]
    assert [term["f"] for term in found["terms"]] == pytest.approx([term["f"] for term in by_hand["terms"]])
    assert found["real"]["coefficients"]["log10(dose)^2"] == pytest.approx(-5, abs=0.1)
    assert found["stationary_point"] == pytest.approx({"dose": 0.02, "temperature": 60}, rel=0.05)
    assert all(0.001 <= setting["dose"] <= 0.1 for setting in found["path"])


def test_a_given_factor_is_held_at_its_logarithm(runs):
    found = Study(runs, FACTORS | {"dose": {"given": 0.2, "scale": "log"}}, GOAL).anova().to_dict()["yield"]
    assert found["stationary"]["predicted"] == pytest.approx(85, abs=0.2)


def test_a_noise_factor_is_averaged_over(runs):
    study = Study(runs, FACTORS | {"dose": {"noise": True, "scale": "log"}}, GOAL)
    assert study.suggest(2, jobs=1).runs["temperature"].between(40, 80).all()
    assert len(study.design("optimal", 4, augment=True).sheet) == 28


def test_the_recommendation_is_near_the_top(result):
    settings = result.to_dict()["recommendation"]["settings"]
    assert truth(settings) > 89.7
    assert float(f"{settings['dose']:.3g}") == settings["dose"]


def test_a_saved_model_takes_doses_in_their_own_unit(result, tmp_path):
    result.model.save(tmp_path / "model.setpoint")
    settings = pd.DataFrame({"dose": [0.002, 0.02, 3], "temperature": 60})
    predicted = load_model(tmp_path / "model.setpoint").predict(settings)["yield_predicted"]
    assert predicted.tolist() == pytest.approx(truth(settings).tolist(), abs=0.3)


def test_suggestions_go_to_the_best_decade(runs):
    assert Study(runs, FACTORS, GOAL).suggest(2, jobs=1).runs["dose"].between(0.005, 0.08).all()


def test_a_window_spans_decades_and_its_corners_are_in_spec(result):
    ranges = result.window().ranges
    corners = pd.DataFrame(
        [{"dose": d, "temperature": t} for d in ranges.loc["dose"] for t in ranges.loc["temperature"]]
    )
    assert truth(corners).min() >= 85
    assert ranges.loc["dose", "high"] / ranges.loc["dose", "low"] > 15


def test_plots_have_log_axes(result, runs):
    ticks = json.dumps(["0.001", "0.01", "0.1", "1", "10"]).replace(" ", "")
    for page in (result.report(), result.window().report(), Study(runs, FACTORS, GOAL).anova().report()):
        assert ticks in page.replace(" ", "")


def test_the_profiler_starts_at_the_geometric_middle(result):
    profiler = Profiler(result.model)
    assert profiler.middle()[0] == 0.1
    assert np.median(profiler(profiler.middle(), [0]).curves[0].values) == pytest.approx(0.1)


def test_values_without_a_logarithm_are_refused(runs, result):
    with pytest.raises(SetpointError, match="low is 0"):
        Study(factors={"dose": DOSE | {"low": 0}})
    with pytest.raises(SetpointError, match='"0" in column "dose" is not above 0'):
        Study(runs.assign(dose=[0, *runs["dose"][1:]]), FACTORS, GOAL).roles()
    with pytest.raises(SetpointError, match="cannot be -1"):
        result.model.predict_one({"dose": -1, "temperature": 60})


def test_listed_levels_on_a_log_scale_are_not_opened_for_a_path_of_ascent():
    axis = complete_axis("dose", "", Factor(levels=(0.1, 1, 10), scale="log"), np.array([0.1, 1, 10]))
    assert widen_assumed_bounds(axis, 2) == axis
