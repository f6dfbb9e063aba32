"""Copies of a table with some cells changed. The user's file, and the table read from it, stay as they are."""

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Indices, Mask
from setpoint.data.tables.table import Table


def blank_cells(table: Table, column: str) -> Mask:
    """Return which cells hold nothing at all, not even a word such as `n/a`."""
    cells = table.cells(column)
    if cells.dtype == object:
        return (cells == "") | pd.isna(cells)
    return np.isnan(cells)


def with_cells_from(table: Table, column: str, sources: Indices) -> Table:
    """Return the table in which each cell of the column is that of the row which `sources` names."""
    return table.with_cells(column, table.cells(column)[sources])


def without_cells(table: Table, column: str, rows: Indices) -> Table:
    """Return the table in which these cells are empty."""
    cells = table.cells(column)
    cells[rows] = "" if cells.dtype == object else np.nan
    return table.with_cells(column, cells)
