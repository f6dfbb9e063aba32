"""The factors of a study as a polynomial sees them, and the terms that a request amounts to."""

from dataclasses import dataclass, field

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix
from setpoint._numerics.terms.aliasing import Estimability, estimability
from setpoint._numerics.terms.parsing import parse_terms
from setpoint._numerics.terms.polynomial import MODELS, Polynomial, standard_terms
from setpoint.errors import SpecError

MOST_TERMS = 1000
_RUNS_TO_CROSS_NOISE = 3  # for each coefficient; with fewer, a noise factor only gets its main effect


@dataclass(frozen=True)
class Variables:
    """`names` and `categorical` cover every column. Those outside `factors` and `blocks` enter only when listed."""

    names: list[str]
    categorical: Mask
    factors: list[int]
    blocks: list[int]
    parts: list[int]
    fixed: dict[int, float | None] = field(default_factory=dict)  # columns that cannot move, with any given value
    logs: list[int] = field(default_factory=list)  # columns that hold the logarithm of their factor

    def input_name(self, column: int) -> str:
        """Return what stands for the column in an equation in real units."""
        return f"log10({self.names[column]})" if column in self.logs else self.names[column]

    def polynomial(self, request: str, x: Matrix) -> Polynomial:
        """One of `MODELS` over the factors that vary in `x`, or the listed terms; blocks join either."""
        distinct = [len(np.unique(column)) for column in x.T]
        factors, blocks, parts = ([j for j in js if distinct[j] > 1] for js in (self.factors, self.blocks, self.parts))
        parts = sorted(parts) if len(parts) > 1 else []
        coded = Polynomial.coded_on(x, self.categorical, parts)
        if request.strip().lower() in MODELS:
            curved = [j for j in factors if distinct[j] > 2 and not self.categorical[j]]
            terms = standard_terms(request.strip().lower(), factors, curved, parts, blocks)
            noise = [j for j in factors if j in self.fixed and self.fixed[j] is None]
            if noise and len(x) < _RUNS_TO_CROSS_NOISE * sum(map(coded.width, terms)):
                planned = [j for j in factors if j not in noise]
                terms = standard_terms(request.strip().lower(), planned, curved, parts, [*blocks, *noise])
        else:
            terms = parse_terms(request, self.names, np.flatnonzero(self.categorical).tolist())
            if () not in terms and not parts:
                coded.centre[:] = 0  # through the origin of the real units
            first = (
                [(j,) for j in parts] if any(set(term) & set(parts) for term in terms) else [t for t in terms if not t]
            )
            terms = list(dict.fromkeys([*first, *((j,) for j in blocks), *filter(None, terms)]))
        if (size := sum(map(coded.width, terms))) > MOST_TERMS:
            raise SpecError(f"The model has {size:,} coefficients, and the limit is {MOST_TERMS:,}. Use fewer terms.")
        return coded.with_terms(terms)

    def estimable(self, request: str, x: Matrix) -> Estimability:
        return estimability(self.polynomial(request, x), x, self.names)

    def richest(self, x: Matrix, spare: int = 0) -> str:
        """The fullest standard model that leaves `spare` degrees of freedom, and whose aliases are plain pairs."""
        for model in ("quadratic", "squares", "interaction"):
            try:
                found = self.estimable(model, x)
            except SpecError:
                continue
            if found.clean and len(x) - len(found.kept.owners) >= spare:
                return model
        return "linear"
