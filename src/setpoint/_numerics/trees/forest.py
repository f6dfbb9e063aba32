"""Oblivious trees: every node at one depth asks the same question, so the answers spell out the leaf in binary."""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector

_CELLS = 100_000
"""How many trees × rows are worked on at once."""


@dataclass(frozen=True)
class Forest:
    """A sum of oblivious trees. A question is `x[column] > threshold`, in float64, and an empty cell answers no.

    Attributes:
        columns: (questions,) The column that each question is about.
        thresholds: (questions,) The value with which it is compared.
        asked: (depth, trees) The question at each depth. The first gives the leaf's highest bit.
        leaves: (trees, 2 ** depth) What each leaf adds.
        base: The constant to which they are added.
    """

    columns: Indices
    thresholds: Vector
    asked: Indices
    leaves: Matrix
    base: float

    def predict(self, x: Matrix) -> Vector:
        """Return the base plus every tree's leaf, for each row."""
        total = np.empty(len(x))
        leaves_per_tree = self.leaves.shape[1]
        first_leaves = np.arange(0, self.leaves.size, leaves_per_tree)[:, None]
        leaf_type = np.min_scalar_type(leaves_per_tree - 1)
        chunk = _CELLS // len(self.leaves) + 1
        for start in range(0, len(x), chunk):
            rows = slice(start, start + chunk)
            answers = (x[rows].T[self.columns] > self.thresholds[:, None]).view(np.uint8)
            leaf = answers[self.asked[0]].astype(leaf_type, copy=False)
            for questions in self.asked[1:]:
                leaf += leaf  # doubles it, in place
                leaf += answers[questions]
            total[rows] = self.leaves.take(first_leaves + leaf).sum(axis=0, dtype=float)
        return self.base + total
