"""Numbers that stand for "not measured", such as 999 or -99."""

import re
from itertools import takewhile

import numpy as np

from setpoint.arrays import Indices, Vector
from setpoint.names import plain

_FEWEST_OTHERS = 5
_FAR = 3.0
"""How many times the range of the other values a code lies outside that range."""

_OWN_SHARE = 0.75
"""Levels are used evenly if the rarest has this share of the commonest one's runs."""

_CODE = re.compile(r"-?(9{2,}(\.9+)?|8{3,}|7{3,})|-9")


def far_values(values: Vector) -> list[tuple[float, Indices, bool]]:
    """Find the extreme values that lie far outside all the others, and either recur or look like a code.

    Returns:
        Each such value, its rows, and whether it looks like a code.
    """
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    found: list[tuple[float, Indices, bool]] = []
    if len(distinct) < 3:
        return found
    # A column may have several codes, such as -99, 999 and 9999, and none of them may hide another.
    lowest, highest = _codes_at_start(distinct), _codes_at_start(distinct[::-1])
    is_usual = np.zeros(len(distinct), dtype=bool)
    is_usual[lowest : len(distinct) - highest] = True
    for position in sorted({0, len(distinct) - 1, *np.flatnonzero(~is_usual).tolist()}):
        is_other = is_usual.copy()
        is_other[position] = False
        value, others = float(distinct[position]), distinct[is_other]
        if len(others) < 2 or counts[is_other].sum() < _FEWEST_OTHERS:
            continue
        is_code = _looks_like_code(value, counts[position], others)
        recurs = counts[position] > 1 and len(others) >= _FEWEST_OTHERS
        if (is_code or recurs) and _is_far(value, others, is_code=is_code):
            found.append((value, np.flatnonzero(values == value), is_code))
    return found


def is_planned_level(value: float, values: Vector) -> bool:
    """Return whether a factor's negative value is a setting, such as -40 °C, rather than a code.

    Only rows of nines and -1 are codes there, and -1 is none if it has as many runs as the other levels.
    """
    if _CODE.fullmatch(plain(value)):
        return False
    counts = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    has_own_share = counts.min() >= _OWN_SHARE * counts.max()
    return value != -1 or bool(has_own_share)


def _codes_at_start(distinct: Vector) -> int:
    return sum(1 for _ in takewhile(_CODE.fullmatch, map(plain, map(float, distinct))))


def _looks_like_code(value: float, occurrences: int, others: Vector) -> bool:
    """Return whether it is a row of nines, or a whole negative number that recurs among positive ones."""
    is_negative_marker = value < 0 <= others[0] and value.is_integer() and occurrences > 1
    return is_negative_marker or bool(_CODE.fullmatch(plain(value)))


def _is_far(value: float, others: Vector, *, is_code: bool) -> bool:
    gap = max(others[0] - value, value - others[-1])
    if is_code and value < 0 <= others[0]:  # the sign is evidence too
        return bool(gap > _FAR * np.median(np.diff(others)))
    return bool(gap > _FAR * np.ptp(others))
