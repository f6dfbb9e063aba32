"""Signs that a sensor or its amplifier did not do its job."""

from typing import Literal

import numpy as np

from setpoint._numerics.arrays import Vector

_ABSURD = 1e15
_GAP_CODES = (999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99999, 99999.9, 999999)
"""What loggers write, with either sign, for a sample that they missed."""
_FAR = 3  # times the range of the other samples
_FEWEST_CLIPPED, _SHARE_CLIPPED = 5, 0.001
_NEAR, _PILED_UP = 0.05, 2.0  # of the range below an extreme; how many times more lie on the extreme than there


def channel_fault(x: Vector) -> Literal["corrupt", "flat", "clipped"] | None:
    """A rectified signal may rest at zero. A coarsely read one has many samples at its peak, but as many just below."""
    low, high = float(x.min()), float(x.max())
    if not -_ABSURD < low <= high < _ABSURD:
        return "corrupt"
    if low == high:
        return "flat"
    if _has_code_for_gaps(x, low, high):
        return "corrupt"
    for extreme in (high, low):
        if extreme and (at := np.count_nonzero(x == extreme)) >= max(_FEWEST_CLIPPED, _SHARE_CLIPPED * len(x)):
            gaps = np.abs(x[x != extreme] - extreme)
            step = gaps.min()
            if at > _PILED_UP * np.count_nonzero(gaps <= max(step, _NEAR * (high - low) / 10)) and step < _NEAR * (
                high - low
            ):
                return "clipped"
    return None


def _has_code_for_gaps(x: Vector, low: float, high: float) -> bool:
    codes = [extreme for extreme in (low, high) if np.isclose(abs(extreme), _GAP_CODES, rtol=1e-7).any()]
    if not codes or not len(others := x[~np.isin(x, codes)]):
        return False
    return any(max(others.min() - code, code - others.max()) > _FAR * np.ptp(others) for code in codes)
