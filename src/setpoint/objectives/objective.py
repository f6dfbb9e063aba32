"""The objective of every search: how good each of a batch of settings is.

Settings are ranked first by their distance from the tested region, and then by merit:

    chance of meeting the limits    merit
    `ASSURED` or more               the expected desirability, which is positive
    from `HOPELESS` to `ASSURED`    log(chance), which is negative
    below `HOPELESS`                about log(`HOPELESS`), less the distance of the predictions from the limits

Both desirability and chance are averaged over the factors' drift, so a plateau beats a sharp peak.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint._numerics.terms.region import Region
from setpoint.fitting.fit import Fit, tested_regions
from setpoint.fitting.model import Model
from setpoint.fitting.protocols import Forecast
from setpoint.objectives.drift import Drift
from setpoint.objectives.failures import Failures
from setpoint.objectives.goals import ASSURED, Goal, expected_desirability, goals_of
from setpoint.objectives.measurements import Measurements
from setpoint.objectives.surprises import Surprises
from setpoint.spec.declared import Response

# How far a setting is from the tested region, nearest first.
INSIDE = 0
INSIDE_BUT_FOR_GIVEN = 1  # only a given factor is at an untested value, and no setting can mend that
OUTSIDE = 2
NEAR_FAILURE = 3

# A chance below this depends more on the tails of the forecast than on the setting, so it is a poor guide.
HOPELESS = 0.01

# A search averages over this many offsets of the drift.
_DRIFTS = 8
# Every chance that the user is shown is averaged over this many.
_STATED_DRIFTS = 1024
# The most rows that are predicted together.
_ROWS_AT_ONCE = 65_536
# The weight of a term that only decides between settings that are otherwise equal.
_TIE_BREAK = 1e-6
# The weight in the merit of a log-chance that is hopeless. It matters only past the limit of a computed response, where
# the log-chance is so low that it still outweighs the rest.
_HOPELESS_WEIGHT = 1e-3


@dataclass(frozen=True)
class Appraisal:
    """What the objective makes of a batch of settings. Every array has a row for each setting.

    Attributes:
        settings: The settings.
        means: The predictions, with a column for each of `Objective.names`.
        losses: Each goal's prediction as a loss, of which smaller is better, with a column for each goal.
        desirability: The expected desirability or, without goals, the chance of meeting the limits.
        log_chance: The logarithm of the chance of meeting every limit that can be predicted.
        merit: The one number by which settings at the same distance are ranked.
        distance: How far each is from the tested region, from `INSIDE` to `NEAR_FAILURE`.
    """

    settings: Matrix
    means: Matrix
    losses: Matrix
    desirability: Vector
    log_chance: Vector
    merit: Vector
    distance: Indices

    def take(self, rows: Indices | Mask) -> "Appraisal":
        """Return the appraisal of some of the settings."""
        return Appraisal(*(getattr(self, field.name)[rows] for field in fields(self)))

    @staticmethod
    def join(parts: Sequence["Appraisal"]) -> "Appraisal":
        """Return several appraisals as one."""
        names = [field.name for field in fields(Appraisal)]
        return Appraisal(**{name: np.concatenate([getattr(part, name) for part in parts]) for name in names})

    def ranking(self) -> Indices:
        """Return the rows in order, the best first. Nearness to the tested region outranks merit."""
        return np.lexsort((-self.merit, self.distance))


@dataclass(frozen=True)
class Objective:
    """A study's goals and limits as a function of the setting. Calling it appraises a batch of settings.

    Attributes:
        model: The models. A limit on a whole-number response is moved halfway to the first number that fails.
        declared: The responses, with the limits as the user wrote them.
        goals: The goals that steer the choice.
        limits: The responses that have limits and can be predicted.
        dial_regions: The tested region over the set factors alone.
        scatter: The standard deviation of each measured response over all the runs.
        failures: The neighbourhood of the runs that are marked failed, if there are any.
        surprises: The runs that came out far worse than predicted.
        measurements: What was measured at the tested settings.
        drift: The offsets over which a search averages.
    """

    model: Model
    declared: dict[str, Response]
    goals: list[Goal]
    limits: list[str]
    dial_regions: tuple[Region, ...]
    scatter: dict[str, float]
    failures: Failures | None
    surprises: Surprises
    measurements: Measurements
    drift: Drift

    @cached_property
    def names(self) -> list[str]:
        """The responses that steer the choice."""
        return list(dict.fromkeys([*(goal.response for goal in self.goals), *self.limits]))

    @cached_property
    def stated_drift(self) -> Drift:
        """The larger sample of the drift, for chances that are shown."""
        return Drift.of(self.model.space, _STATED_DRIFTS)

    def stated_log_chance(self, settings: Matrix, limits: list[str] | None = None) -> Vector:
        """Return the logarithm of the chance that one part meets these limits, by default all that can be predicted.

        Every chance that a user is shown comes from here, so that one setting has one chance.
        """
        rows_to_predict = len(settings) * len(self.stated_drift.offsets)
        chunks = np.array_split(settings, rows_to_predict // _ROWS_AT_ONCE + 1)
        return np.concatenate([self.log_chance(chunk, self.stated_drift, limits) for chunk in chunks])

    def log_chance(self, settings: Matrix, drift: Drift, limits: list[str] | None = None) -> Vector:
        """Return what `stated_log_chance` does, but averaged over this sample of the drift."""
        limits = self.limits if limits is None else limits
        return self._log_chance(settings, drift, self.model.forecasts(drift(settings), only=limits), limits)

    def _log_chance(self, settings: Matrix, drift: Drift, drifted: dict[str, Forecast], limits: list[str]) -> Vector:
        return drift.log_in_spec(self.model, drifted, limits) + self.surprises.log_chance_clear(settings, limits)

    def near_failure(self, settings: Matrix) -> Mask:
        """Return whether each setting is nearer to a run that failed, or was a bad surprise, than to any other."""
        near = self.surprises.near(settings)
        if self.failures:
            near = near | self.failures.near(settings)
        return near

    def __call__(self, settings: Matrix) -> Appraisal:
        """Appraise the settings. The module's docstring defines their merit."""
        forecasts = self.model.forecasts(settings, only=self.names)
        drifted = self.model.forecasts(self.drift(settings), only=self.names) if self.drift else forecasts
        log_chance = self._log_chance(settings, self.drift, drifted, self.limits)
        desirability = self._desirability(settings, drifted) if self.goals else np.exp(log_chance)

        losses = np.empty((len(settings), len(self.goals)))
        progress = np.zeros(len(settings))
        for column, goal in enumerate(self.goals):
            mean = forecasts[goal.response].mean
            losses[:, column] = goal.loss(mean)
            progress += goal.weight * goal.progress(mean)

        # Where desirability is flat, at 0 or 1, the ramps carried on beyond their ends break the tie.
        # Adding 2 to the arctangent keeps the merit positive.
        merit_if_assured = desirability + _TIE_BREAK * (2 + np.arctan(progress))
        merit_otherwise = self._nearness_to_limits(log_chance, forecasts) + _TIE_BREAK * merit_if_assured
        merit = np.where(log_chance >= np.log(ASSURED), merit_if_assured, merit_otherwise)
        means = np.column_stack([forecasts[name].mean for name in self.names])
        return Appraisal(settings, means, losses, desirability, log_chance, merit, self._distance(settings))

    def _desirability(self, settings: Matrix, drifted: dict[str, Forecast]) -> Vector:
        outcomes = {
            goal.response: self.measurements.corrected(goal.response, settings, goal.outcomes(drifted[goal.response]))
            for goal in self.goals
        }
        return self.drift.mean(expected_desirability(self.goals, outcomes))

    def of_means(self, means: Matrix) -> Vector:
        """Return the desirability of the predicted means, which makes no allowance for doubt."""
        return np.prod([goal.desirability(means[:, self.names.index(goal.response)]) for goal in self.goals], axis=0)

    def _nearness_to_limits(self, log_chance: Vector, forecasts: dict[str, Forecast]) -> Vector:
        """Return the log-chance or, where that is hopeless, a lower value that falls as the means leave the limits."""
        nearness = np.log(HOPELESS) + _HOPELESS_WEIGHT * log_chance
        for name in self.limits:
            if self.scatter.get(name):
                response = self.model.responses[name]
                mean = forecasts[name].mean
                nearness -= np.abs(mean - np.clip(mean, response.at_least, response.at_most)) / self.scatter[name]
        return np.where(log_chance < np.log(HOPELESS), nearness, log_chance)

    def _distance(self, settings: Matrix) -> Indices:
        outside = self.model.extrapolates(settings)
        distance = np.where(outside, OUTSIDE, INSIDE)
        if self.model.space.where("given"):
            rows = np.flatnonzero(outside)
            set_factors_outside = np.any([region.outside(settings[rows]) for region in self.dial_regions], axis=0)
            distance[rows[~set_factors_outside]] = INSIDE_BUT_FOR_GIVEN
        distance[self.near_failure(settings)] = NEAR_FAILURE
        return distance


