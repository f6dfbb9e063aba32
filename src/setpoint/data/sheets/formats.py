"""Run sheets as xlsx or CSV."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd

from setpoint.data.roles.bookkeeping import STATUSES
from setpoint.data.sheets.decimal_commas import with_commas_in_texts
from setpoint.data.tables.cells import as_cell
from setpoint.data.tables.typed_cells import typed_cell
from setpoint.data.tables.writing import csv_text
from setpoint.errors import OutputError

_CREATED = datetime(2000, 1, 1)
"""The date that our workbooks carry, so that the same plan gives the same bytes."""

_WORKSHEET_NAME = re.compile(r"(?!')[^\[\]:*?/\\]{1,31}(?<!')")
"""The names that Excel allows a worksheet."""

_LONGEST_PROPERTIES = 100_000
"""The most bytes of a workbook's properties that are read, so that a huge file cannot fill the memory."""

_MOST_ROWS = 1_048_576
"""Excel's limit on rows. XlsxWriter silently drops what is past any of Excel's limits, so they are checked here."""

_MOST_COLUMNS = 16_384
"""Excel's limit on columns."""

_LONGEST_CELL = 32_767
"""Excel's limit on the characters in a cell."""

_LEAST_WIDTH = 8
"""The least room for a column's content, in characters."""

_PADDING = 3
"""The characters of space that are added to a column's content."""

_MOST_WIDTH = 40
"""The width of the widest column other than `why`, in characters."""

_WHY_WIDTH = 90
"""The width of the column `why`, which gives the reason for each suggested run in a sentence."""

_THIN_LINE = 1
"""XlsxWriter's code for a thin, solid border."""

_DOTTED_LINE = 4
"""XlsxWriter's code for a dotted border."""


def sheet_bytes(
    frame: pd.DataFrame, path: Path, decimal: str = ".", labelled: Collection[str] = (), worksheet: str | None = None
) -> bytes:
    """Return the file's content. A CSV file that is not ASCII starts with a byte order mark, for Excel.

    Args:
        frame: The cells, with decimal points.
        path: Its extension gives the kind of file.
        decimal: The decimal mark to write.
        labelled: The columns whose texts are labels, and keep their spelling.
        worksheet: The name of a workbook's only sheet. By default, or if Excel would not allow it, that is `Runs`.
    """
    suffix = path.suffix.lower()
    if decimal == ",":
        frame = with_commas_in_texts(frame, labelled, is_workbook=suffix == ".xlsx")
    if suffix == ".csv":
        text = csv_text(frame, decimal)
        return text.encode("utf-8" if text.isascii() else "utf-8-sig")
    if suffix != ".xlsx":
        raise OutputError(f"A table is written as .xlsx or .csv, so write {path.stem}.xlsx rather than {path.name}.")
    if not worksheet or not _WORKSHEET_NAME.fullmatch(worksheet):
        worksheet = "Runs"
    return _workbook(frame, worksheet)


def _workbook(frame: pd.DataFrame, worksheet: str) -> bytes:
    import xlsxwriter

    if len(frame) >= _MOST_ROWS or len(frame.columns) > _MOST_COLUMNS:
        raise _too_large(f"{len(frame):,} rows by {len(frame.columns):,} columns")
    buffer = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with xlsxwriter.Workbook(buffer, options) as book:
        book.set_properties({"created": _CREATED})
        writer = _SheetWriter(book, worksheet)
        for j, (name, column) in enumerate(frame.items()):
            writer.write_column(j, str(name), column)
    return buffer.getvalue()


class _SheetWriter:
    """Adds a worksheet to an XlsxWriter workbook, and writes its columns. Empty cells are shaded, to be filled in."""

    def __init__(self, book: Any, name: str) -> None:
        self._book = book
        self._sheet = book.add_worksheet(name)
        self._sheet.freeze_panes(1, 0)  # the header row stays in view
        self._header_style = book.add_format({"bold": True, "bottom": _THIN_LINE, "align": "right"})
        self._empty_style = book.add_format({"bg_color": "#FFF8DC", "border": _DOTTED_LINE})
        self._styles: dict[str, Any] = {}

    def write_column(self, j: int, name: str, column: "pd.Series[Any]") -> None:
        self._sheet.write_string(0, j, name, self._header_style)
        width = max(len(name), _LEAST_WIDTH)
        for i, (value, is_empty) in enumerate(zip(column.tolist(), column.isna().tolist(), strict=True), start=1):
            if is_empty:
                self._sheet.write_blank(i, j, None, self._empty_style)
            else:
                number_format = self._write_value(i, j, value)
                width = max(width, len(number_format))  # a date that does not fit shows as ####
        width = _WHY_WIDTH if name == "why" else min(width + _PADDING, _MOST_WIDTH)
        self._sheet.set_column(j, j, width)
        if name == "status":
            self._sheet.data_validation(1, j, len(column), j, {"validate": "list", "source": list(STATUSES)})

    def _write_value(self, i: int, j: int, value: object) -> str:
        """Write a cell, and return its number format. Text such as `3.4%` or a date becomes a formatted number."""
        cell = value if isinstance(value, bool) else as_cell(value)
        if not isinstance(cell, str):
            self._sheet.write(i, j, cell, self._style("General"))
            return "General"
        if len(cell) > _LONGEST_CELL:
            raise _too_large(f"a cell of {len(cell):,} characters")
        if typed := typed_cell(cell):
            self._sheet.write_number(i, j, typed.number, self._style(typed.number_format))
            return typed.number_format
        self._sheet.write_string(i, j, cell, self._style("General"))
        return "General"

    def _style(self, number_format: str) -> Any:
        if number_format not in self._styles:
            self._styles[number_format] = self._book.add_format({"align": "right", "num_format": number_format})
        return self._styles[number_format]


def _too_large(what: str) -> OutputError:
    return OutputError(f"An xlsx sheet cannot hold {what}. Write a .csv file instead.")


def is_as_written(workbook: bytes) -> bool:
    """Return whether a workbook still has our fixed date, which any other program replaces when it saves the file."""
    try:
        with zipfile.ZipFile(io.BytesIO(workbook)) as archive, archive.open("docProps/core.xml") as properties:
            text = properties.read(_LONGEST_PROPERTIES)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError):
        return False
    return f"{_CREATED.isoformat()}Z</dcterms:modified>".encode() in text
