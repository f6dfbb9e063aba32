"""Oblivious trees: every node of one level asks the same question, so the answers spell out the leaf in binary."""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector

_CELLS = 100_000  # trees × rows worked on at once


@dataclass(frozen=True)
class Forest:
    """Questions are `x[column] > threshold`, compared in float64. An empty cell answers no."""

    columns: Indices  # (questions,)
    thresholds: Vector
    asked: Indices  # (depth, trees) the question at each level
    leaves: Matrix  # (trees, 2 ** depth)
    base: float

    def predict(self, x: Matrix) -> Vector:
        total = np.empty(len(x))
        offsets = np.arange(0, self.leaves.size, self.leaves.shape[1])[:, None]
        size = _CELLS // len(self.leaves) + 1
        for start in range(0, len(x), size):
            answers = (x[start : start + size].T[self.columns] > self.thresholds[:, None]).view(np.uint8)
            leaf = answers[self.asked[0]].astype(np.min_scalar_type(self.leaves.shape[1] - 1), copy=False)
            for questions in self.asked[1:]:
                leaf += leaf
                leaf += answers[questions]
            total[start : start + size] = self.leaves.take(offsets + leaf).sum(axis=0, dtype=float)
        return self.base + total
