"""Slices through a window: where each limit is crossed, where all are surely met, the window itself and the runs."""

from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix
from setpoint._support.names import plain, split_unit
from setpoint.fitting.fit import Fit
from setpoint.objectives.drift import Drift
from setpoint.objectives.goals import meets_limits
from setpoint.reporting.document import Plot
from setpoint.reporting.effects import Sweep, sweep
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
from setpoint.window.ranges import Ranges
from setpoint.window.wording import first_place

if TYPE_CHECKING:
    from setpoint.window.result import Window

# A map is drawn for each pair among this many factors.
_MOST_FACTORS = 3
# A chance that is drawn is averaged over this many offsets of the drift.
_DRIFT_OFFSETS = 32
# This share of each range is left free at its ends, so that the runs there are drawn whole.
_MARGIN = 0.04
# Green marks where the chance of meeting the limits is high enough: the line, and the area.
_GREEN = "#2f8f5b"
_PALE_GREEN = "rgba(47,143,91,0.22)"
# Each response's limits are drawn in one of the other colours.
_LIMIT_COLOURS = [colour for colour in PALETTE if colour != _GREEN]
_RUN_MARKER = {"symbol": "circle", "size": 7, "color": GREY, "line": {"color": "#fff", "width": 1}}
_MISSED_MARKER = {"symbol": "x", "size": 10, "color": "#b3261e", "line": {"color": "#fff", "width": 1}}
# A chance is kept this far from 0 and 1, so that its log-odds are finite.
_LEAST_CHANCE = 1e-6


def slice_plots(window: "Window") -> list[Plot]:
    """Return a map for each pair of the narrowest factors or, if only one can move, the chance along it."""
    fit = window.fit
    space = fit.model.space
    if not window.risks or not space.movable:
        return []
    columns = sorted(_narrowest_first(window)[:_MOST_FACTORS])
    through = window.risks[first_place(window)].candidate.coded
    drift = Drift.of(space, _DRIFT_OFFSETS)

    plots = []
    for factors in combinations(columns, min(len(columns), 2)):
        swept = sweep(fit, through, factors, topped_up=True)
        chance = np.exp(window.objective.log_chance(swept.settings, drift)).reshape(swept.allowed.shape)
        chance = np.where(swept.allowed, chance, 0)
        draw = _chance_curve if len(factors) == 1 else _overlaid_contours
        names = " and ".join(space.names[column] for column in factors)
        plots.append(Plot(f"window of {names}", draw(window, swept, chance)))
    return plots


def _narrowest_first(window: "Window") -> list[int]:
    """Return the factors that can move by themselves, in order of the share of the tested range that is left."""
    space = window.fit.model.space
    if window.box is None:
        return space.movable
    widths = space.to_scale(window.box.high) - space.to_scale(window.box.low)
    runs = space.to_scale(window.fit.data.x)

    def share_left(column: int) -> float:
        tested_width = np.nanmax(runs[:, column]) - np.nanmin(runs[:, column])
        return widths[column] / (tested_width or 1)

    return sorted(space.movable, key=share_left)


def _chance_curve(window: "Window", swept: Sweep, chance: Matrix) -> Figure:
    (column,) = swept.factors
    place = first_place(window)
    risk = window.risks[place]
    x = numbers(swept.values[0])
    wanted = guide([x[0], x[-1]], [window.probability, window.probability]) | {"showlegend": False}
    curve = line(x, numbers(chance), "", _GREEN, hoverinfo="x+y", showlegend=False)
    traces = [
        wanted,
        curve,
        *_run_markers(window.fit, swept),
        star(risk.candidate.coded[column], 1 - risk.bad_share, place),
    ]
    shapes = []
    if window.box:
        extent = {"x0": window.box.low[column], "x1": window.box.high[column], "y0": 0, "y1": 1}
        shapes.append({"type": "rect", **extent, "fillcolor": _PALE_GREEN, "line": {"width": 0}})
    (across,) = _factor_axes(window.fit, swept)
    up = axis("chance of meeting the limits", tickformat=".0%", range=[-_MARGIN, 1 + _MARGIN])
    return figure(traces, across, up, height=320, shapes=shapes, **LEGEND)


