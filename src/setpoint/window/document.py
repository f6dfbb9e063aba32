"""The Document of a process window, and the part of it that the report of a run shows too."""

from typing import TYPE_CHECKING

from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import rounded
from setpoint.reporting.document import (
    Block,
    BriefOnly,
    Bullets,
    Cautions,
    CheckFirst,
    Document,
    Group,
    Headline,
    PageOnly,
    Paragraph,
    Section,
    TableBlock,
)
from setpoint.reporting.tables import roles_grid, trust_grid
from setpoint.reporting.wording import size_text
from setpoint.window.figures import slice_plots
from setpoint.window.tables import check_runs_grid, ranges_grid, risks_grid, sources_grid
from setpoint.window.wording import conflicts, explanations, headline

if TYPE_CHECKING:
    from setpoint.window.result import Window


def window_document(window: "Window") -> Document:
    """Return all that `window` says."""
    fit = window.fit
    answer = [
        CheckFirst(fit.warnings),
        Group([Headline(headline(window)), Cautions(window.cautions)]),
        *_details(window),
    ]
    trust: list[Block] = [
        TableBlock(trust_grid(fit), style=""),
        Bullets(fit.notes),
        TableBlock(roles_grid(fit.data), style=""),
    ]
    blocks: list[Block] = [
        Section("window", "", answer),
        BriefOnly([Bullets(fit.notes, title="Notes:")]),
        PageOnly(lambda: [Section("data", "How far to trust it", trust)]),
    ]
    return Document(fit.data.table.name, blocks, source=f"{fit.data.table.name}, {size_text(fit.data)}")


def window_section(window: "Window") -> Section:
    """Return the window as a section of a run's report, which has already given the cautions that they share."""
    blocks = [Paragraph(headline(window)), Cautions(conflicts(window)), *_details(window)]
    return Section("window", "How far the settings may move", blocks)


def _details(window: "Window") -> list[Block]:
    grids = [ranges_grid(window), risks_grid(window), sources_grid(window), check_runs_grid(window)]
    return [
        Group([TableBlock(grid) for grid in grids], "pair"),
        Bullets(explanations(window)),
        PageOnly(lambda: _slices(window)),
    ]


def _slices(window: "Window") -> list[Block]:
    with single_threaded():
        plots = slice_plots(window)
    if not plots:
        return []
    legend = (
        "Slices through the star, with the other factors held there. In the green area a part has a chance of at least "
        f"{rounded(100 * window.probability)}% of meeting every limit. On a coloured line the prediction is just at a "
        "limit. Runs are drawn whatever their other factors were. The window can be smaller than a slice allows, since "
        "it also holds while the other factors move."
    )
    return [Paragraph(legend, "aside"), Group(plots, "cards")]
