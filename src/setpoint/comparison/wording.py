"""A comparison in sentences and rows of text, shared by the terminal and the page."""

import numpy as np

from setpoint._numerics.validation.metrics import description
from setpoint._support.names import count, join, rounded
from setpoint.comparison.ablations import Ablation
from setpoint.comparison.board import Board, Row
from setpoint.comparison.comparing import Compared
from setpoint.comparison.entries import DEFAULT, MEAN
from setpoint.data.dataset import Dataset
from setpoint.reporting.document import Grid
from setpoint.reporting.wording import amount, label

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
VARIANTS = {"none": "process only", "category": "grade as a category", "raw": "raw material", "pca": "PCA material"}
SPLIT_CAUTION = (
    "A single split is the weaker evidence: its few runs decide the ranking, and another split may reverse it. "
    "With so few, the KS test can hardly tell the two sets apart, so passing it shows little."
)

_MOST_NAMED = 8


def title(data: Dataset, board: Board) -> str:
    return label(board.response, data.unit(board.response))


def checked_text(board: Board) -> str:
    return f"{count(len(board.ranked) - 1, 'pipeline')} and the mean, checked by {board.plan.method}"


def headline(compared: Compared, board: Board) -> str:
    leader, default, winner = board.ranked[0], board.row(DEFAULT), board.winner

    def error(row: Row) -> str:
        return amount(rounded(row.scores[compared.by]), compared.data.unit(board.response))

    metric = METRICS[compared.by]
    if default is None:
        return f"The default model failed. The lowest {metric} is {error(leader)}, of {leader.entry.name}."
    if winner:
        return (
            f"{winner.entry.name} beats the default by more than noise: {metric} {error(winner)} against "
            f"{error(default)}."
        )
    mean = board.row(MEAN)
    if default.verdict == "none" and mean and mean.against_leader != "worse":
        return "Nothing predicts it better than its mean, beyond noise. Add runs or factors rather than models."
    keep = "Keep" if compared.data.responses[board.response].model == "auto" else "Go back to"
    if leader is default:
        return f"{keep} the default: it has the lowest {metric}, {error(default)}."
    return (
        f"{keep} the default. The lowest {metric} is {error(leader)}, of {leader.entry.name}, but against "
        f"the default's {error(default)} that may be luck."
    )


def _figure(key: str, value: float) -> str:
    if np.isnan(value):
        return "–"
    return (
        rounded(value, abs(value) / 10) if key in ("rmse", "mae", "mse", "mape") or abs(value) > 99 else f"{value:.3f}"
    )


def leaderboard(rows: list[Row], keys: list[str], *, leader: bool) -> Grid:
    grid = [["Pipeline", "Trust", *(METRICS[key] for key in keys), "Against default", *["Against leader"] * leader]]
    for row in rows:
        figures = [_figure(key, row.scores[key]) for key in keys]
        grid.append([row.entry.name, row.verdict, *figures, row.against_default, *[row.against_leader] * leader])
    return grid


def kept_text(row: Row, folds: int) -> str:
    """`2 of 459: a·b (9), √c (4)`, with the number of folds that kept each too."""
    features, selected = row.whole.features, row.entry.pipeline.selector
    if not features:
        return "all"
    names = [f"{name} ({row.kept_in[name]}/{folds})" if selected else name for name in features[:_MOST_NAMED]]
    size = f"{len(features)} of {row.whole.offered}" if selected else f"all {len(features)}"
    return f"{size}: {', '.join(names)}{', …' * (len(features) > _MOST_NAMED)}"


def ablation_grid(ablation: Ablation, board: Board, by: str) -> Grid:
    grid = [["Model", "Inputs", METRICS[by], "R²", "Against the first", "Features kept"]]
    for steps in ablation:
        for step in steps:
            row, selector = step.row, step.row.entry.pipeline.selector
            inputs = VARIANTS.get(step.variant, step.variant) + (f", by {selector}" if selector else "")
            figures = [_figure(key, row.scores[key]) for key in (by, "r2")]
            kept = kept_text(row, len(board.plan.folds))
            grid.append([row.entry.base * (step is steps[0]), inputs, *figures, step.against_first, kept])
    return grid if ablation else []


def choices_grid(board: Board) -> Grid:
    """What the selectors and tuners chose when given all the runs."""
    grid = [["Pipeline", "Chosen on all runs"]]
    for row in board.ranked:
        chosen = [kept_text(row, len(board.plan.folds))] if row.entry.pipeline.selector else []
        chosen += [", ".join(f"{name} = {value}" for name, value in row.whole.tuned.items())] * bool(row.whole.tuned)
        grid += [[row.entry.name, "; ".join(chosen)]] * bool(chosen)
    return grid if len(grid) > 1 else []


def split_facts(data: Dataset, board: Board) -> tuple[dict[str, dict[str, float]], float, float]:
    """The response in each set, and the two-sample Kolmogorov-Smirnov statistic with its p-value."""
    from scipy.stats import ks_2samp

    assert board.split
    y = data.y[board.response]
    sets = {"training": board.split.train, "test": board.split.test, "all": data.rows(board.response)}
    test = ks_2samp(y[board.split.train], y[board.split.test])
    return {name: description(y[rows]) for name, rows in sets.items()}, float(test.statistic), float(test.pvalue)


def split_parts(compared: Compared, board: Board, keys: list[str]) -> tuple[str, Grid, Grid]:
    """A sentence, the descriptive statistics and the scores."""
    assert board.split
    sets, statistic, p = split_facts(compared.data, board)
    names = ["Runs", "Mean", "SD", "Min", "Q1", "Median", "Q3", "Max", "IQR", "Skew", "Kurtosis"]
    described = [["Set", *names], *([name, *map(rounded, facts.values())] for name, facts in sets.items())]
    scores = [["Pipeline", *(METRICS[key] for key in keys), "Place across all folds"]]
    for place, row in sorted(enumerate(board.ranked, 1), key=lambda pair: pair[1].split[compared.by]):
        scores.append([row.entry.name, *(_figure(key, row.split[key]) for key in keys), str(place)])
    held = compared.data.table.rows_text(board.split.test)
    return f"Held out: {held}. KS test against the training runs: D = {statistic:.2f}, p = {p:.2f}.", described, scores


def failure_lines(board: Board) -> list[str]:
    """Pipelines that failed for one reason share a line."""
    reasons = dict.fromkeys(board.failures.values())
    return [
        f"Not scored: {join(n for n, why in board.failures.items() if why == reason)}. {reason}" for reason in reasons
    ]
