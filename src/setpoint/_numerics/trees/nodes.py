"""Binary trees of any shape, as the libraries grow them, in a few flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector

_CELLS = 30_000
"""How many trees × rows are worked on at once, so that they stay in the processor's cache."""


class Tree(NamedTuple):
    """One tree, with an entry in each array for each node, the root first.

    A row goes right if `x[column] > threshold`. A leaf's children are −1.
    """

    columns: Indices
    thresholds: Vector
    left: Indices
    right: Indices
    values: Vector


@dataclass(frozen=True)
class Trees:
    """The weighted sum of some trees, or their weighted median. All their nodes are numbered in one sequence.

    Attributes:
        roots: (trees,) The first node of each tree.
        columns: (nodes,) The column that each node asks about.
        thresholds: (nodes,) The value above which a row goes right.
        children: (nodes, 2) The left and the right child. A leaf is its own child.
        values: (nodes,) What each leaf predicts.
        weights: (trees,) The weight of each tree.
        base: A constant that is added.
        median: Whether to take the weighted median, as AdaBoost does.
    """

    roots: Indices
    columns: Indices
    thresholds: Vector
    children: Indices
    values: Vector
    weights: Vector
    base: float
    median: bool

    def __post_init__(self) -> None:
        if (self.children < np.arange(len(self.children))[:, None]).any():  # a descent would never end
            raise ValueError("a node stands before its parent")

    @classmethod
    def of(cls, trees: Sequence[Tree], weights: Vector | float, base: float = 0.0, *, median: bool = False) -> "Trees":
        """Join the trees. `weights` has one for each, or is one number for all."""
        sizes = [len(tree.values) for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        nodes = Tree(*(np.concatenate(arrays) for arrays in zip(*trees, strict=True)))
        is_leaf = nodes.left < 0
        own_root = np.repeat(roots, sizes)
        children = np.where(is_leaf, np.arange(len(is_leaf)), [nodes.left + own_root, nodes.right + own_root]).T
        return cls(
            roots=roots,
            columns=np.where(is_leaf, 0, nodes.columns).astype(np.int32),
            thresholds=np.where(is_leaf, 0, nodes.thresholds).astype(float),
            children=np.ascontiguousarray(children, dtype=np.int32),
            values=np.where(is_leaf, nodes.values, 0).astype(float),
            weights=np.full(len(trees), weights, dtype=float),
            base=float(base),
            median=median,
        )

    def predict(self, x: Matrix) -> Vector:
        """Return the base plus the trees' weighted sum or median, for each row."""
        total = np.empty(len(x))
        chunk = _CELLS // len(self.roots) + 1
        for start in range(0, len(x), chunk):
            rows = slice(start, start + chunk)
            values = self._leaf_values(np.ascontiguousarray(x[rows]))
            total[rows] = self._weighted_median(values) if self.median else (values * self.weights).sum(axis=1)
        return self.base + total

    def _leaf_values(self, x: Matrix) -> Matrix:
        """Take every row down every tree at once, until none moves. Return (rows, trees)."""
        node = np.tile(self.roots, (len(x), 1))
        row_starts = np.arange(0, x.size, x.shape[1])[:, None]
        while True:
            goes_right = x.take(row_starts + self.columns.take(node)) > self.thresholds.take(node)
            # `take` reads `children` as flat, so node i's left child is at 2i and its right child at 2i + 1.
            child = self.children.take(2 * node + goes_right)
            if np.array_equal(child, node):
                return self.values.take(node)
            node = child

    def _weighted_median(self, values: Matrix) -> Vector:
        order = np.argsort(values, axis=1)
        weight_so_far = self.weights[order].cumsum(axis=1)
        middle = (weight_so_far >= weight_so_far[:, -1:] / 2).argmax(axis=1)
        rows = np.arange(len(values))
        return values[rows, order[rows, middle]]
