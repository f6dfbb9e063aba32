"""The sheets of an xlsx, xls or ods workbook as grids."""

import datetime
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from setpoint._support.names import quote
from setpoint.data.tables.appearance import Appearance, ods_appearance, xls_appearance, xlsx_appearance
from setpoint.data.tables.archives import check_archive
from setpoint.data.tables.cells import UNSAVED_FORMULA, Cell, Cells, NumberWithUnit, PercentCell, as_cell
from setpoint.data.tables.grid import Grid, grid_of
from setpoint.data.tables.limits import STRAY_CELLS, check_shape
from setpoint.errors import TableError

_DAY_ZERO = datetime.datetime(1899, 12, 31)
_LONGEST_DURATION = datetime.timedelta(days=59)  # after which Excel's calendar has a day that never was
_FORMATS_UNREAD = (
    "The number formats of {name} cannot be read, so a cell that shows 5% is read as 0.05, and hidden rows are used. "
    "If it has either, save it as xlsx."
)


class Workbook:
    """An open workbook. `sheets` names its worksheets, and `visible` those that are not hidden."""

    def __init__(self, path: Path, content: bytes) -> None:
        self.name = name = path.name
        self._content = content
        with _refusing_damage(name):
            self._format = check_archive(name, content) if content.startswith(b"PK") else "xls"
            self._is_ods = self._format == "ods"
            # Opened by content, calamine reports every failure as an unknown format.
            is_named_ods = self._is_ods and path.suffix == ".ods"
            self._book = CalamineWorkbook.from_object(path if is_named_ods else io.BytesIO(content))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def grid(self, sheet: str) -> Grid:
        """The sheet's cells. A cell merged over several rows counts in each of them."""
        name = f"{self.name}, sheet {quote(sheet)}"
        with _refusing_damage(self.name):
            found = self._book.get_sheet_by_name(sheet, load_merged_cells=not self._is_ods)
            if found.start is None:
                return grid_of(name, np.empty((0, 0), dtype=object))
            check_shape(name, found.height, found.width)
            rows: Sequence[Sequence[object]] = found.to_python(preserve_errors=True)
        cells = np.empty((found.height, found.width), dtype=object)
        cells.fill("")
        for index, row in enumerate(rows):
            if row.count("") < len(row):
                cells[index] = [cell if type(cell) is float else _cell(cell) for cell in row]
        top, left = found.start
        appearance = self._appearance(sheet, top + found.height, left + found.width)
        if appearance is not None:
            _show(cells, appearance, top, left)
        for (first, column), (last, _) in [] if self._is_ods else found.merged_cell_ranges or []:
            if 0 <= first - top < cells.shape[0] and 0 <= column - left < cells.shape[1]:
                cells[first - top : last - top + 1, column - left] = cells[first - top, column - left]
        grid = grid_of(name, cells, top, left)
        if appearance is None:
            return grid.warning(_FORMATS_UNREAD.format(name=name))
        hidden_rows = tuple(row + 1 for row in appearance.hidden_rows)
        return replace(grid, hidden_rows=hidden_rows, struck_rows=_struck_rows(cells, appearance, top, left))

    def _appearance(self, sheet: str, height: int, width: int) -> Appearance | None:
        """Return None for xlsb, and for a file that bends its format further than the values' reader minds."""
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
        except Exception:  # zip, XML and xlrd each have their own kinds
            return None


def _show(cells: Cells, appearance: Appearance, top: int, left: int) -> None:
    """Put percentages and units as the sheet shows them, and mark the formulas that have no value."""
    height, width = cells.shape
    for row, column in appearance.percentages:
        place = (row - top, column - left)
        if 0 <= place[0] < height and 0 <= place[1] < width and isinstance(cells[place], float):
            cells[place] = PercentCell.of(cells[place])
    for (row, column), unit in appearance.units.items():
        place = (row - top, column - left)
        if 0 <= place[0] < height and 0 <= place[1] < width and isinstance(cells[place], float):
            cells[place] = NumberWithUnit.of(cells[place], unit)
    for row, column in appearance.unsaved_formulas:
        place = (row - top, column - left)
        if 0 <= place[0] < height and 0 <= place[1] < width:
            cells[place] = UNSAVED_FORMULA


def _struck_rows(cells: Cells, appearance: Appearance, top: int, left: int) -> tuple[int, ...]:
    """Return the numbers of the rows in which a filled cell is struck through."""
    height, width = cells.shape
    inside = [
        (row, column) for row, column in appearance.struck if 0 <= row - top < height and 0 <= column - left < width
    ]
    return tuple(sorted({row + 1 for row, column in inside if cells[row - top, column - left] != ""}))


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
    """Damage surfaces as errors of zip, zlib, XML and calamine, and as Rust panics, which are no `Exception`."""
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
