"""A table as it was read, with its problem cells marked."""

from collections.abc import Sequence

import numpy as np

from setpoint._numerics.arrays import Indices
from setpoint._support.names import count, plain, quote
from setpoint.data.checks.problems import Problem
from setpoint.data.tables.table import Table
from setpoint.reporting.rendering import render


def cells_html(table: Table, rows: Indices, problems: Sequence[Problem]) -> str:
    """A number shows as the value that was read, and a cell that cannot be read as its own text."""
    page = table.take(rows)
    marked = {(row, p.column): p for p in problems for row in np.intersect1d(p.rows, rows).tolist()}
    columns = []
    for column in table.columns:
        found = [marked.get((row, column)) for row in rows.tolist()]
        faulty = [bool(problem and problem.kind == "unreadable") for problem in found]
        columns.append(list(zip(_texts(page, column, faulty), found, strict=True)))
    return render(
        "cells.html",
        columns=[(column, "number" if table.kind(column) == "number" else "words") for column in table.columns],
        rows=zip(table.row_numbers(rows), zip(*columns, strict=True), strict=True),
    )


def _texts(page: Table, column: str, faulty: list[bool]) -> list[str]:
    if page.kind(column) != "number":
        return [text or "" for text in page.spellings(column)]
    texts = ["" if np.isnan(value) else plain(value) for value in page.readable_numbers(column).tolist()]
    return [page.spellings(column)[i] or "" if faulty[i] else text for i, text in enumerate(texts)]


def problem_text(table: Table, problem: Problem) -> str:
    """Of its first cell."""
    row, column = int(problem.rows[0]), problem.column
    if problem.kind == "empty":
        return f"Column {quote(column)} has {count(len(problem.rows), 'empty cell')}, from row {table.row_number(row)}."
    return table.complaint(column, problem.rows, problem.complaint)
