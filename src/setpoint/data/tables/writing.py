"""CSV for output: the same in every locale, and safe to open in a spreadsheet."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from setpoint._support.names import plain, printable
from setpoint.data.tables.cells import as_cell

_PIECE = 20_000
_FORMULA = re.compile(r"\s*'*[=+\-@]")
_HARMLESS = re.compile(r"[-+]|[-+](?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
_NEEDS_QUOTES = {".": re.compile(r'[",;|\n]'), ",": re.compile(r'[";|\n]')}
_SEPARATORS = {".": ",", ",": ";"}


def csv_text(frame: pd.DataFrame, decimal: str = ".") -> str:
    """Return the frame without its index. With a decimal comma, semicolons separate the cells.

    Text that a spreadsheet would run gets an apostrophe, which reading removes.
    """
    return "".join(csv_pieces(frame, decimal))


def csv_pieces(frame: pd.DataFrame, decimal: str = ".") -> Iterator[str]:
    """The same a few rows at a time, so that a long table is never in memory as text."""
    separator = _SEPARATORS[decimal]
    yield separator.join(_field(str(name), decimal) for name in frame.columns) + "\n"
    for start in range(0, len(frame), _PIECE):
        columns = [_fields(series, decimal) for _, series in frame.iloc[start : start + _PIECE].items()]
        yield "\n".join(map(separator.join, zip(*columns, strict=True))) + "\n"


def _fields(series: "pd.Series[Any]", decimal: str) -> list[str]:
    """Each distinct value is spelt once."""
    if series.dtype == object:
        # Otherwise True and 1 would count as one value.
        series = series.map(lambda value: as_cell(value) if isinstance(value, bool | np.bool_) else value)
    codes, distinct = pd.factorize(series)
    if series.dtype.kind == "f":
        digits = "%.15g" if getattr(series.dtype, "itemsize", 8) >= 8 else "%.7g"
        numbers = f"{digits} " * len(distinct) % tuple((distinct.to_numpy(dtype=float) + 0.0).tolist())
        spelt = numbers.replace(".", decimal).split()
    else:
        spelt = [_field(value, decimal) for value in distinct.tolist()]
    return np.array([*spelt, ""], dtype=object)[codes].tolist()


def _field(value: object, decimal: str) -> str:
    cell = as_cell(value)
    if not isinstance(cell, str):
        return plain(cell).replace(".", decimal)
    text = printable(cell.replace("\r\n", "\n").replace("\r", "\n").replace("\t", " "))
    if _FORMULA.match(text) and not _HARMLESS.fullmatch(text.replace(decimal, ".")):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES[decimal].search(text) else text
