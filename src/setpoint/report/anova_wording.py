"""An analysis of variance in sentences and rows of text, shared by the terminal and the page."""

import math
from collections.abc import Iterator

import numpy as np

from setpoint.advice import Finding
from setpoint.fitting import Dataset
from setpoint.names import count, join, plain, quote, rounded
from setpoint.report.grids import Grid
from setpoint.report.wording import label
from setpoint.surface import Analysis, Row
from setpoint.terms import MODELS, Monomial, term_name

SIGNIFICANCE = 0.05
METHOD = "Sums of squares are adjusted (type III), on coded factors."
_COLLINEAR = 10  # VIF


def number(value: float, digits: int = 5) -> str:
    return f"{value + 0.0:.{digits}g}" if math.isfinite(value) else ""


def _p(value: float) -> str:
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
        return [indent + row.term, str(row.df), number(sum_sq), number(mean_sq), f, _p(row.p), vif]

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
    found = sorted((row for row in analysis.terms if row.p < SIGNIFICANCE), key=lambda row: (row.p, -row.f))
    if all(math.isnan(row.p) for row in analysis.terms):
        return "No term can be tested on its own."
    return (
        f"Significant at 5%, strongest first: {join(row.term for row in found)}."
        if found
        else "No term is significant at 5%."
    )


def monomial_name(data: Dataset, analysis: Analysis, monomial: Monomial) -> str:
    names, pieces = analysis.variables.names, []
    for j, k in monomial:
        if analysis.model.is_category(j):
            pieces.append(f"[{names[j]}={data.space.axes[j].show(analysis.model.levels[j][k])}]")
        else:
            pieces.append(names[j] + (f"^{k}" if k > 1 else ""))
    return "*".join(pieces)


def equation(data: Dataset, finding: Finding, *, real: bool) -> str:
    """A bracket is 1 at that level, and otherwise 0."""
    analysis, text = finding.analysis, ""
    for monomial, value, _ in analysis.equation(real=real):
        size = number(abs(value), 8 if real else 5) if real or abs(value) > 1e-12 * np.abs(analysis.y).max() else "0"
        text += (
            f" {'-' if value < 0 else '+'} {'*'.join(filter(None, [size, monomial_name(data, analysis, monomial)]))}"
        )
    return f"{scale_name(data, finding)} = {text[3:] if text.startswith(' +') else '-' + text[3:]}"


def coding(analysis: Analysis) -> str:
    model, names = analysis.model, analysis.variables.names
    used = [j for j in sorted({j for term in model.terms for j in term}) if not model.is_category(j)]
    shifts = [
        f"({names[j]} {'-' if c > 0 else '+'} {number(abs(c), 8)})" if (c := model.centre[j]) else names[j]
        for j in used
    ]
    scales = [f" / {number(model.half[j], 8)}" * bool(model.half[j] != 1) for j in used]
    return "; ".join(shift + scale for shift, scale in zip(shifts, scales, strict=True))


def checks(data: Dataset, finding: Finding) -> Iterator[str]:
    """What limits the table, and whether its assumptions hold."""
    analysis = finding.analysis
    yield from finding.notes
    if analysis.limited:
        yield "These runs cannot estimate a whole quadratic model, so a smaller one is fitted. --terms chooses another."
    if analysis.removed:
        yield (
            f"Removed: {join(analysis.removed)}. The p-values of terms that survived a selection look "
            "better than they are."
        )
    yield from _aliases(analysis)
    if not analysis.residual.df and any(not math.isnan(row.p) for row in analysis.terms):
        yield "The model is saturated, so terms are tested by Lenth's method: the small effects stand in for the noise."
    yield from _lack_of_fit(analysis)
    if tangled := [row.term for row in analysis.terms if row.vif > _COLLINEAR and not analysis.variables.parts]:
        yield (
            f"The VIF is above {_COLLINEAR} for {join(tangled)}: such terms move together, so each alone is uncertain."
        )
    yield from _residuals(data, finding)
    if box := analysis.box_cox:
        span = f"the best power is {plain(box.best)}, and {plain(box.low)} to {plain(box.high)} are plausible"
        name = {0: "the logarithm", 0.5: "the square root", -1: "the reciprocal", 1: "no power"}.get(
            box.advised, "that"
        )
        advice = (
            "Keep the scale." if box.low <= analysis.power <= box.high else f"Try {name}: --power {plain(box.advised)}."
        )
        yield f"Box-Cox: {span}. {advice}"


def _aliases(analysis: Analysis) -> Iterator[str]:
    chains = [row.term.split(" + ") for row in analysis.terms if " + " in row.term]
    if chains:
        yield (
            "Terms joined by + are aliased: these runs cannot tell them apart, so only their sum is tested, and one of "
            "them stands for it in the equation and the plots."
        )
    for row in analysis.terms:
        if math.isnan(row.sum_sq) and not any(row.term in chain for chain in chains):
            yield (
                f"{row.term} cannot be estimated on its own: it is aliased with "
                f"{join(row.aliases) or 'nothing that varies'}."
            )


