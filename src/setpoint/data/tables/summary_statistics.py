"""Whether the numbers in a row are statistics of the runs, such as their means. `summaries` draws the conclusions.

Throughout, `cells` are the numeric cells of the row that is being judged, and `runs` is a mask of the rows that the
statistics would be of.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Mask, Vector
from setpoint._support.names import plain
from setpoint.data.tables.column import Column
from setpoint.data.tables.conventions import Convention
from setpoint.data.tables.grid import Grid

Statistic = Callable[[Vector], list[float]]
"""A kind of statistic: it takes a column's values, and gives each number that a summary row could show for them."""

MOST_PLANNED_RUNS = 500
"""A table with more runs than this is a log, and is spared the slower tests."""

_MOST_LEVELS = 10
"""The most levels of a factor in a range analysis, which is a table of a response's sums or means at each level."""

_HALF_A_PLACE = 0.5001
"""The most that rounding moves a number, in units of its last place, with a margin for floating point."""

_COARSEST_ROUNDING = 0.1
"""Rounding may explain a difference of at most this share of a number, so that 1 does not match 1.4."""

_RELATIVE_FLOAT_ERROR = 1e-9
"""A difference of this share of a number is put down to floating point."""

_ABSOLUTE_FLOAT_ERROR = 1e-12
"""A difference of this size is put down to floating point, even beside a number that is 0."""

_FEW_LEVELS = 3
"""A column with no more distinct values than this may hold a factor's levels, however few the runs are."""

_CONVINCING_CELLS = 3
"""This many cells in one row are unlikely all to match a statistic by chance."""

_CONVINCING_DIGITS = 3
"""A number with this many significant digits is unlikely to match a statistic by chance."""


def totals(values: Vector) -> list[float]:
    """Return the mean, the sum and the count, which one row of totals may mix."""
    return [values.mean(), values.sum(), len(values)]


def spreads(values: Vector) -> list[float]:
    """Return the standard deviation and the variance in both their forms, the standard error and the range."""
    deviation = values.std(ddof=1)
    standard_error = deviation / np.sqrt(len(values))
    return [deviation, deviation**2, values.std(), values.var(), standard_error, float(np.ptp(values))]


ORDER_STATISTICS: tuple[Statistic, ...] = (
    lambda values: [values.min()],
    lambda values: [values.max()],
    lambda values: [float(np.median(values))],
)
"""The minimum, the maximum and the median. A row must be the same one of them in every column."""


@dataclass(frozen=True)
class NumericCell:
    """One number of a row that may be a summary, and the column that it stands in."""

    column: int
    value: float

    def matches_any(self, candidates: list[float]) -> bool:
        """Return whether one of the candidates, rounded to as many decimals as the cell has, gives the cell's value."""
        size = abs(self.value)
        rounding = min(_HALF_A_PLACE * 10.0 ** -decimals_of(self.value), _COARSEST_ROUNDING * size)
        slack = max(rounding, _RELATIVE_FLOAT_ERROR * size, _ABSOLUTE_FLOAT_ERROR)
        return any(abs(self.value - candidate) <= slack for candidate in candidates)


class GridNumbers:
    """The numbers in a grid. Each column is parsed on first use."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._columns: dict[int, Column] = {}

    def column(self, index: int) -> Column:
        """Return one column, parsed without regard to the others."""
        if index not in self._columns:
            self._columns[index] = Column("", self._grid.cells[:, index], None, Convention(self._grid.delimiter))
        return self._columns[index]

    def values(self, column: int, runs: Mask) -> Vector:
        """Return the numbers that the runs have in a column, without empty cells."""
        values = self.column(column).values[runs]
        return values[~np.isnan(values)]

    def cells_in_row(self, row: int) -> list[NumericCell]:
        """Return the cells of a row that hold a number."""
        columns = np.flatnonzero(self._grid.has_value(row)).tolist()
        cells = [NumericCell(column, float(self.column(column).values[row])) for column in columns]
        return [cell for cell in cells if not np.isnan(cell.value)]

    def match_statistic(self, statistic: Statistic, cells: list[NumericCell], runs: Mask) -> bool:
        """Return whether every cell equals this statistic of the runs in its column. Without cells, return False."""
        for cell in cells:
            values = self.values(cell.column, runs)
            with np.errstate(all="ignore"):
                if len(values) < 2 or not cell.matches_any(statistic(values)):
                    return False
        return bool(cells)

    def could_be_evidence(self, cells: list[NumericCell], runs: Mask) -> bool:
        """Return whether some cell is not simply one of the few levels of its column.

        A row of such levels may be a run that is still to be made, so its matching a statistic would prove nothing.
        """
        for cell in cells:
            values = self.values(cell.column, runs)
            is_level = cell.value in values and len(np.unique(values)) <= max(_FEW_LEVELS, len(values) / 2)
            if not is_level:
                return True
        return False

    def could_match_by_chance(self, cells: list[NumericCell], runs: Mask) -> bool:
        """Return whether the cells are few, and each has few digits or repeats a run's value."""
        if len(cells) >= _CONVINCING_CELLS:
            return False
        for cell in cells:
            digits = plain(abs(cell.value)).replace(".", "").strip("0")
            if len(digits) >= _CONVINCING_DIGITS and cell.value not in self.values(cell.column, runs):
                return False
        return True

    def are_sums_by_level(self, cells: list[NumericCell], runs: Mask) -> bool:
        """Recognise a range analysis, which puts under each factor a response's sum or mean at one of its levels."""
        if len(cells) < 2 or runs.sum() > MOST_PLANNED_RUNS:
            return False
        for response in range(len(self._grid.columns)):
            results = self.column(response).values[runs]
            if all(cell.matches_any(list(self._by_level(cell.column, results, runs))) for cell in cells):
                return True
        return False

    def _by_level(self, factor: int, results: Vector, runs: Mask) -> Iterator[float]:
        """Yield the sum and the mean of the results at each level of the factor's column, unless it has many levels."""
        codes = self.column(factor).distinct.codes[runs]
        levels = np.unique(codes)
        if len(levels) <= min(_MOST_LEVELS, len(codes) / 2):
            for level in levels:
                yield results[codes == level].sum()
                yield results[codes == level].mean()


def decimals_of(value: float) -> int:
    """Return the places after the point that the value was typed with."""
    _, _, decimals = np.format_float_positional(float(plain(value))).partition(".")
    return len(decimals)
