"""Polynomial models: their terms, and the model matrix on coded factors.

A term is a sorted tuple of columns, one entry for each power: () is the intercept, and (0, 1, 1) is A·B².
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product
from math import comb, prod

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector

Term = tuple[int, ...]
Monomial = tuple[tuple[int, int], ...]  # (column, power) for a number; (column, position of its level) for a category

MODELS = ("linear", "interaction", "squares", "quadratic")


@dataclass(frozen=True)
class Polynomial:
    """A number is coded as (x − centre) / half. A category gets sum-to-zero contrasts over its `levels`, so that
    adjusted sums of squares do not depend on their order; an unseen level is their average.
    A mixture's parts are pseudo-components: shares of what lies above their lowest amounts.
    """

    terms: tuple[Term, ...]
    centre: Vector
    half: Vector
    levels: tuple[Vector, ...]  # empty for a number

    @classmethod
    def coded_on(cls, x: Matrix, categorical: Mask, parts: Sequence[int] = ()) -> "Polynomial":
        """With no terms yet. The tested range is ±1; of a central composite design, the cube is."""
        centre, half = (x.max(axis=0) + x.min(axis=0)) / 2, np.array([_half(column) for column in x.T])
        if columns := list(parts):
            centre[columns] = x[:, columns].min(axis=0)
            half[columns] = np.median((x - centre)[:, columns].sum(axis=1))
        levels = (
            np.unique(column) if is_category else np.empty(0)
            for column, is_category in zip(x.T, categorical, strict=True)
        )
        return cls((), centre, half, tuple(levels))

    def with_terms(self, terms: Iterable[Term]) -> "Polynomial":
        return replace(self, terms=tuple(terms))

    def is_category(self, column: int) -> bool:
        return len(self.levels[column]) > 0

    def width(self, term: Term) -> int:
        return prod(len(self.levels[j]) - 1 for j in term if self.is_category(j))

    @cached_property
    def owners(self) -> Indices:
        """The position in `terms` of each column of the model matrix."""
        return np.repeat(np.arange(len(self.terms)), [self.width(term) for term in self.terms])

    def matrix(self, x: Matrix) -> Matrix:
        coded = np.ascontiguousarray(((x - self.centre) / self.half).T)
        rows = [np.empty((0, len(x)))]  # built as its transpose, in which each column is contiguous
        for term in self.terms:
            block = np.ones((1, len(x)))
            for j in term:
                if self.is_category(j):
                    contrasts = (x[:, j] == self.levels[j][:-1, None]) - 1.0 * (x[:, j] == self.levels[j][-1])
                    block = (block[:, None] * contrasts).reshape(len(block) * len(contrasts), len(x))
                else:
                    block = block * coded[j]
            rows.append(block)
        return np.vstack(rows).T

    def expansion(self, *, real: bool) -> tuple[list[Monomial], Matrix]:
        """The monomials of the equation, and the matrix that gives their coefficients from the model's.

        Every level of a category gets a monomial of its own. With `real`, numbers are in their own units.
        """
        found: dict[Monomial, Vector] = {}
        position = 0
        for term in self.terms:
            powers = sorted(Counter(term).items())
            for contrasts in product(*(range(self.width((j,))) for j, _ in powers)):
                options = [self._expand(j, power, k, real) for (j, power), k in zip(powers, contrasts, strict=True)]
                for choice in product(*options):
                    monomial = tuple(piece for pieces, _ in choice for piece in pieces)
                    found.setdefault(monomial, np.zeros(len(self.owners)))[position] += prod(w for _, w in choice)
                position += 1
        terms = list(dict.fromkeys(self._term_of(monomial) for monomial in found))
        monomials = sorted(found, key=lambda monomial: (terms.index(self._term_of(monomial)), monomial))
        return monomials, np.array([found[monomial] for monomial in monomials])

    def _term_of(self, monomial: Monomial) -> Term:
        return tuple(j for j, k in monomial for _ in range(1 if self.is_category(j) else k))

    def _expand(self, j: int, power: int, contrast: int, real: bool) -> list[tuple[Monomial, float]]:
        if self.is_category(j):
            return [(((j, contrast),), 1.0), (((j, len(self.levels[j]) - 1),), -1.0)]
        if not real:
            return [(((j, power),), 1.0)]
        shift, scale = -float(self.centre[j]), float(self.half[j]) ** power
        lowest = 0 if shift else power
        return [
            (((j, k),) if k else (), comb(power, k) * shift ** (power - k) / scale) for k in range(lowest, power + 1)
        ]


def _half(values: Vector) -> float:
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) == 5 and counts[[0, 4]].max() < counts[[1, 3]].min():
        levels = levels[1:4]
    return float(levels[-1] - levels[0]) / 2 or 1.0


def standard_terms(
    model: str, factors: Sequence[int], curved: Sequence[int], parts: Sequence[int] = (), blocks: Sequence[int] = ()
) -> list[Term]:
    """The terms of one of `MODELS`. Only `curved` factors get squares, and blocks only shift the level.

    A mixture's `parts` get Scheffé terms, which take the place of the intercept and of the squares. Beyond the linear
    model each part interacts with each process factor, which takes the place of that factor's own term.
    """
    process = [j for j in factors if j not in parts]
    crossed = model in ("interaction", "quadratic")
    terms: list[Term] = [(j,) for j in parts] or [()]
    terms += [(j,) for j in [*blocks, *([] if parts and crossed else process)]]
    terms += [(j, j) for j in process if j in curved and model in ("squares", "quadratic")]
    return terms + list(combinations(sorted(factors) if crossed else sorted(parts) * (model == "squares"), 2))


def contains(term: Term, other: Term) -> bool:
    """Whether the hierarchy needs `other` for as long as `term` stays."""
    return term != other and not Counter(other) - Counter(term)


def term_name(term: Term, names: Sequence[str]) -> str:
    """`speed*feed^2`."""
    return (
        "*".join(names[j] + (f"^{power}" if power > 1 else "") for j, power in sorted(Counter(term).items()))
        or "Intercept"
    )
