"""One response's leaderboard."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Indices, Vector
from setpoint._numerics.validation.differences import SIGNIFICANCE, Standing, chances, standings
from setpoint._numerics.validation.folds import Fold, Plan
from setpoint._numerics.validation.metrics import metrics
from setpoint.comparison.attempts import Attempt
from setpoint.comparison.entries import DEFAULT, Entry
from setpoint.data.dataset import Dataset
from setpoint.fitting.verdicts import Verdict, judge


@dataclass(frozen=True)
class Row:
    entry: Entry
    predicted: Vector  # of the board's rows, each by a fit that never saw it
    losses: Vector  # of each setting or group
    scores: dict[str, float]
    q2: float
    verdict: Verdict
    whole: Attempt  # the fit to all runs
    kept_in: dict[str, int]  # in how many folds each of that fit's features was kept too
    split: dict[str, float]  # the scores of the single split, if there is one
    against_default: Standing = ""
    against_leader: Standing = ""


@dataclass(frozen=True)
class Board:
    response: str
    plan: Plan
    rows: Indices  # of the dataset, that were held out
    ranked: list[Row]  # best first
    failures: dict[str, str]  # by entry
    split: Fold | None  # as rows of the dataset

    def row(self, name: str) -> Row | None:
        return next((row for row in self.ranked if row.entry.name == name), None)

    @property
    def winner(self) -> Row | None:
        """The best of those that beat the default by more than noise, and can predict at all."""
        return next((row for row in self.ranked if row.against_default == "better" and row.verdict != "none"), None)


def board_of(
    data: Dataset,
    response: str,
    plan: Plan,
    split: Fold | None,
    attempts: list[tuple[Entry, list[Attempt]]],
    by: str,
    rng: np.random.Generator,
) -> Board:
    """Each entry's attempts are on all runs, then on the plan's folds, then on any single split."""
    own, tested = data.rows(response), np.concatenate([fold.test for fold in plan.folds])
    rows, y, order = own[np.sort(tested)], data.y[response], np.argsort(tested)
    units = np.unique((data.settings if data.groups is None else data.groups)[rows], return_inverse=True)[1]
    failures: dict[str, str] = {}
    scored = []
    for entry, (whole, *rest) in attempts:
        if failure := next((attempt.failure for attempt in (whole, *rest) if attempt.failure), ""):
            failures |= {} if entry.optional else {entry.name: failure}
            continue
        held = rest[: len(plan.folds)]
        predicted = np.concatenate([attempt.predicted for attempt in held])[order]
        q2, verdict, _ = judge(data, response, entry.pipeline, rows, predicted, own[whole.outliers])
        counts = Counter(feature for attempt in held for feature in attempt.features)
        single = metrics(y[own[split.test]], np.array(rest[-1].predicted)) if split else {}
        kept_in = {feature: counts[feature] for feature in whole.features}
        losses = np.bincount(units, np.abs(predicted - y[rows]) ** (1 + (by == "rmse"))).astype(float)
        scored.append(Row(entry, predicted, losses, metrics(y[rows], predicted), q2, verdict, whole, kept_in, single))
    ranked = _with_standings(sorted(scored, key=lambda row: row.scores[by]), rng)
    return Board(response, plan, rows, ranked, failures, split and Fold(own[split.train], own[split.test]))


def _with_standings(ranked: list[Row], rng: np.random.Generator) -> list[Row]:
    """The leader was picked for its luck too, so trailing it allows for the number of pipelines."""
    names, losses = [row.entry.name for row in ranked], np.array([row.losses for row in ranked])
    behind = chances(losses - losses[0], rng)[1] < SIGNIFICANCE
    ranked = [
        ranked[0],
        *(
            replace(r, against_leader="worse" if b else "within noise")
            for r, b in zip(ranked[1:], behind[1:], strict=True)
        ),
    ]
    if DEFAULT not in names:
        return ranked
    against = standings(losses, names.index(DEFAULT), rng)
    return [replace(row, against_default=word) for row, word in zip(ranked, against, strict=True)]


def mean_attempts(y: Vector, folds: list[Fold]) -> list[Attempt]:
    """Those of the entry `MEAN`, which predicts the average of the training runs."""
    return [
        Attempt("", [float(y[train].mean())] * len(test), metrics(y[train], np.full(len(train), y[train].mean())))
        for train, test in folds
    ]
