"""Rows whose settings are missing, wholly or in so many runs that the answer may depend on them."""

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix
from setpoint._support.names import join, quote
from setpoint.data.tables.table import Table
from setpoint.messages import Note
from setpoint.spec.space import Space

_MANY = 0.1
"""A factor that is empty in this share of the runs, and in more than one, is named before the answer."""

_MOST_NAMED = 6
"""Of more rows than this, only the first is named."""


def rows_with_settings(table: Table, x: Matrix) -> tuple[Mask, list[Note]]:
    """Return which rows are runs, and a warning on the others: a limit or a subtotal has a result but no setting."""
    is_run = np.isfinite(x).sum(axis=1) > 0
    if is_run.all() or not is_run.any():
        return np.ones(len(x), dtype=bool), []
    warning = Note(
        f"There is a result but no setting in {rows_text(table, ~is_run)}, so that is left out. If it is a run, "
        "write its settings in every row. If it is a limit or a summary, delete it.",
        code="result-without-setting",
        severity="check",
        rows=table.row_numbers(np.flatnonzero(~is_run)),
    )
    return is_run, [warning]


def gap_warnings(table: Table, space: Space, x: Matrix) -> list[Note]:
    """Name the factors that are often empty. Such cells tend to mean "none" or "as above" rather than "unknown"."""
    places = {}
    for j in space.where("set", "given"):
        is_empty = np.isnan(x[:, j])
        if is_empty.sum() > 1 and is_empty.mean() >= _MANY:
            places[space.names[j]] = rows_text(table, is_empty)
    if not places:
        return []
    named = join(f"{quote(name)} ({rows})" for name, rows in places.items())
    text = (
        f"Many runs have no value for {named}. Those settings are taken as unknown, and `anova` leaves the "
        'runs out. If such a cell means "none" or "as above", write it in: 0, None or the setting.'
    )
    return [Note(text, code="many-empty-settings", severity="check", factors=list(places))]


def rows_text(table: Table, marked: Mask) -> str:
    """Name the marked rows, or of many the first and how many more there are."""
    rows = np.flatnonzero(marked)
    if len(rows) <= _MOST_NAMED:
        return table.rows_text(rows)
    return f"row {table.row_number(int(rows[0]))} and {len(rows) - 1:,} more"
