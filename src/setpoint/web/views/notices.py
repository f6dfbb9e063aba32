"""What every tab of a study shows: edits that are not saved, and runs that a dropped table lost."""

from functools import partial

from nicegui import ui

from setpoint._support.names import join, quote
from setpoint.web.edits import Field
from setpoint.web.project import Project
from setpoint.web.replaced import Loss
from setpoint.web.views.fields import field_label
from setpoint.web.views.parts import attempt, box, button, live, watching

_OPTIONS = {"constraints": "the rules", "parts": "the mixture's parts", "total": "the mixture's total"}
"""What a notice calls the options whose own labels would not be clear."""


def notices(project: Project) -> None:
    """Draw the notices, and keep them up to date."""

    def draw_losses() -> None:
        for loss in project.losses:
            _loss(project, loss)

    def show_unsaved() -> None:
        unsaved.text = _unsaved_text(project)
        unsaved.visible = bool(unsaved.text)

    live(lambda: project.losses, draw_losses)
    unsaved = ui.label().classes("unsaved").props("role=status")  # it floats, so it moves no field under the pointer
    watching(lambda: _unsaved_text(project), show_unsaved)


def _loss(project: Project, loss: Loss) -> None:
    with box("caution loss").props("role=alert"):
        name = loss.table.options["data"]
        ui.label(f"The dropped table does not keep all the runs of the earlier {name}, whose rows are named here.")
        with ui.element("ul"):
            for sentence in loss.sentences:
                with ui.element("li"):
                    ui.label(sentence)
        with box("line"):
            button("Put the earlier table back", partial(attempt, project.put_back, loss.table))
            button("Keep the new table", partial(attempt, project.accept_loss, loss.table))


def _unsaved_text(project: Project) -> str:
    sentences = []
    if project.refused:
        sentences.append(
            f"Refused, and not saved: {_names(project.refused)}. The study file keeps what it had there. "
            "Your other edits are saved."
        )
    if project.unfinished:
        sentences.append(f"Not saved until you leave the field: {_names(project.unfinished)}.")
    return " ".join(sentences)


def _names(fields: list[Field]) -> str:
    return join(map(_name, fields))


def _name(field: Field) -> str:
    label = f"“{field_label(field.key)}”"
    if field.entry is None:
        return _OPTIONS.get(field.key, label)
    return f"{label} of {quote(field.entry.name) if field.entry.name else 'the new row'}"
