"""What a run of a study returns, the steps that lead to it, and the four files that it writes."""

import csv
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.validation.calibration import LEVEL
from setpoint._support.arguments import suggests_keywords
from setpoint._support.jobs.bars import progress
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import one_of
from setpoint.confirmation.result import Confirmation, confirm
from setpoint.data.prediction_inputs import Rows
from setpoint.data.source import StudySource
from setpoint.data.tables.writing import csv_text
from setpoint.errors import InfeasibleError, OutputError
from setpoint.fitting.fit import Fit, fit_study
from setpoint.fitting.model import Model
from setpoint.messages import Note
from setpoint.objectives.candidates import Candidate, Estimate
from setpoint.objectives.feasible import feasible_sample
from setpoint.objectives.objective import objective_of
from setpoint.recommendation.best_run import BestRun, find_best_run
from setpoint.recommendation.cautions import cautions_on_runs, cautions_on_setting
from setpoint.recommendation.choice import best_and_alternatives, best_guess, todays_setting, trial_beyond
from setpoint.recommendation.document import result_document
from setpoint.recommendation.follow_up import confirmation_ranges, next_runs, typical_effects
from setpoint.recommendation.optimiser import Optimised, beside_pareto_set, repeat_optimiser, with_known_method
from setpoint.recommendation.pareto import ParetoSet, PredictedSettings, find_pareto_set
from setpoint.recommendation.record import result_record, scores_by_response
from setpoint.recommendation.search import explore
from setpoint.reporting.document import Document
from setpoint.reporting.records import json_bytes
from setpoint.reporting.result import BaseResult
from setpoint.reporting.saving import changed_error, check_replaceable, write_folder
from setpoint.spec.methods import Optimiser
from setpoint.suggestion.result import Suggestion
from setpoint.window.request import PROBABILITY, check_request, own_setting
from setpoint.window.result import Window, find_window

