"""Polynomial models: their terms, and the model matrix on coded factors.

The inputs `x` are (runs, columns), and the model matrix is (runs, coefficients). A term's columns in it are the
products of its factors' coded columns:

    a number                    one column, (x − centre) / half
    a category of k levels      k − 1 contrasts: contrast i is 1 at level i, −1 at the last level, and otherwise 0

Such contrasts sum to zero, so adjusted sums of squares do not depend on the order of the levels, and a level that was
never seen stands for the average of the others.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product
from math import comb, prod

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector

Term = tuple[int, ...]
"""Sorted columns, with one entry for each power: () is the intercept, and (0, 1, 1) is A·B²."""

Monomial = tuple[tuple[int, int], ...]
"""One product in an equation: (column, power) for each number, and (column, position of a level) for each category."""

_Sum = list[tuple[Monomial, float]]
"""A sum of monomials, each with its weight."""

MODELS = ("linear", "interaction", "squares", "quadratic")
"""The standard models. To the main effects they add nothing, the interactions, the squares, or both."""

AVERAGE_LEVEL = -1
"""A value that is no category's level, and so stands for the average of its levels."""


@dataclass(frozen=True)
class Polynomial:
    """Some terms, and the coding of the columns that they are made of. Saved models hold these fields.

    Attributes:
        terms: The terms, in the order of the model matrix.
        centre: The value of each column that is coded as 0.
        half: Each column's half range: the distance from its centre that is coded as 1.
        levels: The levels of each category. A number has none.
    """

    terms: tuple[Term, ...]
    centre: Vector
    half: Vector
    levels: tuple[Vector, ...]

    @classmethod
    def coded_on(cls, x: Matrix, categorical: Mask, parts: Sequence[int] = ()) -> "Polynomial":
        """Return the coding of these runs, with no terms yet.

        The tested range is coded as ±1, except in a central composite design, whose cube is. A mixture's `parts` become
        pseudo-components: shares of what lies above their lowest amounts.
        """
        centre = (x.max(axis=0) + x.min(axis=0)) / 2
        half = np.array([_half_range(values) for values in x.T])
        if len(parts):
            columns = list(parts)
            centre[columns] = x[:, columns].min(axis=0)
            half[columns] = np.median((x - centre)[:, columns].sum(axis=1))
        levels = [
            np.unique(values) if is_category else np.empty(0)
            for values, is_category in zip(x.T, categorical, strict=True)
        ]
        return cls((), centre, half, tuple(levels))

    def with_terms(self, terms: Iterable[Term]) -> "Polynomial":
        """Return the polynomial of other terms, with the same coding."""
        return replace(self, terms=tuple(terms))

    def is_category(self, column: int) -> bool:
        """Return whether the column is coded by contrasts."""
        return len(self.levels[column]) > 0

    def width(self, term: Term) -> int:
        """Return how many columns the term has in the model matrix, which are its degrees of freedom."""
        return prod(len(self.levels[column]) - 1 for column in term if self.is_category(column))

    @cached_property
    def owners(self) -> Indices:
        """For each column of the model matrix, the position in `terms` of the term that it belongs to."""
        return np.repeat(np.arange(len(self.terms)), [self.width(term) for term in self.terms])

    def matrix(self, x: Matrix) -> Matrix:
        """Return the model matrix of these runs."""
        # It is built as its transpose, in which each column is contiguous.
        runs = len(x)
        coded = np.ascontiguousarray(((x - self.centre) / self.half).T)
        rows_by_term = [np.empty((0, runs))]
        for term in self.terms:
            rows = np.ones((1, runs))
            for column in term:
                if self.is_category(column):
                    contrasts = _contrasts(x[:, column], self.levels[column])
                    rows = (rows[:, None] * contrasts).reshape(len(rows) * len(contrasts), runs)
                else:
                    rows = rows * coded[column]
            rows_by_term.append(rows)
        return np.vstack(rows_by_term).T

    def expansion(self, *, real: bool) -> tuple[list[Monomial], Matrix]:
        """Return the monomials of the equation, and the matrix that gives their coefficients from the model's.

        Every level of a category gets a monomial of its own. With `real`, numbers are in their own units.
        """
        weights: dict[Monomial, Vector] = {}
        for position, model_column in enumerate(self._columns_as_sums(real)):
            for monomial, weight in model_column:
                weights.setdefault(monomial, np.zeros(len(self.owners)))[position] += weight
        terms = list(dict.fromkeys(self._term_of(monomial) for monomial in weights))
        monomials = sorted(weights, key=lambda monomial: (terms.index(self._term_of(monomial)), monomial))
        return monomials, np.array([weights[monomial] for monomial in monomials])

    def _columns_as_sums(self, real: bool) -> Iterator[_Sum]:
        """Yield each column of the model matrix, multiplied out."""
        for term in self.terms:
            columns_by_factor = [self._factor_as_sums(column, power, real) for column, power in _powers(term)]
            for factors in product(*columns_by_factor):
                yield _multiplied_out(factors)

    def _factor_as_sums(self, column: int, power: int, real: bool) -> list[_Sum]:
        """Return each contrast of a category, or the one power of a coded number, as a sum of monomials."""
        if self.is_category(column):
            last = len(self.levels[column]) - 1
            at_last_level: Monomial = ((column, last),)
            return [[(((column, level),), 1.0), (at_last_level, -1.0)] for level in range(last)]
        if not real:
            return [[(((column, power),), 1.0)]]

        # The binomial theorem, for ((x − centre) / half) ** power.
        shift = -float(self.centre[column])
        scale = float(self.half[column]) ** power
        exponents = range(power + 1) if shift else [power]
        summands: _Sum = []
        for exponent in exponents:
            monomial = ((column, exponent),) if exponent else ()
            summands.append((monomial, comb(power, exponent) * shift ** (power - exponent) / scale))
        return [summands]

    def _term_of(self, monomial: Monomial) -> Term:
        columns = []
        for column, power_or_level in monomial:
            power = 1 if self.is_category(column) else power_or_level
            columns += [column] * power
        return tuple(columns)


