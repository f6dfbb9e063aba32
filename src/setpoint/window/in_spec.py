"""How surely settings stay in spec, as the margin that a search for ranges needs.

    margin = logit(chance that a part meets the limits) − logit(wanted probability)

So a setting is sure enough where its margin is 0 or more. The margin is negative too where a constraint is broken, near
a run that failed or fell far out of spec, and outside the cloud of factors that moved together.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint.objectives.drift import Drift
from setpoint.objectives.failures import Failures
from setpoint.objectives.goals import UNDEFINED_LOG_CHANCE, log_chance
from setpoint.objectives.objective import Objective

# A margin is averaged over this many offsets of the drift, and a rough margin over the second number.
_DRIFT_OFFSETS = 256
_ROUGH_DRIFT_OFFSETS = 4
# Below minus this, a margin falls only logarithmically, so that far tails do not swamp a search.
_HOPELESS_MARGIN = 40.0
# A setting that a window may not hold has at most this margin, whatever its chance.
_BARRED_MARGIN = -3
# A log-chance is kept below zero, so that its log-odds are finite.
_LARGEST_LOG_CHANCE = -1e-17


@dataclass(frozen=True)
class InSpec:
    """The margins of settings against a study's limits.

    Attributes:
        objective: The study's models and limits.
        probability: The chance of meeting the limits at which the margin is 0.
    """

    objective: Objective
    probability: float

    @property
    def avoided(self) -> list[Failures]:
        """The neighbourhoods of runs that failed, or fell far out of spec."""
        neighbourhoods = [self.objective.failures, *self.objective.surprises.cliffs.values()]
        return [neighbourhood for neighbourhood in neighbourhoods if neighbourhood]

    def log_chance(self, settings: Matrix, limits: list[str] | None = None) -> Vector:
        """Return the logarithm of the chance of meeting these limits, by default all, as the factors drift."""
        return self.objective.log_chance(settings, self._drift, limits)

    def margin(self, settings: Matrix) -> Vector:
        """Return the margin of each setting."""
        return self._margin(settings, self.log_chance(settings))

    def rough_margin(self, settings: Matrix) -> Vector:
        """Return a quick estimate of the margin, from the mean and variance over a few offsets of the drift."""
        drift = self._rough_drift
        if not drift:
            return self.margin(settings)
        model = self.objective.model
        limits = self.objective.limits
        weights = np.full(len(drift.offsets), 1 / len(drift.offsets))
        log_chances = self.objective.surprises.log_chance_clear(settings, limits)
        for name, forecast in model.forecasts(drift(settings), only=limits).items():
            log_chances += log_chance(model.responses[name], forecast.pooled(weights, bounded=False))
        return self._margin(settings, log_chances)

    @cached_property
    def _drift(self) -> Drift:
        return Drift.of(self.objective.model.space, _DRIFT_OFFSETS)

    @cached_property
    def _rough_drift(self) -> Drift:
        return Drift.of(self.objective.model.space, _ROUGH_DRIFT_OFFSETS)

    def _margin(self, settings: Matrix, log_chances: Vector) -> Vector:
        log_chances = np.nan_to_num(log_chances, nan=UNDEFINED_LOG_CHANCE).clip(max=_LARGEST_LOG_CHANCE)
        log_odds = log_chances - np.log(-np.expm1(log_chances))
        margin = log_odds - np.log(self.probability / (1 - self.probability))
        flattened = -_HOPELESS_MARGIN - np.log(np.abs(margin).clip(_HOPELESS_MARGIN) / _HOPELESS_MARGIN)
        margin = np.where(margin < -_HOPELESS_MARGIN, flattened, margin)
        violation = self._violation(settings)
        return np.where(violation > 0, np.minimum(margin, _BARRED_MARGIN) - violation, margin)

    def _violation(self, settings: Matrix) -> Vector:
        """Return how far each setting is from those that a window may hold, whatever their chance."""
        space = self.objective.model.space
        violation = space.total_shortfall(settings)
        for failures in self.avoided:
            violation = violation + failures.near(settings)
        for region in self.objective.dial_regions:
            violation = violation + np.log1p(region.beyond_cloud(settings))
        if space.parts:
            # A mixture's last part takes up the rest of the total, and so may leave its own range.
            last_part = space.parts[-1]
            rest = settings[:, last_part]
            violation += np.abs(rest - rest.clip(*space.axes[last_part].ends)).round(9)  # without rounding error
        return violation
