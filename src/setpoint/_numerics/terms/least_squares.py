"""Least squares by a column-scaled QR factorisation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular

from setpoint._numerics.arrays import Matrix, Vector

_EXACT = 1e-13  # residuals this small beside the response are rounding
_BLOCK = 1024  # rows


@dataclass(frozen=True)
class LeastSquares:
    """`root` is R⁻¹, so that root @ rootᵀ is (XᵀX)⁻¹."""

    coefficients: Vector
    root: Matrix
    residuals: Vector
    leverages: Vector

    @classmethod
    def of(cls, matrix: Matrix, y: Vector) -> "LeastSquares":
        """The matrix must have full column rank."""
        r = triangle(matrix)
        norms = np.linalg.norm(r, axis=0)
        root = solve_triangular(r / norms, np.eye(len(r))) / norms[:, None]
        q = matrix @ root
        coefficients, residuals = np.zeros(len(r)), y
        if np.all(matrix[:, 0] == 1):  # taking the mean off first keeps the digits of a response such as 1000000.4
            coefficients[0] = y.mean()
            residuals = y - coefficients[0]
        size = np.linalg.norm(residuals)
        for _ in range(3):  # later passes remove what rounding left of the fit
            step = root @ (q.T @ residuals)
            coefficients, residuals = coefficients + step, residuals - matrix @ step
        if np.linalg.norm(residuals) <= _EXACT * size:
            residuals = np.zeros(len(y))
        return cls(coefficients, root, residuals, np.einsum("ij,ij->i", q, q))

    @property
    def degrees(self) -> int:
        return len(self.residuals) - len(self.coefficients)

    @cached_property
    def sum_of_squares(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def variance(self) -> float:
        return self.sum_of_squares / self.degrees if self.degrees else np.nan

    def explained_by(self, contrasts: Matrix) -> float:
        """The adjusted sum of squares of the hypothesis that contrasts @ coefficients is zero."""
        factor = triangle((contrasts @ self.root).T)
        return float(np.sum(np.linalg.solve(factor.T, contrasts @ self.coefficients) ** 2))


def triangle(matrix: Matrix) -> Matrix:
    """R of the QR factorisation, which has the same inner products between columns in few rows."""
    if len(matrix) > 2 * _BLOCK > 4 * matrix.shape[1]:  # a block at a time stays in the processor's cache
        matrix = np.vstack([triangle(matrix[start : start + _BLOCK]) for start in range(0, len(matrix), _BLOCK)])
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def f_test(explained: float, degrees: int, left: float, degrees_left: int) -> tuple[float, float]:
    """F and p; NaN where nothing is left to compare with."""
    from scipy.special import fdtrc

    if not degrees or not degrees_left or left <= 0:
        return np.nan, np.nan
    f = max(explained, 0) / degrees / (left / degrees_left)
    return f, float(fdtrc(degrees, degrees_left, f))
