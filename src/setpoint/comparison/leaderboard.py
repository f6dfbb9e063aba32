"""One response's leaderboard."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from setpoint._numerics.arrays import Indices, Vector
from setpoint._numerics.validation.differences import SIGNIFICANCE, Standing, sign_flip_test, standings
from setpoint._numerics.validation.folds import Fold, FoldPlan
from setpoint._numerics.validation.metrics import error_metrics
from setpoint.comparison.attempts import Attempt
from setpoint.comparison.entries import DEFAULT, Entry
from setpoint.data.dataset import Dataset
from setpoint.fitting.verdicts import Verdict, give_verdict


@dataclass(frozen=True)
class Score:
    """How one pipeline did on one response.

    Attributes:
        entry: The pipeline.
        predicted: The prediction of each of the leaderboard's runs, by a fit that never saw it.
        losses: The summed errors of each setting or group, by which pipelines are compared.
        scores: The held-out metrics.
        q2: The share of the variance that it predicts.
        verdict: How far it can be trusted: good, weak or none.
        whole: Its fit to all the runs, with none held out.
        kept_in: For each feature that `whole` kept, the number of folds that kept it too.
        split: The metrics on the single split, if there is one.
        against_default: Whether it differs from the default model by more than noise.
        against_leader: Whether it trails the leader by more than noise.
    """

    entry: Entry
    predicted: Vector
    losses: Vector
    scores: dict[str, float]
    q2: float
    verdict: Verdict
    whole: Attempt
    kept_in: dict[str, int]
    split: dict[str, float]
    against_default: Standing = ""
    against_leader: Standing = ""


@dataclass(frozen=True)
class Leaderboard:
    """Every pipeline's score on one response.

    Attributes:
        response: The response's name.
        plan: The folds that all pipelines share.
        rows: The runs of the dataset that were held out.
        ranked: The scores, the best first.
        failures: Why an entry has no score, by its name.
        split: The single split as runs of the dataset, if one was asked for.
    """

    response: str
    plan: FoldPlan
    rows: Indices
    ranked: list[Score]
    failures: dict[str, str]
    split: Fold | None

    def score_of(self, name: str) -> Score | None:
        """Return the score of the entry with this name, or None if it failed."""
        return next((score for score in self.ranked if score.entry.name == name), None)

    @property
    def winner(self) -> Score | None:
        """The best pipeline that beats the default by more than noise, and whose verdict is not `none`."""
        for score in self.ranked:
            if score.against_default == "better" and score.verdict != "none":
                return score
        return None


def leaderboard_of(
    data: Dataset,
    response: str,
    plan: FoldPlan,
    split: Fold | None,
    attempts: list[tuple[Entry, list[Attempt]]],
    by: str,
    rng: np.random.Generator,
) -> Leaderboard:
    """Score and rank the entries.

    Args:
        data: The runs.
        response: The response's name.
        plan: The folds that all the entries share.
        split: The single split, if one was asked for.
        attempts: Each entry with its attempts: on all the runs, then on each of the plan's folds, then on any split.
        by: The error to rank by, `rmse` or `mae`.
        rng: The source of the tests' random signs.
    """
    y = data.y[response]
    # A fold holds positions in `measured_runs`, and not rows of the dataset.
    measured_runs = data.rows(response)
    tested = np.concatenate([fold.test for fold in plan.folds])
    rows = measured_runs[np.sort(tested)]
    to_table_order = np.argsort(tested)
    _, cluster_of_row = np.unique(data.structure.clusters[rows], return_inverse=True)
    exponent = 2 if by == "rmse" else 1
    if split:
        split = Fold(measured_runs[split.train], measured_runs[split.test])

    failures: dict[str, str] = {}
    scores = []
    for entry, entry_attempts in attempts:
        failure = next((attempt.failure for attempt in entry_attempts if attempt.failure), "")
        if failure:
            if not entry.optional:
                failures[entry.name] = failure
            continue
        whole, *on_folds = entry_attempts
        split_scores = {}
        if split:
            on_split = on_folds.pop()
            split_scores = error_metrics(y[split.test], np.array(on_split.predicted))
        predicted = np.concatenate([attempt.predicted for attempt in on_folds])[to_table_order]
        q2, verdict, _ = give_verdict(data, response, entry.pipeline, rows, predicted, measured_runs[whole.outliers])
        times_kept = Counter(chain.from_iterable(attempt.features for attempt in on_folds))
        score = Score(
            entry=entry,
            predicted=predicted,
            losses=np.bincount(cluster_of_row, np.abs(predicted - y[rows]) ** exponent).astype(float),
            scores=error_metrics(y[rows], predicted),
            q2=q2,
            verdict=verdict,
            whole=whole,
            kept_in={feature: times_kept[feature] for feature in whole.features},
            split=split_scores,
        )
        scores.append(score)
    ranked = _with_standings(sorted(scores, key=lambda score: score.scores[by]), rng)
    return Leaderboard(response, plan, rows, ranked, failures, split)


def _with_standings(ranked: list[Score], rng: np.random.Generator) -> list[Score]:
    """Return the scores with how each stands against the leader and against the default.

    The leader was picked for its luck too, so the test of trailing it allows for the number of pipelines.
    """
    losses = np.array([score.losses for score in ranked])
    corrected_p = sign_flip_test(losses - losses[0], rng).among_all
    leader, *followers = ranked
    ranked = [leader]
    for score, p in zip(followers, corrected_p[1:], strict=True):
        ranked.append(replace(score, against_leader="worse" if p < SIGNIFICANCE else "within noise"))

    names = [score.entry.name for score in ranked]
    if DEFAULT not in names:
        return ranked
    against_default = standings(losses, names.index(DEFAULT), rng)
    return [replace(score, against_default=standing) for score, standing in zip(ranked, against_default, strict=True)]


def mean_attempts(y: Vector, folds: list[Fold]) -> list[Attempt]:
    """Return the attempts of the baseline `MEAN`, which predicts the average of the training runs."""
    attempts = []
    for train, test in folds:
        average = y[train].mean()
        training = error_metrics(y[train], np.full(len(train), average))
        attempts.append(Attempt(predicted=[float(average)] * len(test), training=training))
    return attempts
