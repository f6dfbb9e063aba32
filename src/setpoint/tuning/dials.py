"""A search space of hyperparameters as whole-number positions, which any optimiser can search."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix
from setpoint._numerics.gp.kernel import WIDTH
from setpoint.spec.methods import Range as Range  # setpoint.tuning exports it too

Searched = Mapping[str, Sequence[Any] | Range]


class Dials:
    """A range becomes `steps` values, or fewer if it is of whole numbers."""

    def __init__(self, space: Searched, steps: int) -> None:
        self.values = {name: _spaced(v, steps) if isinstance(v, Range) else list(v) for name, v in space.items()}
        self.sizes = [len(values) for values in self.values.values()]
        if not self.sizes or not all(self.sizes):
            raise ValueError("The search space needs a parameter, and each parameter a value.")

    def at(self, positions: Sequence[int]) -> dict[str, Any]:
        return {name: values[i] for (name, values), i in zip(self.values.items(), positions, strict=True)}

    def coded(self, positions: Indices) -> tuple[Matrix, Indices]:
        """Columns for a Gaussian process, and each one's parameter. Numbers lie on a line; others stand apart."""
        blocks = []
        for values, column in zip(self.values.values(), positions.T, strict=True):
            numbers = [isinstance(value, int | float) for value in values]
            if 2 * sum(numbers) > len(values) > 2:
                blocks.append(WIDTH * (column[:, None] / (len(values) - 1) - 0.5))
            else:
                blocks.append(WIDTH / 2 * (np.eye(len(values))[column] - 1 / len(values)))
        return np.hstack(blocks), np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])


def _spaced(span: Range, steps: int) -> list[Any]:
    values = (np.geomspace if span.log else np.linspace)(span.low, span.high, steps)
    whole = isinstance(span.low, int) and isinstance(span.high, int)
    return list(dict.fromkeys(round(value) if whole else float(f"{value:.4g}") for value in values.tolist()))
