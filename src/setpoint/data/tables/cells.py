"""What one cell holds. A cell is a float or a string; dates, times, percentages and booleans are spelt as strings."""

import datetime
import decimal
import functools
import math
import numbers
import re
import unicodedata
from typing import Any

import numpy as np
from numpy.typing import NDArray

from setpoint._support.names import plain

Cell = str | float
"""One cell. An empty one is the empty string, or NaN."""

Cells = NDArray[Any]
"""An array of cells: of objects, or of floats where a DataFrame's column holds only numbers."""

DASHES = frozenset({"-", "--", "---", "–", "—", "−"})
"""The dashes that people put in a cell that has no value."""

SIGNS = DASHES | {"0", "+", "++"}
"""The signs with which textbooks print the levels of a plan, such as `-`, `0` and `+`."""

UNSAVED_FORMULA = "#UNSAVED!"
"""Stands for a formula that the workbook holds no value for. Spelt like Excel's errors, it counts as missing too."""

_MISSING = DASHES | {"", "?", "??", "na", "n/a", "n.a.", "n.a", "nan", "<na>", "null", ".", "*", "missing", "k.a."}
"""The ways of saying that there is no value, in lower case."""

_ERROR = re.compile(r"#(?:DIV/0!|N/A|NV|NAME\?|[A-ZÄÖÜ¡_]{3,}[!?]|GETTING_DATA)|Err:\d{3}")
"""The errors of Excel, in any language, and of LibreOffice."""

_INVISIBLE = re.compile("[\x00\u200b\u200e\u200f\u2060\ufeff]|\x1b\\[[0-9;]*m")
"""Characters without width, and a terminal's colour codes."""

_GUARDED_FORMULA = re.compile(r"'+[=+\-@]")
"""The start of text that has an apostrophe to keep a spreadsheet from running it."""

_WORD_BOUNDARY = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z][a-z])(?=[A-Z][a-z])")
"""Where a new word starts in CamelCase. `pH` and `kN` stay whole."""

TOO_LONG_FOR_A_FLOAT = 10**15
"""Whole numbers of this size or more have over 15 digits, so as floats they would be printed rounded."""


class PercentCell(str):
    """A workbook's number that is formatted as a percentage. Its text is what the sheet shows, with every digit.

    Attributes:
        fraction: The number that the workbook holds.
    """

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
        """Make a cell that equals the number and remembers the unit."""
        cell = cls(number)
        cell.unit = unit
        return cell


class CellError(Exception):
    """A cell that cannot be read as asked. The table adds the file, the row and the column.

    Attributes:
        row: The cell's position among those that were being read.
    """

    def __init__(self, row: int, complaint: str) -> None:
        super().__init__(complaint)
        self.row = row


def spell_duration(seconds: float) -> str:
    """Spell a number of seconds as `0:01:18`, which has only one reading."""
    whole_seconds, microseconds = divmod(round(abs(seconds) * 1e6), 1_000_000)
    whole_minutes, second = divmod(whole_seconds, 60)
    hours, minute = divmod(whole_minutes, 60)
    sign = "-" if seconds < 0 else ""
    decimals = f".{microseconds:06d}".rstrip("0").rstrip(".")
    return f"{sign}{hours}:{minute:02d}:{second:02d}{decimals}"


def as_cell(value: object) -> Cell:
    """Return a value from a workbook or a frame as a cell. Whole numbers too long for a float keep their digits."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, datetime.timedelta):
        return spell_duration(value.total_seconds())
    if isinstance(value, numbers.Integral) and abs(int(value)) >= TOO_LONG_FOR_A_FLOAT:
        return str(value)
    if isinstance(value, numbers.Real | decimal.Decimal):
        return float(value)
    return str(value).removesuffix(" 00:00:00")


def text_of(cell: Cell) -> str:
    """Return the cell on one line, without stray spaces or the apostrophe that keeps a spreadsheet from running it."""
    if not isinstance(cell, str):
        is_nan = isinstance(cell, float) and math.isnan(cell)
        return "" if is_nan else plain(cell)
    if cell.isalnum() and cell.isascii():
        return cell
    visible = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell))
    text = " ".join(visible.split())
    return text[1:] if _GUARDED_FORMULA.match(text) else text


def is_error(text: str) -> bool:
    """Return whether this is a formula's error, such as `#DIV/0!`."""
    return bool(_ERROR.fullmatch(text))


def is_missing(text: str) -> bool:
    """Return whether this stands for no value, where a number or a date is expected."""
    return text.casefold() in _MISSING or is_error(text)


def column_letters(index: int) -> str:
    """Return `A` for 0, and `AA` for 26."""
    rounds, position = divmod(index, 26)
    last = chr(ord("A") + position)
    return column_letters(rounds - 1) + last if rounds else last


@functools.lru_cache(maxsize=4096)
def column_index(letters: str) -> int:
    """Return 0 for `A`, and 26 for `AA`."""
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def words_of(name: str) -> list[str]:
    """Split a header into words in lower case: `PullTest_2` gives `pull`, `test` and `2`."""
    spaced = _WORD_BOUNDARY.sub(" ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W\d_]+|\d+|#", spaced.casefold())
