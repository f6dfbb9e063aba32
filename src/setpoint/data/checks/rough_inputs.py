"""The factors as plain numbers before their axes exist, for the quick fits that judge cells and columns."""

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Mask, Matrix
from setpoint.data.factors import is_category
from setpoint.data.roles.binding import Binding
from setpoint.data.tables.table import Table


def rough_inputs(table: Table, binding: Binding) -> tuple[Matrix, Mask]:
    """Return a column for each factor, NaN where a cell is empty or unreadable, and which are categories."""
    columns, categorical = [], []
    for name, factor in binding.factors.items():
        column = binding.columns[name]
        categorical.append(is_category(table, column, factor))
        if categorical[-1]:
            codes = pd.factorize(table.labels(column))[0]
            columns.append(np.where(codes < 0, np.nan, codes))
        else:
            columns.append(table.readable_numbers(column))
    return np.column_stack(columns), np.array(categorical)
