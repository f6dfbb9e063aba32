"""One contract for every estimator: its state predicts what its library does, and goes through the store."""

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from setpoint._support.store.container import pack, unpack
from setpoint._support.store.records import from_state, to_state
from setpoint.errors import FitError
from setpoint.models import MODELS, WhaleNetworkRegressor
from setpoint.models.states import State
from setpoint.tuning.space import DiscreteSpace

pytestmark = pytest.mark.filterwarnings("ignore")

OTHER = {
    "svr": [{"kernel": "poly", "degree": 2, "coef0": 1.0}, {"kernel": "linear"}, {"epsilon": 100.0}, {"gamma": "auto"}],
    "mlp": [{"hidden_layer_sizes": (8, 4), "activation": name} for name in ("tanh", "logistic")],
    "gradient-boosting": [
        {"loss": "huber"},
        {"loss": "quantile", "alpha": 0.2, "subsample": 0.5, "max_features": "sqrt"},
    ],
    "catboost": [{"depth": depth, "iterations": 10} for depth in (0, 8, 9)],
    "gaussian-process": [{"kernel": "rbf", "alpha": 0.01}],
    "knn": [{"weights": "distance", "p": 1}],
}


@pytest.fixture(scope="module")
def runs():
    """Generated. Two factors are on steps, and the new rows fall midway, where trees put their thresholds."""
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.integers(0, 6, (60, 2)) * 0.1, rng.normal(size=60)])
    new = np.column_stack([rng.integers(-1, 13, (300, 2)) * 0.05, rng.normal(size=300)])
    return x, 5 * x[:, 0] * x[:, 1] + np.sin(x[:, 2]) + rng.normal(0, 0.1, 60), np.vstack([x, new])


@pytest.mark.parametrize(("name", "parameters"), [(n, p) for n in MODELS for p in [{}, *OTHER.get(n, [])]], ids=str)
def test_the_stored_state_predicts_what_the_library_does(runs, tmp_path, name, parameters):
    (x, y, new), kind = runs, MODELS[name]
    fitted = kind.estimator(parameters).fit(x, y)
    (tmp_path / "state").write_bytes(pack(to_state(kind.export(fitted, x, y))))
    state = from_state(State, unpack(tmp_path / "state"))
    seen = new.astype(np.float32).astype(float) if kind.single_precision else new
    np.testing.assert_allclose(state.predict(seen), fitted.predict(new), atol=1e-5)
    assert state.predict(seen[:0]).shape == (0,)


@pytest.mark.parametrize(
    ("name", "parameters", "words"),
    [
        ("knn", {"p": 0.5}, "1 or more"),
        ("xgboost", {"learning_rate": 3.0}, "diverges"),
        ("gradient-boosting", {"learning_rate": 3.0}, "diverges"),
    ],
)
def test_a_fit_that_cannot_be_stored_is_refused_with_its_reason(runs, name, parameters, words):
    (x, y, _), kind = runs, MODELS[name]
    with pytest.raises(FitError, match=words):
        kind.export(kind.estimator(parameters).fit(x, y), x, y)


@pytest.mark.parametrize("name", MODELS)
def test_its_library_knows_every_listed_parameter_and_takes_the_search_space(runs, name):
    kind = MODELS[name]
    space = DiscreteSpace(kind.space, 5)
    for position in (0, -1):
        parameters = space.at([position] * len(space.sizes))
        parameters |= {key: 5 for key in ("n_estimators", "iterations") if key in parameters}
        assert np.isfinite(kind.estimator(parameters).fit(*runs[:2]).predict(runs[0])).all()
    if name != "catboost":  # it lists only the parameters that were set
        assert set(kind.further) <= set(kind.estimator().get_params())


def test_the_whale_network_is_4_10_2_and_learns_two_outputs_with_gaps():
    rng = np.random.default_rng(0)
    x = rng.uniform([10, 3000, 2.5, 16], [15, 3600, 3.3, 40], (160, 4))
    y = np.column_stack([x[:, 1] / 600 + x[:, 3] / 12 - x[:, 2], 700 + (x[:, 3] - 28) ** 2 / 3 + 8 * x[:, 0]])
    gaps = np.where(rng.random((80, 2)) < 0.1, np.nan, y[:80])
    network = WhaleNetworkRegressor().fit(x[:80], gaps)
    assert [matrix.shape for matrix in network.network_.matrices] == [(4, 10), (10, 2)]
    assert network.score(x[80:], y[80:]) > 0.98
    assert len(network.whale_curve_) == 50 and network.whale_curve_[-1] < network.whale_curve_[0] / 2
    assert network.loss_curve_[0] == pytest.approx(network.whale_curve_[-1])


def test_the_whale_networks_gradient_equals_finite_differences():
    from setpoint.models.whale_network import _SquaredError

    rng = np.random.default_rng(0)
    problem = _SquaredError(rng.normal(size=(9, 3)), np.where(rng.random((9, 2)) < 0.2, np.nan, 1.0), 4)
    weights, steps = rng.normal(size=problem.size), 1e-6 * np.eye(problem.size)
    slopes = (problem.errors(weights + steps) - problem.errors(weights - steps)) / 2e-6
    np.testing.assert_allclose(problem.error_and_gradient(weights)[1], slopes, atol=1e-7)


def test_the_whale_network_keeps_scikit_learns_protocol():
    check_estimator(WhaleNetworkRegressor(whales=5, iterations=3, epochs=100))
