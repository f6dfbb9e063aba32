"""A region of bounds and steps, and its mapping to the cube from −1 to 1 in which the optimisers work."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from setpoint._numerics.arrays import Matrix, Vector

_ON_BOUNDS = 0.02
"""The cube reaches this share of the range beyond each bound, and is clipped back: optima often lie on a bound."""

_ROUNDING = 1e-9
"""Added before rounding down, so that a range of a whole number of steps keeps its last step."""

_DECIMALS = 12
"""Stepped values are rounded to this many decimals, so that three steps of 0.1 give 0.3."""

_NEARLY_HALF = 0.499
"""The share of a step by which the cube reaches beyond each end value."""


@dataclass(frozen=True)
class Box:
    """The region that an optimiser searches. Make one with `Box.of`.

    Attributes:
        low: The lowest value of each coordinate.
        high: The highest value, which lies on a step.
        step: The distance between neighbouring values, counted from `low`. It is 0 for a continuous coordinate.
    """

    low: Vector
    high: Vector
    step: Vector

    @classmethod
    def of(cls, low: ArrayLike, high: ArrayLike, step: ArrayLike = 0) -> Self:
        """Make a box from its bounds. Each argument has a value for each coordinate, or is one number for all.

        Args:
            low: The lower bounds.
            high: The upper bounds. One that lies between two steps is lowered to the step below.
            step: The distance between neighbouring values, or 0 for a continuous coordinate.

        Raises:
            ValueError: If a bound is not finite, a low is above its high, or a step is negative.
        """
        arrays = [np.atleast_1d(np.asarray(values, float)) for values in (low, high, step)]
        lows, highs, steps = np.broadcast_arrays(*arrays)
        if not np.all(np.isfinite(lows + highs) & (lows <= highs) & (steps >= 0)):
            raise ValueError("Each low must be finite and at most its high, and each step 0 or more.")
        is_stepped = steps > 0
        whole_steps = np.floor((highs - lows) / np.where(is_stepped, steps, 1) + _ROUNDING)
        return cls(lows, np.where(is_stepped, lows + whole_steps * steps, highs), steps)

    @classmethod
    def of_positions(cls, sizes: list[int]) -> Self:
        """Make a box whose coordinates are positions in lists.

        Args:
            sizes: The length of each list. A coordinate takes the whole numbers from 0 to below its size.
        """
        return cls.of(0, np.array(sizes) - 1, 1)

    def from_cube(self, points: Matrix) -> Matrix:
        """Return the values that points of the cube stand for, within the bounds and on the steps.

        Args:
            points: A row for each point, with coordinates from −1 to 1.
        """
        values = (self._centre + points * self._radius).clip(self.low, self.high)
        is_stepped = self.step > 0
        stepped = self.low + self.step * np.rint((values - self.low) / np.where(is_stepped, self.step, 1))
        return np.where(is_stepped, stepped.round(_DECIMALS), values)

    def to_cube(self, values: Matrix) -> Matrix:
        """Return the points of the cube that stand for these values.

        Args:
            values: A row for each point, in the box's own units.
        """
        return (values - self._centre) / np.where(self._radius > 0, self._radius, 1)

    @cached_property
    def _centre(self) -> Vector:
        return (self.low + self.high) / 2

    @cached_property
    def _radius(self) -> Vector:
        """How far the cube reaches from the centre. Nearly half a step more gives the end values their fair share."""
        return (0.5 + _ON_BOUNDS) * (self.high - self.low) + _NEARLY_HALF * self.step
