"""What to know about an analysis of variance: whether it holds, and what the surface looks like."""

import math
from collections.abc import Iterator

from setpoint._numerics.arrays import Mask
from setpoint._numerics.regression.analysis import Analysis
from setpoint._numerics.terms.polynomial import term_name
from setpoint._support.names import join, plain, quote, rounded
from setpoint.anova.findings import Finding
from setpoint.anova.wording import SIGNIFICANCE, number, p_value
from setpoint.data.dataset import Dataset

_COLLINEAR = 10  # VIF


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
        where = " within a block" if analysis.variables.blocks else ""
        yield f"Lack of fit and pure error are absent, since no setting was repeated{where}."
    elif pure.sum_sq == 0:
        yield "The repeats are identical, so pure error is zero and lack of fit cannot be tested."
    elif not lack.df:
        yield "The model has a coefficient for every setting, so lack of fit cannot be tested."
    elif lack.p < SIGNIFICANCE:
        yield "Lack of fit is significant: the model misses something, or the repeats understate the noise."


def _residuals(data: Dataset, finding: Finding) -> Iterator[str]:
    analysis, found = finding.analysis, finding.analysis.diagnostics

    def rows(mask: Mask) -> str:
        return data.table.rows_text(finding.rows[mask])

    if found.outliers.any():
        yield f"The residual is too large for chance in {rows(found.outliers)}. Check for a slip."
    if (influential := found.cooks_distance > 1).any():
        yield f"The fit depends heavily on {rows(influential)}: Cook's distance is above 1."
    if found.normality_p < SIGNIFICANCE:
        yield f"The residuals do not look normal (Anderson-Darling, p {p_value(found.normality_p)})."
    if analysis.residual.df > 5 and found.durbin_watson < 2 - 4.5 / math.sqrt(len(analysis.y)):
        yield (
            f"Successive residuals are alike (Durbin-Watson {found.durbin_watson:.2f}): look for a drift "
            "with run order."
        )
    if analysis.residual.df and math.isnan(found.press):
        yield "Predicted R² is absent, since the model cannot be fitted without some of the runs."


def _coordinate(analysis: Analysis, j: int, value: float) -> str:
    """Name a factor's value in its own unit, to about a hundredth of its range."""
    precision = analysis.model.half[j] / 100
    if j in analysis.variables.logs:
        value = 10.0 ** min(value, 300)
        precision *= value * math.log(10)
    return f"{analysis.variables.names[j]} {rounded(value, precision)}"


def shape(finding: Finding) -> Iterator[str]:
    analysis, point = finding.analysis, finding.analysis.stationary
    if point and (quadric := analysis.quadric):
        where = join(_coordinate(analysis, j, point.point[j]) for j in quadric.moving)
        nature = f"a {point.nature}, on a ridge that is nearly flat one way" if point.ridge else f"a {point.nature}"
        yield (
            f"The stationary point is {nature}, at {where}. Eigenvalues, coded: {join(map(number, point.eigenvalues))}."
        )
        if not finding.stationary_inside:
            yield "It lies outside the tested region, so it is no setting to use."
        elif point.nature != ("maximum" if finding.sign > 0 else "minimum"):
            yield "It is not the best setting, which lies toward the edge of the tested region."
        elif finding.possible[0] <= (predicted := analysis.predict(point.point[None])[0]) <= finding.possible[1]:
            yield f"The model predicts {number(predicted)} there."
        else:
            yield "The model predicts an impossible value there, so it fits badly near its best. Measure that setting."
    if analysis.quadric and not analysis.shows_a_direction:
        yield "No path toward better settings is given, since no factor that can be set has a significant effect."
    if len(finding.path) and (quadric := analysis.quadric):
        steps = zip(quadric.columns, finding.sign * quadric.ascent, strict=True)
        direction = join(f"{analysis.variables.names[j]} {step:+.3f}" for j, step in steps if j in quadric.moving)
        yield f"Steepest {'ascent' if finding.sign > 0 else 'descent'} from the centre, coded: {direction}."
        if quadric.model.terms != analysis.model.terms:
            yield (
                "The path and its predictions use the main effects alone. If an aliased sum is significant they are a "
                "rough guide: separate its terms with `setpoint design --augment`."
            )
    if finding.path_shortened:
        outcome = "The path stops short: farther on," if len(finding.path) else "No path is given: from its start,"
        yield f"{outcome} the model would predict impossible values of {finding.response}."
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
