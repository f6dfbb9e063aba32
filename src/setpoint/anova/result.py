"""What an analysis of variance returns."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from setpoint._support.jobs.bars import progress
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import hint, match, quote
from setpoint.anova.findings import Finding, analyse_responses
from setpoint.anova.page import anova_html, anova_record, anova_text
from setpoint.data.dataset import Dataset
from setpoint.data.source import StudySource
from setpoint.errors import SpecError
from setpoint.reporting.saving import write_page


@dataclass(frozen=True, repr=False, eq=False)
class Anova:
    """Prints as the command does, and displays as tables in a notebook."""

    data: Dataset
    findings: list[Finding]
    inputs: tuple[Path, ...]

    def finding(self, response: str) -> Finding:
        """Of a split analysis, the key is such as `depth (frequency = 10)`."""
        known = {finding.title: finding for finding in self.findings}
        if (title := match(response, known)) is None:
            raise SpecError(f"{quote(response)} was not analysed. {hint(response, known)}")
        return known[title]

    def table(self, response: str) -> pd.DataFrame:
        record = self.to_dict()[self.finding(response).title]
        rows = [
            record["model"],
            *record["terms"],
            *(record[key] for key in ("residual", "lack_of_fit", "pure_error", "total")),
        ]
        table = pd.DataFrame(filter(None, rows)).set_index("term")
        return (
            table[["df", "sum_sq", "mean_sq", "f", "p", "vif"]]
            .astype(float)
            .astype({"df": int})
            .assign(aliases=table["aliases"])
        )

    def residuals(self, response: str) -> pd.DataFrame:
        """Indexed by the file's row numbers."""
        finding = self.finding(response)
        analysis, index = finding.analysis, self.data.table.row_numbers(finding.rows)
        columns = {
            "measured": analysis.y,
            "predicted": analysis.y - analysis.fit.residuals,
            "leverage": analysis.fit.leverages,
        }
        columns |= {
            "studentised": analysis.diagnostics.studentised,
            "cooks_distance": analysis.diagnostics.cooks_distance,
        }
        return pd.DataFrame(columns, index=pd.Index(index, name="row"))

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return anova_record(self.data, self.findings)

    def report(self) -> str:
        return anova_html(self.data, self.findings)

    def save(self, target: str | PathLike[str]) -> Path:
        """Write the report to an `.html` file, or as `anova.html` in a folder."""
        return write_page(self.report, Path(target), "anova.html", self.inputs)

    def __repr__(self) -> str:
        return anova_text(self.data, self.findings)

    def _repr_html_(self) -> str:
        return anova_html(self.data, self.findings, plots=False)


def analyse_study(
    source: StudySource, terms: str | None, *, reduce: bool, alpha: float, split: str | None, power: float
) -> Anova:
    """Make the analysis that `Study.anova` asks for."""
    data = source.dataset
    with single_threaded(), progress("Analysing"):
        findings = analyse_responses(data, terms, alpha if reduce else None, split, power)
    return Anova(data, findings, source.resolved_inputs)
