"""One row of the form: a column or a name, its role, and the text in its fields."""

import math
import re
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from setpoint._support.names import match, plain, quote, split_unit
from setpoint._support.numerals import read_number
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError
from setpoint.spec.declared import Factor, Response

_AIMS = ("goal", "target", "at_least", "at_most", "weight")
"""The fields that every response has."""

FIELDS: dict[str, tuple[str, ...]] = {
    "range": ("low", "high", "step", "current", "tolerance", "log", "hard_to_change"),
    "levels": ("levels", "current", "tolerance", "log", "hard_to_change"),
    "category": ("levels", "current", "hard_to_change"),
    "given": ("given", "tolerance", "log", "category"),
    "noise": ("log", "category"),
    "response": _AIMS,
    "computed": ("formula", *_AIMS),
    "unused": (),
}
"""The fields that each role shows."""

RESPONSES = ("response", "computed")
"""The roles that are responses."""

TICKS = ("log", "category", "hard_to_change")
"""The fields that are true or false, and not text."""

_AMOUNTS = ("low", "high", "step", "levels", "current", "given", "tolerance", "target", "at_least", "at_most")
"""The fields that hold *amounts*: numbers in the column's unit, which would be wrong in another unit."""

_KEPT = {"response": ("worst", "best", "model", "terms"), "computed": ("worst", "best")}
"""For each role, the keys that have no field. They are set only in the study file, and are passed on unchanged."""

_NEEDED = {"levels": {"levels": "values"}, "given": {"given": "value"}, "computed": {"formula": "formula"}}
"""The fields that a role cannot do without, and what a message calls each."""

_MOST_LEVELS = 30
"""The most tested values that are filled in when a factor is changed to listed values."""

_NOT_OF_A_NUMBER = re.compile(r"[^\d\s.,eE+−%-]")
"""A character that no typed number has."""


def shown(value: object) -> str:
    """Return a value of a spec as the text of its field."""
    if isinstance(value, tuple):
        return "; ".join(map(plain, value))
    return "" if value is None else plain(value)


