"""The sheets of an xlsx, xls or ods workbook as grids."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from setpoint.errors import TableError
from setpoint.names import quote
from setpoint.tables.archives import check_archive
from setpoint.tables.cells import Cell, as_cell
from setpoint.tables.grid import Grid, grid_of
from setpoint.tables.limits import STRAY_CELLS, check_shape


class Workbook:
    """An open workbook. `sheets` names its worksheets, and `visible` those that are not hidden."""

    def __init__(self, path: Path, content: bytes) -> None:
        self.name = name = path.name
        with _refusing_damage(name):
            self._is_ods = content.startswith(b"PK") and check_archive(name, content) == "ods"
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
        for (first, column), (last, _) in [] if self._is_ods else found.merged_cell_ranges or []:
            if 0 <= first - top < cells.shape[0] and 0 <= column - left < cells.shape[1]:
                cells[first - top : last - top + 1, column - left] = cells[first - top, column - left]
        return grid_of(name, cells, top, left)


def _cell(value: object) -> Cell:
    return value.value if isinstance(value, CellError) else as_cell(value)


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
