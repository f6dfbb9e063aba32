"""The advice on generated tables whose truth is known."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest

from setpoint import Study


@pytest.fixture
def study(cases):
    def study(name, responses, **options):
        return Study(cases / "decisions" / name, responses=responses, **options)

    return study


def words(result):
    return " ".join(str(result).split())


def factorial(levels, names):
    return pd.DataFrame(itertools.product(levels, repeat=len(names)), columns=list(names), dtype=float)


FAST_AND_SOUND = {"rate": "maximize", "porosity": {"at_most": 2}}


def test_a_corner_that_was_far_out_of_spec_is_avoided_by_every_kind_of_advice(study):
    failed = study("failed-corner.csv", FAST_AND_SOUND)
    result = failed.run()
    assert min(result.recommendation.settings.values()) <= 100
    assert all(min(other.settings.values()) <= 100 for other in result.alternatives)
    assert result.trial is None
    assert re.search(r'"porosity" was 9 in row 17.* Repeat that run', words(result))
    assert result.window().ranges["high"].min() < 100
    assert (failed.suggest().sheet[["temp", "speed", "pressure", "feed"]].min(axis=1) <= 100).all()


def test_the_chance_falls_toward_a_run_that_was_far_out_of_spec(study):
    result = study("failed-corner.csv", FAST_AND_SOUND).run(follow_up=False)
    at_corner = result.window(at=dict.fromkeys(["temp", "speed", "pressure", "feed"], 120))
    assert at_corner.bad_parts.loc["your setting", "bad_share"] > 0.99
    assert result.recommendation.limit_chance < 0.95


def test_a_good_repeat_clears_a_failed_corner(cases):
    runs = pd.read_csv(cases / "decisions" / "failed-corner.csv")
    runs = pd.concat([runs, runs.tail(1).assign(porosity=1.15)], ignore_index=True)
    settings = Study(runs, responses=FAST_AND_SOUND).run(follow_up=False).recommendation.settings
    assert set(settings.values()) == {120}


def test_a_miss_is_avoided_even_where_its_response_cannot_be_predicted():
    runs, rng = factorial([10, 20], "abcd"), np.random.default_rng(0)
    runs["rate"] = runs @ [4, 3, 2, 1] + rng.normal(0, 0.5, 16)
    runs["porosity"] = rng.normal(1, 0.1, 16)
    runs.loc[[0, 5, 6, 15], "porosity"] = [7, 9, 8, 6]
    result = Study(runs, responses=FAST_AND_SOUND).run(follow_up=False)
    assert result.responses.loc["porosity", "verdict"] == "none"
    assert min(result.recommendation.settings.values()) <= 15


def test_a_run_that_was_very_poor_for_the_goal_is_not_recommended():
    runs = factorial([10, 15, 20], "abc")
    runs["strength"] = 100 + runs @ [3, 2, 1] + np.random.default_rng(0).normal(0, 0.5, 27)
    runs.loc[26, "strength"] = 20
    result = Study(runs, responses={"strength": "maximize"}).run(follow_up=False)
    assert min(result.recommendation.settings.values()) <= 17.5
    assert "a poor result" in words(result)


def test_a_peak_that_looks_like_an_outlier_is_the_best_run_and_is_offered(study):
    result = study("peak.csv", {"amplitude": "maximize"}).run(follow_up=False)
    assert result.best_run.measured["amplitude"] == 101.74
    assert result.recommendation.settings == {"frequency": 20.5}
    assert "Next: repeat your best run, at frequency 20.5" in words(result)


def test_the_top_of_a_dome_is_found(study):
    settings = study("dome.csv", {"s": "maximize"}).run(follow_up=False).recommendation.settings
    assert settings == pytest.approx({"temp": 92, "speed": 94, "pressure": 96}, abs=2)


def test_a_stated_best_is_a_ceiling(trials):
    def chosen(strength):
        responses = {"strength": {"goal": "maximize", "weight": 20, **strength}, "cost": "minimize"}
        return Study(trials, ["a", "b"], responses).run(follow_up=False).recommendation.predictions["strength"].mean

    assert chosen({"best": 65}) == pytest.approx(65, abs=3)
    assert chosen({}) > 74


def test_the_corner_of_a_box_behnken_design_can_be_recommended():
    runs = factorial([10, 15, 20], "abc")
    runs = runs[(runs != 15).sum(axis=1).isin([0, 2])]
    runs = runs.assign(y=runs @ [3, 2, -1] + np.random.default_rng(0).normal(0, 0.3, 13))
    chosen = Study(runs, responses={"y": "maximize"}).run(follow_up=False).recommendation
    assert chosen.settings == {"a": 20, "b": 20, "c": 10}
    assert not chosen.extrapolates


def test_the_window_on_a_dome_is_that_of_the_quadratic_model(study):
    def area(model):
        ranges = study("dome-window.csv", {"strength": {"at_least": 87}}, model=model).window().ranges
        return (ranges["high"] - ranges["low"]).prod()

    assert area("auto") == pytest.approx(area("quadratic"), rel=0.1)


def test_the_profilers_curves_have_no_kink_at_the_best_run(ultrasonic):
    best = ultrasonic.best_run.candidate.settings | {"speed": 50}
    rows = pd.DataFrame([best | {"feed": best["feed"] + step} for step in np.linspace(-0.02, 0.02, 41)])
    bends = np.abs(np.diff(ultrasonic.model.predict(rows)["hardness_predicted"], 2))
    assert bends.max() < 3 * np.median(bends)


def test_a_target_beyond_the_runs_gets_a_trial_that_aims_at_it(cases):
    result = Study.from_file(cases / "decisions" / "target.toml").run(follow_up=False)
    trial = result.trial.settings
    assert 50 + 0.3 * (trial["temp"] - 100) + 0.2 * (trial["speed"] - 100) == pytest.approx(75, abs=0.5)
    assert "unreachable" not in words(result)


def test_a_target_between_two_levels_is_met_with_a_word_on_curvature(study):
    result = study("two-level-target.csv", {"s": {"goal": "target", "target": 44}}).run(follow_up=False)
    assert result.recommendation.predictions["s"].mean == pytest.approx(44, abs=1)
    assert "Curvature is untested" in words(result)
    assert "unreachable" not in words(result)


def test_where_nothing_is_proven_there_is_a_best_guess_and_no_recommendation(trials):
    result = Study(trials, ["a", "b"], {"luck": "maximize"}).run(follow_up=False)
    assert result.recommendation is None
    assert set(result.to_dict()["best_guess"]["settings"]) == {"a", "b"}
    assert "Best guess, unproven" in words(result)


def test_the_window_contains_the_recommendation_where_it_can(trials):
    result = Study(trials, ["a", "b"], {"cost": "minimize", "strength": {"at_least": 40}}).run()
    ranges = result.window().ranges
    for name, value in result.recommendation.settings.items():
        assert ranges.loc[name, "low"] <= value <= ranges.loc[name, "high"]


def test_a_window_that_cannot_contain_the_recommendation_says_so_and_gives_its_own_best(trials):
    factors = {name: {"low": 0, "high": 10, "step": 0.01} for name in "ab"}
    result = Study(trials, factors, {"strength": "maximize", "cost": {"at_most": 20}}).run()
    window = result.window()
    best = window.bad_parts.loc["best in the window"]
    assert "lies outside this window, since a part made there has only" in words(window)
    assert best["a"] == window.ranges.loc["a", "high"]
    assert best["b"] == pytest.approx(6, abs=0.3)
    assert "lies outside this window" in result.report()


def test_the_check_runs_are_corners_of_the_window(study):
    window = study("dome-window.csv", {"strength": {"at_least": 87}}).window()
    assert len(window.check_runs) >= 2
    for name, ends in window.ranges.iterrows():
        assert window.check_runs[name].isin(ends).all()


def test_one_setting_has_one_chance(trials):
    factors = {name: {"low": 0, "high": 10, "step": 0.5, "tolerance": 0.9} for name in "ab"}
    result = Study(trials, factors, {"strength": "maximize", "cost": {"at_most": 20}}).run()
    at_recommendation = result.window().bad_parts.loc["recommendation", "bad_share"]
    assert 1 - at_recommendation == pytest.approx(result.recommendation.limit_chance, abs=1e-9)
    run = re.search(r"Run 1\. [^<]*?(\d+)% chance of meeting", result.report())
    first = Study(trials, factors, {"strength": "maximize", "cost": {"at_most": 20}}).suggest().sheet.iloc[0]
    assessed = result.window(at=first[["a", "b"]].to_dict()).bad_parts.loc["your setting", "bad_share"]
    assert int(run[1]) == min(int(100 * (1 - assessed)), 99)


@pytest.fixture
def grid():
    """Generated: a 3 × 3 whose last run, the fastest corner, is still to be given its porosity."""
    runs, rng = factorial([10, 15, 20], "ab"), np.random.default_rng(0)
    return runs.assign(
        rate=runs @ [2, 1] + rng.normal(0, 0.1, 9), porosity=1 + runs.sum(axis=1) / 100 + rng.normal(0, 0.02, 9)
    )


@pytest.mark.parametrize("porosities", [[9, 3], [9, 8.5], [9, 1.4, 5], [1.4, 9]])
def test_a_corner_stays_failed_unless_its_later_repeats_pass(grid, porosities):
    runs = pd.concat([grid[:8], *(grid[8:].assign(porosity=value) for value in porosities)], ignore_index=True)
    chosen = Study(runs, responses=FAST_AND_SOUND).run(follow_up=False).recommendation
    assert min(chosen.settings.values()) <= 17.5
    assert chosen.predictions["porosity"].high < 100


def test_a_pass_under_other_noise_conditions_is_no_repeat(grid):
    runs = pd.concat([grid.assign(humidity=70), grid.assign(humidity=30, porosity=grid["porosity"] - 0.03)])
    runs = runs.reset_index(drop=True)
    runs.loc[8, "porosity"] = 9
    result = Study(runs, {"a": {}, "b": {}, "humidity": {"noise": True}}, FAST_AND_SOUND).run(follow_up=False)
    assert min(result.recommendation.settings.values()) <= 17.5


def test_the_window_leaves_out_a_failure_among_many_good_runs():
    rng = np.random.default_rng(2)
    runs = pd.DataFrame(rng.integers(0, 101, (150, 2)), columns=["a", "b"], dtype=float)
    runs.loc[0] = 83, 31
    runs["porosity"] = 1 + runs["a"] / 500 + rng.normal(0, 0.02, 150)
    runs.loc[0, "porosity"] = 9
    ranges = Study(runs, ["a", "b"], {"porosity": {"at_most": 2}}).window().ranges
    assert not ((ranges["low"] <= [83, 31]) & (ranges["high"] >= [83, 31])).all()


def test_the_window_stays_among_factors_that_moved_together():
    rng = np.random.default_rng(0)
    runs = pd.DataFrame({"a": rng.uniform(0, 10, 60).round(1)})
    runs["b"] = (runs["a"] + rng.uniform(-1, 1, 60)).round(1)
    runs["y"] = runs["a"] + rng.normal(0, 0.2, 60)
    ranges = Study(runs, ["a", "b"], {"y": {"at_least": 3}}).window().ranges
    assert ranges.loc["a", "high"] - ranges.loc["b", "low"] < 2
    assert ranges.loc["b", "high"] - ranges.loc["a", "low"] < 2


def test_a_limit_of_no_defects_is_reachable_where_runs_had_none():
    runs = factorial([10, 15, 20, 25, 30], "ab")
    runs["defects"] = np.random.default_rng(0).poisson(np.exp((runs["a"] + runs["b"] - 46) / 7))
    result = Study(runs, responses={"defects": {"at_most": 0}}).run(follow_up=False)
    assert result.recommendation.limit_chance > 0.7
    assert "unreachable" not in words(result)
