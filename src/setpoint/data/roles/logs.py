"""Telling the readings of a production log from its settings.

A setting is dialled in and left alone for many parts. What the machine measures, such as a peak pressure, a cushion
or a torque, jitters from each part to the next.
"""

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint.data.roles.profiles import ColumnProfile
from setpoint.data.tables import vocabulary

_SHORTEST_LOG = 40
"""A column with fewer values than this is not judged as part of a log."""

_OFTEN_CHANGED = 0.3
"""A reading differs from the row above in more than this share of the rows. For a slow reading, `_HELD` suffices."""

_HELD = 0.1
"""A column that changes in fewer rows than this share is held for long stretches."""

_JITTER = 0.03
"""Nobody dials a change of less than this share of the value before every part."""

_SLOW_DRIFT = 0.01
"""Changes of less than this share of the value mark a slow reading, such as the temperature of the hall."""

_REVERSALS = 0.1
"""A column that reverses its direction in less than this share of its changes is being swept."""

_FEWEST_READING_VALUES = 4
"""A column with fewer distinct values than this is switched between settings, and is not a reading."""

_NEARLY_ALWAYS_CHANGED = 0.7
"""A column that jitters differs from the row above in more than this share of the rows."""


def machine_readings(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """Return the columns that a machine measured, or an empty list if the table does not look like a log.

    In a log, some column jitters, and some column shows that the rows are in the order of production.
    """
    numbers = [column for column in columns if column.is_number and column.filled_count >= _SHORTEST_LOG]
    fluctuating = [column for column in numbers if _fluctuates(column)]
    if not any(_jitters(column) for column in fluctuating):
        return []
    return fluctuating if any(_is_autocorrelated(column) for column in numbers) else []


def _step_sizes(column: ColumnProfile) -> Vector:
    """Return the size of the change from each value to the next."""
    return np.abs(np.diff(column.filled_values))


def _fluctuates(column: ColumnProfile) -> bool:
    """Return whether the column keeps going up and down, in a way that no plan accounts for."""
    if column.distinct_count < _FEWEST_READING_VALUES or column.is_round or column.name_has(vocabulary.INTENDED):
        return False
    is_level_of_plan = column.is_evenly_used and column.has_few_levels
    is_space_filling = column.is_planned_spread and not _is_autocorrelated(column)
    steps = np.diff(column.filled_values)
    moves = steps[steps != 0]
    is_sweep = np.mean(moves[1:] * moves[:-1] < 0) < _REVERSALS
    if is_level_of_plan or is_space_filling or is_sweep:
        return False
    drifts_slowly = np.median(np.abs(moves)) < _SLOW_DRIFT * abs(np.nanmedian(column.values))
    return len(moves) / len(steps) > (_HELD if drifts_slowly else _OFTEN_CHANGED)


def _jitters(column: ColumnProfile) -> bool:
    """Return whether the column changes in most rows, and mostly by very little."""
    steps = _step_sizes(column)
    upper_quartile = np.quantile(steps, 0.75)
    is_small = upper_quartile < _JITTER * abs(np.nanmedian(column.values))
    return bool(is_small and np.mean(steps > 0) > _NEARLY_ALWAYS_CHANGED)


def _is_autocorrelated(column: ColumnProfile) -> bool:
    """Return whether neighbouring rows are alike, as they are in the order of production and not in a shuffled plan."""
    steps = _step_sizes(column)
    # The mean squared step is 2 (1 − r) times the variance, so the second test asks for a lag-1 correlation r > 0.5.
    return bool(np.mean(steps > 0) < _HELD or np.mean(steps**2) < np.nanvar(column.values))
