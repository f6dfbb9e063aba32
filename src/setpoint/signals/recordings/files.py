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
from setpoint.signals.recordings.reading import HDF5_SUFFIXES, PARQUET_SUFFIXES, SUFFIXES, WORKBOOK_SUFFIXES
from setpoint.signals.recordings.workbooks import lists_cuts

_FILES = ("file", "filename", "files", "path", "recording", "signal", "signalfile", "datei")
_LITTER = re.compile(r"^[.~]|^(thumbs\.db|desktop\.ini)$|^(readme|features)", re.IGNORECASE)
"""What systems and Excel leave in a folder, and what describes the recordings or was made from them."""

_NO_CUT = re.compile(r"^(notes|hammer)| - copy| copy( \d+)?$", re.IGNORECASE)
_CONVERTED = (*HDF5_SUFFIXES, *PARQUET_SUFFIXES, *WORKBOOK_SUFFIXES)


def natural_order(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]


def list_folder(folder: Path) -> list[Path]:
    """Return a folder's recordings, in the order of their names, with numbers taken as numbers.

    Beside recordings of other formats, a workbook may be the table of cuts, and `cut1.h5` a conversion of
    `cut1.csv`. To count either would age a tool by a cut that it never made.
    """
    paths = [path for path in _files(folder) if path.suffix.lower() in SUFFIXES and not _NO_CUT.search(path.stem)]
    originals = {path.stem for path in paths if path.suffix.lower() not in _CONVERTED}
    paths = [path for path in paths if path.suffix.lower() not in _CONVERTED or path.stem not in originals]
    workbooks = {path for path in paths if path.suffix.lower() in WORKBOOK_SUFFIXES}
    if len(workbooks) > len(paths) / 2:
        return paths
    return [path for path in paths if path not in workbooks or not lists_cuts(path)]


def folder_table(folder: Path) -> Table:
    """Return a table with a row for each recording in a folder, and a note of the files that are passed over."""
    paths = list_folder(folder)
    if not paths:
        raise TableError(f"{folder} holds no recordings. They end in {', '.join(SUFFIXES)}.")
    taken = set(paths)
    others = [path.name for path in _files(folder) if path not in taken]
    notes = (f"Not taken as cuts: {join(others)}. To read one, list the cuts in a table.",) if others else ()
    table = table_from_frame(pd.DataFrame({"file": [path.name for path in paths]}))
    return replace(table, name=str(folder), _layout_warnings=notes)


def _files(folder: Path) -> list[Path]:
    """The folder's listing tells which entries are files, even of those that are locked."""
    with os.scandir(folder) as entries:
        names = [entry.name for entry in entries if not _LITTER.search(entry.name) and entry.is_file()]
    return [folder / name for name in sorted(names, key=natural_order)]


def file_column(table: Table, stated: str | None) -> str | None:
    """The column of file names: by its name, or else by their extensions."""
    if stated:
        return table.find(stated)
    texts = [column for column in table.columns if table.kind(column) == "text"]
    named = [column for column in texts if name_key(column) in _FILES]
    listed = [
        c for c in texts if np.mean([str(text).lower().endswith(SUFFIXES) for text in table.spellings(c)[:50]]) > 0.5
    ]
    return next(iter([column for column in named if column in listed] or listed or named), None)


def path_of(folder: Path, name: str) -> Path:
    """A table typed on Windows works elsewhere too."""
    return folder / name if os.path.lexists(folder / name) else folder / PureWindowsPath(name).as_posix()
