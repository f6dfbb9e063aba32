"""Recordings as they arrive in a folder."""

import logging
import math
import os
import time
from collections.abc import Iterator
from pathlib import Path

from setpoint._support.names import printable
from setpoint.signals.recordings.files import list_folder
from setpoint.signals.recordings.reading import is_locked

_POLL_SECONDS = 0.1
"""The seconds between two looks at the folder."""

PATIENCE = 30.0
"""The seconds for which a locked recording may hold up later ones. The newest file holds up none, and is exempt."""

_log = logging.getLogger(__name__)


def arrivals(folder: Path, settle: float, idle: float | None) -> Iterator[Path]:
    """Yield each recording once, in the order of the names, when it is complete.

    Args:
        folder: Where the recordings arrive.
        settle: The seconds for which a file must not have changed.
        idle: The seconds without a new file after which to stop, or None to go on. A file that is still locked
            by then is yielded, so that reading it names the fault.
    """
    done: set[Path] = set()
    last_states: dict[Path, tuple[int, int] | None] = {}
    changed_at: dict[Path, float] = {}
    announced: set[Path] = set()
    idle = math.inf if idle is None else idle
    last_seen = time.monotonic()
    while True:
        waiting = [path for path in list_folder(folder) if path not in done]
        if not waiting and time.monotonic() - last_seen >= idle:
            return
        for path in waiting:
            state = _state(path)
            if path not in last_states or last_states[path] != state:
                last_states[path] = state
                changed_at[path] = time.monotonic()
        # The files must be yielded in order, so the first that is not ready holds up the rest.
        for path in waiting:
            state = last_states[path]
            seconds_since_settled = time.monotonic() - changed_at[path] - settle
            if seconds_since_settled < 0 or _state(path) != state:  # it may still be being written
                break
            if state is None and not os.path.lexists(path) and not is_locked(path):  # it was renamed meanwhile
                break
            patience = idle if path == waiting[-1] else min(idle, PATIENCE)
            if seconds_since_settled < patience and is_locked(path):
                if path not in announced:
                    announced.add(path)
                    _log.warning("Waiting for %s, which another program holds open.", printable(path.name))
                break
            done.add(path)
            yield path
        if waiting:
            last_seen = time.monotonic()
        time.sleep(_POLL_SECONDS)


def _state(path: Path) -> tuple[int, int] | None:
    """Return the file's size and time of change, or None if it is gone or cannot be asked."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
