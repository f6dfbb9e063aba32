"""The tables and equations of an analysis of variance as text, shared by the terminal, the page and the JSON."""

import math

import numpy as np

from setpoint._numerics.regression.analysis import Analysis
from setpoint._numerics.regression.anova_table import AnovaRow
from setpoint._numerics.terms.polynomial import MODELS, Monomial, Term, term_name
from setpoint._support.names import count, join, plain
from setpoint.anova.findings import Finding
from setpoint.data.dataset import Dataset
from setpoint.reporting.document import Grid
from setpoint.reporting.wording import name_with_unit

METHOD = "Sums of squares are adjusted (type III), on coded factors."
"""The sentence that goes with every table, since programs differ in the type of their sums of squares."""

_MOST_NAMED = 3
"""The most aliased terms that are named in one line."""

_SMALLEST_P = 0.0001
"""A p-value below this is shown as `<0.0001`."""

_ROUNDING_IN_SUMS = 1e-14
"""A sum of squares below this share of the total is rounding, and is shown as 0."""

_ROUNDING_IN_COEFFICIENTS = 1e-12
"""A coded coefficient of at most this share of the largest response value is rounding, and is shown as 0."""

_INDENT = "\u2003"
"""An em space, which survives in both the terminal and the page."""

_LARGEST_PLAIN_RATIO = 1e7
"""An F ratio or a VIF from this size on is written with an exponent."""

_REAL_DIGITS = 8
"""The significant digits of an equation in real units. Its large terms cancel, so it needs more than a coded one."""


def number(value: float, digits: int = 5) -> str:
    """Return the value with `digits` significant digits, or an empty text if it is not finite."""
    if not math.isfinite(value):
        return ""
    return f"{value + 0.0:.{digits}g}"  # adding 0.0 turns −0.0 into 0.0


def p_value(value: float) -> str:
    """Return a p-value with four decimals, or an empty text if it is NaN."""
    if math.isnan(value):
        return ""
    return f"<{_SMALLEST_P}" if value < _SMALLEST_P else f"{value:.4f}"


def scale_name(data: Dataset, finding: Finding, *, unit: bool = False) -> str:
    """Return the name of what was analysed, such as `ln(depth)`. `unit` adds the unit, unless a power was taken."""
    name = finding.response
    power = finding.analysis.power
    if power == 1:
        return name_with_unit(name, data.unit(name) if unit else "")
    return f"ln({name})" if power == 0 else f"{name}^{plain(float(power))}"


def heading(data: Dataset, finding: Finding) -> str:
    """Return a title such as `depth: reduced quadratic model, 15 runs`."""
    analysis = finding.analysis
    request = analysis.request.strip().lower()
    model = f"{request} model" if request in MODELS else "listed terms"
    if analysis.removed:
        model = f"reduced {model}"
    if analysis.power != 1:
        model = f"{model} of {scale_name(data, finding)}"
    return f"{finding.title}: {model}, {count(len(analysis.y), 'run')}"


def anova_grid(analysis: Analysis) -> Grid:
    """Return the table, in which the parts of the model and of the residual are indented."""

    def sum_of_squares(value: float) -> str:
        return number(0.0 if value < _ROUNDING_IN_SUMS * analysis.total.sum_sq else value)

    def cells(row: AnovaRow, indent: str = "") -> list[str]:
        sums = [sum_of_squares(row.sum_sq), sum_of_squares(row.mean_sq)]
        return [indent + row.term, str(row.df), *sums, _ratio(row.f), p_value(row.p), _ratio(row.vif)]

    total = analysis.total
    return [
        ["Source", "DF", "Sum of squares", "Mean square", "F", "p", "VIF"],
        cells(analysis.overall),
        *(cells(row, _INDENT) for row in analysis.terms if row.df),
        cells(analysis.residual),
        *(cells(row, _INDENT) for row in (analysis.lack_of_fit, analysis.pure_error) if row),
        [total.term, str(total.df), sum_of_squares(total.sum_sq), "", "", "", ""],
    ]


def _ratio(value: float) -> str:
    if math.isnan(value):
        return ""
    return f"{value:.2f}" if value < _LARGEST_PLAIN_RATIO else f"{value:.3g}"


def scores(analysis: Analysis) -> str:
    """Return the line with each R² that exists, and the residual standard deviation."""
    values = {"R²": analysis.r2, "adjusted R²": analysis.adjusted_r2, "predicted R²": analysis.predicted_r2}
    parts = [f"{name} {value:.4f}" for name, value in values.items() if math.isfinite(value)]
    if analysis.residual.df:
        parts.append(f"residual standard deviation {number(math.sqrt(analysis.residual.mean_sq), digits=4)}")
    return ", ".join(parts)


