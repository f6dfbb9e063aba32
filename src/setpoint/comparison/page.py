"""A comparison as text, as a table, as JSON and as a page."""

from dataclasses import asdict
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from setpoint._support.extras import install_command, installed
from setpoint._support.names import split_unit
from setpoint.comparison import figures, insight_figures
from setpoint.comparison import wording as words
from setpoint.comparison.ablations import by_features, by_materials
from setpoint.comparison.board import Board, Row
from setpoint.comparison.comparing import Compared
from setpoint.comparison.entries import DEFAULT, MEAN
from setpoint.comparison.insight import correlations, explanations
from setpoint.fitting.pipelines.layout import layout_of
from setpoint.fitting.pipelines.recipes import declared_pipelines
from setpoint.reporting.records import json_ready
from setpoint.reporting.rendering import plotly_script, render
from setpoint.reporting.tables import roles_grid
from setpoint.reporting.text import aligned, blocks, note_lines, warning_lines, wrapped
from setpoint.reporting.wording import size_text
from setpoint.spec.file import pipeline_text

_SHOWN = 8  # leaders in the terminal
_MAIN_METRICS = ["rmse", "mae", "r2"]


def comparison_text(compared: Compared) -> str:
    parts = [part for board in compared.boards for part in _board_text(compared, board)]
    split = [wrapped(words.SPLIT_CAUTION, "! ")] * bool(compared.boards[0].split)
    return blocks(warning_lines(compared.data.warnings), *parts, split, note_lines(compared.notes))


def _board_text(compared: Compared, board: Board) -> list[list[str]]:
    always = "auto", MEAN, *declared_pipelines(compared.data)
    shown = [r for i, r in enumerate(board.ranked) if i < _SHOWN or r.entry.base in always]
    more = len(board.ranked) - len(shown)
    parts = [
        [f"{words.title(compared.data, board)}: {words.checked_text(board)}", wrapped(words.headline(compared, board))],
        [aligned(words.leaderboard(shown, _MAIN_METRICS, leader=False)), *[f"  and {more} more"] * bool(more)],
        [wrapped(line, "! ") for line in words.failure_lines(board)],
        ["To use it, add to the study file:", usage(compared, board, board.winner)] if board.winner else [],
    ]
    if board.split:
        sentence, described, scores = words.split_parts(compared, board, _MAIN_METRICS)
        kept = [row for i, row in enumerate(scores) if i <= _SHOWN or row[0] in {r.entry.name for r in shown}]
        parts += [[wrapped(f"Single split. {sentence}"), aligned(described, right=True)], [aligned(kept, right=True)]]
    return parts


def usage(compared: Compared, board: Board, row: Row) -> str:
    """The lines of a study file that give the response this pipeline."""
    entry, stated = row.entry, declared_pipelines(compared.data).get(row.entry.base)
    if entry.pipeline == stated or entry.name == entry.base:
        return pipeline_text(board.response, entry.base, None)
    names = (f"{split_unit(board.response)[0]}-model{f'-{k}' * (k > 1)}" for k in count(1))
    return pipeline_text(
        board.response, next(n for n in names if n not in declared_pipelines(compared.data)), entry.pipeline
    )


def leaderboard_frame(compared: Compared) -> pd.DataFrame:
    return pd.DataFrame([_flat(compared, board, row) for board in compared.boards for row in board.ranked])


def _flat(compared: Compared, board: Board, row: Row) -> dict[str, Any]:
    pipeline, plain = row.entry.pipeline, row.entry.name in (MEAN, "quadratic")
    fusion = pipeline.materials or layout_of(compared.data).fusion
    return {
        "response": board.response,
        "pipeline": row.entry.name,
        "model": pipeline.model,
        "features": None if plain else layout_of(compared.data).strategy(pipeline),
        "materials": fusion if compared.data.space.materials and not plain else None,
        "selector": pipeline.selector,
        "tuner": pipeline.tuner,
        "verdict": row.verdict,
        "against_default": row.against_default or None,
        "against_leader": row.against_leader or None,
        "q2": row.q2,
        **{key: row.scores[key] for key in words.METRICS},
        **{f"training_{key}": row.whole.training[key] for key in _MAIN_METRICS},
        **{f"split_{key}": value for key, value in row.split.items()},
    }


def comparison_record(compared: Compared) -> dict[str, Any]:
    responses = {board.response: _board_record(compared, board) for board in compared.boards}
    warnings = [*compared.data.warnings, *compared.notes]
    return json_ready({"responses": responses, "by": compared.by, "warnings": warnings, "seed": compared.seed})


def _board_record(compared: Compared, board: Board) -> dict[str, Any]:
    record: dict[str, Any] = {
        "headline": words.headline(compared, board),
        "method": board.plan.method,
        "winner": board.winner and board.winner.entry.name,
        "leaderboard": [
            _flat(compared, board, row)
            | {"declared": asdict(row.entry.pipeline), "kept": row.whole.features, "tuned": row.whole.tuned}
            for row in board.ranked
        ],
        "failures": board.failures,
        "split": None,
    }
    if board.split:
        sets, statistic, p = words.split_facts(compared.data, board)
        rows = compared.data.table.row_numbers(board.split.test)
        record["split"] = {"test_rows": rows, **sets, "ks_statistic": statistic, "ks_p": p, "note": words.SPLIT_CAUTION}
    return record


def comparison_html(compared: Compared, *, plots: bool = True) -> str:
    data, rng = compared.data, np.random.default_rng(compared.seed)
    summaries = [
        {
            "title": words.title(data, board),
            "headline": words.headline(compared, board),
            "checked": words.checked_text(board),
            "leaderboard": words.leaderboard(board.ranked, list(words.METRICS), leader=True),
            "failures": words.failure_lines(board),
        }
        for board in compared.boards
    ]
    if not plots:
        return render("compare_fragment.html", boards=summaries, notes=compared.notes, warnings=data.warnings)
    related = correlations(data)
    return render(
        "compare.html",
        name=data.table.name,
        size=size_text(data),
        metric=words.METRICS[compared.by],
        boards=[s | _details(compared, board, rng) for s, board in zip(summaries, compared.boards, strict=True)],
        without_shap="" if installed("shap") else install_command("shap"),
        split_caution=words.SPLIT_CAUTION,
        heatmap=insight_figures.heatmap(related),
        pairs=insight_figures.pair_plot(related),
        notes=compared.notes,
        warnings=data.warnings,
        roles=roles_grid(data),
        plotly=plotly_script(),
    )


def _details(compared: Compared, board: Board, rng: np.random.Generator) -> dict[str, Any]:
    data, by = compared.data, compared.by
    ablations = {"Feature strategies": by_features(data, board, rng), "Materials": by_materials(data, board, rng)}
    offered = board.winner or next((row for row in board.ranked if row.entry.name not in (DEFAULT, MEAN)), None)
    return {
        "usage": offered and (offered.entry.name, usage(compared, board, offered)),
        "errors": figures.training_against_held_out(compared, board),
        "ablations": {
            name: (figures.ablation_bars(compared, board, found), words.ablation_grid(found, board, by))
            for name, found in ablations.items()
            if found
        },
        "runs": figures.run_by_run(data, board),
        "sweeps": figures.error_against_features(data, board),
        "choices": words.choices_grid(board),
        "shap": [
            (found, insight_figures.shap_swarm(found, data.unit(board.response)))
            for found in explanations(data, board, rng)
        ],
        "split": board.split and words.split_parts(compared, board, list(words.METRICS)),
    }
