"""What the app asks of the library: the calls that the commands make. Each runs in a worker."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from setpoint.confirmation.result import confirm
from setpoint.design.result import Design
from setpoint.fitting.model import Model
from setpoint.recommendation.result import Result
from setpoint.reporting.html import as_fragment
from setpoint.study import Study
from setpoint.suggestion.result import Suggestion


@dataclass(frozen=True, eq=False)
class JobOutput:
    """What a job sends back to the app.

    Attributes:
        files: The content of each file to offer, by name. A page among them is shown.
        summary: HTML to show, for a job that makes no page.
        result: The answer of `run`, which other tabs go on from.
        sheet: The new runs of a design.
    """

    files: dict[str, bytes] = field(default_factory=dict)
    summary: str = ""
    result: Result | None = None
    sheet: pd.DataFrame | None = None


def run(study: Study) -> JobOutput:
    """Recommend a setting."""
    result = study.run()
    return JobOutput(result.files(), result=result)


def design(study: Study, **options: Any) -> JobOutput:
    """Plan an experiment. The options are those of `Study.design`."""
    planned = study.design(**options)
    return JobOutput(_run_sheets(planned), as_fragment(planned.document(), "app"), sheet=planned.runs)


def suggest(study: Study, count: int) -> JobOutput:
    """Choose next runs. Their sheet has the earlier runs too, so that it can replace the table once it is filled in."""
    suggestion = study.suggest(count, augment=True)
    files = _run_sheets(suggestion) if len(suggestion.runs) else {}
    return JobOutput(files, as_fragment(suggestion.document(), "app"))


def window(source: Study | Result, probability: float) -> JobOutput:
    """Find the process window, from the latest answer if there is one."""
    return JobOutput(source.window(probability).files())


def anova(study: Study, terms: str | None, reduce: bool) -> JobOutput:
    """Analyse the variance of each response."""
    return JobOutput({"anova.html": study.anova(terms, reduce=reduce).report().encode()})


def confirmation(model: Model, table: Path, decimal: str | None) -> JobOutput:
    """Check a table of confirmation runs against the model."""
    return JobOutput({"confirm.html": confirm(model, table, decimal=decimal).report().encode()})


def _run_sheets(result: Design | Suggestion) -> dict[str, bytes]:
    return {name: result.content(Path(name)) for name in ("runs.xlsx", "runs.csv")}
