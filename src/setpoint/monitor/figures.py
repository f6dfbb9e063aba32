"""Figures of a monitor."""

import numpy as np

from setpoint.monitor.cuts import Cuts
from setpoint.monitor.validating import Validated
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
from setpoint.reporting.wording import label


def _title(cuts: Cuts, k: int) -> str:
    return label(cuts.responses[k], cuts.unit(cuts.responses[k]))


def wear_curve(found: Validated, k: int, tool: int) -> Figure:
    """All tools share one vertical scale."""
    cuts, rows = found.cuts, np.flatnonzero(found.cuts.service.tool == tool)
    rows = rows[thinned(10 * len(rows))]
    x, y, low, high = numbers(cuts.service.age[rows]), cuts.y[rows, k], found.low[rows, k], found.high[rows, k]
    edge = {"x": x, "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    marker = {"color": np.where((y < low) | (y > high), ORANGE, INK).tolist(), "size": 5}
    traces = [
        {**edge, "y": numbers(low)},
        {**edge, "y": numbers(high), "fill": "tonexty", "fillcolor": BAND},
        line(x, numbers(found.scores[found.chosen].held_out[rows, k]), "", BLUE, hoverinfo="x+y"),
        points(x, numbers(y), "", marker, hoverinfo="x+y"),
    ]
    least, most = (pick(np.array([cuts.y, found.low, found.high])[:, :, k]) for pick in (np.nanmin, np.nanmax))
    limit = found.monitor.responses[cuts.responses[k]].limit
    shapes = [
        {
            "type": "line",
            "xref": "paper",
            "x0": 0,
            "x1": 1,
            "y0": limit,
            "y1": limit,
            "line": {"color": ORANGE, "dash": "dot", "width": 1},
        }
    ]
    up = axis(_title(cuts, k), range=numbers(np.array([least, most]) + 0.04 * (most - least) * np.array([-1, 1])))
    return figure(traces, axis(cuts.columns.time or "cut"), up, 200, shapes=shapes * (limit is not None))


def error_by_tool(found: Validated, k: int, errors: dict[str, dict[str, float]]) -> Figure:
    traces = []
    for place, (model, by_tool) in enumerate(reversed(errors.items())):
        marker = {"color": ORANGE if model == found.chosen else BLUE, "size": 8, "opacity": 0.6}
        names = [text(name) for name in by_tool]
        traces.append(
            points(numbers(list(by_tool.values())), [place] * len(names), "", marker, text=names, hoverinfo="x+text")
        )
    up = axis(
        "",
        tickvals=list(range(len(errors))),
        ticktext=[f"{name} " for name in reversed(errors)],
        range=[-0.6, len(errors) - 0.4],
    )
    across = axis(label("MAE of each tool", found.cuts.unit(found.cuts.responses[k])), rangemode="tozero")
    return figure(traces, across, up, 70 + 30 * len(errors))


def task_pair(cuts: Cuts, a: int, b: int) -> Figure:
    shown = thinned(len(cuts.y))
    marker = {
        "color": [PALETTE[tool % len(PALETTE)] for tool in cuts.service.tool[shown].tolist()],
        "size": 6,
        "opacity": 0.8,
    }
    dots = points(numbers(cuts.y[shown, a]), numbers(cuts.y[shown, b]), "", marker, hoverinfo="x+y")
    return figure([dots], axis(_title(cuts, a)), axis(_title(cuts, b)), 280)
