"""Overlaid contours: where each limit is crossed, where all are surely met, and the window."""

import numpy as np

from setpoint.advice import Sweep, Toleranced
from setpoint.arrays import Matrix
from setpoint.names import plain, split_unit
from setpoint.report.factor_axes import factor_axis
from setpoint.report.plotting import INK, LEGEND, PALETTE, Figure, axis, figure, guide, line, numbers, star, text

_GREEN, _PALE_GREEN, _CLEAR = "#2f8f5b", "rgba(47,143,91,0.22)", "rgba(0,0,0,0)"
_COLOURS = [colour for colour in PALETTE if colour != _GREEN]


def overlay(found: Toleranced, sweep: Sweep, chance: Matrix) -> Figure:
    """With one factor, the chance along it instead."""
    model, through = found.fit.model, next(iter(found.risks.values())).candidate.coded
    axes = [
        factor_axis(model.space.axes[j], v, 0) | {"showgrid": False}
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
        return figure(
            traces, axes[0], axis("chance of meeting the limits", tickformat=".0%", range=[0, 1.02]), 320, shapes=shapes
        )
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
    for k, name in enumerate(next(iter(found.risks.values())).bad_shares):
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
    traces.append(star(*through[list(sweep.factors)]) | {"showlegend": False})
    return figure(traces, axes[0], axes[1], 370, **LEGEND)
