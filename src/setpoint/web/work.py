"""What the app asks of the library: the calls that the commands make. Each runs in a worker."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from setpoint.confirmation.result import confirm
from setpoint.design.result import Design
from setpoint.fitting.model import Model
from setpoint.recommendation.result import Result
from setpoint.study import Study
from setpoint.suggestion.result import Suggestion


@dataclass(frozen=True, eq=False)
class Made:
    files: dict[str, bytes] = field(default_factory=dict)  # a page among them is shown
    summary: str = ""  # HTML
    result: Result | None = None
    sheet: pd.DataFrame | None = None  # the new runs


def run(study: Study) -> Made:
    result = study.run()
    return Made(result.files(), result=result)


def design(study: Study, **options: Any) -> Made:
    planned = study.design(**options)
    return Made(_sheets("runs", planned), planned.summary(), sheet=planned.sheet.tail(len(planned.plan.settings)))


def suggest(study: Study, count: int) -> Made:
    """The sheet has the earlier runs too, so that it can take the table's place once it is filled in."""
    found = study.suggest(count, augment=True)
    return Made(_sheets("runs", found) if len(found.runs) else {}, found.summary())


def window(source: Study | Result, probability: float) -> Made:
    return Made(source.window(probability).files())


def anova(study: Study, terms: str | None, reduce: bool) -> Made:
    return Made({"anova.html": study.anova(terms, reduce=reduce).report().encode()})


def confirmation(model: Model, table: Path, decimal: str | None) -> Made:
    return Made({"confirm.html": confirm(model, table, decimal=decimal).report().encode()})


def _sheets(stem: str, found: Design | Suggestion) -> dict[str, bytes]:
    return {name: found.content(Path(name)) for name in (f"{stem}.xlsx", f"{stem}.csv")}
