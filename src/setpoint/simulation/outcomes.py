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

LOG = "setpoint.log"
"""The file with all that the run printed."""

LOCK = "setpoint.lock"
"""The file that is locked while the run is under way."""

OUTCOME = "setpoint.json"
"""The file with the run's inputs and outcome. It is there once the run has ended."""

UNNAMED = ""
"""The name of a result that a simulator gave as a lone number."""

Value = float | str
"""One input or result of a simulator."""


class RunError(SetpointError):
    """A run gave no result. The message says why, and is all that its user needs."""


class RunOutcome(NamedTuple):
    """How a run ended. Its fields are stored under these names.

    Attributes:
        values: The results, by name.
        failure: Why there are none, if the run failed.
    """

    values: dict[str, Value]
    failure: str | None = None

    @classmethod
    def failed(cls, reason: str) -> "RunOutcome":
        """Return the outcome of a run that gave no result."""
        return cls({}, reason)


UNREADABLE = RunOutcome.failed(f"Its {OUTCOME} is locked by another program. Close that, and repeat the command.")
"""Stands for the outcome of a run that has ended, so that the run is neither made again nor cleared away."""


def read_outcome(folder: Path) -> RunOutcome | None:
    """Return how the run ended, `UNREADABLE` if its record is locked, or None if it has no valid record yet."""
    try:
        record = json.loads(retry_while_locked((folder / OUTCOME).read_bytes))
        return RunOutcome(dict(record["values"]), record["failure"])
    except PermissionError:
        return UNREADABLE
    except (OSError, ValueError, LookupError, TypeError):
        return None


def write_outcome(folder: Path, inputs: Mapping[str, Value], outcome: RunOutcome) -> None:
    """Record how the run ended, which marks it as finished."""
    record = {"inputs": inputs, **outcome._asdict()}
    write_files({folder / OUTCOME: json.dumps(record, indent=2).encode()})


def values_of(returned: Any) -> dict[str, Value]:
    """Return the results in what a simulator returned, which is a mapping or a lone number.

    Raises:
        RunError: Unless each is a finite number or named text, and at least one is a number.
    """
    named = dict(returned.items()) if hasattr(returned, "items") else {UNNAMED: returned}
    values = {str(name): _checked(str(name), value) for name, value in named.items()}
    if not values:
        raise RunError("It gave no result.")
    if not any(map(_is_number, values.values())):
        raise RunError(f"It gave no number, but only {listing(values.values())}.")
    return values


def _checked(name: str, value: Any) -> Value:
    if getattr(value, "size", None) == 1:  # NumPy's scalars, and arrays of one element
        value = value.item()
    if isinstance(value, str) and name != UNNAMED:
        return value
    if isinstance(value, Real) and math.isfinite(value):
        return float(value)
    given = quote(value) if name == UNNAMED else f"{quote(value)} for {name}"
    raise RunError(f"It gave {given}, which is not a finite number.")


def _is_number(value: Value) -> bool:
    with suppress(ValueError):
        return math.isfinite(float(value))
    return False
