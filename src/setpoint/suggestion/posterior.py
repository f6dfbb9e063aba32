"""Draws of how well settings may truly serve the study's goals and limits.

Each draw is one function that the runs leave possible. A goal's utility is its progress from worst (0) to best (1).
With limits but no goal, the one utility is the least margin to a limit, as a share of that response's range. The chance
that one run meets a limit is logistic(margin / scale), with the scale of the noise. Both are averaged over the noise
factors' conditions.

    values      (settings, conditions, draws), for each response
    utilities   (goals, settings, draws)
    in_spec     (settings, draws)
"""

from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Floats, Matrix, Vector
from setpoint.fitting.fit import Fit
from setpoint.fitting.pipelines.fitted import FittedPipeline
from setpoint.fitting.quick import blend_of
from setpoint.models.paths import SamplePaths, even_normals
from setpoint.objectives.goals import Goal, goals_of, measured_values, meets_limits

# Fewer conditions of the noise factors are taken if anchors × conditions would exceed this.
_MOST_ANCHORS = 400
# The standard deviation of the standard logistic distribution.
_LOGISTIC_SD = np.pi / np.sqrt(3)
# The scale of the noise is at least this share of a response's range.
_LEAST_NOISE = 1e-3
# Utilities are clipped to plus or minus this. An undefined utility counts as the lowest.
_LARGEST_UTILITY = 1e3


class Draws(NamedTuple):
    """How some settings fare in each draw."""

    utilities: Floats  # (goals, settings, draws)
    in_spec: Matrix  # (settings, draws): the chance that one run meets the limits


class PosteriorSampler:
    """Draws at any settings, each joint with the draws at the anchors, which are the runs made or planned.

    Args:
        fit: The models from `fit_quickly`.
        draw_count: How many functions to draw.
        most_anchors: The most anchors that there will be.
        typical: Some settings, at which the noise of a run is taken.
        rng: The source of the draws.
    """

    def __init__(self, fit: Fit, draw_count: int, most_anchors: int, typical: Matrix, rng: np.random.Generator) -> None:
        responses = fit.model.responses
        self.model = fit.model
        self.draw_count = draw_count
        self.goals = goals_of(fit, [name for name, response in responses.items() if response.goal])
        self.conditions = self._noise_conditions(max(_MOST_ANCHORS // most_anchors, 1))
        self._limits = [name for name, response in responses.items() if response.has_limits]
        self._names = list(dict.fromkeys([goal.response for goal in self.goals] + self._limits))
        self._spans = {name: _span(values) for name, values in measured_values(fit).items()}

        drawn = [name for name in self._names if name in self.model.fitted]
        normals_per_draw = (most_anchors + 1) * len(self.conditions)
        self._normals = {name: even_normals(normals_per_draw, draw_count, rng) for name in drawn}
        self._shares = {name: (rng.permutation(draw_count) + 0.5) / draw_count for name in drawn}

        scatters = self.model.variance_sources(typical, only=[name for name in self._limits if name in drawn])
        self._noise_sds = {name: float(np.sqrt(np.median(scatter.noise))) for name, scatter in scatters.items()}
        self._paths: dict[str, SamplePaths] = {}
        self.anchor(typical[:1])

    def anchor(self, settings: Matrix) -> None:
        """Make later draws joint with those at these settings."""
        inputs = self.model.space.inputs(self._under_conditions(settings), materials=True)
        for name, normals in self._normals.items():
            blend = blend_of(self.model.fitted[name].predictor)
            assert blend
            self._paths[name] = SamplePaths(blend, self._features(name, inputs), normals, self._shares[name])

    def __call__(self, settings: Matrix) -> Draws:
        """Return the utilities of these settings, and their chance of meeting the limits, in each draw."""
        values = self._values(settings)
        in_spec = np.ones((len(settings), 1, self.draw_count))
        for name in self._limits:
            in_spec = in_spec * self._chance(name, values[name])

        shape = (len(settings), self.draw_count)
        utilities = np.array([np.broadcast_to(utility.mean(axis=1), shape) for utility in self._utilities(values)])
        is_defined = ~np.isnan(utilities).any(axis=0)
        utilities = np.nan_to_num(utilities, nan=-_LARGEST_UTILITY).clip(-_LARGEST_UTILITY, _LARGEST_UTILITY)
        return Draws(utilities, in_spec.mean(axis=1) * is_defined)

    def _values(self, settings: Matrix) -> dict[str, Floats]:
        """Return each response as (settings, conditions, draws). A computed one has a single draw."""
        rows = self._under_conditions(settings)
        shape = (len(settings), len(self.conditions), -1)
        inputs = self.model.space.inputs(rows, materials=True)
        computed = self.model.computed(rows)
        values = {name: computed[name].reshape(shape) for name in self._names if name in computed}
        for name, paths in self._paths.items():
            values[name] = paths(self._features(name, inputs)).reshape(shape)
        return values

    def _utilities(self, values: dict[str, Floats]) -> list[Floats]:
        if self.goals:
            return [_progress(goal, values[goal.response]) for goal in self.goals]
        margins = [self._margin(name, values[name]) / (self._spans[name] or 1) for name in self._limits]
        return [np.min(np.broadcast_arrays(*margins), axis=0)]

    def _margin(self, name: str, values: Floats) -> Floats:
        """Return how far the values lie inside the nearer of the response's limits."""
        response = self.model.responses[name]
        above_lower = np.inf if response.at_least is None else values - response.at_least
        below_upper = np.inf if response.at_most is None else response.at_most - values
        return np.minimum(above_lower, below_upper)

    def _chance(self, name: str, values: Floats) -> Floats:
        """Return the chance that one run meets the response's limits, if these are its true values."""
        if name not in self._noise_sds:  # a computed response has no noise
            is_within = meets_limits(self.model.responses[name], values.ravel())
            return is_within.reshape(values.shape).astype(float)
        scale = max(self._noise_sds[name] / _LOGISTIC_SD, _LEAST_NOISE * self._spans[name])
        return np.exp(-np.logaddexp(0, -self._margin(name, values) / scale))

    def _noise_conditions(self, most: int) -> Matrix:
        """Return the noise factors' values to average over: all if they are few and equally likely, else a sample."""
        weights = self.model.weights
        are_equally_likely = np.ptp(weights) < 1e-9
        size = min(most, len(weights) if are_equally_likely else 2 * len(weights))
        return self.model.conditions[np.searchsorted(weights.cumsum(), (np.arange(size) + 0.5) / size)]

    def _under_conditions(self, settings: Matrix) -> Matrix:
        return self.model.space.under_conditions(settings, self.model.space.where("noise"), self.conditions)

    def _features(self, name: str, inputs: Matrix) -> Matrix:
        predictor = self.model.fitted[name].predictor
        return predictor.preparation(inputs) if isinstance(predictor, FittedPipeline) else inputs


def _span(values: Vector) -> float:
    """Return the range of the values that are known, or 0 if none is.

    If only one is known among others that are not, it is half the size of that one.
    """
    filled = np.nan_to_num(values, nan=np.nanmedian([*values, 0]))
    return float(np.ptp(filled))


def _progress(goal: Goal, values: Floats) -> Floats:
    """Return the goal's progress. It stops at 1 only for a target, or a `best` that the study states."""
    progress = goal.progress(values)
    return np.minimum(progress, 1) if goal.has_ceiling else progress
