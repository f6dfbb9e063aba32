"""Columns that only restate the design: copies, computed values, point types and the names of settings.

Such a column cannot be set apart from the others. Taken for a factor it steals their effects in an analysis of
variance, and lets a search propose a setting that contradicts itself.
"""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._support.names import listing, quote
from setpoint.data.roles.profiles import MOSTLY_DISTINCT, ColumnProfile, count_settings, setting_ids
from setpoint.data.tables.cells import SIGNS

_MOST_ROWS = 2000
"""A relation between columns is tested on no more rows than this."""

_MOST_COLUMNS = 40
"""Computed columns are looked for only in tables of up to this many numeric columns."""

_SPARE_SETTINGS = 3
"""A relation counts only if it holds at this many settings more than it has slopes or groups to fit."""

_ROUNDING_SHARE = 0.02
"""The most that rounding may leave of a computed column, as a share of its standard deviation."""

_PLAN_LEVELS = 5
"""The most levels that a factor of a classical design has."""

_LEVEL_WORDS = frozenset({"low", "mid", "middle", "medium", "centre", "center", "high"})
"""The words that stand for coded levels."""

_CONVERSIONS: tuple[Callable[[Vector], Vector], ...] = (
    lambda celsius: 1.8 * celsius + 32,
    lambda celsius: celsius + 273.15,
    np.square,
    lambda values: values**3,
    np.reciprocal,
    np.log,
    np.log10,
)
"""The conversions by which one column may be a copy of another.

None has a constant to fit. A conversion with one would also match two real factors that were raised together.
"""

_FEWEST_CODED_ROWS = 4
"""Two columns may pair off by chance in fewer rows than this."""

_MOST_CODED_LEVELS = 7
"""The most levels of a column of coded levels, such as −3 to 3."""

_CODED_TOLERANCE = 0.01
"""Coded levels are symmetric about zero to within this, which allows for a rounded 1.414."""

_FEWEST_COMPUTED_VALUES = 5
"""A column with fewer distinct values than this is not tested for being a sum or a product."""

_MIXTURE_TOLERANCE = 0.05
"""If every slope is within this of −1, the column is the rest of a mixture, and so a factor like the others."""

_SLOPE_TOLERANCE = 0.06
"""A slope counts as a multiple of ½ if twice the slope is within this of a whole number."""

_MOST_TERMS = 4
"""The most columns in a sum or a product that is looked for."""

_WIDE_TABLE = 12
"""With more candidate columns than this, there are too many subsets to try the long formulas."""

_MOST_TERMS_IF_WIDE = 2
"""The most columns in a sum or a product that is looked for in such a wide table."""


def restatements(columns: list[ColumnProfile]) -> dict[str, str]:
    """Return a reason for each column that follows from other columns. Those other columns are kept."""
    reasons: dict[str, str] = {}
    # Of columns that follow from each other, the one with most values is likeliest to be computed, and then the last.
    likeliest_first = sorted(columns, key=lambda column: (-_variety(column), -column.position))
    for test in (_coded_copy, _converted_copy, _setting_name, _point_type, _computed):
        for column in likeliest_first:
            others = [other for other in columns if other is not column and other.name not in reasons]
            if column.name in reasons or not others:
                continue
            if reason := test(column, others):
                reasons[column.name] = reason
    return reasons


def inseparable(columns: list[ColumnProfile]) -> list[list[str]]:
    """Return the groups of columns that always change together, so that each may be a copy of another."""
    groups: list[list[ColumnProfile]] = []
    for column in columns:
        if len(columns) > _MOST_COLUMNS and not column.has_few_levels:
            continue
        group = next((group for group in groups if _change_together(group[0], column)), None)
        if group:
            group.append(column)
        else:
            groups.append([column])
    return [_names(group) for group in groups if len(group) > 1]


def _names(columns: list[ColumnProfile]) -> list[str]:
    return [column.name for column in columns]


def _change_together(one: ColumnProfile, other: ColumnProfile) -> bool:
    """Return whether each value of one column goes with one value of the other, and not by chance.

    Two parts of a mixture, which add up to a constant, do not count.
    """
    if (
        one.distinct_count != other.distinct_count
        or one.distinct_count < 2
        or not np.array_equal(one.codes, other.codes)
    ):
        return False
    # Any two columns pair off in a repeated space-filling plan, so many levels count only if they lie on a line.
    has_repeated_levels = one.distinct_count <= min(_PLAN_LEVELS, one.filled_count / 2)
    if not (one.is_number and other.is_number):
        return has_repeated_levels
    x, y = np.unique(np.column_stack([one.values, other.values])[one.codes >= 0], axis=0).T
    slope, _ = np.polyfit(x - x.mean(), y, 1)
    is_mixture = np.isclose(slope, -1)
    is_on_line = one.distinct_count > 2 and (y - slope * x).std() < _ROUNDING_SHARE * y.std()
    is_monotonic = len(np.unique(np.sign(np.diff(y)))) == 1
    are_raised_together = is_monotonic and has_repeated_levels and one.is_evenly_used
    return bool(not is_mixture and (is_on_line or are_raised_together))


