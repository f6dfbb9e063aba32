"""The table that the rest of the product sees: named columns, and messages that point into the user's file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Indices, Labels, Vector
from setpoint._support.names import did_you_mean, join, match, quote
from setpoint.data.tables.cells import UNSAVED_FORMULA, CellError, Cells, text_of
from setpoint.data.tables.column import Column, Kind
from setpoint.data.tables.conventions import Convention
from setpoint.data.tables.remarks import reading_notes, reading_warnings
from setpoint.errors import TableError
from setpoint.messages import Message, Note


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Named columns of cells, as read from a file or a DataFrame.

    Rows are counted from 0 in calls, and as the file numbers them in messages. A column may be named in any way that
    `find` accepts.

    Attributes:
        name: What messages call the table, such as `runs.xlsx, sheet "Trials"`.
        _columns: Each column by its header. It keeps every row that was read, even after `take`, so that a part of
            the table is parsed as the whole is.
        _rows: The positions, among the rows that were read, of the rows that this table has.
        _row_numbers: The number in the file of every row that was read.
        _layout_notes: The notes from finding the table in its file.
        _letters: The letters of each column in a workbook, such as `AB`.
        _layout_warnings: The warnings from finding the table in its file.
        _frame_index: The index of the caller's DataFrame, if the table came from one.
    """

    name: str
    _columns: Mapping[str, Column]
    _rows: Indices
    _row_numbers: Indices
    _layout_notes: tuple[Note, ...] = ()
    _letters: Mapping[str, str] = field(default_factory=dict)
    _layout_warnings: tuple[Note, ...] = ()
    _frame_index: "pd.Index[Any] | None" = None

    @property
    def columns(self) -> tuple[str, ...]:
        """The headers, from left to right."""
        return tuple(self._columns)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """Plain sentences on the harmless things that were chosen or skipped in reading."""
        notes = list(self._layout_notes)
        for column in self._columns.values():
            notes += reading_notes(column)
        return tuple(notes)

    @cached_property
    def warnings(self) -> tuple[Note, ...]:
        """Choices made in reading that could change the answer, each with the way to settle it."""
        warnings = list(self._layout_warnings)
        for column in self._columns.values():
            warnings += reading_warnings(column)
        return tuple(warnings)

    @property
    def decimal_mark(self) -> str:
        """The decimal mark that the table's author uses."""
        any_column = next(iter(self._columns.values()))
        return "," if any_column.neighbours.has_decimal_commas else "."

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<Table {self.name}: {len(self)} rows, {len(self._columns)} columns>"

    # The contents of a column

    def find(self, name: str) -> str:
        """Return the header that `name` means, whatever its case, spacing and unit, or raise `TableError`."""
        if name in self._columns:
            return name
        header = match(text_of(name), self._columns, TableError)
        if header is None:
            raise TableError(f"{self.name} has no column {quote(name)}. {did_you_mean(name, self._columns)}")
        return header

    def kind(self, column: str) -> Kind:
        """Return what the column mostly holds, judged on all the rows of the file."""
        return self._column(column).kind

    def numbers(self, column: str) -> Vector:
        """Return the column as numbers, NaN where a cell is empty. A cell that is no number raises `TableError`."""
        for rows, complaint in self.faults(column):
            if len(rows):
                raise TableError(self.complaint(column, rows, complaint))
        return self.readable_numbers(column)

    def readable_numbers(self, column: str) -> Vector:
        """Return the column as numbers, NaN where a cell is no number.

        Unlike `numbers` this never raises, and guesses at doubtful cells. Use it to judge a column, not to model it.
        """
        return self._column(column).values[self._rows]

    def faults(self, column: str) -> list[tuple[Indices, str]]:
        """Return the rows that `numbers` would refuse, with the complaint about each group of them."""
        return [(np.flatnonzero(fault.rows[self._rows]), fault.complaint) for fault in self._column(column).faults]

    def labels(self, column: str) -> Labels:
        """Return the column as levels of a category, None where a cell is empty."""
        return self._column(column).labels[self._rows]

    def spellings(self, column: str) -> Labels:
        """Return each cell's text, words such as `NA` included, in a form that reads back the same in any table.

        A percentage is `3.4%`, a duration is `0:01:18`, and a decimal comma becomes a point. An empty cell is None.
        """
        return self._column(column).spellings[self._rows]

    def cells(self, column: str) -> Cells:
        """Return a copy of the column's cells as the file has them, before any parsing."""
        return self._column(column).cells[self._rows]

    def unit(self, column: str) -> str:
        """Return the unit of the column's numbers: the header's, else the one in its cells, else the empty string.

        Percentages are in `%`. Durations are in `s`, unless the header names another unit of time.
        """
        return self._column(column).unit

    def times(self, column: str) -> Vector:
        """Return the column as seconds since 1970, NaN where a cell is empty."""
        parsed = self._column(column)
        try:
            return parsed.times[self._rows]
        except CellError as error:
            raise TableError(self._about_cell(parsed, error.row, str(error))) from None

    def to_frame(self) -> pd.DataFrame:
        """Return the input as read: clean numeric columns as numbers; durations and everything else as text."""
        return pd.DataFrame({name: _as_read(column)[self._rows] for name, column in self._columns.items()})

    # Pointing into the user's file

    def row_number(self, row: int) -> int:
        """Return the number that the row has in the file."""
        return int(self._row_numbers[self._rows[row]])

    def row_numbers(self, rows: Indices) -> list[int]:
        """Return the numbers that these rows have in the file."""
        return [self.row_number(row) for row in rows.tolist()]

    def index_labels(self, rows: Indices | Sequence[int]) -> list[Any]:
        """Return what the caller calls these rows: the index labels of their DataFrame, or a file's row numbers."""
        as_read = self._rows[np.asarray(rows, dtype=int)]
        if self._frame_index is None:
            return self._row_numbers[as_read].tolist()
        return self._frame_index[as_read].tolist()

    def rows_text(self, rows: Indices) -> str:
        """Return `row 3` or `rows 3 and 8`, as the file numbers them."""
        noun = "rows" if len(rows) > 1 else "row"
        return f"{noun} {join(map(str, self.row_numbers(rows)))}"

    def where(self, row: int, column: str | None = None) -> str:
        """Return the place of a row or a cell, as `runs.xlsx, sheet "Trials", cell D11` or `runs.csv, row 11`."""
        header = self.find(column) if column else ""
        return self._place(self.row_number(row), header)

    def complaint(self, column: str, rows: Indices, complaint: str) -> Message:
        """Return a message that names the first of these cells, goes on with the complaint, and counts them."""
        message = self._about_cell(self._column(column), int(self._rows[rows[0]]), complaint)
        if len(rows) > 1:
            message += f" The column has {len(rows):,} such cells."
        return message

    # Changed copies

    def take(self, rows: Indices) -> "Table":
        """Return a table of these rows only, still numbered as in the file."""
        if not len(rows):  # an empty array may be one of floats, which cannot index
            return replace(self, _rows=self._rows[:0])
        return replace(self, _rows=self._rows[rows])

    def with_cells(self, column: str, cells: Cells) -> "Table":
        """Return the table with other cells in this column, one for each of its rows."""
        old = self._column(column)
        all_cells = old.cells.copy()
        all_cells[self._rows] = cells
        return replace(self, _columns={**self._columns, old.name: replace(old, cells=all_cells)})

    def with_remark(self, remark: Note) -> "Table":
        """Return the table with one more remark, put first in `warnings` if it is one, and else in `notes`."""
        if remark.severity == "check":
            return replace(self, _layout_warnings=(remark, *self._layout_warnings))
        return replace(self, _layout_notes=(remark, *self._layout_notes))

    def with_percent_as_fraction(self) -> "Table":
        """Return the table with `12%` read as 0.12, as the models of formats 1 and 2 learned it."""
        columns = {name: column.with_percent_as_fraction() for name, column in self._columns.items()}
        return replace(self, _columns=columns)

    def _column(self, name: str) -> Column:
        return self._columns[self.find(name)]

    def _place(self, row_number: int, header: str) -> str:
        if letters := self._letters.get(header):
            return f"{self.name}, cell {letters}{row_number}"
        return f"{self.name}, row {row_number}"

    def _about_cell(self, column: Column, row_as_read: int, complaint: str) -> Message:
        place = self._place(int(self._row_numbers[row_as_read]), column.name)
        cell = column.cells[row_as_read]
        subject = "the formula" if cell == UNSAVED_FORMULA else quote(text_of(cell))
        return Message(f"{place}: {subject} in column {quote(column.name)} ", complaint)


