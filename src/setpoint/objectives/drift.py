"""Factors that do not stay where they are set. A tolerance is three standard deviations of a normal drift."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint.fitting.model import Model
from setpoint.fitting.protocols import Forecast
from setpoint.objectives.goals import UNDEFINED_LOG_CHANCE, log_chance
from setpoint.spec.space import Space

# A tolerance is this many standard deviations.
_SIGMAS = 3
# A factor on a log scale must stay positive, so it drifts down to no less than this share of its value.
_LEAST_SHARE = 0.01


@dataclass(frozen=True)
class Drift:
    """A sample of how far the factors drift from where they are set.

    Attributes:
        space: The factors.
        offsets: Equally likely offsets from a setting, one to a row. Without tolerances there is one row, of zeros.
    """

    space: Space
    offsets: Matrix

    @classmethod
    def of(cls, space: Space, size: int) -> "Drift":
        """Return at least `size` offsets, with exactly the right variances and no correlation.

        They are a Sobol sample of the normal distribution, together with its mirror image.
        """
        deviations = np.array([axis.tolerance / _SIGMAS for axis in space.axes])
        drifting = np.flatnonzero(deviations)
        if not drifting.size:
            return cls(space, np.zeros((1, len(deviations))))
        from scipy.special import ndtri
        from scipy.stats import qmc

        fewest_points = max(size // 2, 2 * len(drifting) - 1, 1)
        power = int(np.ceil(np.log2(fewest_points)))
        cells = np.floor(qmc.Sobol(len(drifting), rng=0).random_base2(power) * 2**power)
        # Each point lies a quarter of the way into its cell, and its mirror image three quarters of the way into
        # another. So together they have evenly spaced quantiles in each column.
        half = ndtri((cells + 0.25) / 2**power)
        # Whitening makes the covariance of the sample exactly the identity.
        eigenvalues, eigenvectors = np.linalg.eigh(half.T @ half / len(half))
        whitened = half @ (eigenvectors / np.sqrt(eigenvalues)) @ eigenvectors.T
        offsets = np.zeros((2 * len(whitened), len(deviations)))
        offsets[:, drifting] = np.vstack([whitened, -whitened]) * deviations[drifting]
        return cls(space, offsets)

    def __bool__(self) -> bool:
        """Return whether any factor drifts."""
        return len(self.offsets) > 1

    def __call__(self, settings: Matrix) -> Matrix:
        """Return each setting at every offset. A mixture's parts still add up."""
        rows = (settings[:, None] + self.offsets).reshape(-1, settings.shape[1])
        for j in self.space.logs:
            rows[:, j] = np.maximum(rows[:, j], _LEAST_SHARE * np.repeat(settings[:, j], len(self.offsets)))
        if self and self.space.mixture:
            parts = self.space.parts
            amounts = rows[:, parts].clip(0)
            rows[:, parts] = amounts * self.space.mixture.total / amounts.sum(axis=1, keepdims=True).clip(1e-300)
        return rows

    def mean(self, values: Vector) -> Vector:
        """Average one value for each row that `__call__` returns into one for each setting.

        If any factor drifts, NaN counts as zero.
        """
        if not self:
            return values
        return np.nan_to_num(values).reshape(-1, len(self.offsets)).mean(axis=1)

    def log_in_spec(self, model: Model, forecasts: Mapping[str, Forecast], limits: Sequence[str]) -> Vector:
        """Return the logarithm of the chance that a run meets these limits, from the forecasts at every offset."""
        total = np.zeros(len(next(iter(forecasts.values())).mean))
        for name in limits:
            total += log_chance(model.responses[name], forecasts[name])
        if not self:
            return total
        # Average the chances over the offsets. Each is divided by the largest first, so that none underflows.
        by_offset = np.nan_to_num(total, nan=UNDEFINED_LOG_CHANCE).reshape(-1, len(self.offsets))
        largest = by_offset.max(axis=1)
        return largest + np.log(np.exp(by_offset - largest[:, None]).mean(axis=1))
