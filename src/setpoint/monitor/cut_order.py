"""Checks that each tool's rows are in cutting order and start with its first cut, as every estimate assumes."""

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
from setpoint.messages import Option
from setpoint.monitor.history import tool_rows, values_by_tool
from setpoint.monitor.roles import PARAMETERS_OPTION
from setpoint.signals.recordings.files import find_file_column, natural_order

_COUNTER_NAME = re.compile(r"(cut|run|pass|hole|layer|part|cycle|schnitt)s?( (no|nr|num|number|index|count|id|#))?")

# In more than this share of the rows, a counter has a value that is new to the tool.
_NEW_VALUES = 0.8

# A tool may start this many of its counter's usual steps later than any training tool did.
_LATE_START = 1.5

# This advice is in each message about cuts that are out of order.
_SORT = "Sort each tool's rows into cutting order"


def counter_columns(table: Table, tool: Indices, ignored: Collection[str]) -> list[str]:
    """Return the columns that number a tool's cuts. One that mostly repeats, as `passes` may, is a parameter."""
    counters = []
    for column in table.columns:
        name = " ".join(words_of(split_unit(column)[0]))
        if column in ignored or not _COUNTER_NAME.fullmatch(name) or table.kind(column) != "number":
            continue
        distinct = set(zip(tool, table.readable_numbers(column), strict=True))
        if len(distinct) > _NEW_VALUES * len(tool):
            counters.append(column)
    return counters


def check_order(table: Table, tool: Indices, ignored: Collection[str]) -> None:
    """Refuse cuts that are out of order, by whatever shows it: a counter, a date, or files sorted as text."""
    must_rise = {column: table.readable_numbers(column) for column in counter_columns(table, tool, ignored)}
    dates = date_column(table)
    if dates and dates not in ignored:
        with suppress(TableError):  # day and month cannot be told apart
            must_rise[dates] = table.times(dates)
    for column, values in must_rise.items():
        row = _first_fall(values, tool)
        if row is not None:
            raise TableError(
                f"{table.where(row, column)}: {quote(column)} falls within a tool. {_SORT}; or if they are, remove it."
            )
    if not must_rise:
        _check_not_sorted_as_text(table, tool)


def latest_starts(table: Table, tool: Indices, columns: Collection[str]) -> dict[str, float]:
    """Return, for each column that starts again with every tool, a value past which a cut cannot be a tool's first."""
    starts = {}
    for column in columns:
        series = [values for values in values_by_tool(table.readable_numbers(column), tool) if len(values) > 1]
        if not series:
            continue
        latest = max(values[0] + _LATE_START * np.median(np.diff(values)) for values in series)
        usual_end = np.median([values[-1] for values in series])
        if latest < usual_end:  # otherwise the column counts on from one tool to the next
            starts[column] = float(latest)
    return starts


def check_starts(table: Table, tool: Indices, starts: Mapping[str, float]) -> None:
    """Refuse a tool whose first row is later in its life than `latest_starts` allows."""
    for name, latest in starts.items():
        column = match(name, table.columns)
        if column is None:
            continue
        values = table.readable_numbers(column)
        for rows in tool_rows(tool):
            first = int(rows[0])
            if values[first] > latest:
                raise TableError(
                    f"{table.where(first, column)}: a tool starts at {quote(column)} {plain(float(values[first]))}. "
                    "Estimates rest on the change since its first cut, so add its earlier cuts."
                )


def cutting_times(table: Table, column: str, tool: Indices) -> Vector:
    """Return each tool's cutting time so far. An empty cell takes the time before it, or 0 at the start."""
    times = table.numbers(column).copy()
    row = _first_fall(times, tool)
    if row is not None:
        raise TableError(
            f"{table.where(row, column)}: {quote(column)} falls within a tool. {_SORT}; or if it is not the tool's "
            "cutting time so far, name it with ",
            PARAMETERS_OPTION,
            " or ",
            Option("ignore"),
            ".",
        )
    for rows in tool_rows(tool):
        times[rows] = np.fmax.accumulate(np.append(0, times[rows]))[1:]
    return times


def _check_not_sorted_as_text(table: Table, tool: Indices) -> None:
    column = find_file_column(table)
    if column is None:
        return
    for rows in tool_rows(tool):
        names = [name.casefold() for name in table.spellings(column)[rows] if name]
        if names == sorted(names) and names != sorted(names, key=natural_order):
            raise TableError(
                f"{table.name} is sorted by {quote(column)} as text, where 10 comes before 2. {_SORT}; or if they "
                'are, number them in a column "cut".'
            )


def _first_fall(values: Vector, tool: Indices) -> int | None:
    """Return the first row whose value is below an earlier one of its tool, if there is one."""
    falls = np.concatenate([rows[values[rows] < np.fmax.accumulate(values[rows])] for rows in tool_rows(tool)])
    return int(falls.min()) if len(falls) else None
