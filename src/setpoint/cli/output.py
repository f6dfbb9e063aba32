"""What the commands print."""

import os
import shlex
import subprocess
from pathlib import Path

from setpoint.names import join, printable


def say(text: str) -> None:
    print(printable(text), flush=True)


def wrote(files: list[Path], folder: Path | str) -> str:
    return f"Wrote {join(path.name for path in files)} in {folder}"


def shell_line(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
