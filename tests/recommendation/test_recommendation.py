import html
import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from setpoint import Study
from setpoint.errors import InfeasibleError
from setpoint.models.forecast import LogisticForecast
from setpoint.objectives.goals import Goal, expected_desirability

STEPPED = {name: {"low": 0, "high": 10, "step": 0.1} for name in "ab"}
CONTINUOUS = {name: {"low": 0, "high": 10} for name in "ab"}


def run(frame, responses, factors=STEPPED, **options):
    return Study(frame, factors, responses, **options).run(follow_up=False)


def test_expected_desirability_matches_simulation():
    rng, scale = np.random.default_rng(0), np.sqrt(3) / np.pi
    goals = [Goal("y", 0, 10, False, 0.25), Goal("z", 2, 5, True, 0.75)]
    forecasts = {
        "y": LogisticForecast(np.array([8.0]), np.array([9.0])),
        "z": LogisticForecast(np.array([4.0]), np.array([1.0])),
    }
    y, z = rng.logistic(8, 3 * scale, 10**6), rng.logistic(4, scale, 10**6)
    simulated = np.mean((y / 10).clip(0, 1) ** 0.25 * (1 - abs(z - 5) / 3).clip(0, 1) ** 0.75)
    outcomes = {goal.response: goal.outcomes(forecasts[goal.response]) for goal in goals}
    assert expected_desirability(goals, outcomes) == pytest.approx(simulated, rel=0.01)


@pytest.mark.parametrize("factors", [STEPPED, CONTINUOUS])
def test_target_and_larger_goals_mix(trials, factors):
    goals = {"strength": "maximize", "cost": {"goal": "target", "target": 18, "weight": 5}}
    assert run(trials, goals, factors).recommendation.settings == pytest.approx({"a": 4, "b": 6}, abs=0.5)


def test_weights_move_the_compromise(trials):
    cheap, strong = (
        run(trials, {"strength": {"goal": "maximize", "weight": w}, "cost": "minimize"}).recommendation for w in (1, 10)
    )
    assert strong.settings["a"] > cheap.settings["a"] + 3


def test_a_limit_is_met_with_a_margin(trials):
    result = run(trials, {"strength": "maximize", "cost": {"at_most": 20}})
    assert 0.8 <= result.recommendation.limit_chance < 0.93
    assert 19 < result.recommendation.predictions["cost"].mean < 19.8
    assert result.best_run.measured["cost"] <= 20
    assert result.pareto["a"].tolist() == [10]  # the front is of goals alone, and says how likely the limit is
    assert result.pareto["limit_chance"][0] < 0.01


@pytest.mark.parametrize("factors", [STEPPED, CONTINUOUS])
def test_an_unreachable_limit_gives_the_likeliest_setting_and_the_nearest_value(trials, factors):
    result = run(trials, {"cost": "minimize", "strength": {"at_least": 200}}, factors)
    assert "not assured" in result.warnings[0]
    nearest = float(result.warnings[1].split()[-1].rstrip("."))
    assert "unreachable" in result.warnings[1]
    assert nearest == pytest.approx(80, abs=2)
    assert result.recommendation.settings == pytest.approx({"a": 10, "b": 6}, abs=0.7)


def test_an_unreachable_target_is_reported(trials):
    result = run(trials, {"cost": {"goal": "target", "target": 2}})
    assert "unreachable" in result.warnings[0]
    assert result.recommendation.settings["a"] == 0


def test_none_removes_a_goal_but_never_a_limit(trials):
    alone = run(trials, {"strength": "maximize"})
    result = run(trials, {"strength": "maximize", "luck": {"goal": "maximize", "at_least": 5}})
    assert result.recommendation.settings == alone.recommendation.settings
    assert f"not assured: these runs cannot predict it. {(trials['luck'] >= 5).sum()} of 30 runs" in result.warnings[0]
    assert "not assured" in "".join(str(result).splitlines()[:3])