def _converted_copy(column: ColumnProfile, others: list[ColumnProfile]) -> str | None:
    """Return a reason if the column is another on a different scale, such as °F beside °C; else None.

    Of the two columns, the one with fewer decimals is taken for the original.
    """
    if not column.is_number or column.distinct_count < 2 or len(others) > _MOST_COLUMNS:
        return None
    for other in others:
        if (
            not other.is_number
            or other.distinct_count < column.distinct_count
            or other.filled_count != column.filled_count
        ):
            continue
        is_converted_from_other = other.decimals <= column.decimals and _converts(other, column)
        is_inverse_conversion = other.decimals < column.decimals and _converts(column, other)
        if is_converted_from_other or is_inverse_conversion:
            return f"computed from {quote(other.name)}"
    return None


def _converts(source: ColumnProfile, result: ColumnProfile) -> bool:
    """Return whether one of `_CONVERSIONS` turns the source into the result, to within rounding."""
    filled = result.codes >= 0
    x = source.values[filled][:_MOST_ROWS]
    y = result.values[filled][:_MOST_ROWS]
    if np.array_equal(x, y):
        return False
    with np.errstate(all="ignore"):
        return any(np.sqrt(np.mean((convert(x) - y) ** 2)) < _ROUNDING_SHARE * y.std() for convert in _CONVERSIONS)


def _variety(column: ColumnProfile) -> float:
    """Return the number of distinct values, taking all columns in which values seldom recur as equal."""
    return min(column.distinct_count, MOSTLY_DISTINCT * len(column.codes))


def _coded_copy(column: ColumnProfile, others: list[ColumnProfile]) -> str | None:
    """Return a reason if the column holds the coded levels of another, such as −1, 0 and 1; else None."""
    if not _is_coded(column):
        return None
    for other in others:
        if not other.is_number or _is_coded(other) or other.distinct_count != column.distinct_count:
            continue
        in_step = _determines([column], other) and _determines([other], column)
        if in_step and column.filled_count >= _FEWEST_CODED_ROWS:
            return f"coded levels of {quote(other.name)}"
    return None


def _is_coded(column: ColumnProfile) -> bool:
    """Return whether the levels look coded: signs, words such as `low`, −1, 0, 1, or 1, 2, 3 under a name like `A`."""
    if not column.is_number and {label.casefold() for label in column.labels} <= SIGNS | _LEVEL_WORDS:
        return True
    if not column.is_number or column.unit or column.distinct_count > _MOST_CODED_LEVELS:
        return False
    levels = column.levels
    if np.allclose(levels, -levels[::-1], atol=_CODED_TOLERANCE) and 1 in levels:
        return True
    return column.starts_with_one_letter and column.is_consecutive


def _setting_name(column: ColumnProfile, others: list[ColumnProfile]) -> str | None:
    """Find a label, such as a treatment number, for each combination of two or more planned columns."""
    if column.distinct_count > column.filled_count / 2 or column.unit or (column.is_number and not column.is_whole):
        return None
    named = [other for other in others if _determines([column], other)]
    if len(named) < 2 or any(other.distinct_count > min(_PLAN_LEVELS, column.distinct_count - 1) for other in named):
        return None
    if not _determines(named, column):
        return None
    return f"names the combinations of {listing(other.name for other in named)}"


