"""Frozen records to and from plain state: dictionaries, lists, numbers, text and arrays.

The expected type drives the reading, so a file can never name a class to build. Field names are therefore part of the
file format: renaming one needs a new format and a migration.
"""

import dataclasses
import math
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

Record = TypeVar("Record")

DAMAGE = (TypeError, ValueError, LookupError, ArithmeticError, AttributeError, MemoryError)
"""What building a record from an altered state, or using it, can raise."""


def to_state(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return {field.name: to_state(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return [[key, to_state(item)] for key, item in value.items()]  # users' names are never JSON keys
    if isinstance(value, tuple):
        return [to_state(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def from_state(kind: type[Record], state: Any) -> Record:
    """Raises one of `DAMAGE` when the state is not of that kind."""
    return _build(kind, state)


def _has_fields(kind: Any, state: Any) -> bool:
    """Return whether the state is of this kind of record. An older file lacks the fields that were added later."""
    if not dataclasses.is_dataclass(kind):
        return False
    fields = dataclasses.fields(kind)
    required = {f.name for f in fields if f.default is f.default_factory is dataclasses.MISSING}
    return required <= set(state) <= {field.name for field in fields}


def _build(kind: Any, state: Any) -> Any:
    kind = getattr(kind, "__value__", kind)  # NDArray is an alias in some NumPy releases
    origin, arguments = get_origin(kind), get_args(kind)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{name: _build(hints[name], item) for name, item in dict(state).items()})
    if origin in (Union, UnionType):
        options = [option for option in arguments if option is not NoneType]
        if state is None and NoneType in arguments:
            return None
        fitting = (option for option in options if option is type(state) or _has_fields(option, state))
        return _build(next(fitting, options[0]), state)
    if origin is tuple:
        return tuple(_build(arguments[0], item) for item in state)
    if origin is dict:
        return {_build(str, key): _build(arguments[1], item) for key, item in state}
    if kind is float and isinstance(state, int | float) and math.isfinite(state):
        return state
    if state in arguments if origin is Literal else kind is not float and isinstance(state, origin or kind):
        return state
    raise TypeError(f"expected {kind}")
