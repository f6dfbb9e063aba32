"""The cells of a column as numbers. Each is read twice: with a decimal point, and with a decimal comma.

`_read_cell` says what a cell means, by the grammar in `_support/numerals.py`. A long log would take seconds that way,
so the two commonest kinds of column are read as whole arrays: a workbook's own numbers, and *bare* numerals,
which have only digits, signs, marks and an exponent.
"""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Labels, Mask, Vector
from setpoint._support.numerals import in_ascii, numeral_value
from setpoint.data.tables.cells import Cell, Cells, PercentCell, is_missing, text_of
from setpoint.data.tables.units import split_quantity

_ACCOUNTING_NEGATIVE = re.compile(r"\(([\d., ']+)\)|([\d., ']+)-|- ([\d., ']+)")
"""A negative number written as `(12)`, `12-` or `- 12`."""

_NOT_BARE = re.compile(r"[^0-9.,eE+\-\n]")
"""A character that a bare numeral does not have."""

_SURELY_DECIMAL = re.compile(r"^(?![-+]?[1-9]\d{0,2}\.\d{3}$).*\.", re.MULTILINE)
"""A line with a point that cannot be grouping thousands."""

_COMMON_GAPS = frozenset({"NA", "na", "N/A", "n/a", "NaN", "nan", "?", "#N/A", "#DIV/0!", "NULL", "null"})
"""The words for no value that do not keep a column from being read as a whole array."""

_DIGIT = re.compile(r"\d")

_SAMPLE_CELLS = 100
"""How many of a column's first cells are searched for a float, to choose the fast way of reading it."""


@dataclass(frozen=True)
class NumberReadings:
    """A column's cells as numbers under each decimal mark, NaN where a cell is no number under that mark.

    Attributes:
        point: The values if the decimal mark is a point.
        comma: The values if it is a comma.
        missing: Which cells are empty, or say that there is no value.
        units: The unit typed beside each number, or the empty string.
    """

    point: Vector
    comma: Vector
    missing: Mask
    units: Labels

    @property
    def numeric(self) -> Mask:
        """For each cell, whether it is a number under at least one decimal mark."""
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @property
    def is_other_text(self) -> Mask:
        """For each cell, whether it holds something that is neither a number nor a sign for "missing"."""
        return ~self.numeric & ~self.missing

    @property
    def ambiguous(self) -> Mask:
        """For each cell, whether it is a different number under each decimal mark, as `1,286` is."""
        return (self.point < self.comma) | (self.point > self.comma)

    @property
    def marks(self) -> set[str]:
        """The decimal marks that some cell proves to be in use."""
        fits_point = ~np.isnan(self.point)
        fits_comma = ~np.isnan(self.comma)
        marks = set()
        if (fits_point & ~fits_comma).any():
            marks.add(".")
        if (fits_comma & ~fits_point).any():
            marks.add(",")
        return marks


class _CellReading(NamedTuple):
    """One row of `NumberReadings`."""

    point: float
    comma: float
    missing: bool = False
    unit: str = ""


def read_numerals(cells: Cells) -> NumberReadings:
    """Return both readings of every cell."""
    if cells.dtype != object:
        return _read_floats(cells)
    starts_with_floats = any(isinstance(cell, float) for cell in cells[:_SAMPLE_CELLS])
    whole_array = _read_workbook_numbers(cells) if starts_with_floats else _read_bare_digits(cells)
    return whole_array or _read_each(cells)


def is_numeral(cell: Cell) -> bool:
    """Return whether the cell reads as a number, with or without a unit."""
    reading = _read_cell(cell)
    return not (math.isnan(reading.point) and math.isnan(reading.comma))


def distinct_cells(cells: list[Cell]) -> tuple[Indices, list[Cell]]:
    """Return the position of each cell among the distinct cells, and the distinct cells in order of appearance."""
    positions: dict[Cell, int] = {}
    codes = np.array([positions.setdefault(cell, len(positions)) for cell in cells], dtype=int)
    return codes, list(positions)