# The files that a result writes.
FILES = ("report.html", "pareto.csv", "model.setpoint", "result.json")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Result(BaseResult):
    """The setting to use, with a verdict on how far each response can be predicted.

    Attributes:
        fit: The validated models, with their held-out predictions and the runs that they learned from.
        seed: The seed of every random choice.
        inputs: The files that the study came from, which `save` does not overwrite.
        goals: The responses whose goals steer the choice. One whose verdict is `none` does not.
        recommendation: The setting to use, or None if no goal can be predicted. Without goals, it is None if no limit
            can.
        alternatives: A few settings that are nearly as good, and differ from it and from each other.
        trial: A setting outside the tested region that promises more, if there is one.
        best_guess: If no goal can be predicted, the setting that the unproven trends point to.
        best_run: The best setting measured so far, if any response has a goal.
        today: The setting in use today, if the study states it.
        cautions: What to know before acting on the answer.
        pareto_set: The Pareto set as arrays. `pareto` has it as a table.
        searched: How many settings were predicted.
        exhaustive: Whether those were all that are allowed.
        optimised: What the study's own optimiser found, if it names one. `recurrence` has it as a table.
        next_runs: The four runs from which most would be learned, as `Study.suggest` gives them. It is None if there
            is nothing to move or to improve. This and the attributes below it need `follow_up`.
        process_window: What `window()` returns by default, if a response has a limit.
        confirmation_ranges: For each response that can be predicted, the 95% range of the mean of three runs at the
            recommended setting.
        typical_effects: For each response, the factors' importances as an array. `importances` has them as a table.
    """

    fit: Fit
    seed: int
    inputs: tuple[Path, ...]
    goals: tuple[str, ...]
    recommendation: Candidate | None = None
    alternatives: tuple[Candidate, ...] = ()
    trial: Candidate | None = None
    best_guess: Candidate | None = None
    best_run: BestRun | None
    today: Candidate | None
    cautions: tuple[Note, ...]
    pareto_set: ParetoSet
    searched: int = 0
    exhaustive: bool = False
    optimised: Optimised | None = None
    next_runs: Suggestion | None = None
    process_window: Window | None = None
    confirmation_ranges: dict[str, Estimate] = field(default_factory=dict)
    typical_effects: dict[str, Vector] = field(default_factory=dict)

    @property
    def model(self) -> Model:
        """The fitted model of every response, which predicts new settings and can be saved."""
        return self.fit.model

    @property
    def responses(self) -> pd.DataFrame:
        """The verdict and the held-out scores of each measured response."""
        return pd.DataFrame.from_dict(scores_by_response(self.model), orient="index")

    @property
    def pareto(self) -> pd.DataFrame:
        """The content of `pareto.csv`: the settings at which no goal can improve unless another gets worse.

        A factor always keeps its name. Another column that would have the same is numbered, as in `temp_high (2)`.
        """
        return self.pareto_set.to_frame(self.model.space)

    @property
    def recurrence(self) -> pd.DataFrame | None:
        """Where the repeats of the study's own optimiser ended, most frequent first, if it names one."""
        return self.optimised.to_frame(self.model.space) if self.optimised else None

    @property
    def importances(self) -> pd.DataFrame | None:
        """The standard deviation that each factor (a row) causes in each response (a column), over the runs made.

        A response that cannot be predicted is left out. It is None if none can, or without `follow_up`.
        """
        if not self.typical_effects:
            return None
        return pd.DataFrame(self.typical_effects, index=pd.Index(self.model.space.names, name="factor"))

    @property
    def warnings(self) -> list[Note]:
        """Everything to know about the data and the answer. Each is a sentence with a `code` and a `severity`."""
        return [*self.fit.warnings, *self.cautions, *self.fit.notes]

    @suggests_keywords
    def held_out(self, response: str) -> pd.DataFrame:
        """Return each run beside its prediction by a model that never saw it.

        Args:
            response: The name of a measured response.

        Returns:
            A row for each run, by its row number in the file. The columns are `measured`, `predicted`, the `low` and
            `high` ends of the 95% interval, and `index`, which is the run's label in the index of your DataFrame.
        """
        response = one_of(response, self.fit.held_out, "measured response", by_column=True)
        held_out = self.fit.held_out[response]
        data = self.fit.data
        columns = {
            "measured": data.y[response][held_out.rows],
            "predicted": held_out.predicted,
            "low": held_out.low,
            "high": held_out.high,
            "index": data.table.index_labels(held_out.rows),
        }
        return pd.DataFrame(columns, index=pd.Index(data.table.row_numbers(held_out.rows), name="row"))

    @suggests_keywords
    def window(self, probability: float = PROBABILITY, at: Mapping[str, object] | None = None) -> Window:
        """Find the widest factor ranges within which a part stays in spec.

        Args:
            probability: The chance that one part meets every limit, at the worst place in the window.
            at: A setting of your own to assess and to build the window around. By default, the recommended one.

        Returns:
            The ranges, and the share of bad parts to expect.
        """
        check_request(self.model.responses, probability)
        if self.process_window and probability == PROBABILITY and not at:
            return self.process_window
        return _window_of(self, probability, own_setting(self.model.space, at))

    @suggests_keywords
    def confirm(self, rows: Rows, level: float = LEVEL) -> Confirmation:
        """Check whether new runs came out as predicted.

        Args:
            rows: The runs with their results, as a DataFrame, a table's path, a dictionary or a list of them.
            level: The chance that an interval holds one new run.

        Returns:
            A verdict, and each run beside its prediction.
        """
        return confirm(self.model, rows, level)

    def document(self) -> Document:
        """Return what the result says, from which its text, its page and its figures are made."""
        return result_document(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the content of `result.json`."""
        return result_record(self)

    def files(self) -> dict[str, bytes]:
        """Return the content of the four files that `save` writes, by name."""
        with progress("Writing the report"):
            report = self.report().encode()
            pareto = csv_text(self.pareto).encode()
            return dict(zip(FILES, (report, pareto, self.model.to_bytes(), json_bytes(self.to_dict())), strict=True))

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write `report.html`, `pareto.csv`, `model.setpoint` and `result.json`: all of them or, on a failure, none.

        Args:
            folder: Where to write them. It is made if need be. A file there that you have changed is not replaced.

        Returns:
            Their paths.
        """
        check_folder(Path(folder), self.inputs)
        return write_folder(self.files(), folder)


def run_study(source: StudySource, seed: int, jobs: int, *, follow_up: bool) -> Result:
    """Fit, search and recommend, as `Study.run` asks."""
    rng = np.random.default_rng(seed)
    # An unknown optimiser, and constraints that nothing meets, are refused before any time is spent on fitting.
    optimiser = with_known_method(source.spec.optimiser) if source.spec.optimiser else None
    starts = feasible_sample(source.dataset.space, source.dataset.x, rng)
    with single_threaded():
        fit = fit_study(source.dataset, seed, jobs)
        result = _recommend(fit, starts, optimiser, rng, seed=seed, jobs=jobs, inputs=source.resolved_inputs)
        return _followed_up(result, source) if follow_up else result


def window_of_study(
    source: StudySource, probability: float, at: Mapping[str, object] | None, *, seed: int, jobs: int
) -> Window:
    """Run the study and find its window, as `Study.window` asks."""
    check_request(source.spec.responses, probability)
    setting = own_setting(source.dataset.space, at)
    return _window_of(run_study(source, seed, jobs, follow_up=False), probability, setting)


def _recommend(
    fit: Fit,
    starts: Matrix,
    optimiser: Optimiser | None,
    rng: np.random.Generator,
    *,
    seed: int,
    jobs: int,
    inputs: tuple[Path, ...],
) -> Result:
    """Search from these feasible settings for the one to use."""
    objective = objective_of(fit)
    has_goals = any(response.goal for response in fit.model.responses.values())
    unproven = objective_of(fit, unproven_goals=True) if has_goals and not objective.goals else None
    best_run = find_best_run(fit, objective, (unproven or objective).goals) if has_goals else None
    result = Result(
        fit=fit,
        seed=seed,
        inputs=inputs,
        goals=tuple(goal.response for goal in objective.goals),
        best_run=best_run,
        today=todays_setting(objective),
        cautions=tuple(cautions_on_runs(fit, objective, best_run)),
        pareto_set=ParetoSet(PredictedSettings.at(objective, starts[:0])),  # empty until the search has run
    )
    if unproven:  # there are goals, but none can be predicted
        return replace(result, best_guess=best_guess(unproven, starts, rng, jobs))
    if not objective.names:  # there is no goal, and no limit that can be predicted
        return result

    repeats = None
    if optimiser:
        repeats = repeat_optimiser(objective, optimiser, starts, rng)
        starts = np.vstack([starts, repeats.unbeaten])
    explored = explore(objective, starts, rng, jobs)
    if not explored.searched:
        raise InfeasibleError("A computed response is undefined at every feasible setting. Check its formula.")
    ranked = explored.appraisal.take(explored.appraisal.ranking())
    chosen, *alternatives = best_and_alternatives(objective, ranked)
    pareto_set = find_pareto_set(fit, objective, ranked, chosen.coded) if objective.goals else result.pareto_set
    return replace(
        result,
        recommendation=chosen,
        alternatives=tuple(alternatives),
        trial=trial_beyond(objective, ranked),
        cautions=(*result.cautions, *cautions_on_setting(fit, objective, ranked, chosen, best_run)),
        pareto_set=pareto_set,
        searched=explored.searched,
        exhaustive=explored.exhaustive,
        optimised=beside_pareto_set(objective, repeats, ranked, pareto_set) if repeats else None,
    )


def _followed_up(result: Result, source: StudySource) -> Result:
    """Add what the report shows after the answer."""
    has_limits = any(response.has_limits for response in result.model.responses.values())
    return replace(
        result,
        process_window=_window_of(result, PROBABILITY, setting=None) if has_limits else None,
        next_runs=next_runs(source, result.fit, result.seed),
        typical_effects=typical_effects(result.fit, result.seed),
        confirmation_ranges=confirmation_ranges(result.model, result.recommendation),
    )


def _window_of(result: Result, probability: float, setting: Vector | None) -> Window:
    return find_window(
        result.fit,
        probability,
        np.random.default_rng(result.seed),
        own_setting=setting,
        recommendation=result.recommendation,
        today=result.today,
        inputs=result.inputs,
    )


def check_folder(folder: Path, inputs: Iterable[Path]) -> None:
    """Refuse to replace an input, a monitor, or a result that the user has changed."""
    has_checksums = check_replaceable([folder / name for name in FILES], inputs)
    pareto_file = folder / "pareto.csv"
    recorded_shape = None
    is_monitor = False
    with suppress(OSError, ValueError, LookupError, TypeError):
        earlier = json.loads((folder / "result.json").read_bytes())
        is_monitor = "correlations" in earlier  # only a monitor's result.json has this key
        recorded_shape = (earlier["search"]["pareto"], len(earlier["search"]["pareto_columns"]))
    if is_monitor:
        raise OutputError(f"{folder} holds a monitor, which would be overwritten. Write to another folder.")
    # Without checksums, the only sign of an edit is that pareto.csv no longer has the shape that result.json records.
    if not has_checksums and pareto_file.is_file() and _shape_of(pareto_file) != recorded_shape:
        raise changed_error(pareto_file)


def _shape_of(pareto_file: Path) -> tuple[int, int]:
    """Count the rows below the header, and the cells of the longest row. An unreadable file gives (-1, -1)."""
    try:
        rows = list(csv.reader(pareto_file.read_text(encoding="utf-8", errors="replace").splitlines(keepends=True)))
    except (OSError, csv.Error):
        return (-1, -1)
    return len(rows) - 1, max(map(len, rows), default=0)
