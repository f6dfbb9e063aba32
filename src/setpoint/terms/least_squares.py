"""Least squares by a column-scaled QR factorisation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular

from setpoint.arrays import Matrix, Vector

_EXACT = 1e-13  # residuals this small beside the response are rounding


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
        norms = np.linalg.norm(matrix, axis=0)
        q, r = np.linalg.qr(matrix / norms)
        root = solve_triangular(r, np.eye(len(r))) / norms[:, None]
        coefficients, residuals = np.zeros(len(r)), y
        if np.all(matrix[:, 0] == 1):  # taking the mean off first keeps the digits of a response such as 1000000.4
            coefficients[0] = y.mean()
            residuals = y - coefficients[0]
        size = np.linalg.norm(residuals)
        for _ in range(2):  # the second pass removes what rounding left of the fit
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
        triangle = np.linalg.qr((contrasts @ self.root).T)[1]
        return float(np.sum(np.linalg.solve(triangle.T, contrasts @ self.coefficients) ** 2))


def f_test(explained: float, degrees: int, left: float, degrees_left: int) -> tuple[float, float]:
    """F and p; NaN where nothing is left to compare with."""
    from scipy.special import fdtrc

    if not degrees or not degrees_left or left <= 0:
        return np.nan, np.nan
    f = max(explained, 0) / degrees / (left / degrees_left)
    return f, float(fdtrc(degrees, degrees_left, f))
