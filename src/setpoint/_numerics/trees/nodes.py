"""Binary trees of any shape, as the libraries grow them, in a few flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector

_CELLS = 30_000  # trees × rows worked on at once, so that they stay in the processor's cache


class Tree(NamedTuple):
    """An entry for each node, the root first. A row goes right if `x[column] > threshold`. A leaf's children are −1."""

    columns: Indices
    thresholds: Vector
    left: Indices
    right: Indices
    values: Vector


@dataclass(frozen=True)
class Trees:
    """The weighted sum of the trees, or their weighted median. A leaf is its own child."""

    roots: Indices
    columns: Indices
    thresholds: Vector
    children: Indices  # (nodes, 2)
    values: Vector
    weights: Vector
    base: float
    median: bool

    def __post_init__(self) -> None:
        if (self.children < np.arange(len(self.children))[:, None]).any():  # a descent would never end
            raise ValueError("a node stands before its parent")

    @classmethod
    def of(cls, trees: Sequence[Tree], weights: Vector | float, base: float = 0.0, *, median: bool = False) -> "Trees":
        sizes = [len(tree.values) for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        columns, thresholds, left, right, values = (np.concatenate(parts) for parts in zip(*trees, strict=True))
        leaf, shift = left < 0, np.repeat(roots, sizes)
        children = np.where(leaf, np.arange(len(leaf)), [left + shift, right + shift]).T
        return cls(
            roots=roots,
            columns=np.where(leaf, 0, columns).astype(np.int32),
            thresholds=np.where(leaf, 0, thresholds).astype(float),
            children=np.ascontiguousarray(children, dtype=np.int32),
            values=np.where(leaf, values, 0).astype(float),
            weights=np.full(len(trees), weights, dtype=float),
            base=float(base),
            median=median,
        )

    def predict(self, x: Matrix) -> Vector:
        total, size = np.empty(len(x)), _CELLS // len(self.roots) + 1
        for start in range(0, len(x), size):
            leaves = self._leaves(np.ascontiguousarray(x[start : start + size]))
            total[start : start + size] = self._middle(leaves) if self.median else (leaves * self.weights).sum(axis=1)
        return self.base + total

    def _leaves(self, x: Matrix) -> Matrix:
        node, offsets = np.tile(self.roots, (len(x), 1)), np.arange(0, x.size, x.shape[1])[:, None]
        while True:
            right = x.take(offsets + self.columns.take(node)) > self.thresholds.take(node)
            node, before = self.children.take(2 * node + right), node
            if np.array_equal(node, before):
                return self.values.take(node)

    def _middle(self, leaves: Matrix) -> Vector:
        order, rows = np.argsort(leaves, axis=1), np.arange(len(leaves))
        below = self.weights[order].cumsum(axis=1)
        return leaves[rows, order[rows, (below >= below[:, -1:] / 2).argmax(axis=1)]]
