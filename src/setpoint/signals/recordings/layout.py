"""Where the samples of a text export start, and how its lines split into columns."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import product

from setpoint._support.names import quote, split_unit
from setpoint.signals.recordings.recording import RecordingError

# The kinds of cell. A line's shape is the kinds of its cells, so `10:00:01;0.5;0.7` has the shape "cnn".
NUMBER = "n"
CLOCK = "c"
WORDS = "w"
EMPTY = "e"
GARBLED = "?"

# A recording has at least this many lines.
_FEWEST_LINES = 8

# The shape of the samples is taken from this many of the last lines.
_LINES_FOR_SHAPE = 15

# The samples have begun where this many lines of that shape follow each other.
_REGULAR_LINES = 4

# This many of the last lines are searched for a sign of decimal commas.
_LINES_FOR_DECIMAL_MARK = 200

# A message quotes at most this many characters of a line.
_LONGEST_QUOTE = 40

# A whole number of up to this many digits may be a column's name.
_MOST_DIGITS_IN_NAME = 2

# What a cell of each kind looks like. A number depends on the decimal mark, and a date counts as words.
_NUMBERS = {
    mark: re.compile(rf"[-+]?(?:(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE | re.ASCII)
    for mark in ".,"
}
_CLOCK = re.compile(r"(\d{4}-\d\d-\d\d[ T])?\d\d?:\d\d:\d\d([.,]\d+)?Z?")
_WORDS = re.compile(r"[^\W\d][^\t;,]*|\d{1,4}([-/.])\d\d?\1\d{2,4}( \d\d?:[\d:.,]+)?")

_TEXT_LINE_START = re.compile(r'"?(?!nan|inf)[^\W\d]|[*#%]', re.IGNORECASE)
"""The start of a line that begins with a word or is a comment."""

_UNIT = re.compile(r"\[.*\]|\(.*\)|[mµμuk]?(s|sec|N.?c?m|N|V|Volts?|A|W|g|G|Pa|m|m/s.*|Hz)|rpm|bar|pC|lbf|-|%|°C|")
"""A cell in a line of units. It may be empty."""

_REMARK = re.compile(r"[:=]$|sampl\w{0,9}[ _]?(rate|freq|interval)|scan[ _]?rate|^(fs|dt|delta.?[xt])$", re.IGNORECASE)
"""The first cell of a line that states something, and so holds neither names nor samples."""


@dataclass(frozen=True)
class TextLayout:
    """One way to read a text as a table.

    Attributes:
        separator: What stands between cells, or None for spaces.
        decimal: The decimal mark.
        shape: The kinds of the cells in a line of samples.
        start: The index of the first such line.
        names: The headers of the columns, if the text has any.
    """

    separator: str | None
    decimal: str
    shape: str = ""
    start: int = 0
    names: list[str] | None = None

    @property
    def width(self) -> int:
        """The number of columns, without empty ones at the end."""
        return len(self.shape.rstrip(EMPTY))

    def cells(self, line: str) -> list[str]:
        """Split a line into cells."""
        line = line.strip(" ") if self.separator else " ".join(line.split())
        return [cell.strip() for cell in next(csv.reader([line], delimiter=self.separator or " "), [])]

    def shape_of(self, line: str) -> str:
        """Return the kinds of a line's cells."""
        return "".join(self._kind_of(cell) for cell in self.cells(line))

    def _kind_of(self, cell: str) -> str:
        if _NUMBERS[self.decimal].fullmatch(cell):
            return NUMBER
        if _CLOCK.fullmatch(cell):
            return CLOCK
        if _WORDS.fullmatch(cell):
            return WORDS
        return GARBLED if cell else EMPTY


def layout_of(lines: list[str]) -> TextLayout:
    """Choose how to split the lines into cells.

    Of the ways that garble no cell, one that finds column names is preferred. So the header decides whether `1,5` is
    one number or two.
    """
    filled = {index: line for index, line in enumerate(lines) if line.strip(" \t;,")}
    if len(filled) < _FEWEST_LINES:
        raise RecordingError("is empty" if len(filled) < 2 else f"has only {len(filled)} lines")
    texts = list(filled.values())
    # The last lines may fall in a header that is repeated between the samples.
    without_text = [line for line in texts if not _TEXT_LINE_START.match(line)]
    likely_samples = without_text if len(without_text) > len(texts) / 2 else texts
    layouts = [
        _with_start_and_names(layout, filled) for layout in _workable_layouts(likely_samples[-_LINES_FOR_SHAPE:])
    ]

    # No second column starts with a zero as in `1,05`, so there the comma is the decimal mark.
    has_decimal_commas = any(re.fullmatch(r"-?\d+,0\d+", line.strip()) for line in texts[-_LINES_FOR_DECIMAL_MARK:])

    def demerits(layout: TextLayout) -> tuple[bool, bool]:
        return layout.names is None, has_decimal_commas and layout.separator == ","

    return min(layouts, key=demerits)