def _read_cell(cell: Cell) -> _CellReading:
    if not isinstance(cell, str):
        value = cell if math.isfinite(cell) else math.nan
        return _CellReading(value, value, missing=math.isnan(cell))
    if isinstance(cell, PercentCell):
        shown = float(cell.removesuffix("%"))
        return _CellReading(shown, shown, unit="%")
    if cell[-1:].isdigit() and not _NOT_BARE.search(cell):
        return _CellReading(numeral_value(cell, "."), numeral_value(cell, ","))
    text = text_of(cell)
    if is_missing(text):
        return _CellReading(math.nan, math.nan, missing=True)
    if not _DIGIT.search(text):
        return _CellReading(math.nan, math.nan)
    numeral, unit = split_quantity(in_ascii(text))
    if negative := _ACCOUNTING_NEGATIVE.fullmatch(numeral):
        numeral = "-" + "".join(negative.groups("")).strip()
    return _CellReading(numeral_value(numeral, "."), numeral_value(numeral, ","), unit=unit)


def _read_each(cells: Cells) -> NumberReadings:
    codes, distinct = distinct_cells(cells.tolist())
    readings = [_read_cell(cell) for cell in distinct]
    return NumberReadings(
        point=np.array([reading.point for reading in readings], dtype=float)[codes],
        comma=np.array([reading.comma for reading in readings], dtype=float)[codes],
        missing=np.array([reading.missing for reading in readings], dtype=bool)[codes],
        units=np.array([reading.unit for reading in readings], dtype=object)[codes],
    )


def _read_floats(values: Vector) -> NumberReadings:
    finite = np.where(np.isfinite(values), values, np.nan)
    return NumberReadings(point=finite, comma=finite, missing=np.isnan(values), units=_no_units(len(values)))


def _read_workbook_numbers(cells: Cells) -> NumberReadings | None:
    """Read a column of floats and empty cells. Return None if it holds any text."""
    if any(cell for cell in cells.tolist() if isinstance(cell, str)):
        return None
    return _read_floats(np.where(cells == "", np.nan, cells).astype(float))


def _read_bare_digits(cells: Cells) -> NumberReadings | None:
    """Read a column of bare numerals with one kind of mark, as one text of many lines. Return None for any other."""
    texts = cells.tolist()
    try:
        lines = "\n".join(texts)
    except TypeError:  # there is a float further down the column
        return None
    if not _is_bare(lines):
        texts = ["" if text in _COMMON_GAPS else text for text in texts]
        lines = "\n".join(texts)
    has_commas = "," in lines
    has_line_for_each_cell = lines.count("\n") == len(texts) - 1
    if not _is_bare(lines) or not has_line_for_each_cell or (has_commas and "." in lines):
        return None
    if has_commas:
        lines = lines.replace(",", ".")
        texts = lines.split("\n")
    try:
        as_decimals = np.array([float(text) if text else math.nan for text in texts])
    except ValueError:
        return None
    missing = np.isnan(as_decimals)
    as_decimals[np.isinf(as_decimals)] = np.nan
    as_thousands = _with_mark_as_thousands(as_decimals, texts, lines)
    if has_commas:
        return NumberReadings(point=as_thousands, comma=as_decimals, missing=missing, units=_no_units(len(cells)))
    return NumberReadings(point=as_decimals, comma=as_thousands, missing=missing, units=_no_units(len(cells)))


def _with_mark_as_thousands(as_decimals: Vector, texts: list[str], lines: str) -> Vector:
    """Return the values if each point groups thousands. They are all NaN if some point cannot."""
    if "." not in lines:
        return as_decimals
    if _SURELY_DECIMAL.search(lines):
        return np.full(len(texts), np.nan)
    has_mark = np.array(["." in text for text in texts])
    values = as_decimals.copy()
    values[has_mark] = np.round(1000 * as_decimals[has_mark])
    return values


def _is_bare(lines: str) -> bool:
    """Return whether `_NOT_BARE` would find nothing. Deleting the bytes is many times faster on a long text."""
    return lines.isascii() and not lines.encode().translate(None, b"0123456789.,eE+-\n")


def _no_units(size: int) -> Labels:
    return np.broadcast_to(np.array("", dtype=object), size)