def test_with_no_predictable_goal_there_is_no_recommendation(trials):
    result = run(trials, {"luck": "maximize"})
    assert (result.recommendation, len(result.pareto)) == (None, 0)
    assert result.best_run.measured["luck"] == trials.groupby(["a", "b"])["luck"].mean().max()
    assert "Next: keep to the best run" in str(result)


@pytest.mark.parametrize("factors", [STEPPED, CONTINUOUS])
def test_constraints_hold_on_the_printed_values(trials, factors):
    goals = {"strength": "maximize", "cost": "minimize"}
    result = run(trials, goals, factors, derived={"load": "a * b"}, constraints=["load <= 12.3", "a + b >= 7"])
    table = pd.concat([result.pareto, pd.DataFrame(c.settings for c in (result.recommendation, *result.alternatives))])
    assert (table["a"] * table["b"] <= 12.3 + 1e-9).all()
    assert (table["a"] + table["b"] >= 7 - 1e-9).all()
    assert table[["a", "b"]].equals(table[["a", "b"]].round(2))


@pytest.mark.parametrize("factors", [STEPPED, {name: {"low": 0, "high": 10, "step": 0.001} for name in "ab"}])
def test_constraints_that_nothing_meets_are_named(trials, factors):
    with pytest.raises(InfeasibleError, match=r'meet "a \+ b > 30". The closest is a = 10, b = 10'):
        run(trials, {"strength": "maximize"}, factors, constraints=["a > 1", "a + b > 30"])
    with pytest.raises(InfeasibleError, match="together"):
        run(trials, {"strength": "maximize"}, factors, constraints=["a > 6", "a < 5"])


def test_a_computed_response_is_exact_and_its_limit_is_hard(trials):
    responses = {
        "strength": "maximize",
        "time": {"formula": "a * 0.1 + 0.2", "at_most": 0.6},
        "odd": {"formula": "1 / b"},
    }
    result = run(trials, responses)
    estimate = result.recommendation.predictions["time"]
    assert result.recommendation.settings["a"] == 4
    assert estimate.low == estimate.mean == estimate.high == pytest.approx(0.6)


def test_old_runs_outside_todays_bounds_still_train(trials):
    result = run(trials, {"strength": "maximize"}, {"a": {"low": 2, "high": 5, "step": 1}, "b": {"levels": [3, 4]}})
    assert result.responses.loc["strength", "rows"] == 30
    assert result.recommendation.settings == {"a": 5, "b": 4}


def test_bounds_wholly_outside_the_runs_are_flagged(trials):
    result = run(trials, {"strength": "maximize"}, {"a": {"low": 12, "high": 15, "step": 1}, "b": {}})
    assert result.recommendation.extrapolates
    assert "No allowed setting lies inside the tested region" in result.warnings[0]


def test_a_better_setting_outside_the_runs_is_offered_as_a_trial(trials):
    result = run(trials, {"strength": "maximize"}, {"a": {"low": 0, "high": 14, "step": 1}, "b": {}})
    assert (result.recommendation.settings["a"], result.recommendation.extrapolates) == (10, False)
    assert result.trial.settings["a"] > 10
    assert result.trial.extrapolates


def test_factors_that_moved_together_stay_together(trials):
    result = run(trials.assign(c=100 + 5 * trials["a"]), {"strength": "maximize", "cost": "minimize"}, ["a", "b", "c"])
    assert any('"a" and "c" always move together' in warning for warning in result.warnings)
    assert all(c.settings["c"] == 100 + 5 * c.settings["a"] for c in (result.recommendation, *result.alternatives))


def test_a_failed_runs_neighbourhood_is_avoided(trials):
    goal = {"strength": "maximize"}
    trials = trials[(trials["a"] < 9) | ((trials["b"] - 6).abs() > 1)]
    first = run(trials, goal).recommendation.settings
    result = run(pd.concat([trials, pd.DataFrame([first | {"status": "failed"}])]), goal)
    for candidate in (result.recommendation, *result.alternatives):
        assert np.hypot(*(candidate.settings[name] - first[name] for name in "ab")) > 0.4
    assert result.pareto["near_failure"].all()


