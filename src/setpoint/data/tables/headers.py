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

_LEVEL = re.compile(r"\w{1,12} ?= ?-?[\d.,]+ ?\S{0,8}")
"""A heading of a cross-tab, such as `T = 200 °C`."""

_ASCII_BRACKETS = str.maketrans("（）［］【】", "()[][]")
"""The brackets of Chinese and Japanese, as those in which a unit is looked for."""

_NO_UNIT = re.compile(r"[-–—:/ ]*|units?:?|1", re.IGNORECASE)
"""What a row of units has under a column without one."""

_UNITS_LIKE_NUMBERS = ("1", "1/min", "1/s")
"""Units that could be taken for values."""

_MARKDOWN_RULE = re.compile(":?-{3,}:?")
"""A cell of the line below the header of a Markdown table."""


def unnamed(index: int) -> str:
    """Return the name of a column without a header, such as `column D`."""
    return f"column {column_letters(index)}"


def check_distinct(place: str, names: Sequence[str]) -> None:
    """Refuse two columns of one name."""
    for name, times in Counter(names).items():
        if name and times > 1:
            raise TableError(
                f"{place}: {times} columns are named {quote(name)}. Give each column its own name; "
                "if these are several tables side by side, put each on its own sheet."
            )


def split_header(grid: Grid) -> tuple[list[str], Grid]:
    """Return the names of the columns, empty where there is none, and the rows below them."""
    usually_filled = _usually_filled(grid)
    candidates = range(_end_of_details(grid), min(len(grid), _TOP_ROWS))
    top = next((row for row in candidates if _starts_table(grid, row, usually_filled)), candidates.start)
    names = _names(grid, top)
    body = grid.below(top)
    _check_is_header(grid, top, body)
    if top:
        body = body.with_remark(note_on_rows(grid.rows[:top], " above the header skipped.", code="title-rows"))
    for _ in range(_MOST_FURTHER_HEADER_ROWS):
        if not len(body) or not _continues_header(names, body, usually_filled):
            break
        names, body = _with_next_row_joined(names, body)
    if top and _has_twins(names) and grid.filled[top - 1].sum() > 1:
        names = _under_groups(_names(grid, top - 1), names)
    are_mostly_twins = 2 * len(_twins(names)) > sum(map(bool, names))
    if are_mostly_twins:
        check_distinct(f"{grid.name}, row {grid.rows[top]}", names)
    return names, body


def with_twins_apart(names: list[str], body: Grid) -> tuple[list[str], Grid]:
    """Name columns that share a header by their letters, so that they are used only when asked for."""
    twins = _twins(names)
    renamed = list(names)
    for index in twins:
        renamed[index] = f"{names[index]} (in {unnamed(int(body.columns[index]))})"
    for name in dict.fromkeys(names[index] for index in twins):
        namesakes = [index for index in twins if names[index] == name]
        first = namesakes[0]
        if (body.cells[:, namesakes] == body.cells[:, [first]]).all():
            renamed[first] = name
            text = f"Column {quote(name)} is repeated cell for cell, and the first is used."
            body = body.with_remark(Note(text, code="repeated-column", column=name))
            continue
        text = f"{len(namesakes)} columns are named {quote(name)}, so none of them is taken for a factor."
        levels = len(set(body.cells[:, first].tolist()))
        could_be_factor = 1 < levels <= len(body) / 2 or first < len(names) / 2
        if could_be_factor:
            remark = Note(text, " If one is, give it its own name.", code="same-name", severity="check", column=name)
        else:
            remark = Note(text, code="same-name", column=name)
        body = body.with_remark(remark)
    return renamed, body


def _twins(names: list[str]) -> list[int]:
    """Return the positions of the columns that share their name with another."""
    times = Counter(names)
    return [index for index, name in enumerate(names) if name and times[name] > 1]


def _has_twins(names: list[str]) -> bool:
    return bool(_twins(names))


def _names(grid: Grid, row: int) -> list[str]:
    return [text.translate(_ASCII_BRACKETS) for text in grid.texts(row)]


# Where the header is


