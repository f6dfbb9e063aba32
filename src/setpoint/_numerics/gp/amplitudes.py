"""One Gaussian process whose covariance is a weighted sum of k fixed kernels, of which only the weights are learned.

    K = 1 + Σ exp(θᵢ) Kᵢ / sᵢ        θᵢ ~ N(priorᵢ, 1.5²)

sᵢ is the mean of the diagonal of Kᵢ, so exp(θᵢ) is the variance that the kernel adds. `kernels` is (k, n, n).
"""

from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Floats, Matrix, Vector
from setpoint._numerics.gp.algebra import whitener
from setpoint._numerics.memory import keep_freed_memory

_PRIOR_SD = 1.5
"""The standard deviation of the prior on each θ."""

_MOST_STEPS = 15
"""The most iterations of L-BFGS-B."""

_MOST_PRIOR_SDS = 4
"""How many prior standard deviations each θ may move from its prior mean."""

_LEAST_VARIANCE = 1e-12
"""A kernel whose mean diagonal is no larger than this is empty, and gets no weight."""


class AmplitudeFit(NamedTuple):
    """The most probable weighting of the kernels.

    Attributes:
        amplitudes: (k,) exp(θᵢ) / sᵢ, the factor by which to multiply each kernel Kᵢ.
        alpha: (n,) K⁻¹y. The prediction at a point is its covariance with the training points, times this.
    """

    amplitudes: Vector
    alpha: Vector


def fit_amplitudes(kernels: Floats, y: Vector, prior: Vector) -> AmplitudeFit:
    """Find the most probable weights. `prior` is the expected logarithm of the variance that each kernel adds."""
    from scipy.optimize import minimize

    keep_freed_memory()
    mean_diagonals = np.einsum("kii->k", kernels) / len(y)
    normalisers = np.divide(
        1, mean_diagonals, out=np.zeros(len(mean_diagonals)), where=mean_diagonals > _LEAST_VARIANCE
    )
    flat_kernels = kernels.reshape(len(kernels), -1) * normalisers[:, None]

    def whitener_at(log_variances: Vector) -> Matrix:
        covariance = 1 + np.exp(log_variances) @ flat_kernels
        return whitener(covariance.reshape(1, len(y), len(y)))[0]

    def loss_and_gradient(log_variances: Vector) -> tuple[float, Vector]:
        white = whitener_at(log_variances)
        alpha = white.T @ (white @ y)
        z = (log_variances - prior) / _PRIOR_SD
        loss = y @ alpha / 2 - np.log(white.diagonal()).sum() + z @ z / 2
        covariance_gradient = white.T @ white - np.outer(alpha, alpha)
        gradient = flat_kernels @ covariance_gradient.ravel() * np.exp(log_variances) / 2
        return float(loss), gradient + z / _PRIOR_SD

    bounds = [(centre - _MOST_PRIOR_SDS * _PRIOR_SD, centre + _MOST_PRIOR_SDS * _PRIOR_SD) for centre in prior.tolist()]
    best = minimize(
        loss_and_gradient, prior, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": _MOST_STEPS}
    ).x
    white = whitener_at(best)
    return AmplitudeFit(np.exp(best) * normalisers, white.T @ (white @ y))
