"""The runs to make next, and the steps from a study to them."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._support.jobs.threads import single_threaded
from setpoint.data.dataset import Dataset
from setpoint.data.sheets.start import DesignStart, design_start
from setpoint.data.source import StudySource
from setpoint.data.tables.table import Table as RunTable
from setpoint.errors import NoRunsError, SpecError
from setpoint.fitting.fit import Fit
from setpoint.fitting.model import Model
from setpoint.fitting.quick import fit_quickly
from setpoint.messages import Note, Option
from setpoint.objectives.cautions import surprise_cautions, unreachable
from setpoint.objectives.objective import Objective, objective_of
from setpoint.reporting.document import Block, Bullets, Cautions, CheckFirst, Document, Group, Headline, TableBlock
from setpoint.reporting.records import json_ready
from setpoint.reporting.result import BaseResult
from setpoint.spec.space import Space
from setpoint.suggestion.acquisition import Outlook
from setpoint.suggestion.allowed import AllowedSettings
from setpoint.suggestion.batch import MOST_RUNS, choose_batch, fill_space
from setpoint.suggestion.evidence import is_credible, noisy_goals, steering_responses, without_goals
from setpoint.suggestion.sheet import LaidOut, lay_out
from setpoint.suggestion.wording import choice_notes, headline, reason_lines, reasons, runs_grid

# Further runs are unlikely to pay if they add less than this share of the lead that the best runs already have.
_NEGLIGIBLE_GAIN = 0.03


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Suggestion(BaseResult):
    """The runs to make next, and why each was chosen.

    Attributes:
        source: The study.
        table: Its table of runs, which gives the sheet its columns, if it has one.
        data: Its finished runs, if there are any.
        space: The factors.
        settings: A coded row for each new run. `runs` has them in the user's units and labels.
        wanted: How many runs were asked for. There are fewer if the allowed settings ran out.
        augment: Whether the sheet has the table's own runs before the new ones.
        start: How the table spells its columns and values, if that is already known.
        model: The quickly fitted models that chose the runs, if any could be fitted.
        outlooks: What each run promises. There are none if the runs only fill the space.
        gain: What the first few runs are expected to add, as a share of what the best runs have gained over a middling
            setting.
        spent: Whether further runs are unlikely to pay.
        ignored_goals: The goals that cannot be told from noise.
        limits: The responses whose limits can be predicted.
        limit_chances: For each run, the chance that a part made in it meets those limits.
        cautions: What to know before making the runs.
    """

    source: StudySource
    table: RunTable | None
    data: Dataset | None
    space: Space
    settings: Matrix
    wanted: int
    augment: bool = False
    start: DesignStart | None = None
    model: Model | None = None
    outlooks: tuple[Outlook, ...] = ()
    gain: float | None = None
    spent: bool = False
    ignored_goals: tuple[str, ...] = ()
    limits: tuple[str, ...] = ()
    limit_chances: Vector | None = None
    cautions: tuple[Note, ...] = ()

    @property
    def runs(self) -> pd.DataFrame:
        """The new runs, with empty results, the predictions, and `why` each was chosen."""
        return self._laid_out.new_runs

    @property
    def sheet(self) -> pd.DataFrame:
        """The run sheet: the new runs, after the table's own if it was augmented."""
        return self._laid_out.run_sheet.sheet

    @property
    def planned(self) -> list[str]:
        """The columns of the sheet that come filled in."""
        return self._laid_out.run_sheet.planned

    @property
    def prediction_columns(self) -> list[str]:
        """The names that the sheet gives to predictions. Without a model, it lacks those columns."""
        return self._laid_out.prediction_columns

    @property
    def worthwhile(self) -> bool:
        """False when further runs are unlikely to pay, or none is left."""
        return len(self.settings) > 0 and not self.spent

    @property
    def warnings(self) -> list[Note]:
        """Everything to know about the data and the runs. Each is a sentence with a `code` and a `severity`."""
        return [*self._check_first, *self.cautions, *self._notes]

    def document(self) -> Document:
        """Return what the suggestion says, from which its text and its page are made."""
        run_numbers = self._laid_out.run_numbers
        blocks: list[Block] = [
            CheckFirst(self._check_first),
            Group([Headline(headline(self)), Cautions(self.cautions)]),
            TableBlock(runs_grid(self, run_numbers)),
            Bullets(reason_lines(self, run_numbers)),
            Bullets(self._notes, title="Notes:"),
        ]
        return Document("Next runs", blocks)

    def to_dict(self) -> dict[str, Any]:
        """Return each run's number, setting and reason, whether further runs are worthwhile, and the warnings."""
        runs = []
        for number, setting, reason in zip(self._laid_out.run_numbers, self.settings, reasons(self), strict=True):
            runs.append({"run": number, "settings": self.space.show(setting, "set", "given"), "why": reason})
        return json_ready({"runs": runs, "worthwhile": self.worthwhile, "gain": self.gain, "warnings": self.warnings})

    def content(self, path: Path) -> bytes:
        """Return the run sheet as a file would hold it, with the decimal mark of the study's table.

        Args:
            path: The file's name, whose ending chooses between xlsx and CSV. Nothing is written.
        """
        return self._laid_out.run_sheet.content(path)

    def save(self, path: str | PathLike[str]) -> list[Path]:
        """Write the run sheet. A file that you have changed is never replaced.

        Args:
            path: An `.xlsx` or `.csv` file.

        Returns:
            The sheet's path. If it replaced a CSV sheet that showed no sign of whether it had been changed, the path of
            that one's copy follows.
        """
        return self._laid_out.run_sheet.save(path)

    @cached_property
    def _laid_out(self) -> LaidOut:
        # A run's report shows next runs without their sheet, and must not fail on a table that cannot have one.
        return lay_out(self)

    @property
    def _check_first(self) -> list[Note]:
        if self.data:
            return list(self.data.warnings)
        file = self.source.runs
        if self.table is None and isinstance(file, Path):
            text = f"{file.name} does not exist yet, so no earlier run is counted. If it should, check its name."
            return [Note(text, code="no-table-yet", severity="check", file=str(file))]
        return []

    @property
    def _notes(self) -> list[Note]:
        data_notes = self.data.notes if self.data else ()
        return [*choice_notes(self), *data_notes]


