"""Signs that a sensor or its amplifier did not do its job."""

from typing import Literal

import numpy as np

from setpoint._numerics.arrays import Vector

_ABSURD = 1e15  # no sensor reads more than this
_GAP_CODES = (999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99999, 99999.9, 999999)
"""What loggers write, with either sign, for a sample that they missed."""

_FAR = 3  # such a code lies this many times the range of the other samples away from them
_FEWEST_CLIPPED = 5  # the samples on an extreme, below which it is not clipping
_SHARE_CLIPPED = 0.001  # the same as a share of all samples
_COARSE_STEP = 0.05  # a signal that jumps to its extreme by this share of its range is a switch, and not clipped
_PILED_UP = 2.0  # how many times more samples lie on a clipped extreme than just short of it


def channel_fault(x: Vector) -> Literal["corrupt", "flat", "clipped"] | None:
    """Return what is wrong with a channel's samples, if anything."""
    low, high = float(x.min()), float(x.max())
    if not -_ABSURD < low <= high < _ABSURD:
        return "corrupt"
    if low == high:
        return "flat"
    if _has_code_for_gaps(x, low, high):
        return "corrupt"
    if any(_is_clipped_at(x, extreme, high - low) for extreme in (high, low)):
        return "clipped"
    return None


def _is_clipped_at(x: Vector, extreme: float, span: float) -> bool:
    if extreme == 0:  # a rectified signal may rest there
        return False
    on_extreme = np.count_nonzero(x == extreme)
    if on_extreme < max(_FEWEST_CLIPPED, _SHARE_CLIPPED * len(x)):
        return False
    # A coarsely read signal has many samples at its peak too, but as many just below.
    distances = np.abs(x[x != extreme] - extreme)
    step = distances.min()
    just_short = np.count_nonzero(distances <= max(step, _COARSE_STEP * span / 10))
    return bool(on_extreme > _PILED_UP * just_short and step < _COARSE_STEP * span)


def _has_code_for_gaps(x: Vector, low: float, high: float) -> bool:
    codes = [extreme for extreme in (low, high) if np.isclose(abs(extreme), _GAP_CODES, rtol=1e-7).any()]
    if not codes:
        return False
    others = x[~np.isin(x, codes)]
    if not len(others):
        return False
    return any(max(others.min() - code, code - others.max()) > _FAR * np.ptp(others) for code in codes)
