"""From a grid to a table: one header, one run to a row, and a refusal for any other layout."""

from itertools import pairwise

import numpy as np

from setpoint.errors import TableError
from setpoint.names import count, join
from setpoint.tables.cells import column_letters
from setpoint.tables.grid import Grid, rows_named
from setpoint.tables.headers import ONE_ROW_PER_RUN, check_distinct, split_header, unnamed
from setpoint.tables.summaries import without_summaries
from setpoint.tables.table import Table, build_table

_ONE_TABLE = "Keep one table to a sheet, under one header."
_MOST_BREAKS = 500


def table_of(grid: Grid, decimal: str | None) -> Table:
    """The one table that the grid holds."""
    grid = grid.trimmed()
    if not len(grid):
        raise TableError(f"{grid.name} is empty. Save a table with {ONE_ROW_PER_RUN}.")
    names, body = split_header(grid)
    if not any(names):
        raise TableError(f"{grid.name} has no header. Lay it out with {ONE_ROW_PER_RUN}.")
    if not len(body):
        raise TableError(f"{grid.name} has a header but no rows below it. Add one row for each run.")
    _check_not_stacked(names, body)
    header_fields = None if grid.fields is None else int(grid.fields[grid.rows < body.rows[0]].max())
    body = without_summaries(body)
    if header_fields is not None:
        body = _checked_lines(names, body, header_fields)
    _check_not_side_by_side(names, body)
    names, body = _without_margins(names, body)
    letters = dict(zip(names, map(column_letters, body.columns.tolist()), strict=True))
    return build_table(
        grid.name,
        dict(zip(names, np.ascontiguousarray(body.cells.T), strict=True)),
        body.rows,
        decimal=decimal,
        delimiter=grid.delimiter,
        notes=body.notes,
        letters=None if grid.delimiter else letters,
    )


def _check_not_stacked(names: list[str], body: Grid) -> None:
    """Refuse a second header: the first one again, or a row of words after a gap or a title."""
    after_break = (np.diff(body.rows) > 1) | (body.filled[:-1].sum(axis=1) == 1)
    column = int(np.argmax([bool(name) for name in names]))
    suspects = np.r_[False, after_break] | (body.cells[:, column] == names[column])
    for row in np.flatnonzero(suspects[:-1])[:_MOST_BREAKS].tolist():
        words = body.words_in(row)
        over_numbers = (words & body.values_in(row + 1) & body.numeric).any()
        is_header = len(set(body.cells[row, words])) > 1 and over_numbers and not body.values_in(row).any()
        if is_header or (len(names) > 1 and body.texts(row) == names):
            raise TableError(f"{body.name} holds several tables: another starts at row {body.rows[row]}. {_ONE_TABLE}")


def _check_not_side_by_side(names: list[str], body: Grid) -> None:
    """Refuse blocks of named columns that an empty column parts and that end far apart."""
    named = np.flatnonzero([bool(name) for name in names])
    blocks = np.split(named, np.flatnonzero(np.diff(body.columns[named]) > 1) + 1)
    for left, right in pairwise(block for block in blocks if len(block) > 1):
        short, tall = sorted(int(body.filled[:, block].any(axis=1).sum()) for block in (left, right))
        if 0 < short < tall and (short <= tall / 2 or not body.numeric[right[0]]):
            raise TableError(
                f"{body.name} holds several tables side by side: another starts at column "
                f"{column_letters(body.columns[right[0]])}. {_ONE_TABLE} If it is one table, delete the empty column."
            )


def _checked_lines(names: list[str], body: Grid, header_fields: int) -> Grid:
    """Refuse lines of a text file whose cells cannot be told apart, and note those that end early."""
    assert body.fields is not None
    too_long = body.filled[:, body.columns >= header_fields].any(axis=1)
    if too_long.any():
        row = int(np.argmax(too_long))
        raise TableError(
            f"{body.name}, row {body.rows[row]} has {body.fields[row]} cells, but the header has {header_fields}. "
            f"Name every column, and put quotes around any number or text that contains {body.delimiter!r}."
        )
    short = body.fields <= max(column for name, column in zip(names, body.columns, strict=True) if name)
    if short[-1] and body.ends_mid_line and not short[:-1].any():
        raise TableError(
            f"{body.name} seems cut off: its last row, {body.rows[-1]}, has {count(body.fields[-1], 'cell')} "
            f"and the header has {header_fields}. Save or copy the file again, or complete that row."
        )
    if short.any():
        return body.noting(f"{rows_named(body.rows[short])}: fewer cells than the header; the last are read as empty.")
    return body


def _without_margins(names: list[str], body: Grid) -> tuple[list[str], Grid]:
    """Drop jottings beside the table. A well-filled column without a header is kept, named by its letter."""
    named = np.array([bool(name) for name in names])
    runs = body.filled[:, named].sum(axis=1) > 0
    if not runs.any():
        raise TableError(f"{body.name} has nothing below its column names. Lay it out with {ONE_ROW_PER_RUN}.")
    keep = named | (body.filled[runs].mean(axis=0) > 0.5)
    if (jottings := ~keep & body.filled.any(axis=0)).any():
        letters = join(map(column_letters, body.columns[jottings].tolist()))
        body = body.noting(f"Stray cells without a header skipped in column {letters}.")
    names = [name or unnamed(column) for name, column, kept in zip(names, body.columns, keep, strict=True) if kept]
    check_distinct(body.name, names)
    return names, body.keep_rows(runs).keep_columns(keep)
