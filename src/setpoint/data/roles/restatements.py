"""Columns that only restate the design: copies, computed values, point types and the names of settings.

Such a column cannot be set apart from the others. Taken for a factor it steals their effects in an analysis of
variance, and lets a search propose a setting that contradicts itself.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._support.names import listing, quote
from setpoint.data.roles.profiles import Profile, settings_of
from setpoint.data.tables.cells import SIGNS

_MOST_ROWS = 2000
_MOST_COLUMNS = 40
"""Computed columns are looked for only in tables of up to this many numbers."""

_SPARE_SETTINGS = 3
"""A relation counts only if it holds at this many settings more than it takes to fix it."""

_ROUNDED = 0.02
"""The most that rounding may leave of a computed column, as a share of its standard deviation."""

_PLAN_LEVELS = 5

_LEVEL_WORDS = frozenset({"low", "mid", "middle", "medium", "centre", "center", "high"})

_CONVERSIONS: tuple[Callable[[Vector], Vector], ...] = (
    lambda celsius: 1.8 * celsius + 32,
    lambda celsius: celsius + 273.15,
    np.square,
    lambda values: values**3,
    np.reciprocal,
    np.log,
    np.log10,
)
"""These have no free constant. With one, they would also fit two real factors that were raised together."""


def restatements(columns: list[Profile]) -> dict[str, str]:
    """Return the reason for each column that follows from the others which are kept."""
    reasons: dict[str, str] = {}
    for test in (_coded_copy, _converted_copy, _setting_name, _point_type, _computed):
        # Of columns that follow from each other, the one with most values was computed, or else the last.
        for column in sorted(columns, key=lambda column: (-_variety(column), -column.position)):
            others = [other for other in columns if other is not column and other.name not in reasons]
            if column.name not in reasons and others and (reason := test(column, others)):
                reasons[column.name] = reason
    return reasons


def inseparable(columns: list[Profile]) -> list[list[str]]:
    """Return the groups of columns that always change together, so that each may be a copy of another."""
    groups: list[list[Profile]] = []
    for column in columns:
        if len(columns) > _MOST_COLUMNS and not column.has_few_levels:
            continue
        group = next((group for group in groups if _change_together(group[0], column)), None)
        if group:
            group.append(column)
        else:
            groups.append([column])
    return [[column.name for column in group] for group in groups if len(group) > 1]


def _change_together(one: Profile, other: Profile) -> bool:
    if one.distinct != other.distinct or one.distinct < 2 or not np.array_equal(one.codes, other.codes):
        return False
    # Any two columns pair off in a repeated space-filling plan, so many levels count only if they lie on a line.
    has_repeated_levels = one.distinct <= min(_PLAN_LEVELS, one.filled / 2)
    if not (one.is_number and other.is_number):
        return has_repeated_levels
    x, y = np.unique(np.column_stack([one.values, other.values])[one.codes >= 0], axis=0).T
    slope = np.polyfit(x - x.mean(), y, 1)[0]
    is_mixture = np.isclose(slope, -1)
    is_on_line = one.distinct > 2 and (y - slope * x).std() < _ROUNDED * y.std()
    is_monotonic = len(np.unique(np.sign(np.diff(y)))) == 1
    return bool(not is_mixture and (is_on_line or (is_monotonic and has_repeated_levels and one.is_evenly_used)))


def _converted_copy(column: Profile, others: list[Profile]) -> str | None:
    """Find the same quantity on another scale, such as °F beside °C or a square. The rounder numbers are the plan's."""
    if not column.is_number or column.distinct < 2 or len(others) > _MOST_COLUMNS:
        return None
    for other in others:
        if not other.is_number or other.distinct < column.distinct or other.filled != column.filled:
            continue
        is_result = other.decimals <= column.decimals and _converts(other, column)
        is_inverse = other.decimals < column.decimals and _converts(column, other)
        if is_result or is_inverse:
            return f"computed from {quote(other.name)}"
    return None


def _converts(source: Profile, result: Profile) -> bool:
    filled = result.codes >= 0
    x, y = source.values[filled][:_MOST_ROWS], result.values[filled][:_MOST_ROWS]
    if np.array_equal(x, y):
        return False
    with np.errstate(all="ignore"):
        return any(np.sqrt(np.mean((convert(x) - y) ** 2)) < _ROUNDED * y.std() for convert in _CONVERSIONS)


def _variety(column: Profile) -> float:
    """Return the number of distinct values, taking all columns in which values seldom recur as equal."""
    return min(column.distinct, 0.6 * len(column.codes))


def _coded_copy(column: Profile, others: list[Profile]) -> str | None:
    if not _is_coded(column):
        return None
    for other in others:
        if not other.is_number or _is_coded(other) or other.distinct != column.distinct:
            continue
        in_step = _determines([column], other) and _determines([other], column)
        if in_step and column.filled >= 4:
            return f"coded levels of {quote(other.name)}"
    return None


