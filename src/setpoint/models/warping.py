"""One family of scales for a response: z = ln(1 + κ (y − centre)) / κ, where κ is the `bend`.

Near the centre z is y − centre. κ = 1 / centre is the logarithm, a negative κ suits a response under a ceiling, and
as κ tends to 0 the scale is the plain one. The pole is the y at which 1 + κ (y − centre) is 0. A normal z makes y a
shifted log-normal, whose moments have closed forms.
"""

import numpy as np

from setpoint._numerics.arrays import Floats

_NEAREST_TO_POLE = 1e-12
"""The least value of 1 + κ (y − centre). A y beyond the pole is taken to lie this near it."""

_LARGEST_EXPONENT = 100
"""Keeps the way back to the plain scale from overflowing."""

_MOST_LOG_VARIANCE = 9.0
"""The cap on the variance of κz = ln(1 + κ (y − centre)), where it gives the variance of y."""

_MOST_PULL = 0.5
"""The cap on the variance of κz where it shifts the mean of y, since the far tail is the least certain part."""


def stretch(y: Floats, centre: float, bend: Floats | float) -> Floats:
    """Return κ (y − centre), which is dy/dz − 1, kept just above −1 for a y at or beyond the pole."""
    return np.maximum(bend * (y - centre), _NEAREST_TO_POLE - 1)


def warp(y: Floats, centre: float, bend: Floats | float) -> Floats:
    """Return z for each y."""
    return np.log1p(stretch(y, centre, bend)) / bend


def unwarp(z: Floats, centre: float, bend: Floats | float) -> Floats:
    """Return y for each z."""
    return centre + np.expm1(np.minimum(bend * z, _LARGEST_EXPONENT)) / bend


def plain_moments(z_mean: Floats, z_variance: Floats, centre: float, bend: Floats) -> tuple[Floats, Floats]:
    """Return the mean and the variance of y, for a normal z."""
    log_variance = np.minimum(bend**2 * z_variance, _MOST_LOG_VARIANCE)
    mean = unwarp(z_mean + np.minimum(log_variance, _MOST_PULL) / (2 * bend), centre, bend)
    return mean, np.expm1(log_variance) * (mean - centre + 1 / bend) ** 2


def warped_moments(mean: Floats, variance: Floats, centre: float, bend: float) -> tuple[Floats, Floats]:
    """Return the mean and the variance of the normal z that gives y these. It is the inverse of `plain_moments`."""
    log_variance = np.log1p(bend**2 * variance / (1 + stretch(mean, centre, bend)) ** 2)
    z_mean = warp(mean, centre, bend) - np.minimum(log_variance, _MOST_PULL) / (2 * bend)
    return z_mean, log_variance / bend**2
