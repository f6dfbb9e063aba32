"""From coded designs to the machine's values."""

from itertools import product

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint.design.request import MOST_RUNS, Context
from setpoint.errors import DesignError
from setpoint.spec.axis import Axis
from setpoint.spec.space import Space


def spaced(axis: Axis, count: int) -> Vector:
    """Up to `count` of the axis's values, from end to end. Listed levels are spaced by their position."""
    if axis.is_log_range and count < axis.size:
        return np.unique(axis.at_shares(np.linspace(0, 1, count)))
    return axis.values(np.unique(np.floor(np.linspace(0, axis.size - 1, min(count, axis.size)) + 0.5).astype(np.int64)))


def decode(space: Space, columns: list[int], coded: Matrix) -> Matrix:
    """−1, 0 and 1 are the lowest, middle and highest value, and ±c lie equally far from their ends."""
    settings = np.repeat(space.grid(0, 1), len(coded), axis=0)
    for j, values in zip(columns, coded.T, strict=True):
        if space.axes[j].is_log_range:
            settings[:, j] = space.axes[j].at_shares((values + 1) / 2)
            continue
        last = space.axes[j].size - 1
        inward = np.floor((1 - np.abs(values)) * last / 2 + 0.5).astype(np.int64)
        settings[:, j] = space.axes[j].values(np.where(values > 0, last - inward, inward))
    return settings


def crossed(settings: Matrix, levels: dict[int, Vector]) -> Matrix:
    """The settings again for each combination of these columns' levels."""
    size = len(settings) * np.prod([float(len(values)) for values in levels.values()])
    if size > MOST_RUNS:
        raise DesignError(
            f"That design has {size:,.0f} runs, and the limit is {MOST_RUNS:,}. Use --kind optimal or fractional."
        )
    combinations = np.array(list(product(*levels.values())))
    result = np.tile(settings, (len(combinations), 1))
    result[:, list(levels)] = np.repeat(combinations, len(settings), axis=0)
    return result


def over_switches(context: Context, settings: Matrix) -> Matrix:
    return crossed(settings, {j: np.array(spaced(context.space.axes[j], MOST_RUNS)) for j in context.switches})
