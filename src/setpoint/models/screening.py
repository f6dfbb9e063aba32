"""Fitting the blend so that a gross outlier does it no harm.

A run is set aside only when a model fitted without it misses it by many standard deviations, and the miss is gross:
three standard deviations of the response itself, or one if the run is off by a factor of five. A run that is merely
surprising stays in: it may be the best.

A point is a distinct setting, and a member is one Gaussian process (GP) of the ensemble.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import TINY, Indices, Mask, Vector
from setpoint.models.blend import Blend
from setpoint.models.ensemble import fit_ensembles
from setpoint.models.members import MEMBERS, Problem
from setpoint.models.runs import Runs

_STEPS = 8
"""The steps of training. Stopping early keeps a few noisy points from being overfitted."""

_MANY_POINTS = 150
"""From this many points on, every member is first trained roughly, and only the leaders in full."""

_ROUGH_STEPS = 3
"""The steps of that rough training."""

_LEADERS = 3
"""How many members are then trained in full."""

_STEPS_FOR_LEADERS = 14
"""The steps of the leaders' full training."""

_FEWEST_POINTS = 8
"""With fewer points than this, no run is suspected."""

_RUNS_PER_SUSPECT = 15
"""At most one run in this many is a suspect, though there can always be one."""

_MOST_SUSPECTS = 10
"""The most suspects, however many runs there are."""

_SUSPICIOUS = 3.0
"""A run is a suspect if its miss is more than this many times the root mean square of the other runs' misses."""

_CERTAIN = 6.0
"""The miss, in standard deviations of the forecast, that makes a suspect an outlier once it has been taken out."""

_CERTAIN_WARPED = 3.5
"""The miss that is needed as well on the scale of a skewed response, where a long tail is no surprise."""

_FAR_OUTSIDE = 0.75
"""A suspect is far from the other runs if it lies this share of their range outside it.

A suspect that is not far needs twice the miss to count as an outlier.
"""

_GROSS_SCATTER = 3.0
"""A miss of this many of the response's standard deviations is gross."""

_GROSS_RATIO = 5.0
"""A miss by this factor is gross already at one standard deviation."""

_FAR_RATIO = 3
"""Where the other runs keep one sign, a suspect is also far if it is this many times nearer to zero than they are."""

_SUSPECT_SCATTER_SHARE = 0.7
"""Suspects are chosen more readily than outliers: only this share of the response's scatter counts against a miss."""


class _Fit(NamedTuple):
    problem: Problem
    blend: Blend


def fit_blends(sets: Sequence[Runs], seed: int) -> list[Blend]:
    """Fit the default model to each set of runs. Fitting many at once is faster, and changes no result."""
    # The dictionaries are keyed by a set's position.
    no_rows = np.arange(0)
    fits = _fit_without(sets, dict.fromkeys(range(len(sets)), no_rows), seed)
    suspects = {position: _suspects(fit) for position, fit in fits.items()}
    suspects = {position: rows for position, rows in suspects.items() if len(rows)}

    # Suspects that are cleared go back in, and the others are tried again.
    while suspects:
        refits = _fit_without(sets, suspects, seed)
        still_suspect = {}
        for position, rows in suspects.items():
            is_outlier = _are_outliers(sets[position].take(rows), refits[position])
            if is_outlier.all():
                fits[position] = refits[position]
            elif is_outlier.any():
                still_suspect[position] = rows[is_outlier]
        suspects = still_suspect
    return [_finish(fit, seed) for fit in fits.values()]


def _fit_without(sets: Sequence[Runs], left_out: dict[int, Indices], seed: int) -> dict[int, _Fit]:
    """Fit the GPs alone to each set that `left_out` names, without the rows that it gives."""
    problems = [Problem(sets[position].without(rows), seed) for position, rows in left_out.items()]
    steps = [_STEPS if len(problem.y) < _MANY_POINTS else _ROUGH_STEPS for problem in problems]
    fits = {}
    for position, problem, ensemble in zip(left_out, problems, fit_ensembles(problems, steps), strict=True):
        fits[position] = _Fit(problem, Blend.of(problem, ensemble, left_out[position]))
    return fits


def _finish(fit: _Fit, seed: int) -> Blend:
    """With few points, add the response surfaces. With many, train the leading members in full, and add trees."""
    if len(fit.problem.y) < _MANY_POINTS:
        return fit.blend.with_surfaces(fit.problem)
    rough = fit.blend.ensemble
    leaders = rough.members[np.argsort(-rough.weights, kind="stable")[:_LEADERS]]
    problem = Problem(fit.problem.runs, seed, [MEMBERS[leader] for leader in leaders])
    (ensemble,) = fit_ensembles([problem], [_STEPS_FOR_LEADERS])
    return Blend.of(problem, ensemble, fit.blend.outliers).with_trees(problem, np.random.default_rng(seed))


def _suspects(fit: _Fit) -> Indices:
    """Return the runs furthest from what the other settings predict, compared with how far the rest are."""
    problem, blend = fit
    if len(problem.y) < _FEWEST_POINTS or blend.low == blend.high:
        return np.arange(0)

    # Only the points of the basis have a prediction from the others.
    point_mean = np.full(len(problem.y), np.nan)
    point_variance = np.full(len(problem.y), np.nan)
    point_mean[problem.basis], point_variance[problem.basis] = blend.ensemble.left_out()
    rows = np.flatnonzero(~np.isnan(point_mean[problem.point_of_run]))
    points = problem.point_of_run[rows]
    y = problem.runs.y[rows]
    expected = point_mean[points]
    misses = np.abs(y - expected) / np.sqrt(point_variance[points] + TINY)

    count = np.clip(len(rows) // _RUNS_PER_SUSPECT, 1, _MOST_SUSPECTS)
    worst, rest = np.split(np.argsort(-misses, kind="stable"), [count])
    is_gross = _is_gross(y[worst], expected[worst], scatter=_SUSPECT_SCATTER_SHARE * y[rest].std())
    stands_out = misses[worst] > _SUSPICIOUS * np.sqrt(np.mean(misses[rest] ** 2))
    return np.sort(rows[worst[is_gross & stands_out]])


def _are_outliers(suspects: Runs, without_them: _Fit) -> Mask:
    """Return which suspects the model that was fitted without them misses both certainly and grossly."""
    problem, blend = without_them
    y = suspects.y
    if blend.low == blend.high:
        return np.zeros(len(y), dtype=bool)  # the suspects are all that the response has to show

    is_far = np.abs(y - y.clip(blend.low, blend.high)) > _FAR_OUTSIDE * (blend.high - blend.low)
    if blend.low > 0:
        is_far |= y < blend.low / _FAR_RATIO
    if blend.high < 0:
        is_far |= y > blend.high / _FAR_RATIO
    strictness = np.where(is_far, 1, 2)

    forecast = blend.forecast(suspects.x)
    misses = np.abs(y - forecast.mean) / np.sqrt(forecast.variance + TINY)
    is_certain = (misses > _CERTAIN * strictness) & (forecast.deviations(y) > _CERTAIN_WARPED * strictness)
    return is_certain & _is_gross(y, forecast.mean, scatter=problem.runs.y.std())


def _is_gross(y: Vector, expected: Vector, scatter: float) -> Mask:
    """Return which values are grossly far from those expected. `scatter` is the response's standard deviation."""
    smaller, larger = np.sort(np.abs([y, expected]), axis=0)
    scatters_needed = np.where(larger > _GROSS_RATIO * smaller, 1, _GROSS_SCATTER)
    return np.abs(y - expected) > scatters_needed * scatter
