"""The F test of the polynomial that a designed experiment was built to fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from setpoint.arrays import Indices, Mask, Matrix, Vector

_MOST_LEVELS = 5  # a central composite design has five
_MOST_FACTORS = 12
_FEWEST_DEGREES = 3


@dataclass(frozen=True)
class DesignTest:
    model: str
    f: float
    p: float


def design_test(x: Matrix, y: Vector, categorical: Mask, settings: Indices) -> DesignTest | None:
    """Test the richest polynomial that the settings support; the responses play no part in choosing it.

    None when the runs are not a design of a few levels. A few repeats (centre points) count as runs. Many are
    averaged, and exact copies dropped, so that repeating buys no certainty.
    """
    if np.isnan(x).any() or x.shape[1] > _MOST_FACTORS:
        return None
    if any(len(np.unique(column)) > _MOST_LEVELS for column in x.T[~categorical]):
        return None
    _, first, inverse = np.unique(settings, return_index=True, return_inverse=True)
    distinct = np.unique(np.column_stack([settings, y]), axis=0, return_index=True)[1]
    if len(distinct) <= 1.5 * len(first):
        x, y = x[distinct], y[distinct]
    else:
        x, y = x[first], np.bincount(inverse, y) / np.bincount(inverse)
    for name, terms in _models(x, categorical):
        if terms.shape[1] <= len(y):
            test = _f_test(name, terms, y)
            if test:
                return test
    return None


def _models(x: Matrix, categorical: Mask) -> Iterator[tuple[str, Matrix]]:
    numbers = [(c - c.mean()) / c.std() for c in x.T[~categorical] if np.ptp(c) > 0]
    levels = [c == level for c in x.T[categorical] for level in np.unique(c)[1:]]
    linear = [np.ones(len(x)), *numbers, *levels]
    squares = [c**2 for c in numbers if len(np.unique(c)) > 2]
    products = [a * b for a, b in combinations(numbers, 2)]
    yield "quadratic" if squares else "interaction", np.column_stack(linear + squares + products)
    if squares:
        yield "linear and squared", np.column_stack(linear + squares)
    yield "linear", np.column_stack(linear)


def _f_test(name: str, terms: Matrix, y: Vector) -> DesignTest | None:
    from scipy.special import fdtrc

    coefficients, _, rank, _ = np.linalg.lstsq(terms, y - y.mean(), rcond=1e-9)
    total = np.sum((y - y.mean()) ** 2)
    if rank < 2 or len(y) - rank < _FEWEST_DEGREES or total == 0:
        return None
    residual = max(np.sum((y - y.mean() - terms @ coefficients) ** 2), 1e-24 * total)
    f = max(total - residual, 0) / (rank - 1) / (residual / (len(y) - rank))
    return DesignTest(name, float(f), float(fdtrc(rank - 1, len(y) - rank, f)))
