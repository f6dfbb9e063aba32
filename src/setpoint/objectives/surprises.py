"""Runs that came out far worse than the other runs predict.

A model smooths such a run over, or sets it aside as an outlier. It may be a slip of the pen, but it may as well be the
edge of a cliff, such as a weld that expels. Until a repeat says otherwise, the advice treats it as a failure.
"""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint._numerics.validation.scores import filled_means_by
from setpoint.fitting.fit import Fit
from setpoint.objectives.failures import Failures
from setpoint.objectives.goals import goal_shortfall
from setpoint.objectives.measurements import standing_values
from setpoint.spec.declared import Response

_MAD_TO_SD = 1.4826
"""A normal distribution's standard deviation, over its median absolute deviation."""

_BEYOND_CHANCE = 2.0
"""An unforeseen miss lies this many standard deviations beyond the largest error to expect by chance."""

_FAR_OUT = 2.0
"""A miss counts as a surprise only if it lies this many standard deviations past the limit."""

_FEWEST_IN_SPEC = 3
"""At least this many settings in spec are needed to measure their spread."""

_FULL_SPREAD_RATIO = 1.5
"""The settings in spec show only part of the response's spread. The whole is taken as this many times theirs."""

_CLEARANCE = 1.4
"""Advice stays this many times as far from a surprise as from a good run, where the chance of a cliff is about 20%."""

_MANY_SETTINGS = 500
"""With more settings than this, a model sees any region that fails, and its intervals count the odd bad part."""


@dataclass(frozen=True)
class Surprise:
    """One setting at which a response came out far worse than predicted.

    Attributes:
        response: The response's name.
        rows: The runs that went wrong, all at that setting.
        measured: The result of each of those runs.
        is_out_of_spec: Whether any of them broke a limit. Otherwise they are only very bad for the response's goal.
    """

    response: str
    rows: Indices
    measured: Vector
    is_out_of_spec: bool


@dataclass(frozen=True)
class Surprises:
    """All of a study's surprises, and the neighbourhoods that the advice keeps away from.

    Attributes:
        found: Every surprise.
        neighbourhood: The settings around all of them, if there are any.
        cliffs: By response, the settings around the surprises that broke its limit. A large study has none.
    """

    found: tuple[Surprise, ...]
    neighbourhood: Failures | None
    cliffs: dict[str, Failures]

    @classmethod
    def of(cls, fit: Fit) -> "Surprises":
        """Find the surprises of every measured response."""
        data = fit.data
        by_response = {name: _surprises_in(fit, name) for name in fit.model.fitted}

        def around(surprises: list[Surprise], runs: Indices) -> Failures | None:
            is_bad = np.isin(data.setting_ids[runs], [data.setting_ids[surprise.rows[0]] for surprise in surprises])
            return Failures.of(data.space, data.x[runs[~is_bad]], data.x[runs[is_bad]], given_too=True)

        cliffs = {}
        if data.setting_ids.max() < _MANY_SETTINGS:
            for name, of_response in by_response.items():
                out_of_spec = [surprise for surprise in of_response if surprise.is_out_of_spec]
                cliff = around(out_of_spec, data.rows(name))
                if cliff:
                    cliffs[name] = cliff
        surprises = list(chain.from_iterable(by_response.values()))
        return cls(tuple(surprises), around(surprises, np.arange(len(data.x))), cliffs)

    def near(self, settings: Matrix) -> Mask:
        """Return which settings are too near a surprise to be advised."""
        if self.neighbourhood is None:
            return np.zeros(len(settings), dtype=bool)
        return self.neighbourhood.near(settings, _CLEARANCE)

    def log_chance_clear(self, settings: Matrix, limits: list[str]) -> Vector:
        """Return the logarithm of the chance that each setting is not over a cliff of any of these responses."""
        total = np.zeros(len(settings))
        for name in limits:
            if name in self.cliffs:
                total += np.log((1 - self.cliffs[name].chance(settings)).clip(1e-12))
        return total


