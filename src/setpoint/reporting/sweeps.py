"""Figures of what happens as one or two factors move away from a setting."""

from collections.abc import Sequence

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
from setpoint.reporting.wording import name_with_unit
from setpoint.spec.axis import Axis

# This translucent grey covers the untested part of a contour map.
_VEIL = "rgba(90,98,108,0.42)"
# The share of an axis's range that is left free at each end.
_MARGIN = 0.04
# The heights of the figures, in pixels.
_CURVE_HEIGHT = 210
_MAP_HEIGHT = 320


def effect_curves(fit: Fit, sweeps: list[Sweep], name: str, through: Candidate) -> list[Figure]:
    """Return a figure of the response along each swept factor, all on one vertical scale.

    A star marks the setting `through`. There are no figures if the response has no value along any sweep.
    """
    ends = np.concatenate([[*sweep.low[name], *sweep.high[name]] for sweep in sweeps])
    if np.isnan(ends).all():
        return []
    scale: Figure = {}
    if name in fit.data.y and spans_decades(fit.data.y[name]) and np.nanmin(ends) > 0:
        ends = np.log10(ends)
        scale = {"type": "log", "dtick": 1}
    y_axis = axis(name_with_unit(name, fit.model.units[name]), range=_padded(np.nanmin(ends), np.nanmax(ends)), **scale)
    return [_effect(fit, sweep, name, through, y_axis) for sweep in sweeps]


def _padded(low: float, high: float) -> list[float]:
    margin = _MARGIN * (high - low) or 1
    return numbers([low - margin, high + margin])


def _effect(fit: Fit, sweep: Sweep, name: str, through: Candidate, y_axis: Figure) -> Figure:
    (j,) = sweep.factors
    (values,) = sweep.values
    factor = fit.model.space.axes[j]
    x = numbers(values)
    x_axis = factor_axis(factor, values)
    if factor.labels:
        traces = _points_with_bars(x, sweep, name)
        shapes = []
        x_axis["tickvals"] = x
        x_axis["ticktext"] = [text(factor.show(value), longest=14) for value in values]
        x_axis["range"] = [x[0] - 0.5, x[-1] + 0.5]
    else:
        traces = _curve_with_band(x, sweep, name)
        shapes = [_shaded(start, stop) for start, stop in _untested(values, fit.data.x[:, j])]
    if factor.role != "noise":
        traces.append(star(through.coded[j], through.predictions[name].mean))
    return figure(traces, x_axis, y_axis, _CURVE_HEIGHT, shapes=shapes)


def _points_with_bars(x: list[float], sweep: Sweep, name: str) -> list[Figure]:
    mean = sweep.mean[name]
    bars = {
        "array": numbers(sweep.high[name] - mean),
        "arrayminus": numbers(mean - sweep.low[name]),
        "color": "#9cc0df",
        "width": 0,
        "thickness": 4,
    }
    marker = {"color": np.where(sweep.outside, GREY, BLUE).tolist(), "size": 9}
    return [points(x, numbers(mean), "", marker, error_y=bars, hoverinfo="y")]


def _curve_with_band(x: list[float], sweep: Sweep, name: str) -> list[Figure]:
    edge = {"x": x, "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    lower = edge | {"y": numbers(sweep.low[name])}
    upper = edge | {"y": numbers(sweep.high[name]), "fill": "tonexty", "fillcolor": BAND}
    curve = {"x": x, "y": numbers(sweep.mean[name]), "mode": "lines", "line": {"color": BLUE}, "hoverinfo": "x+y"}
    return [lower, upper, curve]


def _untested(values: Vector, tested: Vector) -> list[list[float]]:
    """Return the start and the end of each stretch of the values that lies beyond the tested ones."""
    stretches = [(values[0], np.nanmin(tested)), (np.nanmax(tested), values[-1])]
    return [numbers([start, stop]) for start, stop in stretches if start < stop]


def _shaded(start: float, stop: float) -> Figure:
    box = {"type": "rect", "x0": start, "x1": stop, "yref": "paper", "y0": 0, "y1": 1}
    return {**box, "fillcolor": SHADE, "line": {"width": 0}}


def contour(fit: Fit, sweep: Sweep, name: str, through: Candidate) -> Figure:
    """Return a contour map of the response over two swept factors, with a star at the setting."""
    across, up = sweep.factors
    axes = fit.model.space.axes
    heights = np.where(sweep.allowed, sweep.mean[name], np.nan)
    drawn = contour_map(sweep.values, heights, sweep.outside, fit.data.x[:, [across, up]], [axes[across], axes[up]])
    drawn["data"].append(star(through.coded[across], through.coded[up]))
    return drawn


def contour_map(values: Sequence[Vector], heights: Matrix, outside: Mask, runs: Matrix, factors: list[Axis]) -> Figure:
    """Return a contour map over two factors, with a dot for each run.

    It is blank where a height is NaN, and veiled outside the tested region.
    """
    x_values, y_values = values
    x_factor, y_factor = factors
    mesh: Figure = {"x": numbers(x_values), "y": numbers(y_values), "showscale": False}
    surface = mesh | {
        "type": "contour",
        "z": numbers(heights),
        "connectgaps": False,
        "hoverinfo": "x+y+z",
        "colorscale": [[0, "#f3f8fc"], [0.5, "#a9cdea"], [1, "#4f97d1"]],
        "contours": {"showlabels": True, "labelfont": {"size": 10, "color": INK}, "labelformat": ".4~g"},
        "ncontours": 10,
        "line": {"width": 0.6, "color": "#2b5d88"},
    }
    is_veiled = np.logical_and(outside, ~np.isnan(heights))
    veil = mesh | {
        "type": "heatmap",
        "z": numbers(np.where(is_veiled, 1, np.nan)),
        "colorscale": [[0, _VEIL], [1, _VEIL]],
        "hoverinfo": "skip",
        "zorder": 1,
    }
    runs = np.unique(runs, axis=0)
    runs = runs[thinned(10 * len(runs))]  # a tenth of the usual number of points, so that the map shows through
    dots = points(numbers(runs[:, 0]), numbers(runs[:, 1]), "", {"color": INK, "size": 4}, hoverinfo="skip", zorder=2)
    x_axis = factor_axis(x_factor, x_values, margin=_MARGIN) | {"showgrid": False}
    y_axis = factor_axis(y_factor, y_values, margin=_MARGIN) | {"showgrid": False}
    return figure([surface, veil, dots], x_axis, y_axis, _MAP_HEIGHT)
