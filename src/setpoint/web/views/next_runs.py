"""The tab “Next runs”."""

from setpoint.web import work
from setpoint.web.project import Project
from setpoint.web.views.outcomes import job_choices, outcome, start_button, whole_number
from setpoint.web.views.parts import (
    aside,
    box,
    field,
)


def next_runs(project: Project) -> None:
    """Draw how many runs to suggest, and their sheet."""
    choices = job_choices(project, "suggest", runs="4")
    aside("The runs that would teach most. Their sheet has your runs so far too: fill it in, and drop it under Data.")
    with box("line"):
        field("Runs", choices, "runs")
        start_button(
            "Suggest runs", lambda: project.start("suggest", work.suggest, count=whole_number(choices, "runs") or 0)
        )
    outcome(project, "suggest")
