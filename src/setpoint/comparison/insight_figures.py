"""Figures that describe the runs: SHAP values and correlations."""

from itertools import product

import numpy as np

from setpoint._support.names import rounded
from setpoint.comparison.insight import Correlations, Explanation
from setpoint.reporting.plotting import BLUE, INK, ORANGE, Figure, axis, figure, numbers, points, text
from setpoint.reporting.wording import label

_MOST_PAIRED, _MOST_POINTS, _MOST_WRITTEN = 8, 400, 14
_DIVERGING = [[0, BLUE], [0.5, "#f5f7f9"], [1, ORANGE]]


def shap_swarm(found: Explanation, unit: str) -> Figure:
    """A dot for each run and feature, over a bar of the feature's mean absolute value."""
    runs, features = found.effects.shape
    places, sizes = np.arange(features)[::-1], np.abs(found.effects).mean(axis=0)
    ranks = np.argsort(np.argsort(found.effects, axis=0, kind="stable"), axis=0)
    heights = places + 0.5 * ((ranks * 0.618) % 1 - 0.5)
    shades = (found.values - found.values.min(axis=0)) / np.ptp(found.values, axis=0).clip(1e-300)
    scale = {
        "tickvals": [0, 1],
        "ticktext": ["low", "high"],
        "thickness": 8,
        "title": {"text": "value"},
        "outlinewidth": 0,
    }
    marker = {"color": numbers(shades.ravel()), "colorscale": [[0, BLUE], [1, ORANGE]], "colorbar": scale, "cmin": 0}
    marker |= {"cmax": 1, "size": 6 if runs < 80 else 4, "opacity": 0.8}
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": numbers(sizes),
        "y": places.tolist(),
        "marker": {"color": "#dde2e7"},
    }
    dots = points(numbers(found.effects.ravel()), numbers(heights.ravel()), "", marker, hoverinfo="x")
    names = [
        f"{text(name, 44)}  {rounded(float(size), float(size))} " for name, size in zip(found.names, sizes, strict=True)
    ]
    y = axis("", showgrid=False, tickvals=places.tolist(), ticktext=names)
    x = axis(label("SHAP value", unit), zeroline=True, zerolinecolor="#c5ccd3")
    return figure([bars | {"hoverinfo": "x"}, dots], x, y, 90 + 26 * features)


def _stars(p: float) -> str:
    return "*" * int(sum(p < level for level in (0.05, 0.01, 0.001)))


def heatmap(found: Correlations) -> Figure:
    size = len(found.names)
    cells = {
        "type": "heatmap",
        "z": numbers(found.pearson.round(2) + 0.0),
        "zmin": -1,
        "zmax": 1,
        "colorscale": _DIVERGING,
    }
    cells |= {"xgap": 1, "ygap": 1, "colorbar": {"thickness": 10, "outlinewidth": 0}, "hoverinfo": "z"}
    cells |= {"texttemplate": "%{z:.2f}"} if size <= _MOST_WRITTEN else {}
    ticks = {"tickvals": list(range(size)), "ticktext": [text(name, 24) for name in found.names], "showgrid": False}
    height = 180 + size * (36 if size <= _MOST_WRITTEN else 16)
    return figure([cells], axis("", tickangle=-45, **ticks), axis("", autorange="reversed", **ticks), height)


def pair_plot(found: Correlations) -> Figure:
    """Scatter below the diagonal, histograms on it, and above it each correlation with its significance.

    Of many columns, it takes the responses and the inputs most correlated with them.
    """
    responses = np.arange(len(found.names))[-found.responses :][: _MOST_PAIRED // 2]
    strength = np.nan_to_num(np.abs(found.pearson[: -found.responses, responses])).max(axis=1, initial=0)
    shown = [*np.sort(np.argsort(-strength, kind="stable")[: _MOST_PAIRED - len(responses)]), *responses]
    values, size = found.values[:: len(found.values) // _MOST_POINTS + 1], len(shown)
    traces: list[Figure] = []
    layout, notes = {}, []
    for (i, a), (j, b) in product(enumerate(shown), repeat=2):
        across, up = [j / size + 0.006, (j + 1) / size - 0.006], [1 - (i + 1) / size + 0.008, 1 - i / size - 0.008]
        if j > i:
            words = "" if np.isnan(r := found.pearson[a, b]) else f"{round(r, 2) + 0.0:.2f}{_stars(found.p[a, b])}"
            place = {"x": np.mean(across), "y": np.mean(up), "xref": "paper", "yref": "paper", "xanchor": "center"}
            notes.append(place | {"text": words, "showarrow": False, "yanchor": "middle", "font": {"color": INK}})
            continue
        n = str(len(traces) + 1) if traces else ""
        style = {"nticks": 4, "tickfont": {"size": 10}, "showgrid": False}
        x_title, y_title = text(found.names[b], 18) * (i == size - 1), text(found.names[a], 16) * (j == 0)
        layout[f"xaxis{n}"] = axis("", domain=across, anchor=f"y{n}", showticklabels=i == size - 1, **style)
        layout[f"yaxis{n}"] = axis("", domain=up, anchor=f"x{n}", showticklabels=j == 0 < i, **style)
        layout[f"xaxis{n}"]["title"], layout[f"yaxis{n}"]["title"] = (
            {"text": t, "font": {"size": 11}} for t in (x_title, y_title)
        )
        on = {"xaxis": f"x{n}", "yaxis": f"y{n}"}
        if i == j:
            traces.append({"type": "histogram", "x": numbers(values[:, a]), "marker": {"color": "#a9c6e0"}, **on})
        else:
            marker = {"color": BLUE, "size": 4, "opacity": 0.7}
            traces.append(points(numbers(values[:, b]), numbers(values[:, a]), "", marker, hoverinfo="x+y", **on))
    return figure(
        traces, layout.pop("xaxis"), layout.pop("yaxis"), 70 + 115 * size, annotations=notes, bargap=0.05, **layout
    )