def objective_of(fit: Fit, *, unproven_goals: bool = False) -> Objective:
    """Return a study's objective.

    Only the goals and limits of responses that can be predicted count. With `unproven_goals`, every goal does.
    """
    model = fit.model
    data = fit.data
    goal_names = [name for name, response in model.responses.items() if response.goal]
    if not unproven_goals:
        goal_names = [name for name in goal_names if model.trusted(name)]
    return Objective(
        model=replace(model, responses={name: _with_continuous_limits(fit, name) for name in model.responses}),
        declared=model.responses,
        goals=goals_of(fit, goal_names),
        limits=[name for name, response in model.responses.items() if response.has_limits and model.trusted(name)],
        dial_regions=tested_regions(data, "set"),
        scatter={name: float(np.nanstd(y)) for name, y in data.y.items()},
        failures=Failures.of(model.space, data.x, data.failed),
        surprises=Surprises.of(fit),
        measurements=Measurements.of(fit, goal_names),
        drift=Drift.of(model.space, _DRIFTS),
    )


def _with_continuous_limits(fit: Fit, name: str) -> Response:
    """Return the response with limits that suit a continuous prediction: at most 0 defects is anything under 0.5."""
    response = fit.model.responses[name]
    if name not in fit.data.y or not fit.data.has_whole_values(name):
        return response
    at_least = None if response.at_least is None else math.ceil(response.at_least) - 0.5
    at_most = None if response.at_most is None else math.floor(response.at_most) + 0.5
    if at_least is not None and at_most is not None and at_least >= at_most:
        return response
    return replace(response, at_least=at_least, at_most=at_most)
