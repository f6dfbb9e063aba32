"""The predictive distribution of one new run at each of many settings.

It is logistic on a warped scale. The logistic has the slightly heavy tails of real errors, and closed forms for both
probabilities and quantiles.
"""

from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint.models.warping import matched, unwarp, warp

_LOGISTIC_SD = np.pi / np.sqrt(3)


@dataclass(frozen=True)
class Shape:
    """The scale on which errors are symmetric, and the bounds of a response that never changes sign."""

    centre: float = 0.0
    bend: float = 1e-140
    floor: float | None = None
    ceiling: float | None = None
    farthest: float | None = None  # from the mean that an interval reaches: a bent scale's tail is otherwise absurd

    def clip(self, values: Matrix) -> Matrix:
        return values if self.floor is self.ceiling is None else np.clip(values, self.floor, self.ceiling)


@dataclass(frozen=True)
class Forecast:
    mean: Vector
    variance: Vector  # zero for a computed response
    shape: Shape = Shape()
    widening: float = 1.0
    bounds: Matrix | None = None  # least and most, of a computed response over the noise conditions

    def _logistic(self) -> tuple[Vector, Vector]:
        location, variance = matched(self.mean, self.variance, self.shape.centre, self.shape.bend)
        return location, np.sqrt(variance) * (self.widening / _LOGISTIC_SD)

    def quantiles(self, shares: Vector) -> Matrix:
        """A row for each share."""
        if not self.variance.any():
            return np.tile(self.mean, (len(shares), 1))
        location, scale = self._logistic()
        z = location + np.log(shares / (1 - shares))[:, None] * scale
        values = self.shape.clip(unwarp(z, self.shape.centre, self.shape.bend))
        if (farthest := self.shape.farthest) is not None:
            values = values.clip(self.mean - farthest, self.mean + farthest)
        return values if self.bounds is None else values.clip(self.bounds[0], self.bounds[1])

    def interval(self, level: float) -> tuple[Vector, Vector]:
        """The central interval, stretched to hold the mean where a long tail pulls that outside."""
        low, high = self.quantiles(np.array([1 - level, 1 + level]) / 2)
        return np.minimum(low, self.mean), np.maximum(high, self.mean)

    def standardised(self, y: Vector | float) -> Vector:
        """The log-odds of a value below y."""
        location, scale = self._logistic()
        z = (warp(np.asarray(y), self.shape.centre, self.shape.bend) - location) / np.maximum(scale, 1e-150)
        return z.clip(-1e9, 1e9)

    def deviations(self, y: Vector) -> Vector:
        """Each error in standard deviations, on the scale where errors are symmetric."""
        return np.abs(self.standardised(y)) / _LOGISTIC_SD

    def misses(self, y: Vector, level: float) -> Vector:
        """Each error as a share of the interval's half-width."""
        return np.abs(self.standardised(y)) / np.log((1 + level) / (1 - level))

    def log_chance(self, low: float | None, high: float | None) -> Vector:
        """The logarithm of the probability of a value between the limits, accurate far into the tails."""
        floor, ceiling = self.shape.floor, self.shape.ceiling
        below = -np.inf if low is None or (floor is not None and low <= min(floor, 0)) else self.standardised(low)
        above = np.inf if high is None or (ceiling is not None and high >= max(ceiling, 0)) else self.standardised(high)
        overlap = np.log(1e-300 - np.expm1(np.minimum(below - above, 0)))
        return np.zeros(len(self.mean)) + overlap - np.logaddexp(0, below) - np.logaddexp(0, -above)

    def widened(self, factor: float) -> "Forecast":
        return replace(self, widening=self.widening * factor)

    def pooled(self, weights: Vector, *, bounded: bool = True) -> "Forecast":
        """One distribution for each setting, from its rows under each of `len(weights)` conditions.

        A computed response is `bounded` by its values under them, unless they are only a sample.
        """
        means, variances = self.mean.reshape(-1, len(weights)), self.variance.reshape(-1, len(weights))
        mean = means[:, 0] + (means - means[:, :1]) @ weights
        between = (means - mean[:, None]) ** 2 / self.widening**2
        bounds = None if variances.any() or not bounded else np.array([means.min(axis=1), means.max(axis=1)])
        return replace(self, mean=mean, variance=(variances + between) @ weights, bounds=bounds)
