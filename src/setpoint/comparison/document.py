"""What a comparison says: in brief the leaders of each response, and on a page every score and figure."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from setpoint._support.extras import install_command, is_installed
from setpoint._support.names import count
from setpoint.comparison import description_figures, figures, wording
from setpoint.comparison.entries import DEFAULT, MEAN
from setpoint.comparison.leaderboard import Leaderboard
from setpoint.comparison.wording import MAIN_METRICS, METRICS, SPLIT_CAUTION
from setpoint.fitting.pipelines.recipes import declared_pipelines
from setpoint.reporting.document import (
    Block,
    BriefOnly,
    Bullets,
    Cautions,
    CheckFirst,
    Code,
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
from setpoint.reporting.tables import roles_grid
from setpoint.reporting.wording import size_text

if TYPE_CHECKING:
    from setpoint.comparison.result import Comparison

_LEADERS = 8
"""How many of each response's best pipelines the terminal shows."""


def comparison_document(comparison: Comparison) -> Document:
    """Return which model to use for each response, and the evidence."""
    data = comparison.data
    brief: list[Block] = [CheckFirst(data.warnings)]
    for board in comparison.boards:
        brief += _brief_board(comparison, board)
    if comparison.splits:
        brief.append(Cautions([SPLIT_CAUTION]))
    brief.append(Bullets(comparison.notes, "Notes:"))
    blocks: list[Block] = [BriefOnly(brief), PageOnly(lambda: _sections(comparison))]
    return Document(data.table.name, blocks, source=f"{data.table.name}, {size_text(data)}")


def _brief_board(comparison: Comparison, board: Leaderboard) -> Iterator[Block]:
    """Yield one response's blocks for the terminal."""
    data = comparison.data
    yield Group(
        [
            Heading(f"{wording.title(data, board)}: {wording.checked_text(board)}"),
            Paragraph(wording.headline(data, board, comparison.by)),
        ]
    )

    always_shown = ("auto", MEAN, *declared_pipelines(data))
    shown = [score for place, score in enumerate(board.ranked) if place < _LEADERS or score.entry.base in always_shown]
    hidden = len(board.ranked) - len(shown)
    table = TableBlock(wording.leaderboard_grid(shown, MAIN_METRICS, against_leader=False))
    yield Group([table, Paragraph(f"  and {hidden} more" if hidden else "")])
    yield Cautions(wording.failure_notes(board))
    if board.winner:
        lines = wording.study_file_lines(data, board.response, board.winner)
        yield Group([Paragraph("To use it, add to the study file:"), Code(lines)])

    split = comparison.splits.get(board.response)
    if split:
        statistics = TableBlock(wording.split_statistics_grid(split), right=True)
        yield Group([Paragraph(f"Single split. {wording.split_text(data, split)}"), statistics])
        header, *rows = wording.split_scores_grid(board, comparison.by, MAIN_METRICS)
        name_column = header.index("Pipeline")
        names_shown = {score.entry.name for score in shown}
        rows = [row for place, row in enumerate(rows) if place < _LEADERS or row[name_column] in names_shown]
        yield TableBlock([header, *rows], right=True)


def _sections(comparison: Comparison) -> Iterator[Block]:
    """Yield the sections of the page: the answer, each response, the correlations and the notes."""
    data = comparison.data
    anchors = [f"response-{number}" for number in range(1, len(comparison.boards) + 1)]
    links = [
        (anchor, wording.title(data, board), f": {wording.headline(data, board, comparison.by)}")
        for anchor, board in zip(anchors, comparison.boards, strict=True)
    ]
    fairness = (
        "Every pipeline is scored on the same held-out runs, and does all its scaling, selection and tuning without "
        "them. The lowest of many errors is still partly luck, so only a difference marked better or worse is beyond "
        "noise."
    )
    answer: list[Block] = [
        CheckFirst(data.warnings),
        Headline("Which model to use"),
        Links(links),
        Paragraph(fairness, "aside"),
    ]
    if comparison.notes:
        answer.append(Links([("data", count(len(comparison.notes), "note"), " below.")]))
    yield Section("answer", "", answer)

    for anchor, board in zip(anchors, comparison.boards, strict=True):
        blocks = [
            *_leaderboard(comparison, board),
            *_errors(comparison, board),
            *_shap_values(comparison, board),
            *_single_split(comparison, board),
        ]
        yield Section(anchor, wording.title(data, board), blocks)

    stars = (
        "Pearson's coefficient over all runs. One, two and three stars mean p below 0.05, 0.01 and 0.001, taking the "
        "runs as independent."
    )
    heatmap = Plot("correlations", description_figures.heatmap(comparison.correlations))
    pairs = Plot("pairs", description_figures.pair_plot(comparison.correlations))
    yield Section("correlations", "Correlations", [Paragraph(stars, "aside"), heatmap, pairs])
    yield Section("data", "Notes", [Bullets(comparison.notes), TableBlock(roles_grid(data), style="")])


