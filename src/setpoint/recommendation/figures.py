"""Figures of validation, importance and trade-offs."""

from typing import TYPE_CHECKING

import numpy as np

from setpoint._numerics.arrays import Indices, Vector
from setpoint._support.names import plain, split_unit
from setpoint.fitting.fit import Fit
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
from setpoint.reporting.wording import name_with_unit

if TYPE_CHECKING:
    from setpoint.recommendation.result import Result

# The importance of at most this many factors is drawn.
_MOST_BARS = 15
# With more runs than this, the runs are drawn without error bars.
_MOST_ERROR_BARS = 60
# From this many runs on, the markers are smaller.
_MANY_RUNS = 200


def predicted_against_measured(fit: Fit, response: str) -> Figure:
    """Return each run's held-out prediction against its result. Runs outside their interval are orange."""
    held_out = fit.held_out[response]
    shown = thinned(len(held_out.rows))
    rows = held_out.rows[shown]
    measured = fit.data.y[response][rows]
    predicted = held_out.predicted[shown]
    low = held_out.low[shown]
    high = held_out.high[shown]

    colours = np.where((measured < low) | (measured > high), ORANGE, BLUE).tolist()
    marker = {"color": colours, "size": 7 if len(rows) < _MANY_RUNS else 4, "opacity": 0.8}
    hover = [f"row {number}" for number in fit.data.table.row_numbers(rows)]
    runs = points(numbers(measured), numbers(predicted), "", marker, text=hover, hoverinfo="x+y+text")
    if len(rows) <= _MOST_ERROR_BARS:
        bars = {"array": numbers(high - predicted), "arrayminus": numbers(predicted - low)}
        runs["error_y"] = {**bars, "color": "rgba(31,111,178,0.25)", "width": 0, "thickness": 1.5}

    ends = numbers([min(measured.min(), predicted.min()), max(measured.max(), predicted.max())])
    unit = fit.model.units[response]
    scale = {"type": "log", "dtick": 1} if spans_decades(measured) else {}
    x_axis = axis(name_with_unit("measured", unit), **scale)
    y_axis = axis(name_with_unit("predicted", unit), **scale)
    return figure([guide(ends, ends), runs], x_axis, y_axis, height=270)


def importance_bars(fit: Fit, response: str, importances: Vector) -> Figure:
    """Return a bar for each of the factors that matter most. Those that cannot be set are grey."""
    order = np.argsort(importances, kind="stable")[-_MOST_BARS:]
    factors = [fit.model.space.axes[column] for column in order]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": numbers(importances[order]),
        "marker": {"color": [BLUE if factor.role == "set" else GREY for factor in factors]},
        "hoverinfo": "x",
    }
    names = [text(split_unit(factor.name)[0], longest=22) + " " for factor in factors]
    x_axis = axis(name_with_unit("typical effect", fit.model.units[response]), rangemode="tozero")
    y_axis = axis("", showgrid=False, tickvals=list(range(len(factors))), ticktext=names)
    return figure([bars], x_axis, y_axis, height=70 + 24 * len(factors))


def pareto_plot(result: "Result", across: str, up: str) -> Figure:
    """Return the Pareto set in two of its goals, with the best run, today's setting and the recommendation.

    The `customdata` of each point is its position in the Pareto set.
    """
    front = result.pareto_set.points
    shown = np.arange(len(front))[thinned(len(front))]
    is_outside = front.extrapolates[shown]
    traces = []
    for name, positions, marker in (
        ("extrapolated", shown[is_outside], {"color": GREY, "symbol": "circle-open", "size": 7}),
        ("tested region", shown[~is_outside], {"color": BLUE, "size": 7, "opacity": 0.8}),
    ):
        x = numbers(front.mean[across][positions])
        y = numbers(front.mean[up][positions])
        hover = _settings_on_hover(result, positions)
        traces.append(points(x, y, name, marker, text=hover, hoverinfo="x+y+text", customdata=positions.tolist()))

    measured = result.best_run.measured if result.best_run else {}
    if across in measured and up in measured:
        diamond = {"symbol": "diamond", "size": 10, "color": INK}
        traces.append(points([measured[across]], [measured[up]], "best run, measured", diamond))
    if today := result.today:
        x = numbers([today.predictions[across].mean])
        y = numbers([today.predictions[up].mean])
        traces.append(points(x, y, "today", {"symbol": "square", "size": 10, "color": "#2f8f5b"}))
    if chosen := result.recommendation:
        traces.append(star(chosen.predictions[across].mean, chosen.predictions[up].mean, "recommended"))
    units = result.model.units
    x_axis = axis(name_with_unit(across, units[across]))
    y_axis = axis(name_with_unit(up, units[up]))
    return figure(traces, x_axis, y_axis, height=390, **LEGEND)


def _settings_on_hover(result: "Result", positions: Indices) -> list[str]:
    space = result.model.space
    settings = result.pareto_set.points.settings
    lines: list[list[str]] = [[] for _ in positions]
    for column in space.where("set"):
        factor = space.axes[column]
        values = factor.column(settings[:, column])[positions]
        for lines_of_point, value in zip(lines, values.tolist(), strict=True):
            lines_of_point.append(text(f"{factor.name}: {plain(value)}", longest=60))
    return ["<br>".join(lines_of_point) for lines_of_point in lines]


def picked(x: float, y: float) -> Figure:
    """Return a ring around a point of `pareto_plot`."""
    ring = {"symbol": "circle-open", "size": 17, "color": ORANGE, "line": {"width": 2}}
    return points(numbers([x]), numbers([y]), "picked", ring, hoverinfo="skip")
