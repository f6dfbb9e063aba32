import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct, RationalQuadratic

from setpoint._numerics.gp.hyperparameters import SCALARS, Hyperparameters, in_theta_order, names_in_theta
from setpoint._numerics.gp.kernel import Basis, Kernel
from setpoint._numerics.gp.process import GaussianProcesses
from setpoint._numerics.gp.training import Observations, Prior, log_likelihood, train

FACTORS = np.array([0, 1, 2, 2])


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    x, y = rng.uniform(-1.6, 1.6, (2, 12, 4)), rng.normal(size=(2, 12))
    return Observations(x, y, *rng.uniform(0.01, 1, (3, 2, 12))), rng.normal(-1, 0.5, (2, 3 + len(SCALARS)))


def test_each_column_of_theta_has_one_name(problem):
    _, theta = problem
    named = Hyperparameters.from_theta(theta, FACTORS)
    assert names_in_theta(FACTORS) == ["relevance"] * 3 + list(SCALARS)
    assert named.local is None
    np.testing.assert_allclose(in_theta_order(vars(named)), np.exp(theta))


def test_older_models_have_a_local_part_before_the_noise():
    named = Hyperparameters.from_theta(np.log([np.arange(1.0, 12)]), FACTORS)
    np.testing.assert_allclose(np.ravel([named.roughness, named.local, named.noise, named.borrowed]), [8, 9, 10, 11])


def test_the_likelihood_is_a_normal_density(problem):
    data, theta = problem
    basis = Basis.of(data.x, FACTORS)
    noise = data.known + np.exp(theta[:, -2:-1]) * data.shape + np.exp(theta[:, -1:]) * data.borrowed
    covariance = Kernel(basis, theta).own().total[1] + np.diag(noise[1])
    expected = multivariate_normal(cov=covariance).logpdf(data.y[1]) + 6 * np.log(2 * np.pi)
    assert log_likelihood(basis, data, theta).value[1] == pytest.approx(expected)


def test_the_gradient_matches_finite_differences(problem):
    data, theta = problem
    basis = Basis.of(data.x, FACTORS)
    numeric = approx_fprime(theta.ravel(), lambda t: log_likelihood(basis, data, t.reshape(2, -1)).value.sum(), 1e-6)
    np.testing.assert_allclose(log_likelihood(basis, data, theta).gradient.ravel(), numeric, atol=1e-5)


def test_predictions_match_scikit_learn(problem):
    data, _ = problem
    theta = np.log([[1, 1, 1, 0.7, 1e-30, 0.4, 0.2, 1.5, 0.1, 1, 1]] * 2)
    new = np.random.default_rng(1).normal(size=(2, 5, 4))
    mean, variance = GaussianProcesses(data.x, data.y, data.known, FACTORS, theta).predict(new)
    dot, scale = DotProduct(0, "fixed"), np.sqrt((data.x[0] ** 2).sum() / 12)
    kernel = (
        1 + 0.4 * dot + 0.2 * dot**2 + 0.7 * RationalQuadratic(1.5**-0.5, 1) + 0.1 * RationalQuadratic(100**-0.5, 1)
    )
    peer = GaussianProcessRegressor(kernel, alpha=data.known[0], optimizer=None).fit(data.x[0] / scale, data.y[0])
    expected, sd = peer.predict(new[0] / scale, return_std=True)
    np.testing.assert_allclose([mean[0], variance[0]], [expected, sd**2], atol=1e-6)


def test_closed_form_leave_one_out_equals_solving_again(problem):
    data, theta = problem
    covariance = Kernel(Basis.of(data.x, FACTORS), theta).own().total[0]
    weights = np.linalg.solve(covariance[1:, 1:] + np.diag(data.known[0, 1:]), covariance[1:, 0])
    mean, variance = GaussianProcesses(data.x, data.y, data.known, FACTORS, theta).left_out()
    assert mean[0, 0] == pytest.approx(weights @ data.y[0, 1:], abs=1e-6)
    assert variance[0, 0] == pytest.approx(covariance[0, 0] - weights @ covariance[1:, 0], abs=1e-6)


def test_training_finds_the_relevant_factor_and_the_noise():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1.6, 1.6, (1, 80, 3))
    y = 1.3 * np.sin(2 * x[:, :, 1]) + rng.normal(0, 0.2, (1, 80))
    theta, _ = train(Observations(x, y, 0 * y, 0 * y + 1, 0 * y), np.arange(3), [Prior()], 12)
    assert theta[0, 1] > theta[0, [0, 2]].max() + 2
    assert np.exp(theta[0, -2] / 2) == pytest.approx(0.2, rel=0.3)


def test_the_mean_of_many_points_is_that_of_the_whole_covariance():
    rng = np.random.default_rng(0)
    x, new, y = rng.normal(size=(2, 400, 3)), rng.normal(size=(2, 7, 3)), rng.normal(size=(2, 400))
    theta, factors = rng.normal(-1, 0.5, (2, 3 + len(SCALARS))), np.arange(3)
    kernel = Kernel(Basis.of(x, factors), theta)
    expected = kernel.cross(new).covariance @ np.linalg.solve(kernel.own().total + 0.1 * np.eye(400), y[:, :, None])
    mean, _ = GaussianProcesses(x, y, np.full((2, 400), 0.1), factors, theta).predict(new)
    np.testing.assert_allclose(mean, expected[:, :, 0], atol=1e-6)
