"""The answer as plain text."""

from setpoint._support.names import join
from setpoint.fitting.fit import Fit
from setpoint.recommendation.optimiser_section import optimiser_text, recurrence_grid
from setpoint.recommendation.recommend import Advice
from setpoint.recommendation.tables import alternatives_grid, outcomes_grid, settings_grid
from setpoint.recommendation.wording import explanations, headline
from setpoint.reporting.tables import trust_grid
from setpoint.reporting.text import aligned, blocks, note_lines, trust_lines, warning_lines, wrapped
from setpoint.reporting.wording import pipeline_lines


def answer_text(fit: Fit, advice: Advice) -> str:
    methods = join(dict.fromkeys(fitted.assessment.method for fitted in fit.model.fitted.values()))
    return blocks(
        warning_lines(fit.warnings),
        [wrapped(headline(fit, advice)), *(wrapped(caution, "! ") for caution in advice.cautions)],
        [aligned(settings_grid(fit, advice))],
        [aligned(outcomes_grid(fit, advice))],
        [wrapped(line, "- ") for line in explanations(fit, advice)],
        [aligned(alternatives_grid(fit, advice))],
        [wrapped(optimiser_text(advice)), aligned(recurrence_grid(fit, advice))],
        [f"Checked by {methods}:", *trust_lines(trust_grid(fit))],
        [wrapped(line, "- ") for line in pipeline_lines(fit.model)],
        note_lines(fit.notes),
    )
