"""A validated monitor's errors and held-out estimates, as tables."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.validation.differences import standings
from setpoint.monitor.cuts import Cuts
from setpoint.monitor.validating import Validated


def mae_by_tool(found: Validated, errors: Any) -> dict[str, float]:
    means = pd.Series(np.abs(errors)).groupby(found.cuts.service.tool).mean().dropna()
    return {found.cuts.tools[k]: value for k, value in zip(means.index.tolist(), means.tolist(), strict=True)}


def monitor_leaderboard(found: Validated) -> pd.DataFrame:
    """Standings are against the model that was kept, with each tool as one unit."""
    rows, models = [], list(found.scores)
    for k, name in enumerate(found.cuts.responses):
        errors = np.array([found.errors(model, k) for model in models])
        units = found.cuts.service.tool if len(found.cuts.tools) > 1 else np.arange(errors.shape[1])
        losses = np.array([np.bincount(units, np.nan_to_num(np.abs(some))) for some in errors], dtype=float)
        words = standings(losses, models.index(found.chosen), np.random.default_rng(0))
        board: list[dict[str, Any]] = []
        for model, some, word in zip(models, errors, words, strict=True):
            tools, shuffled = mae_by_tool(found, some).values(), pd.Series(found.errors(model, k, at_random=True))
            sizes = {"mae": float(np.nanmean(np.abs(some))), "rmse": float(np.sqrt(np.nanmean(some**2)))}
            spread = {
                "best_tool_mae": min(tools),
                "worst_tool_mae": max(tools),
                "random_split_mae": float(shuffled.abs().mean()),
            }
            board.append({"response": name, "model": model, **sizes, **spread, "against_kept": word or None})
        rows += sorted(board, key=lambda row: row["mae"])
    return pd.DataFrame(rows)


def held_out_cuts(found: Validated) -> pd.DataFrame:
    cuts = found.cuts
    columns: dict[str, Any] = {
        "tool": np.array(cuts.tools, dtype=object)[cuts.service.tool],
        "cut": cuts.service.count.astype(int),
    }
    for k, name in enumerate(cuts.responses):
        parts = cuts.y, found.scores[found.chosen].held_out, found.low, found.high
        columns |= {
            name + suffix: part[:, k] for suffix, part in zip(("", "_predicted", "_low", "_high"), parts, strict=True)
        }
    return pd.DataFrame(columns, index=pd.Index(cuts.table.row_numbers(np.arange(len(cuts.y))), name="row"))


def task_correlations(cuts: Cuts) -> dict[tuple[int, int], float]:
    matrix = pd.DataFrame(cuts.y).corr(min_periods=3).to_numpy()
    return {pair: float(matrix[pair]) for pair in combinations(range(cuts.y.shape[1]), 2) if not np.isnan(matrix[pair])}
