"""Figures of what happens as one or two factors move away from a setting."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint.fitting.fit import Fit
from setpoint.objectives.candidates import Candidate
from setpoint.reporting.effects import Sweep
from setpoint.reporting.factor_axes import factor_axis
from setpoint.reporting.plotting import (
    BAND,
    BLUE,
    GREY,
    INK,
    SHADE,
    Figure,
    axis,
    figure,
    numbers,
    points,
    spans_decades,
    star,
    text,
    thinned,
)
from setpoint.reporting.wording import label
from setpoint.spec.axis import Axis


def effect_curves(fit: Fit, sweeps: list[Sweep], name: str, through: Candidate) -> list[Figure]:
    """One figure for each factor, all on one vertical scale."""
    values = np.concatenate([[*sweep.low[name], *sweep.high[name]] for sweep in sweeps])
    if np.isnan(values).all():
        return []
    log = name in fit.data.y and spans_decades(fit.data.y[name]) and np.nanmin(values) > 0
    low, high = np.nanmin(np.log10(values) if log else values), np.nanmax(np.log10(values) if log else values)
    scale = {"range": _padded(low, high), **({"type": "log", "dtick": 1} if log else {})}
    return [_effect(fit, sweep, name, through, axis(label(name, fit.model.units[name]), **scale)) for sweep in sweeps]


def _padded(low: float, high: float) -> list[float]:
    margin = 0.04 * (high - low) or 1
    return numbers([low - margin, high + margin])


def _effect(fit: Fit, sweep: Sweep, name: str, through: Candidate, y: Figure) -> Figure:
    (j,), (values,) = sweep.factors, sweep.values
    factor = fit.model.space.axes[j]
    mean, low, high = sweep.mean[name], sweep.low[name], sweep.high[name]
    x, at = numbers(values), factor_axis(factor, values)
    traces: list[Figure]
    shapes = []
    if factor.labels:
        bars = {"array": numbers(high - mean), "arrayminus": numbers(mean - low), "color": "#9cc0df", "width": 0}
        marker = {"color": np.where(sweep.outside, GREY, BLUE).tolist(), "size": 9}
        traces = [points(x, numbers(mean), "", marker, error_y={**bars, "thickness": 4}, hoverinfo="y")]
        at |= {
            "tickvals": x,
            "ticktext": [text(factor.show(v), 14) for v in values],
            "range": [x[0] - 0.5, x[-1] + 0.5],
        }
    else:
        edge = {"x": x, "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
        traces = [{**edge, "y": numbers(low)}, {**edge, "y": numbers(high), "fill": "tonexty", "fillcolor": BAND}]
        traces.append({"x": x, "y": numbers(mean), "mode": "lines", "line": {"color": BLUE}, "hoverinfo": "x+y"})
        shapes = [_band(start, stop) for start, stop in _untested(values, fit.data.x[:, j])]
    if factor.role != "noise":
        traces.append(star(through.coded[j], through.predictions[name].mean))
    return figure(traces, at, y, 210, shapes=shapes)


def _untested(values: Vector, tested: Vector) -> list[list[float]]:
    stretches = [(values[0], np.nanmin(tested)), (np.nanmax(tested), values[-1])]
    return [numbers(stretch) for stretch in stretches if stretch[0] < stretch[1]]


def _band(start: float, stop: float) -> Figure:
    box = {"type": "rect", "x0": start, "x1": stop, "yref": "paper", "y0": 0, "y1": 1}
    return {**box, "fillcolor": SHADE, "line": {"width": 0}}


def contour(fit: Fit, sweep: Sweep, name: str, through: Candidate) -> Figure:
    columns, axes = list(sweep.factors), fit.model.space.axes
    heights = np.where(sweep.allowed, sweep.mean[name], np.nan)
    drawn = contour_map(sweep.values, heights, sweep.outside, fit.data.x[:, columns], [axes[j] for j in columns])
    drawn["data"].append(star(through.coded[columns[0]], through.coded[columns[1]]))
    return drawn


def contour_map(values: Sequence[Vector], heights: Matrix, outside: Mask, runs: Matrix, factors: list[Axis]) -> Figure:
    """Blank where a height is NaN, and veiled outside the tested region."""
    x, y = map(numbers, values)
    mesh: dict[str, Any] = {"x": x, "y": y, "showscale": False}
    lines = {"showlabels": True, "labelfont": {"size": 10, "color": INK}, "labelformat": ".4~g"}
    surface = mesh | {"type": "contour", "z": numbers(heights), "connectgaps": False, "hoverinfo": "x+y+z"}
    surface |= {"colorscale": [[0, "#f3f8fc"], [0.5, "#a9cdea"], [1, "#4f97d1"]], "contours": lines, "ncontours": 10}
    surface["line"] = {"width": 0.6, "color": "#2b5d88"}
    veil = mesh | {"type": "heatmap", "z": numbers(np.where(np.logical_and(outside, ~np.isnan(heights)), 1, np.nan))}
    veil |= {"colorscale": [[end, "rgba(90,98,108,0.42)"] for end in (0, 1)], "hoverinfo": "skip", "zorder": 1}
    runs = np.unique(runs, axis=0)
    runs = runs[thinned(10 * len(runs))]
    dots = points(numbers(runs[:, 0]), numbers(runs[:, 1]), "", {"color": INK, "size": 4}, hoverinfo="skip", zorder=2)
    across, up = (factor_axis(f, v, 0.04) | {"showgrid": False} for f, v in zip(factors, values, strict=True))
    return figure([surface, veil, dots], across, up, 320)
