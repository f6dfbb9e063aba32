"""The next runs."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from setpoint.advice import NextRuns
from setpoint.fitting import Dataset, Start
from setpoint.report import reasons, suggestion_html, suggestion_text
from setpoint.study.sheets import RunSheet, joined, new_runs
from setpoint.tables import Table
from setpoint.validation import LEVEL


@dataclass(frozen=True, repr=False, eq=False)
class Suggestion(RunSheet):
    """Prints the runs, and why each was chosen."""

    found: NextRuns
    data: Dataset | None
    runs: pd.DataFrame  # the new ones alone

    @property
    def worthwhile(self) -> bool:
        """False when further runs are unlikely to pay, or none is left."""
        return bool(len(self.runs)) and not self.found.spent

    def summary(self) -> str:
        """What it prints, as HTML."""
        return suggestion_html(self.found, self.data, self.runs[self.planned[0]].tolist())

    def __repr__(self) -> str:
        return suggestion_text(self.found, self.data, self.runs[self.planned[0]].tolist())


def suggestion_of(
    found: NextRuns, data: Dataset | None, start: Start, table: Table | None, augment: bool, inputs: tuple[Path, ...]
) -> Suggestion:
    before, new, planned = new_runs(found.space, found.settings, None, start, table)
    marks = (data.binding.group, data.binding.unit, data.binding.time) if data else ()
    new = new.assign(**{column: float("nan") for column in marks if column and column not in new})
    remarks = (found.fit.model.columns(found.settings, LEVEL) if found.fit else {}) | {"why": reasons(found)}
    added = pd.DataFrame({name: values for name, values in remarks.items() if name not in new})
    new = pd.concat([new, added.map(lambda v: float(f"{v:.6g}") if isinstance(v, float) else v)], axis=1)
    sheet = joined(before, new, table) if augment and table else new
    predictions = [
        f"{name}_{part}" for name in (data.responses if data else ()) for part in ("predicted", "low", "high")
    ]
    return Suggestion(sheet, [*planned, *predictions, "extrapolates", "why"], inputs, start, found, data, new)
