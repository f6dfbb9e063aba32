"""The tab “Roles and goals”."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nicegui import events, ui

from setpoint._support.names import split_unit
from setpoint.web.edits import Field
from setpoint.web.entry import FIELDS, RESPONSES, TICKS, FormEntry
from setpoint.web.folder import STUDY
from setpoint.web.form import MARKS
from setpoint.web.project import Project
from setpoint.web.views.fields import field_label, form_area, form_field
from setpoint.web.views.parts import aside, attempt, box, button, caution, choice, download, lines, live, tick, watching

_ROLES = {
    "range": "Factor: a range",
    "levels": "Factor: listed values",
    "category": "Factor: a category",
    "given": "Given: one value",
    "noise": "Noise: cannot be set",
    "response": "Response: measured",
    "computed": "Response: computed",
    "unused": "No role",
}
"""The text of each role in the menu."""

_GOALS = {"": "Only predict", "maximize": "Maximize", "minimize": "Minimize", "target": "Hit a target"}
"""The text of each goal in the menu."""

_WIDTHS = {"levels": "broad", "formula": "broad", "given": "medium"}
"""The CSS class of each field that is not narrow."""

_MARKS = {"group": "Tool or batch", "unit": "Part with several readings", "time": "Time, in a log", "block": "Block"}
"""The caption of each option that names a column."""

_ROLES_OF_PARTS = ("range", "levels", "given")
"""The roles that a part of a mixture may have."""

Revise = Callable[[], Any]
"""What to call after an edit, to save it and check the study again."""


def roles(project: Project) -> None:
    """Draw whether the study is ready, the form, and the editor of the study file."""
    live(
        lambda: (project.problem, project.check.remarks, _lacks_goals(project)),
        lambda: _status(project),
        "stack pinned",
    )
    with box("stack") as form:
        live(lambda: (project.form, project.reading, list(project.form.entries)), lambda: _form(project))
    _study_file(project)

    def lock() -> None:
        """Lock the form while there is a draft, since applying that would undo what was typed meanwhile."""
        if project.draft.pending:
            form.props(add="inert")
        else:
            form.props(remove="inert")

    watching(lambda: project.draft.pending, lock)


def _lacks_goals(project: Project) -> bool:
    responses = [entry.typed for entry in project.form.entries if entry.role in RESPONSES]
    return not any(typed["goal"] or typed["at_least"] or typed["at_most"] for typed in responses)


def _status(project: Project) -> None:
    if project.problem:
        caution(project.problem)
        return
    if _lacks_goals(project):
        step = "To get a recommended setting, give a response a goal or a limit."
    elif project.check.has_runs:
        step = "Ready: press Run."
    else:
        step = "Ready for a design: see the tab Design."
    ui.label(" ".join([step, *project.check.remarks])).classes("ready").props("role=status")


def _form(project: Project) -> None:
    form = project.form
    revise = partial(attempt, project.revise)

    async def add(role: str) -> None:
        form.entries.append(FormEntry("", role))
        await revise()

    def show_check() -> None:
        for row in rows:
            row.show_check()

    if project.reading.table:
        aside("Grey values are taken from the runs. Type the machine's own limits and steps over them.")
    with box("entries"):
        rows = [_Row(project, entry, revise) for entry in form.entries]
    watching(lambda: (project.check, project.refused, project.text), show_check)
    with box("line"):
        if not project.reading.table:
            button("Add a factor", partial(add, "range"))
            button("Add a response", partial(add, "response"))
        button("Add a computed response", partial(add, "computed"))
    form_area(project, Field(None, "constraints"), "Rules for a setting, one on each line, such as speed * feed >= 10")
    _groups_and_mixtures(project, revise)


class _Row:
    """An entry's name and role, and the fields of that role."""

    def __init__(self, project: Project, entry: FormEntry, revise: Revise) -> None:
        self.project = project
        self.entry = entry
        self.revise = revise
        self.inputs: dict[str, ui.input] = {}
        # A column cannot be computed, and a row without a column is removed instead of being left unused.
        unsuited = "computed" if entry.column else "unused"
        offered = {role: text for role, text in _ROLES.items() if role != unsuited}
        with box("entry").props("role=group") as row:
            row.props["aria-label"] = entry.name or "New"
            if entry.column:
                ui.label(entry.column).classes("name")
            else:
                form_field(project, Field(entry, "name"), "name")
            choice("Role", offered, vars(entry), "role", self._change_role)
            self.fields = box("line")
            unit = split_unit(entry.header)[1]
            self.confirm_unit = button(f"These are in {unit}", partial(attempt, project.accept_unit, entry), main=True)
            if not entry.column:
                ui.button(icon="close", on_click=self._remove).props("flat round dense aria-label=Remove")
        self._draw()

    def show_check(self) -> None:
        """Show in grey what empty fields stand for, and mark the fields that are refused."""
        self.confirm_unit.visible = self.entry.has_other_unit
        for key, control in self.inputs.items():
            control.props["placeholder"] = self.project.check.assumed.get(self.entry.key, {}).get(key, "")
            if Field(self.entry, key) in self.project.refused:
                control.classes(add="refused")
            else:
                control.classes(remove="refused")

    async def _change_role(self, event: events.ValueChangeEventArguments[Any]) -> None:
        if event.previous_value == "category":  # a category that is now given, or noise, is still a category
            self.entry.typed["category"] = True
        elif event.previous_value in ("range", "levels"):
            self.entry.typed["category"] = False
        self.entry.list_tested(self.project.reading.table)
        self._draw()
        await self.revise()

    async def _remove(self) -> None:
        self.project.form.entries = [entry for entry in self.project.form.entries if entry is not self.entry]
        await self.revise()

    def _draw(self) -> None:
        typed = self.entry.typed
        self.inputs = {}
        with self.fields.clear():
            for key in FIELDS[self.entry.role]:
                label = field_label(key)
                if key == "goal":
                    choice(label, _GOALS, typed, key, self.revise)
                elif key in TICKS:
                    tick(label, typed, key, self.revise)
                else:
                    width = _WIDTHS.get(key, "narrow")
                    self.inputs[key] = form_field(self.project, Field(self.entry, key), width)
        if "target" in self.inputs:
            self.inputs["target"].bind_visibility_from(typed, "goal", value="target")
        self.show_check()


