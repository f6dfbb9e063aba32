"""Which of a form's edits go into the study file.

A field that is still being typed, or that is refused, keeps its saved value there. Every other edit is saved.
"""

import copy
import threading
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

from setpoint.data.tables.table import Table
from setpoint.errors import SetpointError
from setpoint.spec.declared import Spec
from setpoint.web.entry import FormEntry
from setpoint.web.form import Form

_ABOUT_THE_ENTRY = ("name", "role")
"""The fields that are attributes of a `FormEntry`. All its others are keys of its `typed`."""

_MIXTURE = ("parts", "total")
"""The options that describe a mixture. They make sense only together, so they are judged together."""


class Field(NamedTuple):
    """A field of an entry or, without an entry, one of the form's options."""

    entry: FormEntry | None
    key: str


Values = dict[Field, Any]
"""What each of some fields holds."""


class Review(NamedTuple):
    """The result of checking a form's edits.

    Attributes:
        to_save: The value that each field is to have in the study file.
        saved_spec: The spec of those values, or None if even they do not fit the table.
        typed_spec: The spec of all that the fields show, or None if that is no valid study.
        problem: Why `typed_spec` is None, and otherwise empty.
        unfinished: The edited fields that are still being typed.
        refused: The finished edits that cannot be saved.
    """

    to_save: Values
    saved_spec: Spec | None
    typed_spec: Spec | None
    problem: str
    unfinished: list[Field]
    refused: list[Field]


class Edits:
    """The saved value of each field of a form, and the fields that are being typed."""

    def __init__(self, form: Form) -> None:
        self.form = form
        self.saved = self._values()
        self._typing: set[Field] = set()
        self._lock = threading.Lock()  # keys arrive while a review runs in another thread

    def store(self, field: Field) -> dict[str, Any]:
        """Return the dictionary that holds the field's value under its key."""
        return _store(self.form, field)

    def type(self, field: Field, text: str) -> None:
        """Take the text of a field in which the user is still typing."""
        with self._lock:
            self._typing.add(field)
            self.store(field)[field.key] = text

    def finish(self, field: Field | None = None) -> bool:
        """Take a field, or all of them, as complete. Return whether one was being typed."""
        with self._lock:
            finished = self._typing & {field} if field else set(self._typing)
            self._typing -= finished
        return bool(finished)

    def review(self, table: Table | None) -> Review:
        """Sort the edits into those to save, those that are unfinished and those that are refused."""
        with self._lock:
            values = self._values()
            typing = set(self._typing)
        saved = {field: self._saved_value(field) for field in values}
        edited = [field for field in values if values[field] != saved[field]]
        typed = None
        problem = ""
        try:
            typed = self._spec(values, table)
        except SetpointError as error:
            problem = error.spelled("app")
        if typed and typing.isdisjoint(edited):
            return Review(values, saved_spec=typed, typed_spec=typed, problem="", unfinished=[], refused=[])
        finished = {field: values[field] for field in edited if field not in typing}
        to_save = saved | self._acceptable(finished, saved, table)
        unfinished = [field for field in edited if field in typing]
        refused = [field for field in finished if to_save[field] != values[field]]
        return Review(to_save, self._valid_spec(to_save, table), typed, problem, unfinished, refused)

    def _acceptable(self, edits: Values, saved: Values, table: Table | None) -> Values:
        """Return the edits that make a study, judging together the fields that depend on each other."""
        if self._valid_spec(saved | edits, table):
            return edits
        groups: dict[object, Values] = {}
        for field, value in edits.items():
            owner = field.entry or (_MIXTURE if field.key in _MIXTURE else field.key)
            groups.setdefault(owner, {})[field] = value
        accepted: Values = {}
        for group in groups.values():
            accepted |= self._largest_valid_subset(group, saved | accepted, table)
        return accepted

    def _largest_valid_subset(self, edits: Values, saved: Values, table: Table | None) -> Values:
        """Return the largest set of these edits that gives a valid study.

        If several sets of that size do, the wrong edit cannot be told, so only the edits that they share are
        considered.
        """
        for size in range(len(edits), 0, -1):
            subsets = [{field: edits[field] for field in fields} for fields in combinations(edits, size)]
            valid = [subset for subset in subsets if self._valid_spec(saved | subset, table)]
            if len(valid) == 1:
                return valid[0]
            if valid:
                common = {field: edits[field] for field in edits if all(field in subset for subset in valid)}
                return self._largest_valid_subset(common, saved, table)
        return {}

    def _valid_spec(self, values: Values, table: Table | None) -> Spec | None:
        with suppress(SetpointError):
            return self._spec(values, table)
        return None

    def _spec(self, values: Values, table: Table | None) -> Spec:
        """Return the spec of a copy of the form whose fields hold these values, or raise what is wrong with it."""
        entries = dict.fromkeys(field.entry for field in values if field.entry)
        copies = {entry: copy.copy(entry) for entry in entries}
        for each in copies.values():
            each.typed = {}
        form = replace(self.form, entries=list(copies.values()), options={})
        for (entry, key), value in values.items():
            _store(form, Field(copies[entry] if entry else None, key))[key] = value
        return form.spec(table)

    def _values(self) -> Values:
        fields = [Field(None, key) for key in self.form.options]
        fields += [Field(entry, key) for entry in self.form.entries for key in (*_ABOUT_THE_ENTRY, *entry.typed)]
        return {field: self.store(field)[field.key] for field in fields}

    def _saved_value(self, field: Field) -> Any:
        """Return what the study file has for a field. An entry that was never saved has no role, and empty fields."""
        if field in self.saved or field.entry is None:
            return self.saved[field]
        blank = FormEntry(field.entry.column or "", "unused")
        return _store(self.form, Field(blank, field.key))[field.key]


def _store(form: Form, field: Field) -> dict[str, Any]:
    if field.entry is None:
        return form.options
    return vars(field.entry) if field.key in _ABOUT_THE_ENTRY else field.entry.typed
