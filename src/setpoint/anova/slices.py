"""Figures of a fitted polynomial as one or two factors move, while the others stay at the centre."""

from itertools import combinations
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint._numerics.regression.analysis import Analysis
from setpoint._numerics.terms.polynomial import Term
from setpoint._support.names import plain
from setpoint.anova.findings import Finding
from setpoint.anova.wording import scale_name
from setpoint.data.dataset import Dataset
from setpoint.reporting.document import Plot
from setpoint.reporting.effects import with_factors_at
from setpoint.reporting.factor_axes import factor_axis, scale_options
from setpoint.reporting.plotting import BLUE, GREY, ORANGE, Figure, axis, figure, numbers, text
from setpoint.reporting.sweeps import contour_map
from setpoint.reporting.wording import name_with_unit

_MOST_CURVES = 16
"""How many of the strongest factors get a curve."""

_MOST_MAPPED_FACTORS = 3
"""How many of the strongest numeric factors are mapped. Each pair of them gets a contour map and a surface."""

_MOST_INTERACTIONS = 6
"""How many of the strongest interactions get a plot."""

_POINTS = 31
"""How many values of a numeric factor are drawn."""

_OFF_TOTAL = 0.02
"""Nothing is drawn where a mixture's parts miss their total by more than this share."""

_LEVEL_COLOURS = (BLUE, ORANGE, "#2f8f5b", "#8250b5", GREY, "#b08800")
"""The colours of an interaction plot's lines, one for each level. Levels beyond the last colour are not drawn."""

_Y_MARGIN = 0.05
"""The room above and below the effect curves, as a share of their range."""


