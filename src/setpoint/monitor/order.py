"""Whether each tool's rows are its cuts in order, from its first. Every estimate rests on that."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress

import numpy as np

from setpoint._numerics.arrays import Indices, Vector
from setpoint._support.names import match, plain, quote, split_unit
from setpoint.data.roles.bookkeeping import date_column
from setpoint.data.tables.cells import words_of
from setpoint.data.tables.table import Table
from setpoint.errors import TableError
from setpoint.monitor.service import tool_rows
from setpoint.signals.recordings.files import file_column, natural_order

_COUNTED = re.compile(r"(cut|run|pass|hole|layer|part|cycle|schnitt)s?( (no|nr|num|number|index|count|id|#))?")
_SORT = "Sort each tool's rows into cutting order"


def counters(table: Table, tool: Indices, ignored: Collection[str]) -> list[str]:
    """Columns that number a tool's cuts. One that mostly repeats, as `passes` may, is a cutting parameter."""
    named = [c for c in table.columns if c not in ignored and _COUNTED.fullmatch(" ".join(words_of(split_unit(c)[0])))]
    numbers = {column: table.readable_numbers(column) for column in named if table.kind(column) == "number"}
    return [c for c, values in numbers.items() if len(set(zip(tool, values, strict=True))) > 0.8 * len(tool)]


def check_order(table: Table, tool: Indices, ignored: Collection[str]) -> None:
    """By whatever shows it: a counter, a date, or numbered files that were sorted as text."""
    rising = {column: table.readable_numbers(column) for column in counters(table, tool, ignored)}
    if (dated := date_column(table)) and dated not in ignored:
        with suppress(TableError):  # day and month cannot be told apart
            rising[dated] = table.times(dated)
    for column, values in rising.items():
        if (row := first_fall(values, tool)) is not None:
            raise TableError(
                f"{table.where(row, column)}: {quote(column)} falls within a tool. {_SORT}; or if they are, remove it."
            )
    if not rising and (files := file_column(table, None)):
        for rows in tool_rows(tool):
            names = [name.casefold() for name in table.spellings(files)[rows] if name]
            if names == sorted(names) != sorted(names, key=natural_order):
                raise TableError(
                    f"{table.name} is sorted by {quote(files)} as text, where 10 comes before 2. {_SORT}; or if they "
                    'are, number them in a column "cut".'
                )


def first_fall(values: Vector, tool: Indices) -> int | None:
    falls = [rows[values[rows] < np.fmax.accumulate(values[rows])] for rows in tool_rows(tool)]
    return int(min(np.concatenate(falls))) if any(map(len, falls)) else None


def latest_starts(table: Table, tool: Indices, columns: Collection[str]) -> dict[str, float]:
    """For each column that starts again with every tool: a value past which a cut cannot be a tool's first."""
    found = {}
    for column in columns:
        by_tool = [
            some[~np.isnan(some)] for rows in tool_rows(tool) if len(some := table.readable_numbers(column)[rows])
        ]
        if by_tool := [some for some in by_tool if len(some) > 1]:
            latest = max(some[0] + 1.5 * np.median(np.diff(some)) for some in by_tool)
            if latest < np.median([some[-1] for some in by_tool]):
                found[column] = float(latest)
    return found


def check_starts(table: Table, tool: Indices, starts: Mapping[str, float]) -> None:
    for name, latest in starts.items():
        if (column := match(name, table.columns)) is None:
            continue
        values = table.readable_numbers(column)
        for row in (int(rows[0]) for rows in tool_rows(tool) if values[rows[0]] > latest):
            raise TableError(
                f"{table.where(row, column)}: a tool starts at {quote(column)} {plain(float(values[row]))}. Estimates "
                "rest on the change since its first cut, so add its earlier cuts."
            )


def cutting_times(table: Table, column: str, tool: Indices) -> Vector:
    """An empty cell takes the time before it."""
    times = table.numbers(column).copy()
    if (row := first_fall(times, tool)) is not None:
        raise TableError(
            f"{table.where(row, column)}: {quote(column)} falls within a tool. {_SORT}; or if it is not the tool's "
            "cutting time so far, name it with --factor or --ignore."
        )
    for rows in tool_rows(tool):
        times[rows] = np.fmax.accumulate(np.append(0, times[rows]))[1:]
    return times