def _overlaid_contours(window: "Window", swept: Sweep, chance: Matrix) -> Figure:
    place = first_place(window)
    risk = window.risks[place]
    traces = [_sure_area(swept, chance, window.probability)]
    for number, name in enumerate(risk.bad_shares):
        traces += _limit_lines(window.fit, swept, name, _LIMIT_COLOURS[number % len(_LIMIT_COLOURS)])
    if window.box:
        traces.append(_outline(window.box, swept))
    traces += _run_markers(window.fit, swept)
    x, y = risk.candidate.coded[list(swept.factors)]
    traces.append(star(x, y, place))
    across, up = _factor_axes(window.fit, swept)
    return figure(traces, across, up, height=370, **LEGEND)


def _factor_axes(fit: Fit, swept: Sweep) -> list[Figure]:
    return [
        factor_axis(fit.model.space.axes[column], values, _MARGIN) | {"showgrid": False}
        for column, values in zip(swept.factors, swept.values, strict=True)
    ]


def _contour(swept: Sweep, **options: object) -> Figure:
    x, y = map(numbers, swept.values)
    return {"type": "contour", "x": x, "y": y, "showscale": False, **options}


def _sure_area(swept: Sweep, chance: Matrix, probability: float) -> Figure:
    """Return the area in which the chance is high enough. It is drawn from log-odds, which interpolate better."""
    clipped = chance.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
    wanted_log_odds = float(np.log(probability / (1 - probability)))
    return _contour(
        swept,
        customdata=numbers(chance),
        hovertemplate="%{x:.4~g}, %{y:.4~g}: %{customdata:.1%}<extra></extra>",
        z=numbers(np.log(clipped / (1 - clipped))),
        contours={"type": "constraint", "operation": "<", "value": wanted_log_odds},
        fillcolor=_PALE_GREEN,
        line={"color": _GREEN, "width": 1},
        name="sure enough",
    )


def _limit_lines(fit: Fit, swept: Sweep, name: str, colour: str) -> list[Figure]:
    """Return a line for each of the response's limits that its prediction crosses in this slice."""
    response = fit.model.responses[name]
    means = np.where(swept.allowed, swept.mean[name], np.nan)
    lines = []
    for sign, limit, dash in (("≥", response.at_least, "solid"), ("≤", response.at_most, "dash")):
        if limit is not None and np.any(means < limit) and np.any(means > limit):
            crossing = _contour(
                swept,
                contours={"type": "constraint", "operation": "=", "value": limit},
                hoverinfo="skip",
                connectgaps=False,
                line={"color": colour, "width": 2, "dash": dash},
                fillcolor="rgba(0,0,0,0)",
                z=numbers(means),
                name=f"{text(split_unit(name)[0], longest=18)} {sign} {plain(limit)}",
            )
            lines.append(crossing)
    return lines


def _outline(box: Ranges, swept: Sweep) -> Figure:
    left, bottom = box.low[list(swept.factors)]
    right, top = box.high[list(swept.factors)]
    x = numbers([left, right, right, left, left])
    y = numbers([bottom, bottom, top, top, bottom])
    return line(x, y, "window", INK, hoverinfo="x+y", zorder=2, cliponaxis=False)


def _run_markers(fit: Fit, swept: Sweep) -> list[Figure]:
    """Return the runs that lie within the plot. With one factor they stand on its axis."""
    coordinates = fit.data.x[:, list(swept.factors)]
    lowest = np.array([values[0] for values in swept.values])
    highest = np.array([values[-1] for values in swept.values])
    is_shown = np.all((lowest <= coordinates) & (coordinates <= highest), axis=1)
    missed = _missed_a_limit(fit)
    traces = []
    for name, is_of_kind, marker in (
        ("run", ~missed, _RUN_MARKER),
        ("run that missed a limit", missed, _MISSED_MARKER),
    ):
        shown = coordinates[is_of_kind & is_shown]
        shown = shown[thinned(len(shown))]
        if len(shown):
            up = shown[:, 1] if len(swept.factors) > 1 else np.zeros(len(shown))
            traces.append(points(numbers(shown[:, 0]), numbers(up), name, marker, cliponaxis=False, zorder=2))
    return traces


def _missed_a_limit(fit: Fit) -> Mask:
    """Return which runs were out of spec. Those that the models set aside as outliers count too."""
    missed = np.zeros(len(fit.data.x), dtype=bool)
    for name, values in (fit.data.y | fit.model.computed(fit.data.x)).items():
        missed |= ~np.isnan(values) & ~meets_limits(fit.model.responses[name], values)
    return missed
