"""Growing oblivious trees on residuals, from histograms of binned columns."""

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint._numerics.trees.forest import Forest

_FEWEST_TREES, _MOST_TREES = 250, 750
_DEPTH = 6
_RATE = 0.18
_RIDGE = 3.0  # added to each leaf's count
_BINS = 32
_FEWEST_COLUMNS = 4  # tried at each level
_SHARE, _MOST_ROWS = 0.5, 3000  # of the rows, that choose a tree's questions; all of them set its leaves
_RUNNING = np.triu(np.ones((_BINS, _BINS)))  # a product with it is a running sum, and faster than cumsum


def boost(x: Matrix, y: Vector, weights: Vector, held: Mask, rng: np.random.Generator) -> tuple[Forest, Vector]:
    """A forest for all the rows, and predictions for the `held` rows that owe nothing to their responses.

    The other rows choose the questions. Two sets of leaves are kept: one from those rows, and one from all.
    """
    cuts = np.array([_cuts(column) for column in x.T])
    filled = np.nan_to_num(x.T, nan=-np.inf)
    bins = np.array([np.searchsorted(*pair) for pair in zip(cuts, filled, strict=True)], dtype=np.uint8)
    trees = int(np.clip(len(y), _FEWEST_TREES, _MOST_TREES))
    rest, rest_weights = np.flatnonzero(~held), weights * ~held
    base = float(np.average(y, weights=weights))
    residuals, blind = y - base, y - np.average(y, weights=rest_weights)
    asked, leaves = np.empty((_DEPTH, trees), dtype=np.intp), np.empty((trees, 2**_DEPTH))
    for tree in range(trees):
        rows = rng.choice(rest, min(int(_SHARE * len(rest)), _MOST_ROWS), replace=False, shuffle=False)
        asked[:, tree] = _questions(bins[:, rows], blind[rows], rng)
        leaf = np.zeros(len(y), dtype=np.uint8)
        for column, cut in zip(*np.divmod(asked[:, tree], _BINS), strict=True):
            leaf += leaf + (bins[column] > np.uint8(cut))
        _step(leaf.astype(np.intp), blind, rest_weights)
        leaves[tree] = _step(leaf.astype(np.intp), residuals, weights)
    questions, positions = np.unique(asked, return_inverse=True)
    forest = Forest(questions // _BINS, cuts.ravel()[questions], positions.reshape(asked.shape), leaves, base)
    return forest, (y - blind)[held]


def _step(leaf: Indices, residuals: Vector, weights: Vector) -> Vector:
    """The value of each leaf, which is also taken off the residuals."""
    totals, counts = (np.bincount(leaf, values, 2**_DEPTH) for values in (weights * residuals, weights))
    values = _RATE * totals / (counts + _RIDGE)
    residuals -= values.take(leaf)
    return values


def _cuts(values: Vector) -> Vector:
    """Thresholds midway between values, at even ranks where there are many; padded with infinity."""
    filled = np.sort(values[~np.isnan(values)])
    distinct = np.unique(filled)
    cuts = np.append([-np.inf] * (len(filled) < len(values)), (distinct[1:] + distinct[:-1]) / 2)
    if len(cuts) >= _BINS:
        pool = np.sort(np.append(filled, distinct))
        ranks = np.searchsorted(cuts, pool[np.arange(1, _BINS - 1) * len(pool) // (_BINS - 1)])
        cuts = cuts[np.unique(np.append(0, ranks.clip(max=len(cuts) - 1)))]
    return np.append(cuts, np.full(_BINS - len(cuts), np.inf))


def _questions(bins: Indices, residuals: Vector, rng: np.random.Generator) -> list[int]:
    """For each level, column × bins + cut of the split that explains most, Σ total² / (count + ridge)."""
    tried = min(len(bins), max(_FEWEST_COLUMNS, len(bins) // 3))
    offered = np.argsort(rng.random((_DEPTH, len(bins))), axis=1)[:, :tried]
    slots, repeated = np.arange(tried)[:, None] * _BINS, np.tile(residuals, tried)
    leaf, chosen = np.zeros(len(residuals), dtype=np.intp), []
    for level, columns in enumerate(offered):
        cells = (bins[columns] + slots + leaf * (tried * _BINS)).ravel()
        size = 2**level * tried * _BINS
        totals = np.bincount(cells, repeated, size).reshape(-1, _BINS) @ _RUNNING
        counts = np.bincount(cells, None, size).reshape(-1, _BINS) @ _RUNNING
        gain = totals**2 / (counts + _RIDGE) + (totals[:, -1:] - totals) ** 2 / (counts[:, -1:] - counts + _RIDGE)
        slot, cut = divmod(int(gain.reshape(2**level, -1).sum(axis=0).argmax()), _BINS)
        chosen.append(columns[slot] * _BINS + cut)
        leaf += leaf + (bins[columns[slot]] > cut)
    return chosen
