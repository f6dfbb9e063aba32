"""Telling the readings of a production log from its settings.

A setting is dialled in and left alone for many parts. What the machine measures, such as a peak pressure, a cushion
or a torque, trembles from each part to the next.
"""

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint.data.roles.profiles import ColumnProfile
from setpoint.data.tables import vocabulary

_SHORTEST_LOG = 40
"""A column with fewer values than this is not judged as part of a log."""

_RESTLESS = 0.3
"""The share of rows in which a column must differ from the row above to count as a reading."""

_HELD = 0.1
"""A column that changes in fewer rows than this share is held for long stretches."""

_TREMBLE = 0.03
"""Nobody dials a change of less than this share of the value before every part."""

_CREEP = 0.01
"""Changes of less than this share of the value mark a slow reading, such as the temperature of the hall."""

_REVERSALS = 0.1
"""A column that turns round in fewer of its moves than this share is being swept."""


def machine_readings(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """Return the columns that a machine measured, or none if the table does not look like a log."""
    numbers = [column for column in columns if column.is_number and column.filled >= _SHORTEST_LOG]
    restless = [column for column in numbers if _is_restless(column)]
    if not any(_trembles(column) for column in restless):
        return []
    return restless if any(_remembers(column) for column in numbers) else []


def _steps(column: ColumnProfile) -> Vector:
    """Return the size of the change from each value to the next."""
    return np.abs(np.diff(column.filled_values))


def _is_restless(column: ColumnProfile) -> bool:
    """Return whether the column keeps going up and down, in a way that no plan accounts for."""
    if column.distinct < 4 or column.is_round or column.says(vocabulary.INTENDED):
        return False
    is_level_of_plan = column.is_evenly_used and column.has_few_levels
    is_space_filling = column.is_planned_spread and not _remembers(column)
    steps = np.diff(column.filled_values)
    moves = steps[steps != 0]
    is_sweep = np.mean(moves[1:] * moves[:-1] < 0) < _REVERSALS
    if is_level_of_plan or is_space_filling or is_sweep:
        return False
    creeps = np.median(np.abs(moves)) < _CREEP * abs(np.nanmedian(column.values))
    return len(moves) / len(steps) > (_HELD if creeps else _RESTLESS)


def _trembles(column: ColumnProfile) -> bool:
    """Return whether the column changes in most rows, and mostly by very little."""
    steps = _steps(column)
    is_small = np.quantile(steps, 0.75) < _TREMBLE * abs(np.nanmedian(column.values))
    return bool(is_small and np.mean(steps > 0) > 0.7)


def _remembers(column: ColumnProfile) -> bool:
    """Return whether neighbouring rows are alike, as they are in the order of production and not in a shuffled plan."""
    steps = _steps(column)
    return bool(np.mean(steps > 0) < _HELD or np.mean(steps**2) < np.nanvar(column.values))
