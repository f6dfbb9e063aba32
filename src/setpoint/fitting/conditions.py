"""The conditions of the noise factors that predictions are averaged over."""

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.validation.folds import identify
from setpoint.spec.space import Space

_MOST_CONDITIONS = 16


def noise_conditions(x: Matrix, space: Space) -> tuple[Matrix, Vector]:
    """The tested combinations of the noise factors and their shares of the runs; of many, an even sample.

    Blocks count alike whatever their size, as they do in the analysis of variance.
    """
    noise, weights = x[:, space.where("noise")], np.ones(len(x))
    if space.block:
        blocks = identify(x[:, [space.names.index(space.block)]])
        weights = 1 / np.bincount(blocks)[blocks]
    labels = identify(noise)
    conditions, shares = noise[np.unique(labels, return_index=True)[1]], np.bincount(labels, weights) / weights.sum()
    if len(shares) <= _MOST_CONDITIONS:
        return conditions, shares
    middles = (np.arange(_MOST_CONDITIONS) + 0.5) / _MOST_CONDITIONS
    return conditions[np.searchsorted(shares.cumsum(), middles)], np.full(_MOST_CONDITIONS, 1 / _MOST_CONDITIONS)


def noise_ranges(x: Matrix, space: Space) -> dict[str, Vector]:
    """Beyond them a stated value extrapolates, as an unseen level does. A new block is to be expected."""
    columns = [j for j in space.where("noise") if space.names[j] != space.block]
    return {space.names[j]: np.array([np.nanmin(x[:, j]), np.nanmax(x[:, j])]) for j in columns}
