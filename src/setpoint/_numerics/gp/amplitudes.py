"""A process whose covariance is 1 plus a weighted sum of fixed kernels."""

import numpy as np

from setpoint._numerics.arrays import Floats, Vector
from setpoint._numerics.gp.algebra import whitener

_PRIOR_SD = 1.5
_MOST_STEPS = 15


def fit_amplitudes(kernels: Floats, y: Vector, prior: Vector) -> tuple[Vector, Vector]:
    """The most probable weights, and K⁻¹y. `prior` is the expected logarithm of the variance that each kernel adds."""
    from scipy.optimize import minimize

    sizes = np.einsum("kii->k", kernels) / len(y)
    gains = np.divide(1, sizes, out=np.zeros(len(sizes)), where=sizes > 1e-12)
    flat = kernels.reshape(len(kernels), -1) * gains[:, None]

    def solved(theta: Vector) -> tuple[Floats, Vector]:
        (white,) = whitener((1 + np.exp(theta) @ flat).reshape(1, len(y), len(y)))
        return white, white.T @ (white @ y)

    def loss(theta: Vector) -> tuple[float, Vector]:
        (white, alpha), z = solved(theta), (theta - prior) / _PRIOR_SD
        slope = flat @ (white.T @ white - np.outer(alpha, alpha)).ravel() * np.exp(theta) / 2
        return float(y @ alpha / 2 - np.log(white.diagonal()).sum() + z @ z / 2), slope + z / _PRIOR_SD

    bounds = [(centre - 4 * _PRIOR_SD, centre + 4 * _PRIOR_SD) for centre in prior.tolist()]
    theta = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": _MOST_STEPS}).x
    return np.exp(theta) * gains, solved(theta)[1]
