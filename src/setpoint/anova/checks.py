"""What limits an analysis of variance, and whether its assumptions hold."""

import math
from collections.abc import Iterator
from typing import Any

from setpoint._numerics.regression.anova_table import SIGNIFICANCE
from setpoint._support.names import join, plain
from setpoint.anova.findings import Finding
from setpoint.anova.wording import p_value
from setpoint.data.dataset import Dataset
from setpoint.messages import Message, Note, Option, Severity

_MOST_VIF = 10
"""Above this variance inflation factor, terms are said to move together."""

_MOST_COOKS_DISTANCE = 1
"""Above this, the fit is said to depend heavily on a run."""

_FEWEST_DF_FOR_DRIFT = 6
"""With fewer degrees of freedom, the residuals follow the design more than they follow the run order."""

_DRIFT_MARGIN = 4.5
"""The Durbin-Watson statistic of n independent residuals is seldom more than this / √n below 2."""

_POWER_NAMES = {0: "the logarithm", 0.5: "the square root", -1: "the reciprocal", 1: "no power"}
"""The Box-Cox powers that have a name of their own."""


def check_first(data: Dataset, findings: list[Finding]) -> list[Note]:
    """Return the warnings that could change the answer, each of them once."""
    warnings = list(data.warnings)
    for finding in findings:
        warnings += finding.warnings
    return list(dict.fromkeys(warnings))


def checks(data: Dataset, finding: Finding) -> list[Note]:
    """Return what limits one response's table, and which of its assumptions fail."""
    return [
        *finding.notes,
        *_about_the_model(finding),
        *_about_aliases(finding),
        *_about_the_error(finding),
        *_about_collinearity(finding),
        *_about_residuals(data, finding),
        *_about_box_cox(finding),
    ]


def note_on(finding: Finding, text: str, code: str, severity: Severity = "caution", **data: Any) -> Note:
    """Return a note about one analysis. The sentence does not name the analysis, so the note's data does."""
    return Note(text, code=code, severity=severity, response=finding.title, **data)


def _about_the_model(finding: Finding) -> Iterator[Note]:
    analysis = finding.analysis
    if analysis.limited:
        advice = Message(
            "These runs cannot estimate a whole quadratic model, so a smaller one is fitted. ",
            Option("terms"),
            " chooses another.",
        )
        yield note_on(finding, advice, "smaller-model", "info", model=analysis.request)
    if analysis.removed:
        text = (
            f"Removed: {join(analysis.removed)}. The p-values of terms that survived a selection look "
            "better than they are."
        )
        yield note_on(finding, text, "terms-removed", terms=list(analysis.removed))


def _about_aliases(finding: Finding) -> Iterator[Note]:
    rows = finding.analysis.terms
    summed_terms = set()
    for row in rows:
        if len(row.tested) > 1:
            summed_terms.update(finding.analysis.term_names(row.tested))
    if summed_terms:
        text = (
            "Terms joined by + are aliased: these runs cannot tell them apart, so only their sum is tested, and one of "
            "them stands for it in the equation and the plots."
        )
        yield note_on(finding, text, "aliased-terms", terms=sorted(summed_terms))
    for row in rows:
        # A row without a sum of squares is a term that could not be estimated.
        if math.isnan(row.sum_sq) and row.term not in summed_terms:
            aliases = join(row.aliases) or "nothing that varies"
            text = f"{row.term} cannot be estimated on its own: it is aliased with {aliases}."
            yield note_on(finding, text, "term-not-estimable", term=row.term, aliases=list(row.aliases))


