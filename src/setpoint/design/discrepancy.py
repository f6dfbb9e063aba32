"""The squared centred L2 discrepancy of points in the unit cube, and a tabu search that lowers it.

For n runs of s factors:

    CD² = (13/12)ˢ − 2/n Σᵢ ∏ₖ g(xᵢₖ) + 1/n² Σᵢⱼ ∏ₖ h(xᵢₖ, xⱼₖ)
    g(a) = 1 + |a − ½| / 2 − |a − ½|² / 2
    h(a, b) = 1 + (|a − ½| + |b − ½| − |a − b|) / 2

Swapping two entries of one column changes one factor of each product, so a matrix product gives the effect of every
possible swap at once.
"""

import numpy as np

from setpoint._numerics.arrays import Floats, Indices, Matrix
from setpoint._support.jobs.bars import progress

_WORK = 1.3e8
"""The array cells that the search may visit, which takes about two seconds."""

_STEP_COST = 7000
"""The overhead of the NumPy calls in one step, as the number of cells that would take as long."""

_CELLS_AT_ONCE = 12_000
"""A small design is searched in as many chains side by side as make up about this many cells."""

_MOST_CHAINS = 16
"""The most chains, however small the design."""

_TENURE = 0.1
"""An entry that has moved stays put for a random number of steps, up to about this share of the number of entries."""

_TABU_COST = 1e30
"""The cost of moving an entry that should stay put. Such a swap is made only if there is no other."""

_EQUAL_SWAP_COST = 1e40
"""The cost of swapping two equal values, which changes nothing. It is above `_TABU_COST`, so any other swap wins."""

_LARGE_DESIGN_CELLS = 4 * _CELLS_AT_ONCE
"""A design with more cells than this, which are factors × runs², is searched one column at a time."""

_MOST_STEPS_PER_CELL = 15
"""A very small design gets only this many steps for each of its cells, and so takes less than the whole `_WORK`."""

_SHORTEST_TENURE = 2
"""An entry may move again no sooner than this many steps after it has moved."""


def _mean_closeness(x: Floats) -> Floats:
    """Return g, which is the mean of h between each value and the whole unit interval."""
    offset = np.abs(x - 0.5)
    return 1 + offset / 2 - offset**2 / 2


def closeness(a: Floats, b: Floats) -> Floats:
    """Return h, the discrepancy's kernel, for each pair of values."""
    return 1 + (np.abs(a - 0.5) + np.abs(b - 0.5) - np.abs(a - b)) / 2


def discrepancy(points: Matrix) -> float:
    """Return CD² of the points, which are (runs, factors). The more evenly they fill the cube, the lower it is."""
    pair_products = np.ones((len(points), len(points)))
    for column in points.T:
        pair_products *= closeness(column[:, None], column)
    single_products = _mean_closeness(points).prod(axis=1)
    return float((13 / 12) ** points.shape[1] - 2 * single_products.mean() + pair_products.mean())


