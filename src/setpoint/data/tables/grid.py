"""The filled rows and columns of a sheet or a text file, before anything is known about its layout.

At this stage a cell is a *value* if it reads as a number, a date or a duration, and a *word* if it is any other text. A
cell that is empty, or says `n/a` or the like, is neither.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from setpoint._numerics.arrays import Indices, Mask
from setpoint.data.tables.cells import Cell, Cells, is_missing, text_of
from setpoint.data.tables.dates import is_date
from setpoint.data.tables.durations import is_duration
from setpoint.data.tables.numerals import is_numeral
from setpoint.messages import Note, Severity

_SAMPLE_ROWS = 20
"""How many rows show whether a column holds numbers."""

_MOST_ROWS_LISTED = 5
"""More rows than this are counted in a message, and not listed."""


@dataclass(frozen=True, eq=False)
class Grid:
    """A rectangle of cells that remember their place in the file. Methods count its own rows from 0.

    Attributes:
        name: What messages call the file or the sheet.
        cells: The cells, by row and column. An empty one is the empty string.
        filled: For each cell, whether it is not empty.
        rows: The number of each row in the file, from 1.
        columns: The position of each column in the file, from 0.
        remarks: The notes and warnings on what has been skipped or chosen so far.
        hidden_rows: The numbers of the rows that a workbook hides.
        struck_rows: The numbers of the rows in which a workbook has a cell struck through.
        delimiter: The separator of a text file.
        field_counts: How many cells each line of a text file has.
        ends_mid_line: Whether a text file lacks its last line break, as one that was cut off does.
    """

    name: str
    cells: Cells
    filled: Mask
    rows: Indices
    columns: Indices
    remarks: tuple[Note, ...] = ()
    hidden_rows: tuple[int, ...] = ()
    struck_rows: tuple[int, ...] = ()
    delimiter: str | None = None
    field_counts: Indices | None = None
    ends_mid_line: bool = False

    def __len__(self) -> int:
        return len(self.cells)

    def texts(self, row: int) -> list[str]:
        """Return the text of each cell of the row."""
        return [text_of(cell) for cell in self.cells[row]]

    def has_value(self, row: int) -> Mask:
        """Return, for each cell of the row, whether it holds a number, a date or a duration."""
        return np.array([_is_value(cell) for cell in self.cells[row]], dtype=bool)

    def has_word(self, row: int) -> Mask:
        """Return, for each cell of the row, whether it holds text that is neither a value nor a sign for "missing"."""
        holds_something = np.array([not is_missing(text) for text in self.texts(row)], dtype=bool)
        return holds_something & ~self.has_value(row)

    def first_filled(self, row: int) -> int:
        """Return the column of the row's first cell that is not empty."""
        return int(np.argmax(self.filled[row]))

    def follows_gap(self, row: int) -> bool:
        """Return whether the file has an empty row between this row and the one before it."""
        return bool(self.rows[row] > self.rows[row - 1] + 1)

    @cached_property
    def is_numeric_column(self) -> Mask:
        """For each column, whether its first rows hold more values than words."""
        values_over_words = np.zeros(len(self.columns), dtype=int)
        for row in range(min(len(self), _SAMPLE_ROWS)):
            values_over_words += self.has_value(row)
            values_over_words -= self.has_word(row)
        return values_over_words > 0

    def keep_rows(self, keep: Mask | slice) -> "Grid":
        """Return the grid with only these rows."""
        if not isinstance(keep, slice) and keep.all():
            return self
        return replace(
            self,
            cells=self.cells[keep],
            filled=self.filled[keep],
            rows=self.rows[keep],
            field_counts=None if self.field_counts is None else self.field_counts[keep],
        )

    def above(self, row: int) -> "Grid":
        """Return the rows above this one."""
        return self.keep_rows(slice(row))

    def below(self, row: int) -> "Grid":
        """Return the rows below this one."""
        return self.keep_rows(slice(row + 1, None))

    def keep_columns(self, keep: Mask) -> "Grid":
        """Return the grid with only these columns."""
        if keep.all():
            return self
        return replace(self, cells=self.cells[:, keep], filled=self.filled[:, keep], columns=self.columns[keep])

    def trimmed(self) -> "Grid":
        """Return the grid without its empty rows and columns."""
        used_columns = self.filled.sum(axis=0) > 0
        used_rows = self.filled.sum(axis=1) > 0
        return self.keep_columns(used_columns).keep_rows(used_rows)

    def with_remark(self, remark: Note) -> "Grid":
        """Return the grid with one more note or warning for the user."""
        return replace(self, remarks=(*self.remarks, remark))


def grid_of(name: str, cells: Cells, top: int = 0, left: int = 0) -> Grid:
    """Make the grid of a rectangle of cells whose corner lies `top` rows and `left` columns into the file."""
    height, width = cells.shape
    return Grid(name, cells, filled=cells != "", rows=top + 1 + np.arange(height), columns=left + np.arange(width))


def note_on_rows(numbers: Indices, rest: str, *, code: str, severity: Severity = "info") -> Note:
    """Make a note that starts with `Row 3`, `Rows 1, 2` or `9 rows from row 4 to row 80`, and goes on with `rest`."""
    if len(numbers) > _MOST_ROWS_LISTED:
        subject = f"{len(numbers):,} rows from row {numbers[0]} to row {numbers[-1]}"
    else:
        noun = "Rows" if len(numbers) > 1 else "Row"
        subject = f"{noun} {', '.join(map(str, numbers))}"
    return Note(subject, rest, code=code, severity=severity, rows=numbers.tolist())


def _is_value(cell: Cell) -> bool:
    return is_numeral(cell) or is_date(text_of(cell)) or is_duration(text_of(cell))