def _is_coded(column: Profile) -> bool:
    """Return whether the levels are those of a plan on paper: around zero as -1, 0, 1 are, counted, signs or words."""
    if not column.is_number and {label.casefold() for label in column.labels} <= SIGNS | _LEVEL_WORDS:
        return True
    if not column.is_number or column.unit or column.distinct > 7:
        return False
    levels = column.levels
    if np.allclose(levels, -levels[::-1], atol=0.01) and 1 in levels:
        return True
    return len(column.words[0] if column.words else "") == 1 and _is_counted(levels)


def _is_counted(levels: Vector) -> bool:
    """Return whether the levels are 1, 2, 3 and so on, or 0, 1, 2."""
    return levels[0] in (0, 1) and bool((np.diff(levels) == 1).all())


def _setting_name(column: Profile, others: list[Profile]) -> str | None:
    """Find a label, such as a treatment number, for each combination of two or more planned columns."""
    if column.distinct > column.filled / 2 or column.unit or (column.is_number and not column.is_whole):
        return None
    named = [other for other in others if _determines([column], other)]
    if len(named) < 2 or any(other.distinct > min(_PLAN_LEVELS, column.distinct - 1) for other in named):
        return None
    return f"names the combinations of {listing(other.name for other in named)}" if _determines(named, column) else None


def _point_type(column: Profile, others: list[Profile]) -> str | None:
    """Find a label, such as centre or axial, that depends only on how many factors are at their middle or ends."""
    graded = [other for other in others if other.is_number and other.distinct >= 3 and other.filled == len(other.codes)]
    if column.distinct > _PLAN_LEVELS or column.unit or not graded or column.filled < len(column.codes):
        return None
    if len(graded) == 1 and (column.distinct, graded[0].distinct) != (2, 3):
        return None
    at_middle = sum(other.values == other.levels[other.distinct // 2] for other in graded)
    at_end = sum(np.isin(other.values, other.levels[[0, -1]]) for other in graded)
    settings = settings_of(others).max() + 1
    for counts in (np.asarray(at_middle), np.asarray(at_end)):
        kinds = len(np.unique(counts))
        if _is_function(column.codes, counts) and settings >= kinds + _SPARE_SETTINGS and not column.is_evenly_used:
            return "says where in the design a run lies"
    return None


def _computed(column: Profile, others: list[Profile]) -> str | None:
    """Find a sum, or a product or ratio such as an energy density, of two to four other columns."""
    numbers = [other for other in others if other.is_number and _variety(other) <= _variety(column)]
    if not column.is_number or column.distinct < 5 or not 2 <= len(numbers) <= _MOST_COLUMNS:
        return None
    filled = [other for other in numbers if other.filled >= column.filled]
    positive = [other for other in filled if other.levels[0] > 0] if column.levels[0] > 0 else []
    for candidates, is_product in ((filled, False), (positive, True)):
        values = np.column_stack([profile.values[:_MOST_ROWS] for profile in (column, *candidates)])
        values = np.unique(values[~np.isnan(values).any(axis=1)], axis=0)
        if is_product and candidates:
            values = np.log(values)
        parents, slopes = _parents(values[:, 0], values[:, 1:])
        is_simple = np.allclose(2 * slopes, np.rint(2 * slopes), atol=0.06)
        is_rest_of_mixture = not is_product and np.allclose(slopes, -1, atol=0.05)
        if len(parents) > 1 and is_simple and not is_rest_of_mixture:
            return f"computed from {listing(candidates[j].name for j in parents)}"
    return None


def _parents(y: Vector, x: Matrix) -> tuple[tuple[int, ...], Vector]:
    """Return the fewest columns of which y is a linear function, with its slopes; no columns if there are none."""
    can_try_all = len(y) > x.shape[1] + _SPARE_SETTINGS
    if x.shape[1] > 1 and not (can_try_all and _coefficients(y, x) is None):
        for size in (1, 2, 3, 4) if x.shape[1] <= 12 else (1, 2):
            for chosen in combinations(range(x.shape[1]), size):
                if (slopes := _coefficients(y, x[:, chosen])) is not None:
                    return chosen, slopes
    return (), np.empty(0)


def _coefficients(y: Vector, x: Matrix) -> Vector | None:
    """Return the slopes of a plane that fits y within rounding, if there is one and it is no coincidence."""
    if len(y) <= x.shape[1] + _SPARE_SETTINGS:
        return None
    centred, target = x - x.mean(axis=0), y - y.mean()
    slopes = np.linalg.lstsq(centred, target)[0]
    return slopes if (target - centred @ slopes).std() < _ROUNDED * target.std() else None


def _determines(columns: list[Profile], other: Profile) -> bool:
    return _is_function(other.codes, settings_of(columns))


def _is_function(values: Indices, keys: Indices) -> bool:
    """Return whether rows with the same key always have the same value."""
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return bool((values[first][inverse] == values).all())
