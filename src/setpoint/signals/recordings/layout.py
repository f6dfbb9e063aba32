"""Where the samples of a text export start, and how its lines split into columns."""

import csv
import re
from collections import Counter
from itertools import product
from typing import NamedTuple

from setpoint._support.names import quote, split_unit
from setpoint.signals.recordings.recording import RecordingError

NUMBER, CLOCK, WORDS, EMPTY, GARBLED = "ncwe?"
"""The kinds of cell. A line's shape is the kinds of its cells."""

_ROWS, _LOOKED_AT = 8, 15  # lines: the fewest samples, and the last few, which show the samples' shape
_NUMBERS = {
    mark: re.compile(rf"[-+]?(?:(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE | re.ASCII)
    for mark in ".,"
}
_CLOCK = re.compile(r"(\d{4}-\d\d-\d\d[ T])?\d\d?:\d\d:\d\d([.,]\d+)?Z?")
_WORDS = re.compile(r"[^\W\d][^\t;,]*|\d{1,4}([-/.])\d\d?\1\d{2,4}( \d\d?:[\d:.,]+)?")  # or a date
_LABELLED = re.compile(r'"?(?!nan|inf)[^\W\d]|[*#%]', re.IGNORECASE)
_UNIT = re.compile(r"\[.*\]|\(.*\)|[mµμuk]?(s|sec|N.?c?m|N|V|Volts?|A|W|g|G|Pa|m|m/s.*|Hz)|rpm|bar|pC|lbf|-|%|°C|")
_REMARK = re.compile(r"[:=]$|sampl\w{0,9}[ _]?(rate|freq|interval)|scan[ _]?rate|^(fs|dt|delta.?[xt])$", re.IGNORECASE)


class Layout(NamedTuple):
    separator: str | None  # None for spaces
    decimal: str
    shape: str = ""
    start: int = 0  # the first line of samples
    names: list[str] | None = None

    @property
    def width(self) -> int:
        return len(self.shape.rstrip(EMPTY))

    def cells(self, line: str) -> list[str]:
        line = line.strip(" ") if self.separator else " ".join(line.split())
        return [cell.strip() for cell in next(csv.reader([line], delimiter=self.separator or " "), [])]

    def shape_of(self, line: str) -> str:
        known = (_NUMBERS[self.decimal], NUMBER), (_CLOCK, CLOCK), (_WORDS, WORDS)
        return "".join(
            next((kind for pattern, kind in known if pattern.fullmatch(cell)), GARBLED if cell else EMPTY)
            for cell in self.cells(line)
        )


def layout_of(lines: list[str]) -> Layout:
    """Of the ways to split lines, that which garbles least and has names. So `1,5` is read as its header says."""
    filled = {i: line for i, line in enumerate(lines) if line.strip(" \t;,")}
    if len(filled) < _ROWS:
        raise RecordingError("is empty" if len(filled) < 2 else f"has only {len(filled)} lines")
    # The last lines may fall in a header that is repeated between the samples.
    unlabelled = [line for line in filled.values() if not _LABELLED.match(line)]
    likely = unlabelled if len(unlabelled) > len(filled) / 2 else list(filled.values())
    last = likely[-_LOOKED_AT:]
    ways = []
    for separator, decimal in product(("\t", ";", ",", None), ".,"):
        line = last[len(last) // 2]
        if (separator != decimal or '","' in line) and (separator is None or separator in line):
            way = Layout(separator, decimal)
            ways.append(way._replace(shape=Counter(map(way.shape_of, last)).most_common(1)[0][0]))
    if not (ways := [way for way in ways if NUMBER in way.shape]):
        raise RecordingError(f"has no rows of plain numbers, but lines such as {quote(last[len(last) // 2][:40])}")
    if not (sound := [way for way in ways if GARBLED not in way.shape]):
        way = max(ways, key=lambda way: way.shape.count(NUMBER) / len(way.shape))
        line = next(line for line in last if way.shape_of(line) == way.shape)
        raise RecordingError(f"has cells such as {quote(way.cells(line)[way.shape.index(GARBLED)])}, not plain numbers")
    fractions = any(re.fullmatch(r"-?\d+,0\d+", line.strip()) for line in list(filled.values())[-200:])
    placed = [_placed(way, filled) for way in sound]
    return min(placed, key=lambda way: (way.names is None, fractions and way.separator == ","))


def _placed(way: Layout, filled: dict[int, str]) -> Layout:
    """The samples start with several lines of their shape, or with blemished ones just before those."""
    lines, run, first = list(filled.values()), 0, len(filled) - _ROWS
    for i, line in enumerate(lines):
        if (run := run + 1 if way.shape_of(line) == way.shape else 0) == _ROWS // 2:
            first = i + 1 - run
            break
    while first and _holds_samples(way, lines[first - 1]):
        first -= 1
    placed = way._replace(start=list(filled)[first], names=_names(way, lines[:first][-2:]))
    if placed.names is None:
        return _from_earlier_header(way, filled, first) or placed
    return placed


def _from_earlier_header(way: Layout, filled: dict[int, str], first: int) -> Layout | None:
    """Look for the header above irregular first rows, and believe it only if it names the longest of them.

    Rows differ in length where a slower channel has no sample, and a remark may interrupt them.
    """
    lines = list(filled.values())
    shapes = [way.shape_of(line) for line in lines]
    are_numbers = [NUMBER in shape and set(shape) <= {NUMBER, CLOCK, EMPTY} for shape in shapes]
    while first and (are_numbers[first - 1] or (first > 1 and shapes[first - 2] == way.shape)):
        first -= 1
    width = max((len(shapes[i]) for i in range(first, len(lines)) if are_numbers[i]), default=0)
    wider = way._replace(shape=way.shape.ljust(width, EMPTY))
    names = _names(wider, lines[:first][-2:])
    if names is None or len(names) < width:
        return None
    return wider._replace(start=list(filled)[first], names=names)


def _holds_samples(way: Layout, line: str) -> bool:
    """Names may be whole numbers, such as `time,1,2`, but no others."""
    cells, shape = way.cells(line), way.shape_of(line)
    numbers = [cell for cell, kind in zip(cells, shape, strict=True) if kind == NUMBER]
    measured = any(not cell.isdecimal() or len(cell) > 2 for cell in numbers)
    return shape == way.shape or (len(shape) >= way.width and measured and not _REMARK.search(cells[0]))


def _names(way: Layout, above: list[str]) -> list[str] | None:
    """The last line before the samples if it has as many cells, or the one above a line of units."""
    rows, width = [way.cells(line.lstrip("#% ")) for line in above], way.width
    rows = [[" ".join(row)] if width == 1 and way.separator is None else row for row in rows]

    def fits(row: list[str]) -> bool:
        """LabVIEW names a column of comments that is not there."""
        spare = {cell.lower() for cell in row[len(way.shape) :]}
        return len(row) >= max(width, 1) and spare <= {"", "comment"} and not _REMARK.search(row[0])

    if len(rows) == 2 and fits(rows[0]) and 2 * sum(bool(_UNIT.fullmatch(c)) for c in rows[1]) >= len(rows[1]):
        units = [unit.strip("[]()") for unit in rows[1]] + [""] * len(rows[0])
        return [f"{split_unit(name)[0]} [{unit}]" if unit else name for name, unit in zip(rows[0], units, strict=False)]
    return rows[-1] if rows and fits(rows[-1]) else None
