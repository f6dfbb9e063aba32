"""A study as it is being typed. Its fields are text, so it may be unfinished or wrong, which a spec cannot be."""

from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any, Self

from setpoint._support.names import match, quote, split_unit
from setpoint._support.numerals import read_number
from setpoint.data.tables.table import Table
from setpoint.errors import SetpointError, SpecError
from setpoint.spec.building import build_spec
from setpoint.spec.declared import Factor, Mixture, Response, Spec
from setpoint.web.entry import RESPONSES, FormEntry, shown

READING = ("sheet", "encoding", "decimal")
"""The options that say how to read the table."""

MARKS = ("group", "unit", "time", "block")
"""The options that name a column which marks how runs belong together."""


def find_column(table: Table, name: str) -> str | None:
    """Return the column that the name means, even if that is now in another unit."""
    for spelling in (name, split_unit(name)[0]):
        with suppress(SetpointError):
            return table.find(spelling)
    return None


@dataclass(eq=False)
class Form:
    """The fields of a study.

    Attributes:
        base: The spec that the form started from. It holds what only a study file can say, such as pipelines.
        entries: A row for each factor, response and unused column.
        options: The fields that are about the whole study, by their keys.
    """

    base: Spec
    entries: list[FormEntry]
    options: dict[str, Any]

    @classmethod
    def of(cls, spec: Spec) -> Self:
        """Return a form that shows the spec."""
        options: dict[str, Any] = {key: getattr(spec, key) or "" for key in ("data", *READING, *MARKS)}
        if isinstance(spec.mixture, Mixture):
            options |= {"parts": list(spec.mixture.factors), "total": shown(spec.mixture.total)}
        else:
            options |= {"parts": [], "total": ""}
        options["constraints"] = "\n".join(" ".join(rule.splitlines()) for rule in spec.constraints)
        declared: list[tuple[str, Factor | Response]] = [*spec.factors.items(), *spec.responses.items()]
        return cls(spec, [FormEntry.of(name, entry) for name, entry in declared], options)

    @property
    def missing(self) -> list[str]:
        """The names that should have a column, and have none."""
        return [entry.name for entry in self.entries if entry.name and entry.needs_column and not entry.column]

    def match(self, table: Table) -> None:
        """Find each entry's column, and add an entry for every other column.

        A column of text turns a factor without a range into a category only when the two are first matched. So a
        factor stays a range if a later table's numbers are misread as text.
        """
        entries = [entry for entry in self.entries if entry.role != "unused" or any(entry.typed.values())]
        columns = _columns_of([entry for entry in entries if entry.role != "computed"], table)
        for entry in entries:
            is_new = entry.column is None
            entry.attach(table, columns.get(entry))
            has_no_range_yet = is_new and entry.role == "range" and not entry.typed["low"]
            if has_no_range_yet and entry.column and table.kind(entry.column) == "text":
                entry.role = "category"
        taken = {entry.column for entry in entries}
        for column in table.columns:
            if column not in taken:
                entries.append(FormEntry(column, "unused"))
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
        """Return the spec that the fields amount to, or raise an error that names the field at fault."""
        used = [entry for entry in self.entries if entry.role != "unused"]
        _check_names(used)
        keys: dict[str, Any] = asdict(self.base) | {"factors": {}, "responses": {}, "other_factors": False}
        for entry in used:
            is_numeric = table.kind(entry.column) == "number" if table and entry.column in table.columns else None
            section = "responses" if entry.role in RESPONSES else "factors"
            keys[section][entry.key] = entry.declared(is_numeric)
        keys["ignore"] = [name for name in self.base.ignore if self._is_unused(name, table)]
        keys["units"] = {
            name: unit for name, unit in self.base.units.items() if any(match(entry.key, [name]) for entry in used)
        }
        keys |= self._keys_of_options()
        try:
            return build_spec(keys, "The study")
        except SpecError as error:  # the form has no sections, so a name is enough to find a field
            problem = error.spelled("app")
            raise SpecError(problem.removeprefix("The study, factors.").removeprefix("The study, responses.")) from None

    def _keys_of_options(self) -> dict[str, Any]:
        """Return the options as keys of a study file. An empty field keeps a `false` that the study file stated."""
        options = self.options
        keys: dict[str, Any] = {key: options[key] or None for key in ("data", *READING, *MARKS)}
        keys["constraints"] = [rule.strip() for rule in options["constraints"].splitlines() if rule.strip()]
        keys["mixture"] = None
        if options["parts"]:
            total = read_number(options["total"], "The mixture's total", percent=True)
            keys["mixture"] = {"factors": options["parts"], "total": total}
        for key in (*MARKS, "mixture"):
            if keys[key] is None and getattr(self.base, key) is False:
                keys[key] = False
        return keys

    def _is_unused(self, name: str, table: Table | None) -> bool:
        if not table:
            return True
        with suppress(SetpointError):
            return any(entry.role == "unused" and entry.column == table.find(name) for entry in self.entries)
        return False


def _check_names(entries: list[FormEntry]) -> None:
    for name, times in Counter(entry.key for entry in entries).items():
        if not name:
            raise SpecError("A name is empty. Fill it in.")
        if times > 1:
            raise SpecError(f"{quote(name)} is used twice. Rename one.")


def _columns_of(entries: list[FormEntry], table: Table) -> dict[FormEntry, str]:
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
