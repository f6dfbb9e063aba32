"""A search space of hyperparameters as whole-number positions, which any optimiser can search."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix
from setpoint._numerics.gp.kernel import WIDTH
from setpoint.spec.methods import Range as Range  # setpoint.tuning exports it too

_DIGITS = 4
"""The significant digits to which the values of a range are rounded, unless they are whole numbers."""

SearchSpace = Mapping[str, Sequence[Any] | Range]
"""Each parameter's name, with the values to try or with a `Range` of them."""


class DiscreteSpace:
    """A list of values for each parameter. A range becomes `steps` values, or fewer if it is of whole numbers.

    Attributes:
        values: Those lists, by the parameter's name.
        sizes: The length of each.
    """

    def __init__(self, space: SearchSpace, steps: int) -> None:
        self.values = {name: _listed(values, steps) for name, values in space.items()}
        self.sizes = [len(values) for values in self.values.values()]
        if not self.sizes or not all(self.sizes):
            raise ValueError("The search space needs a parameter, and each parameter a value.")

    def at(self, positions: Sequence[int]) -> dict[str, Any]:
        """Return the value of each parameter, given its position in its list."""
        return {name: self.values[name][position] for name, position in zip(self.values, positions, strict=True)}

    def coded(self, positions: Indices) -> tuple[Matrix, Indices]:
        """Return rows of positions as columns for a Gaussian process, and the parameter of each column.

        A parameter with three or more values, most of them numbers, is one ordered column. Any other parameter is a
        category, with a column for each value.
        """
        blocks = []
        for values, column in zip(self.values.values(), positions.T, strict=True):
            count = len(values)
            numbers = sum(isinstance(value, int | float) for value in values)
            if count > 2 and numbers > count / 2:
                blocks.append(WIDTH * (column[:, None] / (count - 1) - 0.5))
            else:
                blocks.append(WIDTH / 2 * (np.eye(count)[column] - 1 / count))
        widths = [block.shape[1] for block in blocks]
        return np.hstack(blocks), np.repeat(np.arange(len(blocks)), widths)


def _listed(values: Sequence[Any] | Range, steps: int) -> list[Any]:
    if not isinstance(values, Range):
        return list(values)
    spacing = np.geomspace if values.log else np.linspace
    spaced = spacing(values.low, values.high, steps).tolist()
    if isinstance(values.low, int) and isinstance(values.high, int):
        rounded = [round(value) for value in spaced]
    else:
        rounded = [float(f"{value:.{_DIGITS}g}") for value in spaced]
    return list(dict.fromkeys(rounded))  # without repeats, in order
