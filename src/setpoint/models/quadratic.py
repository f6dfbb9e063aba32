"""The response surface of `anova` as a model that `run` can validate, optimise and save."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from setpoint._numerics.arrays import TINY, Indices, Matrix, Vector
from setpoint._numerics.terms.least_squares import LeastSquares
from setpoint._numerics.terms.polynomial import Polynomial
from setpoint._numerics.validation.calibration import LEVEL
from setpoint.models.forecast import LogisticForecast, Shape
from setpoint.models.possible import BoundedLogisticForecast, possible_shape
from setpoint.models.runs import Runs

_DEPENDENT = 1e-8
"""A singular value this small, of the terms scaled to length 1, shows that some cannot be told apart."""

_MOST_LEVERAGE = 20
"""A prediction is a mere guess if its leverage, its variance as a multiple of the noise's, is above this."""

_TIMES_USUAL = 10
"""The limit on leverage is at least this many times terms / spare runs, since with few spare runs all are high."""


@dataclass(frozen=True)
class QuadraticSurface:
    """A polynomial fitted by least squares.

    Attributes:
        polynomial: The terms of the surface.
        coefficients: The coefficient of each term.
        root: R with R Rᵀ = (XᵀX)⁻¹, so that the leverage of a row f of terms is |f R|².
        variance: The residual mean square.
        degrees: The residual degrees of freedom.
        outliers: Always empty, since least squares sets no run aside.
        shape: The response's bounds. Files of formats 1 and 2 have none.
    """

    polynomial: Polynomial
    coefficients: Vector
    root: Matrix
    variance: float
    degrees: int
    outliers: Indices = field(default_factory=lambda: np.arange(0))
    shape: Shape = field(default_factory=Shape)

    @classmethod
    def fit(cls, polynomial: Polynomial, runs: Runs, name: str, unit: str) -> "QuadraticSurface | None":
        """Fit the surface. Return None if the runs cannot estimate every term, with something left for the error."""
        matrix = polynomial.matrix(runs.x)
        singular_values = np.linalg.svd(matrix / np.linalg.norm(matrix, axis=0).clip(TINY), compute_uv=False)
        if len(matrix) <= matrix.shape[1] or singular_values[-1] <= _DEPENDENT:
            return None
        fit = LeastSquares.of(matrix, runs.y)
        shape = possible_shape(runs.y, name, unit)
        return cls(polynomial, fit.coefficients, fit.root, fit.variance, fit.degrees, shape=shape)

    def can_estimate(self, x: Matrix) -> bool:
        """Return whether the fitted runs determine the surface at all of these settings.

        Without its centre, a rotatable design lies on a sphere but for the rounding of its star points. The surface
        can then be solved, yet its height at the centre is the noise, magnified a thousandfold.
        """
        leverages = np.sum((self.polynomial.matrix(x) @ self.root) ** 2, axis=1)
        usual = len(self.coefficients) / self.degrees
        return bool(np.all(leverages <= max(_MOST_LEVERAGE, _TIMES_USUAL * usual)))

    def forecast(self, x: Matrix) -> LogisticForecast:
        """Return the distribution of one new run at each setting. An empty cell is taken to be at the centre.

        Its 95% interval is the usual one from Student's t, cut at the bounds.
        """
        from scipy.special import stdtrit

        x = x[:, : len(self.polynomial.centre)]  # the polynomial ignores the columns of material properties
        matrix = self.polynomial.matrix(np.where(np.isnan(x), self.polynomial.centre, x))
        spread = matrix @ self.root
        variance = self.variance * (1 + np.einsum("ij,ij->i", spread, spread))
        # Widen the logistic distribution until its interval is Student's.
        _, (logistic_half_width,) = LogisticForecast(np.zeros(1), np.ones(1)).interval(LEVEL)
        widening = float(stdtrit(self.degrees, (1 + LEVEL) / 2) / logistic_half_width)
        return BoundedLogisticForecast.of(
            LogisticForecast(matrix @ self.coefficients, variance).widened(widening), self.shape
        )

    def noise_share(self, x: Matrix) -> Vector:
        """Return the share of the forecast's variance that repeats of a run average out."""
        return self.variance / self.forecast(x).variance.clip(TINY)


def fit_quadratics(
    polynomial: Polynomial, runs: Runs, sets: Sequence[Indices], *, name: str, unit: str, extrapolating: bool
) -> list[QuadraticSurface | None]:
    """Fit the surface to each set of rows.

    Args:
        polynomial: The terms of the surface.
        runs: All runs. Those with an empty factor are not used.
        sets: The rows of each fit.
        name: The response's name, which may show that it is a share.
        unit: The response's unit, which may show the same.
        extrapolating: Whether the sets are meant to test a reach to other groups or to later dates.

    Returns:
        A surface for each set. It is None if the set cannot estimate the terms. Unless `extrapolating`, it is also
        None if the surface is not determined at the runs that the set leaves out.
    """
    complete = np.flatnonzero(~np.isnan(runs.x.sum(axis=1)))
    surfaces = []
    for rows in sets:
        surface = QuadraticSurface.fit(polynomial, runs.take(rows[np.isin(rows, complete)]), name, unit)
        if surface and not extrapolating and not surface.can_estimate(runs.x[np.setdiff1d(complete, rows)]):
            surface = None
        surfaces.append(surface)
    return surfaces