def summary(analysis: Analysis) -> str:
    """Return the sentence that introduces the significant terms, or that says why there are none."""
    if not analysis.has_tests:
        return "No term can be tested on its own."
    if not analysis.significant:
        return "No term is significant at 5%."
    return "What moves it, strongest first (significant at 5%):"


def significant_terms(analysis: Analysis) -> list[str]:
    """Return a line in words for each significant row of the table."""
    names = analysis.variables.names
    lines = []
    for row in analysis.significant:
        p = f"p < {_SMALLEST_P}" if row.p < _SMALLEST_P else f"p = {p_value(row.p)}"
        if len(row.tested) > 1:
            lines.append(f"{_any_of(row.tested, names)}: these runs cannot tell which ({p} for their sum)")
        elif row.lookalikes:
            lines.append(f"{_any_of(row.tested, names)} ({p}); {_any_of(row.lookalikes, names)} would look the same")
        else:
            lines.append(f"{_any_of(row.tested, names) or row.term} ({p})")
    return lines


def _any_of(terms: tuple[Term, ...], names: list[str]) -> str:
    """Return the terms in words, joined by "or". Beyond the first few, they are only counted."""
    meanings = [_in_words(term, names) for term in terms[:_MOST_NAMED]]
    if len(terms) > _MOST_NAMED:
        meanings.append(count(len(terms) - _MOST_NAMED, "other term"))
    return ", or ".join(meanings)


def _in_words(term: Term, names: list[str]) -> str:
    factors = [names[column] for column in sorted(set(term))]
    if len(term) == 1:
        return factors[0]
    if len(factors) == len(term):
        return f"the interaction of {join(factors)}"
    if len(term) == 2:
        return f"the curvature in {factors[0]}"
    return term_name(term, names)


def monomial_name(data: Dataset, analysis: Analysis, monomial: Monomial, *, real: bool) -> str:
    """Return a name such as `speed^2*[tool=A]`, which is empty for the intercept."""
    variables = analysis.variables
    pieces = []
    for column, power_or_level in monomial:
        if analysis.model.is_category(column):
            level = data.space.axes[column].show(analysis.model.levels[column][power_or_level])
            pieces.append(f"[{variables.names[column]}={level}]")
        else:
            name = variables.input_name(column) if real else variables.names[column]
            pieces.append(f"{name}^{power_or_level}" if power_or_level > 1 else name)
    return "*".join(pieces)


def equation(data: Dataset, finding: Finding, *, real: bool) -> str:
    """Return the fitted equation, in real or in coded units. A bracket is 1 at that level, and otherwise 0."""
    analysis = finding.analysis
    rounding = _ROUNDING_IN_COEFFICIENTS * np.abs(analysis.y).max()
    right_side = ""
    for coefficient in analysis.equation(real=real):
        size = abs(coefficient.value)
        if real:
            digits = number(size, _REAL_DIGITS)
        elif size > rounding:
            digits = number(size)
        else:
            digits = "0"
        name = monomial_name(data, analysis, coefficient.monomial, real=real)
        product = "*".join(piece for piece in (digits, name) if piece)
        is_negative = coefficient.value < 0
        if right_side:
            right_side += f" - {product}" if is_negative else f" + {product}"
        else:
            right_side = f"-{product}" if is_negative else product
    return f"{scale_name(data, finding)} = {right_side}"


def coding(analysis: Analysis) -> str:
    """Return how each numeric factor of the model is coded, such as `(speed - 200) / 50; (feed - 0.2) / 0.1`."""
    model = analysis.model
    formulas = []
    for column in sorted(set().union(*model.terms)):
        if model.is_category(column):
            continue
        formula = analysis.variables.input_name(column)
        centre = model.centre[column]
        if centre != 0:
            sign = "-" if centre > 0 else "+"
            formula = f"({formula} {sign} {number(abs(centre), _REAL_DIGITS)})"
        if model.half[column] != 1:
            formula += f" / {number(model.half[column], _REAL_DIGITS)}"
        formulas.append(formula)
    return "; ".join(formulas)


def path_grid(data: Dataset, finding: Finding) -> Grid:
    """Return the settings along the path, a column each, with what is predicted there. Without a path it is empty."""
    settings = finding.path.settings
    quadric = finding.analysis.quadric
    if not len(settings) or quadric is None:
        return []
    inputs = data.space.inputs(settings)
    grid = [["Along the path", *(str(step) for step in range(1, len(settings) + 1))]]
    for column in quadric.moving:
        axis = data.space.axes[column]
        grid.append([name_with_unit(axis.name, axis.unit), *map(plain, settings[:, column].tolist())])
    grid.append([f"predicted {scale_name(data, finding, unit=True)}", *map(number, quadric.predict(inputs))])
    places = ["outside" if is_outside else "inside" for is_outside in finding.region.outside(inputs)]
    grid.append(["tested region", *places])
    return grid
