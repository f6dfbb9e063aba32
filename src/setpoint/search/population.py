"""What every optimiser works on.

An optimiser moves points about the cube from −1 to 1, and yields its population after each iteration. Steps and real
units are the business of `optimise`.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector


class Population(NamedTuple):
    """Some points, and how good each is.

    Attributes:
        x: A row for each point.
        losses: A row for each point, and a column for each goal.
        shortfalls: How far each point is from being feasible. It is 0 for a feasible point.
    """

    x: Matrix
    losses: Matrix
    shortfalls: Vector

    @classmethod
    def joined(cls, populations: Sequence["Population"]) -> "Population":
        """Return the points of all these populations, in order."""
        return cls(*(np.concatenate(arrays) for arrays in zip(*populations, strict=True)))

    def take(self, rows: Indices | Mask | slice) -> "Population":
        """Return only these rows."""
        return Population(self.x[rows], self.losses[rows], self.shortfalls[rows])

    def feasible(self) -> "Population":
        """Return only the feasible points."""
        return self.take(self.shortfalls == 0)

    def leader(self) -> "Population":
        """Return the one best point by the first goal. A feasible point beats any infeasible one."""
        return self.take(np.lexsort((self.losses[:, 0], self.shortfalls))[:1])

    def improved_by(self, other: "Population") -> "Population":
        """Return the better of each pair of rows, one from here and one from `other`. A tie keeps this one."""
        equally_feasible = other.shortfalls == self.shortfalls
        wins = np.where(equally_feasible, other.losses[:, 0] < self.losses[:, 0], other.shortfalls < self.shortfalls)
        return Population(
            x=np.where(wins[:, None], other.x, self.x),
            losses=np.where(wins[:, None], other.losses, self.losses),
            shortfalls=np.where(wins, other.shortfalls, self.shortfalls),
        )


Evaluate = Callable[[Matrix], Population]
"""From points of the cube to those points with their losses and shortfalls."""

Optimiser = Callable[[Evaluate, Matrix, int, np.random.Generator], Iterator[Population]]
"""A function that yields a population after each iteration.

It takes `evaluate`, the first points, the number of iterations and a random generator. Evaluating the first points
counts as the first iteration.
"""
