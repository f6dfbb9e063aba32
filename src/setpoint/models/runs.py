"""What a model learns from."""

from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint.models.possible import possible_shape


@dataclass(frozen=True)
class Runs:
    """The settings and the results of one response, as plain arrays.

    Attributes:
        x: A row for each run. NaN is an empty cell, and a category's column holds a whole number for each level.
        y: The result of each run.
        categorical: Which columns are categories.
        groups: The group of each run, if runs of one group must be held out together.
        percent: Whether the response is a percentage.
    """

    x: Matrix
    y: Vector
    categorical: Mask
    groups: Indices | None = None
    percent: bool = False

    @property
    def ceiling(self) -> float | None:
        """The highest possible result, for a percentage that was never measured much above 100. Otherwise None."""
        if self.percent and self.y.min() >= 0:
            return possible_shape(self.y, name="", unit="%").ceiling
        return None

    def take(self, rows: Indices) -> "Runs":
        """Return only these runs."""
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, x=self.x[rows], y=self.y[rows], groups=groups)

    def without(self, rows: Indices) -> "Runs":
        """Return all but these runs."""
        if not len(rows):
            return self
        return self.take(np.delete(np.arange(len(self.y)), rows))
