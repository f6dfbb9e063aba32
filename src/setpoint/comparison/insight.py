"""Descriptions of all the runs together: SHAP values and correlations. They are no evidence of prediction."""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Matrix
from setpoint._support.extras import installed
from setpoint.comparison.board import Board
from setpoint.data.dataset import Dataset
from setpoint.features.rankings import sample_rows, shap_values
from setpoint.fitting.learners import runs_of
from setpoint.fitting.pipelines.layout import layout_of
from setpoint.fitting.pipelines.preparation import prepare_features
from setpoint.spec.methods import Pipeline, Strategy

_SHOWN = 12  # features
_MOST_COLUMNS, _MOST_ROWS = 45, 2000


@dataclass(frozen=True)
class Explanation:
    """A row for each of some runs, and a column for each leading feature."""

    expanded: bool
    offered: int
    names: list[str]
    values: Matrix
    effects: Matrix


def explanations(data: Dataset, board: Board, rng: np.random.Generator) -> list[Explanation]:
    """Of a random forest on the inputs and, if they were compared, on the expanded ones. It needs the shap library."""
    runs, found = runs_of(data, board.response), []
    runs = runs.take(sample_rows(len(runs.y), _MOST_ROWS, rng))
    strategies: list[Strategy] = ["physics"]
    if any("expanded" in row.entry.pipeline.features for row in board.ranked):
        strategies.append("expanded+physics")
    for strategy in strategies if installed("shap") and np.ptp(runs.y) else ():
        preparation, _ = prepare_features(Pipeline(features=strategy), layout_of(data), runs.x)
        if (x := preparation(runs.x)).size:
            rows, effects = shap_values(x, runs.y, rng)
            top = np.argsort(-np.abs(effects).mean(axis=0), kind="stable")[:_SHOWN]
            names = [preparation.names[j] for j in top]
            found.append(Explanation(strategy != "physics", x.shape[1], names, x[rows][:, top], effects[:, top]))
    return found


@dataclass(frozen=True)
class Correlations:
    """Of the numeric inputs that vary, and then the responses, over the runs that have both of a pair."""

    names: list[str]
    values: Matrix
    responses: int
    pearson: Matrix
    p: Matrix


def correlations(data: Dataset) -> Correlations:
    import pandas as pd
    from scipy.special import betainc

    frame = pd.DataFrame(data.fused_inputs).iloc[
        :, [j for j, labels in enumerate(layout_of(data).labels) if not labels]
    ]
    frame = frame.loc[:, frame.max() > frame.min()]
    inputs = [layout_of(data).names[int(j)] for j in frame.columns][: max(_MOST_COLUMNS - len(data.y), 5)]
    values = np.column_stack([frame.to_numpy()[:, : len(inputs)], *data.y.values()])
    pearson, filled = pd.DataFrame(values).corr().to_numpy(), 1.0 * ~np.isnan(values)
    p = betainc((filled.T @ filled - 2).clip(1e-9) / 2, 0.5, (1 - pearson**2).clip(0))
    return Correlations([*inputs, *data.y], values, len(data.y), pearson, p)
