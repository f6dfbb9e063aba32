"""The maximal information coefficient of Reshef and others, by their ApproxMaxMI, for many columns at once.

For each number of rows, one variable is cut into that many equal parts. Dynamic programming then finds the cuts of the
other that give the most mutual information. The MIC is the largest, over all grids of at most n^alpha cells and both
ways round, of that information divided by the logarithm of the grid's shorter side.

    f, n    variables (each column of x, and y once for each column), points
    starts  (f, n) in each variable's sorted order, whether a point starts a streak of equal values
    bins    (f, n) in that order, the row of the grid into which the variable's partner puts each point
    cuts    (f, k + 1) positions in that order from 0 to n, padded with n

The partner of a column of x is y, and the partner of each copy of y is its column of x.
"""

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint._numerics.memory import keep_freed_memory

_CELLS = 2_000_000
"""How many cells of the tables of counts are worked on at once."""

_FEWEST_GRID_CELLS = 4
"""The smallest grid is 2 × 2."""

_ROUNDING = 1e-9
"""Keeps rounding from deciding on which side of a cut a streak's middle lies."""


def mic(x: Matrix, y: Vector, alpha: float = 0.6, clumps: int = 15) -> Vector:
    """Return the maximal information coefficient of each column of `x` with `y`.

    Args:
        x: A row for each point and a column for each variable, or one variable as a vector.
        y: The variable with which each column is compared.
        alpha: Grids of up to n^alpha cells are tried, for n points.
        clumps: How many places to cut are considered for each column of a grid. More is slower, and more exact.

    Returns:
        A value for each column. It is 0 for a constant, and tends to 1 for any noiseless function.
    """
    keep_freed_memory()
    x = np.asarray(x, dtype=float).reshape(len(y), -1).T
    variables = np.vstack([x, np.tile(np.asarray(y, dtype=float), (len(x), 1))])

    def of_partners(values: Indices) -> Indices:
        """Swap the halves, so that a column of x gets what belongs to y, and the other way round."""
        return np.roll(values, len(x), axis=0)

    order = np.argsort(variables, axis=1, kind="stable")
    starts = _changes(np.take_along_axis(variables, order, axis=1))
    ranks = np.argsort(order, axis=1)
    rank_in_partner = np.take_along_axis(of_partners(ranks), order, axis=1)

    cells = max(len(y) ** alpha, _FEWEST_GRID_CELLS)
    best = np.zeros(len(variables))
    for rows in range(2, int(cells / 2) + 1):
        columns = int(cells / rows)
        partner_parts = of_partners(_part_of_each_position(_equal_cuts(starts, rows)))
        bins = np.take_along_axis(partner_parts, rank_in_partner, axis=1)
        cuts = _candidate_cuts(bins, starts, clumps * columns)
        chunks = min(cuts.size * cuts.shape[1] * rows // _CELLS + 1, len(cuts))
        for chunk in np.array_split(np.arange(len(cuts)), chunks):
            best[chunk] = np.maximum(best[chunk], _best_score(bins[chunk], cuts[chunk], rows, columns))
    return best.reshape(2, -1).max(axis=0).clip(0, 1)


def _changes(values: Matrix | Indices) -> Mask:
    """Return where a streak of equal values starts."""
    return np.column_stack([np.ones(len(values), dtype=bool), values[:, 1:] != values[:, :-1]])


def _streak_bounds(starts: Mask) -> tuple[Indices, Indices]:
    """Return where each point's streak starts, and where the next one does."""
    size = starts.shape[1]
    first = np.maximum.accumulate(np.where(starts, np.arange(size), 0), axis=1)
    ends = np.where(np.roll(starts, -1, axis=1), np.arange(1, size + 1), size)
    after = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
    return first, after


def _equal_cuts(starts: Mask, parts: int) -> Indices:
    """Cut into nearly equal parts that split no streak.

    A part ends before the first streak whose middle lies beyond its share, but holds at least one streak.
    """
    count, size = starts.shape
    first, after = _streak_bounds(starts)
    # The variables are laid end to end, so that one search serves them all.
    variables = np.arange(count)
    offsets = variables * size
    middles = ((first + after) / 2 + offsets[:, None]).ravel()
    cuts = np.full((count, parts + 1), size)
    cuts[:, 0] = 0
    for part in range(1, parts):
        start = cuts[:, part - 1]
        wanted = start + (size - start) / (parts - part + 1) + offsets
        beyond = np.searchsorted(middles, wanted - _ROUNDING) - offsets
        after_one_streak = after[variables, start.clip(max=size - 1)]
        cuts[:, part] = np.maximum(beyond.clip(max=size), after_one_streak)
    return cuts


def _part_of_each_position(cuts: Indices) -> Indices:
    """Return the number of the part, between two cuts, in which each position lies: (f, n)."""
    size = cuts[0, -1]
    return (np.arange(size)[:, None] >= cuts[:, None, 1:]).sum(axis=2)


def _candidate_cuts(bins: Indices, starts: Mask, most: int) -> Indices:
    """Return the edges of clumps: streaks of one bin, or of tied points. Too many clumps are merged into `most`."""
    size = bins.shape[1]
    first, after = _streak_bounds(starts)
    changes_so_far = _changes(bins).cumsum(axis=1)
    at_first = np.take_along_axis(changes_so_far, first, axis=1)
    at_last = np.take_along_axis(changes_so_far, after - 1, axis=1)
    # Tied points with different bins cannot be parted, so they get a negative bin of their own.
    edges = _changes(np.where(at_first != at_last, -1 - first, bins))

    counts = edges.sum(axis=1)
    cuts = np.sort(np.where(edges, np.arange(size), size), axis=1)[:, : min(counts.max(), most)]
    cuts = np.column_stack([cuts, np.full(len(cuts), size)])
    has_too_many = counts > most
    if has_too_many.any():
        cuts[has_too_many] = _equal_cuts(edges[has_too_many], most)
    return cuts


def _best_score(bins: Indices, cuts: Indices, rows: int, columns: int) -> Vector:
    """Return the best normalised information of any grid of up to this many columns.

    n H(row | column) is a sum over columns, so the best cuts up to each edge build on those with one column less.
    """
    count, size = bins.shape
    running_counts = np.zeros((rows, count, size + 1), dtype=np.int32)
    running_counts[:, :, 1:] = (bins == np.arange(rows)[:, None, None]).cumsum(axis=2)
    counts_before = np.take_along_axis(running_counts, cuts[None], axis=2)
    rows_used = (counts_before[:, :, -1] > 0).sum(axis=0)

    # cost[v, i, j] is what a column from cut i to cut j adds to n H(row | column).
    whole_numbers = np.arange(size + 1)
    n_log_n = np.append(whole_numbers * np.log(whole_numbers.clip(1)), np.zeros(size))  # a negative n finds a zero
    widths = cuts[:, None, :] - cuts[:, :, None]
    cost = n_log_n[widths] - sum(n_log_n[counts[:, None, :] - counts[:, :, None]] for counts in counts_before)
    cost[widths < 0] = np.inf

    least_cost = cost[:, 0]
    cost_of_one_column = cost[:, 0, -1]
    best = np.zeros(count)
    for columns_used in range(2, columns + 1):
        least_cost = (least_cost[:, :, None] + cost).min(axis=1)
        information = (cost_of_one_column - least_cost[:, -1]) / size
        best = np.maximum(best, information / np.log(np.minimum(columns_used, rows_used).clip(2)))
    return best
