"""The hidden `.part` files in which a file is written before it takes its place.

A writer that is killed leaves its drafts behind. Each is named after its machine and process, so that the next writer
to that folder can tell them from the drafts of one that is still at work.
"""

import hashlib
import os
import re
import secrets
import socket
import time
from contextlib import suppress
from pathlib import Path

_NAME = re.compile(r"\..+\.(?:(?P<machine>[0-9a-f]{4})-(?P<process>\d{1,9})-)?[0-9a-f]{8}\.part")
"""A draft's name. Those of release 0.2.0 name no machine or process."""

_LETTERS_KEPT = 12
"""How much of the target's name a draft repeats. Windows limits a path to 260 characters."""

_ABANDONED_AFTER = 3600
"""The age in seconds at which a draft is stale, if it does not name a process on this machine."""


def draft_for(target: Path) -> Path:
    """Return a new path beside the target."""
    return target.with_name(f".{target.name[:_LETTERS_KEPT]}.{_machine()}-{os.getpid()}-{secrets.token_hex(4)}.part")


def clear_stale_drafts(folder: Path) -> None:
    """Remove the drafts whose writers have ended. One that cannot be removed is left for the next time."""
    with suppress(OSError):
        for path in folder.glob(".*.part"):
            with suppress(OSError):
                if _is_stale(path):
                    path.unlink()


def _is_stale(path: Path) -> bool:
    name = _NAME.fullmatch(path.name)
    if name is None:
        return False
    if name["machine"] != _machine():
        return time.time() - path.stat().st_mtime > _ABANDONED_AFTER
    import psutil

    return not psutil.pid_exists(int(name["process"]))


def _machine() -> str:
    """Return four hexadecimal digits that stand for this machine in a draft's name."""
    return hashlib.sha256(os.fsencode(socket.gethostname())).hexdigest()[:4]
