"""The shape of a second-order surface b·z + zᵀBz in coded units: its stationary point, and the way up."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.linalg import null_space

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.terms.polynomial import Polynomial
from setpoint._numerics.terms.variables import Variables

_RIDGE = 0.05  # an eigenvalue this small beside the largest is all but flat
_SINGULAR = 1e-9


@dataclass(frozen=True)
class Stationary:
    point: Vector  # in real units, for every column
    nature: Literal["maximum", "minimum", "saddle"]
    ridge: bool
    eigenvalues: Vector  # largest first
    eigenvectors: Matrix  # a column each, over `Quadric.columns`


@dataclass(frozen=True)
class Quadric:
    """The surface over the numeric `columns` about `origin`, with categories and blocks averaged.

    `moves` spans the directions that keep a mixture's total and leave given and noise factors alone;
    `slope` and `curvature` are in those directions.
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
        """None beyond the second order."""
        numeric = {term: i for i, term in enumerate(model.terms) if term and not any(map(model.is_category, term))}
        columns = sorted({j for term in numeric for j in term})
        if not columns or max(map(len, numeric)) > 2:
            return None
        slope, curvature = np.zeros(len(columns)), np.zeros((len(columns), len(columns)))
        for term, i in numeric.items():
            at, value = tuple(map(columns.index, term)), coefficients[model.owners == i][0]
            (slope if len(term) == 1 else curvature)[at] = value
        curvature = (curvature + curvature.T) / 2
        slope += 2 * curvature @ ((origin - model.centre) / model.half)[columns]
        held = [np.isin(columns, group) * 1.0 for group in [variables.parts, *([j] for j in variables.fixed)]]
        moves = null_space(np.array(held)) if np.any(held) else np.eye(len(columns))
        if not moves.size:
            return None
        return cls(model, coefficients, columns, origin, moves, moves.T @ slope, moves.T @ curvature @ moves)

    @property
    def moving(self) -> list[int]:
        return [j for j, row in zip(self.columns, self.moves, strict=True) if np.abs(row).max() > _SINGULAR]

    def predict(self, x: Matrix) -> Vector:
        return self.model.matrix(x) @ self.coefficients

    def real(self, step: Vector) -> Vector:
        point = self.origin.copy()
        point[self.columns] += self.moves @ step * self.model.half[self.columns]
        return point

    def stationary(self) -> Stationary | None:
        """None where some direction has no curvature at all."""
        values, vectors = np.linalg.eigh(self.curvature)
        sizes = np.abs(values)
        if sizes.min() <= _SINGULAR * max(sizes.max(), np.abs(self.slope).max()):
            return None
        return Stationary(
            point=self.real(np.linalg.solve(self.curvature, -self.slope / 2)),
            nature="maximum" if values[-1] < 0 else "minimum" if values[0] > 0 else "saddle",
            ridge=bool(sizes.min() < _RIDGE * sizes.max()),
            eigenvalues=values[::-1],
            eigenvectors=self.moves @ vectors[:, ::-1],
        )

    @property
    def ascent(self) -> Vector:
        """The unit direction of steepest ascent at the origin, over `columns`."""
        return self.moves @ self.slope / (np.linalg.norm(self.slope) or 1)

    def highest_at(self, radius: float, sign: int) -> Vector:
        """Ridge analysis: the best point at this coded distance; on a plane, steepest ascent. `sign` −1 descends.

        It is (μ − B)⁻¹ b / 2 for the μ above B's eigenvalues that gives the distance.
        """
        values, vectors = np.linalg.eigh(sign * self.curvature)
        pull, gaps = vectors.T @ (sign * self.slope) / 2, values[-1] - values
        low, high = 0.0, float(np.linalg.norm(pull)) / radius + 1e-300
        for _ in range(60):
            middle = (low + high) / 2
            low, high = (middle, high) if np.linalg.norm(pull / (gaps + middle)) > radius else (low, middle)
        step = pull / (gaps + high)
        step[-1] = np.copysign(np.sqrt(max(radius**2 - step[:-1] @ step[:-1], 0)), step[-1])
        return self.real(vectors @ step)
