"""Files that another program holds open, as Excel, a recorder or a virus scanner does on Windows."""

import time
from collections.abc import Callable
from typing import TypeVar

Outcome = TypeVar("Outcome")

PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8)
"""The seconds to wait before each further try. A virus scanner lets go within them; Excel does not."""


def retry_while_locked(action: Callable[[], Outcome]) -> Outcome:
    """Do something to a file, and try again for a moment if it is locked.

    Raises:
        PermissionError: If it stays locked. The caller names the file and the remedy.
    """
    for pause in PAUSES:
        try:
            return action()
        except PermissionError:
            time.sleep(pause)
    return action()
