"""Figures that describe the runs: SHAP values and correlations."""

from itertools import product

import numpy as np

from setpoint._support.names import rounded
from setpoint.comparison.descriptions import Correlations, Explanation
from setpoint.reporting.plotting import BLUE, INK, ORANGE, Figure, axis, figure, numbers, points, text
from setpoint.reporting.wording import name_with_unit

_MOST_PAIRED = 8
"""The most columns in the pair plot."""

_MOST_POINTS = 400
"""The most runs that are drawn in each panel of the pair plot."""

_MOST_WRITTEN = 14
"""With up to this many columns, the heat map has its coefficients written in its cells."""

_GOLDEN_SECTION = 0.618
"""The fractional parts of its multiples scatter evenly between 0 and 1, which spreads the dots of a swarm."""

_MANY_DOTS = 80
"""From this many runs on, the dots of a swarm are drawn smaller."""

_PANEL_X_GAP = 0.006
"""The room left and right of each panel of the pair plot, as a share of the figure's width."""

_PANEL_Y_GAP = 0.008
"""The room above and below each panel, as a share of the figure's height."""

_STAR_LEVELS = (0.05, 0.01, 0.001)
"""A correlation gets a star for each of these that its p-value is below."""

_TINY = 1e-300
"""A floor for a divisor, which keeps it from being zero."""


def shap_swarm(explanation: Explanation, unit: str) -> Figure:
    """Return a dot for each run and feature, over a bar of the feature's mean absolute SHAP value."""
    runs, features = explanation.effects.shape
    y_positions = np.arange(features)[::-1]
    sizes = np.abs(explanation.effects).mean(axis=0)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": numbers(sizes),
        "y": y_positions.tolist(),
        "marker": {"color": "#dde2e7"},
        "hoverinfo": "x",
    }

    ranks = np.argsort(np.argsort(explanation.effects, axis=0, kind="stable"), axis=0)
    heights = y_positions + 0.5 * ((ranks * _GOLDEN_SECTION) % 1 - 0.5)  # so that neighbouring dots do not overlap
    values = explanation.values
    shades = (values - values.min(axis=0)) / np.ptp(values, axis=0).clip(_TINY)
    colour_bar = {
        "tickvals": [0, 1],
        "ticktext": ["low", "high"],
        "thickness": 8,
        "title": {"text": "value"},
        "outlinewidth": 0,
    }
    marker = {
        "color": numbers(shades.ravel()),
        "colorscale": [[0, BLUE], [1, ORANGE]],
        "colorbar": colour_bar,
        "cmin": 0,
        "cmax": 1,
        "size": 6 if runs < _MANY_DOTS else 4,
        "opacity": 0.8,
    }
    dots = points(numbers(explanation.effects.ravel()), numbers(heights.ravel()), "", marker, hoverinfo="x")

    titles = [
        f"{text(name, longest=44)}  {rounded(size, spread=size)} "
        for name, size in zip(explanation.names, sizes.tolist(), strict=True)
    ]
    x_axis = axis(name_with_unit("SHAP value", unit), zeroline=True, zerolinecolor="#c5ccd3")
    y_axis = axis("", showgrid=False, tickvals=y_positions.tolist(), ticktext=titles)
    return figure([bars, dots], x_axis, y_axis, height=90 + 26 * features)


def heatmap(correlations: Correlations) -> Figure:
    """Return the matrix of correlations, from blue at −1 to orange at 1."""
    size = len(correlations.names)
    cells = {
        "type": "heatmap",
        "z": numbers(correlations.pearson.round(2) + 0.0),  # adding zero turns −0 into 0
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[0, BLUE], [0.5, "#f5f7f9"], [1, ORANGE]],
        "xgap": 1,
        "ygap": 1,
        "colorbar": {"thickness": 10, "outlinewidth": 0},
        "hoverinfo": "z",
    }
    row_height = 16
    if size <= _MOST_WRITTEN:
        cells["texttemplate"] = "%{z:.2f}"
        row_height = 36
    titles = [text(name, longest=24) for name in correlations.names]
    ticks = {"tickvals": list(range(size)), "ticktext": titles, "showgrid": False}
    x_axis = axis("", tickangle=-45, **ticks)
    y_axis = axis("", autorange="reversed", **ticks)
    return figure([cells], x_axis, y_axis, height=180 + size * row_height)