@dataclass(eq=False)
class FormEntry:
    """A column or a name, with its role. What was typed for another role is kept, and not used.

    Attributes:
        name: The factor's or response's name.
        role: One of the keys of `FIELDS`.
        column: The table's column that it stands for, if there is one.
        stated: Its keys in the spec that the form started from.
        header: The column's name with its unit.
        typed_under: The header under which its amounts were typed, if that has a unit. It shows when a later table
            comes in another unit.
        typed: The text or tick of each field, for every role.
    """

    name: str
    role: str
    column: str | None = None
    stated: dict[str, Any] = field(default_factory=dict)
    header: str = ""
    typed_under: str = ""
    typed: dict[str, Any] = field(init=False)

    def __post_init__(self) -> None:
        self.typed = {key: shown(self.stated.get(key)) for fields in FIELDS.values() for key in fields}
        self.typed |= {key: bool(self.stated.get(key)) for key in TICKS}
        self.typed["log"] = self.stated.get("scale") == "log"

    @classmethod
    def of(cls, name: str, declared: Factor | Response) -> Self:
        """Return the entry that shows a factor or a response of a spec."""
        if isinstance(declared, Response):
            role = "computed" if declared.formula else "response"
        elif declared.noise:
            role = "noise"
        elif declared.given is not None:
            role = "given"
        elif declared.category or (declared.levels and isinstance(declared.levels[0], str)):
            role = "category"
        else:
            role = "levels" if declared.levels else "range"
        return cls(name, role, stated=asdict(declared))

    @property
    def key(self) -> str:
        """Its name in the study file, which keeps the unit that its amounts were typed in."""
        return self.typed_under if self.typed_under and self._amounts() else self.name.strip()

    @property
    def needs_column(self) -> bool:
        """Whether its values come from the table."""
        return self.role not in ("unused", "computed")

    @property
    def has_other_unit(self) -> bool:
        """Whether its column is no longer in the unit that the study has for it."""
        return bool(self.column) and self.role != "unused" and match(self.key, [self.header]) is None

    def attach(self, table: Table, column: str | None) -> None:
        """Move to a column of a table that was just read, or to none."""
        header = header_of(table, column) if column else ""
        if not self._amounts():
            self.typed_under = ""
        elif header != self.header:
            self._keep_unit()
        self.column = column
        self.header = header

    def note_unit(self) -> None:
        """Remember the column's unit once an amount has been typed for it."""
        if any(text != shown(self.stated.get(key)) for key, text in self._amounts().items()):
            self._keep_unit()

    def accept_unit(self) -> None:
        """Take the amounts as they now stand to be in the column's unit."""
        self.typed_under = self.header
        if match(self.name, [self.header]) is None:
            self.name = self.header

    def list_tested(self, table: Table | None) -> None:
        """Fill an empty list of values with the values that the runs have, unless those are too many."""
        if self.role == "levels" and table and self.column and not self.typed["levels"]:
            values = table.readable_numbers(self.column).tolist()
            tested = sorted({value for value in values if not math.isnan(value)})
            self.typed["levels"] = shown(tuple(tested)) if len(tested) <= _MOST_LEVELS else ""

    def declared(self, numeric: bool | None) -> dict[str, Any]:
        """Return its keys for the study file. `numeric` says whether its column holds numbers, if it has one."""
        filled = self._filled()
        needed = _NEEDED.get(self.role, {})
        if self.role in RESPONSES and self.typed["goal"] == "target":
            needed = needed | {"target": "target"}
        for key, noun in needed.items():
            if key not in filled:
                raise SpecError(f"{quote(self.name)} needs its {noun}.")
        values = {key: self.stated[key] for key in _KEPT.get(self.role, ()) if key in self.stated}
        if self.role == "noise":
            values["noise"] = True
        if self._is_category():
            values["category"] = True
            numeric = False
        values |= {key: self._value(key, numeric) for key in filled}
        if values.pop("log", False):
            values["scale"] = "log"
        return values

    def _filled(self) -> list[str]:
        """Return the keys of the role's fields that hold something. A target counts only if that is the goal."""
        filled = [key for key in FIELDS[self.role] if self.typed[key] and str(self.typed[key]).strip()]
        return [key for key in filled if key != "target" or self.typed["goal"] == "target"]

    def _is_category(self) -> bool:
        return self.role == "category" or "category" in self._filled()

    def _amounts(self) -> dict[str, str]:
        """Return the text of each filled field that is in the column's unit."""
        if self._is_category():
            return {}
        amounts = {key: self.typed[key] for key in self._filled() if key in _AMOUNTS}
        kept = [key for key in ("worst", "best") if self.role in RESPONSES and self.stated.get(key) is not None]
        return amounts | {key: shown(self.stated[key]) for key in kept}

    def _keep_unit(self) -> None:
        """Remember the present header as the one that the amounts belong to, if only the header tells their unit."""
        if not self.typed_under and split_unit(self.header)[1] and not split_unit(self.name)[1]:
            self.typed_under = self.header

    def _value(self, key: str, numeric: bool | None) -> Any:
        """Return a field's text as the value that the study file has for it."""
        text = self.typed[key]
        if key in ("goal", "formula", *TICKS):
            return text
        if self.role == "category" and text == shown(self.stated.get(key)):  # a level may hold a semicolon
            return self.stated[key]
        if key == "levels":
            levels = [level.strip() for level in text.split(";") if level.strip()]
            return levels if self.role == "category" else [self._number(key, level) for level in levels]
        is_label = numeric is False or (numeric is None and _NOT_OF_A_NUMBER.search(text))
        if self.role == "category" or (key == "given" and is_label):
            return text.strip()
        return self._number(key, text)

    def _number(self, key: str, text: str) -> float:
        """Read a field. `5%` is refused where it would mean a share of the value, as for a force in N."""
        unit = split_unit(self.header or self.name)[1]
        may_be_percent = "%" in unit if unit else key not in ("step", "tolerance")
        place = f"{quote(self.name)}, {key.replace('_', ' ')}"
        return read_number(text, place, percent=key in _AMOUNTS and may_be_percent)


def header_of(table: Table, column: str) -> str:
    """Return the column's name with its unit, even if only its cells give that."""
    unit = table.unit(column) if table.kind(column) == "number" else ""
    return f"{column} [{unit}]" if unit and not split_unit(column)[1] else column
