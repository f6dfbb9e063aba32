"""What a run of a study returns, and the four files that it writes."""

import csv
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.validation.calibration import LEVEL, check_level
from setpoint._support.jobs.bars import progress
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import one_of
from setpoint.confirmation.result import Confirmation, confirm
from setpoint.data.queries import Rows
from setpoint.data.source import StudySource
from setpoint.data.tables.writing import csv_text
from setpoint.errors import OutputError
from setpoint.fitting.fit import Fit, fit_study
from setpoint.fitting.model import Model
from setpoint.fitting.quick import fit_quickly
from setpoint.objectives.candidates import Candidate
from setpoint.objectives.feasible import feasible_sample
from setpoint.recommendation.best_run import BestRun
from setpoint.recommendation.optimiser import method_of
from setpoint.recommendation.page import fragment_html, report_html
from setpoint.recommendation.recommend import Advice, advise
from setpoint.recommendation.record import result_record
from setpoint.recommendation.text import answer_text
from setpoint.reporting.records import json_bytes
from setpoint.reporting.saving import changed_error, check_replaceable, write_folder
from setpoint.suggestion.next_runs import next_runs
from setpoint.window.ranges import PROBABILITY
from setpoint.window.result import Window, check_limits, chosen_setting, window_of

FILES = ("report.html", "pareto.csv", "model.setpoint", "result.json")
BATCH = 4  # next runs, unless the user says


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """Prints as the command's answer, and displays as tables in a notebook."""

    fit: Fit
    advice: Advice
    seed: int
    inputs: tuple[Path, ...]

    @property
    def model(self) -> Model:
        return self.fit.model

    @property
    def recommendation(self) -> Candidate | None:
        return self.advice.recommendation

    @property
    def alternatives(self) -> tuple[Candidate, ...]:
        return self.advice.alternatives

    @property
    def best_run(self) -> BestRun | None:
        return self.advice.best_run

    @property
    def pareto(self) -> pd.DataFrame:
        return self.advice.pareto.copy()

    @property
    def recurrence(self) -> pd.DataFrame | None:
        """Where the repeats of the study's own optimiser ended, most frequent first."""
        return self.advice.optimised.recurrence.copy() if self.advice.optimised else None

    @property
    def responses(self) -> pd.DataFrame:
        """The verdict and scores of each measured response."""
        return pd.DataFrame.from_dict(self.to_dict()["responses"], orient="index")

    @property
    def warnings(self) -> list[str]:
        return self.to_dict()["warnings"]

    def held_out(self, response: str) -> pd.DataFrame:
        """Each run beside its prediction by a model that never saw it, indexed by the file's row numbers."""
        response = one_of(response, self.fit.held_out, "measured response", by_column=True)
        held, data = self.fit.held_out[response], self.fit.data
        columns = {
            "measured": data.y[response][held.rows],
            "predicted": held.predicted,
            "low": held.low,
            "high": held.high,
        }
        return pd.DataFrame(columns, index=pd.Index(data.table.row_numbers(held.rows), name="row"))

    def window(self, probability: float = PROBABILITY, at: Mapping[str, object] | None = None) -> Window:
        """The widest ranges that stay in spec, and the share of bad parts. `at` is a setting of your own to assess."""
        check_limits(self.model.responses)
        check_level(probability, "probability")
        chosen = chosen_setting(self.model.space, at) if at else None
        return window_of(self.fit, self.advice, probability, chosen, self.seed, self.inputs)

    def confirm(self, rows: Rows, level: float = LEVEL) -> Confirmation:
        """Whether these new runs came out as predicted."""
        return confirm(self.model, rows, level)

    def to_dict(self) -> dict[str, Any]:
        """The content of `result.json`."""
        return result_record(self.fit, self.advice, self.seed)

    def report(self) -> str:
        """The content of `report.html`."""
        responses, suggested = self.model.responses.values(), None
        window = self.window().found if any(response.limited for response in responses) else None
        with single_threaded():
            if self.model.space.grid_size > 1 and any(response.goal or response.limited for response in responses):
                quick = fit_quickly(self.fit.data, self.seed, 1, self.model)
                suggested = next_runs(quick, BATCH, np.random.default_rng(self.seed), self.fit)
            return report_html(self.fit, self.advice, suggested, window, np.random.default_rng(self.seed))

    def files(self) -> dict[str, bytes]:
        """The content of the four files, by name."""
        with progress("Writing the report"):
            report, pareto = self.report().encode(), csv_text(self.advice.pareto).encode()
            return dict(zip(FILES, (report, pareto, self.model.to_bytes(), json_bytes(self.to_dict())), strict=True))

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write the four files: all of them or, on any failure, none."""
        check_folder(Path(folder), self.inputs)
        return write_folder(self.files(), folder)

    def __repr__(self) -> str:
        return answer_text(self.fit, self.advice)

    def _repr_html_(self) -> str:
        return fragment_html(self.fit, self.advice)


def check_folder(folder: Path, inputs: Iterable[Path]) -> None:
    """Refuse to replace an input, a monitor, or a result that the user has changed."""
    has_checksums = check_replaceable([folder / name for name in FILES], inputs)
    front = folder / "pareto.csv"
    recorded_shape = None
    is_monitor = False
    with suppress(OSError, ValueError, LookupError, TypeError):
        earlier = json.loads((folder / "result.json").read_bytes())
        is_monitor = "correlations" in earlier
        recorded_shape = (earlier["search"]["pareto"], len(earlier["search"]["pareto_columns"]))
    if is_monitor:
        raise OutputError(f"{folder} holds a monitor, which would be overwritten. Write to another folder.")
    if not has_checksums and front.is_file() and _shape_of(front) != recorded_shape:
        raise changed_error(front)


def _shape_of(front: Path) -> tuple[int, int]:
    """Count the rows below the header, and the cells of the longest row."""
    try:
        rows = list(csv.reader(front.read_text(encoding="utf-8", errors="replace").splitlines(keepends=True)))
    except (OSError, csv.Error):
        return (-1, -1)
    return len(rows) - 1, max(map(len, rows), default=0)


def run_study(source: StudySource, seed: int, jobs: int, *, follow_up: bool) -> Result:
    """Fit, search and recommend, as `Study.run` asks."""
    rng, optimiser = np.random.default_rng(seed), source.spec.optimiser
    optimiser = optimiser and replace(optimiser, method=method_of(optimiser))
    seeds = feasible_sample(source.dataset.space, source.dataset.x, rng)
    with single_threaded():
        fit = fit_study(source.dataset, seed, jobs)
    return Result(fit, advise(fit, seeds, rng, jobs, optimiser), seed, source.resolved_inputs)


def window_of_study(
    source: StudySource, probability: float, at: Mapping[str, object] | None, *, seed: int, jobs: int
) -> Window:
    """Run the study and find its window, as `Study.window` asks."""
    check_limits(source.spec.responses)
    check_level(probability, "probability")
    chosen = chosen_setting(source.dataset.space, at) if at else None
    result = run_study(source, seed, jobs, follow_up=False)
    return window_of(result.fit, result.advice, probability, chosen, seed, source.resolved_inputs)
