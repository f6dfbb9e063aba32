"""Bounds and steps, and the way between them and the optimisers' cube."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from setpoint._numerics.arrays import Matrix, Vector

_ON_BOUNDS = 0.02  # optima often lie on a bound, so each gets this share of the cube


@dataclass(frozen=True)
class Box:
    low: Vector
    high: Vector  # on a step
    step: Vector  # 0 for a continuous coordinate

    @classmethod
    def of(cls, low: ArrayLike, high: ArrayLike, step: ArrayLike = 0) -> Self:
        lows, highs, steps = np.broadcast_arrays(*(np.atleast_1d(np.asarray(v, float)) for v in (low, high, step)))
        if not np.all(np.isfinite(lows + highs) & (lows <= highs) & (steps >= 0)):
            raise ValueError("Each low must be finite and at most its high, and each step 0 or more.")
        whole = np.floor((highs - lows) / np.where(steps > 0, steps, 1) + 1e-9)
        return cls(lows, np.where(steps > 0, lows + whole * steps, highs), steps)

    @classmethod
    def of_positions(cls, sizes: list[int]) -> Self:
        """Coordinate j takes the whole numbers below `sizes[j]`."""
        return cls.of(0, np.array(sizes) - 1, 1)

    @cached_property
    def _radius(self) -> Vector:
        return (0.5 + _ON_BOUNDS) * (self.high - self.low) + 0.499 * self.step

    def from_cube(self, points: Matrix) -> Matrix:
        values = ((self.low + self.high) / 2 + points * self._radius).clip(self.low, self.high)
        stepped = self.low + self.step * np.rint((values - self.low) / np.where(self.step > 0, self.step, 1))
        return np.where(self.step > 0, stepped.round(12), values)

    def to_cube(self, values: Matrix) -> Matrix:
        return (values - (self.low + self.high) / 2) / np.where(self._radius > 0, self._radius, 1)
