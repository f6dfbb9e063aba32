"""Overlaid contours: where each limit is crossed, where all are surely met, the window and the runs."""

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix
from setpoint._support.names import plain, split_unit
from setpoint.objectives.goals import within
from setpoint.reporting.effects import Sweep
from setpoint.reporting.factor_axes import factor_axis
from setpoint.reporting.plotting import (
    GREY,
    INK,
    LEGEND,
    PALETTE,
    Figure,
    axis,
    figure,
    guide,
    line,
    numbers,
    points,
    star,
    text,
    thinned,
)
from setpoint.window.analysis import Toleranced

_GREEN, _PALE_GREEN, _CLEAR = "#2f8f5b", "rgba(47,143,91,0.22)", "rgba(0,0,0,0)"
_COLOURS = [colour for colour in PALETTE if colour != _GREEN]
_MARGIN = 0.04  # of each range, so that the runs at its ends are drawn whole
_RUN = {"symbol": "circle", "size": 7, "color": GREY, "line": {"color": "#fff", "width": 1}}
_MISSED = {"symbol": "x", "size": 10, "color": "#b3261e", "line": {"color": "#fff", "width": 1}}


def overlay(found: Toleranced, sweep: Sweep, chance: Matrix) -> Figure:
    """With one factor, the chance along it instead."""
    starred, risk = next(iter(found.risks.items()))
    model, through = found.fit.model, risk.candidate.coded
    axes = [
        factor_axis(model.space.axes[j], v, _MARGIN) | {"showgrid": False}
        for j, v in zip(sweep.factors, sweep.values, strict=True)
    ]
    ends = [[found.ranges.low[j], found.ranges.high[j]] for j in sweep.factors] if found.ranges else []
    chance = np.where(sweep.allowed, chance, 0)
    if len(axes) == 1:
        x = numbers(sweep.values[0])
        traces = [guide([x[0], x[-1]], [found.probability] * 2), line(x, numbers(chance), "", _GREEN, hoverinfo="x+y")]
        shapes = [
            {"type": "rect", "x0": a, "x1": b, "y0": 0, "y1": 1, "fillcolor": _PALE_GREEN, "line": {"width": 0}}
            for a, b in ends
        ]
        traces = [trace | {"showlegend": False} for trace in traces]
        place = through[sweep.factors[0]]
        traces += [*_runs(found, sweep), star(place, 1 - risk.bad_share, starred)]
        upward = axis("chance of meeting the limits", tickformat=".0%", range=[-_MARGIN, 1 + _MARGIN])
        return figure(traces, axes[0], upward, 320, shapes=shapes, **LEGEND)
    mesh = {"type": "contour", "x": numbers(sweep.values[0]), "y": numbers(sweep.values[1]), "showscale": False}
    odds = np.log(chance.clip(1e-6, 1 - 1e-6) / (1 - chance.clip(1e-6, 1 - 1e-6)))
    short = {
        "type": "constraint",
        "operation": "<",
        "value": float(np.log(found.probability / (1 - found.probability))),
    }
    hover = {"customdata": numbers(chance), "hovertemplate": "%{x:.4~g}, %{y:.4~g}: %{customdata:.1%}<extra></extra>"}
    traces = [
        mesh
        | hover
        | {
            "z": numbers(odds),
            "contours": short,
            "fillcolor": _PALE_GREEN,
            "line": {"color": _GREEN, "width": 1},
            "name": "sure enough",
        }
    ]
    for k, name in enumerate(risk.bad_shares):
        response, means = model.responses[name], np.where(sweep.allowed, sweep.mean[name], np.nan)
        for sign, limit, dash in (("≥", response.at_least, "solid"), ("≤", response.at_most, "dash")):
            if limit is not None and np.any(means < limit) and np.any(means > limit):
                crossing = {
                    "contours": {"type": "constraint", "operation": "=", "value": limit},
                    "hoverinfo": "skip",
                    "connectgaps": False,
                }
                style = {"line": {"color": _COLOURS[k % len(_COLOURS)], "width": 2, "dash": dash}, "fillcolor": _CLEAR}
                traces.append(
                    mesh
                    | crossing
                    | style
                    | {"z": numbers(means), "name": f"{text(split_unit(name)[0], 18)} {sign} {plain(limit)}"}
                )
    if ends:
        (left, right), (bottom, top) = ends
        traces.append(
            line(
                numbers([left, right, right, left, left]),
                numbers([bottom, bottom, top, top, bottom]),
                "window",
                INK,
                hoverinfo="x+y",
                zorder=2,
                cliponaxis=False,
            )
        )
    across, up = through[list(sweep.factors)]
    traces += [*_runs(found, sweep), star(across, up, starred)]
    return figure(traces, axes[0], axes[1], 370, **LEGEND)


def _runs(found: Toleranced, sweep: Sweep) -> list[Figure]:
    """Return the runs that lie within the plot. With one factor they stand on its axis."""
    places = found.fit.data.x[:, list(sweep.factors)]
    lowest, highest = np.array([(values[0], values[-1]) for values in sweep.values]).T
    is_shown = np.all((lowest <= places) & (places <= highest), axis=1)
    missed = _missed_a_limit(found)
    traces = []
    for name, rows, marker in (("run", ~missed, _RUN), ("run that missed a limit", missed, _MISSED)):
        shown = places[rows & is_shown]
        shown = shown[thinned(len(shown))]
        if len(shown):
            up = shown[:, 1] if len(sweep.factors) > 1 else np.zeros(len(shown))
            traces.append(points(numbers(shown[:, 0]), numbers(up), name, marker, cliponaxis=False, zorder=2))
    return traces


def _missed_a_limit(found: Toleranced) -> Mask:
    """Return which runs were out of spec. Those that the models set aside as outliers count too."""
    model, data = found.fit.model, found.fit.data
    missed = np.zeros(len(data.x), dtype=bool)
    for name, values in (data.y | model.computed(data.x)).items():
        missed |= ~np.isnan(values) & ~within(model.responses[name], values)
    return missed
