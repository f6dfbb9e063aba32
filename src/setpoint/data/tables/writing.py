"""CSV for output: the same in every locale, and safe to open in a spreadsheet."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Vector
from setpoint._support.names import plain, printable
from setpoint.data.tables.cells import as_cell

_ROWS_PER_PIECE = 20_000
"""How many rows are turned into text at a time."""

_FORMULA = re.compile(r"\s*'*[=+\-@]")
"""The start of text that a spreadsheet would run, or would once reading has removed an apostrophe."""

_HARMLESS = re.compile(r"[-+]|[-+](?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
"""Text that starts like a formula, but is only a sign or a number."""

_NEEDS_QUOTES = {".": re.compile(r'[",;|\n]'), ",": re.compile(r'[";|\n]')}
"""For each decimal mark, the characters for which a cell is quoted."""

_SEPARATORS = {".": ",", ",": ";"}
"""What stands between the cells, for each decimal mark."""

_DOUBLE_DIGITS = 15
"""The significant digits that are written of a 64-bit float."""

_SINGLE_DIGITS = 7
"""The significant digits that are written of a 32-bit float."""


def csv_text(frame: pd.DataFrame, decimal: str = ".") -> str:
    """Return the frame without its index. With a decimal comma, semicolons separate the cells.

    Text that a spreadsheet would run gets an apostrophe, which reading removes.
    """
    return "".join(csv_pieces(frame, decimal))


def csv_pieces(frame: pd.DataFrame, decimal: str = ".") -> Iterator[str]:
    """Yield `csv_text` a few rows at a time, so that a long table is never in memory as text."""
    separator = _SEPARATORS[decimal]
    yield separator.join(_field(str(name), decimal) for name in frame.columns) + "\n"
    for start in range(0, len(frame), _ROWS_PER_PIECE):
        piece = frame.iloc[start : start + _ROWS_PER_PIECE]
        columns = [_fields(series, decimal) for _, series in piece.items()]
        lines = map(separator.join, zip(*columns, strict=True))
        yield "\n".join(lines) + "\n"


def _fields(series: "pd.Series[Any]", decimal: str) -> list[str]:
    """Return the text of each cell. Each distinct value is spelt only once."""
    if series.dtype == object:
        # Otherwise True and 1 would count as one value.
        series = series.map(lambda value: as_cell(value) if isinstance(value, bool | np.bool_) else value)
    codes, distinct = pd.factorize(series)
    if series.dtype.kind == "f":
        is_double = getattr(series.dtype, "itemsize", 8) >= 8
        digits = _DOUBLE_DIGITS if is_double else _SINGLE_DIGITS
        spelt = _spell_floats(distinct.to_numpy(dtype=float), digits, decimal)
    else:
        spelt = [_field(value, decimal) for value in distinct.tolist()]
    # The code of an empty cell is -1, which picks the empty string at the end.
    return np.array([*spelt, ""], dtype=object)[codes].tolist()


def _spell_floats(values: Vector, digits: int, decimal: str) -> list[str]:
    """Spell all the values with one format operation, which is much faster than one for each."""
    template = f"%.{digits}g " * len(values)
    without_negative_zero = values + 0.0
    text = template % tuple(without_negative_zero.tolist())
    return text.replace(".", decimal).split()


def _field(value: object, decimal: str) -> str:
    cell = as_cell(value)
    if not isinstance(cell, str):
        return plain(cell).replace(".", decimal)
    text = printable(cell.replace("\r\n", "\n").replace("\r", "\n").replace("\t", " "))
    if _FORMULA.match(text) and not _HARMLESS.fullmatch(text.replace(decimal, ".")):
        text = "'" + text
    if _NEEDS_QUOTES[decimal].search(text):
        return '"' + text.replace('"', '""') + '"'
    return text
