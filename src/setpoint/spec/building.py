"""From nested dictionaries, as a study file holds them, to a spec or to one message on what is wrong."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from setpoint.errors import SpecError
from setpoint.names import hint, quote
from setpoint.spec.declared import Factor, Mixture, Response, Spec


def build_spec(values: Mapping[str, Any], source: str) -> Spec:
    """`source` names the file or call in messages."""
    _check_keys(Spec, values, source)
    _check_keys(Mixture, values.get("mixture"), f"{source}, mixture")
    for section, kind in (("factors", Factor), ("responses", Response)):
        if isinstance(entries := values.get(section), Mapping):
            for name, entry in entries.items():
                if name in _keys(Spec) and (not isinstance(entry, Mapping) or "total" in entry):
                    raise SpecError(f"{source}: {name} stands under [{section}]. Move it above the first section.")
                _check_keys(kind, entry, f"{source}, {section}.{name}")
    try:
        return TypeAdapter(Spec).validate_python(values)
    except ValidationError as error:
        raise SpecError(_explain(error.errors()[0], source)) from None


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
}
_EXAMPLES = {
    "factors": "{ low = 1, high = 5 }",
    "responses": '{ goal = "maximize" }',
    "mixture": '{ factors = ["a", "b"], total = 100 }',
}


def _explain(error: ErrorDetails, source: str) -> str:
    path = [str(part) for part in error["loc"] if isinstance(part, str)]
    section = path[0] if path else ""
    path = [part for part in path if part != "Mixture"][
        : {"factors": 3, "responses": 3, "time": 1, "block": 1}.get(section, 2)
    ]
    place = f"{source}, {'.'.join(path)}" if path else source
    if error["type"] == "value_error":
        return f"{place}: {error['ctx']['error']}"
    if error["type"] == "missing":
        return f"{place} is missing. Add it."
    expected = _EXPECTED.get(error["type"], error["msg"].removeprefix("Input should be "))
    if error["type"] == "dataclass_type":
        expected = f"a table, as in {_EXAMPLES[section]}"
    return f"{place}: {quote(error['input'])} is not valid. Write {expected}."
