"""A run's folder: its log, its lock, and the outcome that marks it as finished."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from setpoint._support.names import listing, quote
from setpoint._support.store.locks import retry_while_locked
from setpoint._support.store.writing import write_files
from setpoint.errors import SetpointError

LOG, LOCK, OUTCOME = "setpoint.log", "setpoint.lock", "setpoint.json"

Value = float | str


class RunError(SetpointError):
    """A run gave no result. The message says why, and is all that its user needs."""


class Outcome(NamedTuple):
    values: dict[str, Value]
    failure: str | None = None


UNREADABLE = Outcome({}, f"Its {OUTCOME} is locked by another program. Close that, and repeat the command.")
"""Stands for the outcome of a run that has ended, so that the run is neither made again nor cleared away."""


def read_outcome(folder: Path) -> Outcome | None:
    """Return how the run ended, or None if it has not."""
    try:
        record = json.loads(retry_while_locked((folder / OUTCOME).read_bytes))
        return Outcome(dict(record["values"]), record["failure"])
    except PermissionError:
        return UNREADABLE
    except (OSError, ValueError, LookupError, TypeError):
        return None


def write_outcome(folder: Path, inputs: Mapping[str, Value], outcome: Outcome) -> None:
    write_files({folder / OUTCOME: json.dumps({"inputs": inputs, **outcome._asdict()}, indent=2).encode()})


def _is_number(value: Any) -> bool:
    with suppress(ValueError):
        return math.isfinite(float(value))
    return False


def values_of(returned: Any) -> dict[str, Value]:
    """A lone number gets no name."""
    named = dict(returned.items()) if hasattr(returned, "items") else {"": returned}
    values = {str(name): value.item() if getattr(value, "size", None) == 1 else value for name, value in named.items()}
    for name, value in values.items():
        if not (isinstance(value, str) and name) and not (isinstance(value, Real) and math.isfinite(value)):
            raise RunError(f"It gave {quote(value)}{f' for {name}' * bool(name)}, which is not a finite number.")
    if not values:
        raise RunError("It gave no result.")
    if not any(map(_is_number, values.values())):
        raise RunError(f"It gave no number, but only {listing(values.values())}.")
    return {name: value if isinstance(value, str) else float(value) for name, value in values.items()}
