"""The form's text fields. They are checked at every key, but saved only on Enter or when the user leaves them."""

from typing import Any

from nicegui import events, ui

from setpoint.web.edits import Field
from setpoint.web.project import Project
from setpoint.web.views.parts import attempt, text_area, text_box

_LABELS = {
    "levels": "Values, with ; between",
    "current": "Today",
    "tolerance": "Drifts by ±",
    "given": "Value",
    "log": "Log scale",
    "total": "Their total",
}
"""The captions of the fields whose keys would not be clear."""

_ON_LEAVING_FIELD = "(event) => document.activeElement === event.target || emit()"
"""JavaScript that reports a loss of focus only if the user has moved on within the page.

A field also loses the focus when the user turns to another window, perhaps to look up the rest of the number.
"""


def field_label(key: str) -> str:
    """Return what the form calls a key of the study file."""
    return _LABELS.get(key, key.replace("_", " ").capitalize())


def form_field(project: Project, field: Field, width: str = "narrow") -> ui.input:
    """Draw a field of one line."""
    control = text_box(field_label(field.key), project.edits.store(field)[field.key], width)
    _connect(project, field, control, finish_on_enter=True)
    return control


def form_area(project: Project, field: Field, label: str) -> None:
    """Draw a field of several lines."""
    _connect(project, field, text_area(label, project.edits.store(field)[field.key]), finish_on_enter=False)


def _connect(project: Project, field: Field, control: ui.input, *, finish_on_enter: bool) -> None:
    edits = project.edits
    store = edits.store(field)

    # These handlers are not async, so keystrokes are stored in the order of their arrival. Each returns the slow check
    # as a coroutine, for NiceGUI to await.
    def take(event: events.ValueChangeEventArguments[Any]) -> Any:
        if event.value == store[field.key]:  # it only follows what was typed on another page
            return None
        edits.type(field, event.value)
        return attempt(project.revise)

    def finish() -> Any:
        return attempt(project.revise) if edits.finish(field) else None

    control.bind_value_from(store, field.key)
    control.on_value_change(take)
    control.on("focusout", finish, js_handler=_ON_LEAVING_FIELD)  # Quasar's "blur" comes late, when the tab may be gone
    if finish_on_enter:
        control.on("keydown.enter", finish, args=[])
