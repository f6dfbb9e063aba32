"""The `setpoint` command."""

import gc
import io
import os
import sys

from setpoint.errors import SetpointError
from setpoint.names import printable


def main() -> None:
    """Bad input ends in one message and status 2."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads spin, and each worker uses one anyway
    gc.set_threshold(100_000)  # importing makes many objects and no garbage
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    from setpoint.cli.commands import app

    try:
        app(prog_name="setpoint")
    except SetpointError as error:
        print(printable(f"Error: {error}"), file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # nothing needs collecting on the way out
