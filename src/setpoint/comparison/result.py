"""`compare`, and the `Comparison` that it returns."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setpoint._support.jobs.bars import progress
from setpoint._support.jobs.cluster import on_cluster
from setpoint._support.jobs.ledger import Ledger
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import distinct_name, one_of
from setpoint.comparison.ablations import Ablation, by_features, by_materials
from setpoint.comparison.descriptions import Correlations, Explanation, correlations, explanations
from setpoint.comparison.document import comparison_document
from setpoint.comparison.entries import MEAN, Choices, entries_of
from setpoint.comparison.leaderboard import Leaderboard, Score
from setpoint.comparison.scoring import score_entries
from setpoint.comparison.single_split import SplitDescription, describe_split
from setpoint.comparison.wording import MAIN_METRICS, METRICS, SPLIT_CAUTION, failure_notes, headline
from setpoint.data.dataset import Dataset
from setpoint.data.source import StudySource
from setpoint.data.tables.writing import csv_text
from setpoint.fitting.notes import data_notes
from setpoint.fitting.pipelines.layout import layout_of
from setpoint.fitting.pipelines.recipes import with_checked_methods
from setpoint.messages import Note
from setpoint.reporting.document import Document
from setpoint.reporting.records import json_bytes, json_ready
from setpoint.reporting.result import BaseResult
from setpoint.reporting.saving import check_replaceable, write_folder

FILES = ("compare.html", "leaderboard.csv", "compare.json")
"""The names of the files that a comparison writes."""


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(BaseResult):
    """Many pipelines scored on the same held-out runs, with a leaderboard for each response.

    Attributes:
        by: The error that they are ranked by, `rmse` or `mae`.
        seed: The seed of the folds and the fits.
        data: The runs.
        boards: The leaderboard of each measured response.
        splits: A description of the single split by response, if one was asked for.
        ablations: The pipelines that differ in one thing, by response and then by the heading of what is varied.
        explanations: The SHAP values, by response.
        correlations: The correlations among the inputs and the responses.
        notes: What was left out, and notes on the data.
        inputs: The files that the study came from, which `save` never overwrites.
    """

    by: str
    seed: int
    data: Dataset
    boards: list[Leaderboard]
    splits: dict[str, SplitDescription]
    ablations: dict[str, dict[str, Ablation]]
    explanations: dict[str, list[Explanation]]
    correlations: Correlations
    notes: tuple[Note, ...]
    inputs: tuple[Path, ...]

    @property
    def leaderboard(self) -> pd.DataFrame:
        """A row for each response and pipeline, the best first."""
        rows = []
        for board in self.boards:
            rows += [self._row(board, score) for score in board.ranked]
        return pd.DataFrame(rows)

    @property
    def failures(self) -> dict[str, dict[str, str]]:
        """For each response, why some pipelines have no score."""
        return {board.response: dict(board.failures) for board in self.boards}

    @property
    def warnings(self) -> list[Note]:
        """What to know about the runs, what was left out, and which pipelines failed."""
        warnings = [*self.data.warnings, *self.notes]
        for board in self.boards:
            warnings += failure_notes(board)
        return warnings

    def held_out(self, response: str) -> pd.DataFrame:
        """Return each run beside every pipeline's prediction of it, indexed by the file's row numbers.

        Args:
            response: A measured response.

        Returns:
            The column `measured`, one for each pipeline, and `index`, the run's index in the study's DataFrame.
        """
        boards = {board.response: board for board in self.boards}
        board = boards[one_of(response, boards, "measured response", by_column=True)]
        table = self.data.table
        columns: dict[str, Any] = {"measured": self.data.y[board.response][board.rows]}
        columns |= {score.entry.name: score.predicted for score in board.ranked}
        columns[distinct_name("index", columns)] = table.index_labels(board.rows)
        return pd.DataFrame(columns, index=pd.Index(table.row_numbers(board.rows), name="row"))

    def document(self) -> Document:
        """Return which model to use for each response, and the evidence."""
        return comparison_document(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the content of `compare.json`."""
        record = {
            "responses": {board.response: self._board_record(board) for board in self.boards},
            "by": self.by,
            "warnings": [*self.data.warnings, *self.notes],
            "seed": self.seed,
        }
        return json_ready(record)

    def files(self) -> dict[str, bytes]:
        """Return the content of `compare.html`, `leaderboard.csv` and `compare.json`, by name."""
        with progress("Writing the report"):
            contents = [self.report().encode(), csv_text(self.leaderboard).encode(), json_bytes(self.to_dict())]
        return dict(zip(FILES, contents, strict=True))

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write the three files, and return their paths. If any of them cannot be written, none is.

        Args:
            folder: Where to write them.
        """
        return write_folder(self.files(), folder, self.inputs)

    def _row(self, board: Leaderboard, score: Score) -> dict[str, Any]:
        pipeline = score.entry.pipeline
        features = None
        materials = None
        if score.entry.name not in (MEAN, "quadratic"):  # those two have no features to choose
            layout = layout_of(self.data)
            features = layout.strategy(pipeline)
            if self.data.space.materials:
                materials = pipeline.materials or layout.fusion
        return {
            "response": board.response,
            "pipeline": score.entry.name,
            "model": pipeline.model,
            "features": features,
            "materials": materials,
            "selector": pipeline.selector,
            "tuner": pipeline.tuner,
            "verdict": score.verdict,
            "against_default": score.against_default or None,
            "against_leader": score.against_leader or None,
            "q2": score.q2,
            **{metric: score.scores[metric] for metric in METRICS},
            **{f"training_{metric}": score.whole.training[metric] for metric in MAIN_METRICS},
            **{f"split_{metric}": value for metric, value in score.split.items()},
        }

    def _board_record(self, board: Leaderboard) -> dict[str, Any]:
        rows = []
        for score in board.ranked:
            chosen = {"kept": score.whole.features, "tuned": score.whole.tuned}
            rows.append(self._row(board, score) | {"declared": asdict(score.entry.pipeline)} | chosen)
        record: dict[str, Any] = {
            "headline": headline(self.data, board, self.by),
            "method": board.plan.method,
            "winner": board.winner.entry.name if board.winner else None,
            "leaderboard": rows,
            "failures": board.failures,
            "split": None,
        }
        split = self.splits.get(board.response)
        if split:
            record["split"] = {
                "test_rows": self.data.table.row_numbers(split.test_rows),
                **split.statistics,
                "ks_statistic": split.ks_statistic,
                "ks_p": split.ks_p,
                "note": SPLIT_CAUTION,
            }
        return record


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
        data = with_checked_methods(source.dataset)
        data = replace(data, folds=choices.folds or data.folds)
        entries, notes = entries_of(data, choices)
        boards = score_entries(data, entries, choices, seed, jobs, ledger)

    rng = np.random.default_rng(seed)
    ablations = {}
    explained = {}
    with single_threaded(), progress("Describing the runs"):
        for board in boards:
            ablations[board.response] = {
                "Feature strategies": by_features(data, board, rng),
                "Materials": by_materials(data, board, rng),
            }
            explained[board.response] = explanations(data, board, rng)
        return Comparison(
            by=choices.by,
            seed=seed,
            data=data,
            boards=boards,
            splits={
                board.response: describe_split(data, board.response, board.split) for board in boards if board.split
            },
            ablations=ablations,
            explanations=explained,
            correlations=correlations(data),
            notes=(*notes, *data_notes(data)),
            inputs=source.resolved_inputs,
        )


def check_comparison_folder(folder: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before the long wait, a folder in which the comparison could not be saved."""
    check_replaceable([folder / name for name in FILES], inputs)
