"""Whether the numbers in a row are statistics of the runs, such as their means. `summaries` draws the conclusions.

Throughout, `runs` marks the rows that the statistics would be of.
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
"""From a column's values to the numbers that one kind of summary row could have under it."""

LARGEST_PLAN = 500
"""A table with more runs than this is a log, and is spared the slower tests."""

_MOST_LEVELS = 10
"""The most levels of a factor in a range analysis."""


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
class Figure:
    """One number of a row that may be a summary, and the column that it stands in."""

    column: int
    value: float

    def is_among(self, candidates: list[float]) -> bool:
        """Return whether it is one of these, rounded to its own digits. Rounding that blurs too much is no match."""
        size = abs(self.value)
        rounding = min(0.5001 * 10.0 ** -decimals_of(self.value), 0.1 * size)
        slack = max(rounding, 1e-9 * size, 1e-12)
        return any(abs(self.value - candidate) <= slack for candidate in candidates)


class GridNumbers:
    """The numbers in a grid. A column is parsed only when a row gives cause."""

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

    def figures(self, row: int) -> list[Figure]:
        """Return the numbers in a row."""
        columns = np.flatnonzero(self._grid.values_in(row)).tolist()
        figures = [Figure(column, float(self.column(column).values[row])) for column in columns]
        return [figure for figure in figures if not np.isnan(figure.value)]

    def are(self, statistic: Statistic, figures: list[Figure], runs: Mask) -> bool:
        """Return whether there are figures, and each is this statistic of its column."""
        for figure in figures:
            values = self.values(figure.column, runs)
            with np.errstate(all="ignore"):
                if len(values) < 2 or not figure.is_among(statistic(values)):
                    return False
        return bool(figures)

    def are_telling(self, figures: list[Figure], runs: Mask) -> bool:
        """Return whether a match would be evidence. Settings alone, as of a run that is still to be made, are none."""
        for figure in figures:
            values = self.values(figure.column, runs)
            is_level = figure.value in values and len(np.unique(values)) <= max(3, len(values) / 2)
            if not is_level:
                return True
        return False

    def could_match_by_chance(self, figures: list[Figure], runs: Mask) -> bool:
        """Return whether the numbers are few, and each is short or repeats that of a run."""
        if len(figures) >= 3:
            return False
        for figure in figures:
            digits = plain(abs(figure.value)).replace(".", "").strip("0")
            if len(digits) >= 3 and figure.value not in self.values(figure.column, runs):
                return False
        return True

    def are_sums_by_level(self, figures: list[Figure], runs: Mask) -> bool:
        """Recognise a range analysis, which puts under each factor a response's sum or mean at one of its levels."""
        if len(figures) < 2 or runs.sum() > LARGEST_PLAN:
            return False
        for response in range(len(self._grid.columns)):
            results = self.column(response).values[runs]
            if all(figure.is_among(list(self._by_level(figure.column, results, runs))) for figure in figures):
                return True
        return False

    def _by_level(self, factor: int, results: Vector, runs: Mask) -> Iterator[float]:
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
