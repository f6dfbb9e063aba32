"""How good each of a batch of settings is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint._numerics.terms.region import Region
from setpoint.fitting.fit import Fit, regions
from setpoint.fitting.model import Model
from setpoint.models.forecast import Forecast
from setpoint.objectives.drift import Drift
from setpoint.objectives.failures import Failures
from setpoint.objectives.goals import ASSURED, Goal, expected_desirability, goals_of
from setpoint.objectives.measurements import Measurements
from setpoint.objectives.surprises import Surprises
from setpoint.spec.declared import Response

INSIDE, INSIDE_BUT_FOR_GIVEN, OUTSIDE, NEAR_FAILURE = range(4)
_DRIFTS = 8  # offsets over which the search averages
_STATED_DRIFTS = 1024  # and over which every chance that is shown is averaged
_ROWS_AT_ONCE = 65_536
HOPELESS = 0.01  # a chance below this says more about the tails than about the setting


@dataclass(frozen=True)
class Appraisal:
    """A row for each setting."""

    settings: Matrix
    means: Matrix  # a column for each of `Judge.names`
    losses: Matrix  # a column for each goal
    desirability: Vector
    log_chance: Vector  # of meeting every limit that can be predicted
    merit: Vector
    distance: Indices  # from the tested region: INSIDE to NEAR_FAILURE

    def take(self, rows: Indices | Mask) -> "Appraisal":
        return Appraisal(*(getattr(self, field.name)[rows] for field in fields(self)))

    @staticmethod
    def join(parts: Sequence["Appraisal"]) -> "Appraisal":
        return Appraisal(
            *(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Appraisal))
        )

    def ranking(self) -> Indices:
        """Best first: nearness to the tested region outranks merit."""
        return np.lexsort((-self.merit, self.distance))


@dataclass(frozen=True)
class Objective:
    model: Model  # its limits on whole numbers lie halfway to the first that fails
    declared: dict[str, Response]  # with the limits as the user wrote them
    goals: list[Goal]
    limits: list[str]
    dial_regions: tuple[Region, ...]  # the tested region, given factors aside
    scatter: dict[str, float]  # of each measured response
    failures: Failures | None  # the runs marked failed
    surprises: Surprises
    measurements: Measurements
    drift: Drift

    @cached_property
    def names(self) -> list[str]:
        """The responses that steer the choice."""
        return list(dict.fromkeys([*(goal.response for goal in self.goals), *self.limits]))

    @cached_property
    def stated_drift(self) -> Drift:
        return Drift.of(self.model.space, _STATED_DRIFTS)

    def stated_log_chance(self, settings: Matrix, limits: list[str] | None = None) -> Vector:
        """Return the logarithm of the chance that one part meets these limits, by default all that can be predicted.

        Every chance that a user is shown comes from here, so that one setting has one chance.
        """
        chunks = np.array_split(settings, len(settings) * len(self.stated_drift.offsets) // _ROWS_AT_ONCE + 1)
        return np.concatenate([self.log_chance(chunk, self.stated_drift, limits) for chunk in chunks])

    def log_chance(self, settings: Matrix, drift: Drift, limits: list[str] | None = None) -> Vector:
        """Return the same, averaged over any sample of the drift."""
        limits = self.limits if limits is None else limits
        return self._log_chance(settings, drift, self.model.forecasts(drift(settings), only=limits), limits)

    def _log_chance(self, settings: Matrix, drift: Drift, felt: dict[str, Forecast], limits: list[str]) -> Vector:
        return drift.log_in_spec(self.model, felt, limits) + self.surprises.log_chance_clear(settings, limits)

    def near_failure(self, settings: Matrix) -> Mask:
        """Return whether each setting is nearer to a run that failed, or was a bad surprise, than to any other."""
        near = self.surprises.near(settings)
        return near | self.failures.near(settings) if self.failures else near

    def __call__(self, settings: Matrix) -> Appraisal:
        """Merit is the expected desirability where the limits are assured. Elsewhere it is negative: the log-chance of
        meeting them or, where that is hopeless, how far off the means are. Where desirability is flat, at 0 or 1, the
        ramps carried on break the tie. Both are averaged over the factors' drift, so a plateau beats a sharp peak.
        """
        forecasts = self.model.forecasts(settings, only=self.names)
        felt = self.model.forecasts(self.drift(settings), only=self.names) if self.drift else forecasts
        chance, progress = self._log_chance(settings, self.drift, felt, self.limits), np.zeros(len(settings))
        losses = np.empty((len(settings), len(self.goals)))
        for k, goal in enumerate(self.goals):
            losses[:, k] = goal.loss(forecasts[goal.response].mean)
            progress += goal.weight * goal.progress(forecasts[goal.response].mean)
        desirability = self._desirability(settings, felt) if self.goals else np.exp(chance)
        worth = desirability + 1e-6 * (2 + np.arctan(progress))
        merit = np.where(chance >= np.log(ASSURED), worth, self._nearness(chance, forecasts) + 1e-6 * worth)
        means = np.column_stack([forecasts[name].mean for name in self.names])
        return Appraisal(settings, means, losses, desirability, chance, merit, self._distance(settings))

    def _desirability(self, settings: Matrix, felt: dict[str, Forecast]) -> Vector:
        outcomes = {
            goal.response: self.measurements.corrected(goal.response, settings, goal.outcomes(felt[goal.response]))
            for goal in self.goals
        }
        return self.drift.mean(expected_desirability(self.goals, outcomes))

    def of_means(self, means: Matrix) -> Vector:
        """Return the desirability of the predicted means, which makes no allowance for doubt."""
        return np.prod([goal.desirability(means[:, self.names.index(goal.response)]) for goal in self.goals], axis=0)

    def _nearness(self, chance: Vector, forecasts: dict[str, Forecast]) -> Vector:
        nearness = np.log(HOPELESS) + 1e-3 * chance  # which still outweighs the rest past a computed limit
        for name in filter(self.scatter.get, self.limits):
            response, mean = self.model.responses[name], forecasts[name].mean
            nearness -= np.abs(mean - np.clip(mean, response.at_least, response.at_most)) / self.scatter[name]
        return np.where(chance < np.log(HOPELESS), nearness, chance)

    def _distance(self, settings: Matrix) -> Indices:
        outside = self.model.extrapolates(settings)
        distance = np.where(outside, OUTSIDE, INSIDE)
        if self.model.space.where("given"):
            rows = np.flatnonzero(outside)
            far = np.any([region.outside(settings[rows]) for region in self.dial_regions], axis=0)
            distance[rows[~far]] = INSIDE_BUT_FOR_GIVEN
        distance[self.near_failure(settings)] = NEAR_FAILURE
        return distance


def objective_of(fit: Fit, *, unproven_goals: bool = False) -> Objective:
    """Return the judge of a study. Only responses that can be predicted steer, unless `unproven_goals` do too."""
    model, data = fit.model, fit.data
    aims = [name for name, response in model.responses.items() if response.goal]
    aims = aims if unproven_goals else list(filter(model.trusted, aims))
    return Objective(
        model=replace(model, responses={name: _for_chances(fit, name) for name in model.responses}),
        declared=model.responses,
        goals=goals_of(fit, aims),
        limits=[name for name, response in model.responses.items() if response.limited and model.trusted(name)],
        dial_regions=regions(data, "set"),
        scatter={name: float(np.nanstd(y)) for name, y in data.y.items()},
        failures=Failures.of(model.space, data.x, data.failed),
        surprises=Surprises.of(fit),
        measurements=Measurements.of(fit, aims),
        drift=Drift.of(model.space, _DRIFTS),
    )


def _for_chances(fit: Fit, name: str) -> Response:
    """Return the response with limits that suit a continuous prediction: at most 0 defects is anything under 0.5."""
    response = fit.model.responses[name]
    if name not in fit.data.y or not fit.data.has_whole_values(name):
        return response
    at_least = None if response.at_least is None else math.ceil(response.at_least) - 0.5
    at_most = None if response.at_most is None else math.floor(response.at_most) + 0.5
    if at_least is not None and at_most is not None and at_least >= at_most:
        return response
    return replace(response, at_least=at_least, at_most=at_most)
