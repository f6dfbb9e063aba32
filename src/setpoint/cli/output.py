"""What the commands print."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from setpoint._command_lines import shell_line
from setpoint._support.names import join, printable
from setpoint.cli.streams import OutputLostError

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["print_csv", "say", "shell_line", "wrote"]


def say(text: str) -> None:
    """Print for the user. If that fails the command still writes its files, and reports the failure as it ends."""
    with suppress(OutputLostError):
        print(printable(text), flush=True)


def wrote(files: list[Path], folder: Path | str) -> str:
    return f"Wrote {join(path.name for path in files)} in {folder}"


def print_csv(frame: "pd.DataFrame", *, header: bool = True) -> None:
    """Print a table as CSV.

    Excel reads a file as UTF-8 only if it starts with a byte-order mark. So a table that is not all ASCII gets one when
    it is redirected to a file, as the run sheets do.

    Args:
        frame: The table.
        header: False for further rows of a table that has been begun.
    """
    from setpoint.data.tables.writing import csv_pieces

    pieces = csv_pieces(frame)
    names = next(pieces)
    if header:
        labels = csv_pieces(frame.select_dtypes(exclude="number"))
        if _starts_a_file() and not (names.isascii() and all(piece.isascii() for piece in labels)):
            sys.stdout.write("\ufeff")
        sys.stdout.write(names)
    sys.stdout.writelines(pieces)
    sys.stdout.flush()


def _starts_a_file() -> bool:
    try:
        status = os.fstat(sys.stdout.fileno())
    except OSError:
        return False
    if stat.S_ISREG(status.st_mode):
        return status.st_size == 0
    # PowerShell's > hands a program a pipe, and not the file.
    return sys.platform == "win32" and stat.S_ISFIFO(status.st_mode)
