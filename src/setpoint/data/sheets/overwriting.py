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

_COMPARED_DIGITS = 14
"""Numbers are compared to this many significant digits, since writing and reading a sheet may change later ones."""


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
        The path of the copy of the earlier sheet, if one was made.
    """
    files = {path: content}
    is_workbook = path.suffix.lower() == ".xlsx"
    checksum_path = path.with_name(f".{path.name}.checksum")
    if not is_workbook:
        files[checksum_path] = checksum(content).encode()
    check_targets([path], inputs=inputs)
    earlier = _read_if_present(path)
    copy = None
    if earlier is not None and earlier != content:
        recorded_checksum = _read_if_present(checksum_path)
        can_detect_edits = is_workbook or recorded_checksum is not None
        if is_workbook:
            is_edited = not is_as_written(earlier)
        else:
            is_edited = can_detect_edits and recorded_checksum != checksum(earlier).encode()
        is_known_unedited = can_detect_edits and not is_edited
        if is_edited or not _is_safe_to_replace(path, sheet, planned, decimal, is_unedited=is_known_unedited):
            raise OutputError(
                f"{path} has results filled in or other changes, or is not a run sheet, and is left as it is. "
                "Write to another file, or delete it."
            )
        if not can_detect_edits:
            names = (path.with_stem(f"{path.stem}-earlier-{number}") for number in count(1))
            copy = next(name for name in names if not name.exists())
            files[copy] = earlier
    write_files(files)
    return copy


def _read_if_present(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise OutputError(
            f"{path} cannot be written: {error.strerror}. Close it if it is open, or write elsewhere."
        ) from None


def _is_safe_to_replace(
    path: Path, sheet: pd.DataFrame, planned: list[str], decimal: str, *, is_unedited: bool
) -> bool:
    """Return whether the file at `path` is a run sheet whose results are all in the new `sheet` too.

    If the file `is_unedited` for certain and all its runs are pending, it holds no results, whatever its columns are.
    """
    try:
        earlier = read_table(path, decimal=decimal)
        if status_column(earlier) is None:
            return False
        if is_unedited and all(status == "pending" for status in statuses(earlier)):
            return True
        entries = _entries(earlier, planned)
        return not entries or entries <= _entries(table_from_frame(sheet), planned)
    except SetpointError:
        return False


def _entries(table: Table, planned: list[str]) -> set[tuple[int, str, float | str]]:
    """Return (row, column, content) for each filled cell outside the planned columns, and for each failed status."""
    entries: set[tuple[int, str, float | str]] = set()
    for column in set(table.columns) - set(planned):
        cells = zip(table.spellings(column).tolist(), table.readable_numbers(column).tolist(), strict=True)
        for row, (text, value) in enumerate(cells):
            if text is not None:
                entries.add((row, column, text if pd.isna(value) else float(f"{value:.{_COMPARED_DIGITS}g}")))
    entries.update((row, "status", "failed") for row, status in enumerate(statuses(table)) if status == "failed")
    return entries
