"""Finding some feasible settings, or showing that there are none."""

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._support.jobs.bars import progress
from setpoint.search.box import Box
from setpoint.search.optimising import optimise
from setpoint.spec.space import Space

# A grid of up to this many settings is searched by predicting every one.
LARGEST_GRID = 4_000_000

# The number of settings in a random sample.
_SAMPLE = 4096
# This many settings of the grid are listed at once.
_CHUNK = 65_536
# The population and the generations of the evolutionary search for a feasible setting.
_POPULATION = 200
_GENERATIONS = 100
# The number of steps of the random walk that spreads a sample evenly.
_WALK_STEPS = 150
# A step of the walk moves two factors on average, but a share of them that stays within these bounds.
_LEAST_SHARE_MOVING = 0.3
_MOST_SHARE_MOVING = 0.7
# Step sizes span this many decades below the length of an axis, so that they suit regions of every size.
_STEP_DECADES = 2.5
# The least standard deviation of a step, in positions. Much smaller steps would round to no move.
_LEAST_STEP = 0.6
# Random positions overhang each end of an axis by this share and are clipped, which puts a fifth on a bound.
_OVERHANG = 0.125


def enumerable(space: Space, conditions: int = 1) -> bool:
    """Return whether the grid is small enough to predict whole, at `conditions` predictions for each setting."""
    return space.grid_size * conditions <= LARGEST_GRID


def feasible_sample(space: Space, runs: Matrix, rng: np.random.Generator, *, even: bool = False) -> Matrix:
    """Return feasible settings among the runs and a random sample or, if there are none, from a search.

    With `even`, they are many, and spread evenly however small the feasible region is.

    Raises:
        InfeasibleError: If no setting is feasible.
    """
    runs = runs[rng.permutation(len(runs))[:_SAMPLE]]
    typical = np.nanmedian(np.vstack([runs, space.grid(0, 1)]), axis=0)
    runs = np.where(np.isnan(runs), typical, runs)
    at_random = space.at(space.evenly_on_scale(_random_positions(space, rng)))
    tried = np.vstack([space.snap(runs), at_random])
    if not space.feasible(tried).any():
        tried = _scan(space) if enumerable(space) else np.vstack([tried, _evolve(space, tried, rng)])
    feasible = space.feasible(tried)
    if not feasible.any():
        raise space.infeasible_error(tried)
    return _spread_evenly(space, tried[feasible], rng) if even else tried[feasible]


def _spread_evenly(space: Space, feasible: Matrix, rng: np.random.Generator) -> Matrix:
    """Return an even sample of all the feasible settings, of which those in `feasible` are known."""
    has_log_range = any(axis.is_log_range for axis in space.axes)
    if space.grid_size <= _CHUNK:  # the grid is small enough to list
        grid = space.grid(0, space.grid_size)
        grid = grid[space.feasible(grid)]
        return _even_in_logarithm(space, grid, rng) if has_log_range else rng.permutation(grid)[:_SAMPLE]
    sizes = np.array([axis.size for axis in space.axes])
    if not space.constraints and not space.mixture:  # every setting is feasible
        return space.at(space.evenly_on_scale(rng.integers(sizes, size=(_SAMPLE, len(sizes)))))
    return _random_walk(space, feasible, rng)


def _random_walk(space: Space, feasible: Matrix, rng: np.random.Generator) -> Matrix:
    """Return where walkers end that start from these feasible settings.

    They take symmetric random steps, and stay put when a step is not feasible. That spreads them evenly.
    """
    sizes = np.array([axis.size for axis in space.axes])
    walkers = feasible[rng.integers(len(feasible), size=_SAMPLE)]
    share_moving = max(_LEAST_SHARE_MOVING, min(2 / len(sizes), _MOST_SHARE_MOVING))
    for _ in range(_WALK_STEPS):
        reach = (sizes * 10 ** rng.uniform(-_STEP_DECADES, 0, (_SAMPLE, 1))).clip(_LEAST_STEP) * (sizes > 1)
        is_moving = rng.random(walkers.shape) < share_moving
        positions = _stepped(space, walkers, rng.normal(size=walkers.shape) * reach * is_moving)
        moved = space.completed(positions.clip(0, sizes - 1))
        is_on_axes = ((positions >= 0) & (positions < sizes)).all(axis=1)
        accepted = is_on_axes & space.feasible(moved)
        walkers[accepted] = moved[accepted]
    return walkers


def _stepped(space: Space, settings: Matrix, steps: Matrix) -> Indices:
    """Return the positions after these steps, which may lie off the axes. On a log scale a step is a ratio."""
    positions = space.positions(settings) + np.rint(steps).astype(np.int64)
    for j, axis in enumerate(space.axes):
        if axis.is_log_range and axis.size > 1:
            shares = axis.shares(settings[:, j]) + steps[:, j] / (axis.size - 1)
            positions[:, j] = np.where((shares >= 0) & (shares <= 1), axis.positions(axis.at_shares(shares)), -1)
    return positions


def _even_in_logarithm(space: Space, grid: Matrix, rng: np.random.Generator) -> Matrix:
    """Draw from the grid, each setting as often as the room that it takes up on the log scales."""
    room = np.ones(len(grid))
    for j, axis in enumerate(space.axes):
        if axis.is_log_range and axis.size > 1:
            widths = np.gradient(axis.to_scale(axis.values(np.arange(axis.size))))
            room *= widths[axis.positions(grid[:, j])]
    return grid[rng.choice(len(grid), _SAMPLE, p=room / room.sum())]


def _random_positions(space: Space, rng: np.random.Generator) -> Indices:
    """Return random positions along the axes: uniform, but for a fifth that lie on a bound."""
    sizes = np.array([axis.size for axis in space.axes])
    shares = rng.uniform(-_OVERHANG, 1 + _OVERHANG, (_SAMPLE, len(sizes)))
    return np.floor(shares * sizes).clip(0, sizes - 1).astype(np.int64)


def _scan(space: Space) -> Matrix:
    """Return, from each chunk of the grid, the settings closest to meeting each rule and all of them."""
    closest = []
    for start in range(0, space.grid_size, _CHUNK):
        settings = space.grid(start, start + _CHUNK)
        shortfalls = list(space.shortfalls(settings).values())
        closest.append(settings[np.argmin([*shortfalls, np.sum(shortfalls, axis=0)], axis=1)])
    return np.vstack(closest)


def _evolve(space: Space, tried: Matrix, rng: np.random.Generator) -> Matrix:
    """Return the last population of a search that lowers the shortfall from the rules."""

    def objective(positions: Matrix) -> tuple[Matrix, Vector]:
        shortfall = space.total_shortfall(space.at(positions))
        return shortfall[:, None], shortfall

    nearest_first = np.argsort(space.total_shortfall(tried), kind="stable")
    start = space.positions(tried[nearest_first[:_POPULATION]]).astype(float)
    box = Box.of_positions([axis.size for axis in space.axes])
    with progress("Looking for a feasible setting", _GENERATIONS) as advance:
        search = optimise(
            objective, box, "nsga2", population=start, iterations=_GENERATIONS, rng=rng, after_iteration=advance
        )
    return space.at(search.last.x)
