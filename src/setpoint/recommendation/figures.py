"""Figures of validation, importance and trade-offs."""

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._support.names import plain, split_unit
from setpoint.fitting.fit import Fit
from setpoint.recommendation.recommend import Advice
from setpoint.reporting.plotting import (
    BLUE,
    GREY,
    INK,
    LEGEND,
    ORANGE,
    Figure,
    axis,
    figure,
    guide,
    numbers,
    points,
    spans_decades,
    star,
    text,
    thinned,
)
from setpoint.reporting.wording import label

_MOST_BARS = 15
_MOST_ERROR_BARS = 60


def predicted_against_measured(fit: Fit, name: str) -> Figure:
    held, unit = fit.held_out[name], fit.model.units[name]
    shown = thinned(len(held.rows))
    rows, predicted = held.rows[shown], held.predicted[shown]
    measured = fit.data.y[name][rows]
    ends = numbers([min(measured.min(), predicted.min()), max(measured.max(), predicted.max())])
    outside = (measured < held.low[shown]) | (measured > held.high[shown])
    marker = {"color": np.where(outside, ORANGE, BLUE).tolist(), "size": 7 if len(rows) < 200 else 4, "opacity": 0.8}
    hover = [f"row {number}" for number in fit.data.table.row_numbers(rows)]
    runs = points(numbers(measured), numbers(predicted), "", marker, text=hover, hoverinfo="x+y+text")
    if len(rows) <= _MOST_ERROR_BARS:
        bars = {"array": numbers(held.high - predicted), "arrayminus": numbers(predicted - held.low)}
        runs["error_y"] = {**bars, "color": "rgba(31,111,178,0.25)", "width": 0, "thickness": 1.5}
    scale = {"type": "log", "dtick": 1} if spans_decades(measured) else {}
    x, y = axis(label("measured", unit), **scale), axis(label("predicted", unit), **scale)
    return figure([guide(ends, ends), runs], x, y, 270)


def importance_bars(fit: Fit, name: str, sizes: Vector) -> Figure:
    order = np.argsort(sizes, kind="stable")[-_MOST_BARS:]
    axes = [fit.model.space.axes[j] for j in order]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": numbers(sizes[order]),
        "marker": {"color": [BLUE if a.role == "set" else GREY for a in axes]},
        "hoverinfo": "x",
    }
    ticks = {"tickvals": list(range(len(axes))), "ticktext": [text(split_unit(a.name)[0], 22) + " " for a in axes]}
    x = axis(label("typical effect", fit.model.units[name]), rangemode="tozero")
    return figure([bars], x, axis("", showgrid=False, **ticks), 70 + 24 * len(axes))


def trade_off(fit: Fit, advice: Advice, across: str, up: str) -> Figure:
    model, front = fit.model, advice.pareto.iloc[thinned(len(advice.pareto))]
    dials = [model.space.names[j] for j in model.space.where("set")]
    traces = []
    for name, outside, marker in (
        ("extrapolated", True, {"color": GREY, "symbol": "circle-open", "size": 7}),
        ("tested region", False, {"color": BLUE, "size": 7, "opacity": 0.8}),
    ):
        part = front[front["extrapolates"] == outside]
        settings = part[dials].to_numpy(dtype=object)
        hover = ["<br>".join(text(f"{d}: {plain(v)}", 60) for d, v in zip(dials, s, strict=True)) for s in settings]
        x, y = (numbers(part[f"{goal}_predicted"]) for goal in (across, up))
        traces.append(points(x, y, name, marker, text=hover, hoverinfo="x+y+text", customdata=part.index.tolist()))
    best, today, chosen = advice.best_run, advice.today, advice.recommendation
    if best and across in best.measured and up in best.measured:
        marker = {"symbol": "diamond", "size": 10, "color": INK}
        traces.append(points([best.measured[across]], [best.measured[up]], "best run, measured", marker))
    if today:
        x, y = (numbers([today.predictions[goal].mean]) for goal in (across, up))
        traces.append(points(x, y, "today", {"symbol": "square", "size": 10, "color": "#2f8f5b"}))
    if chosen:
        traces.append(star(chosen.predictions[across].mean, chosen.predictions[up].mean, "recommended"))
    x, y = (axis(label(goal, model.units[goal])) for goal in (across, up))
    return figure(traces, x, y, 390, **LEGEND)


def picked(x: float, y: float) -> Figure:
    """A ring around a point of `trade_off`."""
    ring = {"symbol": "circle-open", "size": 17, "color": ORANGE, "line": {"width": 2}}
    return points(numbers([x]), numbers([y]), "picked", ring, hoverinfo="skip")