def _expansion(project: Project, title: str) -> ui.expansion:
    choices = project.choices["roles"]
    return ui.expansion(title, value=choices.setdefault(title, False)).props("dense").bind_value(choices, title)


def _groups_and_mixtures(project: Project, revise: Revise) -> None:
    options = project.form.options
    table = project.reading.table
    with _expansion(project, "Groups, blocks and mixtures"), box("stack"):
        if table:
            aside("Runs of one tool or batch are held out together. Readings of one part are averaged.")
            with box("line"):
                for key in MARKS:
                    none = "Automatic" if key in ("time", "block") else "None"
                    choice(_MARKS[key], {"": none} | {column: column for column in table.columns}, options, key, revise)

        def possible_parts() -> dict[str, str]:
            return {entry.name: entry.name for entry in project.form.entries if entry.role in _ROLES_OF_PARTS}

        with box("line"):
            live(
                possible_parts, lambda: choice("Parts of a mixture", possible_parts(), options, "parts", revise), "line"
            )
            form_field(project, Field(None, "total"))


def _study_file(project: Project) -> None:
    """Draw the editor. A draft stays until it is applied or discarded; without one, the text follows the form."""
    draft = project.draft

    def follow() -> None:
        if project.text and not draft.pending:
            draft.reset(project.text)

    def apply() -> Any:
        return attempt(project.receive, {STUDY: draft.text.encode(errors="replace")})

    watching(lambda: (project.text, draft.pending), follow)
    with _expansion(project, "The study file, for everything else"), box("stack"):
        lines(STUDY, vars(draft), "text")
        with box("line"):
            button("Apply", apply)
            button("Discard", lambda: draft.reset(draft.origin)).bind_enabled_from(draft, "pending")
            link = download("Study file", f"/files/{project.key}/now/{STUDY}")
            link.bind_visibility_from(project, "text", bool)
