"""The process window, against closed forms and against simulation from the known function. All runs are generated."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from setpoint import SetpointError, Study

RANGE = {"low": 0, "high": 10, "step": 0.1}


def runs_of(function, size, noise, seed=0):
    rng = np.random.default_rng(seed)
    runs = pd.DataFrame(rng.integers(0, 101, (size, 2)) / 10, columns=["a", "b"])
    return runs.assign(y=function(runs["a"], runs["b"]) + rng.normal(0, noise, size))


def plane(a, b):
    return 2 * a + b


def hill(a, b):
    return 20 - 0.4 * (a - 4) ** 2 - 0.2 * (b - 6) ** 2 + 0.1 * a * b


def study(runs, limits, tolerance=0, **options):
    return Study(runs, {"a": RANGE | {"tolerance": tolerance}, "b": RANGE}, {"y": limits}, **options)


@pytest.mark.parametrize("tolerance", [0, 1.5])
def test_for_a_plane_it_equals_the_closed_form(tolerance):
    """In spec means 2a + b ≤ 14 − z σ, and the largest box gives each term half of that."""
    sd, at = np.hypot(0.5, 2 * tolerance / 3), {"a": 4, "b": 5}
    fitted = study(runs_of(plane, 400, 0.5), {"at_most": 14}, tolerance, model="quadratic")
    ranges, slack = fitted.window(0.95).ranges, 14 - stats.norm.ppf(0.95) * sd
    assert not ranges["low"].any()
    assert ranges["high"] @ [2, 1] == pytest.approx(slack, abs=0.2)
    assert ranges["high"].prod() == pytest.approx(slack**2 / 8, rel=0.04)
    yours = fitted.window(at=at).to_dict()["at"]["your setting"]
    assert yours["bad_share"] == pytest.approx(stats.norm.sf(1 / sd), rel=0.2)
    assert yours["sources"]["y"]["drift"] == pytest.approx(1 - 0.25 / sd**2, abs=0.03)
    assert yours["dominant"] == ("drift" if tolerance else "noise")


def test_drift_on_a_peak_gives_the_chi_squared_tail():
    runs = runs_of(lambda a, b: -((a - 5) ** 2) + 0 * b, 200, 0.01)
    found = study(runs, {"at_least": -6.63}, 3, model="quadratic").window(at={"a": 5, "b": 5})
    assert found.bad_parts.loc["your setting", "bad_share"] == pytest.approx(stats.chi2.sf(6.63, 1), rel=0.15)


def test_simulated_parts_meet_the_limits_everywhere_in_the_window_and_it_is_not_needlessly_small():
    rng, worst, centres = np.random.default_rng(0), [], []
    for seed in range(4):
        window = study(runs_of(hill, 50, 0.4, seed), {"at_least": 19}, 1.2).window(0.9)
        a, b = np.meshgrid(*(np.linspace(*window.ranges.loc[name], 5) for name in "ab"))
        parts = hill(a[..., None] + rng.normal(0, 0.4, 20_000), b[..., None]) + rng.normal(0, 0.4, 20_000)
        worst.append((parts >= 19).mean(axis=2).min())
        centres.append(window.to_dict()["window"]["least_chance"])
    assert min(worst) > 0.8
    assert 0.88 < np.mean(worst) < 0.98
    assert 0.9 <= min(centres) <= max(centres) < 0.94


def test_the_share_of_bad_parts_agrees_with_simulation():
    rng = np.random.default_rng(0)
    true = np.mean(hill(6.5 + rng.normal(0, 0.7, 10**5), 4) + rng.normal(0, 0.4, 10**5) < 18)
    found = study(runs_of(hill, 150, 0.4), {"at_least": 18}, 2.1).window(at={"a": 6.5, "b": 4})
    assert found.bad_parts.loc["your setting", "bad_share"] == pytest.approx(true, abs=0.04)
    assert true > 0.1


def test_it_says_which_source_dominates():
    def dominant(runs, at, **factors):
        fitted = Study(runs, {"a": RANGE, "b": RANGE} | factors, {"y": {"at_least": 5}})
        return fitted.window(at=at).bad_parts.loc["your setting", "dominant"]

    middle = {"a": 5, "b": 5}
    assert dominant(runs_of(plane, 100, 1), middle) == "noise"
    assert dominant(runs_of(plane, 60, 0.1).query("a < 4"), {"a": 10, "b": 5}) == "model"
    assert dominant(runs_of(plane, 40, 0.1), {"a": 5}, b={"noise": True}) == "conditions"
    assert dominant(runs_of(plane, 40, 0.1), {"a": 1, "b": 1}) == "setting"


def test_with_a_tolerance_run_prefers_the_plateau_to_the_sharp_peak():
    a = np.linspace(0, 10, 101)
    runs = pd.DataFrame({"a": a, "y": 10 * np.exp(-((a - 2) ** 2) / 0.18) + 8 * np.exp(-((a - 7) ** 4) / 30)})
    exact, drifting = (
        Study(runs, {"a": RANGE | {"tolerance": t}}, {"y": "maximize"}).run(follow_up=False) for t in (0, 1.5)
    )
    assert exact.recommendation.settings["a"] == pytest.approx(2, abs=0.15)
    assert drifting.recommendation.settings["a"] == pytest.approx(7, abs=0.6)
    assert "allows for the drift" in str(drifting)


def test_the_window_keeps_to_steps_constraints_computed_limits_and_the_users_setting():
    factors = {"a": {"low": 0, "high": 10, "step": 0.5}, "b": RANGE | {"current": 7}}
    responses = {"y": {"at_least": 17}, "cost": {"formula": "a * b", "at_most": 45}}
    window = Study(runs_of(hill, 50, 0.2), factors, responses, constraints=["b - a <= 5.5"]).window(at={"a": 2})
    (a_low, a_high), (b_low, b_high) = window.ranges.to_numpy()
    assert a_low <= 2 <= a_high
    assert b_low <= 7 <= b_high
    assert not a_low % 0.5
    assert round(b_high, 1) == b_high
    assert b_high - a_low <= 5.5
    assert a_high * b_high <= 45
    assert (a_high - a_low) * (b_high - b_low) > 10


def test_a_mixtures_last_part_takes_the_rest_and_a_category_stays_at_its_best_level():
    rng = np.random.default_rng(0)
    runs = pd.DataFrame(rng.multinomial(50, rng.dirichlet([2, 2, 2], 60)) * 2.0, columns=list("abc"))
    runs = runs.assign(gas=["air", "argon"] * 30)
    runs["y"] = runs["a"] / 10 + 3 * (runs["gas"] == "argon") + rng.normal(0, 0.2, 60)
    window = Study(runs, [*"abc", "gas"], {"y": {"at_least": 6}}).window()
    ranges = window.ranges
    assert ranges.loc["gas"].tolist() == ["argon"] * 2
    assert 31 < ranges.loc["a", "low"] < 42
    assert "(the rest)" in str(window)
    assert ranges.loc[list("abc"), "low"].min() >= 0
    assert "sure enough" in window.report()


def test_no_window_and_a_limit_that_cannot_be_predicted_are_said(trials):
    none = study(runs_of(hill, 40, 0.4), {"at_least": 23}).window()
    assert none.ranges is None
    assert "There is no window" in str(none)
    assert "likeliest setting" in none.bad_parts.index
    unsure = Study(trials, ["a", "b"], {"luck": {"at_least": 4}}).window()
    assert "not assured" in str(unsure)
    assert unsure.bad_parts.empty
    assert "no window" in unsure.report()


def test_the_command_and_the_report_of_run(command):
    runs_of(hill, 40, 0.3).to_csv("runs.csv", index=False)
    flags = ["runs.csv", "--maximize", "y", "--at-least", "y=19", "--tolerance", "a=0.5"]
    assert "anywhere within a" in command("window", *flags, "--at", "a=5", "--at", "b=6").text
    saved = json.loads(Path("results/window.json").read_text())
    assert list(saved["at"]) == ["window's centre", "your setting", "recommendation"]
    command("run", *flags)
    assert "How far the settings may move" in Path("results/report.html").read_text(encoding="utf-8")
    for words, message in [
        (["runs.csv", "--maximize", "y"], "needs a limit"),
        ([*flags, "--probability", "95"], "between 0 and 1"),
        ([*flags, "--at", "a=5"], 'needs a value for "b"'),
        ([*flags, "--at", "c=5"], "not a factor"),
        ([*flags, "--at", "a=5", "--at", "b=high"], '"high"'),
    ]:
        refused = command("window", *words)
        assert refused.status == 2
        assert message in refused.text


def test_a_category_takes_no_tolerance(trials):
    with pytest.raises(SetpointError, match="cannot drift"):
        Study(trials.assign(gas=["x", "y"] * 15), {"a": {}, "gas": {"tolerance": 1}}, ["cost"]).fit()


def test_what_is_undefined_unassured_or_not_allowed_is_not_passed_off_as_good(trials):
    responses = {"cost": {"at_most": 28}, "luck": {"at_most": 4}, "root": {"formula": "sqrt(a - 5)", "at_most": 3}}
    fitted = Study(trials, ["a", "b"], responses, constraints=["a + b <= 16"]).run(follow_up=False)
    window = fitted.window(at={"a": 2, "b": 2})
    assert window.bad_parts.loc["your setting", "bad_share"] == 1
    assert window.ranges.loc["a", "low"] == 5
    assert "the limits on cost and root" in str(window)
    assert "outside the window" in str(window)
    with pytest.raises(SetpointError, match="breaks"):
        fitted.window(at={"a": 8, "b": 9})


def test_a_factor_named_like_a_column_of_bad_parts_keeps_its_values():
    runs = runs_of(plane, 30, 0.3).rename(columns={"a": "bad_share", "b": "dominant"})
    window = Study(runs, ["bad_share", "dominant"], {"y": {"at_most": 20}}).window(at={"bad_share": 3, "dominant": 4})
    yours = window.bad_parts.loc["your setting"]
    assert yours[["bad_share", "dominant"]].tolist() == [3, 4]
    assert yours["bad_share (2)"] < 0.01
    assert yours["dominant (2)"] == "noise"
    assert list(window.figures()) == ["window of bad_share and dominant"]


def test_a_caller_in_python_is_not_told_to_use_a_flag(trials):
    with pytest.raises(SetpointError, match="needs a limit") as refused:
        Study(trials, ["a", "b"], ["cost"]).window()
    assert "--" not in str(refused.value)
    assert "--at-least C=V" in refused.value.spelled("command")
