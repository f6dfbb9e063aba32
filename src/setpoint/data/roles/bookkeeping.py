"""Columns that record how the runs were made: their order, date, block and status."""

import numpy as np

from setpoint._numerics.arrays import Labels
from setpoint._support.names import label_key, name_key, quote, unit_in
from setpoint.data.tables import vocabulary
from setpoint.data.tables.cells import words_of
from setpoint.data.tables.dates import is_clock
from setpoint.data.tables.table import Table
from setpoint.errors import TableError

STATUSES = ("done", "pending", "failed")
"""What a run sheet's `status` column may say."""

_ORDERING = frozenset({"order", "seq", "sequence"})
"""Words that speak of the order in which things happened."""

_COUNTING = vocabulary.NUMBERING - {"code", "name", "label", "uuid", "doi"}
"""Words for a number that is given by counting."""

_BLOCK_NAMES = ("block", "blocks", "blockno", "blockno.", "blocknumber", "blockid")
"""The headers of a column of blocks, as `name_key` spells them."""

_SAMPLE_ROWS = 20
"""How many rows show whether a column holds clock times without dates."""


def order_column(table: Table) -> str | None:
    """Return the column that numbers the runs in the order they were made, or None.

    `Run order` is preferred to `Run`, and `Run` to `No.`.
    """
    scores = {column: run_order_score(table, column) for column in table.columns}
    candidates = [column for column in table.columns if scores[column]]
    return max(candidates, key=scores.__getitem__, default=None)


def run_order_score(table: Table, column: str) -> int:
    """Return 0 if the column does not number the runs. Otherwise, the clearer its name is, the higher the score.

    `No.` scores 1, `Trial` 2, `Run` 3, `Order` 4 and `Run order` 6. Only the ranking matters.
    """
    words = set(words_of(column)) - {"s"}  # as in `S. No.`
    is_named_as_count = bool(words) and words <= _COUNTING | vocabulary.RUNS and not unit_in(column)
    if not is_named_as_count or table.kind(column) != "number":
        return 0
    try:
        values = table.numbers(column)
    except TableError:
        return 0
    values = values[~np.isnan(values)]
    if len(np.unique(values)) < 2 or (values % 1).any():
        return 0
    if not words & (_ORDERING | vocabulary.RUNS):
        # A mere number, such as `No.`, has to rise from row to row.
        return 1 if "id" not in words and (np.diff(values) > 0).all() else 0
    score = 1
    if words & vocabulary.RUNS:
        score += 1
    if "run" in words:
        score += 1
    if words & _ORDERING:
        score += 3
    return score


def date_column(table: Table) -> str | None:
    """Return the first column of dates; failing that, of clock times that never run backwards."""
    dated = [column for column in table.columns if table.kind(column) == "date"]
    head = table.take(np.arange(min(len(table), _SAMPLE_ROWS)))
    for column in dated:
        if not any(is_clock(label) for label in head.labels(column) if label):
            return column
    return next((column for column in dated if _never_runs_backwards(table, column)), None)


def block_column(table: Table) -> str | None:
    """Return the column that names each run's block, if there is one."""
    for column in table.columns:
        if name_key(column) in _BLOCK_NAMES and table.kind(column) != "empty":
            return column
    return None


def status_column(table: Table) -> str | None:
    """Return a run sheet's `status` column, or None. Most of its entries must be done, pending or failed.

    A column that has only `failed` among other words, as in ok/failed, judges the parts instead.
    """
    for column in table.columns:
        if name_key(column) == "status":
            words = [label_key(label) for label in table.labels(column) if label]
            known = [word for word in words if word in STATUSES]
            if len(known) == len(words) or (len(known) > len(words) / 2 and set(known) != {"failed"}):
                return column
    return None


def statuses(table: Table) -> Labels:
    """Return `done`, `pending` or `failed` for each row. A row that does not say counts as done."""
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


def _never_runs_backwards(table: Table, column: str) -> bool:
    try:
        return not (np.diff(table.times(column)) < 0).any()
    except TableError:
        return False
