"""From a grid to a table: one header, one run to a row, and a refusal for any other layout."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from setpoint._support.names import count, has_name, join
from setpoint.data.tables.cells import column_letters
from setpoint.data.tables.grid import Grid, rows_named
from setpoint.data.tables.headers import ONE_ROW_PER_RUN, check_distinct, split_header, unnamed, with_twins_apart
from setpoint.data.tables.summaries import is_summary_of, without_summaries
from setpoint.data.tables.table import Table, build_table
from setpoint.errors import TableError

_ONE_TABLE = "Keep one table to a sheet, under one header."
_MOST_BREAKS = 500
_TALLEST_SUMMARY = 15


def table_of(grid: Grid, decimal: str | None, wanted: Sequence[str] = ()) -> Table:
    """Find the table of runs in the grid. The `wanted` columns tell it from other tables above or below it."""
    grid = grid.trimmed()
    if not len(grid):
        raise TableError(f"{grid.name} is empty. Save a table with {ONE_ROW_PER_RUN}.")
    grid = _without_side_summaries(grid)
    names, body = split_header(grid)
    if not any(names):
        raise TableError(f"{grid.name} has no header. Lay it out with {ONE_ROW_PER_RUN}.")
    if not len(body):
        raise TableError(f"{grid.name} has a header but no rows below it. Add one row for each run.")
    second = _second_table(names, body)
    if second is not None:
        upper = body.keep_rows(slice(second))
        lower = body.keep_rows(slice(second, None))
        if _is_clutter(lower, names, wanted):
            body = upper.noting(f"{rows_named(lower.rows)} skipped as another table, below the runs.")
        elif _is_clutter(grid.keep_rows(grid.rows < lower.rows[0]), lower.texts(0), wanted):
            above = grid.rows < lower.rows[0]
            runs = grid.keep_rows(~above).noting(f"{rows_named(grid.rows[above])} skipped as another table.")
            return table_of(runs, decimal, wanted)
        else:
            raise TableError(f"{body.name} holds several tables: another starts at row {lower.rows[0]}. {_ONE_TABLE}")
    header_fields = None if grid.fields is None else int(grid.fields[grid.rows < body.rows[0]].max())
    body = without_summaries(body)
    if header_fields is not None:
        body = _checked_lines(names, body, header_fields)
    _check_not_side_by_side(names, body)
    names, body = _without_margins(names, body)
    body = _warning_of_struck_rows(_warning_of_hidden_rows(body))
    letters = dict(zip(names, map(column_letters, body.columns.tolist()), strict=True))
    return build_table(
        grid.name,
        dict(zip(names, np.ascontiguousarray(body.cells.T), strict=True)),
        body.rows,
        decimal=decimal,
        delimiter=grid.delimiter,
        notes=body.notes,
        warnings=body.warnings,
        letters=None if grid.delimiter else letters,
    )


def _without_side_summaries(grid: Grid) -> Grid:
    """Drop the short blocks, parted from the runs by an empty column, that hold statistics of those runs."""
    blocks = np.cumsum(np.r_[0, np.diff(grid.columns) > 1])
    heights = np.array([grid.filled[:, blocks == block].any(axis=1).sum() for block in range(blocks[-1] + 1)])
    is_short = (heights <= _TALLEST_SUMMARY) & (heights < heights.max() - 1)
    if not is_short.any():
        return grid
    try:
        body = split_header(grid.keep_columns(~is_short[blocks]).trimmed())[1]
    except TableError:  # the whole sheet is judged next, and that says what is wrong with it
        return grid
    if not len(body):
        return grid
    body = without_summaries(body)
    is_summary = np.zeros(len(blocks), dtype=bool)
    for block in np.flatnonzero(is_short):
        is_summary[blocks == block] = is_summary_of(grid.keep_columns(blocks == block).trimmed(), body)
    if not is_summary.any():
        return grid
    letters = join(map(column_letters, grid.columns[is_summary].tolist()))
    return grid.keep_columns(~is_summary).trimmed().noting(f"Statistics beside the runs skipped in column {letters}.")


def _second_table(names: list[str], body: Grid) -> int | None:
    """Find the row where another table starts: the header again, or after a gap or a title, new names or a legend."""
    after_break = (np.diff(body.rows) > 1) | (body.filled[:-1].sum(axis=1) == 1)
    column = int(np.argmax([bool(name) for name in names]))
    suspects = np.r_[False, after_break] | (body.cells[:, column] == names[column])
    for row in np.flatnonzero(suspects[:-1])[:_MOST_BREAKS].tolist():
        words = body.words_in(row)
        over_numbers = (words & body.values_in(row + 1) & body.numeric).any()
        is_header = len(set(body.cells[row, words])) > 1 and over_numbers and not body.values_in(row).any()
        is_legend = row > 0 and body.numeric[0] and _lists_columns(body.keep_rows(slice(row, row + 2)), names)
        if is_header or is_legend or (len(names) > 1 and body.texts(row) == names):
            return row
    return None


def _is_clutter(block: Grid, names: list[str], wanted: Sequence[str]) -> bool:
    """Return whether these rows cannot be the runs, or more of them, beside a table with the columns `names`."""
    names = [name for name in names if name]
    for row in range(min(len(block), _MOST_BREAKS)):
        texts = [text for text in block.texts(row) if text]
        has_wanted = bool(wanted) and all(has_name(texts, name) for name in wanted)
        has_same_columns = 2 * sum(has_name(texts, name) for name in names) >= len(names)
        if len(texts) > 1 and (has_wanted or has_same_columns):
            return False
    if wanted and all(has_name(names, name) for name in wanted):
        return True
    return _lists_columns(block, names)


def _lists_columns(block: Grid, names: list[str]) -> bool:
    """Return whether several rows each start with the name of a column, as those of a legend do."""
    rows = range(min(len(block), _MOST_BREAKS))
    starts = {text for row in rows for text in block.texts(row)[:2] if text}
    return sum(has_name(starts, name) for name in names if name) >= 2


def _warning_of_struck_rows(body: Grid) -> Grid:
    struck = body.rows[np.isin(body.rows, body.struck_rows)]
    if not len(struck):
        return body
    return body.warning(
        f"{rows_named(struck)} {'have' if len(struck) > 1 else 'has'} cells that are struck through, and those are "
        "used all the same. To leave them out, empty the cells or delete the row."
    )


def _warning_of_hidden_rows(body: Grid) -> Grid:
    hidden = body.rows[np.isin(body.rows, body.hidden_rows)]
    if not len(hidden):
        return body
    verb, pronoun = ("are", "them") if len(hidden) > 1 else ("is", "it")
    return body.warning(
        f"{rows_named(hidden)} {verb} hidden or filtered out in the sheet, and {verb} used all the same. "
        f"To leave {pronoun} out, delete {pronoun}, or copy the visible rows to a new sheet."
    )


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
    names, body = with_twins_apart(names, body.keep_rows(runs).keep_columns(keep))
    check_distinct(body.name, names)
    return names, body
