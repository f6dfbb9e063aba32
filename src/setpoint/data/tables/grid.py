"""The filled rows and columns of a sheet or a text file, before anything is known about its layout."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from setpoint._numerics.arrays import Indices, Mask
from setpoint.data.tables.cells import Cell, Cells, is_missing, text_of
from setpoint.data.tables.dates import is_date
from setpoint.data.tables.durations import is_duration
from setpoint.data.tables.numerals import is_numeral


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells with their place in the file: rows from 1, columns from 0. An empty cell is the empty string.

    `delimiter` and `fields` (how many each line has) belong to text files.
    """

    name: str
    cells: Cells
    filled: Mask
    rows: Indices
    columns: Indices
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    hidden_rows: tuple[int, ...] = ()
    struck_rows: tuple[int, ...] = ()
    delimiter: str | None = None
    fields: Indices | None = None
    ends_mid_line: bool = False

    def __len__(self) -> int:
        return len(self.cells)

    def texts(self, row: int) -> list[str]:
        return [text_of(cell) for cell in self.cells[row]]

    def values_in(self, row: int) -> Mask:
        """Which cells of the row hold a number or a date."""
        return np.array([is_value(cell) for cell in self.cells[row]], dtype=bool)

    def words_in(self, row: int) -> Mask:
        """Which cells of the row hold other text."""
        return np.array([not is_missing(text) for text in self.texts(row)], dtype=bool) & ~self.values_in(row)

    @cached_property
    def numeric(self) -> Mask:
        """The columns that start with mostly numbers or dates."""
        rows = range(min(len(self), 20))
        return (
            sum((self.values_in(row).astype(int) - self.words_in(row) for row in rows), np.zeros(len(self.columns))) > 0
        )

    def keep_rows(self, keep: Mask | slice) -> "Grid":
        if not isinstance(keep, slice) and keep.all():
            return self
        fields = None if self.fields is None else self.fields[keep]
        return replace(self, cells=self.cells[keep], filled=self.filled[keep], rows=self.rows[keep], fields=fields)

    def keep_columns(self, keep: Mask) -> "Grid":
        if keep.all():
            return self
        return replace(self, cells=self.cells[:, keep], filled=self.filled[:, keep], columns=self.columns[keep])

    def noting(self, note: str) -> "Grid":
        return replace(self, notes=(*self.notes, note))

    def warning(self, warning: str) -> "Grid":
        return replace(self, warnings=(*self.warnings, warning))

    def trimmed(self) -> "Grid":
        """Without empty rows and columns."""
        return self.keep_columns(self.filled.sum(axis=0) > 0).keep_rows(self.filled.sum(axis=1) > 0)


def grid_of(name: str, cells: Cells, top: int = 0, left: int = 0) -> Grid:
    """A rectangle of cells whose corner lies `top` rows and `left` columns into the file."""
    height, width = cells.shape
    return Grid(name, cells, cells != "", top + 1 + np.arange(height), left + np.arange(width))


def is_value(cell: Cell) -> bool:
    """Whether the cell is a number or a date."""
    return is_numeral(cell) or is_date(text_of(cell)) or is_duration(text_of(cell))


def rows_named(numbers: Indices) -> str:
    """`Row 3`, `Rows 1, 2` or `9 rows from row 4 to row 80`, to start a sentence."""
    if len(numbers) > 5:
        return f"{len(numbers):,} rows from row {numbers[0]} to row {numbers[-1]}"
    return f"Row{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"
