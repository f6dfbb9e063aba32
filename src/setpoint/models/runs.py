"""What a model learns from."""

from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint.models.possible import possible_shape


@dataclass(frozen=True)
class Runs:
    """A row of `x` for each run. NaN is an empty cell; a category's column holds a whole number for each level."""

    x: Matrix
    y: Vector
    categorical: Mask
    groups: Indices | None = None
    percent: bool = False

    @property
    def ceiling(self) -> float | None:
        """A percentage that was never measured much above 100 cannot pass it."""
        return possible_shape(self.y, "", "%").ceiling if self.percent and self.y.min() >= 0 else None

    def take(self, rows: Indices) -> "Runs":
        return replace(self, x=self.x[rows], y=self.y[rows], groups=None if self.groups is None else self.groups[rows])

    def without(self, rows: Indices) -> "Runs":
        return self.take(np.delete(np.arange(len(self.y)), rows)) if len(rows) else self
