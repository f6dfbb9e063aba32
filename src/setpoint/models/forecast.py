"""The predictive distribution of one new run at each of many settings.

It is logistic on a warped scale (see `warping`). The logistic has the slightly heavy tails of real errors, and closed
forms for both probabilities and quantiles:

    P(Y ≤ y) = 1 / (1 + exp(−(warp(y) − location) / scale))

The location and the scale are those that give Y its `mean` and `variance`. Every vector has an entry for each setting.
"""

from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import TINY, Floats, Matrix, Vector
from setpoint.models.warping import unwarp, warp, warped_moments

_LOGISTIC_SD = np.pi / np.sqrt(3)
"""The standard deviation of a logistic distribution whose scale is 1."""

_LARGEST_LOG_ODDS = 1e9
"""Keeps the log-odds finite where a forecast has no variance."""

_LEAST_SCALE = 1e-150
"""Keeps a forecast without variance from being divided by zero."""


@dataclass(frozen=True)
class Shape:
    """The scale on which errors are symmetric, and the bounds of a response that never changes sign.

    Attributes:
        centre: The value near which the warped scale is the plain one.
        bend: How strongly the scale is warped. The default is as good as plain, but unlike 0 it can be divided by.
        floor: The lowest possible value, if there is one.
        ceiling: The highest possible value, if there is one.
        farthest: How far from the mean an interval may reach. A bent scale's tail is otherwise absurd.
    """

    centre: float = 0.0
    bend: float = 1e-140
    floor: float | None = None
    ceiling: float | None = None
    farthest: float | None = None

    def clip(self, values: Matrix) -> Matrix:
        """Return the values, kept between the floor and the ceiling."""
        if self.floor is None and self.ceiling is None:
            return values
        return np.clip(values, self.floor, self.ceiling)


@dataclass(frozen=True)
class LogisticForecast:
    """What one new run would measure at each of some settings.

    Attributes:
        mean: The expected value.
        variance: The variance of one new run. It is zero for a computed response.
        shape: The scale on which errors are symmetric, and the possible values.
        widening: A factor on the standard deviation, by which intervals were calibrated on held-out runs.
        bounds: For a computed response, its lowest and its highest value over the noise conditions, (2, settings).
    """

    mean: Vector
    variance: Vector
    shape: Shape = Shape()
    widening: float = 1.0
    bounds: Matrix | None = None

    def interval(self, level: float) -> tuple[Vector, Vector]:
        """Return the low and high ends of the central interval that holds a new run with probability `level`.

        It is stretched to hold the mean, where a long tail pulls that outside.
        """
        low, high = self.quantiles(np.array([1 - level, 1 + level]) / 2)
        return np.minimum(low, self.mean), np.maximum(high, self.mean)

    def chance(self, low: float | None, high: float | None) -> Vector:
        """Return the probability of a value from `low` to `high`, both included. None is no limit."""
        least = -np.inf if low is None else low
        most = np.inf if high is None else high
        is_below_floor = self.shape.floor is not None and most < self.shape.floor
        is_above_ceiling = self.shape.ceiling is not None and least > self.shape.ceiling
        if is_below_floor or is_above_ceiling:
            return np.zeros(len(self.mean))
        is_mean_inside = (least <= self.mean) & (self.mean <= most)
        return np.where(self.variance > 0, np.exp(self.log_chance(low, high)), is_mean_inside)

    def log_chance(self, low: float | None, high: float | None) -> Vector:
        """Return the logarithm of the probability of a value between the limits, accurate far into the tails."""
        floor = self.shape.floor
        ceiling = self.shape.ceiling
        # `below` and `above` are the limits as log-odds. A limit that every possible value meets counts as none.
        # A positive floor or a negative ceiling is only a guess, so there the limit must also reach zero.
        below: Vector | float = -np.inf
        if low is not None and (floor is None or low > min(floor, 0)):
            below = self.standardised(low)
        above: Vector | float = np.inf
        if high is not None and (ceiling is None or high < max(ceiling, 0)):
            above = self.standardised(high)
        # For the logistic function F, F(b) − F(a) = (1 − exp(a − b)) F(−a) F(b).
        overlap = np.log(TINY - np.expm1(np.minimum(below - above, 0)))
        return np.zeros(len(self.mean)) + overlap - np.logaddexp(0, below) - np.logaddexp(0, -above)

    def draws(self, count: int, rng: np.random.Generator) -> Matrix:
        """Return `count` rows of possible results, with a column for each setting. All are drawn independently."""
        return self._values_at(rng.logistic(size=(count, len(self.mean))))

    def quantiles(self, shares: Vector) -> Matrix:
        """Return a row for each share: the values that a new run falls below with that probability."""
        return self._values_at(np.log(shares / (1 - shares))[:, None])

    def standardised(self, y: Vector | float) -> Vector:
        """Return the log-odds of a value below y."""
        location, scale = self._location_and_scale()
        warped = warp(np.asarray(y), self.shape.centre, self.shape.bend)
        log_odds = (warped - location) / np.maximum(scale, _LEAST_SCALE)
        return log_odds.clip(-_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS)

    def deviations(self, y: Vector) -> Vector:
        """Return the size of each error in standard deviations, on the scale where errors are symmetric."""
        return np.abs(self.standardised(y)) / _LOGISTIC_SD

    def misses(self, y: Vector, level: float) -> Vector:
        """Return the size of each error as a share of the interval's half-width. Above 1, y lies outside it."""
        return np.abs(self.standardised(y)) / np.log((1 + level) / (1 - level))

    def widened(self, factor: float) -> "LogisticForecast":
        """Return the same forecast with its standard deviation multiplied by the factor."""
        return replace(self, widening=self.widening * factor)

    def with_variance_share(self, share: Vector) -> "LogisticForecast":
        """Return the forecast with this share of its variance at each setting, as for the mean of repeated runs."""
        return replace(self, variance=self.variance * share)

    def pooled(self, weights: Vector, *, bounded: bool = True) -> "LogisticForecast":
        """Return one distribution for each setting, pooled over the noise conditions that have these `weights`.

        This forecast must have consecutive entries for each setting, one for each condition. With `bounded`, a computed
        response is kept between its extremes over the conditions. Pass False if the conditions are only a sample.
        """
        means = self.mean.reshape(-1, len(weights))
        variances = self.variance.reshape(-1, len(weights))
        # Averaging the differences from the first keeps a constant exact.
        mean = means[:, 0] + (means - means[:, :1]) @ weights
        between = (means - mean[:, None]) ** 2 / self.widening**2
        bounds = None
        if bounded and not variances.any():
            bounds = np.array([means.min(axis=1), means.max(axis=1)])
        return replace(self, mean=mean, variance=(variances + between) @ weights, bounds=bounds)

    def _location_and_scale(self) -> tuple[Vector, Vector]:
        location, variance = warped_moments(self.mean, self.variance, self.shape.centre, self.shape.bend)
        return location, np.sqrt(variance) * (self.widening / _LOGISTIC_SD)

    def _values_at(self, log_odds: Floats) -> Matrix:
        """Invert `standardised`, and keep to the possible values."""
        if not self.variance.any():
            return np.tile(self.mean, (len(log_odds), 1))
        location, scale = self._location_and_scale()
        values = self.shape.clip(unwarp(location + log_odds * scale, self.shape.centre, self.shape.bend))
        if self.shape.farthest is not None:
            values = values.clip(self.mean - self.shape.farthest, self.mean + self.shape.farthest)
        if self.bounds is not None:
            least, most = self.bounds
            values = values.clip(least, most)
        return values
