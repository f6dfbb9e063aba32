"""Gradient boosting with oblivious trees, grown on residuals from histograms of binned columns.

In an oblivious tree, every node at one depth asks the same question (see `forest`).

leaf value = rate · Σ weight · residual / (Σ weight + ridge)
gain of a split = Σ over the leaves that it makes of (Σ residual)² / (count + ridge)

bins       (columns, rows) the bin that each value falls in
question   column × number of bins + cut, which asks whether that column's bin is above the cut
"""

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint._numerics.trees.forest import Forest

_FEWEST_TREES = 250
"""There is a tree for each row, but at least this many."""

_MOST_TREES = 750
"""The most trees, however many rows there are."""

_DEPTH = 6
"""The number of questions that a tree asks."""

_LEARNING_RATE = 0.18
"""The share of a leaf's mean residual that one tree takes."""

_RIDGE = 3.0
"""Added to each leaf's count, which shrinks the leaves of few rows."""

_BINS = 32
"""The most bins of one column."""

_FEWEST_COLUMNS = 4
"""A third of the columns are tried at each depth of a tree, but at least this many."""

_ROW_SHARE = 0.5
"""The share of the rows that choose a tree's questions. All of them set its leaves."""

_MOST_ROWS = 3000
"""The most rows that choose a tree's questions."""

_RUNNING_SUM = np.triu(np.ones((_BINS, _BINS)))
"""A product with this is a running sum over the bins, and is faster than `cumsum`."""


def boost(x: Matrix, y: Vector, weights: Vector, is_held: Mask, rng: np.random.Generator) -> tuple[Forest, Vector]:
    """Return a forest for all the rows, and predictions for the held-out rows, made without their responses.

    The other rows choose the questions. Two sets of leaves are fitted: one to those rows alone (the blind fit), and
    one to all rows.
    """
    thresholds = np.array([_thresholds(column) for column in x.T])
    columns = np.nan_to_num(x.T, nan=-np.inf)  # an empty cell falls in the lowest bin
    bins = np.array(
        [np.searchsorted(edges, column) for edges, column in zip(thresholds, columns, strict=True)], dtype=np.uint8
    )
    training_rows = np.flatnonzero(~is_held)
    sample_size = min(int(_ROW_SHARE * len(training_rows)), _MOST_ROWS)

    base = float(np.average(y, weights=weights))
    residuals = y - base
    # The blind fit gives no weight to the held-out rows.
    blind_weights = np.where(is_held, 0.0, weights)
    blind_residuals = y - np.average(y, weights=blind_weights)

    trees = int(np.clip(len(y), _FEWEST_TREES, _MOST_TREES))
    asked = np.empty((_DEPTH, trees), dtype=np.intp)
    leaves = np.empty((trees, 2**_DEPTH))
    for tree in range(trees):
        rows = rng.choice(training_rows, sample_size, replace=False, shuffle=False)
        asked[:, tree] = _choose_questions(bins[:, rows], blind_residuals[rows], rng)
        leaf = _leaf_of_each_row(bins, asked[:, tree])
        blind_residuals -= _leaf_values(leaf, blind_residuals, blind_weights).take(leaf)
        leaves[tree] = _leaf_values(leaf, residuals, weights)
        residuals -= leaves[tree].take(leaf)

    questions, positions = np.unique(asked, return_inverse=True)
    forest = Forest(
        columns=questions // _BINS,
        thresholds=thresholds.ravel()[questions],
        asked=positions.reshape(asked.shape),
        leaves=leaves,
        base=base,
    )
    return forest, (y - blind_residuals)[is_held]


def _leaf_of_each_row(bins: Indices, questions: Indices) -> Indices:
    """Return the answers to a tree's questions, read as the digits of a binary number."""
    leaf = np.zeros(bins.shape[1], dtype=np.uint8)
    columns, cuts = np.divmod(questions, _BINS)
    for column, cut in zip(columns, cuts, strict=True):
        leaf += leaf + (bins[column] > np.uint8(cut))  # doubles it, and adds the answer
    return leaf.astype(np.intp)


def _leaf_values(leaf: Indices, residuals: Vector, weights: Vector) -> Vector:
    """Return what each leaf adds, by the module's first equation."""
    totals = np.bincount(leaf, weights * residuals, minlength=2**_DEPTH)
    counts = np.bincount(leaf, weights, minlength=2**_DEPTH)
    return _LEARNING_RATE * totals / (counts + _RIDGE)


def _thresholds(values: Vector) -> Vector:
    """Return thresholds midway between values, at even ranks where there are many, padded with infinity."""
    present = np.sort(values[~np.isnan(values)])
    distinct = np.unique(present)
    thresholds = (distinct[1:] + distinct[:-1]) / 2
    if len(present) < len(values):
        thresholds = np.append(-np.inf, thresholds)  # parts the empty cells from all others
    if len(thresholds) >= _BINS:
        # Counting each distinct value once more keeps a few common values from taking all the quantiles.
        pool = np.sort(np.append(present, distinct))
        quantiles = pool[np.arange(1, _BINS - 1) * len(pool) // (_BINS - 1)]
        ranks = np.searchsorted(thresholds, quantiles).clip(max=len(thresholds) - 1)
        thresholds = thresholds[np.unique(np.append(0, ranks))]
    return np.append(thresholds, np.full(_BINS - len(thresholds), np.inf))


def _choose_questions(bins: Indices, residuals: Vector, rng: np.random.Generator) -> list[int]:
    """Return the question of most gain at each depth, among those about a random few of the columns."""
    tried_count = min(len(bins), max(_FEWEST_COLUMNS, len(bins) // 3))
    offered = np.argsort(rng.random((_DEPTH, len(bins))), axis=1)[:, :tried_count]
    column_offsets = np.arange(tried_count)[:, None] * _BINS
    repeated_residuals = np.tile(residuals, tried_count)
    leaf = np.zeros(len(residuals), dtype=np.intp)
    questions = []
    for depth, columns in enumerate(offered):
        # One histogram holds a cell for every leaf, offered column and bin.
        cells = (bins[columns] + column_offsets + leaf * (tried_count * _BINS)).ravel()
        size = 2**depth * tried_count * _BINS
        left_totals = np.bincount(cells, repeated_residuals, minlength=size).reshape(-1, _BINS) @ _RUNNING_SUM
        left_counts = np.bincount(cells, minlength=size).reshape(-1, _BINS) @ _RUNNING_SUM
        right_totals = left_totals[:, -1:] - left_totals
        right_counts = left_counts[:, -1:] - left_counts
        gain = left_totals**2 / (left_counts + _RIDGE) + right_totals**2 / (right_counts + _RIDGE)

        best = int(gain.reshape(2**depth, -1).sum(axis=0).argmax())
        position, cut = divmod(best, _BINS)
        column = columns[position]
        questions.append(column * _BINS + cut)
        leaf += leaf + (bins[column] > cut)
    return questions
