"""Whether the residuals look as least squares assumes, and whether a power of the response would do better."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri, ndtr, ndtri, stdtrit

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint._numerics.terms.least_squares import LeastSquares

_FULL_LEVERAGE = 1 - 1e-9
_POWERS = np.linspace(-3, 3, 121)
_PLAIN_POWERS = (1.0, 0.0, 0.5, -1.0, 2.0, -0.5, -2.0, 3.0, -3.0)  # simplest first


@dataclass(frozen=True)
class Diagnostics:
    """NaN for a run that the model must pass through."""

    studentised: Vector  # against the scatter of the other runs
    cooks_distance: Vector
    outliers: Mask  # at 5% over all the runs
    press: float
    normality_p: float  # Anderson-Darling
    durbin_watson: float


@dataclass(frozen=True)
class BoxCox:
    powers: Vector
    log_sum_sq: Vector
    limit: float  # of `log_sum_sq`, for the 95% range
    best: float
    low: float
    high: float
    advised: float  # the simplest power in that range


def diagnose(fit: LeastSquares, order: Vector) -> Diagnostics:
    size, free = len(order), np.where(fit.leverages < _FULL_LEVERAGE, 1 - fit.leverages, np.nan)
    with np.errstate(all="ignore"):
        internal = fit.residuals / np.sqrt(fit.variance * free)
        external = internal * np.sqrt((fit.degrees - 1) / (fit.degrees - internal**2).clip(1e-12))
        sequence = fit.residuals[np.argsort(order, kind="stable")]
        durbin_watson = float(np.sum(np.diff(sequence) ** 2) / np.sum(sequence**2))
    external = external if fit.degrees > 1 else np.full(size, np.nan)
    return Diagnostics(
        studentised=external,
        cooks_distance=internal**2 * fit.leverages / free / len(fit.coefficients),
        outliers=np.abs(external) > stdtrit(fit.degrees - 1, 1 - 0.025 / size),
        press=float(np.sum((fit.residuals / free) ** 2)),
        normality_p=_normality(internal[~np.isnan(internal)]) if fit.degrees > 3 else np.nan,
        durbin_watson=durbin_watson,
    )


def normal_scores(size: int) -> Vector:
    return ndtri((np.arange(1, size + 1) - 0.375) / (size + 0.25))


def _normality(values: Vector) -> float:
    """The Anderson-Darling test, with D'Agostino and Stephens's approximation of p."""
    size = len(values)
    if size < 8 or not np.ptp(values):
        return np.nan
    shares = ndtr((np.sort(values) - values.mean()) / values.std(ddof=1)).clip(1e-15, 1 - 1e-15)
    statistic = -size - np.mean((2 * np.arange(size) + 1) * (np.log(shares) + np.log1p(-shares[::-1])))
    a = min(statistic * (1 + 0.75 / size + 2.25 / size**2), 100)
    if a >= 0.34:
        return float(np.exp(1.2937 - 5.709 * a + 0.0186 * a**2 if a >= 0.6 else 0.9177 - 4.279 * a - 1.38 * a**2))
    return float(1 - np.exp(-8.318 + 42.796 * a - 59.938 * a**2 if a >= 0.2 else -13.436 + 101.14 * a - 223.73 * a**2))


def box_cox(basis: Matrix, y: Vector) -> BoxCox | None:
    """`basis` is orthonormal, and spans the model. None unless the response is positive and some residual is left."""
    degrees = len(y) - basis.shape[1]
    if y.min() <= 0 or degrees < 2 or np.ptp(y) == 0:
        return None
    logs, sums = np.log(y) - np.log(y).mean(), []
    for powers in np.array_split(np.where(np.abs(_POWERS) < 1e-9, 1e-9, _POWERS)[:, None], 8):
        z = np.expm1((powers * logs).clip(max=300)) / powers
        sums.append(np.maximum(np.sum((z - z @ basis @ basis.T) ** 2, axis=1), 1e-24 * np.sum(z**2, axis=1)))
    curve = np.log(np.concatenate(sums))
    limit = float(curve.min() + np.log1p(fdtri(1, degrees, 0.95) / degrees))
    inside, best = _POWERS[curve <= limit].round(2), round(float(_POWERS[curve.argmin()]), 2)
    advised = next((power for power in _PLAIN_POWERS if inside[0] <= power <= inside[-1]), best)
    return BoxCox(_POWERS, curve, limit, best, float(inside[0]), float(inside[-1]), advised)
