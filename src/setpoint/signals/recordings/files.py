"""Which files are a folder's or a table's recordings."""

import os
import re
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd

from setpoint._support.names import join, name_key
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.table import Table
from setpoint.errors import TableError
from setpoint.messages import Note
from setpoint.signals.recordings.reading import HDF5_SUFFIXES, PARQUET_SUFFIXES, SUFFIXES, WORKBOOK_SUFFIXES
from setpoint.signals.recordings.workbooks import lists_cuts

_FILE_COLUMN_NAMES = ("file", "filename", "files", "path", "recording", "signal", "signalfile", "datei")
"""The usual names of a column of file names."""

_LITTER = re.compile(r"^[.~]|^(thumbs\.db|desktop\.ini)$|^(readme|features)", re.IGNORECASE)
"""What systems and Excel leave in a folder, and what describes the recordings or was made from them."""

_NOT_A_CUT = re.compile(r"^(notes|hammer)| - copy| copy( \d+)?$", re.IGNORECASE)
"""Files that may be recordings, but are not of a cut of their own."""

# Recordings are often converted into these formats.
_CONVERTED = (*HDF5_SUFFIXES, *PARQUET_SUFFIXES, *WORKBOOK_SUFFIXES)

# A column of file names is recognised by this many of its first cells.
_CELLS_EXAMINED = 50

# Numbers in names are padded with zeros to this length, so that they sort as text.
_PADDED_DIGITS = 20


def natural_order(name: str) -> list[str]:
    """Return a key that sorts `cut2` before `cut10`."""
    return [part.zfill(_PADDED_DIGITS) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]


def list_folder(folder: Path) -> list[Path]:
    """Return a folder's recordings, in the order of their names, with numbers taken as numbers.

    Beside recordings of other formats, a workbook may be the table of cuts, and `cut1.h5` a conversion of
    `cut1.csv`. To count either would age a tool by a cut that it never made.
    """
    paths = [path for path in _files(folder) if path.suffix.lower() in SUFFIXES and not _NOT_A_CUT.search(path.stem)]
    originals = {path.stem for path in paths if path.suffix.lower() not in _CONVERTED}
    paths = [path for path in paths if path.suffix.lower() not in _CONVERTED or path.stem not in originals]
    workbooks = {path for path in paths if path.suffix.lower() in WORKBOOK_SUFFIXES}
    if len(workbooks) > len(paths) / 2:  # the recordings themselves are workbooks
        return paths
    return [path for path in paths if path not in workbooks or not lists_cuts(path)]


def folder_table(folder: Path) -> Table:
    """Return a table with a row for each recording in a folder, and a note of the files that are passed over."""
    paths = list_folder(folder)
    if not paths:
        raise TableError(f"{folder} holds no recordings. They end in {', '.join(SUFFIXES)}.")
    taken = set(paths)
    others = [path.name for path in _files(folder) if path not in taken]
    table = replace(table_from_frame(pd.DataFrame({"file": [path.name for path in paths]})), name=str(folder))
    if others:
        text = f"Not taken as cuts: {join(others)}. To read one, list the cuts in a table."
        table = table.with_remark(Note(text, code="files-passed-over", severity="check", files=others))
    return table


def _files(folder: Path) -> list[Path]:
    # The folder's listing tells which entries are files, even of those that are locked.
    with os.scandir(folder) as entries:
        names = [entry.name for entry in entries if not _LITTER.search(entry.name) and entry.is_file()]
    return [folder / name for name in sorted(names, key=natural_order)]


def find_file_column(table: Table, stated: str | None = None) -> str | None:
    """Return the column of file names: the stated one, or else one that is recognised by its cells or name."""
    if stated:
        return table.find(stated)
    text_columns = [column for column in table.columns if table.kind(column) == "text"]
    by_name = [column for column in text_columns if name_key(column) in _FILE_COLUMN_NAMES]
    by_cells = [column for column in text_columns if _mostly_names_recordings(table, column)]
    by_both = [column for column in by_name if column in by_cells]
    candidates = [*by_both, *by_cells, *by_name]
    return candidates[0] if candidates else None


def path_of(folder: Path, name: str) -> Path:
    """Return the path of a file that a table names. A name with backslashes, typed on Windows, works elsewhere too."""
    if os.path.lexists(folder / name):
        return folder / name
    return folder / PureWindowsPath(name).as_posix()


def _mostly_names_recordings(table: Table, column: str) -> bool:
    cells = table.spellings(column)[:_CELLS_EXAMINED]
    is_recording = [str(cell).lower().endswith(SUFFIXES) for cell in cells]
    return bool(np.mean(is_recording) > 0.5)
