"""Starting a process apart from the terminal, and ending a process with all that it started."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

_LOOK_EVERY = 0.2
"""The seconds between a worker's looks at its parent."""


def apart() -> dict[str, Any]:
    """Return the options of `Popen` for a process that leads its own group, and that Ctrl-C does not reach.

    Its parent then decides what an interruption means. Windows sends Ctrl-C, Ctrl-Break and the closing of the window
    to every process on a console, so there it gets a hidden console of its own.
    """
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    return {"start_new_session": True}


def end_group(leader: int, *, forced: bool = False) -> None:
    """End a process that was started `apart`, with all that it started.

    A solver that is asked first can end its own workers, and hand back its licence. Windows has no way to ask.
    """
    if sys.platform == "win32":
        end_tree(leader)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL if forced else signal.SIGTERM)


def end_tree(root: int) -> None:
    """Kill a process and its descendants.

    Parents go before their children, so that none lives to record a child's end as a failure. This process goes last.
    """
    import psutil

    try:
        process = psutil.Process(root)
        family = [process, *process.children(recursive=True)]
    except psutil.Error:
        return
    for member in sorted(family, key=lambda member: member.pid == os.getpid()):
        with suppress(psutil.Error):
            member.kill()


def group_lives(leader: int) -> bool:
    """Return whether any process of the group has yet to end. On Windows, where ending is immediate, it is False."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, 0)
            return True
    return False


def end_with_parent(parent: int) -> None:
    """Make this process end, with all that it started, once the process `parent` has ended in any way."""
    threading.Thread(target=_watch_parent, args=(parent,), daemon=True).start()


def _watch_parent(parent: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_LOOK_EVERY)
    end_tree(os.getpid())
