"""The factors as a plain matrix, for the quick fits that judge cells and columns.

These checks run before the dataset and its `Space` are built, so they cannot use the coded settings.
"""

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint.data.factors import is_category
from setpoint.data.roles.binding import ColumnRoles
from setpoint.data.tables.table import Table


def rough_inputs(table: Table, binding: ColumnRoles) -> tuple[Matrix, Mask]:
    """Return a matrix with a column for each factor, and a mask of the factors that are categories.

    A category is given as `label_codes` gives it. A cell that is empty or unreadable is NaN.
    """
    columns = []
    categorical = []
    for name, factor in binding.factors.items():
        column = binding.columns[name]
        has_labels = is_category(table, column, factor)
        columns.append(label_codes(table, column) if has_labels else table.readable_numbers(column))
        categorical.append(has_labels)
    return np.column_stack(columns), np.array(categorical)


def label_codes(table: Table, column: str) -> Vector:
    """Return a number for each of the column's labels, from 0 in order of appearance, and NaN for an empty cell."""
    codes, _ = pd.factorize(table.labels(column))
    return np.where(codes < 0, np.nan, codes)


def result_columns(binding: ColumnRoles) -> list[str]:
    """Return the table's columns that hold measured responses."""
    return [column for name, column in binding.columns.items() if name not in binding.factors]
