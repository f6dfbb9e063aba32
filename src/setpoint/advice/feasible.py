"""Finding some feasible settings, or showing that there are none."""

import numpy as np

from setpoint.arrays import Indices, Matrix, Vector
from setpoint.jobs import progress
from setpoint.search import evolve
from setpoint.spec import Space

LARGEST_GRID = 4_000_000  # settings that are still all predicted

_SAMPLE = 4096
_STRETCH = 65_536
_POPULATION = 200
_GENERATIONS = 100


def enumerable(space: Space, conditions: int = 1) -> bool:
    """Each setting costs a prediction under each of the noise `conditions`."""
    return space.grid_size * conditions <= LARGEST_GRID


def feasible_sample(space: Space, runs: Matrix, rng: np.random.Generator) -> Matrix:
    """Feasible settings among the runs and a random sample, else from a search. Raises InfeasibleError."""
    runs = runs[rng.permutation(len(runs))[:_SAMPLE]]
    runs = np.where(np.isnan(runs), np.nanmedian(np.vstack([runs, space.grid(0, 1)]), axis=0), runs)
    tried = np.vstack([space.snap(runs), space.at(_random_positions(space, rng))])
    if not space.feasible(tried).any():
        tried = _scan(space) if enumerable(space) else np.vstack([tried, _evolve(space, tried, rng)])
    if not (feasible := space.feasible(tried)).any():
        raise space.infeasible(tried)
    return tried[feasible]


def _random_positions(space: Space, rng: np.random.Generator) -> Indices:
    """Uniform, with a fifth of the values on a bound."""
    sizes = np.array([axis.size for axis in space.axes])
    return np.floor(rng.uniform(-0.125, 1.125, (_SAMPLE, len(sizes))) * sizes).clip(0, sizes - 1).astype(np.int64)


def _scan(space: Space) -> Matrix:
    """From each stretch of the grid, the settings closest to meeting each rule and all of them."""
    closest = []
    for start in range(0, space.grid_size, _STRETCH):
        settings = space.grid(start, start + _STRETCH)
        shortfalls = list(space.shortfalls(settings).values())
        closest.append(settings[np.argmin([*shortfalls, np.sum(shortfalls, axis=0)], axis=1)])
    return np.vstack(closest)


def _evolve(space: Space, tried: Matrix, rng: np.random.Generator) -> Matrix:
    def objective(positions: Indices) -> tuple[Matrix, Vector]:
        shortfall = space.shortfall(space.at(positions))
        return shortfall[:, None], shortfall

    start = space.positions(tried[np.argsort(space.shortfall(tried), kind="stable")[:_POPULATION]])
    with progress("Looking for a feasible setting", _GENERATIONS) as advance:
        return space.at(evolve(objective, 1, [axis.size for axis in space.axes], start, _GENERATIONS, rng, advance))
