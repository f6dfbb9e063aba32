"""A quick additive fit, good enough to ask what a column or a cell means before the real model is made."""

from dataclasses import dataclass

import numpy as np

from setpoint.arrays import Mask, Matrix, Vector

_MOST_LEVELS = 50
"""A category with more levels than this is left out of the fit."""

_SPARE_RUNS = 4
"""Squares are fitted only if this many degrees of freedom remain."""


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