def suggest_runs(source: StudySource, count: int, *, augment: bool, seed: int, jobs: int) -> Suggestion:
    """Choose the runs that `Study.suggest` asks for."""
    if not isinstance(count, Integral) or not 1 <= count <= MOST_RUNS:
        raise SpecError(
            Option("count", label="Runs"), f" is {count}, but must be a whole number from 1 to {MOST_RUNS}."
        )
    rng = np.random.default_rng(seed)
    # As for a design, a study that states its ranges may name a table that is yet to be made.
    may_lack_table = source.runs is None or (source.spec.states_ranges and not augment)
    table = None if may_lack_table and not source.has_table else source.table
    start = design_start(source.spec, table, source.grades)
    data = None
    if table:
        with suppress(NoRunsError):
            data = source.dataset

    with single_threaded():
        if data:
            suggestion = suggest_from_models(source, fit_quickly(data, seed, jobs), count, rng)
        else:
            allowed = AllowedSettings(
                start.space,
                source.spec.responses,
                finished=start.existing[:0],
                pending=start.existing,
                failed=start.failed,
                rng=rng,
            )
            settings = fill_space(allowed, count)
            suggestion = Suggestion(
                source=source, table=table, data=None, space=start.space, settings=settings, wanted=count
            )
        suggestion = replace(suggestion, augment=augment, start=start)
        _ = suggestion.sheet  # a table that cannot take new runs is refused here, and not on first use
    return suggestion


def suggest_from_models(
    source: StudySource, fit: Fit, count: int, rng: np.random.Generator, validated: Fit | None = None
) -> Suggestion:
    """Choose the most promising runs, or fill the space if no model can be told from noise.

    Args:
        source: The study.
        fit: Its models from `fit_quickly`.
        count: How many runs to choose.
        rng: The source of the search's random numbers.
        validated: The models of a report in which the runs will stand. The stated chances are then theirs.
    """
    ignored_goals = noisy_goals(fit)
    fit = without_goals(fit, ignored_goals)
    data = fit.data
    objective = objective_of(fit)
    # The quick models choose the runs. The chances that are shown come from the validated models, if there are any.
    stated = objective_of(validated) if validated else objective
    is_complete = ~np.isnan(data.pending[:, data.space.where("set")]).any(axis=1)
    pending = data.pending[is_complete]
    surprises = stated.surprises
    allowed = AllowedSettings(
        data.space,
        fit.model.responses,
        finished=data.x,
        pending=pending,
        failed=data.failed,
        rng=rng,
        surprises=surprises.neighbourhood,
    )
    empty = Suggestion(
        source=source, table=source.table, data=source.dataset, space=data.space, settings=data.x[:0], wanted=count
    )

    steering = steering_responses(fit)
    if not steering:
        return replace(empty, settings=fill_space(allowed, count), model=fit.model if fit.model.fitted else None)
    batch = choose_batch(fit, allowed, pending, count, went_wrong=surprises.near)
    if batch is None:
        return replace(empty, model=fit.model)
    return replace(
        empty,
        settings=batch.settings,
        model=fit.model,
        outlooks=batch.outlooks,
        gain=batch.gain,
        spent=batch.gain < _NEGLIGIBLE_GAIN and all(is_credible(fit, name) for name in steering),
        ignored_goals=ignored_goals,
        limits=tuple(stated.limits),
        limit_chances=np.exp(stated.stated_log_chance(batch.settings)) if stated.limits else None,
        cautions=(*surprise_cautions(validated or fit, surprises.found), *_unreachable(objective, batch.considered)),
    )


def _unreachable(objective: Objective, settings: Matrix) -> list[Note]:
    """Return a caution for each limit or target that none of these settings is predicted to reach."""
    appraisal = objective(settings)
    is_defined = ~np.isnan(appraisal.means.sum(axis=1))
    if not is_defined.any():
        return []
    return list(unreachable(objective, appraisal.take(is_defined)))
