"""Fitting the blend so that a gross outlier does it no harm.

A run is set aside only when a model fitted without it misses it by many standard deviations, and the miss is gross:
larger than the response's whole scatter, or a factor of five. A run that is merely surprising stays in: it may be
the best.
"""

from collections.abc import Sequence

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Vector
from setpoint.models.blend import Blend
from setpoint.models.ensemble import fit_ensembles
from setpoint.models.members import MEMBERS, Problem
from setpoint.models.runs import Runs

_STEPS = 8  # of training: stopping early keeps a few noisy points from being overfitted
_MANY, _ROUGH_STEPS, _STEPS_FOR_MANY, _LEADERS = 150, 3, 14, 3
_FEWEST_RUNS = 8
_ONE_IN = 15  # runs, at most, is a suspect
_MOST_SUSPECTS = 10
_SUSPICIOUS = 3.0  # standard deviations, before the suspect is taken out
_CERTAIN = 6.0  # and after
_CERTAIN_WARPED = 3.5  # on the scale of a skewed response, where a long tail is no surprise
_BEYOND = 0.75  # of the range of the other runs; nearer than that, twice the evidence is needed
_GROSS_SCATTER = 3.0
_GROSS_RATIO = 5.0


def fit_blends(sets: Sequence[Runs], seed: int) -> list[Blend]:
    """One model for each set of runs. Fitting many at once is faster, and changes no result."""
    none = np.arange(0)
    fits = _fit(sets, dict.fromkeys(range(len(sets)), none), seed)
    suspects = {i: rows for i, fit in fits.items() if len(rows := _suspects(*fit))}
    while suspects:
        trials, remaining = _fit(sets, suspects, seed), {}
        for i, rows in suspects.items():
            gross = _gross(*trials[i], sets[i].take(rows))
            if gross.all():
                fits[i] = trials[i]
            elif gross.any():
                remaining[i] = rows[gross]
        suspects = remaining
    return [_finished(*fit, seed) for fit in fits.values()]


def _fit(sets: Sequence[Runs], without: dict[int, Indices], seed: int) -> dict[int, tuple[Problem, Blend]]:
    problems = [Problem(sets[i].without(rows), seed) for i, rows in without.items()]
    ensembles = fit_ensembles(problems, [_STEPS if len(p.y) < _MANY else _ROUGH_STEPS for p in problems])
    return {i: (p, Blend.of(p, e, without[i])) for i, p, e in zip(without, problems, ensembles, strict=True)}


def _finished(problem: Problem, blend: Blend, seed: int) -> Blend:
    """Few points get response surfaces. Many were only fitted roughly, so the leading members are trained in full."""
    if len(problem.y) < _MANY:
        return blend.with_surfaces(problem)
    leaders = blend.ensemble.members[np.argsort(-blend.ensemble.weights, kind="stable")[:_LEADERS]]
    problem = Problem(problem.runs, seed, [MEMBERS[i] for i in leaders])
    (ensemble,) = fit_ensembles([problem], [_STEPS_FOR_MANY])
    return Blend.of(problem, ensemble, blend.outliers).with_trees(problem, np.random.default_rng(seed))


def _suspects(problem: Problem, blend: Blend) -> Indices:
    """The runs furthest from what the other settings predict, compared with how far the rest are."""
    y = problem.runs.y
    if len(problem.y) < _FEWEST_RUNS or blend.low == blend.high:
        return np.arange(0)
    mean, variance = np.full((2, len(problem.y)), np.nan)
    mean[problem.basis], variance[problem.basis] = blend.ensemble.left_out()
    rows = np.flatnonzero(~np.isnan(mean[problem.points]))
    mean, variance = mean[problem.points[rows]], variance[problem.points[rows]]
    scores = np.abs(y[rows] - mean) / np.sqrt(variance + 1e-300)
    order = np.argsort(-scores, kind="stable")
    worst, rest = np.split(order, [np.clip(len(rows) // _ONE_IN, 1, _MOST_SUSPECTS)])
    large = _large(y[rows[worst]], mean[worst], 0.7 * y[rows[rest]].std())
    return np.sort(rows[worst[large & (scores[worst] > _SUSPICIOUS * np.sqrt(np.mean(scores[rest] ** 2)))]])


def _gross(problem: Problem, blend: Blend, suspects: Runs) -> Mask:
    if blend.low == blend.high:
        return np.zeros(len(suspects.y), dtype=bool)  # the suspects are all that the response has to show
    forecast = blend.forecast(suspects.x)
    plain = np.abs(suspects.y - forecast.mean) / np.sqrt(forecast.variance + 1e-300)
    beyond = np.abs(suspects.y - suspects.y.clip(blend.low, blend.high)) > _BEYOND * (blend.high - blend.low)
    beyond |= (suspects.y < blend.low / 3) & (blend.low > 0) | (suspects.y > blend.high / 3) & (blend.high < 0)
    doubt = np.where(beyond, 1, 2)
    certain = (plain > _CERTAIN * doubt) & (forecast.deviations(suspects.y) > _CERTAIN_WARPED * doubt)
    return certain & _large(suspects.y, forecast.mean, problem.runs.y.std())


def _large(y: Vector, expected: Vector, scatter: float) -> Mask:
    sizes = np.sort(np.abs([y, expected]), axis=0)
    return np.abs(y - expected) > np.where(sizes[1] > _GROSS_RATIO * sizes[0], 1, _GROSS_SCATTER) * scatter
