"""Whether the residuals look as least squares assumes, and whether a power of the response would do better.

A fit of p coefficients leaves ν degrees of freedom and the variance s². Run i has the residual eᵢ and the leverage hᵢ.

    internally studentised residual     rᵢ = eᵢ / √(s² (1 − hᵢ))
    externally studentised residual     tᵢ = rᵢ √((ν − 1) / (ν − rᵢ²))
    Cook's distance                     rᵢ² hᵢ / (p (1 − hᵢ))
    PRESS                               Σ (eᵢ / (1 − hᵢ))²
    Durbin-Watson statistic             Σ (eᵢ − eᵢ₋₁)² / Σ eᵢ², in the order of the runs

Box and Cox compare powers λ by the residual sum of squares of ((y / g)^λ − 1) / λ, where g is y's geometric mean.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri, ndtr, ndtri, stdtrit

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint._numerics.terms.least_squares import LeastSquares

_FULL_LEVERAGE = 1 - 1e-9
"""The model passes through a run with this leverage, whatever its result."""

_FEWEST_FOR_NORMALITY = 8
"""The fewest residuals for which the approximation of the Anderson-Darling test holds."""

_FEWEST_DF_FOR_NORMALITY = 4
"""With fewer degrees of freedom, the residuals show the design and not the noise."""

_POWERS = np.linspace(-3, 3, 121)
"""The powers that are tried, in steps of 0.05."""

_PLAIN_POWERS = (1.0, 0.0, 0.5, -1.0, 2.0, -0.5, -2.0, 3.0, -3.0)
"""The powers that are easy to explain, simplest first."""

_NEARLY_ZERO_POWER = 1e-9
"""The stand-in for the power 0. The formula would divide by 0 there, and its limit is the logarithm."""

_POWER_BATCHES = 8
"""The powers are tried in this many batches, which bounds the memory that a table of very many runs takes."""

_OUTLIER_TAIL = 0.025
"""The chance, in each tail and over all the runs together, that noise alone gives an outlier."""

_BOX_COX_CONFIDENCE = 0.95
"""The confidence level of the range of plausible powers."""

_LEAST_REMAINDER = 1e-12
"""A floor for ν − rᵢ², which is zero if one run accounts for the whole residual."""

_LEAST_TAIL = 1e-15
"""Normal probabilities are kept this far from 0 and 1, so that their logarithms are finite."""

_LARGEST_STATISTIC = 100
"""A cap on the Anderson-Darling statistic. Far beyond it, the approximation of p would rise again."""

_LARGEST_EXPONENT = 300
"""A cap on the logarithm of a transformed value, so that its square does not overflow."""

_ROUNDING = 1e-24
"""A residual sum of squares below this share of the total is rounding. The floor keeps its logarithm finite."""


@dataclass(frozen=True)
class Diagnostics:
    """Measures of each run's residual, and of all of them. A run that the model must pass through has NaN.

    Attributes:
        studentised: Each residual in standard deviations, judged by the scatter of the other runs.
        cooks_distance: How far the fit would move without each run.
        outliers: Which residuals are too large for chance, at 5% over all the runs.
        press: The sum of the squared errors with which each run is predicted from the others.
        normality_p: The p-value of the Anderson-Darling test.
        durbin_watson: About 2 if successive residuals are unrelated, and less if they are alike.
    """

    studentised: Vector
    cooks_distance: Vector
    outliers: Mask
    press: float
    normality_p: float
    durbin_watson: float


@dataclass(frozen=True)
class BoxCox:
    """How well the model fits each power of the response.

    Attributes:
        powers: The powers that were tried.
        log_sum_sq: The logarithm of each one's residual sum of squares.
        limit: The `log_sum_sq` up to which a power is plausible, with 95% confidence.
        best: The power that fits best.
        low: The lowest plausible power.
        high: The highest plausible power.
        advised: The simplest power in that range.
    """

    powers: Vector
    log_sum_sq: Vector
    limit: float
    best: float
    low: float
    high: float
    advised: float


def diagnose(fit: LeastSquares, order: Vector) -> Diagnostics:
    """Measure the residuals of a fit. `order` holds values that sort the runs as they were made."""
    runs = len(order)
    one_less_leverage = np.where(fit.leverages < _FULL_LEVERAGE, 1 - fit.leverages, np.nan)
    with np.errstate(all="ignore"):  # an exact or a saturated fit gives NaN
        internal = fit.residuals / np.sqrt(fit.variance * one_less_leverage)
        external = internal * np.sqrt((fit.degrees - 1) / (fit.degrees - internal**2).clip(_LEAST_REMAINDER))
        in_order = fit.residuals[np.argsort(order, kind="stable")]
        durbin_watson = float(np.sum(np.diff(in_order) ** 2) / np.sum(in_order**2))
    if fit.degrees <= 1:
        external = np.full(runs, np.nan)
    normality_p = np.nan
    if fit.degrees >= _FEWEST_DF_FOR_NORMALITY:
        normality_p = _anderson_darling_p(internal[~np.isnan(internal)])
    bonferroni_limit = stdtrit(fit.degrees - 1, 1 - _OUTLIER_TAIL / runs)
    return Diagnostics(
        studentised=external,
        cooks_distance=internal**2 * fit.leverages / one_less_leverage / len(fit.coefficients),
        outliers=np.abs(external) > bonferroni_limit,
        press=float(np.sum((fit.residuals / one_less_leverage) ** 2)),
        normality_p=normality_p,
        durbin_watson=durbin_watson,
    )


def normal_scores(size: int) -> Vector:
    """Return where the sorted values of a standard normal sample are expected, by Blom's approximation."""
    return ndtri((np.arange(1, size + 1) - 0.375) / (size + 0.25))


