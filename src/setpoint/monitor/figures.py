"""Figures of a fitted monitor."""

from typing import TYPE_CHECKING

import numpy as np

from setpoint.monitor.cuts import Cuts
from setpoint.reporting.plotting import (
    BAND,
    BLUE,
    INK,
    ORANGE,
    PALETTE,
    Figure,
    axis,
    figure,
    line,
    numbers,
    points,
    text,
    thinned,
)
from setpoint.reporting.wording import name_with_unit

if TYPE_CHECKING:
    from setpoint.monitor.result import MonitorResult

# A page has a figure for every tool, so each gets this many times fewer points than other figures.
_TOOL_THINNING = 10

# An axis reaches beyond the data by this share of their range.
_AXIS_MARGIN = 0.04

# Each model's row of dots is this high.
_ROW_PIXELS = 30

# The axis below those rows, with the margins, is this high.
_AXIS_PIXELS = 70


def response_title(cuts: Cuts, response: str) -> str:
    """Return a response's name with its unit."""
    return name_with_unit(response, cuts.unit(response))


def tool_figure(result: "MonitorResult", column: int, tool: int) -> Figure:
    """Draw one response along one tool's life: held-out estimates, their intervals, measured values and any limit."""
    cuts = result.cuts
    name = cuts.responses[column]
    rows = np.flatnonzero(cuts.history.tool == tool)
    rows = rows[thinned(_TOOL_THINNING * len(rows))]
    ages = numbers(cuts.history.age[rows])
    y = cuts.y[rows, column]
    low = result.low[rows, column]
    high = result.high[rows, column]

    edge = {"x": ages, "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    marker = {"color": np.where((y < low) | (y > high), ORANGE, INK).tolist(), "size": 5}
    traces = [
        {**edge, "y": numbers(low)},
        {**edge, "y": numbers(high), "fill": "tonexty", "fillcolor": BAND},
        line(ages, numbers(result.estimates[rows, column]), "", BLUE, hoverinfo="x+y"),
        points(ages, numbers(y), "", marker, hoverinfo="x+y"),
    ]
    limit = result.monitor.fitted.responses[name].limit
    shapes = [] if limit is None else [_limit_line(limit)]
    y_axis = axis(response_title(cuts, name), range=_range_for_all_tools(result, column))
    return figure(traces, axis(cuts.columns.time or "cut"), y_axis, height=200, shapes=shapes)


def error_by_tool_figure(result: "MonitorResult", response: str) -> Figure:
    """Draw a row of dots for each model, the best at the top, with a dot for each tool's error."""
    worst_first = list(reversed(result.scores[response].values()))
    traces = []
    for height, score in enumerate(worst_first):
        is_kept = score.model == result.monitor.fitted.model
        marker = {"color": ORANGE if is_kept else BLUE, "size": 8, "opacity": 0.6}
        tools = [text(name) for name in score.mae_by_tool]
        errors = numbers(list(score.mae_by_tool.values()))
        traces.append(points(errors, [height] * len(tools), "", marker, text=tools, hoverinfo="x+text"))
    x_axis = axis(name_with_unit("MAE of each tool", result.cuts.unit(response)), rangemode="tozero")
    y_axis = axis(
        "",
        tickvals=list(range(len(worst_first))),
        ticktext=[f"{score.model} " for score in worst_first],
        range=[-0.6, len(worst_first) - 0.4],
    )
    return figure(traces, x_axis, y_axis, height=_AXIS_PIXELS + _ROW_PIXELS * len(worst_first))


def response_pair_figure(cuts: Cuts, first: str, second: str) -> Figure:
    """Draw one measured response against another, with a colour for each tool."""
    shown = thinned(len(cuts.y))
    colours = [PALETTE[tool % len(PALETTE)] for tool in cuts.history.tool[shown].tolist()]
    x = numbers(cuts.y[shown, cuts.responses.index(first)])
    y = numbers(cuts.y[shown, cuts.responses.index(second)])
    dots = points(x, y, "", {"color": colours, "size": 6, "opacity": 0.8}, hoverinfo="x+y")
    return figure([dots], axis(response_title(cuts, first)), axis(response_title(cuts, second)), height=280)


def _range_for_all_tools(result: "MonitorResult", column: int) -> list[float]:
    values = np.concatenate([result.cuts.y[:, column], result.low[:, column], result.high[:, column]])
    least, most = np.nanmin(values), np.nanmax(values)
    margin = _AXIS_MARGIN * (most - least)
    return numbers([least - margin, most + margin])


def _limit_line(limit: float) -> Figure:
    style = {"color": ORANGE, "dash": "dot", "width": 1}
    return {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": limit, "y1": limit, "line": style}
