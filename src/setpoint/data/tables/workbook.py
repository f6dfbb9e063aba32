"""The sheets of an xlsx, xls or ods workbook as grids."""

import datetime
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from setpoint._support.names import quote
from setpoint.data.tables.appearance import Appearance, CellPosition, ods_appearance, xls_appearance, xlsx_appearance
from setpoint.data.tables.archives import WorkbookFormat, check_archive
from setpoint.data.tables.cells import UNSAVED_FORMULA, Cell, Cells, NumberWithUnit, PercentCell, as_cell
from setpoint.data.tables.grid import Grid, grid_of
from setpoint.data.tables.limits import STRAY_CELLS, check_shape
from setpoint.errors import TableError
from setpoint.messages import Note

_DAY_ZERO = datetime.datetime(1899, 12, 31)
"""The date that calamine gives to a time of no length."""

_LONGEST_DURATION = datetime.timedelta(days=59)
"""The longest duration that is recovered from a date. Day 60 of Excel's calendar, 29 February 1900, never existed."""


class Workbook:
    """An open workbook.

    Attributes:
        name: The file's name.
        sheets: The names of its worksheets.
        visible: The names of those that are not hidden.
    """

    def __init__(self, path: Path, content: bytes) -> None:
        self.name = path.name
        self._content = content
        with _refusing_damage(self.name):
            self._format: WorkbookFormat = check_archive(self.name, content) if content.startswith(b"PK") else "xls"
            # Given only bytes, calamine reports every failure as an unknown format. Given the path of an ods file, it
            # names the real cause.
            is_named_ods = self._format == "ods" and path.suffix == ".ods"
            self._book = CalamineWorkbook.from_object(path if is_named_ods else io.BytesIO(content))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def grid(self, sheet: str) -> Grid:
        """Return the sheet's cells. A cell merged over several rows counts in each of them."""
        name = f"{self.name}, sheet {quote(sheet)}"
        reports_merged_cells = self._format != "ods"
        with _refusing_damage(self.name):
            worksheet = self._book.get_sheet_by_name(sheet, load_merged_cells=reports_merged_cells)
            if worksheet.start is None:
                return grid_of(name, np.empty((0, 0), dtype=object))
            check_shape(name, worksheet.height, worksheet.width)
            rows = worksheet.to_python(preserve_errors=True)
        top, left = worksheet.start
        area = _UsedArea(_cells_of(rows, worksheet.height, worksheet.width), top, left)
        appearance = self._appearance(sheet, top + worksheet.height, left + worksheet.width)
        if appearance is not None:
            area.show_as(appearance)
        if reports_merged_cells:
            area.fill_merged(worksheet.merged_cell_ranges or [])
        grid = grid_of(name, area.cells, top, left)
        if appearance is None:
            return grid.with_remark(_unread_formats_warning(name))
        hidden_rows = tuple(row + 1 for row in appearance.hidden_rows)
        return replace(grid, hidden_rows=hidden_rows, struck_rows=area.rows_filled_at(appearance.struck))

    def _appearance(self, sheet: str, height: int, width: int) -> Appearance | None:
        """Return the sheet's appearance, or None for xlsb and for a malformed file whose values could still be read."""
        if self._format == "xlsb":
            return None
        try:
            if self._format == "ods":
                return ods_appearance(self._content, sheet, height, width)
            if self._format == "xls":
                return xls_appearance(self._content, sheet)
            return xlsx_appearance(self._content, sheet)
        except ImportError:
            raise
        except Exception:  # zip, XML and xlrd each raise their own kinds of error
            return None


@dataclass(frozen=True)
class _UsedArea:
    """The rectangle of a sheet that holds values. Its corner lies `top` rows and `left` columns into the sheet."""

    cells: Cells
    top: int
    left: int

    def show_as(self, appearance: Appearance) -> None:
        """Put percentages and units as the sheet shows them, and mark the formulas that have no value."""
        cells = self.cells
        for position in appearance.percentages:
            index = self._index(position)
            if index is not None and isinstance(cells[index], float):
                cells[index] = PercentCell.of(cells[index])
        for position, unit in appearance.units.items():
            index = self._index(position)
            if index is not None and isinstance(cells[index], float):
                cells[index] = NumberWithUnit.of(cells[index], unit)
        for position in appearance.unsaved_formulas:
            index = self._index(position)
            if index is not None:
                cells[index] = UNSAVED_FORMULA

    def fill_merged(self, ranges: Iterable[tuple[CellPosition, CellPosition]]) -> None:
        """Copy the first cell of each merged range down its first column."""
        for first, (last_row, _) in ranges:
            index = self._index(first)
            if index is not None:
                row, column = index
                self.cells[row : last_row - self.top + 1, column] = self.cells[index]

    def rows_filled_at(self, positions: Iterable[CellPosition]) -> tuple[int, ...]:
        """Return the numbers of the rows that have a filled cell at one of these positions."""
        numbers = set()
        for row, column in positions:
            index = self._index((row, column))
            if index is not None and self.cells[index] != "":
                numbers.add(row + 1)
        return tuple(sorted(numbers))

    def _index(self, position: CellPosition) -> tuple[int, int] | None:
        """Return where a position of the sheet is in `cells`, or None if it lies outside."""
        row, column = position
        row -= self.top
        column -= self.left
        height, width = self.cells.shape
        return (row, column) if 0 <= row < height and 0 <= column < width else None


def _unread_formats_warning(name: str) -> Note:
    return Note(
        f"The number formats of {name} cannot be read, so a cell that shows 5% is read as 0.05, and hidden rows are "
        "used. If it has either, save it as xlsx.",
        code="unread-formats",
        severity="check",
    )


def _cells_of(rows: Sequence[Sequence[object]], height: int, width: int) -> Cells:
    cells = np.empty((height, width), dtype=object)
    cells.fill("")
    for index, row in enumerate(rows):
        is_empty = row.count("") == len(row)
        if not is_empty:
            cells[index] = [value if type(value) is float else _cell(value) for value in row]
    return cells


def _cell(value: object) -> Cell:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, datetime.date) and value.year <= 1900:
        # A time of 24 hours or more, under a format without days, comes as a date at the start of the calendar.
        duration = datetime.datetime.fromisoformat(value.isoformat()) - _DAY_ZERO
        if datetime.timedelta(0) <= duration <= _LONGEST_DURATION:
            return as_cell(duration)
    return as_cell(value)


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    """Turn any failure to read the workbook into a `TableError`.

    This catches `BaseException`, because a panic in calamine's Rust code is no `Exception`.
    """
    try:
        yield
    except (TableError, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError:
        raise TableError(f"{name} is protected by a password. Save a copy without one.") from None
    except BaseException as error:
        if "Cell limit exceeded" in str(error):
            raise TableError(f"{name} has a sheet that spans too many cells. {STRAY_CELLS}") from None
        raise TableError(
            f"{name} is damaged, cut off or not a workbook. Open it in a spreadsheet and save it again as xlsx or CSV."
        ) from error
