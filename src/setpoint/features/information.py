"""The maximal information coefficient of Reshef and others, by their ApproxMaxMI, for many columns at once.

For each number of rows, one variable is cut into that many equal parts. Dynamic programming then finds the cuts of the
other that give the most mutual information. The MIC is the largest, over all grids of at most n^alpha cells and both
ways round, of that information divided by the logarithm of the grid's shorter side.

    f, n    pairs of variables, points
    cuts    (f, k + 1) positions in sorted order from 0 to n, padded with n
"""

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector

_CELLS = 2_000_000  # of the tables of counts worked on at once


def mic(x: Matrix, y: Vector, alpha: float = 0.6, clumps: int = 15) -> Vector:
    """Of each column of x with y. It is 0 for a constant, and tends to 1 for any noiseless function."""
    x = np.asarray(x, dtype=float).reshape(len(y), -1).T
    pairs = np.vstack([x, np.tile(np.asarray(y, dtype=float), (len(x), 1))])
    order = np.argsort(pairs, axis=1, kind="stable")
    starts = _changes(np.take_along_axis(pairs, order, axis=1))
    places = np.roll(np.argsort(order, axis=1), len(x), axis=0)  # of each point in its partner's order
    partner = np.take_along_axis(places, order, axis=1)
    cells, best = max(len(y) ** alpha, 4), np.zeros(len(pairs))
    for rows in range(2, int(cells / 2) + 1):
        parts = np.roll(_parts(_equal_cuts(starts, rows)), len(x), axis=0)
        labels, columns = np.take_along_axis(parts, partner, axis=1), int(cells / rows)
        cuts = _candidate_cuts(labels, starts, clumps * columns)
        for some in np.array_split(
            np.arange(len(cuts)), min(cuts.size * cuts.shape[1] * rows // _CELLS + 1, len(cuts))
        ):
            best[some] = np.maximum(best[some], _best_score(labels[some], cuts[some], rows, columns))
    return best.reshape(2, -1).max(axis=0).clip(0, 1)


def _changes(values: Matrix | Indices) -> Mask:
    """Where a run of equal values starts."""
    return np.column_stack([np.ones(len(values), dtype=bool), values[:, 1:] != values[:, :-1]])


def _runs(starts: Mask) -> tuple[Indices, Indices]:
    """Where each point's run starts, and where the next one does."""
    size = starts.shape[1]
    first = np.maximum.accumulate(np.where(starts, np.arange(size), 0), axis=1)
    ends = np.where(np.roll(starts, -1, axis=1), np.arange(1, size + 1), size)
    return first, np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]


def _equal_cuts(starts: Mask, parts: int) -> Indices:
    """Nearly equal parts that split no run. A part ends before the first run whose middle lies beyond its share."""
    pairs, size = starts.shape
    (first, after), each = _runs(starts), np.arange(pairs)
    middles = ((first + after) / 2 + each[:, None] * size).ravel()
    cuts = np.full((pairs, parts + 1), size)
    cuts[:, 0] = 0
    for k in range(1, parts):
        start = cuts[:, k - 1]
        wanted = start + (size - start) / (parts - k + 1) + each * size
        beyond = np.searchsorted(middles, wanted - 1e-9) - each * size
        cuts[:, k] = np.maximum(beyond.clip(max=size), after[each, start.clip(max=size - 1)])
    return cuts


def _parts(cuts: Indices) -> Indices:
    """The part that each position falls in."""
    return (np.arange(cuts[0, -1])[:, None] >= cuts[:, None, 1:]).sum(axis=2)


def _candidate_cuts(labels: Indices, starts: Mask, most: int) -> Indices:
    """The edges of clumps: runs of one label, or of tied points. Too many clumps are merged into `most`."""
    (first, after), size = _runs(starts), labels.shape[1]
    turns = _changes(labels).cumsum(axis=1)
    mixed = np.take_along_axis(turns, first, axis=1) != np.take_along_axis(turns, after - 1, axis=1)
    edges = _changes(np.where(mixed, -1 - first, labels))
    counts = edges.sum(axis=1)
    cuts = np.sort(np.where(edges, np.arange(size), size), axis=1)[:, : min(counts.max(), most)]
    cuts = np.column_stack([cuts, np.full(len(cuts), size)])
    if (many := counts > most).any():
        cuts[many] = _equal_cuts(edges[many], most)
    return cuts


def _best_score(labels: Indices, cuts: Indices, rows: int, columns: int) -> Vector:
    """n H(row | column) is a sum over columns, so the best cuts up to each edge build on those with one column less."""
    pairs, size = labels.shape
    running = np.zeros((rows, pairs, size + 1), dtype=np.int32)
    running[:, :, 1:] = (labels == np.arange(rows)[:, None, None]).cumsum(axis=2)
    before = np.take_along_axis(running, cuts[None], axis=2)
    n_log_n = np.append(np.arange(size + 1) * np.log(np.arange(size + 1).clip(1)), np.zeros(size))  # 0 below zero
    spans = cuts[:, None, :] - cuts[:, :, None]
    cost = n_log_n[spans] - sum(n_log_n[counts[:, None, :] - counts[:, :, None]] for counts in before)
    cost[spans < 0] = np.inf
    least, best, used = cost[:, 0], np.zeros(pairs), (before[:, :, -1] > 0).sum(axis=0)
    for count in range(2, columns + 1):
        least = (least[:, :, None] + cost).min(axis=1)
        best = np.maximum(best, (cost[:, 0, -1] - least[:, -1]) / size / np.log(np.minimum(count, used).clip(2)))
    return best
