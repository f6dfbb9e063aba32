"""Choosing a subset of features by a genetic algorithm."""

from collections.abc import Callable
from functools import cache

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint.search.box import Box
from setpoint.search.optimising import optimise

_POPULATION, _GENERATIONS = 16, 12
_FIRST_SIZE = 12  # features, at most, that a member of the first generation has on average
_PARSIMONY = 0.002  # of the loss, for each feature


def breed(loss: Callable[[Indices], float], features: int, most: int, rng: np.random.Generator) -> Indices:
    """A gene for each feature, which is taken where it is positive: the largest always, and the `most` largest only."""

    def taken(genes: Vector) -> tuple[int, ...]:
        return tuple(sorted(np.argsort(-genes, kind="stable")[: np.clip((genes > 0).sum(), 1, most)].tolist()))

    @cache
    def fitness(subset: tuple[int, ...]) -> float:
        return loss(np.array(subset)) * (1 + _PARSIMONY * len(subset))

    def objective(population: Matrix) -> tuple[Vector, Vector]:
        return np.array([fitness(taken(genes)) for genes in population]), np.zeros(len(population))

    shape = _POPULATION, features
    start = np.where(rng.random(shape) < min(0.5, _FIRST_SIZE / features), 0.3, -0.6) * rng.uniform(0.2, 1, shape)
    box = Box.of(np.full(features, -1), 1)
    return np.array(taken(optimise(objective, box, "nsga2", population=start, iterations=_GENERATIONS, rng=rng).best))
