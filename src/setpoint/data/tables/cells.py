"""What one cell holds. A cell is a float or a string; dates, times, percentages and booleans are spelt as strings."""

import datetime
import decimal
import functools
import numbers
import re
import unicodedata
from typing import Any

import numpy as np
from numpy.typing import NDArray

from setpoint._support.names import plain

Cell = str | float
Cells = NDArray[Any]

DASHES = frozenset({"-", "--", "---", "–", "—", "−"})
SIGNS = DASHES | {"0", "+", "++"}
"""The levels of a plan as textbooks print it."""

_MISSING = DASHES | {"", "?", "??", "na", "n/a", "n.a.", "n.a", "nan", "<na>", "null", ".", "*", "missing", "k.a."}
_ERROR = re.compile(r"#(?:DIV/0!|N/A|NV|NAME\?|[A-ZÄÖÜ¡_]{3,}[!?]|GETTING_DATA)|Err:\d{3}")
_INVISIBLE = re.compile("[\x00\u200b\u200e\u200f\u2060\ufeff]|\x1b\\[[0-9;]*m")
_GUARDED = re.compile(r"'+[=+\-@]")
_EXACT_WHOLE = 10**15

UNSAVED_FORMULA = "#UNSAVED!"
"""Stands for a formula that the workbook holds no value for. It is spelt like an error, and so is no word."""


class PercentCell(str):
    """A workbook's number that is formatted as a percentage. Its text is what the sheet shows, with every digit."""

    fraction: float

    @classmethod
    def of(cls, fraction: float) -> "PercentCell":
        """Make the cell for the number that the workbook holds: `3.4%` for 0.034."""
        cell = cls(f"{plain(100 * fraction)}%")
        cell.fraction = fraction
        return cell


class NumberWithUnit(float):
    """A workbook's number whose format prints a unit after it, as `0.00" kN"` does."""

    unit: str

    @classmethod
    def of(cls, number: float, unit: str) -> "NumberWithUnit":
        cell = cls(number)
        cell.unit = unit
        return cell


def spell_duration(seconds: float) -> str:
    """Spell a number of seconds as `0:01:18`, which has only one reading."""
    whole, microseconds = divmod(round(abs(seconds) * 1e6), 1_000_000)
    sign = "-" if seconds < 0 else ""
    decimals = f".{microseconds:06d}".rstrip("0").rstrip(".")
    return f"{sign}{whole // 3600}:{whole // 60 % 60:02d}:{whole % 60:02d}{decimals}"


def as_cell(value: object) -> Cell:
    """A value from a workbook or a frame as a cell. Whole numbers too long for a float keep their digits."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, datetime.timedelta):
        return spell_duration(value.total_seconds())
    if isinstance(value, numbers.Integral) and abs(int(value)) >= _EXACT_WHOLE:
        return str(value)
    if isinstance(value, numbers.Real | decimal.Decimal):
        return float(value)
    return str(value).removesuffix(" 00:00:00")


def text_of(cell: Cell) -> str:
    """The cell on one line, without stray spaces or the apostrophe that keeps a spreadsheet from running it."""
    if not isinstance(cell, str):
        return "" if cell != cell else plain(cell)
    if cell.isalnum() and cell.isascii():
        return cell
    text = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())
    return text[1:] if _GUARDED.match(text) else text


def is_error(text: str) -> bool:
    """Whether this is a formula's error, such as `#DIV/0!`."""
    return bool(_ERROR.fullmatch(text))


def is_missing(text: str) -> bool:
    """Whether this stands for no value, where a number or a date is expected."""
    return text.casefold() in _MISSING or is_error(text)


def column_letters(index: int) -> str:
    """`A` for 0, `AA` for 26."""
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


@functools.lru_cache(maxsize=4096)
def column_index(letters: str) -> int:
    """Return 0 for `A`, and 26 for `AA`."""
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper()))) - 1


def words_of(name: str) -> list[str]:
    """`PullTest_2` as `["pull", "test", "2"]`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z][a-z])(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W\d_]+|\d+|#", spaced.casefold())


class CellError(Exception):
    """A cell that cannot be read as asked. The table adds the file, the row and the column."""

    def __init__(self, row: int, complaint: str) -> None:
        super().__init__(complaint)
        self.row = row
