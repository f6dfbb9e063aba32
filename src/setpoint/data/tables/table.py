"""The table that the rest of the product sees: named columns, and messages that point into the user's file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Indices, Labels, Vector
from setpoint._support.names import hint, join, match, quote
from setpoint.data.tables.cells import UNSAVED_FORMULA, CellError, Cells, text_of
from setpoint.data.tables.column import Column, Kind
from setpoint.data.tables.conventions import Convention
from setpoint.data.tables.remarks import reading_notes, reading_warnings
from setpoint.errors import TableError


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Rows are counted from 0 in calls, and as the file numbers them in messages."""

    name: str
    _columns: Mapping[str, Column]
    _rows: Indices
    _row_numbers: Indices
    _layout_notes: tuple[str, ...] = ()
    _letters: Mapping[str, str] = field(default_factory=dict)
    _layout_warnings: tuple[str, ...] = ()
    _frame_index: "pd.Index[Any] | None" = None

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self._columns)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Plain sentences on the harmless things that were chosen or skipped in reading."""
        return self._layout_notes + tuple(note for column in self._columns.values() for note in reading_notes(column))

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """Choices made in reading that could change the answer, each with the way to settle it."""
        of_columns = (warning for column in self._columns.values() for warning in reading_warnings(column))
        return (*self._layout_warnings, *of_columns)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<Table {self.name}: {len(self)} rows, {len(self._columns)} columns>"

    def find(self, name: str) -> str:
        """The column that `name` means."""
        found = name if name in self._columns else match(text_of(name), self._columns, TableError)
        if found is None:
            raise TableError(f"{self.name} has no column {quote(name)}. {hint(name, self._columns)}")
        return found

    def kind(self, column: str) -> Kind:
        """What the column mostly holds, judged on all the rows of the file."""
        return self._column(column).kind

    def numbers(self, column: str) -> Vector:
        """The column as numbers, NaN where a cell is empty."""
        for rows, complaint in self.faults(column):
            if len(rows):
                raise TableError(self.complaint(column, rows, complaint))
        return self.readable_numbers(column)

    def faults(self, column: str) -> list[tuple[Indices, str]]:
        """Every row that `numbers` would refuse, by complaint."""
        return [(np.flatnonzero(rows[self._rows]), complaint) for rows, complaint in self._column(column).faults]

    def complaint(self, column: str, rows: Indices, complaint: str) -> str:
        """A message that names the first of these cells, and counts them."""
        more = f" The column has {len(rows):,} such cells." if len(rows) > 1 else ""
        return self._about_cell(self._column(column), int(self._rows[rows[0]]), complaint + more)

    def readable_numbers(self, column: str) -> Vector:
        """As `numbers`, but never raising: good enough to judge a column by, not to model it."""
        return self._column(column).values[self._rows]

    def labels(self, column: str) -> Labels:
        """The column as levels of a category, None where a cell is empty."""
        return self._column(column).labels[self._rows]

    def spellings(self, column: str) -> Labels:
        """Return each cell's text, words such as `NA` included, in a form that reads back the same in any table.

        A percentage is `3.4%`, a duration is `0:01:18`, and a decimal comma becomes a point. An empty cell is None.
        """
        return self._column(column).spellings[self._rows]

    def unit(self, column: str) -> str:
        """Return the unit of the column's numbers: the header's, else the one in its cells, else the empty string.

        Percentages are in `%`. Durations are in `s`, unless the header names another unit of time.
        """
        return self._column(column).unit

    def times(self, column: str) -> Vector:
        """The column as seconds since 1970, NaN where a cell is empty."""
        parsed = self._column(column)
        try:
            return parsed.times[self._rows]
        except CellError as error:
            raise TableError(self._about_cell(parsed, error.row, str(error))) from None

    def row_number(self, row: int) -> int:
        """The number that the row has in the file."""
        return int(self._row_numbers[self._rows[row]])

    def row_numbers(self, rows: Indices) -> list[int]:
        return [self.row_number(row) for row in rows.tolist()]

    def index_labels(self, rows: Indices | Sequence[int]) -> list[Any]:
        """Return what the caller calls these rows: the index labels of their DataFrame, or a file's row numbers."""
        as_read = self._rows[np.asarray(rows, dtype=int)]
        if self._frame_index is None:
            return list(self._row_numbers[as_read].tolist())
        return self._frame_index[as_read].tolist()

    def rows_text(self, rows: Indices) -> str:
        """`row 3` or `rows 3 and 8`, as the file numbers them."""
        return f"row{'s' * (len(rows) > 1)} {join(map(str, self.row_numbers(rows)))}"

    def where(self, row: int, column: str | None = None) -> str:
        """`runs.xlsx, sheet "Trials", cell D11` or `runs.csv, row 11`."""
        return self._place(self.row_number(row), column and self.find(column))

    def take(self, rows: Indices) -> "Table":
        """These rows only, still numbered as in the file."""
        return replace(self, _rows=self._rows[rows if len(rows) else slice(0)])

    def with_percent_as_fraction(self) -> "Table":
        """Return the table with `12%` read as 0.12, as the models of formats 1 and 2 learned it."""
        columns = {name: column.with_percent_as_fraction() for name, column in self._columns.items()}
        return replace(self, _columns=columns)

    def to_frame(self) -> pd.DataFrame:
        """The input as read: clean numeric columns as numbers; durations and everything else as text."""
        return pd.DataFrame({name: _as_read(column)[self._rows] for name, column in self._columns.items()})

    def _column(self, name: str) -> Column:
        return self._columns[self.find(name)]

    def _place(self, number: int, column: str | None) -> str:
        letters = self._letters.get(column or "")
        return f"{self.name}, cell {letters}{number}" if letters else f"{self.name}, row {number}"

    def _about_cell(self, column: Column, row: int, complaint: str) -> str:
        place = self._place(int(self._row_numbers[row]), column.name)
        if column.cells[row] == UNSAVED_FORMULA:
            return f"{place}: the formula in column {quote(column.name)} {complaint}"
        return f"{place}: {quote(text_of(column.cells[row]))} in column {quote(column.name)} {complaint}"


def build_table(
    name: str,
    cells: Mapping[str, Cells],
    row_numbers: Indices,
    *,
    decimal: str | None = None,
    delimiter: str | None = None,
    notes: Sequence[str] = (),
    warnings: Sequence[str] = (),
    letters: Mapping[str, str] | None = None,
    frame_index: "pd.Index[Any] | None" = None,
) -> Table:
    """A table of these columns, which share one convention for the decimal mark."""
    convention = Convention(delimiter)
    convention.columns += [Column(header, column, decimal, convention) for header, column in cells.items()]
    columns = {column.name: column for column in convention.columns}
    return Table(
        name,
        columns,
        np.arange(len(row_numbers)),
        row_numbers,
        tuple(notes),
        letters or {},
        tuple(warnings),
        frame_index,
    )


def _as_read(column: Column) -> Cells:
    if column.kind == "number" and not (column.faults or column.holds_codes or column.holds_durations):
        return column.values
    return column.spellings
