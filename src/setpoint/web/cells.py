"""A table as it was read, with its problem cells marked."""

from collections.abc import Sequence

import numpy as np

from setpoint._numerics.arrays import Indices
from setpoint._support.names import count, plain, quote
from setpoint.data.checks.problems import CellProblem
from setpoint.data.tables.table import Table
from setpoint.reporting.rendering import render


def cells_html(table: Table, rows: Indices, problems: Sequence[CellProblem]) -> str:
    """Return some rows as an HTML table. A number shows as it was read, and an unreadable cell as its own text."""
    page = table.take(rows)
    problem_at = {}
    for problem in problems:
        for row in np.intersect1d(problem.rows, rows).tolist():
            problem_at[row, problem.column] = problem
    cells_by_column = []
    for column in table.columns:
        marks = [problem_at.get((row, column)) for row in rows.tolist()]
        is_unreadable = [mark is not None and mark.kind == "unreadable" for mark in marks]
        cells_by_column.append(list(zip(_texts(page, column, is_unreadable), marks, strict=True)))
    cells_by_row = zip(*cells_by_column, strict=True)
    return render(
        "cells.html",
        columns=[(column, "number" if table.kind(column) == "number" else "words") for column in table.columns],
        rows=zip(table.row_numbers(rows), cells_by_row, strict=True),
    )


def _texts(page: Table, column: str, is_unreadable: list[bool]) -> list[str]:
    if page.kind(column) != "number":
        return [text or "" for text in page.spellings(column)]
    texts = ["" if np.isnan(value) else plain(value) for value in page.readable_numbers(column).tolist()]
    for row in np.flatnonzero(is_unreadable).tolist():
        texts[row] = page.spellings(column)[row] or ""
    return texts


def problem_text(table: Table, problem: CellProblem) -> str:
    """Return a sentence on a column's problem, which names its first cell."""
    row = int(problem.rows[0])
    column = problem.column
    if problem.kind == "empty":
        return f"Column {quote(column)} has {count(len(problem.rows), 'empty cell')}, from row {table.row_number(row)}."
    return table.complaint(column, problem.rows, problem.complaint)
