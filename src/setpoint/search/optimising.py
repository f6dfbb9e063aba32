"""Running any of the optimisers within bounds, steps and constraints."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._support.names import one_of
from setpoint.search.box import Box
from setpoint.search.evolution import nsga2
from setpoint.search.front import nondominated
from setpoint.search.population import Optimiser, Population
from setpoint.search.swarms import enhanced_whale, particle_swarm, whale

Objective = Callable[[Matrix], tuple[Matrix, Vector]]
"""Points to their losses, a column for each goal, and their shortfall from feasibility: 0 where they are feasible."""

OPTIMISERS: dict[str, Optimiser] = {
    "nsga2": nsga2,
    "particle-swarm": particle_swarm,
    "whale": whale,
    "enhanced-whale": enhanced_whale,
}
SEVERAL_GOALS = ("nsga2",)

_CHECKPOINTS = 60
_MOST_FOR_VOLUME = 4  # goals


@dataclass(frozen=True)
class Search:
    """Every feasible point that was tried, in order."""

    x: Matrix
    losses: Matrix
    iteration: Indices  # in which each was tried, from 1
    iterations: int
    last: Population  # feasible or not

    @property
    def front(self) -> Matrix:
        """The distinct points that no other beats: with one goal, the best."""
        return np.unique(self.x[nondominated(self.losses)], axis=0)

    @property
    def best(self) -> Vector:
        """The best point by the first goal."""
        if not len(self.x):
            raise ValueError("No feasible point was found.")
        return self.x[self.losses[:, 0].argmin()]

    @property
    def survivors(self) -> Matrix:
        """The last population's first rank, with its repeats."""
        feasible = self.last.take(self.last.shortfalls == 0)
        return feasible.x[nondominated(feasible.losses)]

    def leaders(self) -> Indices:
        """The row that is best by each goal after each iteration; −1 until a feasible point is found."""
        least = np.vstack([np.full(self.losses.shape[1], np.inf), np.minimum.accumulate(self.losses, axis=0)])
        gains = np.where(least < np.vstack([least[:1], least[:-1]]), np.arange(-1, len(self.x))[:, None], -1)
        return np.maximum.accumulate(gains)[np.searchsorted(self.iteration, np.arange(self.iterations) + 1, "right")]

    def convergence(self) -> Matrix:
        """Those rows' losses, and NaN before."""
        padded = np.vstack([self.losses, np.full(self.losses.shape[1], np.nan)])
        return np.take_along_axis(padded, self.leaders(), axis=0)

    def volumes(self, reference: Vector) -> tuple[Indices, Vector]:
        """Some iterations, and the hypervolume that was dominated by then. With many goals there are none."""
        import moocore

        when = np.unique(np.geomspace(1, self.iterations, _CHECKPOINTS).round().astype(int))
        when = when[: len(when) * (len(reference) <= _MOST_FOR_VOLUME)]
        so_far = (self.losses[self.iteration <= i] for i in when)
        return when, np.array([moocore.hypervolume(s[nondominated(s)], ref=reference) if len(s) else 0 for s in so_far])


def optimise(
    objective: Objective,
    box: Box,
    method: str,
    *,
    population: int | Matrix = 30,
    iterations: int = 50,
    rng: np.random.Generator | int = 0,
    after_iteration: Callable[[], None] = lambda: None,
) -> Search:
    """Minimise. `population` is a size or the first points. The objective only sees points on the steps."""
    method, rng = one_of(method, OPTIMISERS, "optimiser"), np.random.default_rng(rng)
    start = rng.uniform(-1, 1, (population, len(box.low))) if isinstance(population, int) else box.to_cube(population)
    if len(start) < 2 or iterations < 1:
        raise ValueError("An optimiser needs a population of 2 or more, and 1 or more iterations.")
    tried: list[Population] = []
    totals = []

    def evaluate(points: Matrix) -> Population:
        values = box.from_cube(points)
        losses, shortfalls = objective(values)
        losses = np.asarray(losses, dtype=float).reshape(len(points), -1)
        if losses.shape[1] > 1 and method not in SEVERAL_GOALS:
            raise ValueError(f"{method} takes one goal, and the objective gives {losses.shape[1]}. Use nsga2.")
        shortfalls = shortfalls + 1.0 * np.isnan(losses).any(axis=1)
        tried.append(Population(values, losses, shortfalls).take(shortfalls == 0))
        return Population(points, np.nan_to_num(losses), shortfalls)

    for last in OPTIMISERS[method](evaluate, start, iterations, rng):  # noqa: B007
        totals.append(len(tried))
        after_iteration()
    x, losses, _ = (np.concatenate(parts) for parts in zip(*tried, strict=True))
    iteration = np.repeat(1 + np.searchsorted(totals, np.arange(len(tried)), side="right"), [len(p.x) for p in tried])
    return Search(x, losses, iteration, iterations, last._replace(x=box.from_cube(last.x)))


def recurrence(survivors: list[Matrix]) -> tuple[Matrix, Vector]:
    """The distinct points among the survivors of repeated searches, most frequent first, and each one's share."""
    points, counts = np.unique(np.vstack(survivors), axis=0, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return points[order], counts[order] / counts.sum()
