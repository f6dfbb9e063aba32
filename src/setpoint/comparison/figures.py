"""Figures of a leaderboard."""

from itertools import chain, product

import numpy as np

from setpoint.comparison.ablations import Ablation
from setpoint.comparison.entries import DEFAULT, MEAN
from setpoint.comparison.leaderboard import Leaderboard, Score
from setpoint.comparison.wording import METRICS, VARIANTS
from setpoint.data.dataset import Dataset
from setpoint.fitting.pipelines.recipes import declared_pipelines
from setpoint.reporting.plotting import (
    BLUE,
    GREY,
    INK,
    LEGEND,
    ORANGE,
    PALETTE,
    Figure,
    axis,
    figure,
    line,
    numbers,
    points,
    text,
)
from setpoint.reporting.wording import name_with_unit

_MOST_PIPELINES = 60
"""How many of the best pipelines have their errors drawn. The default and the mean are always drawn."""

_MOST_RUNS = 80
"""The most runs that are drawn one by one. Of more runs, an evenly spaced sample is drawn."""

_MOST_MODELS = 4
"""The most pipelines whose predictions of those runs are drawn."""

_MOST_SWEEPS = 10
"""The most selectors whose errors are drawn against the number of features."""

_CUT_OFF_RATIO = 2.0
"""An axis of errors ends at this many times a reference error, so that one wild model does not squash the rest."""

_COLOURS = {DEFAULT: ORANGE, MEAN: INK}
"""The colours of the entries that stand out from the rest."""

_HEADROOM = 1.05
"""An axis ends at this many times the largest error that it shows."""


def _error_axis(data: Dataset, board: Leaderboard, by: str, largest: float) -> Figure:
    """Return an axis from 0 to the largest error, but no farther than `_CUT_OFF_RATIO` times the mean's error."""
    baseline = board.score_of(MEAN)
    if baseline:
        largest = min(largest, _CUT_OFF_RATIO * baseline.scores[by])
    return axis(name_with_unit(METRICS[by], data.unit(board.response)), range=[0, _HEADROOM * largest or 1])


def training_against_held_out(data: Dataset, board: Leaderboard, by: str) -> Figure:
    """Return a line for each pipeline from its training error to its held-out error, the best on top."""
    scores = [
        score for place, score in enumerate(board.ranked) if place < _MOST_PIPELINES or score.entry.name in _COLOURS
    ]
    scores.reverse()
    held_out = [score.scores[by] for score in scores]
    training = [score.whole.training[by] for score in scores]
    places = list(range(len(scores)))
    x_axis = _error_axis(data, board, by, max(held_out + training))
    _, cut_off = x_axis["range"]
    within_axis = np.minimum(held_out, cut_off)

    # All the lines are one trace, in which a NaN ends each line.
    breaks = np.full(len(scores), np.nan)
    line_ends = numbers(np.column_stack([training, within_axis, breaks]).ravel())
    open_marker = {"color": GREY, "symbol": "circle-open", "size": 7}
    marker = {
        "color": [_COLOURS.get(score.entry.name, BLUE) for score in scores],
        "symbol": ["triangle-right" if error > cut_off else "circle" for error in held_out],
        "size": 9,
    }
    hover_texts = [f"{error:.4g}" for error in held_out]
    traces = [
        line(line_ends, np.repeat(places, 3).tolist(), "", "#d5dae0", showlegend=False, hoverinfo="skip"),
        points(numbers(training), places, "training", open_marker, hoverinfo="x"),
        points(numbers(within_axis), places, "held out", marker, text=hover_texts, hoverinfo="text", cliponaxis=False),
    ]
    y_axis = axis(
        "",
        showgrid=False,
        range=[-0.7, len(scores) - 0.3],
        tickvals=places,
        ticktext=[text(score.entry.name, longest=62) + " " for score in scores],
        tickfont={"size": 11},
    )
    return figure(traces, x_axis, y_axis, height=100 + 18 * len(scores), **LEGEND)


