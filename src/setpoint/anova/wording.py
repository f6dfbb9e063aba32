"""The table and equations of an analysis of variance as text, shared by the terminal and the page."""

import math

import numpy as np

from setpoint._numerics.regression.analysis import Analysis
from setpoint._numerics.regression.anova_table import Row
from setpoint._numerics.terms.polynomial import MODELS, Monomial, Term, term_name
from setpoint._support.names import count, join, plain
from setpoint.anova.findings import Finding
from setpoint.data.dataset import Dataset
from setpoint.reporting.document import Grid
from setpoint.reporting.wording import label

SIGNIFICANCE = 0.05
_MOST_NAMED = 3  # aliased terms in one line
METHOD = "Sums of squares are adjusted (type III), on coded factors."


def number(value: float, digits: int = 5) -> str:
    return f"{value + 0.0:.{digits}g}" if math.isfinite(value) else ""


def p_value(value: float) -> str:
    return "" if math.isnan(value) else "<0.0001" if value < 0.0001 else f"{value:.4f}"


def scale_name(data: Dataset, finding: Finding, *, unit: bool = False) -> str:
    name, power = finding.response, finding.analysis.power
    if power == 1:
        return label(name, data.unit(name) * unit)
    return f"ln({name})" if power == 0 else f"{name}^{plain(float(power))}"


def heading(data: Dataset, finding: Finding) -> str:
    analysis = finding.analysis
    model = (
        f"{analysis.request.strip().lower()} model" if analysis.request.strip().lower() in MODELS else "listed terms"
    )
    scale = "" if analysis.power == 1 else f" of {scale_name(data, finding)}"
    return f"{finding.title}: {'reduced ' * bool(analysis.removed)}{model}{scale}, {count(len(analysis.y), 'run')}"


def table(analysis: Analysis) -> Grid:
    def cells(row: Row, indent: str = "") -> list[str]:
        sum_sq, mean_sq = (0.0 if v < 1e-14 * analysis.total.sum_sq else v for v in (row.sum_sq, row.mean_sq))
        f, vif = ("" if math.isnan(v) else f"{v:.2f}" if v < 1e7 else f"{v:.3g}" for v in (row.f, row.vif))
        return [indent + row.term, str(row.df), number(sum_sq), number(mean_sq), f, p_value(row.p), vif]

    inner = "\u2003"  # an em space, which survives in both the terminal and the page
    rows = [cells(analysis.overall), *(cells(row, inner) for row in analysis.terms if row.df), cells(analysis.residual)]
    rows += [cells(row, inner) for row in (analysis.lack_of_fit, analysis.pure_error) if row]
    total = [*cells(analysis.total)[:3], "", "", "", ""]
    return [["Source", "DF", "Sum of squares", "Mean square", "F", "p", "VIF"], *rows, total]


def scores(analysis: Analysis) -> str:
    values = {"R²": analysis.r2, "adjusted R²": analysis.adjusted_r2, "predicted R²": analysis.predicted_r2}
    parts = [f"{name} {value:.4f}" for name, value in values.items() if math.isfinite(value)]
    if analysis.residual.df:
        parts.append(f"residual standard deviation {number(math.sqrt(analysis.residual.mean_sq), 4)}")
    return ", ".join(parts)


def summary(analysis: Analysis) -> str:
    """Return the sentence that `significant_terms` follows, or that stands in its place."""
    if all(math.isnan(row.p) for row in analysis.terms):
        return "No term can be tested on its own."
    if not analysis.significant:
        return "No term is significant at 5%."
    return "What moves it, strongest first (significant at 5%):"


def significant_terms(analysis: Analysis) -> list[str]:
    """Return a line in words for each significant row of the table."""
    names = analysis.variables.names
    lines = []
    for row in analysis.significant:
        p = "p < 0.0001" if row.p < 0.0001 else f"p = {p_value(row.p)}"
        if len(row.tested) > 1:
            lines.append(f"{_any_of(row.tested, names)}: these runs cannot tell which ({p} for their sum)")
        elif row.lookalikes:
            lines.append(f"{_any_of(row.tested, names)} ({p}); {_any_of(row.lookalikes, names)} would look the same")
        else:
            lines.append(f"{_any_of(row.tested, names) or row.term} ({p})")
    return lines


def _any_of(terms: tuple[Term, ...], names: list[str]) -> str:
    meanings = [_in_words(term, names) for term in terms[:_MOST_NAMED]]
    if len(terms) > _MOST_NAMED:
        meanings.append(count(len(terms) - _MOST_NAMED, "other term"))
    return ", or ".join(meanings)


def _in_words(term: Term, names: list[str]) -> str:
    factors = [names[j] for j in sorted(set(term))]
    if len(term) == 1:
        return factors[0]
    if len(factors) == len(term):
        return f"the interaction of {join(factors)}"
    if len(term) == 2:
        return f"the curvature in {factors[0]}"
    return term_name(term, names)


def monomial_name(data: Dataset, analysis: Analysis, monomial: Monomial, *, real: bool) -> str:
    names, pieces = analysis.variables.names, []
    for j, k in monomial:
        if analysis.model.is_category(j):
            pieces.append(f"[{names[j]}={data.space.axes[j].show(analysis.model.levels[j][k])}]")
        else:
            name = analysis.variables.input_name(j) if real else names[j]
            pieces.append(name + (f"^{k}" if k > 1 else ""))
    return "*".join(pieces)


def equation(data: Dataset, finding: Finding, *, real: bool) -> str:
    """A bracket is 1 at that level, and otherwise 0."""
    analysis, text = finding.analysis, ""
    for monomial, value, _ in analysis.equation(real=real):
        size = number(abs(value), 8 if real else 5) if real or abs(value) > 1e-12 * np.abs(analysis.y).max() else "0"
        name = monomial_name(data, analysis, monomial, real=real)
        text += f" {'-' if value < 0 else '+'} {'*'.join(filter(None, [size, name]))}"
    return f"{scale_name(data, finding)} = {text[3:] if text.startswith(' +') else '-' + text[3:]}"


def coding(analysis: Analysis) -> str:
    model = analysis.model
    names = [analysis.variables.input_name(j) for j in range(len(model.centre))]
    used = [j for j in sorted({j for term in model.terms for j in term}) if not model.is_category(j)]
    shifts = [
        f"({names[j]} {'-' if c > 0 else '+'} {number(abs(c), 8)})" if (c := model.centre[j]) else names[j]
        for j in used
    ]
    scales = [f" / {number(model.half[j], 8)}" * bool(model.half[j] != 1) for j in used]
    return "; ".join(shift + scale for shift, scale in zip(shifts, scales, strict=True))


def path(data: Dataset, finding: Finding) -> Grid:
    """The best setting at each distance from the centre."""
    if not len(finding.path) or finding.analysis.quadric is None:
        return []
    axes, inputs = data.space.axes, data.space.inputs(finding.path)
    grid = [["Along the path", *(str(i) for i in range(1, len(inputs) + 1))]]
    grid += [
        [label(axes[j].name, axes[j].unit), *map(plain, finding.path[:, j].tolist())]
        for j in finding.analysis.quadric.moving
    ]
    grid.append(
        [f"predicted {scale_name(data, finding, unit=True)}", *map(number, finding.analysis.quadric.predict(inputs))]
    )
    return [*grid, ["tested region", *("outside" if far else "inside" for far in finding.region.outside(inputs))]]
