import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.svm import SVR
from sklearn.utils.estimator_checks import check_estimator

from setpoint.features import RANKINGS, Selector, mic
from setpoint.features.forest import RankingForest
from setpoint.features.prefixes import best_prefix
from setpoint.features.rankings import rank, shap_values
from setpoint.features.selection import SELECTORS


@pytest.fixture(scope="module")
def planted():
    """Generated: of 20 features, 3 has a trend, 11 a dome and 17 a step."""
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (150, 20))
    return x, 1.7 * x[:, 3] - 3.3 * x[:, 11] ** 2 + np.sign(x[:, 17]) + rng.normal(0, 0.2, 150)


@pytest.mark.parametrize("method", RANKINGS)
def test_every_ranking_puts_the_planted_features_first(planted, method):
    order = rank(method, *planted, np.random.default_rng(0))
    assert set(order[:3]) == {3, 11, 17} and len(set(order)) == len(order)


@pytest.mark.parametrize("method", SELECTORS)
def test_every_selector_keeps_the_planted_features_and_few_others(planted, method):
    kept = set(Selector(SVR(C=10), method).fit(*planted).get_support(indices=True))
    assert kept >= {3, 11, 17} and len(kept) <= 6


@pytest.mark.parametrize("method", SELECTORS)
def test_every_selector_keeps_to_its_cap_and_its_seed_and_bears_a_constant(planted, method):
    x, y = np.column_stack([planted[0][:40], np.ones(40)]), planted[1][:40]
    first, again = (Selector(Ridge(), method, max_features=2, cv=3).fit(x, y).chosen_.tolist() for _ in range(2))
    assert first == again and 1 <= len(first) <= 2


def test_mrmr_passes_over_a_near_copy_that_mic_takes(planted):
    x, y = planted
    x = np.column_stack([x[:, [3, 17]], x[:, 17] + 1e-3 * x[:, 0], x[:, 11]])
    assert set(rank("mrmr", x, y, np.random.default_rng(0))[:3]) > {0, 3}
    assert set(rank("mic", x, y, np.random.default_rng(0))[:3]) > {1, 2}


def test_boruta_rejects_most_noise(planted):
    assert len(rank("boruta", *planted, np.random.default_rng(0))) <= 7


@pytest.mark.parametrize(("scoring", "power"), [("mae", 1), ("r2", 2)])
def test_the_exhaustive_sweep_equals_scikit_learns_cross_validation(planted, scoring, power):
    x, y = planted[0][:25, :8], planted[1][:25]
    found = Selector(LinearRegression(), "mic", scoring=scoring, cv=LeaveOneOut(), exhaustive=True).fit(x, y)
    order = rank("mic", x, y, np.random.default_rng(0))
    errors = [cross_val_predict(LinearRegression(), x[:, order[:k]], y, cv=LeaveOneOut()) - y for k in range(1, 9)]
    np.testing.assert_allclose(found.errors_, np.mean(np.abs(errors) ** power, axis=1) ** (1 / power))
    assert found.chosen_.tolist() == order[: found.errors_.argmin() + 1].tolist()


def test_a_group_reaches_the_selectors_folds():
    class Spy(Ridge):
        def fit(self, X, y):
            self.seen_ = set(X[:, 0])
            return super().fit(X, y)

        def predict(self, X):
            assert not self.seen_ & set(X[:, 0])
            return super().predict(X)

    tool, rng = np.arange(40.0) % 8, np.random.default_rng(0)
    x = np.column_stack([tool, rng.normal(size=40)])
    assert Selector(Spy(), "mic").fit(x, tool, groups=tool).chosen_[0] == 0


def test_mic_equals_the_published_values(data):
    genes = pd.read_csv(data / "reference" / "mic_spellman_data.csv")
    expected = pd.read_csv(data / "reference" / "mic_spellman_expected.csv")
    np.testing.assert_allclose(
        mic(genes[expected["y"]].to_numpy(), genes["time"].to_numpy()), expected["MIC"], atol=2e-5
    )


def test_mic_is_one_for_a_function_zero_for_a_constant_and_low_for_noise():
    x, noise = np.linspace(0, 1, 1000), np.random.default_rng(0).random(1000)
    found = mic(np.column_stack([0 * x, x, np.sin(8 * np.pi * x), noise]), x)
    np.testing.assert_allclose(found[:3], [0, 1, 1], atol=1e-9)
    assert found[3] < 0.17
    assert mic(x, noise) == pytest.approx(found[3])


def test_shap_values_equal_the_librarys_for_its_own_forest(planted):
    import shap

    x, y = planted[0][:60].astype(np.float32), planted[1][:60]
    forest = RandomForestRegressor(8, random_state=0).fit(x, y)
    ours = RankingForest([tree.tree_ for tree in forest.estimators_]).shap_values(x)
    np.testing.assert_allclose(ours, shap.TreeExplainer(forest).shap_values(x), atol=1e-9)


def test_shap_values_are_in_the_responses_unit(planted):
    x, y = planted
    rows, values = shap_values(x, 1000 * y, np.random.default_rng(0))
    assert np.std(values.sum(axis=1) - 1000 * y[rows]) < 500 * y.std()


def test_it_keeps_scikit_learns_protocol():
    check_estimator(Selector(Ridge(), cv=2))


@pytest.mark.parametrize("best", [1, 3, 14, 60, 400])
def test_the_search_comes_within_two_percent_of_a_smooth_sweep_in_an_eighth_of_its_fits(best):
    rng, fits = np.random.default_rng(best), []
    curve = 1 + 0.1 * np.log(np.arange(1, 401) / best) ** 2
    losses = curve[:, None] * rng.exponential(size=10) * rng.lognormal(0, 0.02, (400, 10))
    sizes, totals = best_prefix(lambda size, fold: fits.append((size, fold)) or losses[size - 1, fold], 400, 10, False)
    np.testing.assert_allclose(totals, losses[sizes - 1].sum(axis=1))
    assert totals.min() < 1.02 * losses.sum(axis=1).min() and len(set(fits)) == len(fits) < 500
