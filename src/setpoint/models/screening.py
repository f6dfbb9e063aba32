"""Fitting the blend so that a gross outlier does it no harm.

A run is set aside only when a model fitted without it misses it by many standard deviations, and the miss is gross:
larger than the response's whole scatter, or a factor of five. A run that is merely surprising stays in: it may be
the best.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Vector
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
"""The steps of their training."""

_FEWEST_POINTS = 8
"""With fewer points than this, no run is suspected."""

_RUNS_PER_SUSPECT = 15
"""At most one run in this many is a suspect, though there can always be one."""

_MOST_SUSPECTS = 10
"""The most suspects, however many runs there are."""

_SUSPICIOUS = 3.0
"""The miss, in standard deviations, that makes a run a suspect while it is still in the model."""

_CERTAIN = 6.0
"""The miss that makes it an outlier, once it has been taken out."""

_CERTAIN_WARPED = 3.5
"""The miss that is needed as well on the scale of a skewed response, where a long tail is no surprise."""

_FAR_OUTSIDE = 0.75
"""A distance from the other runs, as a share of their range. Nearer than that, twice the evidence is needed."""

_GROSS_SCATTER = 3.0
"""A miss of this many of the response's standard deviations is gross."""

_GROSS_RATIO = 5.0
"""A miss by this factor is gross already at one standard deviation."""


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
    """Fit the processes alone to each set that `left_out` names, without the rows that it gives."""
    problems = [Problem(sets[position].without(rows), seed) for position, rows in left_out.items()]
    steps = [_STEPS if len(problem.y) < _MANY_POINTS else _ROUGH_STEPS for problem in problems]
    fits = {}
    for position, problem, ensemble in zip(left_out, problems, fit_ensembles(problems, steps), strict=True):
        fits[position] = _Fit(problem, Blend.of(problem, ensemble, left_out[position]))
    return fits


def _finish(fit: _Fit, seed: int) -> Blend:
    """Give few points their response surfaces. For many, train the leading members in full, and add trees."""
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
    misses = np.abs(y - expected) / np.sqrt(point_variance[points] + 1e-300)

    count = np.clip(len(rows) // _RUNS_PER_SUSPECT, 1, _MOST_SUSPECTS)
    worst, rest = np.split(np.argsort(-misses, kind="stable"), [count])
    is_gross = _is_gross(y[worst], expected[worst], scatter=0.7 * y[rest].std())
    stands_out = misses[worst] > _SUSPICIOUS * np.sqrt(np.mean(misses[rest] ** 2))
    return np.sort(rows[worst[is_gross & stands_out]])


def _are_outliers(suspects: Runs, without_them: _Fit) -> Mask:
    problem, blend = without_them
    y = suspects.y
    if blend.low == blend.high:
        return np.zeros(len(y), dtype=bool)  # the suspects are all that the response has to show

    is_far = np.abs(y - y.clip(blend.low, blend.high)) > _FAR_OUTSIDE * (blend.high - blend.low)
    # Where the others keep one sign, a run at under a third of the smallest is far from them too.
    if blend.low > 0:
        is_far |= y < blend.low / 3
    if blend.high < 0:
        is_far |= y > blend.high / 3
    doubt = np.where(is_far, 1, 2)

    forecast = blend.forecast(suspects.x)
    misses = np.abs(y - forecast.mean) / np.sqrt(forecast.variance + 1e-300)
    is_certain = (misses > _CERTAIN * doubt) & (forecast.deviations(y) > _CERTAIN_WARPED * doubt)
    return is_certain & _is_gross(y, forecast.mean, scatter=problem.runs.y.std())


def _is_gross(y: Vector, expected: Vector, scatter: float) -> Mask:
    smaller, larger = np.sort(np.abs([y, expected]), axis=0)
    scatters_needed = np.where(larger > _GROSS_RATIO * smaller, 1, _GROSS_SCATTER)
    return np.abs(y - expected) > scatters_needed * scatter