def _leaderboard(comparison: Comparison, board: Leaderboard) -> Iterator[Block]:
    yield Paragraph(wording.headline(comparison.data, board, comparison.by), "lead")
    yield Paragraph(
        f"{wording.checked_text(board)}, in order of {METRICS[comparison.by]}. EV is explained variance, AARD the "
        "mean relative error, and PAP is 1 − AARD.",
        "aside",
    )
    yield TableBlock(wording.leaderboard_grid(board.ranked, list(METRICS), against_leader=True), "figures compact wide")
    yield Cautions(wording.failure_notes(board))
    best_other = next((score for score in board.ranked if score.entry.name not in (DEFAULT, MEAN)), None)
    offered = board.winner or best_other
    if offered:
        lines = wording.study_file_lines(comparison.data, board.response, offered)
        yield Code(lines, summary=f"Use {offered.entry.name} in a study file")


def _errors(comparison: Comparison, board: Leaderboard) -> Iterator[Block]:
    """Yield the plots and tables that look into the errors: against training, by ablation, by run and by selector."""
    data = comparison.data
    by = comparison.by
    response = board.response
    yield Heading("Training against held-out error")
    yield Paragraph(
        "A long line marks a model that learns its training runs by heart. The default is orange and the mean black.",
        "aside",
    )
    yield Plot(f"training and held-out error of {response}", figures.training_against_held_out(data, board, by))

    for heading, ablation in comparison.ablations[response].items():
        if ablation:
            yield Heading(heading)
            yield Paragraph(
                "Held-out error as one thing changes. Features are those kept on all runs, with the folds that kept "
                "each too.",
                "aside",
            )
            yield Plot(f"{heading.lower()} for {response}", figures.ablation_bars(data, board, by, ablation))
            yield TableBlock(wording.ablation_grid(ablation, board, by), "listing")

    yield Heading("Run by run")
    yield Paragraph("Each run is predicted by fits that never saw it.", "aside")
    yield Plot(f"{response} run by run", figures.run_by_run(data, board))

    sweeps = figures.error_against_features(data, board)
    if sweeps:
        yield Heading("Error against number of features")
        yield Paragraph(
            "What each selector saw when given all the runs; the large dot is its choice. These errors are too low, "
            "since the same runs ranked the features. The leaderboard has the honest ones.",
            "aside",
        )
        yield Plot(f"error of {response} against number of features", sweeps)
    yield TableBlock(wording.choices_grid(board), "listing")


def _shap_values(comparison: Comparison, board: Leaderboard) -> Iterator[Block]:
    explanations = comparison.explanations[board.response]
    if not is_installed("shap"):
        remark = f"They need the shap library: {install_command('shap')}"
    elif not explanations:
        remark = "Nothing varies, so there is nothing to explain."
    else:
        remark = (
            "What each feature adds to a random forest's prediction of each run. The bar and figure are the mean size. "
            "They describe the forest, which finds a pattern in noise too: go by the verdicts above."
        )
    yield Heading("SHAP values")
    yield Paragraph(remark, "aside")
    plots = []
    for explanation in explanations:
        kind = "expanded features" if explanation.expanded else "inputs"
        swarm = description_figures.shap_swarm(explanation, comparison.data.unit(board.response))
        caption = f"{len(explanation.names)} of {explanation.offered} {kind}"
        plots.append(Plot(f"SHAP values of the {kind} for {board.response}", swarm, caption))
    yield Group(plots, "pair")


def _single_split(comparison: Comparison, board: Leaderboard) -> Iterator[Block]:
    split = comparison.splits.get(board.response)
    if split:
        yield Heading("Single split")
        yield Cautions([SPLIT_CAUTION])
        yield Paragraph(wording.split_text(comparison.data, split), "aside")
        yield TableBlock(wording.split_statistics_grid(split), "figures compact")
        yield TableBlock(wording.split_scores_grid(board, comparison.by, list(METRICS)), "figures compact wide")
