"""Factor cells with a slipped decimal point, which would stretch the bounds and distort every model."""

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint._numerics.terms.rough import RoughFit, additive_terms
from setpoint._support.names import plain, quote
from setpoint.data.checks.rough_inputs import rough_inputs
from setpoint.data.factors import is_category
from setpoint.data.roles.binding import Binding
from setpoint.data.tables.table import Table
from setpoint.spec.declared import Factor

_FEWEST_RUNS = 8
_SLIPS = np.array([10.0, 100.0, 1000.0])
_SURPRISE = 0.001  # the p-value below which a result does not fit a mended value


def without_slips(table: Table, binding: Binding) -> tuple[Table, list[str]]:
    """Return the table less the runs with such a cell, and a warning for each.

    A far value stays if its run's results show that it really was that far out.
    """
    keep, warnings = np.ones(len(table), dtype=bool), []
    for j, (name, factor) in enumerate(binding.factors.items()):
        column = binding.columns[name]
        if is_category(table, column, factor):
            continue
        values = table.numbers(column)
        for row in slipped(values):
            if is_declared(factor, values[row]):
                continue
            cell = f"{table.where(row, column)}: {plain(float(values[row]))} in {quote(column)}"
            keep[row] &= (is_real := _results_bear_out(table, binding, row, j))
            if is_real:
                warnings.append(
                    f"{cell} is far from the other runs. It is kept, since its results do not fit a slipped decimal "
                    "point. Correct it or, if it is right, state low and high to include it."
                )
            else:
                warnings.append(
                    f"{cell} is ten times or more off the other runs, so that run is left out. Correct it or, if it "
                    "is right, state low and high to include it."
                )
    return table.take(np.flatnonzero(keep)), warnings


def is_declared(factor: Factor, value: float) -> bool:
    """Return whether the user's own bounds or levels include the value, which shows that it is meant."""
    if factor.low is not None and factor.high is not None:
        return factor.low <= value <= factor.high
    return value in (*(factor.levels or ()), factor.given)


def _results_bear_out(table: Table, binding: Binding, row: int, j: int) -> bool:
    """Return whether some result of the run is not what the other runs predict for any mended value."""
    x, categorical = rough_inputs(table, binding)
    others = np.delete(x[:, j], row)
    mended = [value for value in x[row, j] * np.append(_SLIPS, 1 / _SLIPS) if _lies_among(value, others)]
    results = [column for name, column in binding.columns.items() if name not in binding.factors]
    for column in results:
        y = table.readable_numbers(column)
        if mended and all(_is_surprising(x, categorical, y, row, j, value) for value in mended):
            return True
    return False


def _is_surprising(x: Matrix, categorical: Mask, y: Vector, row: int, j: int, value: float) -> bool:
    """Return whether the run would be a clear outlier if its factor `j` had this value."""
    measured = ~np.isnan(y)
    if not measured[row]:
        return False
    x = x.copy()
    x[row, j] = value
    terms = additive_terms(x[measured], categorical)
    own_term = (np.arange(len(y)) == row)[measured]
    apart = RoughFit.of(np.column_stack([terms, own_term]), y[measured])
    return apart.p_against(RoughFit.of(terms, y[measured])) < _SURPRISE


def _lies_among(value: float, others: Vector) -> bool:
    sizes = np.abs(others[np.nan_to_num(others) != 0])
    return bool(sizes.min() / 1.5 <= abs(value) <= sizes.max() * 1.5)


def slipped(values: Vector) -> list[int]:
    """A lone extreme, far from the rest on both a linear and a logarithmic scale, that a moved point would mend."""
    sizes = np.abs(values)
    distinct, counts = np.unique(sizes[sizes > 0], return_counts=True)
    if counts.sum() < _FEWEST_RUNS or len(distinct) < 3:
        return []
    rows = []
    for end, rest, mends in ((0, distinct[1:], _SLIPS), (-1, distinct[:-1], 1 / _SLIPS)):
        lone, nearest = distinct[end], rest[end]
        if counts[end] > 1 or (end == 0 and (np.any(values == 0) or np.nanmin(values) < 0 < np.nanmax(values))):
            continue
        far = abs(lone - nearest) > np.diff(rest).max() and abs(np.log(lone / nearest)) > max(
            np.log(3), 2 * np.diff(np.log(rest)).max()
        )
        far &= end == -1 or nearest / lone > rest[-1] / rest[0]  # even sampling puts some values near zero
        if far and any(_lies_among(value, rest) for value in lone * mends):
            rows.append(int(np.flatnonzero(sizes == lone)[0]))
    return rows
