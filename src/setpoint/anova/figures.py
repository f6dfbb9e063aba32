"""Figures of a fitted polynomial and its residuals."""

from itertools import combinations
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint._numerics.regression.analysis import Analysis
from setpoint._numerics.regression.diagnostics import normal_scores
from setpoint._support.names import plain
from setpoint.anova.findings import Finding
from setpoint.anova.wording import SIGNIFICANCE, scale_name
from setpoint.data.dataset import Dataset
from setpoint.reporting.effects import moved
from setpoint.reporting.factor_axes import factor_axis, scale_options
from setpoint.reporting.plotting import BLUE, GREY, ORANGE, Figure, axis, figure, guide, numbers, points, text, thinned
from setpoint.reporting.sweeps import contour_map
from setpoint.reporting.wording import label

_MOST_BARS = 20
_MOST_PAIRS = 3
_MOST_INTERACTIONS = 6
_MOST_CURVES = 16
_POINTS = 31
_LINES = (BLUE, ORANGE, "#2f8f5b", "#8250b5", GREY, "#b08800")


def figures(data: Dataset, finding: Finding) -> dict[str, Any]:
    slicer = _Slicer(data, finding)
    analysis, strength = finding.analysis, slicer.strength
    factors = sorted(
        {j for term in strength for j in term}, key=lambda j: -max(s for t, s in strength.items() if j in t)
    )
    numeric = [j for j in factors if not analysis.model.is_category(j)]
    numeric.sort(key=lambda j: j in analysis.variables.fixed)
    pairs = list(combinations(sorted(numeric[:_MOST_PAIRS]), 2))
    products = sorted((t for t in strength if len(set(t)) == len(t) == 2), key=lambda t: -strength[t])[
        :_MOST_INTERACTIONS
    ]
    return {
        "effects": _effect_bars(analysis),
        "residuals": _residual_plots(data, finding),
        "curves": _on_one_scale([slicer.lines(j) for j in sorted(factors[:_MOST_CURVES])]),
        "interactions": [slicer.lines(*sorted(pair, key=analysis.model.is_category)) for pair in products],
        "contours": [slicer.contour(pair) for pair in pairs],
        "surfaces": [slicer.surface(pair) for pair in pairs],
    }


def _on_one_scale(curves: list[Figure]) -> list[Figure]:
    values = [y for curve in curves for y in curve["data"][0]["y"] if y is not None]
    margin = 0.05 * (max(values, default=0) - min(values, default=0)) or 1
    for curve in curves if values else ():
        curve["layout"]["yaxis"]["range"] = [min(values) - margin, max(values) + margin]
    return curves


def _effect_bars(analysis: Analysis) -> Figure | None:
    rows = sorted((row for row in analysis.terms if row.f >= 0), key=lambda row: row.f)[-_MOST_BARS:]
    if not rows:
        return None
    colours = [BLUE if row.p < SIGNIFICANCE else GREY for row in rows]
    bars = {"type": "bar", "orientation": "h", "x": numbers([row.f**0.5 for row in rows]), "marker": {"color": colours}}
    ticks = {"tickvals": list(range(len(rows))), "ticktext": [text(row.term, 30) + " " for row in rows]}
    return figure(
        [bars | {"hoverinfo": "x"}],
        axis("effect, √F"),
        axis("", showgrid=False, **ticks),
        80 + 26 * len(rows),
    )


def _residual_plots(data: Dataset, finding: Finding) -> list[Figure]:
    analysis, found, plots = finding.analysis, finding.analysis.diagnostics, []
    rows = np.flatnonzero(~np.isnan(found.studentised))
    rows = rows[np.argsort(found.studentised[rows], kind="stable")]
    across = {
        "normal score": normal_scores(len(rows)),
        f"predicted {scale_name(data, finding)}": (analysis.y - analysis.fit.residuals)[rows],
        "run order": np.argsort(np.argsort(data.order[finding.rows], kind="stable"))[rows] + 1.0,
    }
    shown = thinned(len(rows))
    marker = {"color": np.where(found.outliers[rows][shown], ORANGE, BLUE).tolist(), "size": 7, "opacity": 0.8}
    hover = [f"row {number}" for number in data.table.row_numbers(finding.rows[rows][shown])]
    for title, x in across.items() if len(rows) else ():
        ends = numbers([x.min(), x.max()])
        runs = points(
            numbers(x[shown]), numbers(found.studentised[rows][shown]), "", marker, text=hover, hoverinfo="y+text"
        )
        plots.append(
            figure(
                [guide(ends, ends if title == "normal score" else [0, 0]), runs],
                axis(title),
                axis("studentised residual"),
                230,
            )
        )
    if box := analysis.box_cox:
        curve = {"x": numbers(box.powers), "y": numbers(box.log_sum_sq), "mode": "lines", "line": {"color": BLUE}}
        limit = guide(numbers(box.powers[[0, -1]]), [box.limit] * 2)
        plots.append(
            figure([limit, curve | {"hoverinfo": "x"}], axis("Box-Cox power"), axis("ln residual sum of squares"), 230)
        )
    return plots


