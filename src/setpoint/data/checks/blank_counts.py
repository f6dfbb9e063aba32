"""Counts, such as defects, whose empty cells may mean "none" rather than "not made yet"."""

from collections.abc import Iterator

import numpy as np

from setpoint._numerics.arrays import Mask
from setpoint._support.names import quote
from setpoint.data.checks.gaps import short_rows_text
from setpoint.data.checks.rough_inputs import result_columns
from setpoint.data.roles.binding import ColumnRoles
from setpoint.data.roles.bookkeeping import order_column, statuses
from setpoint.data.tables.cells import DASHES
from setpoint.data.tables.table import Table
from setpoint.messages import Note

_FEWEST_COUNTS = 3
"""Fewer whole numbers than this do not show that a column is a count."""

_NEAR_ZERO = 2
"""A count whose smallest value is no more than this would be expected to be 0 in some runs too."""


def blank_count_warnings(table: Table, binding: ColumnRoles) -> Iterator[Note]:
    """Name each response that holds small whole numbers and never a 0, and is empty among the finished runs."""
    responses = result_columns(binding)
    for column in responses:
        values = table.readable_numbers(column)
        counts = values[~np.isnan(values)]
        if not _FEWEST_COUNTS <= len(counts) < len(values) or table.unit(column) not in ("", "pcs"):
            continue
        if (counts % 1).any() or not 0 < counts.min() <= _NEAR_ZERO:
            continue
        is_blank = np.array([text is None or text in DASHES for text in table.spellings(column)])
        doubtful = is_blank & _seem_made(table, responses)
        if doubtful.any():
            yield Note(
                f"{quote(column)} looks like a count, yet it is never 0 and is empty among finished runs "
                f"({short_rows_text(table, doubtful)}). Those cells are taken as not measured. If they mean none, "
                "type 0 in them: they may be your best or worst runs. If they were not measured, type n/a.",
                code="blank-counts",
                severity="check",
                column=column,
                rows=table.row_numbers(np.flatnonzero(doubtful)),
            )


def _seem_made(table: Table, responses: list[str]) -> Mask:
    """Return a mask of the runs that seem to have been made: those up to the last with a result, in run order.

    Failed runs are left out. So are pending ones, unless a pending run has a result, which shows that nobody updates
    the status.
    """
    has_result = np.any([~np.isnan(table.readable_numbers(column)) for column in responses], axis=0)
    column = order_column(table)
    order = table.readable_numbers(column) if column else None
    if order is None or np.isnan(order).any():
        order = np.arange(len(table), dtype=float)
    status = statuses(table)
    is_status_up_to_date = not (has_result & (status == "pending")).any()
    is_made = status == "done" if is_status_up_to_date else status != "failed"
    return is_made & (order <= order[has_result].max())
