"""Which terms a set of runs can estimate, and what the others are confused with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.terms.least_squares import triangle
from setpoint._numerics.terms.polynomial import Polynomial, Term, term_name

_DEPENDENT = 1e-8  # what is left of a unit column once the others have explained it
_VISIBLE = 1e-6


@dataclass(frozen=True)
class Estimability:
    kept: Polynomial
    lost: dict[Term, tuple[Term, ...]]  # each with the kept terms that make it up

    @property
    def clean(self) -> bool:
        """Whether each lost term is simply another name for one kept term."""
        return all(len(partners) == 1 for partners in self.lost.values())


def estimability(polynomial: Polynomial, x: Matrix, names: Sequence[str]) -> Estimability:
    """Lower orders are kept first, then by name, so that the order of the columns does not matter."""
    matrix = triangle(polynomial.matrix(x))
    matrix = matrix / np.linalg.norm(matrix, axis=0).clip(1e-300)
    columns = {term: matrix[:, polynomial.owners == i] for i, term in enumerate(polynomial.terms)}
    basis, kept = np.empty((len(matrix), 0)), set()
    for term in sorted(columns, key=lambda t: (len(t), len(set(t)), sorted(names[j] for j in t), term_name(t, names))):
        rest = columns[term] - basis @ (basis.T @ columns[term])
        rest -= basis @ (basis.T @ rest)
        directions, sizes, _ = np.linalg.svd(rest, full_matrices=False)
        if np.sum(sizes > _DEPENDENT) == rest.shape[1] > 0:
            basis = np.hstack([basis, directions])
            kept.add(term)
    model = polynomial.with_terms(term for term in polynomial.terms if term in kept)
    inverse = np.linalg.pinv(np.hstack([basis[:, :0], *(columns[term] for term in model.terms)]))
    lost = {}
    for term in [term for term in columns if term not in kept]:
        shares = np.abs(inverse @ columns[term]).max(axis=1, initial=0)
        lost[term] = tuple(model.terms[i] for i in np.unique(model.owners[shares > _VISIBLE]))
    return Estimability(model, lost)


def inflation_factors(polynomial: Polynomial, x: Matrix) -> Vector:
    """The VIF of each term; for several columns the generalised one, per degree of freedom. NaN for the intercept."""
    matrix, owners = polynomial.matrix(x), polynomial.owners
    if () in polynomial.terms:
        others = owners != polynomial.terms.index(())
        matrix, owners = (matrix - matrix.mean(axis=0))[:, others], owners[others]
    matrix = triangle(matrix)
    matrix = matrix / np.linalg.norm(matrix, axis=0)
    root = np.linalg.inv(matrix)
    found = np.full(len(polynomial.terms), np.nan)
    for i in np.unique(owners):
        own, inverse = matrix[:, owners == i], root[owners == i]
        found[i] = (np.linalg.det(own.T @ own) * np.linalg.det(inverse @ inverse.T)) ** (1 / len(inverse))
    return found
