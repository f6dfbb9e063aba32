"""A study as it is being typed. Its fields are text, so it may be unfinished or wrong, which a spec cannot be."""

from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any, Self

from setpoint._support.names import match, quote, split_unit
from setpoint.data.tables.table import Table
from setpoint.errors import SetpointError, SpecError
from setpoint.spec.building import build_spec
from setpoint.spec.declared import Factor, Mixture, Response, Spec
from setpoint.web.entry import RESPONSES, Entry, number, shown

READING = ("sheet", "encoding", "decimal")
MARKS = ("group", "unit", "time", "block")


def find_column(table: Table, name: str) -> str | None:
    """Return the column that the name means, even if that is now in another unit."""
    for spelling in (name, split_unit(name)[0]):
        with suppress(SetpointError):
            return table.find(spelling)
    return None


@dataclass(eq=False)
class Form:
    """`base` holds what only a study file can say, such as pipelines."""

    base: Spec
    entries: list[Entry]
    options: dict[str, Any]

    @classmethod
    def of(cls, spec: Spec) -> Self:
        options: dict[str, Any] = {key: getattr(spec, key) or "" for key in ("data", *READING, *MARKS)}
        mixture = spec.mixture if isinstance(spec.mixture, Mixture) else None
        options |= {"parts": list(mixture.factors) if mixture else [], "total": shown(mixture and mixture.total)}
        options["constraints"] = "\n".join(" ".join(rule.splitlines()) for rule in spec.constraints)
        declared: list[tuple[str, Factor | Response]] = [*spec.factors.items(), *spec.responses.items()]
        return cls(spec, [Entry.of(name, entry) for name, entry in declared], options)

    @property
    def missing(self) -> list[str]:
        """The names that should have a column, and have none."""
        return [e.name for e in self.entries if e.name and not e.column and e.role not in ("unused", "computed")]

    def match(self, table: Table) -> None:
        """Find each entry's column, and add an entry for every other column.

        Text makes a factor a category only at first sight, so that numbers which are misread once stay a range.
        """
        entries = [entry for entry in self.entries if entry.role != "unused" or any(entry.typed.values())]
        columns = _columns_of([entry for entry in entries if entry.role != "computed"], table)
        for entry in entries:
            is_new = entry.column is None
            entry.attach(table, columns.get(entry))
            is_open = is_new and entry.role == "range" and not entry.typed["low"]
            if is_open and entry.column and table.kind(entry.column) == "text":
                entry.role = "category"
        taken = {entry.column for entry in entries}
        for column in table.columns:
            if column not in taken:
                entries.append(Entry(column, "unused"))
                entries[-1].attach(table, column)
        self.entries = entries

    def check_units(self) -> None:
        """Refuse amounts that were typed for a unit that their column no longer has."""
        for entry in self.entries:
            if entry.has_other_unit:
                raise SpecError(
                    f"The study was set up for {quote(entry.key)}, but the table has {quote(entry.header)}. Nothing is "
                    "converted. Under Roles and goals, correct its numbers and confirm the new unit."
                )

    def spec(self, table: Table | None) -> Spec:
        used, options = [entry for entry in self.entries if entry.role != "unused"], self.options
        names = Counter(entry.key for entry in used)
        if twice := [name for name, times in names.items() if times > 1 or not name]:
            raise SpecError(
                f"{quote(twice[0])} is used twice. Rename one." if twice[0] else "A name is empty. Fill it in."
            )
        values: dict[str, Any] = asdict(self.base) | {"factors": {}, "responses": {}, "other_factors": False}
        for entry in used:
            numeric = table.kind(entry.column) == "number" if table and entry.column in table.columns else None
            values["responses" if entry.role in RESPONSES else "factors"][entry.key] = entry.declared(numeric)
        values["ignore"] = [name for name in self.base.ignore if self._is_unused(name, table)]
        values["units"] = {
            name: unit for name, unit in self.base.units.items() if any(match(key, [name]) for key in names)
        }
        values |= {key: options[key] or None for key in ("data", *READING, *MARKS)}
        values |= {
            key: False for key in (*MARKS, "mixture") if getattr(self.base, key) is False and not options.get(key)
        }
        values["constraints"] = [rule.strip() for rule in options["constraints"].splitlines() if rule.strip()]
        if options["parts"]:
            total = number(options["total"], "The mixture's total", percent=True)
            values["mixture"] = {"factors": options["parts"], "total": total}
        elif values["mixture"]:
            values["mixture"] = None
        return build_spec(values, "The study")

    def _is_unused(self, name: str, table: Table | None) -> bool:
        with suppress(SetpointError):
            return not table or any(e.role == "unused" and e.column == table.find(name) for e in self.entries)
        return False


def _columns_of(entries: list[Entry], table: Table) -> dict[Entry, str]:
    """Find each entry's column. One in another unit will do, unless it is another entry's own."""
    columns = {}
    for entry in entries:
        with suppress(SetpointError):
            columns[entry] = table.find(entry.name)
        with suppress(SetpointError):
            columns[entry] = table.find(entry.key)
    for entry in entries:
        column = find_column(table, entry.name)
        if entry not in columns and entry.role != "unused" and column and column not in columns.values():
            columns[entry] = column
    return columns
