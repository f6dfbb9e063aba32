"""The tab “Process window”."""

from setpoint._support.numerals import read_number
from setpoint.errors import SpecError
from setpoint.web import work
from setpoint.web.entry import RESPONSES
from setpoint.web.project import Project
from setpoint.web.views.outcomes import job_choices, outcome, start_button
from setpoint.web.views.parts import (
    aside,
    box,
    field,
)


def window(project: Project) -> None:
    """Draw the share in spec to ask for, and the window's report."""
    choices = job_choices(project, "window", percent="95")

    def start() -> None:
        responses = [entry for entry in project.form.entries if entry.role in RESPONSES]
        if not any(entry.typed["at_least"] or entry.typed["at_most"] for entry in responses):
            raise SpecError("A window needs a limit. Under Roles and goals, give a response “At least” or “At most”.")
        percent = read_number(choices["percent"], "In spec", percent=True)
        if not 0 < percent < 100:
            raise SpecError("The share in spec must lie between 0 and 100%.")
        project.revise()
        # An answer that is up to date has the models already.
        source = project.result if project.is_current("run") and not project.draft.pending else None
        project.start("window", work.window, source, probability=percent / 100)

    aside("How far each factor may move while a run stays within the limits, and the share of bad parts to expect.")
    with box("line"):
        field("In spec, %", choices, "percent")
        start_button("Find the window", start)
    outcome(project, "window")