def ablation_bars(data: Dataset, board: Leaderboard, by: str, ablation: Ablation) -> Figure:
    """Return a group of bars for each model, with a bar for the error of each of its variants."""
    # The fullest family sets the order of the variants.
    fullest_first = sorted(ablation, key=len)[::-1]
    errors: dict[str, dict[int, float]] = {variant.name: {} for variant in chain(*fullest_first)}
    for place, family in enumerate(ablation):
        for variant in family:
            errors[variant.name][place] = variant.score.scores[by]
    traces = []
    for colour, (name, by_place) in zip(PALETTE, errors.items(), strict=False):
        bars = {"type": "bar", "x": list(by_place), "y": numbers(list(by_place.values())), "hoverinfo": "y+name"}
        traces.append(bars | {"name": VARIANTS.get(name, name), "marker": {"color": colour}})
    names = [text(family[0].score.entry.base, longest=20) for family in ablation]
    x_axis = axis("", tickvals=list(range(len(names))), ticktext=names, showgrid=False)
    y_axis = _error_axis(data, board, by, max(variant.score.scores[by] for variant in chain(*ablation)))
    return figure(traces, x_axis, y_axis, height=260, **LEGEND)


def run_by_run(data: Dataset, board: Leaderboard) -> Figure:
    """Return the measurements beside the held-out predictions of a few pipelines."""
    declared = declared_pipelines(data)

    def precedence(score: Score) -> tuple[bool, bool, bool]:
        """The default comes first, then the leader, then the study's own pipelines."""
        return score.entry.name != DEFAULT, score is not board.ranked[0], score.entry.base not in declared

    scores = sorted((score for score in board.ranked if score.entry.name != MEAN), key=precedence)
    shown = slice(None, None, (len(board.rows) - 1) // _MOST_RUNS + 1)
    x = data.table.row_numbers(board.rows[shown])
    traces = []
    for score, colour in zip(scores[:_MOST_MODELS], [ORANGE, *PALETTE], strict=False):
        predicted = numbers(score.predicted[shown])
        traces.append(
            line(x, predicted, text(score.entry.name, longest=50), colour, mode="lines+markers", marker={"size": 4})
        )
    measured = numbers(data.y[board.response][board.rows[shown]])
    traces.append(points(x, measured, "measured", {"color": INK, "size": 9, "symbol": "diamond"}))
    y_axis = axis(name_with_unit(board.response, data.unit(board.response)))
    return figure(traces, axis("row of the table"), y_axis, height=340, **LEGEND)


def error_against_features(data: Dataset, board: Leaderboard) -> Figure | None:
    """Return each selector's inner error against the number of features, or None if none tried several numbers."""
    scores = [score for score in board.ranked if len(score.whole.sizes) > 1][:_MOST_SWEEPS]
    if not scores:
        return None
    traces = []
    for score, colour in zip(scores, PALETTE, strict=False):
        sweep = score.whole
        chosen = int(np.argmin(sweep.errors))
        marker_sizes = [12 if position == chosen else 4 for position in range(len(sweep.sizes))]
        marker = {"size": marker_sizes, "opacity": 1, "line": {"width": 0}}
        name = text(score.entry.name, longest=60)
        traces.append(line(sweep.sizes, numbers(sweep.errors), name, colour, mode="lines+markers", marker=marker))

    metrics = " or ".join(sorted({"MAE" if score.entry.pipeline.score == "mae" else "RMSE" for score in scores}))
    errors = np.concatenate([score.whole.errors for score in scores])
    worst_choice = max(min(score.whole.errors) for score in scores)
    top = min(errors.max(), _CUT_OFF_RATIO * worst_choice)
    y_axis = axis(
        name_with_unit(f"inner {metrics}", data.unit(board.response)), range=[0.9 * errors.min(), _HEADROOM * top]
    )
    ticks = [digit * 10**power for power, digit in product(range(5), (1, 2, 5))]
    return figure(traces, axis("number of ranked features", type="log", tickvals=ticks), y_axis, height=380, **LEGEND)
