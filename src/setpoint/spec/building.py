"""From nested dictionaries, as a study file holds them, to a spec or to one message on what is wrong.

pydantic does the checking. This module only picks one of its errors, and says it in the words of a study file.
"""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from setpoint._support.names import did_you_mean, quote
from setpoint.errors import SetpointError, SpecError
from setpoint.spec.declared import Factor, Mixture, Response, Spec
from setpoint.spec.methods import Materials, Optimiser, Pipeline, Range

Record = TypeVar("Record")

_RECORDS: dict[str, type] = {
    "factors": Factor,
    "responses": Response,
    "pipelines": Pipeline,
    "mixture": Mixture,
    "materials": Materials,
    "optimiser": Optimiser,
}
"""The kind of record that stands under each of these keys of a study."""

_NAMED_SECTIONS = ("factors", "responses", "pipelines")
"""The keys of a study that hold one record for each of the user's names."""

_EXAMPLES = {
    "factors": "{ low = 1, high = 5 }",
    "responses": '{ goal = "maximize" }',
    "pipelines": '{ model = "svr" }',
    "mixture": '{ factors = ["a", "b"], total = 100 }',
    "materials": '{ table = "grades.csv", columns = ["steel"] }',
    "optimiser": '{ method = "nsga2", population = 20 }',
}
"""An example of how the record under each key is written, for messages."""

_EXPECTED = {
    "float_type": "a number, without quotes",
    "string_type": "text in quotes",
    "tuple_type": "a list, as in [1, 2]",
    "dict_type": "a section of its own, with one line for each name",
    "bool_parsing": "true or false",
    "finite_number": "a finite number",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_parsing_size": "a smaller number",
    "string_unicode": "it again, since it holds a character that is not valid Unicode",
}
"""What to write instead, for each of pydantic's kinds of error whose own words would not do."""

_UNKNOWN_KEY = ("unexpected_keyword_argument", "invalid_key")
"""pydantic's kinds of error for a key that the record does not have."""

_DEPTHS = {"factors": 3, "responses": 3, "pipelines": 4, "time": 1, "block": 1}
"""How many keys lead to a value in each section, such as 3 for `factors.speed.low`. Other sections have 2.

An error's location is cut off there, since pydantic goes on to name the member of a union that it tried.
"""


def build_spec(values: Mapping[str, Any], source: str) -> Spec:
    """Make a spec of the keys of a study file, or raise a `SpecError` that starts with `source`, the file or call."""
    _check_nothing_misplaced(values, source)
    return build_record(Spec, values, source)


def build_record(kind: type[Record], values: Mapping[str, Any], source: str) -> Record:
    """Make a dataclass of these values, or raise a `SpecError` that starts with `source`, the file or call."""
    try:
        return TypeAdapter(kind).validate_python(values)
    except ValidationError as error:
        raise _explained(_error_to_report(error.errors()), kind, source) from None
    except UnicodeError:
        raise SpecError(f"{source} holds a character that is not valid Unicode. Type that text again.") from None


def _check_nothing_misplaced(values: Mapping[str, Any], source: str) -> None:
    """Refuse a key of the study that was typed below a `[section]` line, where TOML takes it for part of that."""
    for section in _NAMED_SECTIONS:
        entries = values.get(section)
        if not isinstance(entries, Mapping):
            continue
        for name, entry in entries.items():
            # A factor may well be called `time`, so a table counts as a proper entry, unless it has a key that only
            # a mixture, an optimiser or the materials have.
            could_be_entry = isinstance(entry, Mapping) and {"total", "method", "table"}.isdisjoint(entry)
            if name in _keys(Spec) and not could_be_entry:
                raise SpecError(f"{source}: {name} stands under [{section}]. Move it above the first section.")


def _error_to_report(errors: list[ErrorDetails]) -> ErrorDetails:
    """Pick the most useful of pydantic's errors.

    An unknown key comes first, since a misspelling causes other errors. Next is a fault within a `Range`: a value under
    `search` may also be a list, so pydantic complains as well that it is not one.
    """
    unknown_keys = [error for error in errors if error["type"] in _UNKNOWN_KEY]
    in_ranges = [error for error in errors if _is_in_search_range(error) and not _expected_a_table(error)]
    return (unknown_keys or in_ranges or errors)[0]


def _is_in_search_range(error: ErrorDetails) -> bool:
    """Return whether the error comes from reading a value under a pipeline's `search` as a `Range`."""
    match error["loc"]:
        case ("pipelines", _, "search", _, "Range", *_):
            return True
    return False


def _expected_a_table(error: ErrorDetails) -> bool:
    """Return whether a plain value stands where a TOML table, such as `{ low = 1 }`, is needed."""
    return error["type"] == "dataclass_type"


def _explained(error: ErrorDetails, kind: type, source: str) -> SpecError:
    keys = _keys_in(error)
    if error["type"] in _UNKNOWN_KEY:
        *path, unknown = keys
        if _is_in_search_range(error):
            kind = Range
        elif path:
            kind = _RECORDS.get(path[0], kind)
        return SpecError(f"{_place(source, path)}: unknown key {quote(unknown)}. {did_you_mean(unknown, _keys(kind))}")

    section = keys[0] if keys else ""
    depth = _DEPTHS.get(section, 2) + (1 if _is_in_search_range(error) else 0)
    path = keys[:depth]
    place = _place(source, path)
    if error["type"] == "value_error":
        cause = error["ctx"]["error"]
        return SpecError(f"{place}: ", cause.message if isinstance(cause, SetpointError) else str(cause))
    if error["type"] == "missing":
        return SpecError(f"{place} is missing. Add it.")
    return SpecError(f"{place}: {quote(error['input'])} is not valid. Write {_expected(error, path)}.")


def _keys_in(error: ErrorDetails) -> list[str]:
    """Return the keys that lead to an error, without the list positions and class names that pydantic adds."""
    location = error["loc"]
    if _is_in_search_range(error):
        section, pipeline, search, parameter, _class_name, *rest = location
        location = (section, pipeline, search, parameter, *rest)
    elif location[:2] == ("mixture", "Mixture"):
        section, _class_name, *rest = location
        location = (section, *rest)
    return [str(key) for key in location if isinstance(key, str) or error["type"] == "invalid_key"]


def _expected(error: ErrorDetails, path: list[str]) -> str:
    """Return what the user should write instead, as words that follow "Write"."""
    if _expected_a_table(error):
        example = _EXAMPLES.get(path[0]) if path else None
        return f"a table, as in {example}" if example else "a table of keys and values"
    match path:
        case ["pipelines", _, "parameters", _]:
            return "a number, text in quotes, true, false or a list of whole numbers"
    in_pydantics_words = error["msg"].removeprefix("Input should be ")
    if error["type"] in ("greater_than_equal", "less_than_equal"):
        return f"a number {in_pydantics_words}"
    return _EXPECTED.get(error["type"], in_pydantics_words)


def _place(source: str, path: list[str]) -> str:
    return f"{source}, {'.'.join(path)}" if path else source


def _keys(kind: type) -> list[str]:
    return [field.name for field in fields(kind)]
