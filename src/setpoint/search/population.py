"""What every optimiser works on.

An optimiser moves points about the cube from −1 to 1, and yields its population after each iteration. Steps and real
units are the business of `optimise`.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector


class Population(NamedTuple):
    x: Matrix
    losses: Matrix  # a column for each goal
    shortfalls: Vector  # from feasibility

    def take(self, rows: Indices | Mask) -> "Population":
        return Population(*(values[rows] for values in self))

    def leader(self) -> "Population":
        """The best by the first goal; any feasible point beats any other."""
        return self.take(np.lexsort((self.losses[:, 0], self.shortfalls))[:1])

    def improved_by(self, other: "Population") -> "Population":
        """The better of each pair of rows."""
        tied = other.shortfalls == self.shortfalls
        wins = np.where(tied, other.losses[:, 0] < self.losses[:, 0], other.shortfalls < self.shortfalls)
        return Population(*(np.where(wins, new.T, old.T).T for new, old in zip(other, self, strict=True)))


Evaluate = Callable[[Matrix], Population]
Optimiser = Callable[[Evaluate, Matrix, int, np.random.Generator], Iterator[Population]]
"""Takes the first points and the number of iterations, of which evaluating those points is the first."""
