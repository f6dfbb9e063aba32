"""A comparison in sentences and rows of text, shared by the terminal and the page."""

from collections.abc import Sequence

import numpy as np

from setpoint._support.names import count, join, rounded, split_unit
from setpoint.comparison.ablations import Ablation
from setpoint.comparison.entries import DEFAULT, MEAN
from setpoint.comparison.leaderboard import Leaderboard, Score
from setpoint.comparison.single_split import SplitDescription
from setpoint.data.dataset import Dataset
from setpoint.fitting.pipelines.recipes import declared_pipelines
from setpoint.messages import Note
from setpoint.reporting.document import Grid
from setpoint.reporting.wording import name_with_unit, with_unit
from setpoint.spec.file import pipeline_text

METRICS = {
    "rmse": "RMSE",
    "mae": "MAE",
    "mse": "MSE",
    "mape": "MAPE %",
    "r2": "R²",
    "explained_variance": "EV",
    "aard": "AARD",
    "pap": "PAP",
}
"""The heading of each metric."""

MAIN_METRICS = ("rmse", "mae", "r2")
"""The metrics that the terminal shows."""

VARIANTS = {"none": "process only", "category": "grade as a category", "raw": "raw material", "pca": "PCA material"}
"""What each use of the materials is called."""

SPLIT_CAUTION = (
    "A single split is the weaker evidence: its few runs decide the ranking, and another split may reverse it. "
    "With so few, the KS test can hardly tell the two sets apart, so passing it shows little."
)
"""The caution that goes with every single split."""

_MOST_NAMED = 8
"""The most features that are named in one cell."""

_UNBOUNDED_METRICS = ("rmse", "mae", "mse", "mape")
"""The metrics that can have any size, and so are shown with significant digits and not with three decimals."""

_STATISTICS = ["Runs", "Mean", "SD", "Min", "Q1", "Median", "Q3", "Max", "IQR", "Skew", "Kurtosis"]
"""The headings of the descriptive statistics, in the order in which `summary_statistics` gives them."""

_LARGEST_WITH_DECIMALS = 99
"""Any other metric gets significant digits too if its size is above this, as a very negative R² can be."""


def title(data: Dataset, board: Leaderboard) -> str:
    """Return the response's name with its unit."""
    return name_with_unit(board.response, data.unit(board.response))


def checked_text(board: Leaderboard) -> str:
    """Return how many pipelines were scored, and on which folds."""
    return f"{count(len(board.ranked) - 1, 'pipeline')} and the mean, checked by {board.plan.method}"


def headline(data: Dataset, board: Leaderboard, by: str) -> str:
    """Return which model to use for the response, and why."""
    leader = board.ranked[0]
    default = board.score_of(DEFAULT)
    baseline = board.score_of(MEAN)
    winner = board.winner
    metric = METRICS[by]

    def error(score: Score) -> str:
        return with_unit(rounded(score.scores[by]), data.unit(board.response))

    if default is None:
        return f"The default model failed. The lowest {metric} is {error(leader)}, of {leader.entry.name}."
    if winner:
        return (
            f"{winner.entry.name} beats the default by more than noise: {metric} {error(winner)} against "
            f"{error(default)}."
        )
    if default.verdict == "none" and baseline and baseline.against_leader != "worse":
        return "Nothing predicts it better than its mean, beyond noise. Add runs or factors rather than models."
    keep = "Keep" if data.responses[board.response].model == "auto" else "Go back to"
    if leader is default:
        return f"{keep} the default: it has the lowest {metric}, {error(default)}."
    return (
        f"{keep} the default. The lowest {metric} is {error(leader)}, of {leader.entry.name}, but against "
        f"the default's {error(default)} that may be luck."
    )


def study_file_lines(data: Dataset, response: str, score: Score) -> str:
    """Return the lines of a study file that give the response this pipeline."""
    entry = score.entry
    declared = declared_pipelines(data)
    # A declared pipeline or a plain model can be named as it is. Any other pipeline is written out under a new name.
    if entry.pipeline == declared.get(entry.base) or entry.name == entry.base:
        return pipeline_text(response, entry.base, None)
    name_without_unit, _ = split_unit(response)
    stem = f"{name_without_unit}-model"
    name = stem
    number = 1
    while name in declared:
        number += 1
        name = f"{stem}-{number}"
    return pipeline_text(response, name, entry.pipeline)


