"""Least squares by a column-scaled QR factorisation.

The model matrix X is (runs, coefficients), and X = QR with orthonormal Q and triangular R. Then

    coefficients    β = R⁻¹ Qᵀ y
    (XᵀX)⁻¹         R⁻¹ R⁻ᵀ
    leverages       the squared lengths of the rows of Q

and the hypothesis Cβ = 0 has the sum of squares (Cβ)ᵀ (C (XᵀX)⁻¹ Cᵀ)⁻¹ Cβ.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular

from setpoint._numerics.arrays import Matrix, Vector

LENTH_SCALE = 1.5
"""In Lenth's method, this times the median absolute effect estimates the standard error of an effect."""

LENTH_CUTOFF = 2.5
"""Lenth's method then estimates it again, from the effects below this many times the first estimate."""

_EXACT = 1e-13
"""Residuals this small beside the response are rounding, and become zero."""

_PASSES = 3
"""How often the residuals are fitted. Passes after the first remove what rounding left of the fit."""

_BLOCK_ROWS = 1024
"""A tall matrix is factorised in blocks of this many rows, which fit in the processor's cache."""


@dataclass(frozen=True)
class LeastSquares:
    """A fit of a model matrix of full column rank.

    Attributes:
        coefficients: A coefficient for each column.
        root: R⁻¹, so that root @ rootᵀ is (XᵀX)⁻¹.
        residuals: Each run's result less its fitted value.
        leverages: The weight of each run's own result in its fitted value.
    """

    coefficients: Vector
    root: Matrix
    residuals: Vector
    leverages: Vector

    @classmethod
    def of(cls, matrix: Matrix, y: Vector) -> "LeastSquares":
        """Fit the response to the matrix's columns, which must be independent."""
        r = triangle(matrix)
        column_lengths = np.linalg.norm(r, axis=0)
        root = solve_triangular(r / column_lengths, np.eye(len(r))) / column_lengths[:, None]
        q = matrix @ root

        coefficients = np.zeros(len(r))
        residuals = y
        # With an intercept, taking the mean off first keeps the digits of a response such as 1000000.4.
        if np.all(matrix[:, 0] == 1):
            coefficients[0] = y.mean()
            residuals = y - coefficients[0]
        variation = np.linalg.norm(residuals)
        for _ in range(_PASSES):
            step = root @ (q.T @ residuals)
            coefficients = coefficients + step
            residuals = residuals - matrix @ step
        if np.linalg.norm(residuals) <= _EXACT * variation:
            residuals = np.zeros(len(y))
        return cls(coefficients, root, residuals, leverages=np.einsum("ij,ij->i", q, q))

    @property
    def degrees(self) -> int:
        """The degrees of freedom left for the error."""
        return len(self.residuals) - len(self.coefficients)

    @cached_property
    def sum_of_squares(self) -> float:
        """The sum of the squared residuals."""
        return float(self.residuals @ self.residuals)

    @property
    def variance(self) -> float:
        """The estimated variance of the noise, or NaN if no degree of freedom is left."""
        return self.sum_of_squares / self.degrees if self.degrees else np.nan

    def explained_by(self, contrasts: Matrix) -> float:
        """Return the adjusted sum of squares of the hypothesis that contrasts @ coefficients is zero."""
        covariance_root = triangle((contrasts @ self.root).T)
        whitened = np.linalg.solve(covariance_root.T, contrasts @ self.coefficients)
        return float(np.sum(whitened**2))


def triangle(matrix: Matrix) -> Matrix:
    """Return R of the QR factorisation. RᵀR equals XᵀX, so R can stand in for a tall matrix X."""
    rows, columns = matrix.shape
    if rows > 2 * _BLOCK_ROWS and columns < _BLOCK_ROWS / 2:
        matrix = np.vstack([triangle(matrix[start : start + _BLOCK_ROWS]) for start in range(0, rows, _BLOCK_ROWS)])
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def f_test(explained: float, degrees: int, residual: float, residual_degrees: int) -> tuple[float, float]:
    """Return F and p of an explained sum of squares against a residual one.

    Both are NaN if either sum has no degrees of freedom, or if the residual is zero.
    """
    from scipy.special import fdtrc

    if not degrees or not residual_degrees or residual <= 0:
        return np.nan, np.nan
    f = max(explained, 0) / degrees / (residual / residual_degrees)
    return f, float(fdtrc(degrees, residual_degrees, f))
