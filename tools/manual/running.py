"""Run the manual's commands and Python, and return what they print."""

import io
import os
import shlex
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

from setpoint.cli import main


def run_command(line: str) -> str:
    """Run one line of a shell block. The manual uses only `setpoint`, `python`, `cd` and `mv`."""
    program, *words = shlex.split(line, comments=True)
    if program == "setpoint":
        return _run_setpoint(words)
    if program == "python":
        return subprocess.run([sys.executable, *words], check=True, stdout=subprocess.PIPE, text=True).stdout
    if program == "cd":
        os.chdir(words[0])
    elif program == "mv":
        Path(words[0]).replace(words[1])
    else:
        raise ValueError(f"The manual cannot run {line!r}.")
    return ""


def run_python(code: str, names: dict[str, object]) -> str:
    """Run a Python block. It sees the names that the page's earlier blocks made."""
    printed = io.StringIO()
    with redirect_stdout(printed):
        exec(code, names)
    return printed.getvalue()


def _run_setpoint(words: list[str]) -> str:
    """Run the command in this process, which saves a second of imports each time."""
    printed = io.StringIO()
    with patch.object(sys, "argv", ["setpoint", *words]), redirect_stdout(printed), redirect_stderr(printed):
        try:
            main()
        except SystemExit as stop:
            if stop.code:
                raise RuntimeError(f"setpoint {shlex.join(words)} failed:\n{printed.getvalue()}") from None
    return printed.getvalue()