def _metric_texts(values: dict[str, float], metrics: Sequence[str]) -> list[str]:
    texts = []
    for metric in metrics:
        value = values[metric]
        if np.isnan(value):
            texts.append("–")
        elif metric in _UNBOUNDED_METRICS or abs(value) > _LARGEST_WITH_DECIMALS:
            texts.append(rounded(value, spread=abs(value) / 10))
        else:
            texts.append(f"{value:.3f}")
    return texts


def leaderboard_grid(scores: list[Score], metrics: Sequence[str], *, against_leader: bool) -> Grid:
    """Return a row for each score, with these metrics and how it stands against the default."""
    grid = [["Pipeline", "Trust", *(METRICS[metric] for metric in metrics), "Against default", "Against leader"]]
    for score in scores:
        metric_cells = _metric_texts(score.scores, metrics)
        grid.append([score.entry.name, score.verdict, *metric_cells, score.against_default, score.against_leader])
    return grid if against_leader else [row[:-1] for row in grid]


def _kept_text(score: Score, folds: int) -> str:
    """Return `2 of 459: a·b (9/10), √c (4/10)`: the features kept on all runs, and in how many folds each was too."""
    features = score.whole.features
    if not features:
        return "all"
    names = features[:_MOST_NAMED]
    if score.entry.pipeline.selector:
        size = f"{len(features)} of {score.whole.offered}"
        names = [f"{name} ({score.kept_in[name]}/{folds})" for name in names]
    else:
        size = f"all {len(features)}"
    if len(features) > _MOST_NAMED:
        names = [*names, "…"]
    return f"{size}: {', '.join(names)}"


def ablation_grid(ablation: Ablation, board: Leaderboard, by: str) -> Grid:
    """Return a row for each variant of each model."""
    grid = [["Model", "Inputs", METRICS[by], "R²", "Against the first", "Features kept"]]
    for family in ablation:
        for variant in family:
            entry = variant.score.entry
            model = entry.base if variant is family[0] else ""
            inputs = VARIANTS.get(variant.name, variant.name)
            if entry.pipeline.selector:
                inputs += f", by {entry.pipeline.selector}"
            metric_cells = _metric_texts(variant.score.scores, [by, "r2"])
            kept = _kept_text(variant.score, len(board.plan.folds))
            grid.append([model, inputs, *metric_cells, variant.against_first, kept])
    return grid


def choices_grid(board: Leaderboard) -> Grid:
    """Return what the selectors and tuners chose when they were given all the runs."""
    rows = []
    for score in board.ranked:
        chosen = []
        if score.entry.pipeline.selector:
            chosen.append(_kept_text(score, len(board.plan.folds)))
        if score.whole.tuned:
            chosen.append(", ".join(f"{name} = {value}" for name, value in score.whole.tuned.items()))
        if chosen:
            rows.append([score.entry.name, "; ".join(chosen)])
    return [["Pipeline", "Chosen on all runs"], *rows] if rows else []


def split_text(data: Dataset, split: SplitDescription) -> str:
    """Return which runs the single split held out, and whether they differ from the others."""
    rows = data.table.rows_text(split.test_rows)
    return f"Held out: {rows}. KS test against the training runs: D = {split.ks_statistic:.2f}, p = {split.ks_p:.2f}."


def split_statistics_grid(split: SplitDescription) -> Grid:
    """Return the response's descriptive statistics in each set of the single split."""
    rows = [[name, *map(rounded, statistics.values())] for name, statistics in split.statistics.items()]
    return [["Set", *_STATISTICS], *rows]


def split_scores_grid(board: Leaderboard, by: str, metrics: Sequence[str]) -> Grid:
    """Return the pipelines in their order on the single split, each with its place across all folds."""
    places = {score.entry.name: place for place, score in enumerate(board.ranked, start=1)}
    grid = [["Pipeline", *(METRICS[metric] for metric in metrics), "Place across all folds"]]
    for score in sorted(board.ranked, key=lambda score: score.split[by]):
        grid.append([score.entry.name, *_metric_texts(score.split, metrics), str(places[score.entry.name])])
    return grid


def failure_notes(board: Leaderboard) -> list[Note]:
    """Return a caution for each reason why some pipelines have no score."""
    notes = []
    for reason in dict.fromkeys(board.failures.values()):
        names = [name for name, why in board.failures.items() if why == reason]
        notes.append(
            Note(
                f"Not scored: {join(names)}. ",
                reason,
                code="pipeline-failed",
                severity="caution",
                response=board.response,
                pipelines=names,
            )
        )
    return notes
