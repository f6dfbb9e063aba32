"""A look inside a zipped workbook before it is opened, since a sheet is laid out in memory as a full rectangle."""

import io
import re
import zipfile
from typing import Literal

from setpoint.data.tables import limits
from setpoint.data.tables.cells import column_index
from setpoint.errors import TableError

WorkbookFormat = Literal["ods", "xls", "xlsx", "xlsb"]
"""The kinds of workbook that can be read. All but xls are zip archives."""

_ROW = re.compile(rb'row r="(\d+)"')
"""The number of a row in a sheet's XML."""

_WIDE_CELL = re.compile(rb' r="([A-Z]{2,3})\d')
"""The letters of a cell that lies beyond column Z."""

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d+)"[^<>]*(?<!/)><(?!/)')
"""The letters and the row of a cell that holds something."""

_SMALL_SHEET = 5_000_000
"""A sheet that spans no more cells than this, empty ones included, needs no closer look."""

_ONE_LETTER_COLUMNS = 26
"""The width that is assumed for a sheet with no cell beyond column Z."""


def check_archive(name: str, content: bytes) -> WorkbookFormat:
    """Refuse a workbook that would not fit in memory, and return the format of one that does."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = archive.infolist()
        limits.check_bytes(name, sum(part.file_size for part in parts), limits.MAX_UNPACKED_BYTES, "unpacks to")
        for part in parts:
            if "worksheets/" in part.filename and part.filename.endswith(".xml"):
                _check_extent(name, archive.read(part))
        if "xl/workbook.bin" in archive.namelist():
            return "xlsb"
        return "ods" if "content.xml" in archive.namelist() else "xlsx"


def _check_extent(name: str, xml: bytes) -> None:
    """Refuse a sheet whose filled cells span too large a rectangle, judging by a search of its XML."""
    height = max(map(int, _ROW.findall(xml)), default=limits.MAX_ROWS)
    width = max(map(_column_number, set(_WIDE_CELL.findall(xml))), default=_ONE_LETTER_COLUMNS)
    if height * width <= _SMALL_SHEET:
        return
    # Formatting alone can reach far, so only now is it worth finding the cells that hold something.
    height = 0
    filled_columns = set()
    for cell in _FILLED_CELL.finditer(xml):
        letters, row = cell.groups()
        filled_columns.add(letters)
        height = max(height, int(row))
    letters = max(filled_columns, key=_column_number, default=b"")
    if height * _column_number(letters) > limits.MAX_CELLS:
        raise TableError(
            f"{name} has a sheet that reaches row {height:,} and column {letters.decode()}, and the limit is "
            f"{limits.MAX_CELLS:,} cells. {limits.STRAY_CELLS}"
        )


def _column_number(letters: bytes) -> int:
    return column_index(letters.decode()) + 1
