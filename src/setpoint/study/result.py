"""What a run of a study returns, and the four files that it writes."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setpoint.advice import Advice, BestRun, Candidate
from setpoint.errors import OutputError, SetpointError
from setpoint.fitting import Fit, Model
from setpoint.jobs import progress, single_threaded
from setpoint.names import fold, quote, split_unit
from setpoint.report import answer_text, fragment_html, report_html, result_record
from setpoint.store import check_targets, write_files
from setpoint.tables import csv_text, read_table

FILES = ("report.html", "pareto.csv", "model.setpoint", "result.json")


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
    def responses(self) -> pd.DataFrame:
        """The verdict and scores of each measured response."""
        return pd.DataFrame.from_dict(self.to_dict()["responses"], orient="index")

    @property
    def warnings(self) -> list[str]:
        return self.to_dict()["warnings"]

    def held_out(self, response: str) -> pd.DataFrame:
        """Each run beside its prediction by a model that never saw it, indexed by the file's row numbers."""
        held, data = self.fit.held_out[response], self.fit.data
        columns = {
            "measured": data.y[response][held.rows],
            "predicted": held.predicted,
            "low": held.low,
            "high": held.high,
        }
        return pd.DataFrame(columns, index=pd.Index([data.table.row_number(int(row)) for row in held.rows], name="row"))

    def to_dict(self) -> dict[str, Any]:
        """The content of `result.json`."""
        return result_record(self.fit, self.advice, self.seed)

    def report(self) -> str:
        """The content of `report.html`."""
        with single_threaded():
            return report_html(self.fit, self.advice, np.random.default_rng(self.seed))

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write the four files: all of them or, on any failure, none."""
        targets = check_folder(Path(folder), self.inputs, self.model.fitted)
        with progress("Writing the report"):
            contents = [
                self.report().encode(),
                csv_text(self.advice.pareto).encode(),
                self.model.to_bytes(),
                (json.dumps(self.to_dict(), indent=2) + "\n").encode(),
            ]
            write_files(dict(zip(targets, contents, strict=True)))
        return targets

    def __repr__(self) -> str:
        return answer_text(self.fit, self.advice)

    def _repr_html_(self) -> str:
        return fragment_html(self.fit, self.advice)


def check_folder(folder: Path, inputs: Iterable[Path], responses: Iterable[str]) -> list[Path]:
    """The files to write there. Refuses to replace an input, or a Pareto set into which results were typed."""
    targets = [folder / name for name in FILES]
    check_targets(targets, inputs=inputs)
    try:
        columns = read_table(folder / "pareto.csv").columns if (folder / "pareto.csv").is_file() else ()
    except (SetpointError, OSError):
        return targets
    predicted = {fold(column).removesuffix("predicted") for column in columns if column.endswith("_predicted")}
    outcomes = predicted | {fold(split_unit(name)[0]) for name in responses}
    last = max(
        (i for i, column in enumerate(columns) if column in ("extrapolates", "limit_chance")), default=len(columns)
    )
    if added := [c for i, c in enumerate(columns) if i > last or fold(split_unit(c)[0]) in outcomes]:
        raise OutputError(
            f"{folder / 'pareto.csv'} has a column {quote(added[0])} that was filled in, and would be overwritten. "
            "Rename the file, or write to another folder."
        )
    return targets
