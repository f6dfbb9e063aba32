"""Descriptions of all the runs together: SHAP values and correlations. They are no evidence of prediction."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Matrix
from setpoint._support.extras import is_installed
from setpoint.comparison.leaderboard import Leaderboard
from setpoint.data.dataset import Dataset
from setpoint.features.rankings import sample_rows, shap_values
from setpoint.fitting.learners import runs_of
from setpoint.fitting.pipelines.layout import layout_of
from setpoint.fitting.pipelines.preparation import prepare_features
from setpoint.spec.methods import Pipeline, Strategy

_MOST_FEATURES = 12
"""The most features whose SHAP values are shown."""

_MOST_ROWS = 2000
"""The most runs that the explained forest is fitted to."""

_MOST_COLUMNS = 45
"""The most columns, inputs and responses together, whose correlations are shown."""

_FEWEST_INPUTS = 5
"""There is room for this many inputs among the correlations, however many responses there are."""

_LEAST_DEGREES = 1e-9
"""A floor for the degrees of freedom, for two columns that have under three runs in common."""


@dataclass(frozen=True)
class Explanation:
    """The SHAP values of a random forest. The matrices are (a sample of the runs, names).

    Attributes:
        expanded: Whether the forest saw the expanded features, or only the inputs.
        offered: How many features it saw.
        names: The features that matter most.
        values: The value of each of those features in each run.
        effects: The SHAP values: what each feature adds to the forest's prediction of each run.
    """

    expanded: bool
    offered: int
    names: list[str]
    values: Matrix
    effects: Matrix


def explanations(data: Dataset, board: Leaderboard, rng: np.random.Generator) -> list[Explanation]:
    """Return the SHAP values of a forest on the inputs and, if expanded features were compared, of one on those.

    The list is empty without the shap library, or if the response is constant.
    """
    runs = runs_of(data, board.response)
    runs = runs.take(sample_rows(len(runs.y), _MOST_ROWS, rng))
    if not is_installed("shap") or not np.ptp(runs.y):
        return []
    strategies: list[Strategy] = ["physics"]
    if any("expanded" in score.entry.pipeline.features for score in board.ranked):
        strategies.append("expanded+physics")
    explained = []
    for strategy in strategies:
        preparation, _ = prepare_features(Pipeline(features=strategy), layout_of(data), runs.x)
        x = preparation(runs.x)
        if not x.size:
            continue
        rows, effects = shap_values(x, runs.y, rng)
        leading = np.argsort(-np.abs(effects).mean(axis=0), kind="stable")[:_MOST_FEATURES]
        explanation = Explanation(
            expanded="expanded" in strategy,
            offered=x.shape[1],
            names=[preparation.names[j] for j in leading],
            values=x[rows][:, leading],
            effects=effects[:, leading],
        )
        explained.append(explanation)
    return explained


@dataclass(frozen=True)
class Correlations:
    """The correlation of each pair of columns, over the runs that have both.

    Attributes:
        names: The numeric inputs that vary, and then the responses.
        values: A column for each name, and a row for each run.
        response_count: How many of the names are responses.
        pearson: Pearson's coefficient of each pair.
        p: Its p-value, taking the runs as independent.
    """

    names: list[str]
    values: Matrix
    response_count: int
    pearson: Matrix
    p: Matrix


def correlations(data: Dataset) -> Correlations:
    """Correlate the inputs and the responses with each other."""
    from scipy.special import betainc

    layout = layout_of(data)
    inputs = pd.DataFrame(data.fused_inputs)
    varies = inputs.max() > inputs.min()
    columns = [j for j, labels in enumerate(layout.labels) if not labels and varies[j]]
    columns = columns[: max(_MOST_COLUMNS - len(data.y), _FEWEST_INPUTS)]
    values = np.column_stack([data.fused_inputs[:, columns], *data.y.values()])
    pearson = pd.DataFrame(values).corr().to_numpy()

    is_filled = (~np.isnan(values)).astype(float)
    degrees_of_freedom = (is_filled.T @ is_filled - 2).clip(_LEAST_DEGREES)
    p = betainc(degrees_of_freedom / 2, 0.5, (1 - pearson**2).clip(0))  # the two-sided t test
    names = [*(layout.names[j] for j in columns), *data.y]
    return Correlations(names, values, len(data.y), pearson, p)
