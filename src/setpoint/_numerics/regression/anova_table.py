"""The rows of the analysis of variance table.

Sums of squares (SS) are adjusted (type III), on coded factors: a term's SS is the rise in the residual SS if that
term alone were dropped. With df for degrees of freedom,

    F = (SS term / df term) / (SS residual / df residual)

With no residual, Lenth's method takes the m effects |e| = √SS of one degree of freedom, and divides each by a pseudo
standard error. The ratio is tested as t with m / 3 degrees of freedom:

    s₀ = 1.5 median |e|,    pseudo standard error = 1.5 median of the |e| below 2.5 s₀
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._numerics.terms.aliasing import Estimability, inflation_factors
from setpoint._numerics.terms.least_squares import LENTH_CUTOFF, LENTH_SCALE, LeastSquares, f_test
from setpoint._numerics.terms.polynomial import Polynomial, Term, term_name
from setpoint._numerics.terms.variables import Variables
from setpoint._numerics.validation.scores import means_by

SIGNIFICANCE = 0.05
"""A row of the table is significant if its p-value is below this."""

_FEWEST_FOR_LENTH = 3
"""The fewest effects whose median can stand in for the noise."""

_NEGLIGIBLE = 1e-12
"""An effect of this share of the largest one is rounding."""


@dataclass(frozen=True)
class AnovaRow:
    """One row of the table. NaN stands for what cannot be computed.

    Attributes:
        term: Its name, such as `speed*feed`, `a*b + c*d` or `Residual`.
        df: Its degrees of freedom, which are 0 for a term that cannot be estimated.
        sum_sq: Its sum of squares.
        f: Its F ratio.
        p: The chance that noise alone would give so large a ratio.
        vif: Its variance inflation factor.
        aliases: The names of the terms that it is confused with.
        tested: The term of this row, or the aliased terms whose sum it is.
        lookalikes: Higher terms that share its column, and are assumed to be absent.
    """

    term: str
    df: int
    sum_sq: float = np.nan
    f: float = np.nan
    p: float = np.nan
    vif: float = np.nan
    aliases: tuple[str, ...] = ()
    tested: tuple[Term, ...] = ()
    lookalikes: tuple[Term, ...] = ()

    @property
    def mean_sq(self) -> float:
        """The sum of squares for each degree of freedom."""
        return self.sum_sq / self.df if self.df else np.nan


def row_with_f_test(name: str, degrees: int, sum_sq: float, fit: LeastSquares) -> AnovaRow:
    """Return a row that tests this sum of squares against the residual of the fit."""
    f, p = f_test(sum_sq, degrees, fit.sum_of_squares, fit.degrees)
    return AnovaRow(name, degrees, sum_sq, f, p)


def term_tests(model: Polynomial, fit: LeastSquares, variables: Variables) -> dict[Term, AnovaRow]:
    """Test each term but the intercept and a mixture's linear terms, without regard to aliases."""
    identity = np.eye(len(model.owners))
    rows = {}
    for position, term in enumerate(model.terms):
        if not term or _is_linear_part(term, variables.parts):
            continue
        contrasts = identity[model.owners == position]
        row = row_with_f_test(term_name(term, variables.names), len(contrasts), fit.explained_by(contrasts), fit)
        rows[term] = replace(row, tested=(term,))
    return rows if fit.degrees else _tested_by_lenth(rows)


def _is_linear_part(term: Term, parts: list[int]) -> bool:
    return len(term) == 1 and term[0] in parts


def _tested_by_lenth(rows: dict[Term, AnovaRow]) -> dict[Term, AnovaRow]:
    """Add Lenth's test to each row of one degree of freedom. The small effects stand in for the noise."""
    effects = {term: np.sqrt(row.sum_sq) for term, row in rows.items() if row.df == 1}
    if len(effects) < _FEWEST_FOR_LENTH:
        return rows
    sizes = np.array(list(effects.values()))
    rounding = _NEGLIGIBLE * sizes.max()
    # If most effects are zero, they say nothing about the noise.
    if np.median(sizes) <= rounding:
        return rows
    small = sizes[sizes < LENTH_CUTOFF * LENTH_SCALE * np.median(sizes)]
    pseudo_standard_error = max(LENTH_SCALE * np.median(small), rounding)
    degrees = len(effects) / 3
    tested = dict(rows)
    for term, effect in effects.items():
        t = float(effect / pseudo_standard_error)
        tested[term] = replace(rows[term], f=t**2, p=float(2 * stdtr(degrees, -t)))
    return tested


