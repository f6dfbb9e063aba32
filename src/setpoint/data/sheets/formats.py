"""Run sheets as xlsx or CSV."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection
from datetime import datetime
from functools import cache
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
_LONGEST_PROPERTIES = 100_000  # bytes
_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 1_048_576, 16_384, 32_767  # past these, XlsxWriter drops silently


def sheet_bytes(
    frame: pd.DataFrame, path: Path, decimal: str = ".", labelled: Collection[str] = (), worksheet: str | None = None
) -> bytes:
    """Return the file's content. A CSV file starts with the mark that makes Excel read it as UTF-8.

    Args:
        frame: The cells, with decimal points.
        path: Its extension gives the kind of file.
        decimal: The decimal mark to write.
        labelled: The columns whose texts are labels, and keep their spelling.
        worksheet: The name of a workbook's only sheet. By default, or if Excel would not allow it, that is `Runs`.
    """
    if decimal == ",":
        frame = with_commas_in_texts(frame, labelled, is_workbook=path.suffix.lower() == ".xlsx")
    if path.suffix.lower() == ".csv":
        text = csv_text(frame, decimal)
        return text.encode("utf-8" if text.isascii() else "utf-8-sig")
    if path.suffix.lower() != ".xlsx":
        raise OutputError(f"A table is written as .xlsx or .csv, so write {path.stem}.xlsx rather than {path.name}.")
    return _workbook(frame, worksheet if worksheet and _WORKSHEET_NAME.fullmatch(worksheet) else "Runs")


def _workbook(frame: pd.DataFrame, worksheet: str) -> bytes:
    import xlsxwriter

    if len(frame) >= _MOST_ROWS or len(frame.columns) > _MOST_COLUMNS:
        raise _too_large(f"{len(frame):,} rows by {len(frame.columns):,} columns")
    buffer = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with xlsxwriter.Workbook(buffer, options) as book:
        book.set_properties({"created": _CREATED})
        sheet = book.add_worksheet(worksheet)
        header = book.add_format({"bold": True, "bottom": 1, "align": "right"})
        to_fill = book.add_format({"bg_color": "#FFF8DC", "border": 4})

        @cache
        def style(number_format: str = "General") -> Any:
            return book.add_format({"align": "right", "num_format": number_format})

        for j, (name, column) in enumerate(frame.items()):
            sheet.write_string(0, j, str(name), header)
            width = max(len(str(name)), 8)
            for i, (value, empty) in enumerate(zip(column.tolist(), column.isna().tolist(), strict=True), start=1):
                cell = None if empty else value if isinstance(value, bool) else as_cell(value)
                if not isinstance(cell, str):
                    sheet.write(i, j, cell, to_fill if empty else style())
                elif len(cell) > _LONGEST_CELL:
                    raise _too_large(f"a cell of {len(cell):,} characters")
                elif typed := typed_cell(cell):
                    sheet.write_number(i, j, typed.number, style(typed.number_format))
                    width = max(width, len(typed.number_format))  # a date that does not fit shows as ####
                else:
                    sheet.write_string(i, j, cell, style())
            sheet.set_column(j, j, 90 if name == "why" else min(width + 3, 40))
            if name == "status":
                sheet.data_validation(1, j, len(frame), j, {"validate": "list", "source": list(STATUSES)})
        sheet.freeze_panes(1, 0)
    return buffer.getvalue()


def _too_large(what: str) -> OutputError:
    return OutputError(f"An xlsx sheet cannot hold {what}. Write a .csv file instead.")


def is_as_written(workbook: bytes) -> bool:
    """Return whether this is one of our workbooks that no other program has saved, which would have dated it anew."""
    try:
        with zipfile.ZipFile(io.BytesIO(workbook)) as archive, archive.open("docProps/core.xml") as properties:
            text = properties.read(_LONGEST_PROPERTIES)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError):
        return False
    return f"{_CREATED.isoformat()}Z</dcterms:modified>".encode() in text
