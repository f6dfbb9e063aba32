"""Pipelines in `run`: honest, savable, and clear about what is wrong."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from setpoint import SetpointError, Study, load_model
from setpoint._support import extras
from setpoint.features.selection import SELECTORS
from setpoint.models import MODELS

RICH = {"model": "svr", "features": "expanded+physics", "selector": "mrmr", "tuner": "bayesian", "trials": 6}


def study(frame, pipeline, response="strength", **options):
    pipelines = {"mine": pipeline}
    return Study(frame, ["a", "b"], {response: "maximize"}, model="mine", pipelines=pipelines, **{"folds": 3} | options)


@pytest.mark.parametrize("model", MODELS)
def test_every_model_runs_and_is_saved(trials, tmp_path, model):
    result = Study(trials, ["a", "b"], {"cost": "minimize"}, model=model, folds=3).run(jobs=1)
    assert result.responses["verdict"].item() == "good" and result.recommendation.settings["a"] <= 2
    result.model.save(tmp_path / "m")
    found = load_model(tmp_path / "m").predict(trials)
    pd.testing.assert_frame_equal(found, result.model.predict(trials))
    assert (found["cost_low"] < found["cost_predicted"]).all()


def test_each_response_has_its_own_pipeline_and_the_file_predicts_without_their_libraries(trials, tmp_path):
    responses = {"strength": {"goal": "maximize", "model": "mine"}, "cost": {"goal": "minimize", "model": "XGBoost"}}
    options = {"pipelines": {"mine": RICH}, "derived": {"ab": "a * b"}, "folds": 3}
    both, alone = (Study(trials, ["a", "b"], responses, **options).run(jobs=jobs) for jobs in (2, 1))
    assert both.to_dict() == alone.to_dict()
    record = both.to_dict()["pipelines"]
    assert record["cost"]["summary"] == "xgboost" and set(record["strength"]["tuned"]) == set(MODELS["svr"].space)
    assert record["strength"]["features"][-1] == "ab" and "It keeps" in str(both) and "It is tuned to" in both.report()
    both.save(tmp_path)
    script = (
        "import sys, setpoint; print(setpoint.load_model(sys.argv[1]).predict_one(dict(a=3, b=4))['cost_predicted'])"
    )
    script += "; assert not {'sklearn', 'xgboost'} & set(sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model.setpoint"])
    assert float(printed) == both.model.predict_one({"a": 3, "b": 4})["cost_predicted"]


@pytest.mark.parametrize(
    "pipeline",
    [RICH, {"model": "whale-network"}, *({"model": "linear", "selector": selector} for selector in SELECTORS)],
    ids=str,
)
def test_changing_a_held_out_response_leaves_its_own_prediction(trials, pipeline):
    changed = trials.assign(strength=trials["strength"].where(trials.index != 7, 500))
    before, after = (study(frame, pipeline).validate(jobs=1).held_out["strength"] for frame in (trials, changed))
    assert before.predicted[7] == after.predicted[7] and not np.allclose(before.predicted, after.predicted)


@pytest.mark.parametrize(
    "pipeline", [{"model": "knn"}, {"model": "linear", "features": "expanded", "selector": "mrmr"}]
)
def test_pure_noise_rarely_gets_a_verdict(pipeline):
    tables = (pd.DataFrame(np.random.default_rng(s).random((24, 3)), columns=["a", "b", "y"]) for s in range(20))
    verdicts = [study(t, pipeline, "y", folds=5).fit(jobs=1).fitted["y"].assessment.verdict for t in tables]
    assert verdicts.count("none") >= 18


def test_an_offset_for_each_tool_is_not_learned_through_tuning_or_selection():
    rng, tool = np.random.default_rng(0), np.arange(60) % 12
    frame = pd.DataFrame({"a": tool + rng.normal(0, 0.01, 60), "b": rng.random(60), "tool": tool})
    frame["y"] = np.resize([5, -3, 1, -6, 4, -1], 12)[tool]
    pipeline = {"model": "knn", "selector": "mic", "tuner": "grid", "search": {"n_neighbors": [1, 25]}}
    grouped, leaky = (study(frame, pipeline, "y", group=group).fit(jobs=1).fitted["y"] for group in ("tool", None))
    assert (grouped.assessment.verdict, grouped.predictor.tuned) == ("none", {"n_neighbors": "25"})
    assert leaky.assessment.verdict != "none" and leaky.predictor.tuned == {"n_neighbors": "1"}


def test_intervals_hold_new_runs_though_the_model_knows_its_own_by_heart():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(2060, 3)), columns=["a", "b", "y"]).eval("y = a + y / 2")
    model = study(frame[:60], {"model": "decision-tree"}, "y", folds=10).fit(jobs=1)
    found = model.predict(frame[60:])
    assert 0.91 < found["y"].between(found["y_low"], found["y_high"]).mean() < 0.995
    near, far = (model.predict_one({"a": a, "b": 0}) for a in (0, 20))
    assert far["extrapolates"] and far["y_high"] - far["y_low"] > 2 * (near["y_high"] - near["y_low"])


@pytest.mark.parametrize(
    ("features", "expected"),
    [
        ("all", {"a", "b", "ab", "stress"}),
        ("original", {"a", "b"}),
        ("physics", {"a", "b", "stress"}),
        ("expanded", {"a", "b", "ab", "a²", "b·ab"}),
    ],
)
def test_a_strategy_decides_what_the_model_sees(trials, features, expected):
    options = {"derived": {"ab": "a * b + 1", "stress": "sin(a)"}, "physics": ["stress"]}
    fitted = study(trials, {"model": "svr", "features": features}, **options).fit(jobs=1).fitted["strength"]
    names = set(fitted.predictor.preparation.names)
    assert names > expected and not any("stress" in n for n in names) if features == "expanded" else names == expected


@pytest.mark.parametrize("scale", ["z-score", "min-max"])
def test_scaling_equals_scikit_learns(trials, scale):
    from sklearn.preprocessing import MinMaxScaler, StandardScaler

    x = trials[["a", "b"]].to_numpy()
    fitted = study(trials, {"model": "linear", "scale": scale}).fit(jobs=1).fitted["strength"].predictor
    scaler = StandardScaler() if scale == "z-score" else MinMaxScaler()
    np.testing.assert_allclose(fitted.preparation(x), scaler.fit_transform(x), atol=1e-12)


def test_categories_gaps_and_constants_do_no_harm(trials):
    frame = trials.assign(gas=["argon", "air", "CO2"] * 10, fixed=4, flat=1.0, a=trials["a"].where(trials.index != 3))
    frame["cost"] += 20 * (frame["gas"] == "air")
    options = {"model": "mine", "pipelines": {"mine": {"model": "linear", "selector": "mic"}}, "folds": 5}
    model = Study(frame, ["a", "b", "gas", "fixed"], ["cost", "flat"], **options).fit(jobs=1)
    assert {"a", "gas = air"} <= set(model.fitted["cost"].predictor.preparation.names)
    found = model.predict_one({"a": 5, "b": 1, "gas": "air", "fixed": 4})
    assert (found["cost_predicted"], found["flat_predicted"]) == (pytest.approx(40, abs=1), 1)


def test_responses_that_share_a_whale_network_train_it_together(trials):
    fitted = Study(trials, ["a", "b"], ["strength", "cost"], model="whale-network", folds=2).fit(jobs=1).fitted
    first, second = (fitted[name].predictor.regressor.state for name in ("strength", "cost"))
    assert np.array_equal(first.matrices[0], second.matrices[0]) and not np.allclose(
        first.matrices[1], second.matrices[1]
    )


@pytest.mark.parametrize(
    ("pipeline", "message"),
    [
        ({"model": "random forrest"}, 'Pipeline "mine": There is no model.*Did you mean "random-forest"'),
        ({"model": "svr", "selecter": "mic"}, 'unknown key "selecter". Did you mean "selector"'),
        ({"model": "svr", "selector": "boruto"}, 'Did you mean "boruta"'),
        ({"model": "svr", "features": "new"}, 'pipelines.mine.features: "new" is not valid'),
        ({"model": "catboost", "parameters": {"train_dir": "x"}}, 'catboost has no parameter "train_dir"'),
        ({"model": "svr", "parameters": {"C": -1}}, "svr cannot be fitted.*'C' parameter"),
        ({"model": "svr", "parameters": {"C": {"a": 1}}}, "parameters.C: .* Write a number"),
        ({"model": "svr", "tuner": "grid", "search": {"C": {"low": 2, "high": 1}}}, "search.C: low must be below high"),
        ({"model": "svr", "tuner": "grid", "search": {"C": {"low": 2, "hi": 3}}}, 'unknown key "hi"'),
        ({"model": "svr", "search": {"C": [1]}}, "search needs a tuner"),
        ({"tuner": "grid"}, "nothing to set or tune"),
        ({"model": "svr", "most_features": 2.5}, "Write a whole number"),
    ],
)
def test_a_bad_pipeline_gets_one_clear_message(trials, pipeline, message):
    with pytest.raises(SetpointError, match=message):
        study(trials, pipeline).fit(jobs=1)


def test_a_missing_extra_names_its_install_command(trials, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(SetpointError, match=r'lightgbm is not installed.*pip install "setpoint\[methods\]"'):
        study(trials, {"model": "lightgbm"}).fit()


def test_a_new_level_gets_a_wide_interval_and_a_percentage_stays_one(trials):
    frame = trials.assign(gas=["argon", "air", "CO2"] * 10)
    frame["yield [%]"] = 3 * frame["a"] + frame["luck"] / 10 + frame["gas"].map({"argon": 30, "air": 50, "CO2": 69})
    model = Study(frame, ["a", "gas"], ["yield"], model="linear", folds=5).fit(jobs=1)
    known, new = (model.predict_one({"a": 2, "gas": gas}) for gas in ("air", "neon"))
    assert known["yield_high"] - known["yield_low"] < 1 and new["yield_high"] - new["yield_low"] > 40
    assert model.predict_one({"a": 14, "gas": "CO2"})["yield_high"] == 100
