"""The tab “Confirm”."""

from functools import partial

from setpoint.errors import SpecError
from setpoint.web import work
from setpoint.web.project import Project
from setpoint.web.views.outcomes import outcome
from setpoint.web.views.parts import (
    aside,
    attempt,
    drop_zone,
)


def confirm(project: Project) -> None:
    """Draw a place to drop confirmation runs, and their report."""

    def start(files: dict[str, bytes]) -> None:
        if project.result is None:
            raise SpecError("There is no model to confirm yet. Press Run first.")
        if len(files) > 1:
            raise SpecError("Drop one table of confirmation runs.")
        table = project.folder.keep_confirmation(*files.popitem())
        decimal = project.form.options["decimal"] or None
        project.start("confirm", work.confirmation, project.result.model, table=table, decimal=decimal)

    aside("Did new runs come out as the answer predicted? The table needs their settings, and what was measured.")
    drop_zone("Drop the confirmation runs here, or click to choose them", partial(attempt, start))
    outcome(project, "confirm")
