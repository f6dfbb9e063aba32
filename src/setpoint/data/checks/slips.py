"""Factor cells with a slipped decimal point, which would stretch the bounds and distort every model."""

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint._numerics.terms.rough_fit import RoughFit, additive_terms
from setpoint._support.names import plain, quote
from setpoint.data.checks.rough_inputs import result_columns, rough_inputs
from setpoint.data.factors import is_category
from setpoint.data.roles.binding import ColumnRoles
from setpoint.data.tables.table import Table
from setpoint.messages import Note
from setpoint.spec.declared import Factor

_FEWEST_RUNS = 8
"""With fewer values than this, one far from the others says nothing."""

_SLIPS = np.array([10.0, 100.0, 1000.0])
"""The factors by which a slipped decimal point changes a number."""

_SURPRISE = 0.001
"""The p-value below which a result does not fit a mended value."""

_LEAST_RATIO = 3
"""A slipped value differs from its nearest neighbour by more than this factor."""

_MARGIN = 1.5
"""The factor by which a mended value may still lie outside the others."""


def without_slips(table: Table, binding: ColumnRoles) -> tuple[Table, list[Note]]:
    """Return the table less the runs with such a cell, and a warning for each.

    A far value stays if its run's results show that it really was that far out.
    """
    keep = np.ones(len(table), dtype=bool)
    warnings = []
    for j, (name, factor) in enumerate(binding.factors.items()):
        column = binding.columns[name]
        if is_category(table, column, factor):
            continue
        values = table.numbers(column)
        for row in slipped(values):
            if is_declared(factor, values[row]):
                continue
            is_real = _results_bear_out(table, binding, row, j)
            if not is_real:
                keep[row] = False
            warnings.append(_slip_warning(table, column, row, float(values[row]), is_real=is_real))
    return table.take(np.flatnonzero(keep)), warnings


def _slip_warning(table: Table, column: str, row: int, value: float, *, is_real: bool) -> Note:
    if is_real:
        code = "far-setting"
        outcome = "is far from the other runs. It is kept, since its results do not fit a slipped decimal point."
    else:
        code = "slipped-decimal-point"
        outcome = "is ten times or more off the other runs, so that run is left out."
    text = (
        f"{table.where(row, column)}: {plain(value)} in {quote(column)} {outcome} "
        "Correct it or, if it is right, state low and high to include it."
    )
    return Note(text, code=code, severity="check", column=column, rows=[table.row_number(row)], value=value)


def is_declared(factor: Factor, value: float) -> bool:
    """Return whether the user's own bounds or levels include the value, which shows that it is meant."""
    if factor.low is not None and factor.high is not None:
        return factor.low <= value <= factor.high
    return value in (*(factor.levels or ()), factor.given)


def _results_bear_out(table: Table, binding: ColumnRoles, row: int, j: int) -> bool:
    """Return whether some result of the run is not what the other runs predict for any mended value."""
    x, categorical = rough_inputs(table, binding)
    others = np.delete(x[:, j], row)
    mended = [value for value in x[row, j] * np.append(_SLIPS, 1 / _SLIPS) if _lies_among(value, others)]
    if not mended:
        return False
    for column in result_columns(binding):
        y = table.readable_numbers(column)
        if all(_is_surprising(x, categorical, y, row, j, value) for value in mended):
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
    return bool(sizes.min() / _MARGIN <= abs(value) <= sizes.max() * _MARGIN)


def slipped(values: Vector) -> list[int]:
    """Return the rows of the smallest and the largest size, if that stands alone and a moved point would mend it."""
    sizes = np.abs(values)
    distinct, counts = np.unique(sizes[sizes > 0], return_counts=True)
    if counts.sum() < _FEWEST_RUNS or len(distinct) < 3:
        return []
    slipped_sizes = []
    reaches_zero = np.any(values == 0) or np.nanmin(values) < 0 < np.nanmax(values)
    if counts[0] == 1 and not reaches_zero and _is_too_small(distinct[0], distinct[1:]):
        slipped_sizes.append(distinct[0])
    if counts[-1] == 1 and _is_too_large(distinct[-1], distinct[:-1]):
        slipped_sizes.append(distinct[-1])
    return [int(np.flatnonzero(sizes == size)[0]) for size in slipped_sizes]


def _is_too_small(size: float, rest: Vector) -> bool:
    # Even sampling puts some values near zero, so the ratio to the nearest must also exceed that across all the rest.
    is_far = _stands_apart(size, rest[0], rest) and rest[0] / size > rest[-1] / rest[0]
    return bool(is_far) and any(_lies_among(mended, rest) for mended in size * _SLIPS)


def _is_too_large(size: float, rest: Vector) -> bool:
    return _stands_apart(size, rest[-1], rest) and any(_lies_among(mended, rest) for mended in size * (1 / _SLIPS))


def _stands_apart(size: float, nearest: float, rest: Vector) -> bool:
    """Return whether the gap to the nearest of the sorted rest is the widest on both a linear and a log scale."""
    widest_gap = np.diff(rest).max()
    widest_log_gap = np.diff(np.log(rest)).max()
    is_apart_in_ratio = abs(np.log(size / nearest)) > max(np.log(_LEAST_RATIO), 2 * widest_log_gap)
    return bool(abs(size - nearest) > widest_gap and is_apart_in_ratio)
