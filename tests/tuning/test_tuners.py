import numpy as np
import pytest
from scipy import integrate, stats
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.svm import SVR
from sklearn.utils.estimator_checks import check_estimator

from setpoint.features import Selector
from setpoint.search.improvement import expected_improvement, probability_of_improvement
from setpoint.tuning import TUNERS, Range, TunedRegressor
from setpoint.tuning.tuners import tune

SPACE = {"rate": Range(1e-4, 1.0, log=True), "depth": Range(1, 12), "loss": ("a", "b", "c")}


def bowl(tried):
    return (np.log10(tried["rate"]) + 1.2) ** 2 + (tried["depth"] - 8) ** 2 / 10 + (tried["loss"] != "b")


@pytest.mark.parametrize("method", TUNERS)
def test_every_tuner_nears_the_optimum_within_its_budget_and_repeats_no_trial(method):
    calls = []
    made = tune(lambda tried: calls.append(tried) or bowl(tried), SPACE, method, 80, np.random.default_rng(0))
    assert len(calls) == len({str(call) for call in calls}) <= 80
    assert bowl(made.best) < 0.5 and isinstance(made.best["depth"], int)


@pytest.mark.parametrize("method", ["bayesian", "bayesian-pi"])
def test_bayesian_optimisation_beats_random_search(method):
    rng = np.random.default_rng(0)
    ours = [np.nanmin(tune(bowl, SPACE, method, 20, rng).losses) for _ in range(6)]
    draws = zip(10 ** rng.uniform(-4, 0, 4000), rng.integers(1, 13, 4000), rng.choice(list("abc"), 4000), strict=True)
    random = np.reshape([bowl(dict(zip(SPACE, draw, strict=True))) for draw in draws], (-1, 20)).min(axis=1)
    assert np.median(ours) < np.median(random) / 4


def test_a_grid_picks_what_scikit_learn_picks():
    x = np.random.default_rng(0).uniform(-2, 2, (40, 2))
    y, space = np.sin(2 * x[:, 0]) * x[:, 1], {"C": [0.1, 1, 10, 100], "gamma": [0.01, 0.3, 3]}
    reference = GridSearchCV(SVR(), space, cv=KFold(4), scoring="neg_mean_absolute_error").fit(x, y)
    ours = TunedRegressor(SVR(), space, "grid", cv=KFold(4)).fit(x, y)
    assert ours.best_params_ == reference.best_params_ and ours.errors_.min() == pytest.approx(-reference.best_score_)
    np.testing.assert_allclose(ours.predict(x), reference.predict(x))


def test_a_refused_trial_is_passed_over_unless_all_are():
    x = np.arange(20.0)[:, None]
    assert TunedRegressor(SVR(), {"C": [-1, 1]}).fit(x, x[:, 0]).best_params_ == {"C": 1}
    with pytest.raises(ValueError, match="'C' parameter"):
        TunedRegressor(SVR(), {"C": [-1, -2]}).fit(x, x[:, 0])


def test_improvement_equals_its_integral():
    mean, sd = np.array([1.0]), np.array([2.0])
    gain = integrate.quad(lambda loss: (0.5 - loss) * stats.norm.pdf(loss, 1, 2), -np.inf, 0.5)[0]
    assert expected_improvement(mean, sd, 0.5) == pytest.approx(gain)
    assert probability_of_improvement(mean, sd, 0.5) == pytest.approx(stats.norm.cdf(0.5, 1, 2))
    assert expected_improvement(np.array([0.0, 1.0]), np.zeros(2), 0.5).tolist() == [0.5, 0]


def test_it_keeps_scikit_learns_protocol():
    check_estimator(TunedRegressor(Ridge(), {"alpha": [0.01, 1.0]}, cv=2))


@pytest.mark.parametrize(
    "around", [lambda forest: TunedRegressor(forest, {"max_depth": (3, 9)}), Selector], ids=["tuner", "selector"]
)
def test_a_warm_start_carries_no_held_out_run_into_the_next_fold(around):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(30, 2)), rng.normal(size=30)
    cold, warm = (around(RandomForestRegressor(3, warm_start=w, random_state=0)).fit(x, y) for w in (False, True))
    np.testing.assert_array_equal(warm.errors_, cold.errors_)
