"""What the commands print."""

import json
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from setpoint._support.names import join, printable
from setpoint.cli.streams import OutputLostError
from setpoint.messages import spelled

if TYPE_CHECKING:
    import pandas as pd

    from setpoint.reporting.result import BaseResult


def say(*lines: str) -> None:
    """Print for the user. If that fails the command still writes its files, and reports the failure as it ends."""
    with suppress(OutputLostError):
        print(printable("\n".join(lines)), flush=True)


def say_result(result: "BaseResult", last_line: str) -> None:
    """Print a result, and below it a line such as what was written."""
    say(result.text("command"))
    if last_line:
        say("", last_line)


def say_json(result: "BaseResult") -> None:
    """Print a result as JSON."""
    say(json.dumps(result.to_dict(), indent=2))


def warn(heading: str, message: str) -> None:
    """Print to standard error, for a command whose standard output is a table."""
    print(printable(f"{heading}: {spelled(message, 'command')}"), file=sys.stderr)


def wrote(files: list[Path], folder: Path) -> str:
    """Return the line that names the files written in a folder."""
    return f"Wrote {join(path.name for path in files)} in {folder}"


def wrote_sheet(files: list[Path]) -> str:
    """Return the sentence that names a run sheet, and the copy of any that it replaced."""
    sheet, *copies = files
    if copies:
        return f"Wrote {sheet}, and kept the sheet that was there as {copies[0]}."
    return f"Wrote {sheet}."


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
        text_cells = csv_pieces(frame.select_dtypes(exclude="number"))
        if _starts_a_file() and not (names.isascii() and all(piece.isascii() for piece in text_cells)):
            sys.stdout.write("\ufeff")
        sys.stdout.write(names)
    sys.stdout.writelines(pieces)
    sys.stdout.flush()


def _starts_a_file() -> bool:
    """Return whether what is printed next will be the first bytes of a file."""
    try:
        status = os.fstat(sys.stdout.fileno())
    except OSError:
        return False
    if stat.S_ISREG(status.st_mode):
        return status.st_size == 0
    # PowerShell's > hands a program a pipe, and not the file.
    return sys.platform == "win32" and stat.S_ISFIFO(status.st_mode)
