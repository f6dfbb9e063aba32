"""What an analysis of variance returns."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from setpoint._support.jobs.bars import progress
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import did_you_mean, match, quote
from setpoint.anova.checks import check_first, checks
from setpoint.anova.document import anova_document
from setpoint.anova.findings import Finding, analyse_responses
from setpoint.anova.record import finding_record
from setpoint.anova.shape import shape_remarks
from setpoint.data.dataset import Dataset
from setpoint.data.source import StudySource
from setpoint.errors import SpecError
from setpoint.messages import Note
from setpoint.reporting.document import Document
from setpoint.reporting.records import json_ready
from setpoint.reporting.result import BaseResult
from setpoint.reporting.saving import write_page


@dataclass(frozen=True, repr=False, eq=False)
class Anova(BaseResult):
    """The analysis of variance of each response, with its equation, its diagnostics and the shape of its surface.

    Attributes:
        data: The runs that were analysed.
        findings: The analysis of each response. Where the runs are split, there is one for each level.
        inputs: The files that the study came from, which `save` never overwrites.
    """

    data: Dataset
    findings: list[Finding]
    inputs: tuple[Path, ...]

    def finding(self, response: str) -> Finding:
        """Return the whole analysis of one response.

        Args:
            response: Its name. Where the runs are split, the level follows, as in `depth (frequency = 10)`.
        """
        by_title = {finding.title: finding for finding in self.findings}
        title = match(response, by_title)
        if title is None:
            raise SpecError(f"{quote(response)} was not analysed. {did_you_mean(response, by_title)}")
        return by_title[title]

    def table(self, response: str) -> pd.DataFrame:
        """Return one response's analysis of variance table.

        Args:
            response: Its name. Where the runs are split, the level follows, as in `depth (frequency = 10)`.

        Returns:
            A row for the model, each term, the residual, lack of fit and pure error where there are repeats, and the
            total. The columns are `df`, `sum_sq`, `mean_sq`, `f`, `p`, `vif` and `aliases`. What cannot be computed
            is NaN.
        """
        rows = self.finding(response).analysis.table
        columns = {
            "df": [row.df for row in rows],
            "sum_sq": [row.sum_sq for row in rows],
            "mean_sq": [row.mean_sq for row in rows],
            "f": [row.f for row in rows],
            "p": [row.p for row in rows],
            "vif": [row.vif for row in rows],
            "aliases": [list(row.aliases) for row in rows],
        }
        return pd.DataFrame(columns, index=pd.Index([row.term for row in rows], name="term"))

    def residuals(self, response: str) -> pd.DataFrame:
        """Return how well the polynomial fits each run of one response.

        Args:
            response: Its name. Where the runs are split, the level follows, as in `depth (frequency = 10)`.

        Returns:
            A row for each run, indexed by the file's row numbers. The columns are `measured` and `predicted`, both on
            the scale of `power`, then `leverage`, `studentised`, `cooks_distance`, and `index`, which is the run's
            label in your DataFrame, or for a file its row number again.
        """
        finding = self.finding(response)
        analysis = finding.analysis
        columns = {
            "measured": analysis.y,
            "predicted": analysis.fitted_values,
            "leverage": analysis.fit.leverages,
            "studentised": analysis.diagnostics.studentised,
            "cooks_distance": analysis.diagnostics.cooks_distance,
            "index": self.data.table.index_labels(finding.rows),
        }
        return pd.DataFrame(columns, index=pd.Index(self.data.table.row_numbers(finding.rows), name="row"))

    @property
    def warnings(self) -> list[Note]:
        """What to check first, then what is said about each response, and last the notes on the data.

        A note that is about a single analysis has that analysis's title in `data["response"]`.
        """
        warnings = check_first(self.data, self.findings)
        for finding in self.findings:
            warnings += checks(self.data, finding)
            warnings += [remark for remark in shape_remarks(finding) if isinstance(remark, Note)]
        return [*warnings, *self.data.notes]

    def document(self) -> Document:
        """Return each response's table, equation, checks and path. Its page adds their figures."""
        return anova_document(self.data, self.findings)

    def to_dict(self) -> dict[str, Any]:
        """Return the analysis of each response, by its name, as the command prints it in JSON."""
        return json_ready({finding.title: finding_record(self.data, finding) for finding in self.findings})

    def save(self, target: str | PathLike[str]) -> Path:
        """Write the report, and return its path. A file that you have changed is not replaced.

        Args:
            target: An `.html` file, or a folder in which to write `anova.html`.
        """
        return write_page(self.report, Path(target), "anova.html", self.inputs)


def analyse_study(
    source: StudySource, terms: str | None, *, reduce: bool, alpha: float, split: str | None, power: float
) -> Anova:
    """Make the analysis that `Study.anova` asks for."""
    data = source.dataset
    with single_threaded(), progress("Analysing"):
        findings = analyse_responses(data, terms, alpha=alpha if reduce else None, split=split, power=power)
    return Anova(data, findings, source.resolved_inputs)
