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
"""A function from points to their losses, with a column for each goal, and their shortfalls.

A shortfall says how far a point is from being feasible, and is 0 for a feasible point.
"""

OPTIMISERS: dict[str, Optimiser] = {
    "nsga2": nsga2,
    "particle-swarm": particle_swarm,
    "whale": whale,
    "enhanced-whale": enhanced_whale,
}
"""Each optimiser, by the name that a study file or `optimise` gives it."""

MULTI_GOAL_OPTIMISERS = ("nsga2",)
"""The optimisers that can take more than one goal."""

_CHECKPOINTS = 60
"""The most iterations at which the hypervolume is measured."""

_MOST_GOALS_FOR_VOLUME = 4
"""With more goals than this, the hypervolume takes too long to measure."""


@dataclass(frozen=True)
class Search:
    """What `optimise` returns: every feasible point that was tried, in order.

    Attributes:
        x: A row for each of those points.
        losses: Their losses, with a column for each goal.
        iteration: The iteration in which each was tried, counted from 1.
        iterations: The number of iterations.
        last: The last population, feasible or not.
    """

    x: Matrix
    losses: Matrix
    iteration: Indices
    iterations: int
    last: Population

    @property
    def front(self) -> Matrix:
        """The distinct points that no other beats: with one goal, the best."""
        return np.unique(self.x[nondominated(self.losses)], axis=0)

    @property
    def best(self) -> Vector:
        """The best point by the first goal. If no point was feasible, asking for it raises `ValueError`."""
        if not len(self.x):
            raise ValueError("No feasible point was found.")
        return self.x[self.losses[:, 0].argmin()]

    @property
    def survivors(self) -> Matrix:
        """The feasible points of the last population that no other of them beats, with their repeats."""
        feasible = self.last.feasible()
        return feasible.x[nondominated(feasible.losses)]

    def leaders(self) -> Indices:
        """Return the row of `x` that is best so far, for each iteration and goal. It is −1 until one is feasible."""
        # Entry i of these arrays is the state after i points.
        least = np.vstack([np.full(self.losses.shape[1], np.inf), np.minimum.accumulate(self.losses, axis=0)])
        is_record = least < np.vstack([least[:1], least[:-1]])
        latest_row = np.arange(-1, len(self.x))[:, None]
        leader = np.maximum.accumulate(np.where(is_record, latest_row, -1))
        points_so_far = np.searchsorted(self.iteration, np.arange(1, self.iterations + 1), side="right")
        return leader[points_so_far]

    def convergence(self) -> Matrix:
        """Return the least loss so far, for each iteration and goal. It is NaN until a point is feasible."""
        # A leader of −1 picks the last row, which is NaN.
        with_nan_last = np.vstack([self.losses, np.full(self.losses.shape[1], np.nan)])
        return np.take_along_axis(with_nan_last, self.leaders(), axis=0)

    def volumes(self, reference: Vector) -> tuple[Indices, Vector]:
        """Measure how the front grew, by the hypervolume that it dominates.

        Args:
            reference: A loss for each goal, up to which the volume is measured.

        Returns:
            Some iterations, and the hypervolume by the end of each. With more than four goals, both are empty.
        """
        import moocore

        if len(reference) > _MOST_GOALS_FOR_VOLUME:
            return np.arange(0), np.empty(0)
        checkpoints = np.unique(np.geomspace(1, self.iterations, _CHECKPOINTS).round().astype(int))
        volumes = []
        for checkpoint in checkpoints:
            losses = self.losses[self.iteration <= checkpoint]
            volumes.append(moocore.hypervolume(losses[nondominated(losses)], ref=reference) if len(losses) else 0)
        return checkpoints, np.array(volumes)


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
    """Minimise one goal or several, within bounds, steps and constraints.

    Args:
        objective: Takes a row for each point, always on the box's steps. Returns the points' losses, as a vector or
            with a column for each goal, and their shortfalls, which are 0 for a feasible point and otherwise say how
            far it is from being one. A point whose loss is NaN is not feasible.
        box: The bounds and the steps.
        method: `nsga2`, `particle-swarm`, `whale` or `enhanced-whale`. Only `nsga2` takes several goals.
        population: The number of points that move, which start at random. Or the first points themselves.
        iterations: The number of iterations, of which evaluating the first points is the first.
        rng: A random generator, or a seed.
        after_iteration: Called after each iteration, for example to show progress.

    Returns:
        Every feasible point that was tried, with the `best` of them and their `front`.

    Raises:
        ValueError: If the population has fewer than 2 points, there is no iteration, or the objective has several
            goals and the method takes only one.
    """
    method = one_of(method, OPTIMISERS, "optimiser")
    rng = np.random.default_rng(rng)
    start = rng.uniform(-1, 1, (population, len(box.low))) if isinstance(population, int) else box.to_cube(population)
    if len(start) < 2 or iterations < 1:
        raise ValueError("An optimiser needs a population of 2 or more, and 1 or more iterations.")
    feasible_batches: list[Population] = []
    iteration_of_batch: list[int] = []
    iteration = 1

    def evaluate(points: Matrix) -> Population:
        values = box.from_cube(points)
        losses, shortfalls = objective(values)
        losses = np.asarray(losses, dtype=float).reshape(len(points), -1)
        if losses.shape[1] > 1 and method not in MULTI_GOAL_OPTIMISERS:
            raise ValueError(f"{method} takes one goal, and the objective gives {losses.shape[1]}. Use nsga2.")
        shortfalls = shortfalls + np.where(np.isnan(losses).any(axis=1), 1.0, 0.0)
        feasible_batches.append(Population(values, losses, shortfalls).feasible())
        iteration_of_batch.append(iteration)
        return Population(points, np.nan_to_num(losses), shortfalls)

    for current in OPTIMISERS[method](evaluate, start, iterations, rng):
        last = current
        iteration += 1
        after_iteration()

    tried = Population.joined(feasible_batches)
    return Search(
        x=tried.x,
        losses=tried.losses,
        iteration=np.repeat(iteration_of_batch, [len(batch.x) for batch in feasible_batches]),
        iterations=iterations,
        last=last._replace(x=box.from_cube(last.x)),
    )


def recurrence(survivors: list[Matrix]) -> tuple[Matrix, Vector]:
    """Return the distinct points among the survivors of repeated searches, commonest first, and each one's share."""
    points, counts = np.unique(np.vstack(survivors), axis=0, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return points[order], counts[order] / counts.sum()
