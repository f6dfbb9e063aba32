"""Writing a run sheet over an earlier one without losing anything that the user typed."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path

import pandas as pd

from setpoint._support.store.checksums import checksum
from setpoint._support.store.writing import check_targets, write_files
from setpoint.data.roles.bookkeeping import status_column, statuses
from setpoint.data.sheets.formats import is_as_written
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.reading import read_table
from setpoint.data.tables.table import Table
from setpoint.errors import OutputError, SetpointError


def write_sheet(
    content: bytes, sheet: pd.DataFrame, planned: list[str], path: Path, inputs: Iterable[Path], decimal: str
) -> Path | None:
    """Write a run sheet as xlsx or CSV.

    A workbook shows by itself whether a spreadsheet program has saved it. A CSV file cannot, so a hidden file beside it
    keeps its checksum. Where that is missing, the earlier sheet may have been edited, and a copy of it is kept.

    Args:
        content: What to write.
        sheet: The runs in it.
        planned: The columns that come filled in. Any other cell of an earlier sheet is the user's.
        path: Where to write.
        inputs: The files that the runs were planned from.
        decimal: The decimal mark of the sheet.

    Returns:
        The path of that copy, if one was made.
    """
    files = {path: content}
    is_workbook = path.suffix.lower() == ".xlsx"
    checksum_path = path.with_name(f".{path.name}.checksum")
    if not is_workbook:
        files[checksum_path] = checksum(content).encode()
    check_targets([path], inputs=inputs)
    earlier = _content(path)
    copy = None
    if earlier is not None and earlier != content:
        recorded = _content(checksum_path)
        is_untouched = is_as_written(earlier) if is_workbook else recorded in (None, checksum(earlier).encode())
        is_proven = is_workbook or recorded is not None
        if not is_untouched or not _loses_no_entry(path, sheet, planned, decimal, is_proven=is_proven):
            raise OutputError(
                f"{path} has results filled in or other changes, or is not a run sheet, and is left as it is. "
                "Write to another file, or delete it."
            )
        if not is_proven:
            names = (path.with_stem(f"{path.stem}-earlier-{number}") for number in count(1))
            copy = next(name for name in names if not name.exists())
            files[copy] = earlier
    write_files(files)
    return copy


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise OutputError(
            f"{path} cannot be written: {error.strerror}. Close it if it is open, or write elsewhere."
        ) from None


def _loses_no_entry(path: Path, sheet: pd.DataFrame, planned: list[str], decimal: str, *, is_proven: bool) -> bool:
    """Return whether the file is a run sheet whose results, such as those of copied runs, are all in the new one.

    A sheet that `is_proven` to be as we wrote it has none if all its runs are pending, whatever its columns are.
    """
    try:
        earlier = read_table(path, decimal=decimal)
        if status_column(earlier) is None:
            return False
        if is_proven and all(status == "pending" for status in statuses(earlier)):
            return True
        entries = _entries(earlier, planned)
        return not entries or entries <= _entries(table_from_frame(sheet), planned)
    except SetpointError:
        return False


def _entries(table: Table, planned: list[str]) -> set[tuple[int, str, float | str]]:
    """Return each cell outside the planned columns, and each failure, with its row and column."""
    entries: set[tuple[int, str, float | str]] = set()
    for column in set(table.columns) - set(planned):
        cells = zip(table.spellings(column).tolist(), table.readable_numbers(column).tolist(), strict=True)
        for row, (text, value) in enumerate(cells):
            if text is not None:
                entries.add((row, column, text if pd.isna(value) else float(f"{value:.14g}")))
    entries.update((row, "status", "failed") for row, status in enumerate(statuses(table)) if status == "failed")
    return entries