def test_the_best_run_is_one_that_is_still_allowed(trials):
    result = run(trials, {"luck": "maximize"}, constraints=["a <= 2"])
    assert result.best_run.candidate.settings["a"] <= 2
    assert "Best allowed run" in str(result)
    assert "keep to" not in str(run(trials, {"luck": "maximize"}, constraints=["a > 2.2", "a < 2.8"]))


def test_a_percentage_is_not_predicted_above_a_hundred(trials):
    frame = trials.assign(**{"density [%]": 89.9 + trials["a"]})
    result = run(frame, {"density": "maximize"}, {"a": {"low": 0, "high": 15, "step": 1}})
    assert result.pareto[["density_predicted", "density_high"]].max(axis=None) <= 100


def test_a_recipe_typed_to_two_decimals_is_a_mixture_and_another_total_extrapolates():
    x = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.5, 0.5, 0], [0.5, 0, 0.5], [0, 0.5, 0.5], [0.33] * 3]
    x = pd.DataFrame([*x, [0.67, 0.17, 0.17], [0.17, 0.67, 0.17], [0.17, 0.17, 0.67]], columns=list("abc"))
    result = run(x.assign(y=5 * x["a"] + 2 * x["b"]), {"y": "maximize"}, list("abc"))
    assert sum(result.recommendation.settings.values()) == pytest.approx(1)
    rows = [{"a": 0.3, "b": 0.3, "c": c} for c in (0.4, 0.1, 0.7)]
    assert result.model.predict(rows)["extrapolates"].tolist() == [False, True, True]


def test_a_computed_response_stays_within_its_values_under_noise(trials):
    factors = {"a": {"levels": [10]}, "b": {}, "air": {"noise": True}}
    result = run(
        trials.assign(air=[2, 8] * 15), {"strength": "max", "load": {"formula": "a * air", "at_most": 80}}, factors
    )
    estimate = result.recommendation.predictions["load"]
    assert (estimate.low, estimate.mean, estimate.high, result.recommendation.limit_chance) == (20, 50, 80, 1)


def test_todays_setting_is_compared(trials):
    result = run(trials, {"strength": "maximize"}, {"a": {"current": 2}, "b": {"current": 6}})
    assert result.today.predictions["strength"].mean == pytest.approx(56, abs=1.5)
    assert re.search(r"Expect 2\d\.\d+ more strength \(better\) than at today's setting", " ".join(str(result).split()))


def test_the_legend_names_todays_setting_where_that_is_the_star(trials):
    result = Study(trials, {"a": {"current": 2}, "b": {"current": 6}}, ["strength"]).run()
    assert result.recommendation is None
    assert result.best_run is None
    assert "Factors move away from today's setting, the star" in html.unescape(result.report())


def test_a_category_is_chosen_and_can_be_constrained(trials):
    frame = trials.assign(tool=["carbide", "steel", "ceramic"] * 10)
    frame["strength"] += frame["tool"].map({"carbide": 10, "steel": 0, "ceramic": 20})
    goal, factors = {"strength": "maximize"}, ["a", "b", "tool"]
    assert run(frame, goal, factors).recommendation.settings["tool"] == "ceramic"
    assert run(frame, goal, factors, constraints=['tool != "ceramic"']).recommendation.settings["tool"] == "carbide"


def test_twelve_factors_and_eight_responses_fit_in_little_memory():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.integers(1, 21, (70, 12))).add_prefix("x")
    y = (x @ rng.normal(size=(12, 8)) + rng.normal(size=(70, 8))).add_prefix("y")
    tracemalloc.start()
    result = run(x.join(y), dict.fromkeys(y, "maximize"), {name: {"low": 1, "high": 20, "step": 1} for name in x})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6
    assert result.recommendation.desirability > result.best_run.candidate.desirability
    assert result.pareto[list(x)].isin(range(1, 21)).all(axis=None)
