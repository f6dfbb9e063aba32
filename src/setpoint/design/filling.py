"""Designs that fill the space: uniform designs and Latin hypercubes."""

from typing import Literal

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint.design.discrepancy import closeness, rearranged
from setpoint.design.levels import spaced
from setpoint.design.request import MOST_SEARCHED, Context, Core
from setpoint.errors import DesignError
from setpoint.spec.axis import Axis
from setpoint.spec.space import Space

_RUNS_PER_FACTOR = 8
_CANDIDATES = 2000
_PASSES = 10


def uniform(context: Context) -> Core:
    """Each factor's levels are used equally often. One with more steps than runs gets a level for each run."""
    size = _size(context)
    if _irregular(context):
        return _spread_among_feasible(context, size)
    axes, wanted = context.space.axes, context.request.levels or size
    levels = [spaced(axes[j], size if axes[j].labels else min(wanted, size)) for j in context.dials]
    ranks = np.column_stack([(2 * np.arange(size) + 1) * len(values) // (2 * size) for values in levels])
    counts = np.array([len(values) for values in levels])
    ranks = (rearranged((ranks + 0.5) / counts, context.rng) * counts).astype(int)
    return Core(_settings(context, [values[rank] for values, rank in zip(levels, ranks.T, strict=True)]), "", "uniform")


def latin_hypercube(context: Context) -> Core:
    """One run in each of n equal slices of every factor's values."""
    from scipy.stats import qmc

    size = _size(context)
    if _irregular(context):
        return _spread_among_feasible(context, size)
    polish: Literal["random-cd"] | None = "random-cd" if len(context.dials) > 1 and size > 2 else None
    unit = qmc.LatinHypercube(len(context.dials), scramble=False, optimization=polish, rng=context.rng).random(size)
    axes = [context.space.axes[j] for j in context.dials]
    columns = [_in_slices(axis, shares) for axis, shares in zip(axes, unit.T, strict=True)]
    return Core(_settings(context, columns), "", "Latin hypercube")


def _in_slices(axis: Axis, shares: Vector) -> Vector:
    return axis.at_shares(shares) if axis.is_log_range else axis.values((shares * axis.size).astype(np.int64))


def _size(context: Context) -> int:
    size = min(_RUNS_PER_FACTOR * len(context.dials), MOST_SEARCHED) if context.budget is None else context.budget
    fewest = 1 if len(context.existing) else 2
    if not fewest <= size <= MOST_SEARCHED:
        nearest = context.needing(min(max(size, fewest), MOST_SEARCHED))
        raise DesignError(
            f"A space-filling design has {fewest} to {MOST_SEARCHED} different runs. Ask for --runs {nearest}."
        )
    return size


def _irregular(context: Context) -> bool:
    return bool(context.space.constraints or context.space.mixture or len(context.existing))


def _settings(context: Context, columns: list[Vector]) -> Matrix:
    settings = np.repeat(context.space.grid(0, 1), len(columns[0]), axis=0)
    settings[:, context.dials] = np.column_stack(columns)
    return settings


def in_unit_cube(space: Space, columns: list[int], settings: Matrix) -> Matrix:
    """Value k of a factor's q values lies at (k + ½) / q. On a log scale, a value lies where its logarithm does."""
    cube = (space.positions(settings)[:, columns] + 0.5) / [space.axes[j].size for j in columns]
    for k, j in enumerate(columns):
        if space.axes[j].is_log_range:
            cube[:, k] = space.axes[j].shares(settings[:, j]).clip(0, 1)
    return cube


def _spread_among_feasible(context: Context, size: int) -> Core:
    candidates = np.unique(context.sample, axis=0)
    if (found := min(len(candidates), _CANDIDATES)) < size:
        raise DesignError(
            f"Only {found} different feasible settings were found. Ask for --runs {context.needing(found)}."
        )
    settings = spread(context.space, context.dials, candidates, context.existing, size, context.rng)
    return Core(settings, "", "uniform over the feasible settings")


def spread(
    space: Space, dials: list[int], candidates: Matrix, existing: Matrix, size: int, rng: np.random.Generator
) -> Matrix:
    """Those of the distinct candidates which, with the existing runs, have the least discrepancy from them all.

    Each run in turn moves to the best of them.
    """
    candidates = candidates[rng.permutation(len(candidates))[:_CANDIDATES]]
    pool, fixed = (in_unit_cube(space, dials, rows) for rows in (candidates, existing))
    near = _closeness(pool, pool)
    cost = near.diagonal() / 2 - (size + len(fixed)) * near.mean(axis=1) + _closeness(pool, fixed).sum(axis=1)
    taken = 1e9 * (pool[:, None] == fixed).all(axis=2).any(axis=1)
    chosen = np.full(size, -1)
    for position in np.tile(np.arange(size), _PASSES):
        if (old := chosen[position]) >= 0:
            cost -= near[old]
            taken[old] -= 1e12
        chosen[position] = new = (cost + taken).argmin()
        cost += near[new]
        taken[new] += 1e12
    return candidates[chosen]


def _closeness(a: Matrix, b: Matrix) -> Matrix:
    total = np.ones((len(a), len(b)))
    for left, right in zip(a.T, b.T, strict=True):
        total *= closeness(left[:, None], right) / 1.2  # the scale is of no account, and this keeps it near 1
    return total
