"""Dealing runs into blocks so that a shift between blocks disturbs the model as little as possible."""

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix
from setpoint._numerics.terms.polynomial import Polynomial

_MAIN_EFFECT_WEIGHT = 3.0
_WORK = 3e7
_MOST_STARTS = 200


def by_swapping(model: Polynomial, settings: Matrix, blocks: int, rng: np.random.Generator) -> Indices:
    """Equal blocks that minimise Σ |block total of the model's columns|² / size; zero is orthogonal blocking."""
    main = model.with_terms(term for term in model.terms if len(term) == 1)
    columns = np.hstack(
        [_orthonormal(model.matrix(settings)), _MAIN_EFFECT_WEIGHT * _orthonormal(main.matrix(settings))]
    )
    gram = columns @ columns.T
    starts = int(np.clip(_WORK // len(settings) ** 3, 1, _MOST_STARTS))
    best: Indices = np.arange(0)
    lowest = np.inf
    for _ in range(starts):
        labels, value = _descend(gram, rng.permutation(len(settings)) % blocks)
        if value < lowest - 1e-9:
            best, lowest = labels, value
        if lowest < 1e-9:
            break
    return best


def _orthonormal(matrix: Matrix) -> Matrix:
    directions, sizes, _ = np.linalg.svd(matrix - matrix.mean(axis=0), full_matrices=False)
    return directions[:, sizes > 1e-9 * sizes.max(initial=0)]


def _descend(gram: Matrix, labels: Indices) -> tuple[Indices, float]:
    shares = 1 / np.bincount(labels)
    distances = gram.diagonal()[:, None] + gram.diagonal() - 2 * gram
    while True:
        totals = np.eye(len(shares))[labels].T @ gram  # each block's total against each run
        own = totals[labels, np.arange(len(labels))]
        change = (2 * (totals[labels] - own[:, None]) + distances) * shares[labels, None]
        change = np.where(labels[:, None] == labels, 0, change + change.T)
        i, j = np.unravel_index(change.argmin(), change.shape)
        if change[i, j] > -1e-9:
            return labels, float(own @ shares[labels])
        labels[[i, j]] = labels[[j, i]]