def _lack_of_fit(analysis: Analysis) -> Iterator[str]:
    lack, pure = analysis.lack_of_fit, analysis.pure_error
    if lack is None or pure is None:
        yield (
            "Lack of fit and pure error are absent, since no setting was repeated"
            + " within a block" * bool(analysis.variables.blocks)
            + "."
        )
    elif pure.sum_sq == 0:
        yield "The repeats are identical, so pure error is zero and lack of fit cannot be tested."
    elif not lack.df:
        yield "The model has a coefficient for every setting, so lack of fit cannot be tested."
    elif lack.p < SIGNIFICANCE:
        yield "Lack of fit is significant: the model misses something, or the repeats understate the noise."


def _residuals(data: Dataset, finding: Finding) -> Iterator[str]:
    analysis, found = finding.analysis, finding.analysis.diagnostics

    def rows(mask: np.ndarray) -> str:
        return f"row{'s' * int(mask.sum() > 1)} {join(str(data.table.row_number(int(r))) for r in finding.rows[mask])}"

    if found.outliers.any():
        yield f"The residual is too large for chance in {rows(found.outliers)}. Check for a slip."
    if (influential := found.cooks_distance > 1).any():
        yield f"The fit depends heavily on {rows(influential)}: Cook's distance is above 1."
    if found.normality_p < SIGNIFICANCE:
        yield f"The residuals do not look normal (Anderson-Darling, p {_p(found.normality_p)})."
    if analysis.residual.df > 5 and found.durbin_watson < 2 - 4.5 / math.sqrt(len(analysis.y)):
        yield (
            f"Successive residuals are alike (Durbin-Watson {found.durbin_watson:.2f}): look for a drift "
            "with run order."
        )
    if analysis.residual.df and math.isnan(found.press):
        yield "Predicted R² is absent, since the model cannot be fitted without some of the runs."


def shape(data: Dataset, finding: Finding) -> Iterator[str]:
    analysis, point = finding.analysis, finding.analysis.stationary
    if point and (quadric := analysis.quadric):
        names = analysis.variables.names
        where = join(f"{names[j]} {rounded(point.point[j], analysis.model.half[j] / 100)}" for j in quadric.moving)
        nature = f"a {point.nature}" + ", on a ridge that is nearly flat one way" * point.ridge
        yield (
            f"The stationary point is {nature}, at {where}. Eigenvalues, coded: {join(map(number, point.eigenvalues))}."
        )
        if not finding.stationary_inside:
            yield "It lies outside the tested region, so it is no setting to use."
        elif point.nature != ("maximum" if finding.sign > 0 else "minimum"):
            yield "It is not the best setting, which lies toward the edge of the tested region."
        else:
            yield f"The model predicts {number(analysis.predict(point.point[None])[0])} there."
    if len(finding.path) and (quadric := analysis.quadric):
        steps = zip(quadric.columns, finding.sign * quadric.ascent, strict=True)
        direction = join(f"{analysis.variables.names[j]} {step:+.3f}" for j, step in steps if j in quadric.moving)
        yield f"Steepest {'ascent' if finding.sign > 0 else 'descent'} from the centre, coded: {direction}."
        if quadric.model.terms != analysis.model.terms:
            yield (
                "The path and its predictions use the main effects alone. If an aliased sum is significant they are a "
                "rough guide: separate its terms with `setpoint design --augment`."
            )
    if point or len(finding.path):
        yield from _averaged(analysis)


def _averaged(analysis: Analysis) -> Iterator[str]:
    model, names = analysis.model, analysis.variables.names
    significant = {row.term for row in analysis.terms if row.p < SIGNIFICANCE}
    products = [term for term in model.terms if len(term) > 1 and term_name(term, names) in significant]
    shifting = sorted({j for term in products for j in term if model.is_category(j) and analysis.origin[j] < 0})
    for j in shifting:
        yield (
            f"The surface differs between the levels of {names[j]}. What is said above holds for their average, and "
            f"perhaps for none of them: analyse each with --split {quote(names[j])}."
        )


def path(data: Dataset, finding: Finding) -> Grid:
    """The best setting at each distance from the centre."""
    if not len(finding.path) or finding.analysis.quadric is None:
        return []
    axes, inputs = data.space.axes, data.space.inputs(finding.path)
    grid = [["Along the path", *(str(i) for i in range(1, len(inputs) + 1))]]
    grid += [
        [label(axes[j].name, axes[j].unit), *map(plain, inputs[:, j].tolist())] for j in finding.analysis.quadric.moving
    ]
    grid.append(
        [f"predicted {scale_name(data, finding, unit=True)}", *map(number, finding.analysis.quadric.predict(inputs))]
    )
    return [*grid, ["tested region", *("outside" if far else "inside" for far in finding.region.outside(inputs))]]
