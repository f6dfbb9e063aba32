"""Signs that a sensor or its amplifier did not do its job."""

from typing import Literal

import numpy as np

from setpoint._numerics.arrays import Vector

# No sensor reads more than this.
_ABSURD = 1e15

# Loggers write these codes, with either sign, for a sample that they missed.
_GAP_CODES = (999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99999, 99999.9, 999999)

# Such a value is a code only if it lies beyond the other samples by over this many times their range.
_GAP_CODE_DISTANCE = 3

# A code that is stored in single precision is off by up to this share.
_FLOAT32_ERROR = 1e-7

# Clipping takes at least this many samples on the highest or lowest value.
_FEWEST_CLIPPED = 5

# It also takes at least this share of all samples.
_SHARE_CLIPPED = 0.001

# A signal that jumps to its extreme by this share of its range is a switch, and not clipped.
_COARSE_STEP = 0.05

# A clipped extreme holds over this many times as many samples as lie just short of it.
_PILED_UP = 2.0


def channel_fault(x: Vector) -> Literal["corrupt", "flat", "clipped"] | None:
    """Return what is wrong with a channel's samples, if anything."""
    low, high = float(x.min()), float(x.max())
    if not -_ABSURD < low <= high < _ABSURD:  # a NaN fails this too
        return "corrupt"
    if low == high:
        return "flat"
    if _has_gap_code(x, low, high):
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
    reach = max(step, _COARSE_STEP * span / 10)  # the next value, or any within a tenth of a coarse step
    just_short = np.count_nonzero(distances <= reach)
    return bool(on_extreme > _PILED_UP * just_short and step < _COARSE_STEP * span)


def _has_gap_code(x: Vector, low: float, high: float) -> bool:
    codes = [extreme for extreme in (low, high) if np.isclose(abs(extreme), _GAP_CODES, rtol=_FLOAT32_ERROR).any()]
    if not codes:
        return False
    others = x[~np.isin(x, codes)]
    if not len(others):
        return False
    return any(max(others.min() - code, code - others.max()) > _GAP_CODE_DISTANCE * np.ptp(others) for code in codes)
