import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from setpoint.models import AutoRegressor
from setpoint.models.runs import Runs
from setpoint.models.screening import fit_blends


def rmse(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


def surface(x):
    return 20 + 4 * x[:, 0] + 3 * np.sin(3 * x[:, 1]) - 2 * x[:, 0] * x[:, 2]


def sample(size, seed, noise=0.2):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 1, (size, 3))
    return x, surface(x) + rng.normal(0, noise, size)


@parametrize_with_checks([AutoRegressor()])
def test_it_is_a_scikit_learn_estimator(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # without it, scikit-learn skips its check of array inputs
    check(estimator)


@pytest.mark.parametrize(("size", "error"), [(15, 0.45), (40, 0.17), (300, 0.1), (2500, 0.06)])
def test_error_falls_with_size_and_intervals_hold(size, error):
    new, fresh = sample(1000, 99)
    models = [AutoRegressor().fit(*sample(size, seed)) for seed in range(8 if size < 100 else 1)]
    assert np.mean([rmse(model.predict(new), surface(new)) for model in models]) < error
    inside = [(low <= fresh) & (fresh <= high) for low, high in (model.predict_interval(new) for model in models)]
    assert 0.91 < np.mean(inside) < 0.999


def test_a_fit_is_the_same_alone_or_in_a_stack():
    sets = [Runs(*sample(size, seed), np.zeros(3, dtype=bool)) for seed, size in enumerate([20, 12, 20, 20])]
    new = sample(5, 9)[0]
    for runs, together in zip(sets, fit_blends(sets, 0), strict=True):
        np.testing.assert_allclose(fit_blends([runs], 0)[0].forecast(new).mean, together.forecast(new).mean, rtol=1e-12)


def test_units_and_row_order_do_not_matter():
    (x, y), new = sample(25, 0), sample(5, 1)[0]
    expected = AutoRegressor().fit(x, y).predict(new)
    scaled = AutoRegressor().fit(x[::-1] * [1e6, 1e-6, 1], y[::-1] * 1e-9).predict(new * [1e6, 1e-6, 1])
    np.testing.assert_allclose(scaled * 1e9, expected, rtol=1e-6)


def test_fatigue_life_gets_positive_intervals_in_proportion():
    rng = np.random.default_rng(0)
    stress = rng.uniform(100, 600, (540, 1))
    life = 1e17 * stress[:, 0] ** -5 * rng.lognormal(0, 0.4, 540)
    low, high = AutoRegressor().fit(stress[:40], life[:40]).predict_interval(stress[40:])
    assert low.min() > 0
    assert np.median(high / low) < 10
    assert np.mean((low <= life[40:]) & (life[40:] <= high)) > 0.88


@pytest.mark.parametrize("slip", [10, 0.1, -1, 1000])
def test_one_gross_outlier_is_named_and_harmless(slip):
    (x, y), new = sample(24, 0), sample(200, 1)[0]
    clean = AutoRegressor().fit(np.delete(x, 5, axis=0), np.delete(y, 5))
    y[5] *= slip
    model = AutoRegressor().fit(x, y)
    assert (model.outliers_.tolist(), clean.outliers_.tolist()) == ([5], [])
    np.testing.assert_allclose(model.predict(new), clean.predict(new))


def test_repeats_weigh_more_than_a_single_run():
    rng = np.random.default_rng(0)
    x = np.linspace(0, 1, 9)
    y = 10 + np.array([0.5, -0.8, 2, -0.6, 0.1, -0.6, 2, -0.8, 0.5])
    repeats = rng.normal(0, 1, 30)
    many = AutoRegressor().fit(np.append(x, [0.25] * 30)[:, None], np.append(y, 12 + repeats - repeats.mean()))
    repeated, single = many.predict([[0.25], [0.75]])
    assert 12 - repeated < 0.7 * (12 - single)
    assert np.ptp(many.predict_interval([[0.25]])) > 3  # one new run is still as noisy as the repeats


def test_categories_have_no_order_and_an_unseen_one_is_uncertain():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(40), "tool": np.resize(list("abcd"), 40)})
    y = frame["x"] + frame["tool"].map({"a": 0, "b": 5, "c": -1, "d": 3}) + rng.normal(0, 0.05, 40)
    model = AutoRegressor().fit(frame, y)
    coded = frame.assign(tool=frame["tool"].map({"a": 7, "b": 1, "c": 2, "d": 0}))
    np.testing.assert_allclose(AutoRegressor(["tool"]).fit(coded, y).predict(coded), model.predict(frame), atol=1e-6)
    assert rmse(model.predict(frame), y) < 0.1
    low, high = model.predict_interval(pd.DataFrame({"x": [0.5, 0.5], "tool": ["a", "new"]}))
    assert high[1] - low[1] > 5 * (high[0] - low[0])


def test_an_empty_cell_can_carry_meaning():
    x, y = sample(40, 0)
    x[::4, 2], y[::4] = np.nan, y[::4] + 5
    filled, empty = AutoRegressor().fit(x, y).predict([[0.5, 0.5, 0.5], [0.5, 0.5, np.nan]])
    assert empty - filled == pytest.approx(5, abs=0.7)


def test_intervals_widen_with_level_and_beyond_the_runs():
    model, points = AutoRegressor().fit(*sample(30, 0)), [[0.5, 0.5, 0.5], [0.5, 0.5, 1.5], [0.5, 0.5, 4]]
    widths = np.ptp(model.predict_interval(points), axis=0)
    assert np.all(np.diff(widths) > 0)
    assert np.all(np.ptp(model.predict_interval(points, 0.5), axis=0) < widths)


@pytest.mark.parametrize("value", [0.0, 7.3, -2.0])
def test_a_constant_response_is_predicted_exactly(value):
    model = AutoRegressor().fit(sample(10, 0)[0], np.full(10, value))
    assert np.ravel([model.predict([[0, 1, 2]]), *model.predict_interval([[0, 1, 2]])]).tolist() == [value] * 3


def test_constant_factors_leave_the_mean():
    assert AutoRegressor().fit(np.ones((4, 2)), [1, 2, 3, 4]).predict([[1, 1]]) == pytest.approx(2.5, abs=0.2)


def test_categories_may_be_listed_as_an_array_or_a_mask():
    x, y = sample(30, 0)
    X = pd.DataFrame({"a": x[:, 0], "gas": np.where(x[:, 1] > 0.5, "air", "argon"), "tool": (4 * x[:, 2]).astype(int)})
    expected = AutoRegressor(["tool"]).fit(X, y).predict(X)
    for listed in (np.array([1, 2]), [False, False, True], X.columns == "tool"):
        np.testing.assert_array_equal(AutoRegressor(listed).fit(X, y).predict(X), expected)
    with pytest.raises(ValueError, match="mask of 2 columns"):
        AutoRegressor([True, False]).fit(X, y)
