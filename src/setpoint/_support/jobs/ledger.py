"""A record of finished work, from which interrupted work resumes."""

import json
from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from setpoint._support.store.locks import retry_while_locked
from setpoint.errors import OutputError

_START = b'\n["'
"""The bytes with which every ledger begins. They tell a ledger from a file of the user's."""


class Ledger:
    """A file with a line of JSON for each piece of work, which is added as the piece ends.

    A line that an interruption cut short is passed over.

    Attributes:
        path: The file. Without one, nothing is written.
        done: The value of each finished piece, by its key.
    """

    def __init__(self, path: str | PathLike[str] | None) -> None:
        self.path = None if path is None else Path(path)
        self.done: dict[str, Any] = {}
        content = _read(self.path) if self.path else b""
        # The file may be empty, or cut short within these first bytes.
        if not _START.startswith(content[: len(_START)]):
            raise OutputError(
                f"{self.path} is not a record of unfinished work, and is left as it is. Name another file."
            )
        for line in content.splitlines():
            with suppress(ValueError, TypeError):
                key, value = json.loads(line)
                self.done[key] = value

    def add(self, key: str, value: Any) -> None:
        """Record a finished piece. Its key must stand for everything that the piece depends on."""
        self.done[key] = value
        if self.path is None:
            return
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with retry_while_locked(partial(self.path.open, "a", encoding="utf-8", newline="")) as file:
                file.write("\n" + json.dumps([key, value]))
        except OSError as error:
            raise OutputError(
                f"{self.path} cannot be written: {error.strerror}. Close it if it is open, or write elsewhere."
            ) from None


def _read(path: Path) -> bytes:
    try:
        return retry_while_locked(path.read_bytes)
    except PermissionError as error:  # If it counted as empty, finished work would be done again.
        raise OutputError(f"{path} cannot be read: {error.strerror}. Close it if it is open.") from None
    except OSError:
        return b""
