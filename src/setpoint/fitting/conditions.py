"""The conditions of the noise factors that predictions are averaged over."""

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.validation.folds import number_distinct_rows
from setpoint.data.dataset import Dataset

_MOST_CONDITIONS = 16
"""Each condition costs a prediction of its own, so more than this many are sampled."""


def noise_conditions(data: Dataset) -> tuple[Matrix, Vector]:
    """Return the tested combinations of the noise factors, one to a row, and the share of the runs that each has.

    If there are more than `_MOST_CONDITIONS`, an even sample of them is returned, with equal shares.
    Blocks count alike whatever their size, as they do in the analysis of variance.
    """
    noise = data.x[:, data.space.where("noise")]
    blocks = data.structure.blocks
    run_weights = np.ones(len(noise)) if blocks is None else 1 / np.bincount(blocks)[blocks]
    combinations = number_distinct_rows(noise)
    _, first_rows = np.unique(combinations, return_index=True)
    conditions = noise[first_rows]
    shares = np.bincount(combinations, run_weights) / run_weights.sum()
    if len(shares) <= _MOST_CONDITIONS:
        return conditions, shares
    even_quantiles = (np.arange(_MOST_CONDITIONS) + 0.5) / _MOST_CONDITIONS
    sample = conditions[np.searchsorted(shares.cumsum(), even_quantiles)]
    return sample, np.full(_MOST_CONDITIONS, 1 / _MOST_CONDITIONS)


def noise_ranges(data: Dataset) -> dict[str, Vector]:
    """Return the lowest and highest tested value of each noise factor, beyond which a stated value extrapolates.

    The block is left out, since a new block is to be expected.
    """
    ranges = {}
    for j in data.space.where("noise"):
        name = data.space.names[j]
        if name != data.space.block:
            ranges[name] = np.array([np.nanmin(data.x[:, j]), np.nanmax(data.x[:, j])])
    return ranges