def _point_type(column: ColumnProfile, others: list[ColumnProfile]) -> str | None:
    """Find a label, such as centre or axial, that depends only on how many factors are at their middle or ends."""
    rows = len(column.codes)
    with_middle = [
        other for other in others if other.is_number and other.distinct_count >= 3 and other.filled_count == rows
    ]
    if column.distinct_count > _PLAN_LEVELS or column.unit or not with_middle or column.filled_count < rows:
        return None
    # Beside a single such factor, the only point types are its centre and its ends.
    if len(with_middle) == 1 and not (column.distinct_count == 2 and with_middle[0].distinct_count == 3):
        return None
    # For each run, count the factors that are at their middle level, and those that are at an end.
    at_middle = np.sum([other.values == other.levels[other.distinct_count // 2] for other in with_middle], axis=0)
    at_end = np.sum([np.isin(other.values, other.levels[[0, -1]]) for other in with_middle], axis=0)
    settings = count_settings(others)
    for counts in (at_middle, at_end):
        is_no_coincidence = settings >= len(np.unique(counts)) + _SPARE_SETTINGS
        if _is_function(column.codes, counts) and is_no_coincidence and not column.is_evenly_used:
            return "says where in the design a run lies"
    return None


def _computed(column: ColumnProfile, others: list[ColumnProfile]) -> str | None:
    """Find a sum, or a product or ratio such as an energy density, of two to four other columns."""
    numbers = [other for other in others if other.is_number and _variety(other) <= _variety(column)]
    if (
        not column.is_number
        or column.distinct_count < _FEWEST_COMPUTED_VALUES
        or not 2 <= len(numbers) <= _MOST_COLUMNS
    ):
        return None
    candidates = [other for other in numbers if other.filled_count >= column.filled_count]
    parents = _terms_of_sum(column, candidates) or _terms_of_product(column, candidates)
    if not parents:
        return None
    return f"computed from {listing(parent.name for parent in parents)}"


def _terms_of_sum(column: ColumnProfile, candidates: list[ColumnProfile]) -> list[ColumnProfile]:
    """Return the candidates of which the column is a simple weighted sum, or an empty list."""
    formula = _shortest_linear_formula(_distinct_rows([column, *candidates]))
    if formula is None or not formula.is_simple:
        return []
    is_rest_of_mixture = np.allclose(formula.slopes, -1, atol=_MIXTURE_TOLERANCE)
    return [] if is_rest_of_mixture else [candidates[index] for index in formula.columns]


def _terms_of_product(column: ColumnProfile, candidates: list[ColumnProfile]) -> list[ColumnProfile]:
    """Return the candidates of which the column is a product or ratio, or an empty list. It is a sum in logarithms."""
    positive = [other for other in candidates if other.levels[0] > 0]
    if column.levels[0] <= 0 or not positive:
        return []
    formula = _shortest_linear_formula(np.log(_distinct_rows([column, *positive])))
    if formula is None or not formula.is_simple:
        return []
    return [positive[index] for index in formula.columns]


def _distinct_rows(columns: list[ColumnProfile]) -> Matrix:
    values = np.column_stack([column.values[:_MOST_ROWS] for column in columns])
    is_complete = ~np.isnan(values).any(axis=1)
    return np.unique(values[is_complete], axis=0)


class _LinearFormula(NamedTuple):
    """A linear function that gives one column from others.

    Attributes:
        columns: The positions, among the candidates, of the columns that it uses.
        slopes: The slope in each of those columns.
    """

    columns: tuple[int, ...]
    slopes: Vector

    @property
    def is_simple(self) -> bool:
        """Whether it could be a formula that someone typed: of several columns, with slopes such as 1, −1, 2 or ½."""
        return len(self.columns) > 1 and np.allclose(2 * self.slopes, np.rint(2 * self.slopes), atol=_SLOPE_TOLERANCE)


def _shortest_linear_formula(values: Matrix) -> _LinearFormula | None:
    """Return the formula with fewest terms that gives the first column of `values` from the others, or None."""
    y = values[:, 0]
    x = values[:, 1:]
    width = x.shape[1]
    if width < 2:
        return None
    # If all the columns together do not fit, no subset does.
    can_try_all = len(y) > width + _SPARE_SETTINGS
    if can_try_all and _exact_slopes(y, x) is None:
        return None
    largest_subset = _MOST_TERMS if width <= _WIDE_TABLE else _MOST_TERMS_IF_WIDE
    for size in range(1, largest_subset + 1):
        for chosen in combinations(range(width), size):
            slopes = _exact_slopes(y, x[:, chosen])
            if slopes is not None:
                return _LinearFormula(chosen, slopes)
    return None


def _exact_slopes(y: Vector, x: Matrix) -> Vector | None:
    """Return the slopes of a plane that fits y within rounding, if there is one and it is no coincidence."""
    if len(y) <= x.shape[1] + _SPARE_SETTINGS:
        return None
    centred = x - x.mean(axis=0)
    target = y - y.mean()
    slopes, *_ = np.linalg.lstsq(centred, target)
    return slopes if (target - centred @ slopes).std() < _ROUNDING_SHARE * target.std() else None


def _determines(columns: list[ColumnProfile], other: ColumnProfile) -> bool:
    """Return whether rows that agree in these columns always agree in the other."""
    return _is_function(other.codes, setting_ids(columns))


def _is_function(values: Indices, keys: Indices) -> bool:
    """Return whether rows with the same key always have the same value."""
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return bool((values[first][inverse] == values).all())
