import itertools

import numpy as np
import pandas as pd
import pytest

from setpoint import Study


def validate(frame, factors=("a", "b"), response="strength", **options):
    fit = Study(frame, factors, [response], **options).validate()
    return fit.model.fitted[response].assessment, fit.held_out[response], fit


@pytest.mark.parametrize("change", [3, 500])
def test_changing_a_response_leaves_its_own_prediction_unchanged(trials, change):
    trials.loc[3, "b"] = np.nan
    before = validate(trials)[1].predicted
    trials.loc[7, "strength"] += change
    after = validate(trials)[1].predicted
    assert after[7] == pytest.approx(before[7], rel=1e-12)
    assert not np.allclose(after, before, rtol=1e-6)


def test_the_same_holds_with_trees_and_grouped_folds():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((270, 3)), columns=["a", "b", "strength"]).assign(lot=np.arange(270) // 54)
    before = validate(frame, group="lot")[1].predicted
    frame.loc[:53, "strength"] += 5
    assert validate(frame, group="lot")[1].predicted[:54] == pytest.approx(before[:54], rel=1e-12)


def test_copying_every_row_changes_neither_error_nor_verdict(trials):
    once, thrice = validate(trials)[0], validate(pd.concat([trials] * 3))[0]
    assert (thrice.rmse, thrice.q2) == (pytest.approx(once.rmse, rel=1e-3), pytest.approx(once.q2, rel=1e-3))
    assert (thrice.rows, thrice.settings, thrice.inside) == (90, once.settings, 3 * once.inside)


def test_scores_pool_the_held_out_predictions(trials):
    assessment, held, _ = validate(trials)
    y = trials["strength"]
    means = trials.assign(p=held.predicted).groupby(["a", "b"]).mean()
    assert assessment.rmse == pytest.approx(np.sqrt(np.mean((y - held.predicted) ** 2)))
    assert assessment.q2 == pytest.approx(
        1 - np.mean((means["strength"] - means["p"]) ** 2) / means["strength"].var(ddof=0)
    )


def test_an_offset_per_tool_scores_no_better_than_the_mean():
    rng = np.random.default_rng(1)
    tool = np.repeat(np.arange(10), 6)
    frame = pd.DataFrame(rng.random((10, 2))[tool] + rng.normal(0, 0.01, (60, 2)), columns=["a", "b"])
    frame = frame.assign(tool=tool, strength=rng.normal(0, 1, 10)[tool] + rng.normal(0, 0.05, 60))
    assert validate(frame)[0].verdict == "good"
    grouped = validate(frame, group="tool")[0]
    assert (grouped.verdict, grouped.method) == ("none", "leaving one group out")
    assert grouped.q2 < 0.05


@pytest.mark.parametrize("expanded", [0, 150])
def test_pure_noise_gets_none(expanded):
    rng = np.random.default_rng(0)
    derived = {f"d{i}": f"a^{rng.uniform(0, 3):.2f} * b^{rng.uniform(0, 3):.2f}" for i in range(expanded)}
    frames = [pd.DataFrame(rng.random((20, 3)), columns=["a", "b", "strength"]) for _ in range(20)]
    assert sum(validate(frame, derived=derived)[0].verdict == "none" for frame in frames) >= 17


@pytest.mark.parametrize("seed", range(4))
def test_a_dome_in_a_box_behnken_is_believed_and_its_top_recommended(seed):
    x = np.array([p for p in itertools.product([-1.0, 0, 1], repeat=3) if p.count(0) == 1] + [(0, 0, 0)] * 3)
    y = 80 - 5 * (x**2).sum(axis=1) + np.random.default_rng(seed).normal(0, 0.5, 15)
    frame = pd.DataFrame(100 + 20 * x, columns=list("abc")).assign(y=y)
    result = Study(frame, responses={"y": "maximize"}).run()
    assert result.responses.loc["y", "verdict"] == "weak"
    assert "F test" in result.responses.loc["y", "evidence"]
    assert list(result.recommendation.settings.values()) == pytest.approx([100] * 3, abs=4)
    assert result.recommendation.predictions["y"].mean == pytest.approx(80, abs=1.5)


def test_an_outlier_is_pointed_out_counted_in_the_error_and_wrecks_nothing(trials):
    clean = Study(trials, ["a", "b"], {"strength": "maximize"}).run()
    trials.loc[11, "strength"] *= 10
    result = Study(trials, ["a", "b"], {"strength": "maximize"}).run()
    assert "row 12" in result.warnings[0]
    assert result.responses.loc["strength", "rmse"] > 50
    assert result.responses.loc["strength", "verdict"] == "weak"
    assert result.recommendation.settings == clean.recommendation.settings
    assert (result.best_run.rows, result.best_run.set_aside) == ((12,), ("strength",))
    assert result.recommendation.predictions["strength"].high < 90


def test_a_dated_log_is_validated_forward_and_says_what_it_shows():
    rng = np.random.default_rng(0)
    walk = rng.normal(size=(120, 3)).cumsum(axis=0).round(2)
    frame = pd.DataFrame(walk, columns=["a", "b", "strength"]).assign(date=pd.date_range("2026-01-01", periods=120))
    assessment, held, fit = validate(frame)
    assert (assessment.method, held.rows.min()) == ("predicting each period from the earlier ones", 20)
    assert "association only" in "".join(fit.notes)
    assert assessment.rmse > validate(frame, time=False)[0].rmse


def test_a_small_experiment_with_dates_is_no_log(trials):
    assert validate(trials.assign(date=pd.date_range("2026-01-01", periods=30)))[0].method == "leaving one setting out"
