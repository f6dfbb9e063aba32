"""Figures of the terms' effects and of the residuals. `slices` draws the fitted surface."""

import numpy as np

from setpoint._numerics.arrays import Indices, Vector
from setpoint._numerics.regression.anova_table import SIGNIFICANCE
from setpoint._numerics.regression.diagnostics import BoxCox, normal_scores
from setpoint.anova.findings import Finding
from setpoint.anova.wording import scale_name
from setpoint.data.dataset import Dataset
from setpoint.reporting.document import Plot
from setpoint.reporting.plotting import BLUE, GREY, ORANGE, Figure, axis, figure, guide, numbers, points, text, thinned

_MOST_BARS = 20
"""How many of the strongest terms get a bar."""

_DIAGNOSTIC_HEIGHT = 230
"""The height of a plot of the residuals, in pixels."""

_BAR_HEIGHT = 26
"""The height that each bar adds to the chart, in pixels."""

_BAR_CHART_MARGIN = 80
"""The height of the rest of that chart, in pixels."""


def effect_plots(finding: Finding) -> list[Plot]:
    """Return a bar chart of the strongest terms, or nothing if no term has a test."""
    tested = [row for row in finding.analysis.terms if not np.isnan(row.f)]
    rows = sorted(tested, key=lambda row: row.f)[-_MOST_BARS:]
    if not rows:
        return []
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": numbers([row.f**0.5 for row in rows]),
        "marker": {"color": [BLUE if row.p < SIGNIFICANCE else GREY for row in rows]},
        "hoverinfo": "x",
    }
    names = [text(row.term, longest=30) + " " for row in rows]
    terms_axis = axis("", showgrid=False, tickvals=list(range(len(rows))), ticktext=names)
    height = _BAR_CHART_MARGIN + _BAR_HEIGHT * len(rows)
    return [Plot(f"effects on {finding.title}", figure([bars], axis("effect, √F"), terms_axis, height))]


def residual_plots(data: Dataset, finding: Finding) -> list[Plot]:
    """Return the residuals against their normal scores, the predictions and the run order, and the Box-Cox plot."""
    analysis = finding.analysis
    studentised = analysis.diagnostics.studentised
    runs = np.flatnonzero(~np.isnan(studentised))
    runs = runs[np.argsort(studentised[runs], kind="stable")]  # from the lowest residual to the highest

    plots = []
    if len(runs):
        # Sorting twice gives each run its rank, which is counted from 1.
        place_in_order = np.argsort(np.argsort(finding.structure.order, kind="stable")) + 1.0
        predicted = f"predicted {scale_name(data, finding)}"
        figures = {
            "normal score": _residuals(data, finding, runs, normal_scores(len(runs)), "normal score", diagonal=True),
            "prediction": _residuals(data, finding, runs, analysis.fitted_values[runs], predicted),
            "run order": _residuals(data, finding, runs, place_in_order[runs], "run order"),
        }
        plots += [Plot(f"residuals of {finding.title} by {name}", drawn) for name, drawn in figures.items()]
    if analysis.box_cox:
        plots.append(Plot(f"Box-Cox plot of {finding.title}", _box_cox(analysis.box_cox)))
    return plots


def _residuals(
    data: Dataset, finding: Finding, runs: Indices, x: Vector, title: str, *, diagonal: bool = False
) -> Figure:
    """Draw these runs' studentised residuals against `x`, with a guide along the diagonal or else at zero."""
    diagnostics = finding.analysis.diagnostics
    shown = thinned(len(runs))
    shown_runs = runs[shown]
    marker = {"color": np.where(diagnostics.outliers[shown_runs], ORANGE, BLUE).tolist(), "size": 7, "opacity": 0.8}
    hover = [f"row {number}" for number in data.table.row_numbers(finding.rows[shown_runs])]
    y = diagnostics.studentised[shown_runs]
    dots = points(numbers(x[shown]), numbers(y), "", marker, text=hover, hoverinfo="y+text")
    ends = numbers([x.min(), x.max()])
    expected = guide(ends, ends if diagonal else [0, 0])
    return figure([expected, dots], axis(title), axis("studentised residual"), _DIAGNOSTIC_HEIGHT)


def _box_cox(box_cox: BoxCox) -> Figure:
    """Draw how well each power fits. The powers at which the curve is below the guide are plausible."""
    curve = {
        "x": numbers(box_cox.powers),
        "y": numbers(box_cox.log_sum_sq),
        "mode": "lines",
        "line": {"color": BLUE},
        "hoverinfo": "x",
    }
    limit = guide(numbers(box_cox.powers[[0, -1]]), [box_cox.limit, box_cox.limit])
    return figure([limit, curve], axis("Box-Cox power"), axis("ln residual sum of squares"), _DIAGNOSTIC_HEIGHT)