def _about_the_error(finding: Finding) -> Iterator[Note]:
    analysis = finding.analysis
    if not analysis.residual.df and analysis.has_tests:
        text = (
            "The model is saturated, so terms are tested by Lenth's method: the small effects stand in for the noise."
        )
        yield note_on(finding, text, "saturated-model")

    lack_of_fit = analysis.lack_of_fit
    if lack_of_fit is None or analysis.pure_error is None:
        where = "" if finding.structure.blocks is None else " within a block"
        text = f"Lack of fit and pure error are absent, since no setting was repeated{where}."
        yield note_on(finding, text, "no-repeats", "info")
    elif analysis.pure_error.sum_sq == 0:
        text = "The repeats are identical, so pure error is zero and lack of fit cannot be tested."
        yield note_on(finding, text, "no-pure-error")
    elif not lack_of_fit.df:
        text = "The model has a coefficient for every setting, so lack of fit cannot be tested."
        yield note_on(finding, text, "lack-of-fit-untested", "info")
    elif lack_of_fit.p < SIGNIFICANCE:
        text = "Lack of fit is significant: the model misses something, or the repeats understate the noise."
        yield note_on(finding, text, "lack-of-fit", p=lack_of_fit.p)


def _about_collinearity(finding: Finding) -> Iterator[Note]:
    is_mixture = bool(finding.analysis.variables.parts)
    if is_mixture:
        return  # a mixture's terms move together by nature
    terms = [row.term for row in finding.analysis.terms if row.vif > _MOST_VIF]
    if terms:
        text = f"The VIF is above {_MOST_VIF} for {join(terms)}: such terms move together, so each alone is uncertain."
        yield note_on(finding, text, "collinear-terms", terms=terms)


def _about_residuals(data: Dataset, finding: Finding) -> Iterator[Note]:
    analysis = finding.analysis
    diagnostics = analysis.diagnostics
    table = data.table

    outliers = finding.rows[diagnostics.outliers]
    if len(outliers):
        text = f"The residual is too large for chance in {table.rows_text(outliers)}. Check for a slip."
        yield note_on(finding, text, "large-residual", rows=[int(row) for row in table.row_numbers(outliers)])

    influential = finding.rows[diagnostics.cooks_distance > _MOST_COOKS_DISTANCE]
    if len(influential):
        text = (
            f"The fit depends heavily on {table.rows_text(influential)}: "
            f"Cook's distance is above {_MOST_COOKS_DISTANCE}."
        )
        yield note_on(finding, text, "influential-runs", rows=[int(row) for row in table.row_numbers(influential)])

    if diagnostics.normality_p < SIGNIFICANCE:
        text = f"The residuals do not look normal (Anderson-Darling, p {p_value(diagnostics.normality_p)})."
        yield note_on(finding, text, "residuals-not-normal", p=diagnostics.normality_p)

    least_by_chance = 2 - _DRIFT_MARGIN / math.sqrt(len(analysis.y))
    if analysis.residual.df >= _FEWEST_DF_FOR_DRIFT and diagnostics.durbin_watson < least_by_chance:
        text = (
            f"Successive residuals are alike (Durbin-Watson {diagnostics.durbin_watson:.2f}): look for a drift "
            "with run order."
        )
        yield note_on(finding, text, "correlated-residuals", durbin_watson=diagnostics.durbin_watson)

    if analysis.residual.df and math.isnan(diagnostics.press):
        text = "Predicted R² is absent, since the model cannot be fitted without some of the runs."
        yield note_on(finding, text, "no-predicted-r2", "info")


def _about_box_cox(finding: Finding) -> Iterator[Note]:
    box_cox = finding.analysis.box_cox
    if box_cox is None:
        return
    powers = (
        f"Box-Cox: the best power is {plain(box_cox.best)}, "
        f"and {plain(box_cox.low)} to {plain(box_cox.high)} are plausible."
    )
    if box_cox.low <= finding.analysis.power <= box_cox.high:
        yield note_on(finding, f"{powers} Keep the scale.", "scale-suits", "info")
        return
    advised = box_cox.advised
    as_typed = int(advised) if advised.is_integer() else advised
    advice = Message(f"{powers} Try {_POWER_NAMES.get(advised, 'that')}: ", Option("power", as_typed), ".")
    yield note_on(finding, advice, "power-advised", power=advised)
