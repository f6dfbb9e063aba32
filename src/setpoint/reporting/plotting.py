"""The pieces that every Plotly figure shares. Figures are plain dictionaries, which need no Plotly import."""

import html
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Vector

Figure = dict[str, Any]

BLUE, ORANGE, GREY, INK = "#1f6fb2", "#d9541e", "#8b949e", "#1c2530"
BAND, SHADE = "rgba(31,111,178,0.16)", "rgba(110,118,129,0.22)"
PALETTE = (BLUE, "#2f8f5b", "#8e5bb5", "#c99a12", "#1fa8b8", "#c2477f", GREY, "#7a4f2b", "#7fb2e0", "#9bbb3a")
LEGEND: Figure = {"showlegend": True, "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02}}
MOST_POINTS = 3000


def text(words: object, longest: int = 38) -> str:
    """Users' text, in which Plotly must see neither tags nor templates."""
    words = str(words)
    words = words if len(words) <= longest else words[: longest - 1] + "…"
    return html.escape(words, quote=False).replace("%{", "%&#123;")


def numbers(values: Any) -> Any:
    """Nested lists with seven digits, and None for NaN."""
    values = np.asarray(values, dtype=float)
    if values.ndim > 1:
        return [numbers(row) for row in values]
    return [float(f"{value:.7g}") if value - value == 0 else None for value in values.tolist()]


def thinned(size: int) -> slice:
    return slice(None, None, size // MOST_POINTS + 1)


def axis(title: str, **options: Any) -> Figure:
    style = {"automargin": True, "zeroline": False, "gridcolor": "#e9ecef", "linecolor": "#c5ccd3", "showline": True}
    return {"title": {"text": text(title), "standoff": 6}, "exponentformat": "SI", **style, **options}


def figure(traces: list[Figure], x: Figure, y: Figure, height: int, **layout: Any) -> Figure:
    style = {
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": INK},
        "margin": {"l": 56, "r": 12, "t": 10, "b": 44},
        "showlegend": False,
        "hovermode": "closest",
        "dragmode": False,
    }
    return {"data": traces, "layout": {"xaxis": x, "yaxis": y, "height": height, **style, **layout}}


def points(x: Any, y: Any, name: str, marker: Figure, **options: Any) -> Figure:
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": name, "marker": marker, **options}


def line(x: Any, y: Any, name: str, colour: str, **options: Any) -> Figure:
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
    """A dotted line to judge points against."""
    return {"x": x, "y": y, "mode": "lines", "line": {"color": GREY, "dash": "dot"}, "hoverinfo": "skip"}


def star(x: float, y: float, name: str = "") -> Figure:
    marker = {"symbol": "star", "size": 15, "color": ORANGE, "line": {"color": "#fff", "width": 1}}
    return points(numbers([x]), numbers([y]), name, marker, cliponaxis=False, zorder=3)


_DECADES_FOR_LOG = 3


def spans_decades(values: Vector) -> bool:
    return bool(np.nanmin(values) > 0 and np.log10(np.nanmax(values) / np.nanmin(values)) > _DECADES_FOR_LOG)
