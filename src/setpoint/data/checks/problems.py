"""Every cell that would stop a study or deserves a look, for showing a table as it was read."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Indices
from setpoint.data.checks.slips import slipped
from setpoint.data.roles.bookkeeping import statuses
from setpoint.data.tables.table import Table


class Problem(NamedTuple):
    column: str
    rows: Indices
    kind: Literal["unreadable", "doubtful", "empty"]
    complaint: str  # follows the cell's text


def problem_cells(table: Table) -> list[Problem]:
    """A study stops only at those in the columns that it uses. Runs that are not done may have empty cells."""
    found, done = [], statuses(table) == "done"
    for column in table.columns:
        if table.kind(column) != "number":
            continue
        values, faults = table.readable_numbers(column), table.faults(column)
        found += [Problem(column, rows, "unreadable", complaint) for rows, complaint in faults]
        far = np.array(slipped(values), dtype=int)
        found.append(
            Problem(column, far, "doubtful", "is ten times or more off the other runs. Check its decimal point.")
        )
        empty = np.flatnonzero(pd.isna(values) & done)
        empty = np.setdiff1d(empty, np.concatenate([empty[:0], *(rows for rows, _ in faults)]))
        found.append(Problem(column, empty, "empty", "is empty."))
    return [problem for problem in found if len(problem.rows)]
