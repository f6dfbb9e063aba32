"""Frozen records to and from plain state: dictionaries, lists, numbers, text and arrays.

The expected type drives the reading, so a file can never name a class to build. Field names are therefore part of the
file format: renaming one needs a new format and a migration.
"""

import dataclasses
import math
from collections.abc import Callable, Mapping
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

Record = TypeVar("Record")

Readers = Mapping[Any, Callable[[Any], Any]]
"""For a type that does not say what to build, such as a protocol, the function that builds one from its state."""

DAMAGE = (TypeError, ValueError, LookupError, ArithmeticError, AttributeError, MemoryError)
"""The exceptions that a damaged state can cause, while its record is built or first used."""


def to_state(value: Any) -> Any:
    """Return a record, and all that it holds, as plain state."""
    if dataclasses.is_dataclass(value):
        return {field.name: to_state(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return [[key, to_state(item)] for key, item in value.items()]  # users' names are never JSON keys
    if isinstance(value, tuple):
        return [to_state(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def from_state(expected: type[Record], state: Any, readers: Readers | None = None) -> Record:
    """Build a record of the expected type from its state, or raise one of `DAMAGE` if the state is not of that type."""
    return _build(expected, state, readers or {})


def _build(expected: Any, state: Any, readers: Readers) -> Any:
    expected = getattr(expected, "__value__", expected)  # NDArray is an alias in some NumPy releases
    if isinstance(expected, type) and expected in readers:
        return readers[expected](state)
    if isinstance(expected, type) and dataclasses.is_dataclass(expected):
        field_types = get_type_hints(expected)
        return expected(**{name: _build(field_types[name], item, readers) for name, item in dict(state).items()})
    origin = get_origin(expected)
    arguments = get_args(expected)
    if origin in (Union, UnionType):
        if state is None and NoneType in arguments:
            return None
        return _build(_member_of_union(arguments, state), state, readers)
    if origin is tuple:
        return tuple(_build(arguments[0], item, readers) for item in state)
    if origin is dict:
        return {_build(str, key, readers): _build(arguments[1], item, readers) for key, item in state}
    if not _is_plain_value_of(expected, state):
        raise TypeError(f"expected {expected}")
    return state


def _member_of_union(members: tuple[Any, ...], state: Any) -> Any:
    """Return the first type of a union that the state looks like.

    If none fits exactly, return the union's first type, and leave it to `_build` to accept or refuse the state.
    """
    candidates = [member for member in members if member is not NoneType]
    for member in candidates:
        if member is type(state) or _has_fields_of(member, state):
            return member
    return candidates[0]


def _has_fields_of(record: Any, state: Any) -> bool:
    """Return whether the state is of this kind of record. An older file lacks the fields that were added later."""
    if not dataclasses.is_dataclass(record):
        return False
    fields = dataclasses.fields(record)
    missing = dataclasses.MISSING
    required = {field.name for field in fields if field.default is missing and field.default_factory is missing}
    return required <= set(state) <= {field.name for field in fields}


def _is_plain_value_of(expected: Any, state: Any) -> bool:
    if expected is float:
        return isinstance(state, int | float) and math.isfinite(state)
    origin = get_origin(expected)
    if origin is Literal:
        return state in get_args(expected)
    return isinstance(state, origin or expected)
