import builtins
import io
from pathlib import Path

import pytest

from setpoint._support.store import locks


@pytest.fixture
def held(monkeypatch):
    """Files by name that another program holds open, each with the number of tries that it refuses."""
    refusals = {}
    really_open = io.open

    def open_unless_held(file, *arguments, **options):
        name = Path(file).name if isinstance(file, str | Path) else None
        if refusals.get(name, 0) > 0:
            refusals[name] -= 1
            raise PermissionError(13, "The file is being used by another process", str(file))
        return really_open(file, *arguments, **options)

    monkeypatch.setattr(io, "open", open_unless_held)
    monkeypatch.setattr(builtins, "open", open_unless_held)
    monkeypatch.setattr(locks, "PAUSES", (0, 0, 0))
    return refusals
