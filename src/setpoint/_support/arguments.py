"""Checks on the arguments of the public calls."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import asdict, is_dataclass
from functools import wraps
from numbers import Integral
from typing import Any, ParamSpec, TypeVar

import numpy as np

from setpoint._support.jobs.threads import core_count
from setpoint._support.names import did_you_mean, quote
from setpoint.errors import SpecError, UnknownKeywordError

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")

_MOST_WORKERS = 256
"""The most workers that are started, however many `jobs` asks for."""


def suggests_keywords(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Make a public call answer a misspelt keyword with the nearest one that it has."""
    known = [name for name in inspect.signature(function).parameters if name != "self"]
    call_name = function.__qualname__.removesuffix(".__init__")

    @wraps(function)
    def checked(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Returned:
        for name in keywords:
            if name not in known:
                raise UnknownKeywordError(f"{call_name} has no option {quote(name)}. {did_you_mean(name, known)}")
        return function(*arguments, **keywords)

    return checked


def worker_count(seed: int, jobs: int | None) -> int:
    """Check a call's seed and `jobs`, and return how many workers to use. None and -1 mean one for each core."""
    if not isinstance(seed, Integral) or seed < 0:
        raise SpecError(f"The seed is {seed}, but must be a whole number, 0 or more.")
    if jobs is None or jobs == -1:
        return core_count()
    if jobs < 1:
        raise SpecError(f"jobs is {jobs}, but must be 1 or more. Leave it out to use every core.")
    return min(jobs, _MOST_WORKERS)


def as_dictionaries(value: Any) -> Any:
    """Return the value as a study file would hold it: records as dictionaries, and NumPy's values as Python's."""
    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, Mapping):
        return {key: as_dictionaries(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range | np.ndarray):
        return [as_dictionaries(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value