def pair_plot(correlations: Correlations) -> Figure:
    """Return scatter plots below the diagonal, histograms on it, and above it each correlation with its stars."""
    shown = _paired_columns(correlations)
    size = len(shown)
    values = correlations.values[:: len(correlations.values) // _MOST_POINTS + 1]
    traces: list[Figure] = []
    axes = {}
    annotations = []
    for row, column in product(range(size), repeat=2):
        y_column = shown[row]
        x_column = shown[column]
        x_domain = [column / size + _PANEL_X_GAP, (column + 1) / size - _PANEL_X_GAP]
        y_domain = [1 - (row + 1) / size + _PANEL_Y_GAP, 1 - row / size - _PANEL_Y_GAP]
        if column > row:
            words = _coefficient_text(correlations.pearson[y_column, x_column], correlations.p[y_column, x_column])
            annotations.append(_annotation(words, np.mean(x_domain), np.mean(y_domain)))
            continue

        suffix = str(len(traces) + 1) if traces else ""  # Plotly names the axes x, x2, x3 and so on
        is_bottom = row == size - 1
        is_left = column == 0
        x_title = text(correlations.names[x_column], longest=18) if is_bottom else ""
        y_title = text(correlations.names[y_column], longest=16) if is_left else ""
        axes[f"xaxis{suffix}"] = _panel_axis(x_title, x_domain, f"y{suffix}", has_ticks=is_bottom)
        axes[f"yaxis{suffix}"] = _panel_axis(y_title, y_domain, f"x{suffix}", has_ticks=is_left and row > 0)
        x = numbers(values[:, x_column])
        if row == column:
            trace = {"type": "histogram", "x": x, "marker": {"color": "#a9c6e0"}}
        else:
            marker = {"color": BLUE, "size": 4, "opacity": 0.7}
            trace = points(x, numbers(values[:, y_column]), "", marker, hoverinfo="x+y")
        traces.append(trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"})
    first_x_axis = axes.pop("xaxis")
    first_y_axis = axes.pop("yaxis")
    return figure(
        traces, first_x_axis, first_y_axis, height=70 + 115 * size, annotations=annotations, bargap=0.05, **axes
    )


def _paired_columns(correlations: Correlations) -> list[int]:
    """Return the columns of the pair plot: the first responses, and the inputs most correlated with them."""
    input_count = len(correlations.names) - correlations.response_count
    responses = np.arange(input_count, len(correlations.names))[: _MOST_PAIRED // 2]
    strength = np.nan_to_num(np.abs(correlations.pearson[:input_count, responses])).max(axis=1, initial=0)
    strongest = np.argsort(-strength, kind="stable")[: _MOST_PAIRED - len(responses)]
    return [*np.sort(strongest), *responses]


def _coefficient_text(coefficient: float, p: float) -> str:
    if np.isnan(coefficient):
        return ""
    stars = "".join("*" for level in _STAR_LEVELS if p < level)
    return f"{round(coefficient, 2) + 0.0:.2f}{stars}"


def _annotation(words: str, x: np.floating, y: np.floating) -> Figure:
    place = {"x": x, "y": y, "xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "middle"}
    return place | {"text": words, "showarrow": False, "font": {"color": INK}}


def _panel_axis(title: str, domain: list[float], anchor: str, *, has_ticks: bool) -> Figure:
    style = {"nticks": 4, "tickfont": {"size": 10}, "showgrid": False}
    drawn = axis("", domain=domain, anchor=anchor, showticklabels=has_ticks, **style)
    return drawn | {"title": {"text": title, "font": {"size": 11}}}
