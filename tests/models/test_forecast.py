import numpy as np
import pytest
from scipy.stats import logistic, lognorm

from setpoint.models.forecast import Forecast, Shape
from setpoint.models.warping import matched, moments


def test_on_the_plain_scale_it_is_the_logistic_distribution():
    forecast, peer = Forecast(np.array([3.0]), np.array([4.0])), logistic(3, 2 * np.sqrt(3) / np.pi)
    np.testing.assert_allclose(np.ravel(forecast.interval(0.9)), peer.interval(0.9))
    assert np.exp(forecast.log_chance(2, 7)) == pytest.approx(peer.cdf(7) - peer.cdf(2))
    assert forecast.log_chance(500, None) == pytest.approx(peer.logsf(500))
    assert forecast.misses(np.array([peer.ppf(0.025)]), 0.95) == pytest.approx(1)


def test_moments_are_the_log_normals_and_invert():
    mean, variance = moments(np.array([10 * np.log(3)]), np.array([100 * 0.25]), 10, np.array([0.1]))
    np.testing.assert_allclose([mean[0], variance[0]], lognorm(0.5, scale=30).stats())
    np.testing.assert_allclose(np.ravel(matched(mean, variance, 10, 0.1)), [10 * np.log(3), 25])


def test_chances_agree_with_quantiles_on_a_bent_scale():
    forecast = Forecast(np.array([30.0]), np.array([400.0]), Shape(10, 0.1)).widened(1.3)
    low, high = forecast.interval(0.8)
    assert np.exp(forecast.log_chance(low[0], high[0])) == pytest.approx(0.8)


def test_pooling_adds_the_variance_between_conditions():
    pooled = Forecast(np.array([0.0, 4.0]), np.array([1.0, 1.0])).pooled(np.array([0.75, 0.25]))
    assert (pooled.mean[0], pooled.variance[0]) == (1, 4)
