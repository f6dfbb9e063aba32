"""From a grid to a table: one header, one run to a row, and a refusal for any other layout."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from setpoint._numerics.arrays import Indices, Mask
from setpoint._support.names import count, has_name, join
from setpoint.data.tables.cells import column_letters
from setpoint.data.tables.grid import Grid, note_on_rows
from setpoint.data.tables.headers import ONE_ROW_PER_RUN, check_distinct, split_header, unnamed, with_duplicates_renamed
from setpoint.data.tables.summaries import is_summary_of, without_summaries
from setpoint.data.tables.table import Table, build_table
from setpoint.errors import TableError
from setpoint.messages import Note

_ONE_TABLE = "Keep one table to a sheet, under one header."
"""The remedy for a sheet with several tables."""

_MOST_ROWS_TRIED = 500
"""The most rows that are examined as the possible header of another table."""

_TALLEST_SUMMARY = 15
"""The most rows of a block of statistics beside the runs."""


def table_from_grid(grid: Grid, decimal: str | None, wanted: Sequence[str] = ()) -> Table:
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

    # Of two tables, one above the other, one must clearly not hold the runs.
    second_start = _start_of_second_table(names, body)
    if second_start is not None:
        lower = body.keep_rows(slice(second_start, None))
        is_upper = grid.rows < lower.rows[0]
        if _can_be_skipped(lower, names, wanted):
            note = note_on_rows(lower.rows, " skipped as another table, below the runs.", code="other-table")
            body = body.above(second_start).with_remark(note)
        elif _can_be_skipped(grid.keep_rows(is_upper), lower.texts(0), wanted):
            note = note_on_rows(grid.rows[is_upper], " skipped as another table.", code="other-table")
            return table_from_grid(grid.keep_rows(~is_upper).with_remark(note), decimal, wanted)
        else:
            raise TableError(f"{body.name} holds several tables: another starts at row {lower.rows[0]}. {_ONE_TABLE}")

    return _table_from_body(grid, names, body, decimal)


def _table_from_body(grid: Grid, names: list[str], body: Grid, decimal: str | None) -> Table:
    """Make the table from the rows below its header, without summaries and stray cells. `grid` is the whole sheet."""
    is_header = grid.rows < body.rows[0]
    body = without_summaries(body)
    if grid.field_counts is not None:
        body = _with_lines_checked(names, body, header_fields=int(grid.field_counts[is_header].max()))
    _check_not_side_by_side(names, body)
    names, body = _without_stray_cells(names, body)
    body = _with_hidden_rows_warning(body)
    body = _with_struck_rows_warning(body)
    letters = dict(zip(names, map(column_letters, body.columns.tolist()), strict=True))
    return build_table(
        grid.name,
        dict(zip(names, np.ascontiguousarray(body.cells.T), strict=True)),
        body.rows,
        decimal=decimal,
        delimiter=grid.delimiter,
        remarks=body.remarks,
        letters=None if grid.delimiter else letters,
    )


def _without_side_summaries(grid: Grid) -> Grid:
    """Drop the short blocks, parted from the runs by an empty column, that hold statistics of those runs."""
    follows_empty_column = np.diff(grid.columns) > 1
    block_of_column = np.cumsum(np.r_[0, follows_empty_column])
    heights = np.array([_height(grid, block_of_column == block) for block in range(block_of_column[-1] + 1)])
    is_short = (heights <= _TALLEST_SUMMARY) & (heights < heights.max() - 1)
    if not is_short.any():
        return grid
    try:
        _, body = split_header(grid.keep_columns(~is_short[block_of_column]).trimmed())
    except TableError:  # the whole sheet is judged next, and that says what is wrong with it
        return grid
    if not len(body):
        return grid
    body = without_summaries(body)
    is_summary = np.zeros(len(grid.columns), dtype=bool)
    for block in np.flatnonzero(is_short):
        in_block = block_of_column == block
        is_summary[in_block] = is_summary_of(grid.keep_columns(in_block).trimmed(), body)
    if not is_summary.any():
        return grid
    note = _note_on_columns("Statistics beside the runs skipped", grid.columns[is_summary], code="side-statistics")
    return grid.keep_columns(~is_summary).trimmed().with_remark(note)


def _height(grid: Grid, columns: Mask | Indices) -> int:
    """Return the number of rows that have a cell in these columns."""
    return int(grid.filled[:, columns].any(axis=1).sum())


def _note_on_columns(start: str, columns: Indices, *, code: str) -> Note:
    letters = [column_letters(column) for column in columns.tolist()]
    return Note(f"{start} in column {join(letters)}.", code=code, letters=letters)


def _are_named(names: list[str]) -> Mask:
    return np.array([bool(name) for name in names])


def _start_of_second_table(names: list[str], body: Grid) -> int | None:
    """Return the row of the body where another table starts, or None.

    That is a row which repeats the header. After an empty row or a title, it may also be a new header or the start of a
    legend, which is a list that explains the columns.
    """
    follows_gap = np.diff(body.rows) > 1
    follows_title = body.filled[:-1].sum(axis=1) == 1
    first_named = int(np.argmax(_are_named(names)))
    starts_like_header = body.cells[:, first_named] == names[first_named]
    suspects = np.r_[False, follows_gap | follows_title] | starts_like_header
    for row in np.flatnonzero(suspects[:-1])[:_MOST_ROWS_TRIED].tolist():
        repeats_header = len(names) > 1 and body.texts(row) == names
        starts_legend = (
            row > 0 and body.is_numeric_column[0] and _lists_columns(body.keep_rows(slice(row, row + 2)), names)
        )
        if repeats_header or starts_legend or _is_new_header(body, row):
            return row
    return None


def _is_new_header(body: Grid, row: int) -> bool:
    """Return whether the row has several different words and no values, with a word just above a number."""
    is_word = body.has_word(row)
    is_over_numbers = (is_word & body.has_value(row + 1) & body.is_numeric_column).any()
    return bool(len(set(body.cells[row, is_word])) > 1 and is_over_numbers and not body.has_value(row).any())


def _can_be_skipped(block: Grid, names: list[str], wanted: Sequence[str]) -> bool:
    """Return whether a block of rows can safely be skipped in favour of a table with the columns `names`.

    It cannot if one of its rows names all the wanted columns or half of `names`, since it may then hold runs. Otherwise
    it can if the table has all the wanted columns, or if the block is a legend of the table's columns.
    """
    names = [name for name in names if name]
    for row in range(min(len(block), _MOST_ROWS_TRIED)):
        texts = [text for text in block.texts(row) if text]
        has_same_columns = 2 * sum(has_name(texts, name) for name in names) >= len(names)
        if len(texts) > 1 and (_has_all_wanted(texts, wanted) or has_same_columns):
            return False
    return _has_all_wanted(names, wanted) or _lists_columns(block, names)


def _has_all_wanted(names: list[str], wanted: Sequence[str]) -> bool:
    return bool(wanted) and all(has_name(names, name) for name in wanted)


def _lists_columns(block: Grid, names: list[str]) -> bool:
    """Return whether the block is a legend: the first two cells of its rows name at least two of the columns."""
    starts: set[str] = set()
    for row in range(min(len(block), _MOST_ROWS_TRIED)):
        starts.update(text for text in block.texts(row)[:2] if text)
    return sum(has_name(starts, name) for name in names if name) >= 2


def _with_struck_rows_warning(body: Grid) -> Grid:
    struck = body.rows[np.isin(body.rows, body.struck_rows)]
    if not len(struck):
        return body
    verb = "have" if len(struck) > 1 else "has"
    rest = (
        f" {verb} cells that are struck through, and those are used all the same. "
        "To leave them out, empty the cells or delete the row."
    )
    return body.with_remark(note_on_rows(struck, rest, code="struck-rows", severity="check"))


def _with_hidden_rows_warning(body: Grid) -> Grid:
    hidden = body.rows[np.isin(body.rows, body.hidden_rows)]
    if not len(hidden):
        return body
    verb = "are" if len(hidden) > 1 else "is"
    pronoun = "them" if len(hidden) > 1 else "it"
    rest = (
        f" {verb} hidden or filtered out in the sheet, and {verb} used all the same. "
        f"To leave {pronoun} out, delete {pronoun}, or copy the visible rows to a new sheet."
    )
    return body.with_remark(note_on_rows(hidden, rest, code="hidden-rows", severity="check"))


def _check_not_side_by_side(names: list[str], body: Grid) -> None:
    """Refuse two tables side by side: blocks of named columns, with an empty column between, of unlike heights."""
    named = np.flatnonzero(_are_named(names))
    block_starts = np.flatnonzero(np.diff(body.columns[named]) > 1) + 1
    blocks = [block for block in np.split(named, block_starts) if len(block) > 1]
    for left, right in pairwise(blocks):
        short, tall = sorted([_height(body, left), _height(body, right)])
        starts_with_words = not body.is_numeric_column[right[0]]
        if 0 < short < tall and (short <= tall / 2 or starts_with_words):
            raise TableError(
                f"{body.name} holds several tables side by side: another starts at column "
                f"{column_letters(body.columns[right[0]])}. {_ONE_TABLE} If it is one table, delete the empty column."
            )


def _with_lines_checked(names: list[str], body: Grid, header_fields: int) -> Grid:
    """Refuse lines of a text file whose cells cannot be told apart, and note those that end early."""
    field_counts = body.field_counts
    assert field_counts is not None
    too_long = body.filled[:, body.columns >= header_fields].any(axis=1)
    if too_long.any():
        row = int(np.argmax(too_long))
        raise TableError(
            f"{body.name}, row {body.rows[row]} has {field_counts[row]} cells, but the header has {header_fields}. "
            f"Name every column, and put quotes around any number or text that contains {body.delimiter!r}."
        )
    last_named_column = body.columns[_are_named(names)].max()
    too_short = field_counts <= last_named_column
    if not too_short.any():
        return body
    if body.ends_mid_line and not too_short[:-1].any():
        raise TableError(
            f"{body.name} seems cut off: its last row, {body.rows[-1]}, has {count(field_counts[-1], 'cell')} "
            f"and the header has {header_fields}. Save or copy the file again, or complete that row."
        )
    rest = ": fewer cells than the header; the last are read as empty."
    return body.with_remark(note_on_rows(body.rows[too_short], rest, code="short-rows"))


def _without_stray_cells(names: list[str], body: Grid) -> tuple[list[str], Grid]:
    """Drop stray cells beside the table. A well-filled column without a header is kept, named by its letter."""
    is_named = _are_named(names)
    is_run = body.filled[:, is_named].sum(axis=1) > 0
    if not is_run.any():
        raise TableError(f"{body.name} has nothing below its column names. Lay it out with {ONE_ROW_PER_RUN}.")
    is_kept = is_named | (body.filled[is_run].mean(axis=0) > 0.5)
    is_stray = ~is_kept & body.filled.any(axis=0)
    if is_stray.any():
        note = _note_on_columns("Stray cells without a header skipped", body.columns[is_stray], code="stray-cells")
        body = body.with_remark(note)
    names = [names[index] or unnamed(body.columns[index]) for index in np.flatnonzero(is_kept)]
    names, body = with_duplicates_renamed(names, body.keep_rows(is_run).keep_columns(is_kept))
    check_distinct(body.name, names)
    return names, body