def _multiplied_out(factors: Sequence[_Sum]) -> _Sum:
    expanded: _Sum = [((), 1.0)]
    for factor in factors:
        expanded = [
            (monomial + other, weight * other_weight)
            for (monomial, weight), (other, other_weight) in product(expanded, factor)
        ]
    return expanded


def _contrasts(values: Vector, levels: Vector) -> Matrix:
    """Return a category's contrasts: a row for each level but the last, and a column for each run."""
    return (values == levels[:-1, None]) - (values == levels[-1]).astype(float)


def _half_range(values: Vector) -> float:
    """Return half the range of the values, or 1 for a constant.

    Five levels of which the outer two are the rarer are taken for a central composite design. Its outer levels are the
    star points, and the range is that of its cube.
    """
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) == 5:
        low_star, low_cube, _centre, high_cube, high_star = counts
        if max(low_star, high_star) < min(low_cube, high_cube):
            levels = levels[1:-1]
    return float(levels[-1] - levels[0]) / 2 or 1.0


def _powers(term: Term) -> list[tuple[int, int]]:
    """Return each of the term's columns with its power."""
    return sorted(Counter(term).items())


def standard_terms(
    model: str, factors: Sequence[int], curved: Sequence[int], parts: Sequence[int] = (), blocks: Sequence[int] = ()
) -> list[Term]:
    """Return the terms of one of `MODELS`. Only `curved` factors get squares, and blocks only shift the mean.

    A mixture's `parts` get Scheffé terms, which take the place of the intercept and of the squares. In the models with
    interactions each part interacts with each process factor, which takes the place of that factor's own term.
    """
    process_factors = [column for column in factors if column not in parts]
    has_interactions = model in ("interaction", "quadratic")
    has_squares = model in ("squares", "quadratic")

    terms: list[Term] = [(part,) for part in parts] if parts else [()]
    terms += [(block,) for block in blocks]
    if not (parts and has_interactions):
        terms += [(column,) for column in process_factors]
    if has_squares:
        terms += [(column, column) for column in process_factors if column in curved]
    if has_interactions:
        terms += combinations(sorted(factors), 2)
    elif has_squares:
        terms += combinations(sorted(parts), 2)
    return terms


def contains(term: Term, other: Term) -> bool:
    """Return whether `other` is a lower-order part of `term`, as A and A·B are of A·B². No term contains itself."""
    return Counter(other) < Counter(term)


def term_name(term: Term, names: Sequence[str]) -> str:
    """Return a name such as `speed*feed^2`, given the name of each column."""
    factors = [f"{names[column]}^{power}" if power > 1 else names[column] for column, power in _powers(term)]
    return "*".join(factors) or "Intercept"
