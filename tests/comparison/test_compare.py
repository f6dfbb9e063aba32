import json
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from setpoint import SetpointError, Study
from setpoint._support import extras
from setpoint.comparison import attempts
from setpoint.features.selection import SELECTORS
from setpoint.models import MODELS


def study(frame, response="strength", **options):
    return Study(frame, ["a", "b"], [response], **options)


def test_the_standard_comparison_has_every_model_strategy_and_selector_and_a_whole_report(trials):
    comparison = study(trials, derived={"ab": "a * b"}).compare(folds=3)
    board = comparison.leaderboard
    assert set(board["model"]) == {"auto", "mean", "quadratic", *MODELS} and board["rmse"].is_monotonic_increasing
    assert set(board["selector"].dropna()) == set(SELECTORS) and board["features"].nunique() == 4
    assert board.set_index("pipeline").loc["mean", ["verdict", "against_default"]].tolist() == ["none", "worse"]
    assert comparison.failures == {"strength": {}} and "<table" in comparison._repr_html_()
    page = comparison.report()
    for part in ("Training against", "Feature strategies", "Run by run", "number of features", "SHAP value", "heatmap"):
        assert part in page


def test_scores_equal_scikit_learns_and_the_defaults_equal_those_of_run(trials):
    frame = trials.drop_duplicates(["a", "b"])
    comparison = study(frame).compare(models="linear", folds=100, jobs=1)
    held = comparison.held_out("Strength")
    expected = cross_val_predict(LinearRegression(), frame[["a", "b"]], frame["strength"], cv=LeaveOneOut())
    np.testing.assert_allclose(held["linear"], expected, rtol=1e-7)
    np.testing.assert_allclose(held["mean"], (frame["strength"].sum() - frame["strength"]) / (len(frame) - 1))
    np.testing.assert_allclose(held["default"], study(frame, folds=100).run().held_out("strength")["predicted"])


def test_every_combination_is_scored_and_the_workers_change_nothing(trials):
    options = {"models": "linear, knn", "features": ["original", "expanded"], "selectors": "none,mic", "folds": 3}
    alone, together = (study(trials).compare(jobs=jobs, **options).to_dict() for jobs in (1, 2))
    assert alone == together and len(alone["responses"]["strength"]["leaderboard"]) == 2 * 2 * 2 + 2


def test_a_real_winner_is_named_with_lines_that_run_can_use():
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 20, (120, 2)), columns=["a", "b"])
    frame["y"] = 10.0 * ((frame["a"] > 6) & (frame["b"] > 11)) + 5 * (frame["a"] > 15)
    comparison = study(frame, "y").compare(models="decision-tree", selectors="mic", jobs=1)
    assert comparison.to_dict()["responses"]["y"]["winner"] == "decision-tree, selected by mic"
    lines = tomllib.loads(str(comparison).partition("add to the study file:")[2])
    assert study(frame, "y", model="y-model", **lines).fit(jobs=1).fitted["y"].assessment.rmse == pytest.approx(
        comparison.leaderboard["rmse"][0]
    )


def test_on_noise_nothing_is_offered(trials):
    assert "Nothing predicts it better than its mean" in str(study(trials, "luck").compare(models="svr,knn", jobs=1))


