"""Putting columns on a common scale: z = (x − centre) / scale.

    x              (rows, columns), or (rows,) for a single column
    centre, scale  (columns,), or one number each for a single column

A constant column has a scale of 1, so that nothing is divided by zero. A `Scaler` is a tuple, so its two
statistics can be unpacked: `low, span = Scaler.to_unit_range(x)`.
"""

from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Floats, Matrix, Vector


class Scaler(NamedTuple):
    """A shift and a scale for each column, learned from some rows and then applied to any.

    Attributes:
        centre: The value that becomes 0.
        scale: The distance from the centre that becomes 1.
    """

    centre: Floats
    scale: Floats

    @classmethod
    def identity(cls, columns: int) -> "Scaler":
        """Return the scaler that leaves this many columns as they are."""
        return cls(np.zeros(columns), np.ones(columns))

    @classmethod
    def to_z_scores(cls, x: Floats, *, allow_missing: bool = False) -> "Scaler":
        """Learn to give each column a mean of 0 and a standard deviation of 1. `allow_missing` passes over NaN."""
        if allow_missing:
            return cls(np.nanmean(x, axis=0), _one_where_zero(np.nanstd(x, axis=0)))
        return cls(x.mean(axis=0), _one_where_zero(x.std(axis=0)))

    @classmethod
    def to_unit_range(cls, x: Floats) -> "Scaler":
        """Learn to make each column run from 0 to 1, passing over NaN."""
        low = np.nanmin(x, axis=0)
        high = np.nanmax(x, axis=0)
        return cls(low, _one_where_zero(high - low))

    @classmethod
    def to_symmetric_range(cls, x: Floats) -> "Scaler":
        """Learn to make each column run from −1 to 1, passing over NaN."""
        low = np.nanmin(x, axis=0)
        high = np.nanmax(x, axis=0)
        return cls((low + high) / 2, _one_where_zero((high - low) / 2))

    def transform(self, x: Floats) -> Floats:
        """Return the values on the common scale."""
        return (x - self.centre) / self.scale


def z_scores(x: Floats, *, allow_missing: bool = False) -> Floats:
    """Return each column less its own mean, and divided by its own standard deviation."""
    return Scaler.to_z_scores(x, allow_missing=allow_missing).transform(x)


def mean_and_sd(y: Vector) -> tuple[float, float]:
    """Return what standardises one column, as plain numbers. A constant has a standard deviation of 1 here."""
    mean, sd = Scaler.to_z_scores(y)
    return float(mean), float(sd)


def mean_and_gain(x: Matrix, tolerance: float = 0.0) -> tuple[Vector, Vector]:
    """Return what standardises each column as (x − mean) × gain, where the gain is 1 / its standard deviation.

    A constant column has a gain of 0, so it stays at 0 whatever later rows hold. A column counts as constant if its
    range is at most `tolerance` times its largest absolute value.
    """
    varies = np.ptp(x, axis=0) > tolerance * np.abs(x).max(axis=0)
    mean, sd = Scaler.to_z_scores(x)
    return mean, np.where(varies, 1 / sd, 0.0)


def _one_where_zero(spread: Floats) -> Floats:
    return np.where(spread > 0, spread, 1)
