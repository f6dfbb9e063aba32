"""Factor cells with a slipped decimal point, which would stretch the bounds and distort every model.

A *size* is an absolute value. A *mended* value is the cell with its decimal point moved by one to three places, so that
it lies among the other runs.
"""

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

_OUTLIER_SIGNIFICANCE = 0.001
"""The p-value below which a result does not fit a mended value."""

_LEAST_RATIO = 3
"""A slipped value differs from its nearest neighbour by more than this factor."""

_MARGIN = 1.5
"""The factor by which a mended value may still lie outside the others."""


def without_slips(table: Table, binding: ColumnRoles) -> tuple[Table, list[Note]]:
    """Return the table without the runs that have a slipped cell, and a warning for each far value.

    A far value stays if its run's results show that it really was that far out. One that the factor's declared bounds
    or levels include stays without a warning.
    """
    keep = np.ones(len(table), dtype=bool)
    warnings = []
    for factor_index, (name, factor) in enumerate(binding.factors.items()):
        column = binding.columns[name]
        if is_category(table, column, factor):
            continue
        values = table.numbers(column)
        for row in slipped_rows(values):
            if is_declared(factor, values[row]):
                continue
            is_real = _results_rule_out_slip(table, binding, row, factor_index)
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


def _results_rule_out_slip(table: Table, binding: ColumnRoles, row: int, factor_index: int) -> bool:
    """Return whether some result of the run would be an outlier, whichever mended value the factor had."""
    x, categorical = rough_inputs(table, binding)
    others = np.delete(x[:, factor_index], row)
    mended = [value for value in x[row, factor_index] * np.append(_SLIPS, 1 / _SLIPS) if _lies_among(value, others)]
    if not mended:
        return False
    for column in result_columns(binding):
        y = table.readable_numbers(column)
        if all(_is_outlier_with(x, categorical, y, row, factor_index, value) for value in mended):
            return True
    return False


def _is_outlier_with(x: Matrix, categorical: Mask, y: Vector, row: int, factor_index: int, value: float) -> bool:
    """Return whether the run would be a clear outlier if the factor had this value.

    The test is whether a term for this run alone improves a rough fit significantly.
    """
    measured = ~np.isnan(y)
    if not measured[row]:
        return False
    x = x.copy()
    x[row, factor_index] = value
    terms = additive_terms(x[measured], categorical)
    is_this_run = (np.arange(len(y)) == row)[measured]
    with_own_term = RoughFit.of(np.column_stack([terms, is_this_run]), y[measured])
    return with_own_term.p_against(RoughFit.of(terms, y[measured])) < _OUTLIER_SIGNIFICANCE


def _lies_among(value: float, others: Vector) -> bool:
    sizes = np.abs(others[np.nan_to_num(others) != 0])
    return bool(sizes.min() / _MARGIN <= abs(value) <= sizes.max() * _MARGIN)


def slipped_rows(values: Vector) -> list[int]:
    """Return the rows whose value looks like a slipped decimal point.

    Only the smallest and the largest size can. It must occur once, lie far from the rest, and have a mended value.
    """
    sizes = np.abs(values)
    distinct, counts = np.unique(sizes[sizes > 0], return_counts=True)
    if counts.sum() < _FEWEST_RUNS or len(distinct) < 3:
        return []
    slipped_sizes = []
    # A column that reaches zero may well have one tiny value.
    reaches_zero = np.any(values == 0) or np.nanmin(values) < 0 < np.nanmax(values)
    if counts[0] == 1 and not reaches_zero and _is_too_small(distinct[0], rest=distinct[1:]):
        slipped_sizes.append(distinct[0])
    if counts[-1] == 1 and _is_too_large(distinct[-1], rest=distinct[:-1]):
        slipped_sizes.append(distinct[-1])
    return [int(np.flatnonzero(sizes == size)[0]) for size in slipped_sizes]


def _is_too_small(size: float, rest: Vector) -> bool:
    # Even sampling puts some values near zero, so the ratio to the nearest must also exceed that across all the rest.
    is_far = _stands_apart(size, rest[0], rest) and rest[0] / size > rest[-1] / rest[0]
    return bool(is_far) and any(_lies_among(mended, rest) for mended in size * _SLIPS)


def _is_too_large(size: float, rest: Vector) -> bool:
    return _stands_apart(size, rest[-1], rest) and any(_lies_among(mended, rest) for mended in size * (1 / _SLIPS))


def _stands_apart(size: float, nearest: float, rest: Vector) -> bool:
    """Return whether the gap from `size` to `nearest` is wider than any gap within `rest`, which is sorted.

    On a log scale it must be over twice as wide as any, and more than `_LEAST_RATIO`.
    """
    widest_gap = np.diff(rest).max()
    widest_log_gap = np.diff(np.log(rest)).max()
    is_apart_in_ratio = abs(np.log(size / nearest)) > max(np.log(_LEAST_RATIO), 2 * widest_log_gap)
    return bool(abs(size - nearest) > widest_gap and is_apart_in_ratio)
