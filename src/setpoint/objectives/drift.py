"""Factors that do not stay where they are set. A tolerance is three standard deviations of a normal drift."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint.fitting.model import Model
from setpoint.models.forecast import Forecast
from setpoint.objectives.goals import log_chance
from setpoint.spec.space import Space

_SIGMAS = 3
_LEAST_SHARE = 0.01  # of its setting, to which a factor on a log scale can drift down


@dataclass(frozen=True)
class Drift:
    """Equally likely offsets from a setting. Without tolerances there is one, of zero, and the drift is false."""

    space: Space
    offsets: Matrix

    @classmethod
    def of(cls, space: Space, size: int) -> "Drift":
        """At least `size` offsets: a mirrored Sobol sample, with exactly the right variances and no correlation."""
        sds = np.array([axis.tolerance / _SIGMAS for axis in space.axes])
        if not (columns := np.flatnonzero(sds)).size:
            return cls(space, np.zeros((1, len(sds))))
        from scipy.special import ndtri
        from scipy.stats import qmc

        power = int(np.ceil(np.log2(max(size // 2, 2 * len(columns) - 1, 1))))
        cells = np.floor(qmc.Sobol(len(columns), rng=0).random_base2(power) * 2**power)
        half = ndtri((cells + 0.25) / 2**power)  # with its mirror image, each column has 2 n even quantiles
        values, vectors = np.linalg.eigh(half.T @ half / len(half))
        half = half @ (vectors / np.sqrt(values)) @ vectors.T
        offsets = np.zeros((2 * len(half), len(sds)))
        offsets[:, columns] = np.vstack([half, -half]) * sds[columns]
        return cls(space, offsets)

    def __bool__(self) -> bool:
        return len(self.offsets) > 1

    def __call__(self, settings: Matrix) -> Matrix:
        """Each setting at every offset. A mixture's parts still add up."""
        rows, parts = (settings[:, None] + self.offsets).reshape(-1, settings.shape[1]), self.space.parts
        for j in self.space.logs:
            rows[:, j] = np.maximum(rows[:, j], _LEAST_SHARE * np.repeat(settings[:, j], len(self.offsets)))
        if self and self.space.mixture:
            amounts = rows[:, parts].clip(0)
            rows[:, parts] = amounts * self.space.mixture.total / amounts.sum(axis=1, keepdims=True).clip(1e-300)
        return rows

    def mean(self, values: Vector) -> Vector:
        """For each setting, from a value at each of its offsets. One that has none counts as zero."""
        return np.nan_to_num(values).reshape(-1, len(self.offsets)).mean(axis=1) if self else values

    def log_in_spec(self, model: Model, forecasts: Mapping[str, Forecast], limits: Sequence[str]) -> Vector:
        """The log-probability that one run meets all these limits, from the forecasts at every offset."""
        total = np.zeros(len(next(iter(forecasts.values())).mean))
        for name in limits:
            total += log_chance(model.responses[name], forecasts[name])
        if not self:
            return total
        each = np.nan_to_num(total, nan=-1e9).reshape(-1, len(self.offsets))
        most = each.max(axis=1)
        return most + np.log(np.exp(each - most[:, None]).mean(axis=1))
