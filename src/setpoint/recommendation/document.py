"""The Document of a run: what is printed, and the sections of `report.html`."""

from itertools import combinations
from typing import TYPE_CHECKING

from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import count, join, rounded
from setpoint.fitting.fit import Fit
from setpoint.messages import Message, Phrase
from setpoint.recommendation.effects_section import effects_section, importance_section
from setpoint.recommendation.figures import pareto_plot, predicted_against_measured
from setpoint.recommendation.optimiser_section import optimiser_in_brief, optimiser_section
from setpoint.recommendation.tables import alternatives_grid, confirmation_grid, factors_grid, outcomes_grid
from setpoint.recommendation.wording import answer_sentence, explanations, search_sentences
from setpoint.reporting.document import (
    Block,
    BriefOnly,
    Bullets,
    Cautions,
    CheckFirst,
    Document,
    Group,
    Heading,
    Headline,
    Links,
    PageOnly,
    Paragraph,
    Plot,
    Section,
    TableBlock,
)
from setpoint.reporting.tables import brief_trust, roles_grid, trust_grid
from setpoint.reporting.wording import MEANINGS, name_with_unit, outcome_text, pipeline_lines, size_text, with_unit
from setpoint.suggestion import wording as next_runs_wording
from setpoint.window.document import window_section

if TYPE_CHECKING:
    from setpoint.recommendation.result import Result

# At most this many pairs of goals get a trade-off plot.
_MOST_TRADE_OFFS = 10


def result_document(result: "Result") -> Document:
    """Return the answer, followed in text by a summary of the evidence, and on a page by all of it."""
    data = result.fit.data
    blocks: list[Block] = [
        _answer_section(result),
        BriefOnly(_summary(result)),
        PageOnly(lambda: _later_sections(result)),
    ]
    return Document(data.table.name, blocks, source=f"{data.table.name}, {size_text(data)}")


def _answer_section(result: "Result") -> Section:
    chosen = result.recommendation
    expectation = f"Expect {outcome_text(result.model, chosen, result.goals)}." if chosen else ""
    opening: list[Block] = [
        Headline(answer_sentence(result)),
        PageOnly(lambda: [Paragraph(expectation, "lead")]),
        Cautions(result.cautions),
    ]
    style = "figures chosen" if chosen else "figures"
    blocks: list[Block] = [
        CheckFirst(result.fit.warnings),
        Group(opening),
        Group([TableBlock(factors_grid(result), style), TableBlock(outcomes_grid(result), style)], "pair"),
        Bullets(explanations(result)),
    ]
    if notes := result.fit.notes:
        blocks.append(Links([("data", f"{count(len(notes), 'note')} on the data", " below.")]))
    return Section("answer", "", blocks)


def _summary(result: "Result") -> list[Block]:
    return [
        TableBlock(alternatives_grid(result)),
        *optimiser_in_brief(result),
        _trust_in_brief(result.fit),
        Bullets(pipeline_lines(result.model)),
        Bullets(result.fit.notes, title="Notes:"),
    ]


def _trust_in_brief(fit: Fit) -> Group:
    methods = dict.fromkeys(fitted.assessment.method for fitted in fit.model.fitted.values())
    return brief_trust(join(methods), trust_grid(fit))


def _later_sections(result: "Result") -> list[Block]:
    """Return the sections of the page after the answer."""
    with single_threaded():
        sections = [
            _trust_section(result.fit),
            *importance_section(result),
            *effects_section(result),
            _trade_offs_section(result),
        ]
        if result.process_window:
            sections.append(window_section(result.process_window))
        sections += _confirmation_section(result)
        sections += _next_runs_section(result)
        sections += optimiser_section(result)
        sections.append(_data_section(result.fit))
    return sections


def _trust_section(fit: Fit) -> Block:
    legend = (
        "Each point is a run, predicted by a model that never saw it. The nearer the dotted line, the better. Orange "
        "runs fell outside their 95% interval."
    )
    cards = Group([_verdict_card(fit, response) for response in fit.model.fitted], "cards")
    blocks: list[Block] = [Paragraph(legend, "aside"), cards, Bullets(pipeline_lines(fit.model))]
    return Section("trust", "How far to trust it", blocks)


def _verdict_card(fit: Fit, response: str) -> Group:
    assessment = fit.model.fitted[response].assessment
    unit = fit.model.units[response]
    error = with_unit(rounded(assessment.rmse, assessment.rmse), unit)
    caption = Message(
        f"Checked on {count(assessment.checked, 'run')} by {assessment.method}: ",
        assessment.evidence,
        f". The typical error (RMSE) is {error}, and {assessment.inside:,} of {assessment.checked:,} runs fall inside "
        "their 95% interval.",
    )
    blocks: list[Block] = [
        Heading(name_with_unit(response, unit), assessment.verdict),
        Paragraph(MEANINGS[assessment.verdict]),
        Plot(f"predicted against measured {response}", predicted_against_measured(fit, response), caption),
    ]
    return Group(blocks, "card")


def _trade_offs_section(result: "Result") -> Block:
    pairs = list(combinations(result.goals, 2))[:_MOST_TRADE_OFFS]
    plots = [Plot(f"trade-off of {across} and {up}", pareto_plot(result, across, up)) for across, up in pairs]
    blocks: list[Block] = [
        Paragraph(search_sentences(result), "aside"),
        Group([*plots, TableBlock(alternatives_grid(result))], "pair"),
    ]
    return Section("trade-offs", "Trade-offs and alternatives", blocks)


def _confirmation_section(result: "Result") -> list[Block]:
    grid = confirmation_grid(result)
    if not grid:
        return []
    how = Phrase(
        python=": result.confirm(rows)", command=": setpoint confirm model.setpoint TABLE", app=", see Confirm."
    )
    legend = Message("Runs at the recommended setting should fall in these 95% ranges. To check them", how)
    return [Section("confirm", "Confirming it", [Paragraph(legend, "aside"), Group([TableBlock(grid)], "pair")])]


def _next_runs_section(result: "Result") -> list[Block]:
    suggestion = result.next_runs
    if suggestion is None:
        return []
    legend = Message(
        "These are for learning whether a better setting exists, so they may be risky ones. ",
        Phrase(python="result.next_runs.save", command="setpoint suggest", app="Next runs"),
        " writes them as a run sheet.",
    )
    run_numbers = range(1, len(suggestion.settings) + 1)
    remarks = [*next_runs_wording.reason_lines(suggestion, run_numbers), *next_runs_wording.choice_notes(suggestion)]
    blocks: list[Block] = [
        Paragraph(next_runs_wording.headline(suggestion)),
        Paragraph(legend, "aside"),
        TableBlock(next_runs_wording.runs_grid(suggestion, run_numbers)),
        Bullets(remarks),
    ]
    return [Section("next", "What to run next", blocks)]


def _data_section(fit: Fit) -> Block:
    notes = Bullets(fit.notes) if fit.notes else Paragraph("Nothing unusual was found.")
    return Section("data", "Notes on the data", [notes, TableBlock(roles_grid(fit.data), style="")])
