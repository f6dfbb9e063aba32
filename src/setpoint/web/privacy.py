"""Keeping the studies from the other users of the machine."""

import os
import stat
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from setpoint._support.store.writing import write_files


def write_privately(files: Mapping[Path, bytes]) -> None:
    """Write files that only their owner can read, in folders that only their owner can enter."""
    for path in files:
        with suppress(OSError):  # `write_files` meets the same obstacle, and names it
            _make_folder(path.parent)
    write_files(files)
    for path in files:
        close_to_others(path)


def close_to_others(path: Path) -> None:
    """Take away what the group and others may do with a file or folder, where the file system allows that."""
    with suppress(OSError):
        mode = path.lstat().st_mode
        if not stat.S_ISLNK(mode):
            path.chmod(stat.S_IMODE(mode) & ~(stat.S_IRWXG | stat.S_IRWXO))


def close_tree_to_others(folder: Path) -> None:
    """Close a folder and all that is in it, without following the links in it."""
    for parent, _, names in os.walk(folder):
        close_to_others(Path(parent))
        for name in names:
            close_to_others(Path(parent, name))


def _make_folder(folder: Path) -> None:
    """Create it with its parents. `Path.mkdir` would give the parents the default mode."""
    for each in [*reversed(folder.parents), folder]:
        if not each.exists():
            each.mkdir(mode=0o700, exist_ok=True)
