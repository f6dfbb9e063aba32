"""Columns that record how the runs were made: their order, date, block and status."""

import numpy as np

from setpoint._numerics.arrays import Labels
from setpoint._support.names import label_key, name_key, quote, split_unit
from setpoint.data.tables import vocabulary
from setpoint.data.tables.cells import words_of
from setpoint.data.tables.dates import is_clock
from setpoint.data.tables.table import Table
from setpoint.errors import TableError

STATUSES = ("done", "pending", "failed")
_ORDERING = frozenset({"order", "seq", "sequence"})
_COUNTING = vocabulary.NUMBERING - {"code", "name", "label", "uuid", "doi"}


def order_column(table: Table) -> str | None:
    """The column that numbers the runs in the order they were made. `Run order` beats `Run`, which beats `No.`."""
    merits = {column: merit for column in table.columns if (merit := order_merit(table, column))}
    return max(merits, key=merits.__getitem__, default=None)


def order_merit(table: Table, column: str) -> int:
    """0 for a column that does not number the runs, and more the more plainly its name says that it does."""
    words = set(words_of(column)) - {"s"}
    if not words or not words <= _COUNTING | vocabulary.RUNS or split_unit(column)[1] or table.kind(column) != "number":
        return 0
    values = table.readable_numbers(column)
    values = values[~np.isnan(values)]
    if len(np.unique(values)) < 2 or (values % 1).any():
        return 0
    try:
        table.numbers(column)
    except TableError:
        return 0
    if words & (_ORDERING | vocabulary.RUNS):
        return 1 + bool(words & vocabulary.RUNS) + ("run" in words) + 3 * bool(words & _ORDERING)
    return int("id" not in words and (np.diff(values) > 0).all())


def date_column(table: Table) -> str | None:
    """The first column of dates; failing that, of clock times that never run backwards."""
    dated = [column for column in table.columns if table.kind(column) == "date"]
    head = table.take(np.arange(min(len(table), 20)))
    clocks = [column for column in dated if any(is_clock(label) for label in head.labels(column) if label)]
    days = [column for column in dated if column not in clocks]
    return next(iter(days or [column for column in clocks if _rises(table, column)]), None)


def block_column(table: Table) -> str | None:
    """The column that names each run's block."""
    names = ("block", "blocks", "blockno", "blockno.", "blocknumber", "blockid")
    return next(
        (column for column in table.columns if name_key(column) in names and table.kind(column) != "empty"), None
    )


def status_column(table: Table) -> str | None:
    """A run sheet's `status` column: one where most entries are done, pending or failed.

    A column that says only `failed` among other words, as in ok/failed, is a verdict on the parts instead.
    """
    for column in table.columns:
        if name_key(column) == "status":
            words = [label_key(label) for label in table.labels(column) if label]
            known = [word for word in words if word in STATUSES]
            if len(known) == len(words) or (len(known) > len(words) / 2 and set(known) != {"failed"}):
                return column
    return None


def statuses(table: Table) -> Labels:
    """`done`, `pending` or `failed` for each row. A row that does not say counts as done."""
    column = status_column(table)
    if column is None:
        return np.full(len(table), "done", dtype=object)
    words = [label_key(label or "done") for label in table.labels(column)]
    for row, word in enumerate(words):
        if word not in STATUSES:
            raise TableError(
                f"{table.where(row, column)}: {quote(word)} in column {quote(column)} is not a status. "
                "Write done, pending or failed."
            )
    return np.array(words, dtype=object)


def _rises(table: Table, column: str) -> bool:
    try:
        return not (np.diff(table.times(column)) < 0).any()
    except TableError:
        return False
