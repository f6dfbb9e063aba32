"""What the tabs that start a job share: their button, their fields' values, and the display of what was made."""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import quote

import numpy as np
from nicegui import ui

from setpoint._numerics.terms.polynomial import MODELS
from setpoint._support.numerals import read_number
from setpoint.data.tables.frames import table_from_frame
from setpoint.errors import SpecError
from setpoint.web.cells import cells_html
from setpoint.web.folder import STUDY
from setpoint.web.project import Project
from setpoint.web.views.parts import (
    aside,
    attempt,
    box,
    button,
    caution,
    download,
    live,
    markup,
    watching,
)

TERMS = {"": "Automatic"} | {name: name.capitalize() for name in MODELS}
"""The choices of a polynomial's terms."""

_TITLES = {
    "model.setpoint": "Model",
    "pareto.csv": "Pareto set",
    STUDY: "Study file",
    "runs.xlsx": "Run sheet",
    "runs.csv": "As CSV",
}
"""The text of the download button for each file that is offered beside a report."""

_STALE = "The table, roles or goals have changed since this was made. Make it again."
_STALE_CONFIRMATION = "This is a check of an earlier answer: the table, roles or goals have changed since."

_MOST_ROWS = 200
"""The most rows of a run sheet that are shown."""


def stale_warning(project: Project, job: str) -> None:
    """Draw a warning for as long as the job's outcome is of an earlier version of the study."""

    def draw() -> None:
        if job in project.outcomes and not project.is_current(job):
            caution(_STALE_CONFIRMATION if job == "confirm" else _STALE)

    live(lambda: (job in project.outcomes, project.is_current(job)), draw)


def outcome(project: Project, job: str, otherwise: str = "") -> None:
    """Draw a job's refusal and its latest outcome, or the hint `otherwise` while it has none."""

    def draw() -> None:
        caution(project.refusals.get(job, ""))
        if job in project.outcomes:
            _draw_made(project, job)
        else:
            aside("" if project.busy else otherwise)

    stale_warning(project, job)
    live(lambda: (project.outcomes.get(job) or project.busy, project.refusals.get(job)), draw, "stack filling")


def _draw_made(project: Project, job: str) -> None:
    """Draw a job's download buttons, its summary, its run sheet and its report, as far as it has them."""
    made = project.outcomes[job].made
    address = f"/files/{project.key}/{job}/"
    pages = [name for name in made.files if name.endswith(".html")]
    with box("line"):
        for name in made.files:
            if name in pages or name in _TITLES:
                download(_TITLES.get(name, "Report"), address + quote(name))
        if made.result:
            everything = download("Everything, with the table", f"/files/{project.key}/now/study.zip")
            watching(lambda: project.is_current(job), lambda: everything.set_visibility(project.is_current(job)))
    markup(made.summary, "summary")
    if made.sheet is not None:
        table = table_from_frame(made.sheet.iloc[:_MOST_ROWS])
        markup(cells_html(table, np.arange(len(table)), problems=[]), "unnumbered")
    for name in pages:
        frame = ui.element("iframe").classes("report")
        frame.props(f'sandbox=allow-scripts title=Report src="{address}{name}?view=1"')


def start_button(text: str, start: Callable[[], None]) -> None:
    """Draw a tab's main button. If `start` is refused, the page says why."""
    button(text, partial(attempt, start), main=True)


def job_choices(project: Project, job: str, **defaults: Any) -> dict[str, Any]:
    """Return what a tab's fields hold. They start with the defaults, and outlast the page."""
    choices = project.choices[job]
    for key, default in defaults.items():
        choices.setdefault(key, default)
    return choices


def whole_number(choices: dict[str, Any], key: str) -> int | None:
    """Return the whole number in a field, or None if it is empty."""
    if not choices[key].strip():
        return None
    label = key.replace("_", " ").capitalize()
    value = read_number(choices[key], label)
    if not value.is_integer():
        raise SpecError(f"{label} must be a whole number.")
    return int(value)
