"""`confirm`, and the `Confirmation` that it returns."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from setpoint._numerics.validation.calibration import LEVEL, check_level
from setpoint._support.arguments import suggests_keywords
from setpoint._support.jobs.threads import single_threaded
from setpoint.confirmation.checking import ConfirmationVerdict, ResponseCheck, check_response
from setpoint.confirmation.document import confirmation_document
from setpoint.confirmation.new_runs import NewRuns, read_new_runs
from setpoint.data.prediction_inputs import Rows, table_of, with_new_grades
from setpoint.data.tables.table import Table
from setpoint.fitting.model import Model, load_model
from setpoint.messages import Note
from setpoint.reporting.document import Document
from setpoint.reporting.records import json_ready
from setpoint.reporting.result import BaseResult
from setpoint.reporting.saving import write_page


@dataclass(frozen=True, repr=False, eq=False)
class Confirmation(BaseResult):
    """Whether new runs came out as a model predicted.

    Attributes:
        model: The model that was checked.
        level: The share of runs that an interval holds.
        table: The table that holds the new runs.
        new_runs: Which of its rows are new, with their settings and results.
        checks: For each response that the new runs measured, how they compare with the predictions.
        inputs: The files of the model and the table, which `save` does not overwrite.
    """

    model: Model
    level: float
    table: Table
    new_runs: NewRuns
    checks: dict[str, ResponseCheck]
    inputs: tuple[Path, ...]

    @property
    def verdict(self) -> ConfirmationVerdict:
        """`confirmed`, `not confirmed` or `inconclusive`.

        One failed run or one response that is not confirmed decides it. Otherwise it is `inconclusive` only if none of
        the measured responses can be predicted.
        """
        outcomes = {check.outcome for check in self.checks.values()}
        if "not confirmed" in outcomes or len(self.new_runs.failed):
            return "not confirmed"
        return "confirmed" if "confirmed" in outcomes else "inconclusive"

    @property
    def runs(self) -> pd.DataFrame:
        """Each run of each response beside its interval. `row` is its row in the file, or `index` in the DataFrame."""
        frames = {
            name: self._runs_of(check).assign(index=self.table.index_labels(check.rows))
            for name, check in self.checks.items()
        }
        return _stacked(frames)

    @property
    def means(self) -> pd.DataFrame:
        """The mean at each setting, beside the interval for the mean of so many runs."""
        return _stacked({name: self._means_of(check) for name, check in self.checks.items()})

    @property
    def warnings(self) -> list[Note]:
        """What to know about the table of new runs."""
        return [*self.new_runs.warnings, *self.new_runs.notes]

    def document(self) -> Document:
        """Return the verdict, each run beside its interval, and what to do next."""
        return confirmation_document(self)

    def to_dict(self) -> dict[str, Any]:
        """Return what `setpoint confirm --json` prints."""
        responses = {
            name: {
                "verdict": check.outcome,
                "runs": self._runs_of(check).to_dict("records"),
                "means": self._means_of(check).to_dict("records"),
            }
            for name, check in self.checks.items()
        }
        record = {
            "verdict": self.verdict,
            "responses": responses,
            "failed_rows": self.table.row_numbers(self.new_runs.failed),
            "level": self.level,
            "warnings": self.warnings,
        }
        return json_ready(record)

    def save(self, target: str | PathLike[str]) -> Path:
        """Write the report, and return its path.

        Args:
            target: An `.html` file, or a folder in which to write `confirm.html`.
        """
        return write_page(self.report, Path(target), "confirm.html", self.inputs)

    def _runs_of(self, check: ResponseCheck) -> pd.DataFrame:
        columns = {"row": self.table.row_numbers(check.rows), **vars(check.runs)}
        return pd.DataFrame(columns).assign(inside=check.runs.inside, extrapolates=check.extrapolates)

    def _means_of(self, check: ResponseCheck) -> pd.DataFrame:
        columns = {"rows": [self.table.row_numbers(rows) for rows in check.rows_by_setting], **vars(check.means)}
        return pd.DataFrame(columns).assign(inside=check.means.inside)


@suggests_keywords
def confirm(
    model: Model | str | PathLike[str],
    rows: Rows,
    level: float = LEVEL,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Confirmation:
    """Say whether new runs came out as a model predicted.

    Args:
        model: A model, or its file.
        rows: The runs' factors and what was measured: a DataFrame, a table's path, a dictionary or a list of them.
        level: The share of runs that an interval holds.
        sheet: The worksheet to read.
        encoding: The encoding of a text file, if it is not recognised.
        decimal: The decimal mark of a text file, if that is not clear.

    Returns:
        The verdict, and each run beside its interval.
    """
    check_level(level)
    inputs = tuple(Path(source).resolve() for source in (model, rows) if isinstance(source, str | PathLike))
    loaded = model if isinstance(model, Model) else load_model(model)
    with single_threaded():
        table = loaded.as_learned(table_of(rows, loaded.space, sheet=sheet, encoding=encoding, decimal=decimal))
        loaded = replace(loaded, space=with_new_grades(loaded.space, table))
        new_runs = read_new_runs(loaded, table)
        measured = [name for name in new_runs.results if len(new_runs.rows_of(name))]
        checks = {name: check_response(loaded, name, new_runs, level) for name in measured}
    return Confirmation(loaded, level, table, new_runs, checks, inputs)


def _stacked(frames: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Return each response's rows one below the other, with a first column that names the response."""
    if not frames:
        return pd.DataFrame()
    return pd.concat(frames, names=["response"]).reset_index("response").reset_index(drop=True)
