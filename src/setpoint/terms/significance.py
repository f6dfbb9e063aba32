"""The F test of the polynomial that a designed experiment was built to fit."""

from dataclasses import dataclass

import numpy as np

from setpoint.arrays import Indices, Mask, Matrix, Vector
from setpoint.terms.least_squares import f_test
from setpoint.terms.polynomial import Polynomial, standard_terms

_MOST_LEVELS = 5  # a central composite design has five
_MOST_FACTORS = 12
_FEWEST_DEGREES = 3
_MOST_REPEATED = 1.5  # runs for each setting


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
    if len(y) > _MOST_REPEATED * len(first):
        distinct = np.unique(np.column_stack([settings, y]), axis=0, return_index=True)[1]
        few = len(distinct) <= _MOST_REPEATED * len(first)
        x, y = (x[distinct], y[distinct]) if few else (x[first], np.bincount(inverse, y) / np.bincount(inverse))
    numbers = np.flatnonzero(~categorical).tolist()
    curved = [j for j in numbers if len(np.unique(x[:, j])) > 2]
    coded, centred = Polynomial.coded_on(x, categorical), y - y.mean()
    for model in ("quadratic", "squares", "linear") if curved else ("interaction", "linear"):
        terms = standard_terms(model, numbers, curved, blocks=np.flatnonzero(categorical).tolist())
        matrix = coded.with_terms(terms).matrix(x)
        coefficients, _, rank, _ = np.linalg.lstsq(matrix, centred, rcond=1e-9)
        if matrix.shape[1] <= len(y) and len(y) - rank >= _FEWEST_DEGREES:
            left = max(np.sum((centred - matrix @ coefficients) ** 2), 1e-24 * (centred @ centred))
            return DesignTest(model, *f_test(centred @ centred - left, rank - 1, left, len(y) - rank))
    return None
