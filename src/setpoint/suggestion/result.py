"""The next runs."""

from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

import numpy as np
import pandas as pd

from setpoint._numerics.validation.calibration import LEVEL
from setpoint._support.jobs.threads import single_threaded
from setpoint.data.dataset import Dataset
from setpoint.data.sheets.run_sheet import RunSheet, joined, new_runs
from setpoint.data.sheets.start import Start, design_start
from setpoint.data.source import StudySource
from setpoint.data.tables.table import Table
from setpoint.errors import NoRunsError, SpecError
from setpoint.fitting.quick import fit_quickly
from setpoint.messages import Option
from setpoint.suggestion.allowed import Allowed
from setpoint.suggestion.next_runs import MOST_RUNS, NextRuns, fill_space, next_runs
from setpoint.suggestion.wording import reasons, suggestion_html, suggestion_text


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


def suggest_runs(source: StudySource, count: int, *, augment: bool, seed: int, jobs: int) -> Suggestion:
    """Choose the runs that `Study.suggest` asks for."""
    rng = np.random.default_rng(seed)
    if not isinstance(count, Integral) or not 1 <= count <= MOST_RUNS:
        raise SpecError(
            Option("count", label="Runs"), f" is {count}, but must be a whole number from 1 to {MOST_RUNS}."
        )
    table, data = None if source.runs is None else source.table, None
    start = design_start(source.spec, table, source.grades)
    with suppress(NoRunsError):
        data = source.dataset if table else None
    with single_threaded():
        if data:
            found = next_runs(fit_quickly(data, seed, jobs), count, rng)
        else:
            allowed = Allowed(start.space, source.spec.responses, start.existing[:0], start.existing, start.failed, rng)
            found = fill_space(allowed, count)
        return suggestion_of(found, data, start, table, augment, source.resolved_inputs)
