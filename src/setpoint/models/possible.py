"""The values that a response can have, and a forecast that keeps to them."""

import re
from dataclasses import dataclass, field

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint.models.forecast import LogisticForecast, Shape

_FULL_PERCENT = 102
"""A reading of 100% may come out this high. A percentage that goes above it has no ceiling."""

_SHARE = re.compile(r"%|percent|pct|fraction|share|yield(?!.?str)|purity|efficiency|conversion|recovery", re.IGNORECASE)
"""Words in the name of a column without a unit that show it to be a share of a whole."""


def possible_range(values: Vector, name: str, unit: str) -> tuple[float, float]:
    """Return the lowest and highest value that a quantity can be taken to have.

    It keeps the sign that all its values have. A percentage ends at 100, and a share without a unit at 1.
    """
    if values.min() < 0:
        return -np.inf, 0.0 if values.max() <= 0 else np.inf
    is_share = "%" in unit if unit else bool(_SHARE.search(name))
    if not is_share or values.max() > _FULL_PERCENT:
        return 0.0, np.inf
    is_fraction = values.max() <= 1 and "%" not in unit + name
    return 0.0, 1.0 if is_fraction else 100.0


def possible_shape(values: Vector, name: str, unit: str) -> Shape:
    """Return `possible_range` as bounds for predictions. A reading a little above 100% becomes the ceiling."""
    low, high = possible_range(values, name, unit)
    floor = low if np.isfinite(low) else None
    ceiling = max(high, float(values.max())) if np.isfinite(high) else None
    return Shape(floor=floor, ceiling=ceiling)


@dataclass(frozen=True)
class BoundedLogisticForecast(LogisticForecast):
    """The forecast of a surface that can pass the bounds of its response.

    The mean, the interval and draws, which users see, stop at the bounds. Quantiles and chances still follow the
    surface. So of two settings that are both predicted at 100%, a search prefers the one where the surface is higher.

    Attributes:
        surface: The mean without the bounds.
    """

    surface: Vector = field(kw_only=True)

    @classmethod
    def of(cls, free: LogisticForecast, shape: Shape) -> "BoundedLogisticForecast":
        """Return the forecast `free`, held between the floor and the ceiling of `shape`."""
        return cls(shape.clip(free.mean), free.variance, shape, free.widening, free.bounds, surface=free.mean)

    def interval(self, level: float) -> tuple[Vector, Vector]:
        """Return the ends of the surface's central interval, cut off at the bounds."""
        low, high = self._free().interval(level)
        return self.shape.clip(low), self.shape.clip(high)

    def draws(self, count: int, rng: np.random.Generator) -> Matrix:
        """Return `count` rows of possible results. One that would pass a bound lies on it."""
        return self.shape.clip(self._free().draws(count, rng))

    def quantiles(self, shares: Vector) -> Matrix:
        """Return a row of the surface's quantiles for each share. They can pass the bounds."""
        return self._free().quantiles(shares)

    def pooled(self, weights: Vector, *, bounded: bool = True) -> LogisticForecast:
        """Pool the surface over the conditions, and only then apply the bounds."""
        return self.of(self._free().pooled(weights, bounded=bounded), self.shape)

    def _free(self) -> LogisticForecast:
        """Return the forecast of the surface, without the floor and the ceiling."""
        return LogisticForecast(self.surface, self.variance, widening=self.widening, bounds=self.bounds)

    def _location_and_scale(self) -> tuple[Vector, Vector]:
        return self._free()._location_and_scale()
