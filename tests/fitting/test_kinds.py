"""The contract that every kind of response meets."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from setpoint import Study, load_model
from setpoint.fitting.kinds import KINDS, UNTAGGED_KIND, kind_of
from setpoint.fitting.protocols import Forecast, Predictor, ResponseModel
from setpoint.spec.methods import Pipeline

RUNS = 24


def number_study(model):
    rng = np.random.default_rng(0)
    runs = pd.DataFrame(rng.uniform(0, 10, (RUNS, 2)), columns=["a", "b"])
    runs["y"] = 50 + 3 * runs["a"] - runs["b"] + rng.normal(0, 1, RUNS)
    return Study(runs.round(2), ["a", "b"], ["y"], model=model)


EXAMPLES = {"number": [number_study("auto"), number_study("quadratic"), number_study("linear")]}
"""For each kind, generated studies in which the factors plainly move a response `y`: one for each sort of predictor."""


def cases():
    for kind, studies in EXAMPLES.items():
        for study in studies:
            yield pytest.param((kind, study), id=f"{kind}-{study.spec.model}")


@pytest.fixture(scope="module", params=cases())
def example(request):
    kind, study = request.param
    return kind, study.validate(jobs=1)


@pytest.fixture
def fit(example):
    return example[1]


@pytest.fixture
def forecast(fit):
    return fit.model.fitted["y"].forecast(fit.data.fused_inputs)


def test_every_kind_has_an_example():
    assert list(EXAMPLES) == list(KINDS)


def test_plain_numbers_are_tried_last():
    assert list(KINDS)[-1] == UNTAGGED_KIND


def test_a_response_gets_the_model_of_its_kind(example):
    kind, fit = example
    model = fit.model.fitted["y"]
    assert kind_of(fit.data, "y") is KINDS[kind]
    assert type(model) is KINDS[kind].model_type
    assert model.kind == kind


def test_the_protocols_are_implemented(fit, forecast):
    assert isinstance(fit.model.fitted["y"], ResponseModel)
    assert isinstance(fit.model.fitted["y"].predictor, Predictor)
    assert isinstance(forecast, Forecast)


def test_the_learner_can_be_sent_to_a_process(fit):
    learn = kind_of(fit.data, "y").learner(fit.data, "y", Pipeline(fit.data.responses["y"].model), ["y"], 0)
    (predictor,) = pickle.loads(pickle.dumps(learn))([np.arange(RUNS)])
    assert isinstance(predictor, Predictor)


def test_the_scorer_finds_a_plain_effect_in_held_out_runs(fit):
    held_out = fit.held_out["y"]
    assert fit.model.verdict("y") == "good"
    assert_array_equal(held_out.rows, np.arange(RUNS))
    assert np.all(held_out.low <= held_out.predicted)
    assert np.all(held_out.predicted <= held_out.high)


def test_intervals_nest_around_the_mean(forecast):
    wide_low, wide_high = forecast.interval(0.95)
    low, high = forecast.interval(0.5)
    assert np.all(np.diff([wide_low, low, forecast.mean, high, wide_high], axis=0) >= 0)


def test_no_limit_is_met_for_certain(forecast):
    assert_allclose(forecast.chance(None, None), 1)


def test_chances_agree_with_their_logarithms(forecast):
    limit = float(np.median(forecast.mean))
    assert_allclose(forecast.chance(limit, None), np.exp(forecast.log_chance(limit, None)), atol=1e-12)


def test_draws_follow_the_mean_the_chances_and_the_quantiles(forecast):
    draws = forecast.draws(20_000, np.random.default_rng(0))
    limit = float(np.median(forecast.mean))
    (median,) = forecast.quantiles(np.array([0.5]))
    assert draws.shape == (20_000, RUNS)
    assert np.all(np.abs(draws.mean(axis=0) - forecast.mean) <= 0.1 * draws.std(axis=0))
    assert_allclose((draws >= limit).mean(axis=0), forecast.chance(limit, None), atol=0.02)
    assert np.all((draws < median).mean(axis=0) <= 0.52)
    assert np.all((draws > median).mean(axis=0) <= 0.52)


def test_pooling_weighs_the_conditions(forecast):
    pooled = forecast.pooled(np.array([0.25, 0.75]))
    assert_allclose(pooled.mean, 0.25 * forecast.mean[::2] + 0.75 * forecast.mean[1::2])


def test_the_parts_of_the_variance_add_up_to_that_of_the_draws(fit, forecast):
    parts = fit.model.fitted["y"].variance_parts(fit.data.fused_inputs)
    draws = forecast.draws(20_000, np.random.default_rng(0))
    assert_array_equal(parts.mean, forecast.mean)
    assert np.all(parts.model >= 0)
    assert np.all(parts.noise >= 0)
    assert_allclose(parts.model + parts.noise, draws.var(axis=0), rtol=0.15)


def test_a_saved_model_keeps_its_kind_and_its_forecasts(fit, forecast, tmp_path):
    fit.model.save(tmp_path / "model.setpoint")
    loaded = load_model(tmp_path / "model.setpoint").fitted["y"]
    assert type(loaded) is type(fit.model.fitted["y"])
    assert_array_equal(loaded.forecast(fit.data.fused_inputs).interval(0.9), forecast.interval(0.9))
