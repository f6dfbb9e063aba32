"""The `setpoint` command."""

import gc
import os
import sys

from setpoint._support.names import printable
from setpoint.cli.streams import guarded_streams
from setpoint.errors import SetpointError

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
"""The garbage collector's threshold. It is high because importing makes many objects and no garbage."""


def main() -> None:
    """Run the command in `sys.argv`. Bad input ends in one message and status 2."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads spin, and each worker uses one anyway
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from setpoint.cli.app import app

    with guarded_streams():
        try:
            # On Windows, Typer would expand the term A*B as a wildcard, and %NAME% as a variable.
            app(prog_name="setpoint", windows_expand_args=False)
        except SetpointError as error:
            print(printable(f"Error: {error.spelled('command')}"), file=sys.stderr)
            sys.exit(2)
        finally:
            gc.freeze()  # nothing needs collecting on the way out
