"""Finding the header below any title, and joining a units row or a row of group names to it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from setpoint._numerics.arrays import Mask
from setpoint._support.names import name_key, quote, unit_in
from setpoint.data.tables.cells import column_letters, is_missing
from setpoint.data.tables.grid import Grid, note_on_rows
from setpoint.data.tables.units import is_unit, unbracketed
from setpoint.errors import TableError
from setpoint.messages import Note

ONE_ROW_PER_RUN = "one row for each run and one named column for each factor and response"
"""The layout that every table must have, as messages describe it."""

UNNAMED = re.compile(r"column [A-Z]{1,3}|Unnamed: \d+|.+ \(in column [A-Z]{1,3}\)")
"""The names that are given to columns without a header of their own."""

_TOP_ROWS = 400
"""How far down the header is looked for."""

_MOST_DETAIL_ROWS = 40
"""The most rows of details, such as `Operator: Kim`, that are looked through for the gap above the header."""

_MOST_FURTHER_HEADER_ROWS = 2
"""A header may go on in a row of names within groups, and in a row of units."""

_CROSS_TAB_HEADING = re.compile(r"\w{1,12} ?= ?-?[\d.,]+ ?\S{0,8}")
"""A heading of a cross-tab, such as `T = 200 °C`."""

_ASCII_BRACKETS = str.maketrans("（）［］【】", "()[][]")
"""The brackets of Chinese and Japanese, as those in which a unit is looked for."""

_NO_UNIT = re.compile(r"[-–—:/ ]*|units?:?|1", re.IGNORECASE)
"""What a row of units has under a column without one."""

_UNITS_LIKE_NUMBERS = ("1", "1/min", "1/s")
"""Units that could be taken for values."""

_MARKDOWN_RULE = re.compile(":?-{3,}:?")
"""A cell of the line below the header of a Markdown table."""

_WIDTH_RANK = 3
"""The table's width is that of its third widest row, so that one or two stray wide rows do not set it."""

_FULL_ROW = 0.7
"""A row with more than this share of the table's width counts as full."""

_HEADER_SHARE = 2 / 3
"""A row that fills more than this share of the usually filled columns can be the header."""


def unnamed(index: int) -> str:
    """Return the name of a column without a header, such as `column D`."""
    return f"column {column_letters(index)}"


def check_distinct(place: str, names: Sequence[str]) -> None:
    """Refuse two columns of one name."""
    for name, count in Counter(names).items():
        if name and count > 1:
            raise TableError(
                f"{place}: {count} columns are named {quote(name)}. Give each column its own name; "
                "if these are several tables side by side, put each on its own sheet."
            )


def split_header(grid: Grid) -> tuple[list[str], Grid]:
    """Return the names of the columns, empty where there is none, and the rows below them."""
    usually_filled = _usually_filled(grid)
    candidates = range(_row_after_details(grid), min(len(grid), _TOP_ROWS))
    header_row = next((row for row in candidates if _starts_table(grid, row, usually_filled)), candidates.start)
    names = _names(grid, header_row)
    body = grid.below(header_row)
    _check_is_header(grid, header_row, body)
    if header_row:
        body = body.with_remark(note_on_rows(grid.rows[:header_row], " above the header skipped.", code="title-rows"))
    for _ in range(_MOST_FURTHER_HEADER_ROWS):
        if not len(body) or not _continues_header(names, body, usually_filled):
            break
        names, body = _with_next_row_joined(names, body)
    # Repeated names may be told apart by a row of group names just above them.
    if header_row and _has_duplicates(names) and grid.filled[header_row - 1].sum() > 1:
        names = _under_groups(_names(grid, header_row - 1), names)
    are_mostly_duplicates = 2 * len(_duplicate_positions(names)) > sum(map(bool, names))
    if are_mostly_duplicates:
        check_distinct(f"{grid.name}, row {grid.rows[header_row]}", names)
    return names, body


def with_duplicates_renamed(names: list[str], body: Grid) -> tuple[list[str], Grid]:
    """Add its letter to the name of each column that shares its header, so that it is used only when asked for.

    If such columns are equal cell for cell, the first keeps the plain name. The body gets a remark for each name.
    """
    duplicates = _duplicate_positions(names)
    renamed = list(names)
    for index in duplicates:
        renamed[index] = f"{names[index]} (in {unnamed(int(body.columns[index]))})"
    for name in dict.fromkeys(names[index] for index in duplicates):
        namesakes = [index for index in duplicates if names[index] == name]
        first = namesakes[0]
        if (body.cells[:, namesakes] == body.cells[:, [first]]).all():
            renamed[first] = name
            text = f"Column {quote(name)} is repeated cell for cell, and the first is used."
            body = body.with_remark(Note(text, code="repeated-column", column=name))
            continue
        text = f"{len(namesakes)} columns are named {quote(name)}, so none of them is taken for a factor."
        levels = len(set(body.cells[:, first].tolist()))
        # Factors have a few recurring levels, or stand in the left half of the table.
        could_be_factor = 1 < levels <= len(body) / 2 or first < len(names) / 2
        if could_be_factor:
            remark = Note(text, " If one is, give it its own name.", code="same-name", severity="check", column=name)
        else:
            remark = Note(text, code="same-name", column=name)
        body = body.with_remark(remark)
    return renamed, body


