"""The factors of a study as a polynomial sees them, and the terms that a request amounts to.

A request is the name of one of `MODELS`, or terms listed as `parsing` reads them. `x` is (runs, columns).
"""

from dataclasses import dataclass, field, replace

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix
from setpoint._numerics.terms.aliasing import Estimability, estimability
from setpoint._numerics.terms.parsing import parse_terms
from setpoint._numerics.terms.polynomial import MODELS, Polynomial, Term, standard_terms
from setpoint.errors import SpecError

MOST_TERMS = 1000
"""The most coefficients that a polynomial may have."""

_RUNS_FOR_NOISE_INTERACTIONS = 3
"""With fewer runs than this for each coefficient, a noise factor gets only its main effect."""


@dataclass(frozen=True)
class Variables:
    """What the columns of a polynomial's inputs are. Those outside `factors` and `blocks` enter only when listed.

    Attributes:
        names: The name of every column.
        categorical: Whether each column is a category.
        factors: The columns that the standard models are built of.
        blocks: The columns that only shift the mean.
        parts: The factors that are the parts of a mixture.
        fixed: The factors that cannot be set: a given one with its value, and a noise factor with None.
        logs: The columns that hold the logarithm of their factor.
    """

    names: list[str]
    categorical: Mask
    factors: list[int]
    blocks: list[int]
    parts: list[int]
    fixed: dict[int, float | None] = field(default_factory=dict)
    logs: list[int] = field(default_factory=list)

    def input_name(self, column: int) -> str:
        """Return what stands for the column in an equation in real units."""
        return f"log10({self.names[column]})" if column in self.logs else self.names[column]

    def polynomial(self, request: str, x: Matrix) -> Polynomial:
        """Return a standard model of the factors that vary in `x`, or the listed terms. Blocks are added to either."""
        level_counts = [len(np.unique(values)) for values in x.T]
        varying = self._only_varying(level_counts)
        coded = Polynomial.coded_on(x, self.categorical, varying.parts)
        model = request.strip().lower()
        if model in MODELS:
            terms = varying._standard_terms(model, coded, level_counts, runs=len(x))
        else:
            listed = parse_terms(request, self.names, np.flatnonzero(self.categorical).tolist())
            if () not in listed and not varying.parts:
                coded.centre[:] = 0  # no intercept means through the origin of the real units
            terms = varying._completed(listed)
        size = sum(map(coded.width, terms))
        if size > MOST_TERMS:
            raise SpecError(f"The model has {size:,} coefficients, and the limit is {MOST_TERMS:,}. Use fewer terms.")
        return coded.with_terms(terms)

    def estimable(self, request: str, x: Matrix) -> Estimability:
        """Return which of the requested terms these runs can estimate."""
        return estimability(self.polynomial(request, x), x, self.names)

    def richest(self, x: Matrix, spare: int = 0) -> str:
        """Return the name of the fullest standard model that the runs support, or else `linear`.

        The model must leave `spare` degrees of freedom, and each term that it loses must be aliased with one kept term.
        """
        for model in ("quadratic", "squares", "interaction"):
            try:
                estimable = self.estimable(model, x)
            except SpecError:  # it has too many coefficients
                continue
            if estimable.has_only_plain_aliases and len(x) - len(estimable.kept.owners) >= spare:
                return model
        return "linear"

    def _only_varying(self, level_counts: list[int]) -> "Variables":
        """Leave out the columns that are constant. One part alone is no mixture."""

        def varying(columns: list[int]) -> list[int]:
            return [column for column in columns if level_counts[column] > 1]

        parts = sorted(varying(self.parts))
        return replace(
            self, factors=varying(self.factors), blocks=varying(self.blocks), parts=parts if len(parts) > 1 else []
        )

    def _standard_terms(self, model: str, coded: Polynomial, level_counts: list[int], runs: int) -> list[Term]:
        curved = [column for column in self.factors if level_counts[column] > 2 and not self.categorical[column]]
        terms = standard_terms(model, self.factors, curved, self.parts, self.blocks)
        noise_factors = [column for column in self.factors if column in self.fixed and self.fixed[column] is None]
        if noise_factors and runs < _RUNS_FOR_NOISE_INTERACTIONS * sum(map(coded.width, terms)):
            planned = [column for column in self.factors if column not in noise_factors]
            # Passed as blocks, the noise factors get a main effect and nothing more.
            return standard_terms(model, planned, curved, self.parts, blocks=[*self.blocks, *noise_factors])
        return terms

    def _completed(self, listed: list[Term]) -> list[Term]:
        """Add the blocks to listed terms. If these name a mixture's part, all its parts replace the intercept."""
        terms: list[Term] = []
        if any(set(term) & set(self.parts) for term in listed):
            terms += [(part,) for part in self.parts]
        elif () in listed:
            terms.append(())
        terms += [(block,) for block in self.blocks]
        terms += [term for term in listed if term]
        return list(dict.fromkeys(terms))
