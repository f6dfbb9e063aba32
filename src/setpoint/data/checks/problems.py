"""Every cell that would stop a study or deserves a look, for showing a table as it was read."""

from typing import Literal, NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices
from setpoint.data.checks.slips import slipped_rows
from setpoint.data.roles.bookkeeping import statuses
from setpoint.data.tables.table import Table


class CellProblem(NamedTuple):
    """Some cells of one column that have the same thing wrong with them.

    Attributes:
        column: The column's name.
        rows: The cells' positions in the table.
        kind: Whether they cannot be read as numbers, are doubtful, or are empty.
        complaint: What is wrong, in words that follow the cell's text.
    """

    column: str
    rows: Indices
    kind: Literal["unreadable", "doubtful", "empty"]
    complaint: str


def problem_cells(table: Table) -> list[CellProblem]:
    """List the problems in every column of numbers. A study stops only at those in the columns that it uses.

    Runs that are not done may have empty cells.
    """
    problems = []
    is_done = statuses(table) == "done"
    for column in table.columns:
        if table.kind(column) != "number":
            continue
        values = table.readable_numbers(column)
        is_empty = np.isnan(values) & is_done
        for rows, complaint in table.faults(column):
            problems.append(CellProblem(column, rows, "unreadable", complaint))
            is_empty[rows] = False
        far = np.array(slipped_rows(values), dtype=int)
        complaint = "is ten times or more off the other runs. Check its decimal point."
        problems.append(CellProblem(column, far, "doubtful", complaint))
        problems.append(CellProblem(column, np.flatnonzero(is_empty), "empty", "is empty."))
    return [problem for problem in problems if len(problem.rows)]
