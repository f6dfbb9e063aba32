"""What a comparison returns, and the three files that it writes."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from setpoint._support.jobs.bars import progress
from setpoint._support.jobs.cluster import on_cluster
from setpoint._support.jobs.ledger import Ledger
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import one_of
from setpoint.comparison.comparing import Compared, compare
from setpoint.comparison.entries import Choices
from setpoint.comparison.page import comparison_html, comparison_record, comparison_text, leaderboard_frame
from setpoint.data.source import StudySource
from setpoint.data.tables.writing import csv_text
from setpoint.reporting.records import json_bytes
from setpoint.reporting.saving import check_replaceable, write_folder

FILES = ("compare.html", "leaderboard.csv", "compare.json")


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """Prints as the command's answer, and displays as tables in a notebook."""

    compared: Compared
    inputs: tuple[Path, ...]

    @property
    def leaderboard(self) -> pd.DataFrame:
        """A row for each response and pipeline, the best first."""
        return leaderboard_frame(self.compared)

    @property
    def failures(self) -> dict[str, dict[str, str]]:
        """For each response, why some pipelines have no score."""
        return {board.response: dict(board.failures) for board in self.compared.boards}

    def held_out(self, response: str) -> pd.DataFrame:
        """Each run beside every pipeline's prediction of it, indexed by the file's row numbers."""
        data, boards = self.compared.data, {board.response: board for board in self.compared.boards}
        board = boards[one_of(response, boards, "measured response", by_column=True)]
        columns = {"measured": data.y[board.response][board.rows]} | {r.entry.name: r.predicted for r in board.ranked}
        return pd.DataFrame(columns, index=pd.Index(data.table.row_numbers(board.rows), name="row"))

    def to_dict(self) -> dict[str, Any]:
        """The content of `compare.json`."""
        return comparison_record(self.compared)

    def report(self) -> str:
        """The content of `compare.html`."""
        with single_threaded():
            return comparison_html(self.compared)

    def files(self) -> dict[str, bytes]:
        """The content of the three files, by name."""
        with progress("Writing the report"):
            contents = self.report().encode(), csv_text(self.leaderboard).encode(), json_bytes(self.to_dict())
            return dict(zip(FILES, contents, strict=True))

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write the three files: all of them or, on any failure, none."""
        return write_folder(self.files(), folder, self.inputs)

    def __repr__(self) -> str:
        return comparison_text(self.compared)

    def _repr_html_(self) -> str:
        return comparison_html(self.compared, plots=False)


def check_comparison_folder(folder: Path, inputs: Iterable[Path]) -> None:
    check_replaceable([folder / name for name in FILES], inputs)


def compare_study(
    source: StudySource,
    choices: Choices,
    *,
    seed: int,
    jobs: int,
    scheduler: str | None,
    resume: str | PathLike[str] | None,
) -> Comparison:
    """Make the comparison that `Study.compare` asks for."""
    ledger = Ledger(resume)
    with single_threaded(), on_cluster(scheduler):
        return Comparison(compare(source.dataset, choices, seed, jobs, ledger), source.resolved_inputs)
