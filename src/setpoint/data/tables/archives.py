"""A look inside a zipped workbook before it is opened, since a sheet is laid out in memory as a full rectangle."""

import io
import re
import zipfile
from typing import Literal

from setpoint.data.tables import limits
from setpoint.data.tables.cells import column_index
from setpoint.errors import TableError

_ROW = re.compile(rb'row r="(\d+)"')
_WIDE_CELL = re.compile(rb' r="([A-Z]{2,3})\d')
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d+)"[^<>]*(?<!/)><(?!/)')
_SMALL_SHEET = 5_000_000


def check_archive(name: str, content: bytes) -> Literal["ods", "xlsx", "xlsb"]:
    """The workbook's format, once it is known to fit in memory."""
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
    height = max(map(int, _ROW.findall(xml)), default=limits.MAX_ROWS)
    if height * max(map(_column_number, set(_WIDE_CELL.findall(xml))), default=26) <= _SMALL_SHEET:
        return
    # Formatting alone can reach far, so only now is it worth finding the cells that hold something.
    height, letters = 0, b""
    for found in _FILLED_CELL.finditer(xml):
        height = max(height, int(found[2]))
        if (len(found[1]), found[1]) > (len(letters), letters):
            letters = found[1]
    if height * _column_number(letters) > limits.MAX_CELLS:
        raise TableError(
            f"{name} has a sheet that reaches row {height:,} and column {letters.decode()}, and the limit is "
            f"{limits.MAX_CELLS:,} cells. {limits.STRAY_CELLS}"
        )


def _column_number(letters: bytes) -> int:
    return column_index(letters.decode()) + 1