class _Slicer:
    """Predictions as one or two factors move from the centre."""

    def __init__(self, data: Dataset, finding: Finding) -> None:
        self.space, self.finding, self.analysis = data.space, finding, finding.analysis
        self.runs = data.x[finding.rows]
        self.title = scale_name(data, finding, unit=True)
        model, sizes = self.analysis.model, np.abs(self.analysis.fit.coefficients)
        self.strength = {
            term: float(sizes[model.owners == i].max())
            for i, term in enumerate(model.terms)
            if term and max(term) < len(self.space.axes) and term[0] not in self.analysis.variables.blocks
        }

    def values(self, j: int, size: int) -> Vector:
        tested = np.unique(self.runs[:, j])
        return (
            tested
            if self.analysis.model.is_category(j) or len(tested) == 2 == size
            else self.space.axes[j].between(tested[0], tested[-1], size)
        )

    def predict(self, columns: list[int], values: list[Vector]) -> tuple[Matrix, Mask]:
        """Predictions, NaN off a mixture's total, and where they leave the tested region."""
        mesh = np.meshgrid(*values)
        centre = np.tile(self.space.from_scale(self.analysis.origin)[: len(self.space.axes)], (mesh[0].size, 1))
        settings = moved(self.space, centre, columns, np.column_stack([m.ravel() for m in mesh]))
        inputs = self.space.inputs(settings)
        predicted = self.analysis.predict(np.nan_to_num(inputs))
        if self.space.mixture:
            predicted[np.abs(settings[:, self.space.parts].sum(axis=1) / self.space.mixture.total - 1) > 0.02] = np.nan
        return predicted.reshape(mesh[0].shape), self.finding.region.outside(inputs).reshape(mesh[0].shape)

    def name(self, j: int) -> str:
        return label(self.space.axes[j].name, self.space.axes[j].unit)

    def lines(self, j: int, by: int | None = None) -> Figure:
        x, factor, traces = self.values(j, _POINTS), self.space.axes[j], []
        style: Figure = {"x": numbers(x), "mode": "lines+markers" if factor.labels else "lines", "hoverinfo": "x+y"}
        if by is None:
            traces.append(style | {"y": numbers(self.predict([j], [x])[0]), "line": {"color": BLUE}})
        else:
            levels = self.values(by, 2)[: len(_LINES)]
            for level, y, colour in zip(levels, self.predict([j, by], [x, levels])[0], _LINES, strict=False):
                name = text(f"{self.analysis.variables.names[by]} {plain(self.space.axes[by].show(level))}", 26)
                traces.append({**style, "y": numbers(y), "line": {"color": colour}, "name": name})
        ticks = {"tickvals": numbers(x), "ticktext": [text(factor.show(v), 14) for v in x]} if factor.labels else {}
        legend = {"showlegend": by is not None, "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02}}
        return figure(traces, factor_axis(factor, x) | ticks, axis(self.title), 210 if by is None else 280, **legend)

    def contour(self, pair: tuple[int, int]) -> Figure:
        values = [self.values(j, _POINTS) for j in pair]
        factors = [self.space.axes[j] for j in pair]
        return contour_map(values, *self.predict(list(pair), values), self.runs[:, list(pair)], factors)

    def surface(self, pair: tuple[int, int]) -> Figure:
        x, y = (self.values(j, _POINTS) for j in pair)
        sheet: Figure = {
            "type": "surface",
            "x": numbers(x),
            "y": numbers(y),
            "z": numbers(self.predict(list(pair), [x, y])[0]),
        }
        sheet |= {"showscale": False, "colorscale": [[0, "#cfe3f4"], [1, BLUE]], "hoverinfo": "x+y+z"}
        small = {"size": 10}
        titles = zip("xyz", [*map(self.name, pair), self.title], strict=True)
        scene: dict[str, Any] = {
            f"{k}axis": {"title": {"text": text(t, 26), "font": small}, "nticks": 4, "tickfont": small}
            for k, t in titles
        }
        scene["xaxis"] |= scale_options(self.space.axes[pair[0]], x)
        scene["yaxis"] |= scale_options(self.space.axes[pair[1]], y)
        scene["camera"] = {"eye": {"x": -1.75, "y": -1.75, "z": 1.25}, "center": {"z": -0.15}}
        scene["aspectmode"] = "cube"
        drawn = figure([sheet], {}, {}, 330, scene=scene, margin=dict.fromkeys("lrtb", 0))
        del drawn["layout"]["dragmode"]
        return drawn
