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
    best_labels: Indices = np.arange(0)
    least_imbalance = np.inf
    for _ in range(starts):
        labels, imbalance = _swap_while_it_helps(inner_products, rng.permutation(len(x)) % blocks)
        if imbalance < least_imbalance - _NEGLIGIBLE:
            best_labels = labels
            least_imbalance = imbalance
        if least_imbalance < _NEGLIGIBLE:
            break
    return best_labels


def _orthonormal(matrix: Matrix) -> Matrix:
    directions, sizes, _ = np.linalg.svd(matrix - matrix.mean(axis=0), full_matrices=False)
    return directions[:, sizes > _NEGLIGIBLE * sizes.max(initial=0)]


def _swap_while_it_helps(inner_products: Matrix, labels: Indices) -> tuple[Indices, float]:
    """Make the best swap of two runs' blocks until none helps. Return the blocks and their imbalance."""
    inverse_sizes = 1 / np.bincount(labels)
    squared_lengths = inner_products.diagonal()
    squared_distances = squared_lengths[:, None] + squared_lengths - 2 * inner_products
    while True:
        membership = np.eye(len(inverse_sizes))[labels]
        totals = membership.T @ inner_products  # each block's total against each run
        own_totals = totals[labels, np.arange(len(labels))]
        # Entry (i, j) is the change in run i's block when run j takes its place.
        one_way = (2 * (totals[labels] - own_totals[:, None]) + squared_distances) * inverse_sizes[labels, None]
        changes = np.where(labels[:, None] == labels, 0, one_way + one_way.T)
        first, second = np.unravel_index(changes.argmin(), changes.shape)
        if changes[first, second] > -_NEGLIGIBLE:
            return labels, float(own_totals @ inverse_sizes[labels])
        labels[[first, second]] = labels[[second, first]]