def _duplicate_positions(names: list[str]) -> list[int]:
    """Return the positions of the columns that share their name with another."""
    counts = Counter(names)
    return [index for index, name in enumerate(names) if name and counts[name] > 1]


def _has_duplicates(names: list[str]) -> bool:
    return bool(_duplicate_positions(names))


def _names(grid: Grid, row: int) -> list[str]:
    return [text.translate(_ASCII_BRACKETS) for text in grid.texts(row)]


# Where the header is


def _usually_filled(grid: Grid) -> Mask:
    """Return, for each column, whether at least half of the full rows fill it. The best-filled column always counts."""
    filled = grid.filled[:_TOP_ROWS]
    widths = filled.sum(axis=1)
    rank = min(_WIDTH_RANK, len(widths) // 2 + 1)
    full_width = np.sort(widths)[-rank]
    shares = filled[widths > _FULL_ROW * full_width].mean(axis=0)
    return shares >= min(0.5, shares.max())


def _row_after_details(grid: Grid) -> int:
    """Return the row where the table starts below a block of details, such as `Operator: Kim`, or 0 if none does.

    That row follows an empty row, and has names over columns of numbers. If the block above it is itself a table, the
    answer is 0, and `layout` chooses between the two.
    """
    for row in range(1, min(len(grid) - 1, _MOST_DETAIL_ROWS)):
        follows_data = grid.has_value(row - 1)[grid.first_filled(row - 1)]
        if follows_data:  # a row that starts with a value is a run, so the table has begun
            break
        if not grid.follows_gap(row) or grid.has_value(row).any():
            continue
        names = grid.cells[row, grid.has_word(row) & grid.below(row).is_numeric_column].tolist()
        if len(set(names)) > 1 and not all(map(_looks_like_unit, names)):
            above = grid.above(row)
            is_table = row > 2 and not above.has_value(0).any() and above.is_numeric_column.any()
            return 0 if is_table else row
    return 0


def _starts_table(grid: Grid, row: int, usually_filled: Mask) -> bool:
    """Return whether the row could be the header, and is not a title, a comment or a detail above it."""
    filled = grid.filled[row]
    expected_cells = filled[usually_filled]
    texts = [text for text in grid.texts(row) if text] or [""]
    is_detail = texts[0].endswith(":") and not texts[-1].endswith(":")
    is_comment = texts[0].startswith("# ") and not expected_cells.all()
    if is_detail or is_comment:
        return False
    lacks_only_first = filled.sum() > 1 and expected_cells[1:].all()
    if expected_cells.mean() > _HEADER_SHARE or lacks_only_first:
        return True

    # A sparser row must be names over values, or the upper half of a header whose lower half leaves gaps.
    is_last = row + 1 == len(grid)
    if filled.sum() < 2 or is_last or grid.has_value(row).any() or grid.follows_gap(row + 1):
        return False
    cells_below = grid.filled[row + 1, usually_filled]
    is_upper_half = (expected_cells | cells_below).all() and not cells_below.all()
    is_over_values = grid.has_value(row + 1)[usually_filled].mean() > 0.5
    return bool(is_upper_half or is_over_values)


def _check_is_header(grid: Grid, header_row: int, body: Grid) -> None:
    """Refuse a first row that has values, rather than names, over the columns of numbers."""
    is_heading = np.array([bool(_CROSS_TAB_HEADING.fullmatch(text)) for text in grid.texts(header_row)])
    is_heading[0] = False
    is_value = grid.has_value(header_row) | is_heading
    is_word = grid.has_word(header_row) & ~is_heading
    has_value_over_numbers = (is_value & body.is_numeric_column).any()
    names_over_numbers = (is_word & body.is_numeric_column).sum()
    if not has_value_over_numbers or names_over_numbers >= min(2, is_value.sum()):
        return
    place = f"{grid.name}, row {grid.rows[header_row]}"
    is_cross_tab = is_value.sum() > 1 and not is_value[0] and is_value[1:][grid.filled[header_row, 1:]].all()
    if is_cross_tab:
        raise TableError(
            f"{place} has numbers where the column names belong, so this is a cross-tab or has no header. "
            f"Lay it out with {ONE_ROW_PER_RUN}."
        )
    raise TableError(f"{place} holds values, and there is no header above it. Add a row that names every column.")


# A header of several rows


def _continues_header(names: list[str], body: Grid, usually_filled: Mask) -> bool:
    """Return whether the first row of the body is still part of the header."""
    if _fills_gaps_in_header(names, body, usually_filled):
        return True
    texts = body.texts(0)
    # A value makes the row a run, unless it could be a unit such as `1/min`.
    values = list(compress(texts, body.has_value(0)))
    if any(value not in _UNITS_LIKE_NUMBERS for value in values):
        return False
    # With no rows below to compare it with, the row must consist of units.
    if len(body) == 1:
        filled = [text for text in texts if text]
        return len(filled) > 1 and all(_looks_like_unit(text) and len(text) > 1 for text in filled)
    # A word that recurs further down is a level of a category, so the row is a run.
    is_word = body.has_word(0)
    recurs_below = (body.cells[1:_TOP_ROWS] == body.cells[0]).any(axis=0)
    if (recurs_below & is_word).any():
        return False
    # What is left to go by is the words that stand over columns of numbers.
    words_over_numbers = list(compress(texts, is_word & body.below(0).is_numeric_column))
    if values:
        return len(words_over_numbers) > len(values) and all(map(_looks_like_unit, words_over_numbers))
    is_rule = all(map(_MARKDOWN_RULE.fullmatch, texts))
    return is_rule or any(map(_looks_like_unit, words_over_numbers)) or len(set(words_over_numbers)) > 1


def _fills_gaps_in_header(names: list[str], body: Grid, usually_filled: Mask) -> bool:
    """Return whether the first row of the body names the columns that have no name yet, as under merged cells."""
    gaps = np.array([not name for name in names]) & usually_filled
    first = int(np.argmax(usually_filled))
    lacks_start_of_run = body.texts(0)[first] in ("", names[first])
    return bool(gaps[first + 1 :].any() and body.filled[0, gaps].all() and lacks_start_of_run)


def _with_next_row_joined(upper: list[str], body: Grid) -> tuple[list[str], Grid]:
    """Return the names with the first row of the body joined to them, and the rest of the body."""
    rest = body.below(0)
    # A cell that is merged over both rows shows its text in each.
    lower = ["" if below == above else below for above, below in zip(upper, _names(body, 0), strict=True)]
    if _are_names_in_groups(upper, lower, rest.is_numeric_column):
        names = _under_groups(upper, lower)
        note = note_on_rows(body.rows[:1], " read as the lower half of the header.", code="header-row")
    else:
        names = [_with_unit(name, _unit(text)) for name, text in zip(upper, lower, strict=True)]
        note = note_on_rows(body.rows[:1], " read as units.", code="units-row")
    return names, rest.with_remark(note)


def _are_names_in_groups(upper: list[str], lower: list[str], is_numeric: Mask) -> bool:
    """Return whether the lower row holds the names of the columns, rather than their units."""
    like_units = [_looks_like_unit(text) for text in compress(lower, is_numeric) if _unit(text)]
    fills_gap = any(_unit(below) and not above for above, below in zip(upper, lower, strict=True))
    if (_has_duplicates(upper) or fills_gap) and not all(like_units):
        return True
    return all(map(_unit, lower)) and bool(like_units) and not any(like_units)


def _under_groups(upper: list[str], lower: list[str]) -> list[str]:
    """Return the lower names, each led by its group's name if it is repeated, a number or a word such as `mean`.

    A group's name in the upper row holds for the columns to its right, up to the next name.
    """
    counts = Counter(lower)
    names = []
    group = ""
    for above, below in zip(upper, lower, strict=True):
        group = above or group
        if not below:
            names.append(above)
        elif counts[below] > 1 or below.isdigit() or below.casefold() in ("mean", "avg", "sd"):
            names.append(f"{group} {below}".strip())
        else:
            names.append(below)
    return names


def _looks_like_unit(text: str) -> bool:
    is_bracketed = unbracketed(text) != text
    return is_bracketed or is_unit(text)


def _unit(text: str) -> str:
    """Return what a cell in a row of units says, without brackets. It is empty if it says that there is none."""
    unit = unbracketed(text)
    return "" if is_missing(unit) or _NO_UNIT.fullmatch(unit) else unit


def _with_unit(name: str, unit: str) -> str:
    if not name or not unit or name_key(unit_in(name)) == name_key(unit):
        return name
    return f"{name} [{unit}]"
