"""What `monitor fit` says: the roles, the verdicts and the leaderboards, and on a page each tool's curves."""

import math
from typing import TYPE_CHECKING

import numpy as np

from setpoint._support.names import count, join, rounded, split_unit
from setpoint.monitor.cuts import Cuts
from setpoint.monitor.figures import error_by_tool_figure, response_pair_figure, response_title, tool_figure
from setpoint.reporting.document import (
    Block,
    BriefOnly,
    Bullets,
    Document,
    Grid,
    Group,
    Heading,
    Headline,
    PageOnly,
    Paragraph,
    Plot,
    Section,
    TableBlock,
)
from setpoint.reporting.tables import assessments_grid, brief_trust
from setpoint.reporting.wording import MEANINGS, with_unit

if TYPE_CHECKING:
    from setpoint.monitor.result import MonitorResult

_RANDOM_SPLIT_CAUTION = (
    "The random split is only a caution: it lets a model learn from other cuts of the tool that it is tested on, "
    "which is never so in service."
)

# At most this many notes are printed. A page has them all.
_MOST_NOTES = 12

# At most this many tools are drawn for each response.
_MOST_TOOLS_DRAWN = 24

# At most this many pairs of responses are drawn against each other.
_MOST_PAIRS_DRAWN = 10


def monitor_document(result: "MonitorResult") -> Document:
    """Return the document of a fitted monitor."""
    cuts = result.cuts
    size = f"{count(len(cuts.y), 'cut')} of {count(len(cuts.tools), 'tool')}"
    trust = _trust_grid(result)
    answer: list[Block] = [
        BriefOnly(
            [Group([Paragraph(f"{cuts.table.name}: {size}"), TableBlock(_roles_grid(cuts)[1:], "", has_header=False)])]
        ),
        Headline(_headline(result)),
        BriefOnly([brief_trust(result.method, trust)]),
        PageOnly(lambda: [Paragraph(f"Checked by {result.method}.", "aside"), TableBlock(trust, "")]),
        BriefOnly([TableBlock(_leaderboard_grid(result, name)) for name in cuts.responses]),
        Bullets([_RANDOM_SPLIT_CAUTION, *result.findings]),
    ]
    blocks: list[Block] = [
        Section("answer", "", answer),
        PageOnly(lambda: [_response_section(result, column) for column in range(len(cuts.responses))]),
        PageOnly(lambda: _correlations_section(result)),
        BriefOnly([_brief_notes(cuts)]),
        PageOnly(
            lambda: [Section("data", "Notes on the data", [Bullets(cuts.notes), TableBlock(_roles_grid(cuts), "")])]
        ),
    ]
    return Document(cuts.table.name, blocks, source=f"{cuts.table.name}, {size}")


def _headline(result: "MonitorResult") -> str:
    clauses = []
    for name, response in result.monitor.fitted.responses.items():
        subject = split_unit(name)[0]
        mae = response.assessment.mae
        if response.assessment.verdict == "none":
            clauses.append(f"{subject} cannot be estimated")
        else:
            clauses.append(f"{subject} is off by {with_unit(rounded(mae, mae), response.unit)} on average")
    where = "a new tool" if len(result.cuts.tools) > 1 else "later cuts of this tool"
    return f"On {where}, {join(clauses)}."


def _roles_grid(cuts: Cuts) -> Grid:
    columns = cuts.columns
    grid = [["Column", "Role", ""]]
    for column, y in zip(columns.responses.values(), cuts.y.T, strict=True):
        measured = int((~np.isnan(y)).sum())
        grid.append([column, "response", f"measured in {count(measured, 'cut')}"])
    if columns.group:
        grid.append([columns.group, "tool", ""])
    if columns.time:
        grid.append([columns.time, "cutting time so far", ""])
    grid += [[column, "cutting parameter", ""] for column in columns.parameters]
    origin = f"from {join(cuts.recipe.channels)}" if cuts.recipe else join(columns.features)
    grid.append([count(len(columns.features), "feature"), "signals", origin])
    grid += [[column, "not used", reason] for column, reason in columns.unused.items()]
    return grid


def _trust_grid(result: "MonitorResult") -> Grid:
    responses = result.monitor.fitted.responses
    return assessments_grid(
        {response_title(result.cuts, name): responses[name].assessment for name in responses}, "Cuts"
    )


def _leaderboard_grid(result: "MonitorResult", response: str) -> Grid:
    title = response_title(result.cuts, response)
    grid = [[title, "MAE", "RMSE", "MAE by tool", f"Against {result.monitor.fitted.model}", "Random split"]]
    for score in result.scores[response].values():
        row = [
            score.model,
            _error_text(score.mae),
            _error_text(score.rmse),
            f"{_error_text(score.best_tool_mae)} to {_error_text(score.worst_tool_mae)}",
            score.against_kept or "kept",
            _error_text(score.random_split_mae),
        ]
        grid.append(row)
    return grid


def _error_text(error: float) -> str:
    """Write an error to the precision of a tenth of itself, or leave the cell empty for NaN."""
    return "" if math.isnan(error) else rounded(error, error / 10)


def _brief_notes(cuts: Cuts) -> Bullets:
    notes: list[str] = list(cuts.notes[:_MOST_NOTES])
    if len(cuts.notes) > _MOST_NOTES:
        notes.append(f"And {len(cuts.notes) - _MOST_NOTES:,} more, in the report.")
    return Bullets(notes, "Notes:")


def _response_section(result: "MonitorResult", column: int) -> Section:
    cuts = result.cuts
    name = cuts.responses[column]
    verdict = result.monitor.fitted.responses[name].assessment.verdict
    legend = (
        "The line is the estimate, cut by cut, of a model that never saw those labels, and the band its 95% interval. "
        "Dots are measured, and orange outside it."
    )
    if len(cuts.tools) > _MOST_TOOLS_DRAWN:
        legend += f" {len(cuts.tools) - _MOST_TOOLS_DRAWN} further tools are not drawn."
    curves = [
        Plot(f"{name} along tool {tool_name}".strip(), tool_figure(result, column, tool), caption=tool_name)
        for tool, tool_name in enumerate(cuts.tools[:_MOST_TOOLS_DRAWN])
    ]
    leaderboard = TableBlock(_leaderboard_grid(result, name), "figures compact")
    blocks: list[Block] = [
        Paragraph(MEANINGS[verdict].replace("runs", "cuts")),
        Group([leaderboard, Plot(f"error of {name} by tool", error_by_tool_figure(result, name))], "beside"),
        Heading("Tool by tool"),
        Paragraph(legend, "aside"),
        Group(curves, "curves wide"),
    ]
    return Section(f"response-{column + 1}", response_title(cuts, name), blocks, verdict)


def _correlations_section(result: "MonitorResult") -> list[Block]:
    plots = [
        Plot(
            f"{pair.second} against {pair.first}",
            response_pair_figure(result.cuts, pair.first, pair.second),
            caption=f"Pearson's coefficient is {pair.pearson:.2f}.",
        )
        for pair in result.correlations[:_MOST_PAIRS_DRAWN]
    ]
    if not plots:
        return []
    legend = Paragraph("Measured values, with a colour for each tool.", "aside")
    return [Section("tasks", "How the responses go together", [legend, Group(plots, "cards")])]
