"""The shape of a second-order surface: its stationary point, and the way up.

For a step z from the origin, in coded units, the surface rises by

    b·z + zᵀBz

with the slope b of shape (directions,) and the symmetric curvature B of shape (directions, directions). It is
stationary at z = −B⁻¹b / 2, and the signs of B's eigenvalues say whether that is a maximum, a minimum or a saddle.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.linalg import null_space

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.terms.polynomial import Polynomial
from setpoint._numerics.terms.variables import Variables

Nature = Literal["maximum", "minimum", "saddle"]
"""What kind of point a stationary point is."""

_RIDGE = 0.05
"""A surface has a ridge if its smallest eigenvalue, in size, is below this share of its largest."""

_NEGLIGIBLE = 1e-9
"""An eigenvalue or a movement this small beside the others is rounding."""

_BISECTIONS = 60
"""This many halvings of an interval exhaust a float's digits."""

_TINY = 1e-300
"""A floor for a divisor, which keeps it from being zero."""


@dataclass(frozen=True)
class Stationary:
    """The point at which a surface has zero slope.

    Attributes:
        point: Its value in every column, not coded.
        nature: Whether it is a maximum, a minimum or a saddle.
        ridge: Whether the surface is nearly flat in some direction from it.
        eigenvalues: The curvature along each principal direction, largest first.
        eigenvectors: Those directions, a column each, with a row for each of `Quadric.columns`.
    """

    point: Vector
    nature: Nature
    ridge: bool
    eigenvalues: Vector
    eigenvectors: Matrix


@dataclass(frozen=True)
class Quadric:
    """A fitted surface of at most the second order, with categories and blocks averaged.

    Attributes:
        model: The polynomial.
        coefficients: Its coefficients.
        columns: The numeric columns that it depends on.
        origin: The point that steps start from, with a value for every column.
        moves: Orthonormal directions, as (columns, directions), that span the steps which keep a mixture's total and
            leave given and noise factors alone.
        slope: b, in those directions.
        curvature: B, in those directions.
    """

    model: Polynomial
    coefficients: Vector
    columns: list[int]
    origin: Vector
    moves: Matrix
    slope: Vector
    curvature: Matrix

    @classmethod
    def of(cls, model: Polynomial, coefficients: Vector, origin: Vector, variables: Variables) -> "Quadric | None":
        """Return the model's surface, or None if it is beyond the second order or no numeric factor can move."""
        numeric_terms = {}
        for position, term in enumerate(model.terms):
            if term and not any(model.is_category(column) for column in term):
                numeric_terms[term] = coefficients[model.owners == position][0]
        if not numeric_terms or max(map(len, numeric_terms)) > 2:
            return None
        columns = sorted(set().union(*numeric_terms))
        moves = _free_directions(columns, variables)
        if not moves.size:
            return None

        slope = np.zeros(len(columns))
        curvature = np.zeros((len(columns), len(columns)))
        for term, coefficient in numeric_terms.items():
            entry = tuple(columns.index(column) for column in term)
            if len(term) == 1:
                slope[entry] = coefficient
            else:
                curvature[entry] = coefficient
        curvature = (curvature + curvature.T) / 2
        # The coefficients give the slope at the centre of the coding. Move it to the origin, which may lie elsewhere.
        coded_origin = ((origin - model.centre) / model.half)[columns]
        slope += 2 * curvature @ coded_origin
        return cls(model, coefficients, columns, origin, moves, moves.T @ slope, moves.T @ curvature @ moves)

    @property
    def moving(self) -> list[int]:
        """The columns that a step can change."""
        is_moving = np.abs(self.moves).max(axis=1) > _NEGLIGIBLE
        return [column for column, can_move in zip(self.columns, is_moving, strict=True) if can_move]

    @property
    def ascent(self) -> Vector:
        """The unit direction of steepest ascent at the origin, with an entry for each of `columns`."""
        return self.moves @ self.slope / (np.linalg.norm(self.slope) or 1)

    def moving_steps(self, direction: Vector) -> dict[int, float]:
        """Return the step of each `moving` column, from a direction that has an entry for each of `columns`."""
        steps = dict(zip(self.columns, direction.tolist(), strict=True))
        return {column: steps[column] for column in self.moving}

    def predict(self, x: Matrix) -> Vector:
        """Return the surface's value for each row of inputs."""
        return self.model.matrix(x) @ self.coefficients

    def stationary(self) -> Stationary | None:
        """Return the point of zero slope, or None if some direction has no curvature at all."""
        eigenvalues, eigenvectors = np.linalg.eigh(self.curvature)
        sizes = np.abs(eigenvalues)
        if sizes.min() <= _NEGLIGIBLE * max(sizes.max(), np.abs(self.slope).max()):
            return None
        return Stationary(
            point=self._point_after(np.linalg.solve(self.curvature, -self.slope / 2)),
            nature=_nature(eigenvalues),
            ridge=bool(sizes.min() < _RIDGE * sizes.max()),
            eigenvalues=eigenvalues[::-1],
            eigenvectors=self.moves @ eigenvectors[:, ::-1],
        )

    def highest_at(self, radius: float, sign: int) -> Vector:
        """Return the highest point at this coded distance from the origin, or with `sign` −1 the lowest.

        This is ridge analysis, which on a plane is steepest ascent. The step is (μ − B)⁻¹ b / 2, for the μ above B's
        eigenvalues that gives the distance. It is worked out along B's eigenvectors, where the inverse is a division.
        """
        eigenvalues, eigenvectors = np.linalg.eigh(sign * self.curvature)
        half_slope = eigenvectors.T @ (sign * self.slope) / 2
        below_largest = eigenvalues[-1] - eigenvalues

        # Bisect for how far μ lies above the largest eigenvalue. The farther it does, the shorter is the step.
        low = 0.0
        high = float(np.linalg.norm(half_slope)) / radius + _TINY
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            if np.linalg.norm(half_slope / (below_largest + middle)) > radius:
                low = middle
            else:
                high = middle
        step = half_slope / (below_largest + high)

        # With no slope along the top eigenvector, no μ reaches the distance. That direction makes up the rest.
        rest = np.sqrt(max(radius**2 - step[:-1] @ step[:-1], 0))
        step[-1] = np.copysign(rest, step[-1])
        return self._point_after(eigenvectors @ step)

    def _point_after(self, step: Vector) -> Vector:
        point = self.origin.copy()
        point[self.columns] += self.moves @ step * self.model.half[self.columns]
        return point


def _free_directions(columns: list[int], variables: Variables) -> Matrix:
    """Return directions that span the steps which change neither the sum of the parts nor a fixed factor."""
    constant_sums = [variables.parts, *([column] for column in variables.fixed)]
    constraints = np.array([np.isin(columns, summed) for summed in constant_sums], dtype=float)
    return null_space(constraints) if constraints.any() else np.eye(len(columns))


def _nature(eigenvalues: Vector) -> Nature:
    if eigenvalues.max() < 0:
        return "maximum"
    if eigenvalues.min() > 0:
        return "minimum"
    return "saddle"
