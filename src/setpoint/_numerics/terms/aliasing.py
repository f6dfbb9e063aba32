"""Which terms a set of runs can estimate, and what the others are confused with.

A term can be estimated if its columns of the model matrix are independent of those of the terms kept before it. With C
for the correlations of the matrix's columns, a term t of k columns has the variance inflation factor

    VIF = (|Cₜₜ| |(C⁻¹)ₜₜ|)^(1/k)

which for one column is the usual (C⁻¹)ₜₜ.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.terms.least_squares import triangle
from setpoint._numerics.terms.polynomial import Polynomial, Term, term_name

_DEPENDENT = 1e-8
"""A column of length 1 is dependent on others if no more than this is left once they have explained it."""

_LEAST_SHARE = 1e-6
"""A kept term is a partner of a lost term if its weight in the lost term's column is above this."""

_TINY = 1e-300
"""A floor for a divisor, which keeps it from being zero."""


@dataclass(frozen=True)
class Estimability:
    """A polynomial's terms, sorted into those that the runs can estimate and those that they cannot.

    Attributes:
        kept: The polynomial of the terms that can be estimated.
        lost: Each other term, with its partners: the kept terms that make it up in these runs.
    """

    kept: Polynomial
    lost: dict[Term, tuple[Term, ...]]

    @property
    def has_only_plain_aliases(self) -> bool:
        """Whether each lost term is aliased with exactly one kept term."""
        return all(len(partners) == 1 for partners in self.lost.values())

    def lost_names(self, names: Sequence[str]) -> dict[str, tuple[str, ...]]:
        """Return `lost` with each term's name in its place, given the names of the columns."""
        return {
            term_name(term, names): tuple(term_name(partner, names) for partner in partners)
            for term, partners in self.lost.items()
        }


def estimability(polynomial: Polynomial, x: Matrix, names: Sequence[str]) -> Estimability:
    """Find which terms these runs can estimate.

    Lower orders are kept first, and then the names decide, so that the order of the columns does not matter.
    """
    matrix = triangle(polynomial.matrix(x))
    matrix = matrix / np.linalg.norm(matrix, axis=0).clip(_TINY)
    columns = {term: matrix[:, polynomial.owners == position] for position, term in enumerate(polynomial.terms)}
    no_columns = np.empty((len(matrix), 0))

    # Among terms of one order, squares come before interactions.
    def precedence(term: Term) -> tuple[int, int, list[str], str]:
        return len(term), len(set(term)), sorted(names[column] for column in term), term_name(term, names)

    basis = no_columns  # orthonormal, and spans the terms kept so far
    kept = set()
    for term in sorted(columns, key=precedence):
        unexplained = columns[term] - basis @ (basis.T @ columns[term])
        unexplained -= basis @ (basis.T @ unexplained)  # a second pass removes what rounding left
        directions, sizes, _ = np.linalg.svd(unexplained, full_matrices=False)
        width = unexplained.shape[1]
        if width > 0 and np.sum(sizes > _DEPENDENT) == width:
            basis = np.hstack([basis, directions])
            kept.add(term)

    model = polynomial.with_terms(term for term in polynomial.terms if term in kept)
    pseudo_inverse = np.linalg.pinv(np.hstack([no_columns, *(columns[term] for term in model.terms)]))
    lost = {}
    for term in columns:
        if term not in kept:
            shares = np.abs(pseudo_inverse @ columns[term]).max(axis=1, initial=0)
            partners = np.unique(model.owners[shares > _LEAST_SHARE])
            lost[term] = tuple(model.terms[position] for position in partners)
    return Estimability(model, lost)


def inflation_factors(polynomial: Polynomial, x: Matrix) -> Vector:
    """Return each term's variance inflation factor, which is NaN for the intercept.

    A term of several columns gets the generalised one, per degree of freedom.
    """
    matrix = polynomial.matrix(x)
    owners = polynomial.owners
    if () in polynomial.terms:
        is_effect = owners != polynomial.terms.index(())
        matrix = (matrix - matrix.mean(axis=0))[:, is_effect]
        owners = owners[is_effect]
    root = triangle(matrix)
    root = root / np.linalg.norm(root, axis=0)  # so that rootᵀ root is C
    inverse_root = np.linalg.inv(root)
    vifs = np.full(len(polynomial.terms), np.nan)
    for position in np.unique(owners):
        own_columns = root[:, owners == position]
        own_rows = inverse_root[owners == position]
        determinants = np.linalg.det(own_columns.T @ own_columns) * np.linalg.det(own_rows @ own_rows.T)
        vifs[position] = determinants ** (1 / len(own_rows))
    return vifs