def _workable_layouts(samples: list[str]) -> list[TextLayout]:
    """Return the ways to split these lines that yield numbers and no garbled cell. There is at least one."""
    typical = samples[len(samples) // 2]
    layouts = []
    for separator, decimal in product(("\t", ";", ",", None), ".,"):
        if separator == decimal and '","' not in typical:  # a comma can be both only if cells are quoted
            continue
        if separator is not None and separator not in typical:
            continue
        shapes = Counter(TextLayout(separator, decimal).shape_of(line) for line in samples)
        commonest = max(shapes, key=shapes.__getitem__)
        if NUMBER in commonest:
            layouts.append(TextLayout(separator, decimal, commonest))
    if not layouts:
        raise RecordingError(f"has no rows of plain numbers, but lines such as {quote(typical[:_LONGEST_QUOTE])}")
    ungarbled = [layout for layout in layouts if GARBLED not in layout.shape]
    if not ungarbled:
        best = max(layouts, key=lambda layout: layout.shape.count(NUMBER) / len(layout.shape))
        line = next(line for line in samples if best.shape_of(line) == best.shape)
        cell = best.cells(line)[best.shape.index(GARBLED)]
        raise RecordingError(f"has cells such as {quote(cell)}, not plain numbers")
    return ungarbled


def _with_start_and_names(layout: TextLayout, filled: dict[int, str]) -> TextLayout:
    """Find the first line of samples, and the names above it. `filled` has the lines that are not blank, by index.

    The samples start with several lines of the layout's shape, or with any irregular lines of samples just above those.
    """
    lines = list(filled.values())
    first = _first_regular_line(layout, lines)
    while first > 0 and _holds_samples(layout, lines[first - 1]):
        first -= 1
    placed = replace(layout, start=list(filled)[first], names=_names(layout, lines[:first]))
    if placed.names is None:
        return _from_earlier_header(layout, filled, first) or placed
    return placed


def _first_regular_line(layout: TextLayout, lines: list[str]) -> int:
    streak = 0
    for index, line in enumerate(lines):
        streak = streak + 1 if layout.shape_of(line) == layout.shape else 0
        if streak == _REGULAR_LINES:
            return index + 1 - streak
    return len(lines) - _FEWEST_LINES  # no lines are regular, so the caller works back from near the end


def _from_earlier_header(layout: TextLayout, filled: dict[int, str], first: int) -> TextLayout | None:
    """Look for the header above irregular first rows, and believe it only if it names the longest of them.

    Rows differ in length where a slower channel has no sample, and a remark may interrupt them.
    """
    lines = list(filled.values())
    shapes = [layout.shape_of(line) for line in lines]
    are_numbers = [NUMBER in shape and set(shape) <= {NUMBER, CLOCK, EMPTY} for shape in shapes]
    while first > 0:
        is_interruption = first > 1 and shapes[first - 2] == layout.shape
        if not are_numbers[first - 1] and not is_interruption:
            break
        first -= 1
    width = max((len(shapes[index]) for index in range(first, len(lines)) if are_numbers[index]), default=0)
    wider = replace(layout, shape=layout.shape.ljust(width, EMPTY))
    names = _names(wider, lines[:first])
    if names is None or len(names) < width:
        return None
    return replace(wider, start=list(filled)[first], names=names)


def _holds_samples(layout: TextLayout, line: str) -> bool:
    """Tell a line of samples from one of names. Names may be small whole numbers, as in `time,1,2`, but no others."""
    shape = layout.shape_of(line)
    if shape == layout.shape:
        return True
    cells = layout.cells(line)
    numbers = [cell for cell, kind in zip(cells, shape, strict=True) if kind == NUMBER]
    has_measurement = any(not cell.isdecimal() or len(cell) > _MOST_DIGITS_IN_NAME for cell in numbers)
    return len(shape) >= layout.width and has_measurement and not _REMARK.search(cells[0])


def _names(layout: TextLayout, preamble: list[str]) -> list[str] | None:
    """Return the headers: the preamble's last line if it has as many cells, or the one above a line of units."""
    rows = [layout.cells(line.lstrip("#% ")) for line in preamble[-2:]]
    if layout.width == 1 and layout.separator is None:  # the name of a lone column may have spaces
        rows = [[" ".join(row)] for row in rows]
    if len(rows) == 2 and _can_be_names(layout, rows[0]) and _are_units(rows[1]):
        return _with_units(rows[0], rows[1])
    if rows and _can_be_names(layout, rows[-1]):
        return rows[-1]
    return None


def _can_be_names(layout: TextLayout, row: list[str]) -> bool:
    surplus = {cell.lower() for cell in row[len(layout.shape) :]}
    fits = len(row) >= max(layout.width, 1) and surplus <= {"", "comment"}  # LabVIEW names a column that is not there
    return fits and not _REMARK.search(row[0])


def _are_units(row: list[str]) -> bool:
    return sum(bool(_UNIT.fullmatch(cell)) for cell in row) >= len(row) / 2


def _with_units(names: list[str], units: list[str]) -> list[str]:
    headers = []
    for position, name in enumerate(names):
        unit = units[position].strip("[]()") if position < len(units) else ""
        headers.append(f"{split_unit(name)[0]} [{unit}]" if unit else name)
    return headers