def build_table(
    name: str,
    cells: Mapping[str, Cells],
    row_numbers: Indices,
    *,
    decimal: str | None = None,
    delimiter: str | None = None,
    remarks: Sequence[Note] = (),
    letters: Mapping[str, str] | None = None,
    frame_index: "pd.Index[Any] | None" = None,
) -> Table:
    """Make a table of columns that share one convention for the decimal mark.

    Args:
        name: What messages call the table.
        cells: The cells under each header.
        row_numbers: What messages call each row.
        decimal: The decimal mark that the user named, if any.
        delimiter: The separator, if the cells come from a text file.
        remarks: The notes and warnings on the file's layout.
        letters: The letters of each column, if the cells come from a workbook.
        frame_index: The index, if they come from the caller's DataFrame.
    """
    convention = Convention(delimiter)
    columns = {header: Column(header, column, decimal, convention) for header, column in cells.items()}
    convention.columns += columns.values()
    return Table(
        name,
        _columns=columns,
        _rows=np.arange(len(row_numbers)),
        _row_numbers=row_numbers,
        _layout_notes=tuple(remark for remark in remarks if remark.severity != "check"),
        _layout_warnings=tuple(remark for remark in remarks if remark.severity == "check"),
        _letters=letters or {},
        _frame_index=frame_index,
    )


def _as_read(column: Column) -> Cells:
    """Return the numbers of a column if they lose nothing of its cells, and otherwise its texts."""
    if column.kind == "number" and not (column.faults or column.holds_codes or column.holds_durations):
        return column.values
    return column.spellings
