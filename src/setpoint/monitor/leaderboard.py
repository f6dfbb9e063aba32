"""The errors of the models that were scored, and how each stands against the one that is kept."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Vector
from setpoint._numerics.validation.differences import standings
from setpoint.monitor.cuts import Cuts
from setpoint.monitor.validation import ModelEstimates


@dataclass(frozen=True)
class ModelScore:
    """One model's errors for one response.

    Attributes:
        model: The model's name.
        mae: The mean absolute error on tools that it never saw.
        rmse: The root mean square of those errors.
        mae_by_tool: The mean absolute error on each tool that has labels.
        random_split_mae: The error when other cuts of the same tool trained it, or NaN if that was not tried.
        against_kept: How it stands against the model that is kept, such as `better`. None for that model itself.
    """

    model: str
    mae: float
    rmse: float
    mae_by_tool: dict[str, float]
    random_split_mae: float
    against_kept: str | None

    @property
    def best_tool_mae(self) -> float:
        """The least error of any tool."""
        return min(self.mae_by_tool.values())

    @property
    def worst_tool_mae(self) -> float:
        """The greatest error of any tool."""
        return max(self.mae_by_tool.values())

    def to_dict(self) -> dict[str, Any]:
        """Return its row of the leaderboard."""
        return {
            "model": self.model,
            "mae": self.mae,
            "rmse": self.rmse,
            "best_tool_mae": self.best_tool_mae,
            "worst_tool_mae": self.worst_tool_mae,
            "random_split_mae": self.random_split_mae,
            "against_kept": self.against_kept,
        }


def rank_models(cuts: Cuts, column: int, estimates: Mapping[str, ModelEstimates], kept: str) -> dict[str, ModelScore]:
    """Score each model on the response in this column, the best first. Comparisons take a tool as one observation."""
    y = cuts.y[:, column]
    errors = {model: estimates[model].held_out[:, column] - y for model in estimates}
    # A model's loss on a tool is the sum of its absolute errors there.
    losses = [np.bincount(cuts.independent_units, np.nan_to_num(np.abs(error))) for error in errors.values()]
    against_kept = standings(np.array(losses, dtype=float), list(errors).index(kept), np.random.default_rng(0))
    scores = []
    for (model, error), standing in zip(errors.items(), against_kept, strict=True):
        random_split_errors = pd.Series(estimates[model].random_split[:, column] - y)
        score = ModelScore(
            model=model,
            mae=float(np.nanmean(np.abs(error))),
            rmse=float(np.sqrt(np.nanmean(error**2))),
            mae_by_tool=_mae_by_tool(cuts, error),
            random_split_mae=float(random_split_errors.abs().mean()),
            against_kept=standing or None,
        )
        scores.append(score)
    return {score.model: score for score in sorted(scores, key=lambda score: score.mae)}


def _mae_by_tool(cuts: Cuts, errors: Vector) -> dict[str, float]:
    means = pd.Series(np.abs(errors)).groupby(cuts.history.tool).mean().dropna()
    return {cuts.tools[tool]: mae for tool, mae in zip(means.index.tolist(), means.tolist(), strict=True)}
