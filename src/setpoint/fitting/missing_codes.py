"""Numbers that stand for "not measured", such as 999 or -99."""

import re

import numpy as np

from setpoint.arrays import Indices, Vector
from setpoint.names import plain

_FEWEST_OTHERS = 5
_FAR = 3.0
"""How many times the range of the other values a code lies outside that range."""

_CODE = re.compile(r"-?(9{2,}(\.9+)?|8{3,}|7{3,})|-9")


def far_values(values: Vector) -> list[tuple[float, Indices, bool]]:
    """Find the extreme values that lie far outside all the others, and either recur or look like a code.

    Returns:
        Each such value, its rows, and whether it looks like a code.
    """
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    found: list[tuple[float, Indices, bool]] = []
    for end in (0, -1) if len(distinct) > 2 else ():
        is_other = np.ones(len(distinct), dtype=bool)
        is_other[end] = False
        is_other[-1 - end] = not _CODE.fullmatch(plain(float(distinct[-1 - end])))  # as in -99 beside 999
        value, others = float(distinct[end]), distinct[is_other]
        if len(others) < 2 or counts[is_other].sum() < _FEWEST_OTHERS:
            continue
        is_code = _looks_like_code(value, counts[end], others)
        recurs = counts[end] > 1 and len(others) >= _FEWEST_OTHERS
        if (is_code or recurs) and _is_far(value, others, is_code=is_code):
            found.append((value, np.flatnonzero(values == value), is_code))
    return found


def _looks_like_code(value: float, occurrences: int, others: Vector) -> bool:
    """Return whether it is a row of nines, or a whole negative number that recurs among positive ones."""
    is_negative_marker = value < 0 <= others[0] and value.is_integer() and occurrences > 1
    return is_negative_marker or bool(_CODE.fullmatch(plain(value)))


def _is_far(value: float, others: Vector, *, is_code: bool) -> bool:
    gap = max(others[0] - value, value - others[-1])
    if is_code and value < 0 <= others[0]:  # the sign is evidence too
        return bool(gap > _FAR * np.median(np.diff(others)))
    return bool(gap > _FAR * np.ptp(others))
