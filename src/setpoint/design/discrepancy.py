"""The squared centred L2 discrepancy of points in the unit cube, and a tabu search that lowers it.

    CD² = (13/12)ˢ − 2/n Σᵢ ∏ₖ g(xᵢₖ) + 1/n² Σᵢⱼ ∏ₖ h(xᵢₖ, xⱼₖ)

for n runs of s factors. Swapping two entries of one column changes one factor of each product, so a matrix product
gives the effect of every possible swap at once.
"""

import numpy as np

from setpoint._numerics.arrays import Floats, Indices, Matrix
from setpoint._support.jobs.bars import progress

_WORK = 1.3e8  # cells visited: about two seconds
_STEP_COST = 7000  # of a step's calls, in cells
_CELLS = 12_000  # worked on at once, over all the chains
_MOST_CHAINS = 16
_TENURE = 0.1  # of the entries: about the most steps for which one stays put after moving


def _single(x: Floats) -> Floats:
    offset = np.abs(x - 0.5)
    return 1 + offset / 2 - offset**2 / 2


def closeness(a: Floats, b: Floats) -> Floats:
    """h, elementwise."""
    return 1 + (np.abs(a - 0.5) + np.abs(b - 0.5) - np.abs(a - b)) / 2


def discrepancy(points: Matrix) -> float:
    pairs = np.ones((len(points), len(points)))
    for column in points.T:
        pairs *= closeness(column[:, None], column)
    return float((13 / 12) ** points.shape[1] - 2 * _single(points).prod(axis=1).mean() + pairs.mean())


def rearranged(points: Matrix, rng: np.random.Generator) -> Matrix:
    """The same values in each column, in the order of least discrepancy found. The work is fixed, not timed."""
    size, width = points.shape
    if width < 2 or size < 3:
        return points
    large = width * size**2 > 4 * _CELLS
    chains = int(np.clip(_CELLS // (width * size**2), 1, _MOST_CHAINS))
    cells = 3 * size**2 if large else chains * width * size**2
    steps = int(min(_WORK / (cells + _STEP_COST), 15 * width * size**2))
    start = _like_sobol(points, rng)[None] if large else rng.permuted(np.tile(points.T, (chains, 1, 1)), axis=2)
    search = _Search(start, 1 if large else width, rng)
    with progress("Spreading the runs", steps) as advance:
        for step in range(steps):
            search.move(step)
            advance()
    return search.best[search.lowest.argmin()].T


def _like_sobol(points: Matrix, rng: np.random.Generator) -> Matrix:
    """A large design affords few swaps for each run, so it starts in the order of a Sobol sequence."""
    from scipy.stats import qmc

    sequence = qmc.Sobol(points.shape[1], rng=rng).random_base2(len(points).bit_length())[: len(points)]
    return np.take_along_axis(np.sort(points.T), sequence.T.argsort().argsort(), axis=1)


class _Search:
    """Arrays are (chains, factors, runs) or (chains, factors, runs, runs). Values are n² CD², less a constant."""

    def __init__(self, x: Floats, looked_at: int, rng: np.random.Generator) -> None:
        self.x, self.rng, self.chains = x, rng, np.arange(len(x))
        self.h, self.g = closeness(x[..., None], x[..., None, :]), _single(x)
        self.free_at = np.zeros(x.shape, dtype=int)
        self.best, self.lowest = x.copy(), np.full(len(x), np.inf)
        self.looked_at, self.pairs = looked_at, self.h.prod(axis=1, keepdims=True)  # columns searched in a step

    def move(self, step: int) -> None:
        """Make each chain's best swap among entries that have not just moved."""
        width, size = self.x.shape[1:]
        pairs, singles = self.pairs, 2 * size * self.g.prod(axis=1, keepdims=True)
        value = pairs.sum(axis=(1, 2, 3)) - singles.sum(axis=(1, 2))
        better = value < self.lowest
        self.best[better], self.lowest[better] = self.x[better], value[better]
        first = step % width if self.looked_at == 1 else 0
        part = np.s_[:, first : first + self.looked_at]
        change = (
            _half_changes(self.h[part], self.g[part], pairs, singles) + 1e30 * (self.free_at[part] > step)[..., None]
        )
        change = change + change.mT
        np.copyto(change, 1e40, where=self.x[part][..., None] == self.x[part][..., None, :])
        k, i, j = np.unravel_index(change.reshape(len(self.x), -1).argmin(axis=1), change.shape[1:])
        self._swap(k + first, i, j, step)

    def _swap(self, k: Indices, i: Indices, j: Indices, step: int) -> None:
        c, x = self.chains, self.x
        x[c, k, i], x[c, k, j] = x[c, k, j], x[c, k, i]
        column = x[c, k]
        near = closeness(column[..., None], column[:, None])
        self.pairs[:, 0] *= near / self.h[c, k]
        self.h[c, k], self.g[c, k] = near, _single(column)
        tenure = self.rng.integers(2, 4 + int(_TENURE * x[0].size), (2, len(c)))
        self.free_at[c, k, i], self.free_at[c, k, j] = step + tenure


def _half_changes(h: Floats, g: Floats, pairs: Floats, singles: Floats) -> Floats:
    """Entry (i, j) is the change from run i taking run j's value; with entry (j, i) it is that of their swap."""
    others = pairs / h
    own, own_h = np.einsum("...ii->...i", others).copy(), np.einsum("...ii->...i", h)
    np.einsum("...ii->...i", others)[:] = 0
    sums = others @ h
    lone = singles / g
    constant = own * own_h + 2 * np.einsum("...ii->...i", sums) - lone * g
    sums -= others * (own_h[..., None, :] - h)
    sums *= 2
    sums += np.stack([own, -lone, -constant], axis=-1) @ np.stack([own_h, g, np.ones_like(g)], axis=-2)
    return sums
