"""How surely settings stay in spec, as the margin that a search for ranges needs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint.objectives.drift import Drift
from setpoint.objectives.failures import Failures
from setpoint.objectives.goals import log_chance
from setpoint.objectives.objective import Objective

_DRIFTS, _ROUGH_DRIFTS = 256, 4
_BEYOND = 40.0  # the most that a margin can be, in log-odds


@dataclass(frozen=True)
class InSpec:
    """A margin is the log-odds of meeting the limits less those of the wanted `probability`.

    It is negative too where a constraint is broken, near a run that failed or fell far out of spec, and outside the
    cloud of factors that moved together.
    """

    judge: Objective
    probability: float

    @property
    def avoided(self) -> list[Failures]:
        return list(filter(None, [self.judge.failures, *self.judge.surprises.cliffs.values()]))

    @cached_property
    def _drift(self) -> Drift:
        return Drift.of(self.judge.model.space, _DRIFTS)

    @cached_property
    def _rough_drift(self) -> Drift:
        return Drift.of(self.judge.model.space, _ROUGH_DRIFTS)

    def log_chance(self, settings: Matrix, limits: list[str] | None = None) -> Vector:
        return self.judge.log_chance(settings, self._drift, limits)

    def margin(self, settings: Matrix) -> Vector:
        return self._margin(settings, self.log_chance(settings))

    def rough_margin(self, settings: Matrix) -> Vector:
        """From the mean and variance over a few offsets of the drift."""
        model, drift = self.judge.model, self._rough_drift
        if not drift:
            return self.margin(settings)
        weights = np.full(len(drift.offsets), 1 / len(drift.offsets))
        total = self.judge.surprises.log_chance_clear(settings, self.judge.limits)
        for name, forecast in model.forecasts(drift(settings), only=self.judge.limits).items():
            total += log_chance(model.responses[name], forecast.pooled(weights, bounded=False))
        return self._margin(settings, total)

    def _margin(self, settings: Matrix, chance: Vector) -> Vector:
        chance, space = np.nan_to_num(chance, nan=-1e9).clip(max=-1e-17), self.judge.model.space
        margin = chance - np.log(-np.expm1(chance)) - np.log(self.probability / (1 - self.probability))
        margin = np.where(margin < -_BEYOND, -_BEYOND - np.log(np.abs(margin).clip(_BEYOND) / _BEYOND), margin)
        broken = space.shortfall(settings)
        for failures in self.avoided:
            broken = broken + failures.near(settings)
        for region in self.judge.dial_regions:
            broken = broken + np.log1p(region.beyond_cloud(settings))
        for j in space.parts[-1:]:
            broken += np.abs(settings[:, j] - settings[:, j].clip(*space.axes[j].ends)).round(9)
        return np.where(broken > 0, np.minimum(margin, -3) - broken, margin)
