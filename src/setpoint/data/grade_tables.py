"""The user's table of material grades, and the columns that name them."""

import re
from collections.abc import Callable

import numpy as np

from setpoint._numerics.arrays import Matrix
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
"""A number, a limit or a range as data sheets give them: `0.15`, `≤ 0.15`, `0.15 max` or `0.10–0.15`."""


def grades_of(table: Table, declared: Materials) -> Grades:
    """Read each grade's properties from the table of grades.

    Unless the study lists the properties, they are all the columns of numbers except a row number or an ID.
    """
    key = _key_column(table, declared)
    identifying_columns = (key, order_column(table))
    others = [column for column in table.columns if column not in identifying_columns and table.kind(column) != "empty"]
    with_amounts = [column for column in others if _holds_amounts(table, column)]
    properties = with_amounts
    if declared.properties is not None:
        properties = list(dict.fromkeys(map(table.find, declared.properties)))
    if not properties:
        raise TableError(f"{table.name} has no column of numbers beside {quote(key)}. Add the grades' properties.")
    values = np.column_stack([table.numbers(column) for column in properties])
    rows = _first_row_of_each_grade(table, key, values)
    with_text = tuple(column for column in others if column not in with_amounts)
    return Grades(
        source=table.name,
        names=tuple(table.labels(key)[rows]),
        properties=tuple(properties),
        values=values[rows],
        pattern=declared.pattern,
        unused=() if declared.properties else with_text,
    )


def check_grades(table: Table, column: str, read: Callable[[str], object]) -> list[str]:
    """Return the distinct designations in a column, such as `DP590-1.4-GI`, after checking each.

    `read` is called with each designation. A `TableError` from it is raised again with the place of the cell.
    """
    labels = table.labels(column).tolist()
    designations = [label for label in dict.fromkeys(labels) if label is not None]
    for designation in designations:
        try:
            read(designation)
        except TableError as error:
            place = table.where(labels.index(designation), column)
            raise TableError(f"{place}, column {quote(table.find(column))}: ", error.message) from None
    return designations


def _key_column(table: Table, declared: Materials) -> str:
    """Return the column that names the grades.

    That is the stated `key`; or one named like a column of grades in the runs, or `grade`; or else the first that is
    not a row number.
    """
    if declared.key:
        return table.find(declared.key)
    for name in (*declared.columns, "grade"):
        if column := match(name, table.columns, TableError):
            return column
    return next(column for column in table.columns if column != order_column(table))


def _holds_amounts(table: Table, column: str) -> bool:
    """Return whether the column holds a numeric property.

    A column of mostly ranges and limits counts too, so that its cells are refused by name and not silently left out.
    """
    if words_of(column)[-1:] == ["id"]:
        return False
    is_amount = [bool(_AMOUNT.match(label)) for label in table.labels(column) if label]
    return table.kind(column) == "number" or 2 * sum(is_amount) > len(is_amount)


def _first_row_of_each_grade(table: Table, key: str, values: Matrix) -> list[int]:
    """Return the first row of each grade. Refuse one with no name, no properties, or two different sets of them."""
    first_rows: dict[str, int] = {}
    for row, label in enumerate(table.labels(key)):
        if label is None:
            raise TableError(f"{table.where(row, key)}: the grade has no name. Name it, or remove the row.")
        if np.isnan(values[row]).all():
            raise TableError(f"{table.where(row)}: {quote(label)} has no properties. Fill them in, or remove the row.")
        first = first_rows.setdefault(label_key(label), row)
        if not np.array_equal(values[row], values[first], equal_nan=True):
            rows = table.rows_text(np.array([first, row]))
            raise TableError(f"{table.name}: {rows} give {quote(label)} different properties. Keep one.")
    return list(first_rows.values())
