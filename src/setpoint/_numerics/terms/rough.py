"""A quick additive fit, good enough to ask what a column or a cell means before the real model is made."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector

_MOST_LEVELS = 50
"""A category with more levels than this is left out of the fit."""

_SPARE_RUNS = 4
"""Squares are fitted only if this many degrees of freedom remain."""

_MOST_PRODUCTS = 200
_BORNE_OUT = 0.05
"""The p-value below which least squares bears out what a model's errors have suggested."""


def indicators(values: Vector) -> Matrix:
    """Return a column of zeros and ones for each distinct value."""
    return (values[:, None] == np.unique(values[~np.isnan(values)])).astype(float)


def additive_terms(x: Matrix, categorical: Mask) -> Matrix:
    """Return a constant, each category's indicators, each number and, where the runs allow, its square.

    Numbers are standardised, and an empty cell takes the mean.
    """
    columns: list[Matrix] = [np.ones((len(x), 1))]
    squares: list[Matrix] = []
    for j in range(x.shape[1]):
        known = x[~np.isnan(x[:, j]), j]
        levels = len(np.unique(known))
        if levels < 2:
            continue
        if not categorical[j]:
            standard = np.nan_to_num((x[:, [j]] - known.mean()) / known.std())
            columns.append(standard)
            if levels > 2:
                squares.append(standard**2)
        elif levels <= _MOST_LEVELS:
            columns.append(indicators(x[:, j])[:, 1:])
    plane = np.hstack(columns)
    if plane.shape[1] + len(squares) + _SPARE_RUNS > len(x):
        return plane
    return np.hstack([plane, *squares])


def adds_to_factors(terms: Matrix, x: Matrix, categorical: Mask, y: Vector) -> bool:
    """Return whether the terms explain some of y that a surface in the factors does not.

    A model's errors hold its own bias, such as a missed interaction. In a plan in standard order, that bias follows the
    run number. So what explains the errors counts only if it also passes this test.
    """
    surface = additive_terms(x, categorical)
    products = _interactions(x, categorical)
    with_products = np.hstack([surface, *products])
    if RoughFit.of(with_products, y).degrees >= _SPARE_RUNS:
        surface = with_products
    return RoughFit.of(np.hstack([surface, terms]), y).p_against(RoughFit.of(surface, y)) < _BORNE_OUT


def _interactions(x: Matrix, categorical: Mask) -> list[Matrix]:
    """Return the products of each two factors as columns, or none if there would be too many."""
    effects = []
    for j in range(x.shape[1]):
        terms = additive_terms(x[:, [j]], categorical[[j]])
        effects.append(terms[:, 1:] if categorical[j] else terms[:, 1:2])
    pairs = list(combinations(effects, 2))
    if sum(a.shape[1] * b.shape[1] for a, b in pairs) > _MOST_PRODUCTS:
        return []
    return [(column * other)[:, None] for a, b in pairs for column in a.T for other in b.T]


@dataclass(frozen=True)
class RoughFit:
    """Least squares on terms that need not be independent."""

    coefficients: Vector
    residuals: Vector
    degrees: int  # of freedom left for the error

    @classmethod
    def of(cls, terms: Matrix, y: Vector) -> "RoughFit":
        coefficients, _, rank, _ = np.linalg.lstsq(terms, y, rcond=1e-9)
        return cls(coefficients, y - terms @ coefficients, len(y) - int(rank))

    @property
    def sum_of_squares(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def variance(self) -> float:
        return self.sum_of_squares / max(self.degrees, 1)

    def p_against(self, simpler: "RoughFit") -> float:
        """Return the p-value of the terms that this fit has beyond the simpler one, or 1 if they cannot be tested."""
        from scipy.special import fdtrc

        added = simpler.degrees - self.degrees
        explained = simpler.sum_of_squares - self.sum_of_squares
        if added < 1 or self.degrees < 1 or explained <= 1e-9 * simpler.sum_of_squares:
            return 1.0
        left = max(self.sum_of_squares, 1e-20 * explained)
        return float(fdtrc(added, self.degrees, (explained / added) / (left / self.degrees)))
