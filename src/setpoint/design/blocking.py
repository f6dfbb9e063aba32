"""Dealing runs into blocks so that a shift between blocks disturbs the model as little as possible.

Let qᵢ be run i's row of the model's columns, centred and made orthonormal. The search minimises

    imbalance = Σ over the blocks of |Σ qᵢ over the block's runs|² / the block's size

which is zero for orthogonal blocking. It needs only the inner products qᵢ·qⱼ, a matrix of (runs, runs).
"""

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix
from setpoint._numerics.terms.polynomial import Polynomial

_MAIN_EFFECT_WEIGHT = 3.0
"""The main effects enter a second time with this weight, so that they are kept clear of the blocks first."""

_WORK = 3e7
"""The operations that the search may take. One start takes about the cube of the number of runs."""

_MOST_STARTS = 200
"""The most random starts, however small the design."""

_NEGLIGIBLE = 1e-9
"""An imbalance, a change in it or a relative singular value below this is rounding."""


def blocks_by_swapping(model: Polynomial, x: Matrix, blocks: int, rng: np.random.Generator) -> Indices:
    """Return each run's block. The blocks are as equal in size as can be, with the least imbalance found."""
    main_effects = model.with_terms(term for term in model.terms if len(term) == 1)
    columns = np.hstack([_orthonormal(model.matrix(x)), _MAIN_EFFECT_WEIGHT * _orthonormal(main_effects.matrix(x))])
    inner_products = columns @ columns.T
    starts = int(np.clip(_WORK // len(x) ** 3, 1, _MOST_STARTS))
    best_blocks: Indices = np.arange(0)
    least_imbalance = np.inf
    for _ in range(starts):
        block_of_run, imbalance = _swap_while_it_helps(inner_products, rng.permutation(len(x)) % blocks)
        if imbalance < least_imbalance - _NEGLIGIBLE:
            best_blocks = block_of_run
            least_imbalance = imbalance
        if least_imbalance < _NEGLIGIBLE:
            break
    return best_blocks


def _orthonormal(matrix: Matrix) -> Matrix:
    """Return orthonormal columns that span the centred columns of the matrix."""
    directions, singular_values, _ = np.linalg.svd(matrix - matrix.mean(axis=0), full_matrices=False)
    return directions[:, singular_values > _NEGLIGIBLE * singular_values.max(initial=0)]


def _swap_while_it_helps(inner_products: Matrix, block_of_run: Indices) -> tuple[Indices, float]:
    """Make the best swap of two runs' blocks until none helps. Return the blocks and their imbalance."""
    inverse_sizes = 1 / np.bincount(block_of_run)
    squared_lengths = inner_products.diagonal()
    squared_distances = squared_lengths[:, None] + squared_lengths - 2 * inner_products
    while True:
        membership = np.eye(len(inverse_sizes))[block_of_run]
        # Entry (b, j) is the sum of qᵢ·qⱼ over the runs i of block b.
        totals = membership.T @ inner_products
        own_totals = totals[block_of_run, np.arange(len(block_of_run))]
        # Entry (i, j) is the change in run i's block when run j takes its place.
        unscaled = 2 * (totals[block_of_run] - own_totals[:, None]) + squared_distances
        one_way = unscaled * inverse_sizes[block_of_run, None]
        changes = np.where(block_of_run[:, None] == block_of_run, 0, one_way + one_way.T)
        first, second = np.unravel_index(changes.argmin(), changes.shape)
        if changes[first, second] > -_NEGLIGIBLE:
            return block_of_run, float(own_totals @ inverse_sizes[block_of_run])
        block_of_run[[first, second]] = block_of_run[[second, first]]
