"""A quick additive fit, good enough to ask what a column or a cell means before the real model is made.

The factors `x` are (runs, factors), and terms are (runs, terms). With z for a standardised number, the fit is

    y = constant + Σ (a z + b z²) over the numbers + Σ (a shift for each level) over the categories

Two fits, of which one has further terms, are compared by the F test of the drop in the residual sum of squares.
"""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector

_MOST_LEVELS = 50
"""A category with more levels than this is left out of the fit."""

_SPARE_RUNS = 4
"""Squares and interactions are fitted only if this many degrees of freedom remain."""

_MOST_PRODUCTS = 200
"""If the factors' interactions have more columns than this, none of them is fitted."""

_NEGLIGIBLE = 1e-9
"""A singular value, or a drop in the sum of squares, of this relative size is rounding."""

_SIGNIFICANCE = 0.05
"""The p-value below which further terms count as adding to the factors."""

_LEAST_RESIDUAL = 1e-20
"""A floor for the residual sum of squares, as a share of the explained one. An exact fit would divide by zero."""


def indicators(values: Vector) -> Matrix:
    """Return a column of zeros and ones for each distinct value."""
    return (values[:, None] == np.unique(values[~np.isnan(values)])).astype(float)


def additive_terms(x: Matrix, categorical: Mask) -> Matrix:
    """Return a constant, each category's indicators, each number and, where the runs allow, its square.

    Numbers are standardised, and an empty cell takes the mean.
    """
    columns: list[Matrix] = [np.ones((len(x), 1))]
    squares: list[Matrix] = []
    for column, values in enumerate(x.T):
        known = values[~np.isnan(values)]
        levels = len(np.unique(known))
        if levels < 2:
            continue
        if not categorical[column]:
            standard = np.nan_to_num((values[:, None] - known.mean()) / known.std())
            columns.append(standard)
            if levels > 2:
                squares.append(standard**2)
        elif levels <= _MOST_LEVELS:
            columns.append(indicators(values)[:, 1:])
    plane = np.hstack(columns)
    if plane.shape[1] + len(squares) + _SPARE_RUNS > len(x):
        return plane
    return np.hstack([plane, *squares])


def adds_to_factors(terms: Matrix, x: Matrix, categorical: Mask, y: Vector) -> bool:
    """Return whether the terms explain some of y that a surface in the factors does not.

    This is a second check on a column that seems to explain a model's errors. Those errors include the model's own
    bias, such as a missed interaction. In a design in standard order that bias follows the run number, and so could
    pass for a drift.
    """
    surface = additive_terms(x, categorical)
    products = _interactions(x, categorical)
    with_products = np.hstack([surface, *products])
    if RoughFit.of(with_products, y).degrees >= _SPARE_RUNS:
        surface = with_products
    with_terms = RoughFit.of(np.hstack([surface, terms]), y)
    return with_terms.p_against(RoughFit.of(surface, y)) < _SIGNIFICANCE


def _interactions(x: Matrix, categorical: Mask) -> list[Matrix]:
    """Return the products of each two factors as columns, or none if there would be too many."""
    effects = []
    for column in range(x.shape[1]):
        without_constant = additive_terms(x[:, [column]], categorical[[column]])[:, 1:]
        # A category keeps all its indicators. A number keeps its linear column, and not its square.
        effects.append(without_constant if categorical[column] else without_constant[:, :1])
    pairs = list(combinations(effects, 2))
    if sum(first.shape[1] * second.shape[1] for first, second in pairs) > _MOST_PRODUCTS:
        return []
    products = []
    for first, second in pairs:
        products += [(one * other)[:, None] for one, other in product(first.T, second.T)]
    return products


@dataclass(frozen=True)
class RoughFit:
    """Least squares on terms that need not be independent.

    Attributes:
        coefficients: A coefficient for each term. If several solutions fit equally well, this is the shortest.
        residuals: Each run's result less its fitted value.
        degrees: The degrees of freedom left for the error.
    """

    coefficients: Vector
    residuals: Vector
    degrees: int

    @classmethod
    def of(cls, terms: Matrix, y: Vector) -> "RoughFit":
        """Fit the response to the columns of `terms`."""
        coefficients, _, rank, _ = np.linalg.lstsq(terms, y, rcond=_NEGLIGIBLE)
        return cls(coefficients, y - terms @ coefficients, len(y) - int(rank))

    @property
    def sum_of_squares(self) -> float:
        """The sum of the squared residuals."""
        return float(self.residuals @ self.residuals)

    @property
    def variance(self) -> float:
        """The estimated variance of the noise, which is about 0 if no degree of freedom is left."""
        return self.sum_of_squares / max(self.degrees, 1)

    def p_against(self, simpler: "RoughFit") -> float:
        """Return the p-value of the terms that this fit has beyond the simpler one, or 1 if they cannot be tested."""
        from scipy.special import fdtrc

        added = simpler.degrees - self.degrees
        explained = simpler.sum_of_squares - self.sum_of_squares
        if added < 1 or self.degrees < 1 or explained <= _NEGLIGIBLE * simpler.sum_of_squares:
            return 1.0
        residual = max(self.sum_of_squares, _LEAST_RESIDUAL * explained)
        return float(fdtrc(added, self.degrees, (explained / added) / (residual / self.degrees)))
