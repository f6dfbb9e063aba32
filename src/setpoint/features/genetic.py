"""Choosing a subset of features by a genetic algorithm.

Each feature has a gene between −1 and 1, and is taken where its gene is positive.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint.search.box import Box
from setpoint.search.optimising import optimise

_POPULATION = 16
"""The number of subsets in a generation."""

_GENERATIONS = 12
"""The number of generations."""

_FIRST_SIZE = 12
"""The most features that a member of the first generation has on average."""

_PARSIMONY = 0.002
"""The share by which each feature raises a subset's loss."""

_TAKEN_GENE = 0.3
"""The largest first gene of a feature that is taken."""

_LEFT_GENE = -0.6
"""The lowest first gene of a feature that is left out."""

_LEAST_GENE_SHARE = 0.2
"""A first gene is a random share of `_TAKEN_GENE` or `_LEFT_GENE`, from this to 1."""


def best_subset(loss: Callable[[Indices], float], features: int, most: int, rng: np.random.Generator) -> Indices:
    """Search for the subset of the `features` with the least loss. It has at least one, and at most `most`."""

    def subset_of(genes: Vector) -> tuple[int, ...]:
        size = np.clip((genes > 0).sum(), 1, most)
        largest = np.argsort(-genes, kind="stable")[:size]
        return tuple(sorted(largest.tolist()))

    @cache
    def penalised_loss(subset: tuple[int, ...]) -> float:
        return loss(np.array(subset)) * (1 + _PARSIMONY * len(subset))

    def objective(population: Matrix) -> tuple[Vector, Vector]:
        losses = np.array([penalised_loss(subset_of(genes)) for genes in population])
        shortfalls = np.zeros(len(population))  # every subset is feasible
        return losses, shortfalls

    shape = _POPULATION, features
    is_taken = rng.random(shape) < min(0.5, _FIRST_SIZE / features)
    start = np.where(is_taken, _TAKEN_GENE, _LEFT_GENE) * rng.uniform(_LEAST_GENE_SHARE, 1, shape)
    box = Box.of(low=np.full(features, -1), high=1)
    search = optimise(objective, box, "nsga2", population=start, iterations=_GENERATIONS, rng=rng)
    return np.array(subset_of(search.best))
