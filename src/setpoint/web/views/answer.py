"""The tab “Answer”."""

from setpoint.web.project import Project
from setpoint.web.views.outcomes import outcome
from setpoint.web.views.parts import (
    caution,
    live,
)


def answer(project: Project) -> None:
    """Draw the report of the latest run, below any doubts about guessed roles."""

    def doubts() -> None:
        for doubt in project.doubts:
            caution(doubt)

    live(lambda: project.doubts, doubts)
    outcome(project, "run", "Press Run for the setting to use, and how far to trust it.")