def test_a_failing_model_is_reported_and_the_rest_go_on(trials, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    pipelines = {"broken": {"model": "svr", "parameters": {"kernel": "round"}}}
    comparison = study(trials, pipelines=pipelines).compare(models="broken,xgboost,linear", jobs=1)
    failures = comparison.failures["strength"]
    assert "'kernel' parameter" in failures["broken (svr)"] and "pip install" in failures["xgboost"]
    assert set(comparison.leaderboard["pipeline"]) == {"linear", "default", "mean"}
    assert "Not scored: broken" in str(comparison) and "They need the shap library" in comparison.report()


def test_the_single_split_reproduces_the_papers_table_2_and_is_called_weaker(example):
    comparison = Study.from_file(example / "study.toml").compare(models="linear", test_rows="7,21,25", jobs=1)
    split = comparison.to_dict()["responses"]["residual_stress"]["split"]
    assert (split["ks_p"], split["test"]["mean"]) == pytest.approx((0.63, -698.62), abs=0.005)
    assert "weaker evidence" in str(comparison) and "weaker evidence" in comparison.report()
    runs = pd.read_csv(example / "runs.csv").iloc[:, 1:7].to_numpy()
    train, test = np.delete(runs, [5, 19, 23], axis=0), runs[[5, 19, 23]]
    error = np.abs(LinearRegression().fit(train[:, :5], train[:, 5]).predict(test[:, :5]) - test[:, 5]).mean()
    assert comparison.leaderboard.query("pipeline == 'linear'")["split_mae"].iloc[0] == pytest.approx(error)


def test_a_random_split_keeps_groups_whole(trials):
    frame = trials.assign(tool=np.arange(30) % 5)
    record = study(frame, group="tool").compare(models="linear", split=0.2, jobs=1).to_dict()
    rows = np.array(record["responses"]["strength"]["split"]["test_rows"])
    assert len(rows) == 6 and len(set(rows % 5)) == 1


def test_recorded_fits_are_not_repeated_unless_the_data_changed(trials, tmp_path, monkeypatch):
    made, attempt = [], attempts._attempt
    monkeypatch.setattr(attempts, "_attempt", lambda *given: made.append(1) or attempt(*given))
    options = {"models": "svr", "folds": 3, "jobs": 1, "resume": tmp_path / "fits"}
    first = study(trials).compare(**options).to_dict()
    (tmp_path / "fits").write_bytes((tmp_path / "fits").read_bytes()[:-9])
    assert study(trials).compare(**options).to_dict() == first and len(made) == 8 + 1
    assert study(trials.assign(strength=trials["cost"])).compare(**options).to_dict() != first and len(made) == 9 + 8


def test_a_killed_command_goes_on_to_the_same_result(command, trials):
    trials.to_csv("runs.csv", index=False)
    words = ["compare", "runs.csv", "--response", "strength", "--factor", "a", "--factor", "b", "--models", "adaboost"]
    process = subprocess.Popen([sys.executable, "-m", "setpoint", *words, "--jobs", "1"], stdout=subprocess.DEVNULL)
    ledger = Path("results/compare.unfinished")
    while process.poll() is None and not (ledger.exists() and ledger.read_text().count("\n") > 3):
        time.sleep(0.01)
    process.kill()
    process.wait()
    assert "Going on from" in command(*words, "--jobs", 1).out and not ledger.exists()
    command(*words, "--jobs", 1, "--out", "again")
    for name in ("compare.json", "leaderboard.csv", "compare.html"):
        assert Path("results", name).read_bytes() == Path("again", name).read_bytes()
    assert json.loads(Path("again/compare.json").read_text())["by"] == "rmse"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": "svm"}, 'Did you mean "svr"'),
        ({"model": "svr"}, 'no option "model". Did you mean "models"'),
        ({"features": "expand"}, 'Did you mean "expanded"'),
        ({"materials": "pca"}, r"no \[materials\] section"),
        ({"tuner": "bayes", "models": "svr"}, 'Did you mean "bayesian"'),
        ({"split": 20}, "share to hold out"),
        ({"test_rows": [99]}, "no finished run in row 99"),
        ({"split": 0.99}, "leaves 0 runs"),
        ({"folds": 0}, "folds: .* Write a number"),
        ({"models": "auto", "tuner": "grid"}, "anything to tune"),
        ({"models": "svr", "most_features": 2}, "needs a selector"),
        ({"test_rows": "3-5"}, "a whole number"),
        ({"by": "r2"}, "'rmse' or 'mae'"),
    ],
)
def test_bad_options_get_one_clear_message(trials, options, message):
    with pytest.raises(SetpointError, match=message):
        study(trials).compare(**options)


def test_resuming_never_writes_into_another_file(trials, tmp_path):
    trials.to_csv(path := tmp_path / "runs.csv")
    with pytest.raises(SetpointError, match="not a record of unfinished work"):
        study(path).compare(models="knn", resume=path)
