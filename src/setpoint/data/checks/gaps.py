"""Rows whose settings are missing, wholly or in so many runs that the answer may depend on them."""

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix
from setpoint._support.names import join, quote
from setpoint.data.tables.table import Table
from setpoint.messages import Note
from setpoint.spec.space import Space

_OFTEN_EMPTY = 0.1
"""A factor gets a warning if it is empty in at least this share of the runs, and in more than one."""

_MOST_ROWS_LISTED = 6
"""A message lists up to this many rows. If there are more, it names the first and counts the rest."""


def rows_with_settings(table: Table, x: Matrix) -> tuple[Mask, list[Note]]:
    """Return a mask of the rows that are runs, and a warning on the other rows.

    A row without any factor's value in the coded settings `x` is no run: it may be a limit or a subtotal. If no row has
    a value, all are kept.
    """
    is_run = np.isfinite(x).sum(axis=1) > 0
    if is_run.all() or not is_run.any():
        return np.ones(len(x), dtype=bool), []
    warning = Note(
        f"There is a result but no setting in {short_rows_text(table, ~is_run)}, so that is left out. If it is a run, "
        "write its settings in every row. If it is a limit or a summary, delete it.",
        code="result-without-setting",
        severity="check",
        rows=table.row_numbers(np.flatnonzero(~is_run)),
    )
    return is_run, [warning]


def gap_warnings(table: Table, space: Space, x: Matrix) -> list[Note]:
    """Name the factors that are often empty. Such cells tend to mean "none" or "as above" rather than "unknown"."""
    empty_rows = {}
    for j in space.where("set", "given"):
        is_empty = np.isnan(x[:, j])
        if is_empty.sum() > 1 and is_empty.mean() >= _OFTEN_EMPTY:
            empty_rows[space.names[j]] = short_rows_text(table, is_empty)
    if not empty_rows:
        return []
    named = join(f"{quote(name)} ({rows})" for name, rows in empty_rows.items())
    text = (
        f"Many runs have no value for {named}. Those settings are taken as unknown, and `anova` leaves the "
        'runs out. If such a cell means "none" or "as above", write it in: 0, None or the setting.'
    )
    return [Note(text, code="many-empty-settings", severity="check", factors=list(empty_rows))]


def short_rows_text(table: Table, marked: Mask) -> str:
    """Return `rows 3 and 8` for a few marked rows, and `row 3 and 20 more` for many."""
    rows = np.flatnonzero(marked)
    if len(rows) <= _MOST_ROWS_LISTED:
        return table.rows_text(rows)
    return f"row {table.row_number(int(rows[0]))} and {len(rows) - 1:,} more"