def _usually_filled(grid: Grid) -> Mask:
    """Return the columns that the body of the table fills, judged on its fuller rows."""
    filled = grid.filled[:_TOP_ROWS]
    widths = filled.sum(axis=1)
    # The third widest row sets the standard, so that a stray wide one or two do not.
    rank = min(3, len(widths) // 2 + 1)
    full_width = np.sort(widths)[-rank]
    shares = filled[widths > 0.7 * full_width].mean(axis=0)
    return shares >= min(0.5, shares.max())


def _end_of_details(grid: Grid) -> int:
    """Return the row after a gap where names stand over numbers, if what is above the gap is no table; else 0."""
    for row in range(1, min(len(grid) - 1, _MOST_DETAIL_ROWS)):
        follows_run = grid.values_in(row - 1)[grid.first_filled(row - 1)]
        if follows_run:
            break
        if not grid.follows_gap(row) or grid.values_in(row).any():
            continue
        names = grid.cells[row, grid.words_in(row) & grid.below(row).numeric].tolist()
        if len(set(names)) > 1 and not all(map(_looks_like_unit, names)):
            above = grid.above(row)
            is_table = row > 2 and not above.values_in(0).any() and above.numeric.any()
            return 0 if is_table else row
    return 0


def _starts_table(grid: Grid, row: int, usually_filled: Mask) -> bool:
    filled = grid.filled[row]
    expected_cells = filled[usually_filled]
    texts = [text for text in grid.texts(row) if text] or [""]
    is_detail = texts[0].endswith(":") and not texts[-1].endswith(":")
    is_comment = texts[0].startswith("# ") and not expected_cells.all()
    if is_detail or is_comment:
        return False
    lacks_only_first = filled.sum() > 1 and expected_cells[1:].all()
    if expected_cells.mean() > 2 / 3 or lacks_only_first:
        return True

    # A sparser row must be names over values, or the upper half of a header whose lower half leaves gaps.
    is_last = row + 1 == len(grid)
    if filled.sum() < 2 or is_last or grid.values_in(row).any() or grid.follows_gap(row + 1):
        return False
    cells_below = grid.filled[row + 1, usually_filled]
    is_upper_half = (expected_cells | cells_below).all() and not cells_below.all()
    is_over_values = grid.values_in(row + 1)[usually_filled].mean() > 0.5
    return bool(is_upper_half or is_over_values)


def _check_is_header(grid: Grid, top: int, body: Grid) -> None:
    """Refuse a first row that has values, rather than names, over the columns of numbers."""
    is_level = np.array([bool(_LEVEL.fullmatch(text)) for text in grid.texts(top)])
    is_level[0] = False
    is_value = grid.values_in(top) | is_level
    is_word = grid.words_in(top) & ~is_level
    has_value_over_numbers = (is_value & body.numeric).any()
    names_over_numbers = (is_word & body.numeric).sum()
    if not has_value_over_numbers or names_over_numbers >= min(2, is_value.sum()):
        return
    place = f"{grid.name}, row {grid.rows[top]}"
    is_cross_tab = is_value.sum() > 1 and not is_value[0] and is_value[1:][grid.filled[top, 1:]].all()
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
    values = list(compress(texts, body.values_in(0)))
    if any(value not in _UNITS_LIKE_NUMBERS for value in values):
        return False
    if len(body) == 1:
        filled = [text for text in texts if text]
        return len(filled) > 1 and all(_looks_like_unit(text) and len(text) > 1 for text in filled)
    is_word = body.words_in(0)
    recurs_below = (body.cells[1:_TOP_ROWS] == body.cells[0]).any(axis=0)
    if (recurs_below & is_word).any():
        return False
    words_over_numbers = list(compress(texts, is_word & body.below(0).numeric))
    if values:
        return len(words_over_numbers) > len(values) and all(map(_looks_like_unit, words_over_numbers))
    is_rule = all(map(_MARKDOWN_RULE.fullmatch, texts))
    return is_rule or any(map(_looks_like_unit, words_over_numbers)) or len(set(words_over_numbers)) > 1


def _fills_gaps_in_header(names: list[str], body: Grid, usually_filled: Mask) -> bool:
    """Return whether the first row of the body names the columns that have no name yet, as under merged cells."""
    gaps = np.array([not name for name in names]) & usually_filled
    first = int(np.argmax(usually_filled))
    starts_no_run = body.texts(0)[first] in ("", names[first])
    return bool(gaps[first + 1 :].any() and body.filled[0, gaps].all() and starts_no_run)


def _with_next_row_joined(upper: list[str], body: Grid) -> tuple[list[str], Grid]:
    """Return the names with the first row of the body joined to them, and the rest of the body."""
    rest = body.below(0)
    # A cell that is merged over both rows shows its text in each.
    lower = ["" if below == above else below for above, below in zip(upper, _names(body, 0), strict=True)]
    if _are_names_in_groups(upper, lower, rest.numeric):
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
    if (_has_twins(upper) or fills_gap) and not all(like_units):
        return True
    return all(map(_unit, lower)) and bool(like_units) and not any(like_units)


def _under_groups(upper: list[str], lower: list[str]) -> list[str]:
    """Return the lower names, led by their group's name where they would not do alone."""
    times = Counter(lower)
    names = []
    group = ""
    for above, below in zip(upper, lower, strict=True):
        group = above or group
        if not below:
            names.append(above)
        elif times[below] > 1 or below.isdigit() or below.casefold() in ("mean", "avg", "sd"):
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
