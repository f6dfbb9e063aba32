"""A record that is a whole model file."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from setpoint._support.store.container import damaged, pack, unpack
from setpoint._support.store.records import DAMAGE, to_state
from setpoint._support.store.writing import write_files
from setpoint.errors import ModelFileError


class Stored:
    """The base of a record that is saved as a model file of its own."""

    def to_bytes(self) -> bytes:
        """Return the content of its `.setpoint` file."""
        return pack(to_state(self))

    def save(self, path: str | PathLike[str]) -> None:
        """Write it to a file, which holds only data.

        Args:
            path: The file, usually named `model.setpoint`. One that is there is replaced.
        """
        write_files({Path(path): self.to_bytes()})


@contextmanager
def opened_model_file(path: str | PathLike[str]) -> Iterator[Any]:
    """Give the block the state in a model file.

    Build its record within the block, and try it out: a failure there is reported as a damaged file.
    """
    try:
        with np.errstate(all="ignore"):
            yield unpack(Path(path))
    except ModelFileError:
        raise
    except DAMAGE:
        raise damaged(Path(path)) from None
