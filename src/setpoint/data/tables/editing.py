"""Copies of a table with some cells changed. The user's file, and the table read from it, stay as they are."""

from dataclasses import replace

import numpy as np

from setpoint._numerics.arrays import Indices, Mask
from setpoint.data.tables.cells import Cells
from setpoint.data.tables.table import Table


def blanks(table: Table, column: str) -> Mask:
    """Return which cells hold nothing at all, not even a word such as `n/a`."""
    cells = table._column(column).cells[table._rows]
    return (cells == "") | (cells != cells) if cells.dtype == object else np.isnan(cells)


def with_cells_from(table: Table, column: str, sources: Indices) -> Table:
    """Return the table in which each cell of the column is that of the row which `sources` names."""
    cells = table._column(column).cells.copy()
    cells[table._rows] = cells[table._rows[sources]]
    return _with_cells(table, column, cells)


def without_cells(table: Table, column: str, rows: Indices) -> Table:
    """Return the table in which these cells are empty."""
    cells = table._column(column).cells.copy()
    cells[table._rows[rows]] = "" if cells.dtype == object else np.nan
    return _with_cells(table, column, cells)


def _with_cells(table: Table, name: str, cells: Cells) -> Table:
    column = table._column(name)
    return replace(table, _columns={**table._columns, column.name: replace(column, cells=cells)})
