"""Numbers as people spell them. Each cell is read twice: with a decimal point, and with a decimal comma."""

import math
import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Labels, Mask, Vector
from setpoint.data.tables.cells import Cell, Cells, PercentCell, is_missing, text_of
from setpoint.data.tables.units import split_quantity

_SIGNS = str.maketrans({"−": "-", "–": "-", "‐": "-", "’": "'"})
_NEGATIVE = re.compile(r"\(([\d., ']+)\)|([\d., ']+)-|- ([\d., ']+)")
_NOT_PLAIN = re.compile(r"[^0-9.,eE+\-\n]")
_SURELY_DECIMAL = re.compile(r"^(?![-+]?[1-9]\d{0,2}\.\d{3}$).*\.", re.MULTILINE)
_COMMON_GAPS = frozenset({"NA", "na", "N/A", "n/a", "NaN", "nan", "?", "#N/A", "#DIV/0!", "NULL", "null"})
_DIGIT = re.compile(r"\d")


def _grammar(point: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+|[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}})"
    return re.compile(rf"[-+]?(?:{whole}(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][-+]?\d+)?")


_WITH_POINT = _grammar(".", ",")
_WITH_COMMA = _grammar(",", ".")


@dataclass(frozen=True)
class Readings:
    """A column's cells under either convention, NaN where that convention cannot read them."""

    point: Vector
    comma: Vector
    missing: Mask
    units: Labels

    @property
    def numeric(self) -> Mask:
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @property
    def ambiguous(self) -> Mask:
        """Cells such as `1,286`."""
        return (self.point < self.comma) | (self.point > self.comma)

    @property
    def marks(self) -> set[str]:
        """The decimal marks that some cell proves to be in use."""
        point, comma = ~np.isnan(self.point), ~np.isnan(self.comma)
        return {mark for mark, proof in ((".", point & ~comma), (",", comma & ~point)) if proof.any()}


def read_numerals(cells: Cells) -> Readings:
    """Both readings of every cell."""
    if cells.dtype != object:
        finite = np.where(np.isfinite(cells), cells, np.nan)
        return Readings(finite, finite, np.isnan(cells), _no_units(cells))
    try:
        if any(isinstance(cell, float) for cell in cells[:100]):
            return _read_native(cells)
        return _read_plain(cells)
    except (TypeError, ValueError):
        return _read_each(cells)


def is_numeral(cell: Cell) -> bool:
    """Whether the cell reads as a number, with or without a unit."""
    point, comma, _, _ = _read_cell(cell)
    return not (math.isnan(point) and math.isnan(comma))


def _read_native(cells: Cells) -> Readings:
    """The fast way, for a workbook's own numbers and empty cells."""
    if any(cell for cell in cells.tolist() if isinstance(cell, str)):
        raise ValueError("not only numbers")
    return read_numerals(np.where(cells == "", np.nan, cells).astype(float))


def _read_plain(cells: Cells) -> Readings:
    """The fast way, for bare digits with one kind of mark."""
    texts = cells.tolist()
    joined = "\n".join(texts)
    if not _is_plain(joined):
        texts = ["" if text in _COMMON_GAPS else text for text in texts]
        joined = "\n".join(texts)
    mark, other_mark = ",." if "," in joined else ".,"
    if not _is_plain(joined) or other_mark in joined or joined.count("\n") != len(texts) - 1:
        raise ValueError("not plain numerals")
    if mark == ",":
        joined = joined.replace(",", ".")
        texts = joined.split("\n")
    values = np.array([float(text) if text else math.nan for text in texts])
    missing = np.isnan(values)
    values[np.isinf(values)] = np.nan
    if "." not in joined:
        other = values
    elif _SURELY_DECIMAL.search(joined):
        other = np.full(len(cells), np.nan)
    else:
        marked = np.array(["." in text for text in texts])
        other = values.copy()
        other[marked] = np.round(1000 * values[marked])
    point, comma = (values, other) if mark == "." else (other, values)
    return Readings(point, comma, missing, _no_units(cells))


def _is_plain(text: str) -> bool:
    return text.isascii() and not text.encode().translate(None, b"0123456789.,eE+-\n")


def _no_units(cells: Cells) -> Labels:
    return np.broadcast_to(np.array("", dtype=object), len(cells))


def _read_each(cells: Cells) -> Readings:
    distinct: dict[Cell, int] = {}
    codes = np.array([distinct.setdefault(cell, len(distinct)) for cell in cells.tolist()], dtype=int)
    point, comma, missing, units = np.array([_read_cell(cell) for cell in distinct], dtype=object).reshape(-1, 4).T
    return Readings(point.astype(float)[codes], comma.astype(float)[codes], missing.astype(bool)[codes], units[codes])


def _read_cell(cell: Cell) -> tuple[float, float, bool, str]:
    if not isinstance(cell, str):
        value = cell if math.isfinite(cell) else math.nan
        return value, value, math.isnan(cell), ""
    if isinstance(cell, PercentCell):
        shown = float(cell[:-1])
        return shown, shown, False, "%"
    text, unit = cell, ""
    if _NOT_PLAIN.search(text) or not text[-1:].isdigit():
        text = text_of(cell)
        if is_missing(text) or not _DIGIT.search(text):
            return math.nan, math.nan, is_missing(text), ""
        text, unit = _tidy(text)
    return _value(text, _WITH_POINT, ".", ","), _value(text, _WITH_COMMA, ",", "."), False, unit


def _tidy(text: str) -> tuple[str, str]:
    """The numeral in ASCII with its sign in front, and its unit. `10²` is left alone, lest it become 102."""
    if not text.isascii():
        text = "".join(unicodedata.normalize("NFKC", c) if "！" <= c <= "～" else c for c in text).translate(_SIGNS)
    text, unit = split_quantity(text)
    negative = _NEGATIVE.fullmatch(text)
    return ("-" + "".join(negative.groups("")).strip() if negative else text), unit


def _value(text: str, grammar: re.Pattern[str], point: str, thousands: str) -> float:
    if not grammar.fullmatch(text):
        return math.nan
    value = float(text.replace(thousands, "").replace(" ", "").replace("'", "").replace(point, "."))
    return value if math.isfinite(value) else math.nan
