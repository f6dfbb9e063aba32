"""The tab “ANOVA”."""

from setpoint.web import work
from setpoint.web.project import Project
from setpoint.web.views.outcomes import TERMS, job_choices, outcome, start_button
from setpoint.web.views.parts import (
    box,
    choice,
    tick,
)


def anova(project: Project) -> None:
    """Draw the choice of terms, and the report."""
    choices = job_choices(project, "anova", reduce=False)
    with box("line"):
        choice("Terms", TERMS, choices, "terms")
        tick("Drop terms that are not significant", choices, "reduce")
        start_button(
            "Analyse",
            lambda: project.start("anova", work.anova, terms=choices["terms"] or None, reduce=choices["reduce"]),
        )
    outcome(project, "anova")