class SurfaceSlices:
    """The figures of one response's fitted surface. A factor is known by its column."""

    def __init__(self, data: Dataset, finding: Finding) -> None:
        self._space = data.space
        self._finding = finding
        self._analysis = finding.analysis
        self._names = finding.analysis.variables.names
        self._runs = data.x[finding.rows]
        self._response_title = scale_name(data, finding, unit=True)
        self._strengths = _term_strengths(finding.analysis, len(data.space.axes))

    def effect_curves(self) -> list[Plot]:
        """Return a curve for each factor, all on one scale."""
        plots = [
            Plot(f"effect of {self._names[column]} on {self._finding.title}", self._curve(column))
            for column in sorted(self._strongest_factors()[:_MOST_CURVES])
        ]
        _put_on_one_scale([plot.figure for plot in plots])
        return plots

    def interactions(self) -> list[Plot]:
        """Return, for the strongest interactions, one factor's curve at each level of the other."""
        products = [term for term in self._strengths if len(term) == 2 and term[0] != term[1]]
        products.sort(key=lambda term: -self._strengths[term])
        plots = []
        for term in products[:_MOST_INTERACTIONS]:
            # A numeric factor goes on the x axis, if the term has one. The other factor gets a line for each level.
            across, by = sorted(term, key=self._analysis.model.is_category)
            name = f"interaction of {self._names[across]} and {self._names[by]} on {self._finding.title}"
            plots.append(Plot(name, self._curves_by_level(across, by)))
        return plots

    def contours(self) -> list[Plot]:
        """Return a contour map for each pair of the strongest numeric factors."""
        return [Plot(f"contours of {self._map_name(*pair)}", self._contour(*pair)) for pair in self._mapped_pairs()]

    def surfaces(self) -> list[Plot]:
        """Return the same pairs as surfaces in three dimensions."""
        return [Plot(f"surface of {self._map_name(*pair)}", self._surface(*pair)) for pair in self._mapped_pairs()]

    def _map_name(self, first: int, second: int) -> str:
        return f"{self._finding.title} by {self._names[first]} and {self._names[second]}"

    def _strongest_factors(self) -> list[int]:
        """Return the factors in the order of the strongest term that each is in."""

        def strength(column: int) -> float:
            return max(size for term, size in self._strengths.items() if column in term)

        return sorted(set().union(*self._strengths), key=lambda column: -strength(column))

    def _mapped_pairs(self) -> list[tuple[int, int]]:
        numeric = [column for column in self._strongest_factors() if not self._analysis.model.is_category(column)]
        # Factors that can be set go before given and noise factors.
        numeric.sort(key=lambda column: column in self._analysis.variables.fixed)
        return list(combinations(sorted(numeric[:_MOST_MAPPED_FACTORS]), 2))

    def _values(self, column: int, count: int = _POINTS) -> Vector:
        """Return a category's tested levels, or `count` values across a number's tested range."""
        tested = np.unique(self._runs[:, column])
        both_levels_wanted = len(tested) == 2 and count == 2
        if self._analysis.model.is_category(column) or both_levels_wanted:
            return tested
        return self._space.axes[column].between(tested[0], tested[-1], count)

    def _predict(self, values: dict[int, Vector]) -> tuple[Matrix, Mask]:
        """Predict on the grid of these factors' values, and say which of its points are outside the tested region."""
        space = self._space
        mesh = np.meshgrid(*values.values())
        shape = mesh[0].shape
        grid = np.column_stack([coordinates.ravel() for coordinates in mesh])
        centre = space.from_scale(self._analysis.origin)[: len(space.axes)]
        settings = with_factors_at(space, np.tile(centre, (len(grid), 1)), list(values), grid)
        inputs = space.inputs(settings)
        predicted = self._analysis.predict(np.nan_to_num(inputs))
        if space.mixture:
            share_of_total = settings[:, space.parts].sum(axis=1) / space.mixture.total
            predicted[np.abs(share_of_total - 1) > _OFF_TOTAL] = np.nan
        return predicted.reshape(shape), self._finding.region.outside(inputs).reshape(shape)

    def _curve(self, column: int) -> Figure:
        x = self._values(column)
        predicted, _ = self._predict({column: x})
        return self._line_chart(column, x, [self._trace(column, x, predicted, BLUE)], height=210, legend=False)

    def _curves_by_level(self, across: int, by: int) -> Figure:
        x = self._values(across)
        levels = self._values(by, count=2)[: len(_LEVEL_COLOURS)]
        predicted, _ = self._predict({across: x, by: levels})
        traces = []
        for level, y, colour in zip(levels, predicted, _LEVEL_COLOURS, strict=False):
            name = text(f"{self._names[by]} {plain(self._space.axes[by].show(level))}", longest=26)
            traces.append(self._trace(across, x, y, colour) | {"name": name})
        return self._line_chart(across, x, traces, height=280, legend=True)

    def _trace(self, column: int, x: Vector, y: Vector, colour: str) -> Figure:
        mode = "lines+markers" if self._space.axes[column].labels else "lines"
        return {"x": numbers(x), "mode": mode, "hoverinfo": "x+y", "y": numbers(y), "line": {"color": colour}}

    def _line_chart(self, column: int, x: Vector, traces: list[Figure], *, height: int, legend: bool) -> Figure:
        factor = self._space.axes[column]
        x_axis = factor_axis(factor, x)
        if factor.labels:
            x_axis |= {"tickvals": numbers(x), "ticktext": [text(factor.show(level), longest=14) for level in x]}
        above = {"orientation": "h", "yanchor": "bottom", "y": 1.02}
        return figure(traces, x_axis, axis(self._response_title), height, showlegend=legend, legend=above)

    def _contour(self, first: int, second: int) -> Figure:
        values = {first: self._values(first), second: self._values(second)}
        predicted, is_outside = self._predict(values)
        factors = [self._space.axes[first], self._space.axes[second]]
        return contour_map(list(values.values()), predicted, is_outside, self._runs[:, [first, second]], factors)

    def _surface(self, first: int, second: int) -> Figure:
        x = self._values(first)
        y = self._values(second)
        predicted, _ = self._predict({first: x, second: y})
        sheet = {
            "type": "surface",
            "x": numbers(x),
            "y": numbers(y),
            "z": numbers(predicted),
            "showscale": False,
            "colorscale": [[0, "#cfe3f4"], [1, BLUE]],
            "hoverinfo": "x+y+z",
        }
        scene = {
            "xaxis": self._factor_scene_axis(first, x),
            "yaxis": self._factor_scene_axis(second, y),
            "zaxis": _scene_axis(self._response_title),
            "camera": {"eye": {"x": -1.75, "y": -1.75, "z": 1.25}, "center": {"z": -0.15}},
            "aspectmode": "cube",
        }
        drawn = figure([sheet], x={}, y={}, height=330, scene=scene, margin={"l": 0, "r": 0, "t": 0, "b": 0})
        del drawn["layout"]["dragmode"]  # Plotly's own default lets the user turn the surface
        return drawn

    def _factor_scene_axis(self, column: int, values: Vector) -> Figure:
        factor = self._space.axes[column]
        return _scene_axis(name_with_unit(factor.name, factor.unit)) | scale_options(factor, values)


def _scene_axis(title: str) -> dict[str, Any]:
    small = {"size": 10}
    return {"title": {"text": text(title, longest=26), "font": small}, "nticks": 4, "tickfont": small}


def _term_strengths(analysis: Analysis, factors: int) -> dict[Term, float]:
    """Return each term's largest absolute coefficient. The intercept, blocks and derived columns get none."""
    model = analysis.model
    sizes = np.abs(analysis.fit.coefficients)
    strengths = {}
    for position, term in enumerate(model.terms):
        if term and max(term) < factors and term[0] not in analysis.variables.blocks:
            strengths[term] = float(sizes[model.owners == position].max())
    return strengths


def _put_on_one_scale(curves: list[Figure]) -> None:
    """Give all the figures the same y range, in place."""
    values: list[float] = []
    for curve in curves:
        values += [y for y in curve["data"][0]["y"] if y is not None]
    if not values:
        return
    margin = _Y_MARGIN * (max(values) - min(values)) or 1
    for curve in curves:
        curve["layout"]["yaxis"]["range"] = [min(values) - margin, max(values) + margin]