def _surprises_in(fit: Fit, name: str) -> list[Surprise]:
    """Return the settings at which a response missed its limit unaccountably, or was an outlier on the bad side."""
    data = fit.data
    response = fit.model.responses[name]
    if not (response.goal or response.has_limits):
        return []
    values = standing_values(fit, name)
    measured = filled_means_by(data.setting_ids, values)
    expected = filled_means_by(data.setting_ids, _from_other_runs(fit, name))
    is_set_aside = np.isin(np.arange(len(values)), fit.outliers(name)) & ~np.isnan(values)

    is_unexplained = _is_unexplained_miss(fit, name, measured, expected)[data.setting_ids]
    is_past = _past_limits(response, values) > 0
    missed_settings = data.setting_ids[is_past & (is_set_aside | is_unexplained)]
    is_miss = is_past & np.isin(data.setting_ids, missed_settings)
    # An outlier is poor if it serves the goal worse than predicted, whether or not it meets the limits.
    is_poor = is_set_aside & (goal_shortfall(response, values) > goal_shortfall(response, expected)[data.setting_ids])
    surprises = []
    for setting in np.unique(data.setting_ids[is_miss | is_poor]):
        rows = np.flatnonzero((data.setting_ids == setting) & (is_miss | is_poor))
        surprises.append(Surprise(name, rows, values[rows], bool(is_miss[rows].any())))
    return surprises


def _from_other_runs(fit: Fit, name: str) -> Vector:
    """Return the held-out prediction of each run or, for a run that has none, the model's own."""
    rows = fit.data.rows(name)
    expected = np.full(len(fit.data.x), np.nan)
    held_out = fit.held_out.get(name)
    if held_out:
        expected[held_out.rows] = held_out.predicted
    unchecked = rows[np.isnan(expected[rows])]
    expected[unchecked] = _fitted(fit, name, unchecked)
    return expected


def _fitted(fit: Fit, name: str, rows: Indices) -> Vector:
    if not len(rows):
        return np.empty(0)
    return fit.model.forecasts(fit.data.x[rows], averaged=[], only=[name])[name].mean


def _is_unexplained_miss(fit: Fit, name: str, measured: Vector, expected: Vector) -> Mask:
    """Return which settings lie far past a limit, although the model passes them or the other runs gave no hint."""
    response = fit.model.responses[name]
    past = _past_limits(response, measured)
    in_spec = measured[past == 0]
    if not (past > 0).any() or not len(in_spec):
        return np.zeros(len(measured), dtype=bool)

    # Several misses inflate the held-out errors, so the spread of the settings that passed counts too.
    errors = np.abs(measured - expected)
    usual_error = _MAD_TO_SD * np.nanmedian(errors)
    if len(in_spec) >= _FEWEST_IN_SPEC:
        usual_error = min(usual_error, _FULL_SPREAD_RATIO * in_spec.std())
    if fit.data.has_whole_values(name):
        usual_error = max(usual_error, 1.0)  # a count cannot be off by less than one
    is_far_out = past > _FAR_OUT * usual_error
    if not fit.model.trusted(name):
        return is_far_out  # without a usable model, nothing explains a miss

    # The largest of n normal errors is about √(2 ln n) standard deviations.
    largest_by_chance = np.sqrt(2 * np.log(len(measured)))
    is_gross = errors > (largest_by_chance + _BEYOND_CHANCE) * usual_error
    # A miss is unforeseen if the other runs predict less than half of its distance past the limit.
    is_unforeseen = is_gross & (_past_limits(response, expected) < past / 2)
    if len(measured) > _MANY_SETTINGS:
        return is_far_out & is_unforeseen

    # With few settings, a miss also counts if the model that learned from it still predicts it to be in spec.
    rows = fit.data.rows(name)
    fitted = np.full(len(fit.data.x), np.nan)
    fitted[rows] = _fitted(fit, name, rows)
    model_passes = _past_limits(response, filled_means_by(fit.data.setting_ids, fitted)) == 0
    is_smoothed_over = model_passes & (errors > largest_by_chance * usual_error)
    return is_far_out & (is_unforeseen | is_smoothed_over)


def _past_limits(response: Response, values: Vector) -> Vector:
    """Return how far each value lies outside the limits, in its own unit."""
    if not response.has_limits:
        return np.zeros(len(values))
    return np.abs(values - np.clip(values, response.at_least, response.at_most))
