"""One family of scales for a response: z = ln(1 + κ (y − centre)) / κ.

Near the centre z is y − centre. κ = 1 / centre is the logarithm, a negative κ suits a response under a ceiling, and
as κ tends to 0 the scale is the plain one. A normal z makes y a shifted log-normal, whose moments have closed forms.
"""

import numpy as np

from setpoint._numerics.arrays import Floats

_NEAREST = 1e-12  # to the pole, where 1 + κ (y − centre) is 0
_LARGEST_EXPONENT = 100
_WIDEST = 9.0  # variance of a logarithm
_MOST_PULL = 0.5


def stretch(y: Floats, centre: float, bend: Floats | float) -> Floats:
    """dy/dz, less 1."""
    return np.maximum(bend * (y - centre), _NEAREST - 1)


def warp(y: Floats, centre: float, bend: Floats | float) -> Floats:
    return np.log1p(stretch(y, centre, bend)) / bend


def unwarp(z: Floats, centre: float, bend: Floats | float) -> Floats:
    return centre + np.expm1(np.minimum(bend * z, _LARGEST_EXPONENT)) / bend


def moments(mean: Floats, variance: Floats, centre: float, bend: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of y for a normal z. The far tail is the least certain part, so its pull is capped."""
    spread = np.minimum(bend**2 * variance, _WIDEST)
    average = unwarp(mean + np.minimum(spread, _MOST_PULL) / (2 * bend), centre, bend)
    return average, np.expm1(spread) * (average - centre + 1 / bend) ** 2


def matched(mean: Floats, variance: Floats, centre: float, bend: float) -> tuple[Floats, Floats]:
    """The inverse of `moments`."""
    spread = np.log1p(bend**2 * variance / (1 + stretch(mean, centre, bend)) ** 2)
    return warp(mean, centre, bend) - np.minimum(spread, _MOST_PULL) / (2 * bend), spread / bend**2
