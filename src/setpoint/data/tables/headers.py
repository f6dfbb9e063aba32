"""Finding the header below any title, and joining a units row or a row of group names to it."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from setpoint._numerics.arrays import Mask
from setpoint._support.names import name_key, quote, split_unit
from setpoint.data.tables.cells import column_letters, is_missing
from setpoint.data.tables.grid import Grid, rows_named
from setpoint.data.tables.units import is_unit, unbracketed
from setpoint.errors import TableError

ONE_ROW_PER_RUN = "one row for each run and one named column for each factor and response"
UNNAMED = re.compile(r"column [A-Z]{1,3}|Unnamed: \d+|.+ \(in column [A-Z]{1,3}\)")
"""The names that are given to columns without a header of their own."""
_TOP_ROWS = 400
_MOST_DETAILS = 40
_LEVEL = re.compile(r"\w{1,12} ?= ?-?[\d.,]+ ?\S{0,8}")
_FULL_WIDTH = str.maketrans("（）［］【】", "()[][]")
_NO_UNIT = re.compile(r"[-–—:/ ]*|units?:?|1", re.IGNORECASE)


def unnamed(index: int) -> str:
    """The name of a column without a header."""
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
    """The names of the columns (empty where there is none) and the rows below them."""
    needed = _usually_filled(grid)
    rows = range(_end_of_details(grid), min(len(grid), _TOP_ROWS))
    top = next((row for row in rows if _starts_table(grid, row, needed)), rows.start)
    names, body = _names(grid, top), grid.keep_rows(slice(top + 1, None))
    _check_is_header(grid, top, body)
    if top:
        body = body.noting(f"{rows_named(grid.rows[:top])} above the header skipped.")
    for _ in range(2):
        if not len(body) or not _continues_header(names, body, needed):
            break
        names, note = _joined(names, _names(body, 0), body.keep_rows(slice(1, None)).numeric)
        body = body.keep_rows(slice(1, None)).noting(f"Row {body.rows[0]} read as {note}.")
    if top and _repeats(names) and grid.filled[top - 1].sum() > 1:
        names = _under_groups(_names(grid, top - 1), names)
    if 2 * len(_twins(names)) > sum(map(bool, names)):
        check_distinct(f"{grid.name}, row {grid.rows[top]}", names)
    return names, body


def with_twins_apart(names: list[str], body: Grid) -> tuple[list[str], Grid]:
    """Name columns that share a header by their letters, so that they are used only when asked for."""
    twins = _twins(names)
    renamed = list(names)
    for index in twins:
        renamed[index] = f"{names[index]} (in {unnamed(int(body.columns[index]))})"
    for name in dict.fromkeys(names[index] for index in twins):
        same = [index for index in twins if names[index] == name]
        if (body.cells[:, same] == body.cells[:, same[:1]]).all():
            renamed[same[0]] = name
            body = body.noting(f"Column {quote(name)} is repeated cell for cell, and the first is used.")
            continue
        text = f"{len(same)} columns are named {quote(name)}, so none of them is taken for a factor."
        levels = len(set(body.cells[:, same[0]].tolist()))
        could_be_factor = 1 < levels <= len(body) / 2 or same[0] < len(names) / 2
        body = body.warning(f"{text} If one is, give it its own name.") if could_be_factor else body.noting(text)
    return renamed, body


def _twins(names: list[str]) -> list[int]:
    times = Counter(names)
    return [index for index, name in enumerate(names) if name and times[name] > 1]


def _names(grid: Grid, row: int) -> list[str]:
    return [text.translate(_FULL_WIDTH) for text in grid.texts(row)]


def _usually_filled(grid: Grid) -> Mask:
    """The columns that the body of the table fills, judged on its fuller rows."""
    filled = grid.filled[:_TOP_ROWS]
    widths = filled.sum(axis=1)
    full = np.sort(widths)[-min(3, len(widths) // 2 + 1)]
    shares = filled[widths > 0.7 * full].mean(axis=0)
    return shares >= min(0.5, shares.max())


def _end_of_details(grid: Grid) -> int:
    """The row after a gap where names stand over numbers, if what is above the gap is no table; else 0."""
    for row in range(1, min(len(grid) - 1, _MOST_DETAILS)):
        if grid.values_in(row - 1)[np.argmax(grid.filled[row - 1])]:
            break
        if grid.rows[row] == grid.rows[row - 1] + 1 or grid.values_in(row).any():
            continue
        names = grid.cells[row, grid.words_in(row) & grid.keep_rows(slice(row + 1, None)).numeric].tolist()
        if len(set(names)) > 1 and not all(map(_looks_like_unit, names)):
            above = grid.keep_rows(slice(row))
            is_table = row > 2 and not above.values_in(0).any() and above.numeric.any()
            return 0 if is_table else row
    return 0


def _starts_table(grid: Grid, row: int, needed: Mask) -> bool:
    filled, texts = grid.filled[row], [text for text in grid.texts(row) if text] or [""]
    is_detail = texts[0].endswith(":") and not texts[-1].endswith(":")
    if is_detail or (texts[0].startswith("# ") and not filled[needed].all()):
        return False
    if filled[needed].mean() > 2 / 3 or (filled.sum() > 1 and filled[needed][1:].all()):
        return True
    if filled.sum() < 2 or row + 1 == len(grid) or grid.values_in(row).any():
        return False
    below = grid.filled[row + 1]
    # Names over values, or the upper half of a header whose lower half leaves gaps.
    is_upper_half = (filled | below)[needed].all() and not below[needed].all()
    over_values = grid.values_in(row + 1)[needed].mean() > 0.5
    return bool(grid.rows[row + 1] == grid.rows[row] + 1 and (is_upper_half or over_values))


def _check_is_header(grid: Grid, top: int, body: Grid) -> None:
    levels = np.array([bool(_LEVEL.fullmatch(text)) for text in grid.texts(top)])
    levels[0] = False
    values, words = grid.values_in(top) | levels, grid.words_in(top) & ~levels
    if not (values & body.numeric).any() or (words & body.numeric).sum() >= min(2, values.sum()):
        return
    place = f"{grid.name}, row {grid.rows[top]}"
    if values.sum() > 1 and not values[0] and values[1:][grid.filled[top, 1:]].all():
        raise TableError(
            f"{place} has numbers where the column names belong, so this is a cross-tab or has no header. "
            f"Lay it out with {ONE_ROW_PER_RUN}."
        )
    raise TableError(f"{place} holds values, and there is no header above it. Add a row that names every column.")


def _continues_header(names: list[str], body: Grid, needed: Mask) -> bool:
    """Whether the first row of the body is still part of the header."""
    texts, values = body.texts(0), body.values_in(0)
    gaps = np.array([not name for name in names]) & needed
    first = int(np.argmax(needed))
    if gaps[first + 1 :].any() and body.filled[0, gaps].all() and texts[first] in ("", names[first]):
        return True
    if any(value and text not in ("1", "1/min", "1/s") for value, text in zip(values, texts, strict=True)):
        return False
    if len(body) == 1:
        return sum(map(bool, texts)) > 1 and all(_looks_like_unit(text) and text[1:] for text in texts if text)
    numeric = body.keep_rows(slice(1, None)).numeric
    recurs = (body.cells[1:_TOP_ROWS] == body.cells[0]).any(axis=0) & body.words_in(0)
    if recurs.any():
        return False
    words = [text for text, keep in zip(texts, body.words_in(0) & numeric, strict=True) if keep]
    if values.any():
        return len(words) > values.sum() and all(map(_looks_like_unit, words))
    is_rule = all(re.fullmatch(":?-{3,}:?", text) for text in texts)
    return is_rule or any(map(_looks_like_unit, words)) or len(set(words)) > 1


def _joined(upper: list[str], lower: list[str], numeric: Mask) -> tuple[list[str], str]:
    lower = ["" if below == above else below for above, below in zip(upper, lower, strict=True)]
    units = [_looks_like_unit(text) for text, keep in zip(lower, numeric, strict=True) if keep and _unit(text)]
    has_groups = _repeats(upper) or any(_unit(below) and not above for above, below in zip(upper, lower, strict=True))
    if (has_groups and not all(units)) or (all(map(_unit, lower)) and units and not any(units)):
        return _under_groups(upper, lower), "the lower half of the header"
    return [_with_unit(name, _unit(text)) for name, text in zip(upper, lower, strict=True)], "units"


def _under_groups(upper: list[str], lower: list[str]) -> list[str]:
    """The lower names, led by their group's name where they would not do alone."""
    names, group, times = [], "", Counter(lower)
    for above, below in zip(upper, lower, strict=True):
        group = above or group
        needs_group = below and (times[below] > 1 or below.isdigit() or below.casefold() in ("mean", "avg", "sd"))
        names.append(f"{group} {below}".strip() if needs_group else below or above)
    return names


def _repeats(names: list[str]) -> bool:
    return len({name for name in names if name}) < sum(map(bool, names))


def _looks_like_unit(text: str) -> bool:
    return unbracketed(text) != text or is_unit(text)


def _unit(text: str) -> str:
    unit = unbracketed(text)
    return "" if is_missing(unit) or _NO_UNIT.fullmatch(unit) else unit


def _with_unit(name: str, unit: str) -> str:
    return f"{name} [{unit}]" if name and unit and name_key(split_unit(name)[1]) != name_key(unit) else name
