"""A validated monitor as text, as JSON and as a page."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from setpoint._support.names import count, join, rounded, split_unit
from setpoint.monitor import figures as monitor_figures
from setpoint.monitor.cuts import Cuts
from setpoint.monitor.roles import is_wear
from setpoint.monitor.service import only_grows
from setpoint.monitor.tables import mae_by_tool, monitor_leaderboard, task_correlations
from setpoint.monitor.validating import Validated
from setpoint.reporting.document import Grid
from setpoint.reporting.records import json_ready
from setpoint.reporting.rendering import plotly_script, render
from setpoint.reporting.tables import assessments_grid
from setpoint.reporting.text import aligned, blocks, trust_lines, wrapped
from setpoint.reporting.wording import MEANINGS, amount, label

RANDOM_CAUTION = (
    "The random split is only a caution: it lets a model learn from other cuts of the tool that it is tested on, "
    "which is never so in service."
)

_MOST_TOOLS_DRAWN, _MOST_NOTES, _FEW_FEATURES = 24, 12, 15


def cuts_roles(cuts: Cuts) -> Grid:
    columns, grid = cuts.columns, [["Column", "Role", ""]]
    grid += [
        [column, "response", f"measured in {count(int((~np.isnan(y)).sum()), 'cut')}"]
        for column, y in zip(columns.responses.values(), cuts.y.T, strict=True)
    ]
    grid += [
        [column, role, ""]
        for column, role in ((columns.group, "tool"), (columns.time, "cutting time so far"))
        if column
    ]
    grid += [[column, "cutting parameter", ""] for column in columns.parameters]
    source = f"from {join(cuts.recipe.channels)}" if cuts.recipe else join(columns.features)
    grid.append([count(len(columns.features), "feature"), "signals", source])
    return grid + [[column, "not used", reason] for column, reason in columns.unused.items()]


def _size(cuts: Cuts) -> str:
    return f"{count(len(cuts.y), 'cut')} of {count(len(cuts.tools), 'tool')}"


def _headline(found: Validated) -> str:
    parts = []
    for name, response in found.monitor.responses.items():
        error = amount(rounded(response.assessment.mae, response.assessment.mae), response.unit)
        parts.append(
            f"{split_unit(name)[0]} "
            + ("cannot be estimated" if response.assessment.verdict == "none" else f"is off by {error} on average")
        )
    return f"On {'a new tool' if len(found.cuts.tools) > 1 else 'later cuts of this tool'}, {join(parts)}."


def _remarks(found: Validated, board: pd.DataFrame) -> list[str]:
    lines = ["There is one tool, so nothing is known of the error on a new one. Name each cut's tool with --group."] * (
        len(found.cuts.tools) == 1
    )
    for name, rows in board.groupby("response", sort=False):
        by_model = rows.set_index("model")
        if better := list(by_model.index[by_model["against_kept"] == "better"]):
            lines.append(
                f"For {name}, {better[0]} does better than {found.chosen} beyond noise. To keep it: --model {better[0]}"
            )
        elif found.chosen == "default" and by_model.loc["without-signals", "against_kept"] != "worse":
            lines.append(f"For {name}, the signals add nothing sure to the tool's age and the cutting parameters.")
    if growing := [name for name, response in found.monitor.responses.items() if response.grows]:
        lines.append(f"The measured {join(growing)} only grows along a tool, so the estimates never fall.")
    names = found.cuts.responses
    lines += [
        f"The measured {name} often falls along a tool. Check that each tool's rows are in cutting order."
        for name, y in zip(names, found.cuts.y.T, strict=True)
        if is_wear(name) and not only_grows(found.cuts.service, y)
    ]
    if not found.cuts.recipe and len(features := found.cuts.columns.features) <= _FEW_FEATURES:
        lines.append(
            f"{join(features)} must be known during a cut. Leave out any that is measured later with --ignore."
        )
    lines += [
        f"The correlation of {names[a]} with {names[b]} is {r:.2f}."
        for (a, b), r in list(task_correlations(found.cuts).items())[:6]
    ]
    return lines


def _board_grid(found: Validated, board: pd.DataFrame, name: str) -> Grid:
    def figure(value: float) -> str:
        return "" if np.isnan(value) else rounded(value, value / 10)

    grid = [
        [label(name, found.cuts.unit(name)), "MAE", "RMSE", "MAE by tool", f"Against {found.chosen}", "Random split"]
    ]
    for row in board[board["response"] == name].to_dict("records"):
        spread = f"{figure(row['best_tool_mae'])} to {figure(row['worst_tool_mae'])}"
        standing = row["against_kept"] if isinstance(row["against_kept"], str) else "kept"
        grid.append(
            [row["model"], figure(row["mae"]), figure(row["rmse"]), spread, standing, figure(row["random_split_mae"])]
        )
    return grid


def _trust(found: Validated) -> Grid:
    return assessments_grid({label(name, r.unit): r.assessment for name, r in found.monitor.responses.items()}, "Cuts")


def monitor_text(found: Validated) -> str:
    board, cuts = monitor_leaderboard(found), found.cuts
    more = len(cuts.notes) - _MOST_NOTES
    notes = [*cuts.notes[:_MOST_NOTES], *[f"And {more:,} more, in the report."] * (more > 0)]
    return blocks(
        [f"{cuts.table.name}: {_size(cuts)}", aligned(cuts_roles(cuts)[1:])],
        [wrapped(_headline(found))],
        [f"Checked by {found.method}:", *trust_lines(_trust(found))],
        *([aligned(_board_grid(found, board, name))] for name in cuts.responses),
        [wrapped(line, "- ") for line in [RANDOM_CAUTION, *_remarks(found, board)]],
        ["Notes:"] * bool(notes) + [wrapped(note, "- ") for note in notes],
    )


def monitor_record(found: Validated, seed: int) -> dict[str, Any]:
    board, cuts, responses = monitor_leaderboard(found), found.cuts, {}
    for k, (name, response) in enumerate(found.monitor.responses.items()):
        scores = {key: value for key, value in asdict(response.assessment).items() if key != "settings"}
        kept = board[(board["response"] == name) & (board["model"] == found.chosen)]
        spread = {
            "mae_by_tool": mae_by_tool(found, found.errors(found.chosen, k)),
            "random_split_mae": kept["random_split_mae"].item(),
        }
        responses[name] = scores | {"coverage": response.assessment.coverage, **spread, "grows": response.grows}
    pairs = [
        {"responses": [cuts.responses[a], cuts.responses[b]], "pearson": r}
        for (a, b), r in task_correlations(cuts).items()
    ]
    record = {
        "responses": responses,
        "model": found.chosen,
        "leaderboard": board.to_dict("records"),
        "correlations": pairs,
    }
    return json_ready(
        record | {"columns": asdict(cuts.columns), "warnings": [*_remarks(found, board), *cuts.notes], "seed": seed}
    )


def monitor_html(found: Validated, *, plots: bool = True) -> str:
    board, cuts = monitor_leaderboard(found), found.cuts
    boards, remarks = (
        [_board_grid(found, board, name) for name in cuts.responses],
        [RANDOM_CAUTION, *_remarks(found, board)],
    )
    if not plots:
        return render(
            "tables_fragment.html",
            headline=_headline(found),
            cautions=(),
            grids=[_trust(found), *boards],
            explanations=remarks,
        )
    tools = range(min(len(cuts.tools), _MOST_TOOLS_DRAWN))
    responses = [
        {
            "title": label(name, response.unit),
            "verdict": response.assessment.verdict,
            "meaning": MEANINGS[response.assessment.verdict].replace("runs", "cuts"),
            "board": boards[k],
            "spread": monitor_figures.error_by_tool(
                found, k, {m: mae_by_tool(found, found.errors(m, k)) for m in board[board["response"] == name]["model"]}
            ),
            "curves": [(cuts.tools[tool], monitor_figures.wear_curve(found, k, tool)) for tool in tools],
        }
        for k, (name, response) in enumerate(found.monitor.responses.items())
    ]
    return render(
        "monitor.html",
        name=cuts.table.name,
        size=_size(cuts),
        headline=_headline(found),
        method=found.method,
        trust=_trust(found),
        remarks=remarks,
        responses=responses,
        left_out=len(cuts.tools) - len(tools),
        pairs=[(r, monitor_figures.task_pair(cuts, *pair)) for pair, r in list(task_correlations(cuts).items())[:10]],
        notes=cuts.notes,
        roles=cuts_roles(cuts),
        plotly=plotly_script(),
    )
