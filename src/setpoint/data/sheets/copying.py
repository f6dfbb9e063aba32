"""Carrying a table's cells into a run sheet, and spelling new values as the table spells its own."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Labels, Vector
from setpoint._support.names import name_key, plain
from setpoint.data.tables.cells import spell_duration, text_of
from setpoint.data.tables.durations import SECONDS_IN, is_duration
from setpoint.data.tables.table import Table
from setpoint.data.tables.units import split_quantity

_BARE_NUMBER = re.compile(r"(?!0\d|\d{16})[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?")
"""A number with nothing around it. Codes such as 007, or of 16 digits or more, would lose digits and do not match."""


@dataclass(frozen=True)
class NumberStyle:
    """How a column spells its numbers: bare, with a unit in each cell, or as durations.

    Attributes:
        prefix: What stands before each number, such as a currency sign.
        suffix: What stands after each number, such as ` mm` or `%`.
        seconds: For durations, the seconds in one of the column's units, such as 60 for minutes. Otherwise 0.
    """

    prefix: str = ""
    suffix: str = ""
    seconds: float = 0

    def spell(self, values: Vector) -> Vector | Labels:
        """Return the values as cells of such a column."""
        is_bare = self == NumberStyle()
        if is_bare:
            return values
        if self.seconds:
            return np.array([spell_duration(value * self.seconds) for value in values.tolist()], dtype=object)
        return np.array([f"{self.prefix}{plain(value)}{self.suffix}" for value in values.tolist()], dtype=object)


def number_style(table: Table, column: str) -> NumberStyle:
    """Return the style that most of the column's numbers have."""
    if table.kind(column) != "number":
        return NumberStyle()
    styles: Counter[NumberStyle] = Counter()
    texts = table.spellings(column)[~np.isnan(table.readable_numbers(column))]
    for text, times in Counter(texts.tolist()).items():
        styles[_style_of(text or "", table.unit(column))] += times
    return max(styles, key=styles.__getitem__, default=NumberStyle())


def _style_of(text: str, column_unit: str) -> NumberStyle:
    if is_duration(text):
        return NumberStyle(seconds=SECONDS_IN.get(name_key(column_unit), 1))
    number, unit = split_quantity(text)
    if not unit:
        return NumberStyle()
    if unit == "%":
        return NumberStyle(suffix="%")
    if text.lstrip("-").startswith(unit):
        return NumberStyle(prefix=unit)
    return NumberStyle(suffix=text.removeprefix(number))


def copy_cells(table: Table, labelled: Collection[str] = ()) -> pd.DataFrame:
    """Return every cell of the table. Bare numbers are numbers, and `2 mm`, `3.4%` or `n/a` stay as they are.

    A decimal comma becomes a point, except in the `labelled` columns, where `0,5 bar` is the name of a level.
    """
    return pd.DataFrame(
        {name: _as_typed(table, name) if name in labelled else _copy_column(table, name) for name in table.columns}
    )


def _as_typed(table: Table, column: str) -> Labels:
    cells = table.cells(column)
    return np.array([text_of(cell) or None for cell in cells.tolist()], dtype=object)


def _copy_column(table: Table, column: str) -> Vector | Labels:
    texts = table.spellings(column)
    words = set(texts.tolist()) - {None}
    if words and words <= {"true", "false"}:
        return np.array([None if text is None else text == "true" for text in texts.tolist()], dtype=object)
    if table.kind(column) not in ("number", "empty"):
        return texts
    values = table.readable_numbers(column).tolist()
    cells = [_copy_cell(text, value) for text, value in zip(texts.tolist(), values, strict=True)]
    return np.array(cells, dtype=object if any(isinstance(cell, str) for cell in cells) else float)


def _copy_cell(text: str | None, value: float) -> float | str:
    """Return one cell of a numeric column, given its `text` and the `value` that it was read as."""
    if text is None:
        return np.nan
    if _BARE_NUMBER.fullmatch(text):
        # `value` may have been rescaled to suit the column, and the copy must show what was typed.
        return value if plain(value) == text else float(text)
    if text.endswith("%") and np.isfinite(value):
        return f"{plain(value)}%"
    return text