def rearranged(points: Matrix, rng: np.random.Generator) -> Matrix:
    """Reorder the values within each column, and return the arrangement of least discrepancy that is found.

    The search takes a fixed number of steps and not a fixed time, so its result does not depend on the machine's speed.
    """
    runs, factors = points.shape
    if factors < 2 or runs < 3:
        return points
    cells_per_chain = factors * runs**2
    if cells_per_chain > _LARGE_DESIGN_CELLS:
        # A large design affords few swaps for each run, so it needs a good start, and searches a column at a time.
        search = _TabuSearch(_in_sobol_order(points, rng)[None], rng, columns_per_step=1)
        cells_per_step = 3 * runs**2
    else:
        chains = int(np.clip(_CELLS_AT_ONCE // cells_per_chain, 1, _MOST_CHAINS))
        shuffled = rng.permuted(np.tile(points.T, (chains, 1, 1)), axis=2)
        search = _TabuSearch(shuffled, rng, columns_per_step=factors)
        cells_per_step = chains * cells_per_chain

    steps = int(min(_WORK / (cells_per_step + _STEP_COST), _MOST_STEPS_PER_CELL * cells_per_chain))
    with progress("Spreading the runs", steps) as advance:
        for step in range(steps):
            search.take_step(step)
            advance()
    return search.best_x[search.best_values.argmin()].T


def _in_sobol_order(points: Matrix, rng: np.random.Generator) -> Matrix:
    """Return each factor's values as a row, ranked as that coordinate of a Sobol sequence is."""
    from scipy.stats import qmc

    runs, factors = points.shape
    sequence = qmc.Sobol(factors, rng=rng).random_base2(runs.bit_length())[:runs]
    ranks = sequence.T.argsort().argsort()
    return np.take_along_axis(np.sort(points.T), ranks, axis=1)


class _TabuSearch:
    """Independent chains of swaps, run side by side. A design's value is n² CD², less a constant.

    Attributes:
        x: Each chain's design, as (chains, factors, runs).
        g: g of each entry of `x`.
        h: h of each pair of entries of a column, as (chains, factors, runs, runs).
        pair_products: The product of `h` over the factors, as (chains, 1, runs, runs).
        free_from: The step from which each entry may move again.
        best_x: The best design that each chain has had.
        best_values: The value of each of those designs.
    """

    def __init__(self, x: Floats, rng: np.random.Generator, *, columns_per_step: int) -> None:
        self.x = x
        self.rng = rng
        self.columns_per_step = columns_per_step
        self.g = _mean_closeness(x)
        self.h = closeness(x[..., None], x[..., None, :])
        self.pair_products = self.h.prod(axis=1, keepdims=True)
        self.free_from = np.zeros(x.shape, dtype=int)
        self.best_x = x.copy()
        self.best_values = np.full(len(x), np.inf)

    def take_step(self, step: int) -> None:
        """Make each chain's best swap among entries that have not just moved, even if it makes the design worse."""
        chains, factors, runs = self.x.shape
        scaled_singles = 2 * runs * self.g.prod(axis=1, keepdims=True)
        values = self.pair_products.sum(axis=(1, 2, 3)) - scaled_singles.sum(axis=(1, 2))
        is_better = values < self.best_values
        self.best_x[is_better] = self.x[is_better]
        self.best_values[is_better] = values[is_better]

        first_column = step % factors if self.columns_per_step == 1 else 0
        searched = np.s_[:, first_column : first_column + self.columns_per_step]
        is_tabu = self.free_from[searched] > step
        one_way = _one_way_changes(self.h[searched], self.g[searched], self.pair_products, scaled_singles)
        one_way += _TABU_COST * is_tabu[..., None]
        changes = one_way + one_way.mT
        entries = self.x[searched]
        np.copyto(changes, _EQUAL_SWAP_COST, where=entries[..., None] == entries[..., None, :])
        best_swaps = changes.reshape(chains, -1).argmin(axis=1)
        column, first_run, second_run = np.unravel_index(best_swaps, changes.shape[1:])
        self._swap(column + first_column, first_run, second_run, step)

    def _swap(self, column: Indices, first_run: Indices, second_run: Indices, step: int) -> None:
        """Swap two entries in each chain. Each of the arrays has a value for each chain."""
        chain = np.arange(len(self.x))
        first = (chain, column, first_run)
        second = (chain, column, second_run)
        self.x[first], self.x[second] = self.x[second], self.x[first]

        entries = self.x[chain, column]
        new_h = closeness(entries[..., None], entries[:, None])
        self.pair_products[:, 0] *= new_h / self.h[chain, column]
        self.h[chain, column] = new_h
        self.g[chain, column] = _mean_closeness(entries)

        longest_tenure = _SHORTEST_TENURE + 1 + int(_TENURE * self.x[0].size)
        tenures = self.rng.integers(_SHORTEST_TENURE, longest_tenure, size=(2, len(chain)), endpoint=True)
        self.free_from[first], self.free_from[second] = step + tenures


def _one_way_changes(h: Floats, g: Floats, pair_products: Floats, scaled_singles: Floats) -> Floats:
    """Return in entry (i, j) the change from run i taking run j's value. With entry (j, i) it is that of their swap.

    Let P and S be the products of h and of g over the other columns, with S multiplied by twice the runs. Then

        entry (i, j) = 2 Σₜ Pᵢₜ (hⱼₜ − hᵢₜ) + Pᵢᵢ (hⱼⱼ − hᵢᵢ) − Sᵢ (gⱼ − gᵢ)

    where t runs over the runs other than i and j. The arrays are updated in place, since this is the inner loop.
    """
    other_pairs = pair_products / h
    other_singles = scaled_singles / g
    own_pair = _diagonal(other_pairs).copy()
    own_h = _diagonal(h)
    _diagonal(other_pairs)[:] = 0  # leaves t = i out of the sums

    changes = other_pairs @ h
    old_contribution = own_pair * own_h + 2 * _diagonal(changes) - other_singles * g
    changes -= other_pairs * (own_h[..., None, :] - h)  # leaves out t = j
    changes *= 2
    # One product adds Pᵢᵢ hⱼⱼ − Sᵢ gⱼ, and takes off all that run i contributed before.
    by_i = np.stack([own_pair, -other_singles, -old_contribution], axis=-1)
    by_j = np.stack([own_h, g, np.ones_like(g)], axis=-2)
    changes += by_i @ by_j
    return changes


def _diagonal(matrices: Floats) -> Floats:
    """Return a view of each matrix's diagonal, which can be written to."""
    return np.einsum("...ii->...i", matrices)
