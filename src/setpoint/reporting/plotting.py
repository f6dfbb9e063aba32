"""The pieces that every Plotly figure shares. Figures are plain dictionaries, which need no Plotly import."""

import html
import math
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Vector

Figure = dict[str, Any]
"""A Plotly figure, or any part of one."""

BLUE = "#1f6fb2"  # predictions
ORANGE = "#d9541e"  # what stands out: the recommended setting, or a run outside its interval
GREY = "#8b949e"  # guides, and what cannot be set
INK = "#1c2530"  # text and measurements
BAND = "rgba(31,111,178,0.16)"  # an interval
SHADE = "rgba(110,118,129,0.22)"  # what is untested
# The colours of several series in one figure.
PALETTE = (BLUE, "#2f8f5b", "#8e5bb5", "#c99a12", "#1fa8b8", "#c2477f", GREY, "#7a4f2b", "#7fb2e0", "#9bbb3a")
# The layout of a legend above the plot.
LEGEND: Figure = {"showlegend": True, "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02}}
# A figure draws at most this many points of one series.
MOST_POINTS = 3000

# Values that span more than this many decades are drawn on a log scale.
_DECADES_FOR_LOG = 3


def text(words: object, longest: int = 38) -> str:
    """Return a user's text cut short and escaped, so that Plotly sees neither tags nor templates in it."""
    words = str(words)
    words = words if len(words) <= longest else words[: longest - 1] + "…"
    return html.escape(words, quote=False).replace("%{", "%&#123;")


def numbers(values: Any) -> Any:
    """Return an array as nested lists, with seven digits and None for NaN, which keeps a page small."""
    values = np.asarray(values, dtype=float)
    if values.ndim > 1:
        return [numbers(row) for row in values]
    return [float(f"{value:.7g}") if math.isfinite(value) else None for value in values.tolist()]


def thinned(size: int) -> slice:
    """Return a slice that takes at most `MOST_POINTS` evenly spaced points from a series of this size."""
    return slice(None, None, size // MOST_POINTS + 1)


def axis(title: str, **options: Any) -> Figure:
    """Return an axis in our style. `options` are Plotly's."""
    style = {"automargin": True, "zeroline": False, "gridcolor": "#e9ecef", "linecolor": "#c5ccd3", "showline": True}
    return {"title": {"text": text(title), "standoff": 6}, "exponentformat": "SI", **style, **options}


def figure(traces: list[Figure], x: Figure, y: Figure, height: int, **layout: Any) -> Figure:
    """Return a figure in our style, of these traces and axes. `layout` holds further options of Plotly's."""
    style = {
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": INK},
        "margin": {"l": 56, "r": 12, "t": 10, "b": 44},
        "showlegend": False,
        "hovermode": "closest",
        "dragmode": False,
    }
    return {"data": traces, "layout": {"xaxis": x, "yaxis": y, "height": height, **style, **layout}}


def points(x: Any, y: Any, name: str, marker: Figure, **options: Any) -> Figure:
    """Return a trace of markers."""
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": name, "marker": marker, **options}


def line(x: Any, y: Any, name: str, colour: str, **options: Any) -> Figure:
    """Return a trace that is a line."""
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "name": name,
        "line": {"color": colour, "width": 1.5},
        **options,
    }


def guide(x: list[float], y: list[float]) -> Figure:
    """Return a dotted line to judge points against."""
    return {"x": x, "y": y, "mode": "lines", "line": {"color": GREY, "dash": "dot"}, "hoverinfo": "skip"}


def star(x: float, y: float, name: str = "") -> Figure:
    """Return the star that marks the chosen setting."""
    marker = {"symbol": "star", "size": 15, "color": ORANGE, "line": {"color": "#fff", "width": 1}}
    return points(numbers([x]), numbers([y]), name, marker, cliponaxis=False, zorder=3)


def spans_decades(values: Vector) -> bool:
    """Return whether the values are positive and so spread out that they need a log scale."""
    return bool(np.nanmin(values) > 0 and np.log10(np.nanmax(values) / np.nanmin(values)) > _DECADES_FOR_LOG)
