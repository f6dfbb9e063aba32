"""Runs that came out far worse than the other runs predict.

A model smooths such a run over, or sets it aside as an outlier. It may be a slip of the pen, but it may as well be the
edge of a cliff, such as a weld that expels. Until a repeat says otherwise, the advice treats it as a failure.
"""

from dataclasses import dataclass

import numpy as np

from setpoint.advice.failures import Failures
from setpoint.advice.measurements import standing_values
from setpoint.arrays import Indices, Mask, Matrix, Vector
from setpoint.fitting import Fit
from setpoint.spec import Response
from setpoint.validation import filled_means_by

_MAD_TO_SD = 1.4826
_BEYOND_CHANCE = 2.0
"""A surprise lies this many standard deviations beyond the largest error that so many settings show by chance."""

_FAR_OUT = 2.0
"""It also lies this many standard deviations past the limit."""

_MOST_SPARSE = 500
"""With more settings than this, a model sees any region that fails, and its intervals count the odd bad part."""


@dataclass(frozen=True)
class Surprise:
    response: str
    rows: Indices  # of the runs at one setting
    measured: float
    is_out_of_spec: bool  # or else it is only very bad for the response's goal


@dataclass(frozen=True)
class Surprises:
    found: tuple[Surprise, ...]
    neighbourhood: Failures | None  # of them all
    cliffs: dict[str, Failures]  # for each limit, of those that broke it

    @classmethod
    def of(cls, fit: Fit) -> "Surprises":
        data = fit.data
        found = tuple(surprise for name in fit.model.fitted for surprise in _surprises_in(fit, name))

        def around(surprises: list[Surprise], runs: Indices) -> Failures | None:
            bad = np.isin(runs, [row for surprise in surprises for row in surprise.rows])
            return Failures.of(data.space, data.x[runs[~bad]], data.x[runs[bad]], given_too=True)

        cliffs = {}
        for name in fit.model.fitted if data.settings.max() < _MOST_SPARSE else ():
            if cliff := around([s for s in found if s.response == name and s.is_out_of_spec], data.rows(name)):
                cliffs[name] = cliff
        return cls(found, around(list(found), np.arange(len(data.x))), cliffs)

    def near(self, settings: Matrix) -> Mask:
        return self.neighbourhood.near(settings) if self.neighbourhood else np.zeros(len(settings), dtype=bool)

    def log_chance_clear(self, settings: Matrix, limits: list[str]) -> Vector:
        """Return the logarithm of the chance that each setting is not over a cliff of any of these responses."""
        total = np.zeros(len(settings))
        for name in limits:
            if name in self.cliffs:
                total += np.log((1 - self.cliffs[name].chance(settings)).clip(1e-12))
        return total


def _surprises_in(fit: Fit, name: str) -> list[Surprise]:
    data, response = fit.data, fit.model.responses[name]
    if not (response.goal or response.limited):
        return []
    values = standing_values(fit, name)
    measured = filled_means_by(data.settings, values)
    expected = filled_means_by(data.settings, _expected(fit, name))
    is_set_aside = np.zeros(len(measured), dtype=bool)
    is_set_aside[[data.settings[row] for row in fit.outliers(name) if not np.isnan(values[row])]] = True

    past = _past_limits(response, measured)
    is_out_of_spec = (past > 0) & is_set_aside
    is_out_of_spec |= _is_unforeseen(measured, expected, past, _past_limits(response, expected))
    is_worse = is_set_aside & (_shortfall(response, measured) > _shortfall(response, expected))
    return [
        Surprise(name, np.flatnonzero((data.settings == k) & ~np.isnan(values)), measured[k], bool(is_out_of_spec[k]))
        for k in np.flatnonzero(is_out_of_spec | is_worse)
    ]


def _expected(fit: Fit, name: str) -> Vector:
    """Return what the other runs predict for each run. A model that cannot predict expects the usual value."""
    data, rows = fit.data, fit.data.rows(name)
    expected = np.full(len(data.x), np.nan)
    if not fit.model.trusted(name):
        expected[rows] = np.median(data.y[name][rows])
        return expected
    if held := fit.held_out.get(name):
        expected[held.rows] = held.predicted
    unchecked = rows[np.isnan(expected[rows])]
    if len(unchecked):
        expected[unchecked] = fit.model.forecasts(data.x[unchecked], averaged=[], only=[name])[name].mean
    return expected


def _is_unforeseen(measured: Vector, expected: Vector, past: Vector, expected_past: Vector) -> Mask:
    """Return which settings lie far past a limit, where less than half of that was expected."""
    errors = np.abs(measured - expected)
    spread = np.nanmedian(np.abs(measured - np.nanmedian(measured)))
    usual_error = _MAD_TO_SD * min(np.nanmedian(errors), spread)
    largest_by_chance = np.sqrt(2 * np.log(len(measured)))
    is_gross = errors > (largest_by_chance + _BEYOND_CHANCE) * usual_error
    return is_gross & (past > _FAR_OUT * usual_error) & (expected_past < past / 2)


def _past_limits(response: Response, values: Vector) -> Vector:
    """Return how far each value lies outside the limits, in its own unit."""
    if not response.limited:
        return np.zeros(len(values))
    return np.abs(values - np.clip(values, response.at_least, response.at_most))


def _shortfall(response: Response, values: Vector) -> Vector:
    """Return a measure that grows as the values serve the goal worse."""
    if response.target is not None:
        return np.abs(values - response.target)
    return {"maximize": -1, "minimize": 1}.get(response.goal or "", 0) * values
