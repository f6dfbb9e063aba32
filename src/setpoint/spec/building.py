"""From nested dictionaries, as a study file holds them, to a spec or to one message on what is wrong."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from setpoint._support.names import hint, quote
from setpoint.errors import SpecError
from setpoint.spec.declared import Factor, Mixture, Response, Spec
from setpoint.spec.methods import Materials, Optimiser, Pipeline, Range

Record = TypeVar("Record")


def build_spec(values: Mapping[str, Any], source: str) -> Spec:
    """`source` names the file or call in messages."""
    _check_keys(Spec, values, source)
    for section, kind in (("mixture", Mixture), ("materials", Materials), ("optimiser", Optimiser)):
        _check_keys(kind, values.get(section), f"{source}, {section}")
    for section, record in (("factors", Factor), ("responses", Response), ("pipelines", Pipeline)):
        for name, entry in _entries(values, section):
            if name in _keys(Spec) and (not isinstance(entry, Mapping) or {"total", "method", "table"} & set(entry)):
                raise SpecError(f"{source}: {name} stands under [{section}]. Move it above the first section.")
            _check_keys(record, entry, f"{source}, {section}.{name}")
            for parameter, searched in _entries(entry, "search"):
                _check_range(searched, f"{source}, {section}.{name}.search.{parameter}")
    return build_record(Spec, values, source)


def build_record(kind: type[Record], values: Mapping[str, Any], source: str) -> Record:
    try:
        return TypeAdapter(kind).validate_python(values)
    except ValidationError as error:
        raise SpecError(_explain(error.errors()[0], source)) from None
    except UnicodeError:
        raise SpecError(f"{source} holds a character that is not valid Unicode. Type that text again.") from None


def _entries(values: object, section: str) -> list[tuple[str, Any]]:
    entries = values.get(section) if isinstance(values, Mapping) else None
    return list(entries.items()) if isinstance(entries, Mapping) else []


def _check_range(searched: object, place: str) -> None:
    """Alone, since the complaint would otherwise be that it is no list."""
    if isinstance(searched, Mapping):
        _check_keys(Range, searched, place)
        build_record(Range, searched, place)


def _keys(kind: type) -> list[str]:
    return [entry.name for entry in fields(kind)]


def _check_keys(kind: type, values: object, place: str) -> None:
    known = _keys(kind)
    for key in values if isinstance(values, Mapping) else ():
        if key not in known:
            raise SpecError(f"{place}: unknown key {quote(key)}. {hint(str(key), known)}")


_EXPECTED = {
    "float_type": "a number, without quotes",
    "string_type": "text in quotes",
    "tuple_type": "a list, as in [1, 2]",
    "dict_type": "a section of its own, with one line for each name",
    "bool_parsing": "true or false",
    "finite_number": "a finite number",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
}
_EXAMPLES = {
    "factors": "{ low = 1, high = 5 }",
    "responses": '{ goal = "maximize" }',
    "mixture": '{ factors = ["a", "b"], total = 100 }',
    "pipelines": '{ model = "svr" }',
    "materials": '{ table = "grades.csv", columns = ["steel"] }',
    "optimiser": '{ method = "nsga2", population = 20 }',
}


def _explain(error: ErrorDetails, source: str) -> str:
    path = [str(part) for part in error["loc"] if isinstance(part, str)]
    section = path[0] if path else ""
    depth = {"factors": 3, "responses": 3, "pipelines": 4, "time": 1, "block": 1, "low": 1, "high": 1}.get(section, 2)
    path = [part for part in path if part != "Mixture"][:depth]
    place = f"{source}, {'.'.join(path)}" if path else source
    if error["type"] == "value_error":
        return f"{place}: {error['ctx']['error']}"
    if error["type"] == "missing":
        return f"{place} is missing. Add it."
    expected = _EXPECTED.get(error["type"], error["msg"].removeprefix("Input should be "))
    if error["type"] in ("greater_than_equal", "less_than_equal"):
        expected = f"a number {expected}"
    if path[2:3] == ["parameters"] and len(path) == depth:
        expected = "a number, text in quotes, true, false or a list of whole numbers"
    if error["type"] == "dataclass_type":
        expected = f"a table, as in {_EXAMPLES[section]}" if section in _EXAMPLES else "a table of keys and values"
    return f"{place}: {quote(error['input'])} is not valid. Write {expected}."
