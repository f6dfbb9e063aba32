"""The functions and constants that a formula may name."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint.spec.formulas.contact import hertz_stress, ultrasonic_force
from setpoint.spec.formulas.heat import heat_transfer_coefficient

_NEARLY_WHOLE = 5e-10
"""`floor` and `ceil` take a value this close to a whole number for that number."""

_MOST_ARGUMENTS = 100
"""The most arguments of `min` and `max`."""


class Function(NamedTuple):
    """A function of arrays, with the fewest and the most arguments that a formula may give it."""

    apply: Callable[..., Vector]
    fewest: int = 1
    most: int = 1


def _whole_if_near(x: Vector) -> Vector:
    """Round away binary noise, so that 0.3 / 0.1 is 3 and not 2.9999999999999996."""
    return np.where(np.abs(x - np.rint(x)) < _NEARLY_WHOLE, np.rint(x), x)


CONSTANTS = {"pi": np.pi}
"""The named numbers. A column of the same name comes first."""

FUNCTIONS = {
    "abs": Function(np.abs),
    "sqrt": Function(np.sqrt),
    "exp": Function(np.exp),
    "ln": Function(np.log),
    "log10": Function(np.log10),
    "sin": Function(np.sin),
    "cos": Function(np.cos),
    "tan": Function(np.tan),
    "asin": Function(np.arcsin),
    "acos": Function(np.arccos),
    "atan": Function(np.arctan),
    "radians": Function(np.radians),
    "degrees": Function(np.degrees),
    "floor": Function(lambda x: np.floor(_whole_if_near(x))),
    "ceil": Function(lambda x: np.ceil(_whole_if_near(x))),
    "log": Function(np.log),
    "min": Function(lambda *values: reduce(np.minimum, values), fewest=2, most=_MOST_ARGUMENTS),
    "max": Function(lambda *values: reduce(np.maximum, values), fewest=2, most=_MOST_ARGUMENTS),
    "hertz_stress": Function(hertz_stress, fewest=7, most=7),
    "ultrasonic_force": Function(ultrasonic_force, fewest=4, most=4),
    "heat_transfer_coefficient": Function(heat_transfer_coefficient, fewest=7, most=7),
}
"""The functions, by their names in lower case."""
