"""An analysis of variance as a Document: a few blocks of text for each response, or a section of a page."""

from collections.abc import Iterator
from functools import partial

from setpoint.anova import wording
from setpoint.anova.checks import check_first, checks
from setpoint.anova.figures import effect_plots, residual_plots
from setpoint.anova.findings import Finding
from setpoint.anova.shape import shape_remarks
from setpoint.anova.slices import SurfaceSlices
from setpoint.data.dataset import Dataset
from setpoint.reporting.document import (
    Block,
    BriefOnly,
    Bullets,
    CheckFirst,
    Document,
    Equation,
    Group,
    Heading,
    Headline,
    Links,
    PageOnly,
    Paragraph,
    Section,
    TableBlock,
)
from setpoint.reporting.tables import roles_grid


def anova_document(data: Dataset, findings: list[Finding]) -> Document:
    """Return the warnings, then the analysis of each response, and last the notes on the data."""
    by_anchor = {f"response-{number}": finding for number, finding in enumerate(findings, start=1)}
    overview: list[Block] = [CheckFirst(check_first(data, findings)), PageOnly(partial(_overview, data, by_anchor))]
    blocks: list[Block] = [Section("overview", "", overview)]
    for anchor, finding in by_anchor.items():
        forms: list[Block] = [BriefOnly(_brief_form(data, finding)), PageOnly(partial(_page_form, data, finding))]
        blocks.append(Section(anchor, wording.heading(data, finding), forms))
    notes: list[Block] = [
        Group([BriefOnly([Paragraph(wording.METHOD)]), Bullets(data.notes)]),
        PageOnly(lambda: [TableBlock(roles_grid(data), style="")]),
    ]
    blocks.append(Section("data", "Notes on the data", notes))
    return Document(data.table.name, blocks, source=data.table.name)


def _overview(data: Dataset, by_anchor: dict[str, Finding]) -> Iterator[Block]:
    yield Headline("Analysis of variance")
    for finding in by_anchor.values():
        yield _significant_terms(data, finding)
    yield Heading("Tables, checks and plots")
    yield Links([(anchor, finding.title, "") for anchor, finding in by_anchor.items()])


def _significant_terms(data: Dataset, finding: Finding) -> Block:
    heading = Heading(wording.heading(data, finding))
    summary = Paragraph(wording.summary(finding.analysis))
    return Group([heading, summary, Bullets(wording.significant_terms(finding.analysis))])


def _brief_form(data: Dataset, finding: Finding) -> list[Block]:
    """Return one response's blocks for the terminal."""
    analysis = finding.analysis
    return [
        _significant_terms(data, finding),
        # The scores stand indented below the table, as an equation does below its title.
        Group([TableBlock(wording.anova_grid(analysis), right=True), Equation(wording.scores(analysis))]),
        Group([Paragraph("In real units:"), Equation(wording.equation(data, finding, real=True))]),
        _coded_equation(data, finding),
        Bullets([*checks(data, finding), *shape_remarks(finding)]),
        TableBlock(wording.path_grid(data, finding)),
    ]


def _coded_equation(data: Dataset, finding: Finding) -> Block:
    title = Paragraph(f"Coded, as {wording.coding(finding.analysis) or 'contrasts'}:", "aside")
    return Group([title, Equation(wording.equation(data, finding, real=False))])


def _page_form(data: Dataset, finding: Finding) -> Iterator[Block]:
    """Yield one response's blocks for the page, which adds the plots."""
    analysis = finding.analysis
    yield Paragraph(f"{wording.METHOD} Blue bars are significant at 5%.", "aside")
    yield Group([TableBlock(wording.anova_grid(analysis), "figures compact"), *effect_plots(finding)], "beside")
    yield Paragraph(wording.scores(analysis))

    yield Heading("Equation")
    in_real_units = wording.equation(data, finding, real=True)
    brackets = ", where a bracket is 1 at that level and otherwise 0" if "[" in in_real_units else ""
    yield Paragraph(f"In real units{brackets}:", "aside")
    yield Equation(in_real_units)
    yield _coded_equation(data, finding)

    yield Heading("Checks")
    yield Bullets(checks(data, finding))
    yield Group(residual_plots(data, finding), "curves wide")

    yield Heading("Shape of the surface")
    yield Bullets(shape_remarks(finding))
    yield Group([TableBlock(wording.path_grid(data, finding), "figures compact")], "beside")
    yield Paragraph(
        "In the plots the other factors stay at their centre or given value, and categories are averaged. "
        "Darker is higher, grey is untested, and dots are runs.",
        "aside",
    )
    slices = SurfaceSlices(data, finding)
    yield Group(slices.effect_curves(), "curves")
    yield Group(slices.contours(), "cards")
    yield Group(slices.surfaces(), "cards")

    interactions = slices.interactions()
    if interactions:
        yield Heading("Interactions")
        yield Paragraph("Lines that are not parallel show that one factor's effect depends on the other.", "aside")
        yield Group(interactions, "cards")
