"""The user's table of material grades, and the columns that name them."""

import re
from collections.abc import Callable

import numpy as np

from setpoint._support.names import label_key, match, quote
from setpoint.data.roles.bookkeeping import order_column
from setpoint.data.tables.cells import words_of
from setpoint.data.tables.table import Table
from setpoint.errors import TableError
from setpoint.spec.grades import Grades
from setpoint.spec.methods import Materials

_AMOUNT = re.compile(
    r"([<>≤≥~]=?|max\.?|min\.?)?\s*\d+([.,]\d+)?\s*([-–…]\s*\d+([.,]\d+)?|max\.?|min\.?)?$", re.IGNORECASE
)


def grades_of(table: Table, declared: Materials) -> Grades:
    """Unless they are listed, the properties are all its columns of numbers but a row number or an ID."""
    key = _key(table, declared)
    others = [c for c in table.columns if c not in (key, order_column(table)) and table.kind(c) != "empty"]
    usable = [column for column in others if _holds_amounts(table, column)]
    properties = usable if declared.properties is None else list(dict.fromkeys(map(table.find, declared.properties)))
    if not properties:
        raise TableError(f"{table.name} has no column of numbers beside {quote(key)}. Add the grades' properties.")
    values, labels = np.column_stack([table.numbers(column) for column in properties]), table.labels(key)
    first: dict[str, int] = {}
    for row, label in enumerate(labels):
        if label is None:
            raise TableError(f"{table.where(row, key)}: the grade has no name. Name it, or remove the row.")
        if np.isnan(values[row]).all():
            raise TableError(f"{table.where(row)}: {quote(label)} has no properties. Fill them in, or remove the row.")
        earlier = first.setdefault(label_key(label), row)
        if not np.array_equal(values[row], values[earlier], equal_nan=True):
            rows = table.rows_text(np.array([earlier, row]))
            raise TableError(f"{table.name}: {rows} give {quote(label)} different properties. Keep one.")
    rows_kept, unused = list(first.values()), tuple(c for c in others if c not in usable and not declared.properties)
    return Grades(table.name, tuple(labels[rows_kept]), tuple(properties), values[rows_kept], declared.pattern, unused)


def _holds_amounts(table: Table, column: str) -> bool:
    """Ranges and limits, as data sheets give them, count too: they are then refused by cell, not passed over."""
    if words_of(column)[-1:] == ["id"]:
        return False
    amounts = [bool(_AMOUNT.match(label)) for label in table.labels(column) if label]
    return table.kind(column) == "number" or 2 * sum(amounts) > len(amounts)


def _key(table: Table, declared: Materials) -> str:
    if declared.key:
        return table.find(declared.key)
    named = (match(name, table.columns, TableError) for name in (*declared.columns, "grade"))
    return next(filter(None, named), None) or next(c for c in table.columns if c != order_column(table))


def check_grades(table: Table, column: str, read: Callable[[str], object]) -> list[str]:
    """The column's different designations. One that cannot be `read` is named with its cell."""
    labels = table.labels(column).tolist()
    distinct = [label for label in dict.fromkeys(labels) if label is not None]
    for label in distinct:
        try:
            read(label)
        except TableError as error:
            place = table.where(labels.index(label), column)
            raise TableError(f"{place}, column {quote(table.find(column))}: {error}") from None
    return distinct
