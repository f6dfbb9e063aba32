"""Numbers that stand for "not measured", such as 999 or -99."""

import re
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Vector
from setpoint._support.names import plain

_FEWEST_OTHERS = 5
"""A value is judged against at least this many other cells."""

_FAR = 3.0
"""A value is far if its gap to the other values is more than this many times their range.

A negative code among positive values needs only this many times the median step between those values.
"""

_ABSURD = 3.0
"""A code that occurs once may be a real result, unless it is over this many times the size of every other value."""

_OWN_SHARE = 0.75
"""Levels are used evenly if the rarest has this share of the commonest one's runs."""

_CODE = re.compile(r"-?(9{2,}(\.9+)?|8{3,}|7{3,})|-9")
"""How codes are spelt: 99, 999.9, -888, 7777 or -9."""

_NINES = re.compile(r"-?9{3,}")
"""The codes beside which 998 and 997 are codes too."""


class FarValue(NamedTuple):
    """A value far outside the rest of its column, the rows that hold it, and whether it looks like a code."""

    value: float
    rows: Indices
    looks_like_code: bool


def far_values(values: Vector) -> list[FarValue]:
    """Find the extreme values that lie far outside all the others, and either recur or look like a code."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) < 3:
        return []
    # A column may have several codes, such as -99, 999 and 9999, and none of them may hide another.
    low_code_count = _count_leading_codes(distinct, distinct)
    high_code_count = _count_leading_codes(distinct[::-1], distinct)
    is_usual = np.zeros(len(distinct), dtype=bool)
    is_usual[low_code_count : len(distinct) - high_code_count] = True
    far = []
    for position in sorted({0, len(distinct) - 1, *np.flatnonzero(~is_usual).tolist()}):
        value = float(distinct[position])
        is_other = is_usual.copy()
        is_other[position] = False
        others = distinct[is_other]
        if len(others) < 2 or counts[is_other].sum() < _FEWEST_OTHERS:
            continue
        is_code = _is_spelt_as_code(value, distinct) or _is_negative_marker(value, counts[position], others)
        recurs = counts[position] > 1 and len(others) >= _FEWEST_OTHERS
        if (is_code or recurs) and _is_far(value, others, is_code=is_code):
            far.append(FarValue(value, np.flatnonzero(values == value), is_code))
    return far


def is_planned_level(value: float, values: Vector) -> bool:
    """Return whether a factor's far value that looks like a code is a real setting, such as -40 °C.

    A value that is spelt as a code, such as -99, is never a setting. -1 is a setting only if the column's levels are
    used evenly, as in a coded plan. Any other value is a setting.
    """
    if _CODE.fullmatch(plain(value)):
        return False
    _, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    has_own_share = counts.min() >= _OWN_SHARE * counts.max()
    return value != -1 or bool(has_own_share)


def is_plausible_result(value: float, values: Vector, far: list[float]) -> bool:
    """Return whether a far value of a response may be real: it occurs once, and has the sign and size of the rest.

    `values` is the whole column, and `far` has all its far values.
    """
    others = values[~np.isnan(values) & ~np.isin(values, far)]
    has_other_sign = value < 0 <= others.min()
    return bool((values == value).sum() == 1 and not has_other_sign and abs(value) <= _ABSURD * np.abs(others).max())


def _count_leading_codes(ordered: Vector, distinct: Vector) -> int:
    """Return how many values in a row, from the first on, are spelt as codes."""
    return sum(1 for _ in takewhile(lambda value: _is_spelt_as_code(float(value), distinct), ordered))


def _is_spelt_as_code(value: float, distinct: Vector) -> bool:
    """Return whether the value matches `_CODE`, or is 1 or 2 short of nines in its column, as 998 is beside 999."""
    beyond = [value + step if value > 0 else value - step for step in (1, 2)]
    is_beside_nines = any(_NINES.fullmatch(plain(nines)) and nines in distinct for nines in beyond)
    return is_beside_nines or bool(_CODE.fullmatch(plain(value)))


def _is_negative_marker(value: float, occurrences: int, others: Vector) -> bool:
    """Return whether the value is a whole negative number that recurs, while none of `others` is negative."""
    return bool(value < 0 <= others[0] and value.is_integer() and occurrences > 1)


def _is_far(value: float, others: Vector, *, is_code: bool) -> bool:
    """Return whether the value lies far outside `others`, which are distinct and sorted."""
    gap = max(others[0] - value, value - others[-1])
    if is_code and value < 0 <= others[0]:  # the sign is evidence too
        return bool(gap > _FAR * np.median(np.diff(others)))
    return bool(gap > _FAR * np.ptp(others))
