"""A design, and what it can estimate, in words, tables and figures."""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._numerics.terms.polynomial import MODELS
from setpoint._support.names import count, join, percent, plain
from setpoint.design.evaluation import EFFECTS, Evaluation, TermPower
from setpoint.design.two_level import ROMAN_NUMERALS
from setpoint.messages import Message, Note
from setpoint.reporting.document import (
    Block,
    BriefOnly,
    Bullets,
    CheckFirst,
    Document,
    Grid,
    Group,
    Headline,
    PageOnly,
    Paragraph,
    Plot,
    Section,
    TableBlock,
)
from setpoint.reporting.factor_axes import factor_axis
from setpoint.reporting.plotting import BLUE, Figure, figure, numbers, points, text
from setpoint.spec.axis import Axis

if TYPE_CHECKING:
    from setpoint.design.result import Design

_MOST_ALIASES = 4
"""The most aliases that are named beside one term."""

_MOST_LOST_TERMS = 12
"""The most terms that get a line each for not being estimable."""

_MOST_DRAWN_FACTORS = 4
"""The runs are plotted for each pair of factors, among at most this many of the factors that vary."""

_PLOT_HEIGHT = 250
"""The height of a plot of the runs, in pixels."""


def design_document(design: "Design") -> Document:
    """Return the design's name and what it can estimate. A page also lists and draws the new runs."""
    evaluation = design.evaluation
    answer: list[Block] = [Headline(_headline(design))]
    if design.reason:
        answer.append(Paragraph(Message("Chosen because ", design.reason, "."), "lead"))
    model = f"the {evaluation.model} model" if evaluation.model in MODELS else "the listed terms"
    title = f"What it can estimate of {model}"
    estimates: list[Block] = [
        Group([BriefOnly([Paragraph(f"{title}:")]), TableBlock(_power_grid(evaluation))]),
        Bullets([*estimation_warnings(evaluation), *_measures(evaluation), *design.notes]),
    ]
    blocks = [
        Section("answer", "", [CheckFirst(design.start.warnings), Group(answer)]),
        Section("estimates", title, estimates),
        Section("runs", "The runs, in the order to make them", [PageOnly(lambda: _run_blocks(design))]),
    ]
    return Document(f"{design.kind} design", blocks)


def estimation_warnings(evaluation: Evaluation) -> list[Note]:
    """Return what the runs will not be able to tell apart, or to test."""
    warnings = []
    for term, aliases in list(evaluation.lost.items())[:_MOST_LOST_TERMS]:
        sentence = f"{term} cannot be estimated: it is aliased with {join(aliases) or 'nothing'}."
        warnings.append(Note(sentence, code="term-not-estimable", severity="caution", term=term, aliases=list(aliases)))
    if evaluation.chains:
        chains = join(" = ".join(chain) for chain in evaluation.chains)
        sentence = f"These interactions cannot be told apart: {chains}."
        warnings.append(Note(sentence, code="aliased-interactions", severity="caution"))
    if not evaluation.residual_df:
        sentence = "No degrees of freedom are left for the error, so the analysis will use Lenth's method."
        warnings.append(Note(sentence, code="saturated-design", severity="caution"))
    return warnings


def _headline(design: "Design") -> str:
    extras = []
    if design.centre_points:
        extras.append(count(design.centre_points, "centre point"))
    if design.replicates > 1:
        extras.append(count(design.replicates, "replicate"))
    blocks = int(design.blocks.max()) + 1
    if blocks > 1:
        extras.append(count(blocks, "block"))
    headline = f"{count(len(design.settings), 'run')}: {design.description}"
    return f"{headline}, with {join(extras)}." if extras else f"{headline}."


def _power_grid(evaluation: Evaluation) -> Grid:
    aliases = [_aliases_text(term, evaluation) for term in evaluation.terms]
    grid = [["Term", "VIF", *(f"Power, {plain(effect)}σ" for effect in EFFECTS)]]
    for term in evaluation.terms:
        powers = ["" if math.isnan(power) else percent(power) for power in term.power]
        grid.append([term.term, f"{term.vif:.2f}", *powers])
    if any(aliases):
        for row, cell in zip(grid, ["Aliased with", *aliases], strict=True):
            row.append(cell)
    return grid


def _aliases_text(term: TermPower, evaluation: Evaluation) -> str:
    """Name the omitted interactions that bias the term, and the model's lost terms that it stands in for."""
    aliases = [name if abs(weight) == 1 else f"{weight:+.2f} {name}" for name, weight in term.aliases]
    for lost, partners in evaluation.lost.items():
        if term.term in partners and lost not in aliases:
            aliases.append(lost)
    if len(aliases) > _MOST_ALIASES:
        aliases = [*aliases[:_MOST_ALIASES], f"{len(aliases) - _MOST_ALIASES} more"]
    return ", ".join(aliases)


def _measures(evaluation: Evaluation) -> Iterator[str]:
    """Yield the sentences below the table: what power means, the efficiencies, the resolution and the discrepancy."""
    if evaluation.residual_df:
        yield (
            "Power is the chance of detecting, at 5%, a term that moves the response by that many standard deviations "
            f"of the noise. The error has {count(evaluation.residual_df, 'degree')} of freedom, "
            f"{evaluation.pure_error_df} from repeats."
        )
    efficiencies = f"G-efficiency {evaluation.g_efficiency:.1f}%"
    if evaluation.d_efficiency is not None:
        efficiencies = f"D-efficiency {evaluation.d_efficiency:.1f}%, {efficiencies}"
    yield f"{efficiencies}. A prediction's variance averages {evaluation.mean_variance:.3g} times that of one run."
    if evaluation.resolution in ROMAN_NUMERALS:
        yield f"Its corner runs have resolution {ROMAN_NUMERALS[evaluation.resolution]}."
    if evaluation.discrepancy is not None:
        yield f"Squared centred L2 discrepancy, on the levels used: {evaluation.discrepancy:.5g}."


def _run_blocks(design: "Design") -> list[Block]:
    return [Group(list(_run_plots(design)), "curves wide"), TableBlock(_runs_grid(design), "figures compact")]


def _runs_grid(design: "Design") -> Grid:
    run_column, block_column, _status_column, *factor_columns = design.planned
    columns = [run_column, block_column, *factor_columns]
    rows = design.runs[columns].itertuples(index=False)
    return [columns, *([plain(cell) for cell in row] for row in rows)]


def _run_plots(design: "Design") -> Iterator[Plot]:
    """Draw the new runs against two factors at a time. Runs that coincide make a darker dot."""
    axes = design.start.space.axes
    varied = np.flatnonzero(np.ptp(design.settings, axis=0) > 0)
    marker = {"color": BLUE, "size": 9, "opacity": 0.5}
    for across, up in combinations(varied[:_MOST_DRAWN_FACTORS], 2):
        x = design.settings[:, across]
        y = design.settings[:, up]
        dots = points(numbers(x), numbers(y), "", marker, hoverinfo="x+y")
        drawn = figure([dots], _plot_axis(axes[across], x), _plot_axis(axes[up], y), height=_PLOT_HEIGHT)
        yield Plot(f"runs by {axes[across].name} and {axes[up].name}", drawn)


def _plot_axis(factor: Axis, values: Vector) -> Figure:
    if not factor.labels:
        return factor_axis(factor, values)
    levels = np.unique(values)
    ticks = {"tickvals": numbers(levels), "ticktext": [text(factor.show(level), longest=14) for level in levels]}
    return factor_axis(factor, values) | ticks
