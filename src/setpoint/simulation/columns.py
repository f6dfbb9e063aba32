"""The columns that a campaign adds to a sheet, and the gaps and headers of the sheet's own columns."""

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Mask
from setpoint._support.names import split_unit
from setpoint.data.tables.table import Table
from setpoint.data.tables.units import split_quantity

FAILURE_NOTE = "failure note"
"""The column that says why a run failed."""

OWN_STATUS = "simulation status"
"""The column for each run's status, in a sheet whose own `status` means something else."""


def gaps_in(table: Table, column: str) -> Mask:
    """Return which of the column's cells have no value. In a column of dashes, none has."""
    if table.kind(column) == "empty":
        return np.ones(len(table), bool)
    return np.asarray(pd.isna(table.labels(column)))


def header_with_unit(table: Table, column: str) -> str:
    """Return `force [N]` for a column `force` whose cells read `12 N`, and otherwise the name as it is.

    Reading takes the unit off the cells, so the header must carry it when the sheet is written again.
    """
    _, stated_unit = split_unit(column)
    if table.kind(column) != "number" or stated_unit or table.faults(column):
        return column
    spellings = table.spellings(column)[~gaps_in(table, column)]
    if not len(spellings):
        return column
    _, unit = split_quantity(spellings[0])
    return f"{column} [{unit}]" if unit else column
