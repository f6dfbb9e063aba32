"""From coded designs, in which each factor runs from −1 to 1, to the machine's values."""

from itertools import product

import numpy as np

from setpoint._numerics.arrays import Floats, Indices, Matrix, Vector
from setpoint.design.problem import DesignProblem
from setpoint.design.request import MOST_RUNS, use_kind
from setpoint.errors import DesignError
from setpoint.spec.axis import Axis
from setpoint.spec.space import Space


def first_setting(space: Space) -> Matrix:
    """Return one row with each factor at its first value. A design starts from it, and overwrites what it varies."""
    return space.grid(start=0, stop=1)


def spaced_levels(axis: Axis, count: int) -> Vector:
    """Return up to `count` of the factor's values, from end to end. Listed levels are spaced by their position."""
    if axis.is_log_range and count < axis.size:
        return np.unique(axis.at_shares(np.linspace(0, 1, count)))
    positions = np.linspace(0, axis.size - 1, min(count, axis.size))
    return axis.values(np.unique(_round_half_up(positions)))


def decode(space: Space, columns: list[int], coded: Matrix) -> Matrix:
    """Return the settings of a coded design, which has a column for each of `columns`.

    −1, 0 and 1 are the lowest, middle and highest value. Rounding to the steps is symmetric: −c lies as many steps
    above the lowest value as c lies below the highest. A factor that is not in `columns` takes its first value.
    """
    settings = np.repeat(first_setting(space), len(coded), axis=0)
    for column, values in zip(columns, coded.T, strict=True):
        axis = space.axes[column]
        if axis.is_log_range:
            settings[:, column] = axis.at_shares((values + 1) / 2)
        else:
            last = axis.size - 1
            steps_from_end = _round_half_up((1 - np.abs(values)) * last / 2)
            settings[:, column] = axis.values(np.where(values > 0, last - steps_from_end, steps_from_end))
    return settings


def crossed(settings: Matrix, levels: dict[int, Vector]) -> Matrix:
    """Return the settings again for each combination of these columns' levels. The last column changes fastest."""
    size = len(settings) * np.prod([float(len(values)) for values in levels.values()])
    if size > MOST_RUNS:
        raise DesignError(
            f"That design has {size:,.0f} runs, and the limit is {MOST_RUNS:,}. ", use_kind("optimal", "fractional")
        )
    combinations = np.array(list(product(*levels.values())))
    repeated = np.tile(settings, (len(combinations), 1))
    repeated[:, list(levels)] = np.repeat(combinations, len(settings), axis=0)
    return repeated


def repeated_for_each_level(problem: DesignProblem, settings: Matrix) -> Matrix:
    """Return the settings again for each combination of the categories and two-level factors."""
    axes = problem.space.axes
    all_levels = {column: spaced_levels(axes[column], count=MOST_RUNS) for column in problem.without_middle}
    return crossed(settings, all_levels)


def _round_half_up(values: Floats) -> Indices:
    return np.floor(values + 0.5).astype(np.int64)