def linear_blending(model: Polynomial, fit: LeastSquares, x: Matrix, y: Vector, parts: list[int]) -> list[AnovaRow]:
    """Return the row that tests whether a mixture's parts blend alike, or no row without a mixture.

    It is tested before the higher terms of the parts: adjusted for those, it would compare pure components, which may
    lie far outside the runs.
    """
    linear = [term for term in model.terms if _is_linear_part(term, parts)]
    if len(linear) < 2:
        return []
    without_parts = [term for term in model.terms if set(term).isdisjoint(parts)]
    flat = LeastSquares.of(model.with_terms([(), *without_parts]).matrix(x), y)
    sloped = LeastSquares.of(model.with_terms([*linear, *without_parts]).matrix(x), y)
    explained = max(flat.sum_of_squares - sloped.sum_of_squares, 0)
    return [row_with_f_test("Linear blending", len(linear) - 1, explained, fit)]


def term_rows(estimable: Estimability, fit: LeastSquares, x: Matrix, variables: Variables) -> list[AnovaRow]:
    """Return a row for each term that was asked for. Those that cannot be estimated come last."""
    model = estimable.kept
    vifs = dict(zip(model.terms, inflation_factors(model, x), strict=True))
    rows = []
    for term, row in term_tests(model, fit, variables).items():
        rows += _allowing_for_aliases(term, replace(row, vif=float(vifs[term])), estimable, variables.names)
    for name, partners in estimable.lost_names(variables.names).items():
        rows.append(AnovaRow(name, 0, aliases=partners))
    return sorted(rows, key=lambda row: row.df == 0)


def _allowing_for_aliases(term: Term, row: AnovaRow, estimable: Estimability, names: list[str]) -> list[AnovaRow]:
    """Return what may honestly be shown of a term's test.

    Aliases of a higher order are assumed to be absent. A term that cannot be told from a rival, which is an alias of
    no higher order, gets no test. If the term and its rivals share one column, their sum is tested instead.
    """
    aliases = [lost for lost, partners in estimable.lost.items() if term in partners]
    alias_names = tuple(term_name(alias, names) for alias in aliases)
    same_column = [alias for alias in aliases if estimable.lost[alias] == (term,)]
    rivals = [alias for alias in aliases if len(alias) <= len(term)]
    if not rivals:
        return [replace(row, aliases=alias_names, lookalikes=tuple(same_column))]
    if not set(rivals) <= set(same_column):
        return [AnovaRow(row.term, row.df, aliases=alias_names)]
    summed = tuple(sorted([term, *rivals], key=lambda summand: term_name(summand, names)))
    sum_name = " + ".join(term_name(summand, names) for summand in summed)
    return [replace(row, term=sum_name, tested=summed), AnovaRow(row.term, 0, aliases=alias_names)]


def lack_of_fit_and_pure_error(
    fit: LeastSquares, y: Vector, setting_ids: Indices
) -> tuple[AnovaRow, AnovaRow] | tuple[None, None]:
    """Split the residual into lack of fit and pure error. Both are None if nothing was repeated.

    Runs with equal inputs share a number in `setting_ids`, which count from 0.
    """
    pure_degrees = len(y) - int(setting_ids.max()) - 1
    if not pure_degrees:
        return None, None
    _, first_runs = np.unique(setting_ids, return_index=True)
    # Subtracting each setting's first run leaves exactly zero for identical repeats. Their mean would leave rounding.
    from_first = y - y[first_runs][setting_ids]
    from_mean = from_first - means_by(setting_ids, from_first)[setting_ids]
    pure = min(float(np.sum(from_mean**2)), fit.sum_of_squares)

    lack_degrees = fit.degrees - pure_degrees
    lack = fit.sum_of_squares - pure if lack_degrees else 0.0
    f, p = f_test(lack, lack_degrees, pure, pure_degrees)
    return AnovaRow("Lack of fit", lack_degrees, lack, f, p), AnovaRow("Pure error", pure_degrees, pure)