def _anderson_darling_p(values: Vector) -> float:
    """Test the values for normality, with D'Agostino and Stephens's approximation of p."""
    size = len(values)
    if size < _FEWEST_FOR_NORMALITY or not np.ptp(values):
        return np.nan
    shares = ndtr((np.sort(values) - values.mean()) / values.std(ddof=1)).clip(_LEAST_TAIL, 1 - _LEAST_TAIL)
    statistic = -size - np.mean((2 * np.arange(size) + 1) * (np.log(shares) + np.log1p(-shares[::-1])))
    # The correction for the sample's size, and the four pieces below, are the published approximation.
    a = min(statistic * (1 + 0.75 / size + 2.25 / size**2), _LARGEST_STATISTIC)
    if a >= 0.6:
        return float(np.exp(1.2937 - 5.709 * a + 0.0186 * a**2))
    if a >= 0.34:
        return float(np.exp(0.9177 - 4.279 * a - 1.38 * a**2))
    if a >= 0.2:
        return float(1 - np.exp(-8.318 + 42.796 * a - 59.938 * a**2))
    return float(1 - np.exp(-13.436 + 101.14 * a - 223.73 * a**2))


def box_cox(basis: Matrix, y: Vector) -> BoxCox | None:
    """Compare the powers of a response. Return None unless it is positive, varies, and leaves 2 degrees of freedom.

    Args:
        basis: Orthonormal columns that span the model, with a row for each run.
        y: The response as it was measured.
    """
    degrees = len(y) - basis.shape[1]
    if y.min() <= 0 or degrees < 2 or np.ptp(y) == 0:
        return None
    log_sum_sq = np.log(_residual_sums_by_power(basis, y))
    limit = float(log_sum_sq.min() + np.log1p(fdtri(1, degrees, _BOX_COX_CONFIDENCE) / degrees))
    plausible = _POWERS[log_sum_sq <= limit].round(2)
    low = float(plausible[0])
    high = float(plausible[-1])
    best = round(float(_POWERS[log_sum_sq.argmin()]), 2)
    advised = next((power for power in _PLAIN_POWERS if low <= power <= high), best)
    return BoxCox(_POWERS, log_sum_sq, limit, best, low, high, advised)


def _residual_sums_by_power(basis: Matrix, y: Vector) -> Vector:
    centred_logs = np.log(y) - np.log(y).mean()
    powers = np.where(np.abs(_POWERS) < _NEARLY_ZERO_POWER, _NEARLY_ZERO_POWER, _POWERS)
    sums = []
    for batch in np.array_split(powers[:, None], _POWER_BATCHES):
        transformed = np.expm1((batch * centred_logs).clip(max=_LARGEST_EXPONENT)) / batch  # (powers, runs)
        residuals = transformed - transformed @ basis @ basis.T
        rounding = _ROUNDING * np.sum(transformed**2, axis=1)
        sums.append(np.maximum(np.sum(residuals**2, axis=1), rounding))
    return np.concatenate(sums)
