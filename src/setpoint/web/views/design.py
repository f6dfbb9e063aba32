"""The tab “Design”."""

from typing import Any

from setpoint.design.planning import KINDS
from setpoint.web import work
from setpoint.web.project import Project
from setpoint.web.views.outcomes import TERMS, job_choices, outcome, start_button, whole_number
from setpoint.web.views.parts import (
    aside,
    box,
    choice,
    field,
    tick,
)


def design(project: Project) -> None:
    """Draw the design's options, and its run sheet."""
    counts = ("runs", "centre_points", "replicates", "blocks", "levels", "resolution")
    choices = job_choices(project, "design", augment=True, **dict.fromkeys(counts, ""))

    def start() -> None:
        stated: dict[str, Any] = {key: whole_number(choices, key) for key in counts}
        stated |= {key: choices[key] or None for key in ("kind", "terms", "alpha")}
        options = {key: value for key, value in stated.items() if value is not None}
        project.start("design", work.design, augment=bool(project.reading.table and choices["augment"]), **options)

    aside(
        "A plan of runs over the factors' ranges. Empty fields are chosen for you. Drop the filled-in sheet under Data."
    )
    with box("line"):
        choice("Kind", {"": "Automatic"} | {kind: kind.title() for kind in KINDS}, choices, "kind")
        choice("Terms", TERMS, choices, "terms")
        for key in counts:
            field(key.replace("_", " ").capitalize(), choices, key)
        choice("Alpha", {"": "Automatic", "face": "Face", "rotatable": "Rotatable"}, choices, "alpha")
    with box("line"):
        start_button("Make the design", start)
        if project.reading.table:
            tick("Add to the runs in the table", choices, "augment")
    outcome(project, "design")
