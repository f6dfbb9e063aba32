import numpy as np
import pytest
from scipy.stats import fisk, kstest, logistic, lognorm

from setpoint.models.forecast import LogisticForecast, Shape
from setpoint.models.possible import BoundedLogisticForecast
from setpoint.models.warping import plain_moments, warped_moments


def test_on_the_plain_scale_it_is_the_logistic_distribution():
    forecast, peer = LogisticForecast(np.array([3.0]), np.array([4.0])), logistic(3, 2 * np.sqrt(3) / np.pi)
    np.testing.assert_allclose(np.ravel(forecast.interval(0.9)), peer.interval(0.9))
    assert np.exp(forecast.log_chance(2, 7)) == pytest.approx(peer.cdf(7) - peer.cdf(2))
    assert forecast.log_chance(500, None) == pytest.approx(peer.logsf(500))
    assert forecast.misses(np.array([peer.ppf(0.025)]), 0.95) == pytest.approx(1)


def test_moments_are_the_log_normals_and_invert():
    mean, variance = plain_moments(np.array([10 * np.log(3)]), np.array([100 * 0.25]), 10, np.array([0.1]))
    np.testing.assert_allclose([mean[0], variance[0]], lognorm(0.5, scale=30).stats())
    np.testing.assert_allclose(np.ravel(warped_moments(mean, variance, 10, 0.1)), [10 * np.log(3), 25])


def test_chances_agree_with_quantiles_on_a_bent_scale():
    forecast = LogisticForecast(np.array([30.0]), np.array([400.0]), Shape(10, 0.1)).widened(1.3)
    low, high = forecast.interval(0.8)
    assert np.exp(forecast.log_chance(low[0], high[0])) == pytest.approx(0.8)


def test_pooling_adds_the_variance_between_conditions():
    pooled = LogisticForecast(np.array([0.0, 4.0]), np.array([1.0, 1.0])).pooled(np.array([0.75, 0.25]))
    assert (pooled.mean[0], pooled.variance[0]) == (1, 4)


def logistic_with(mean, sd):
    return logistic(mean, sd * np.sqrt(3) / np.pi)


def test_chances_are_scipys():
    means = np.array([3.0, -1.0])
    forecast = LogisticForecast(means, np.array([4.0, 9.0])).widened(1.5)
    peer = logistic_with(means, np.array([3.0, 4.5]))
    np.testing.assert_allclose(forecast.chance(2, 7), peer.cdf(7) - peer.cdf(2))
    np.testing.assert_allclose(forecast.chance(None, 7), peer.cdf(7))
    np.testing.assert_allclose(forecast.chance(2, None), peer.sf(2))
    np.testing.assert_array_equal(forecast.chance(None, None), 1)


def test_draws_follow_each_settings_distribution_independently():
    draws = LogisticForecast(np.array([3.0, -1.0]), np.array([4.0, 9.0])).draws(5000, np.random.default_rng(0))
    assert draws.shape == (5000, 2)
    assert kstest(draws[:, 0], logistic_with(3, 2).cdf).pvalue > 0.01
    assert kstest(draws[:, 1], logistic_with(-1, 3).cdf).pvalue > 0.01
    assert abs(np.corrcoef(draws.T)[0, 1]) < 0.05


def test_on_the_logarithmic_scale_it_is_the_log_logistic_distribution():
    mean, variance = lognorm(0.5, scale=30).stats()
    forecast = LogisticForecast(np.array([mean]), np.array([variance]), Shape(10, 0.1))
    peer = fisk(np.pi / np.sqrt(3) / 0.5, scale=30)
    assert forecast.chance(20, 50) == pytest.approx(peer.cdf(50) - peer.cdf(20))
    assert kstest(forecast.draws(5000, np.random.default_rng(0))[:, 0], peer.cdf).pvalue > 0.01


def test_a_computed_response_is_certain_even_on_the_limit():
    forecast = LogisticForecast(np.array([1.0, 2.0, 3.0]), np.zeros(3))
    assert forecast.chance(None, 2).tolist() == [1, 1, 0]
    assert forecast.draws(2, np.random.default_rng(0)).tolist() == [[1, 2, 3], [1, 2, 3]]


def test_a_bounded_forecast_draws_possible_values_as_often_as_its_chances_say():
    forecast = BoundedLogisticForecast.of(
        LogisticForecast(np.array([101.0]), np.array([4.0])), Shape(floor=0.0, ceiling=100.0)
    )
    draws = forecast.draws(20_000, np.random.default_rng(0))
    assert draws.max() == 100
    assert forecast.chance(98, 100) == pytest.approx(logistic_with(101, 2).sf(98))
    assert forecast.chance(98, 100) == pytest.approx(np.mean(draws >= 98), abs=0.01)
    assert forecast.chance(100.5, None) == 0
