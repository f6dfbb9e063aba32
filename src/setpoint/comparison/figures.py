"""Figures of a leaderboard."""

import numpy as np

from setpoint.comparison.ablations import Ablation
from setpoint.comparison.board import Board
from setpoint.comparison.comparing import Compared
from setpoint.comparison.entries import DEFAULT, MEAN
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
from setpoint.reporting.wording import label

_MOST_ROWS, _MOST_RUNS, _MOST_MODELS, _MOST_SWEEPS = 60, 80, 4, 10
_FARTHEST = 2.0  # times the mean's error, beyond which an axis is cut off


def _error_axis(compared: Compared, board: Board, largest: float) -> Figure:
    mean = board.row(MEAN)
    cut = min(largest, _FARTHEST * mean.scores[compared.by]) if mean else largest
    return axis(label(METRICS[compared.by], compared.data.unit(board.response)), range=[0, 1.05 * cut or 1])


def training_against_held_out(compared: Compared, board: Board) -> Figure:
    rows = [r for i, r in enumerate(board.ranked) if i < _MOST_ROWS or r.entry.name in (DEFAULT, MEAN)][::-1]
    held, fitted = [r.scores[compared.by] for r in rows], [r.whole.training[compared.by] for r in rows]
    places, x = list(range(len(rows))), _error_axis(compared, board, max(held + fitted))
    beyond = np.array(held) > x["range"][1]
    shown, hover = np.minimum(held, x["range"][1]), {"hoverinfo": "text", "cliponaxis": False}
    gaps = numbers(np.column_stack([fitted, shown, np.full(len(rows), np.nan)]).ravel())
    marker = {
        "color": [ORANGE if r.entry.name == DEFAULT else INK if r.entry.name == MEAN else BLUE for r in rows],
        "symbol": np.where(beyond, "triangle-right", "circle").tolist(),
        "size": 9,
    }
    traces = [
        line(gaps, np.repeat(places, 3).tolist(), "", "#d5dae0", showlegend=False, hoverinfo="skip"),
        points(numbers(fitted), places, "training", {"color": GREY, "symbol": "circle-open", "size": 7}, hoverinfo="x"),
        points(numbers(shown), places, "held out", marker, text=[f"{value:.4g}" for value in held], **hover),
    ]
    ticks = {"tickvals": places, "ticktext": [text(r.entry.name, 62) + " " for r in rows], "tickfont": {"size": 11}}
    y = axis("", showgrid=False, range=[-0.7, len(rows) - 0.3], **ticks)
    return figure(traces, x, y, 100 + 18 * len(rows), **LEGEND)


def ablation_bars(compared: Compared, board: Board, ablation: Ablation) -> Figure:
    steps = [(i, step) for i, family in enumerate(ablation) for step in family]
    traces = []
    for k, variant in enumerate(
        dict.fromkeys(step.variant for family in sorted(ablation, key=len)[::-1] for step in family)
    ):
        places, errors = zip(*((i, s.row.scores[compared.by]) for i, s in steps if s.variant == variant), strict=True)
        name, marker = VARIANTS.get(variant, variant), {"color": PALETTE[k]}
        traces.append(
            {"type": "bar", "x": places, "y": numbers(errors), "name": name, "marker": marker, "hoverinfo": "y+name"}
        )
    names = [text(family[0].row.entry.base, 20) for family in ablation]
    x = axis("", tickvals=list(range(len(names))), ticktext=names, showgrid=False)
    y = _error_axis(compared, board, max(step.row.scores[compared.by] for _, step in steps))
    return figure(traces, x, y, 260, **LEGEND)


def run_by_run(data: Dataset, board: Board) -> Figure:
    """The default, the study's own pipelines and then the leaders."""
    shown = slice(None, None, (len(board.rows) - 1) // _MOST_RUNS + 1)
    rows = [row for row in board.ranked if row.entry.name != MEAN]
    rows.sort(
        key=lambda row: (
            row.entry.name != DEFAULT,
            row is not board.ranked[0],
            row.entry.base not in declared_pipelines(data),
        )
    )
    x = data.table.row_numbers(board.rows[shown])
    traces = [
        line(
            x, numbers(row.predicted[shown]), text(row.entry.name, 50), colour, mode="lines+markers", marker={"size": 4}
        )
        for row, colour in zip(rows[:_MOST_MODELS], [ORANGE, *PALETTE], strict=False)
    ]
    measured = numbers(data.y[board.response][board.rows[shown]])
    traces.append(points(x, measured, "measured", {"color": INK, "size": 9, "symbol": "diamond"}))
    return figure(
        traces, axis("row of the table"), axis(label(board.response, data.unit(board.response))), 340, **LEGEND
    )


def error_against_features(data: Dataset, board: Board) -> Figure | None:
    rows = [row for row in board.ranked if len(row.whole.sizes) > 1][:_MOST_SWEEPS]
    if not rows:
        return None
    traces = []
    for row, colour in zip(rows, PALETTE, strict=False):
        sizes, errors, best = row.whole.sizes, numbers(row.whole.errors), int(np.argmin(row.whole.errors))
        marker = {"size": [12 if i == best else 4 for i in range(len(sizes))], "opacity": 1, "line": {"width": 0}}
        traces.append(line(sizes, errors, text(row.entry.name, 60), colour, mode="lines+markers", marker=marker))
    scores = " or ".join(sorted({"MAE" if row.entry.pipeline.score == "mae" else "RMSE" for row in rows}))
    errors = np.concatenate([row.whole.errors for row in rows])
    top = min(errors.max(), _FARTHEST * max(min(row.whole.errors) for row in rows))
    y = axis(label(f"inner {scores}", data.unit(board.response)), range=[0.9 * errors.min(), 1.05 * top])
    ticks = [digit * 10**power for power in range(5) for digit in (1, 2, 5)]
    return figure(traces, axis("number of ranked features", type="log", tickvals=ticks), y, 380, **LEGEND)
