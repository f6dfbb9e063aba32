"""The analysis of variance table. Sums of squares are adjusted (type III), on coded factors."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._numerics.terms.aliasing import Estimability, inflation_factors
from setpoint._numerics.terms.least_squares import LeastSquares, f_test
from setpoint._numerics.terms.polynomial import Polynomial, Term, contains, term_name
from setpoint._numerics.terms.variables import Variables
from setpoint._numerics.validation.scores import means_by

_FEWEST_FOR_LENTH = 3


@dataclass(frozen=True)
class Row:
    """NaN stands for what cannot be computed."""

    term: str
    df: int
    sum_sq: float = np.nan
    f: float = np.nan
    p: float = np.nan
    vif: float = np.nan
    aliases: tuple[str, ...] = ()
    tested: tuple[Term, ...] = ()  # the term of this row, or the aliased terms whose sum it is
    lookalikes: tuple[Term, ...] = ()  # higher terms that share its column, and are assumed to be absent

    @property
    def mean_sq(self) -> float:
        return self.sum_sq / self.df if self.df else np.nan


def tested(name: str, degrees: int, sum_sq: float, fit: LeastSquares) -> Row:
    return Row(name, degrees, sum_sq, *f_test(sum_sq, degrees, fit.sum_of_squares, fit.degrees))


def term_tests(model: Polynomial, fit: LeastSquares, variables: Variables) -> dict[Term, Row]:
    """A test of each term but the intercept and a mixture's linear terms."""
    unit, rows = np.eye(len(model.owners)), {}
    for i, term in enumerate(model.terms):
        if term and not (len(term) == 1 and term[0] in variables.parts):
            contrasts = unit[model.owners == i]
            row = tested(term_name(term, variables.names), len(contrasts), fit.explained_by(contrasts), fit)
            rows[term] = replace(row, tested=(term,))
    return rows if fit.degrees else _by_lenth(rows)


def linear_blending(model: Polynomial, fit: LeastSquares, x: Matrix, y: Vector, parts: list[int]) -> list[Row]:
    """Whether the parts blend alike. It is tested before the higher terms of the parts: adjusted for those, it would
    compare pure components, which may lie far outside the runs.
    """
    linear = [term for term in model.terms if len(term) == 1 and term[0] in parts]
    if len(linear) < 2:
        return []
    others = [term for term in model.terms if not set(term) & set(parts)]
    flat, sloped = (LeastSquares.of(model.with_terms([*first, *others]).matrix(x), y) for first in ([()], linear))
    return [tested("Linear blending", len(linear) - 1, max(flat.sum_of_squares - sloped.sum_of_squares, 0), fit)]


def _by_lenth(rows: dict[Term, Row]) -> dict[Term, Row]:
    """With no residual, the small effects stand in for noise: Lenth's pseudo standard error, on m / 3 degrees."""
    single = {term: np.sqrt(row.sum_sq) for term, row in rows.items() if row.df == 1}
    effects = np.array(list(single.values()))
    if len(single) < _FEWEST_FOR_LENTH or np.median(effects) <= 1e-12 * effects.max():
        return rows
    error = 1.5 * np.median(effects[effects < 2.5 * 1.5 * np.median(effects)])
    ratios = {term: float(effect / max(error, 1e-12 * effects.max())) for term, effect in single.items()}
    return rows | {t: replace(rows[t], f=r**2, p=float(2 * stdtr(len(single) / 3, -r))) for t, r in ratios.items()}


def term_rows(found: Estimability, fit: LeastSquares, x: Matrix, variables: Variables) -> list[Row]:
    """A term that cannot be told from another of its order gets no test. If the two are one column, their sum does."""
    names, model = variables.names, found.kept
    vifs, rows = dict(zip(model.terms, inflation_factors(model, x), strict=True)), []
    for term, row in term_tests(model, fit, variables).items():
        twins = [lost for lost, partners in found.lost.items() if term in partners]
        rivals = [lost for lost in twins if len(lost) <= len(term)]
        row = replace(row, vif=float(vifs.get(term, np.nan)), aliases=tuple(term_name(lost, names) for lost in twins))
        if not rivals:
            rows.append(replace(row, lookalikes=tuple(lost for lost in twins if found.lost[lost] == (term,))))
        elif all(found.lost[rival] == (term,) for rival in rivals):
            chain = tuple(sorted([term, *rivals], key=lambda link: term_name(link, names)))
            title = " + ".join(term_name(link, names) for link in chain)
            rows += [replace(row, term=title, aliases=(), tested=chain), Row(row.term, 0, aliases=row.aliases)]
        else:
            rows.append(Row(row.term, row.df, aliases=row.aliases))
    rows += [
        Row(term_name(t, names), 0, aliases=tuple(term_name(p, names) for p in ps)) for t, ps in found.lost.items()
    ]
    return sorted(rows, key=lambda row: row.df == 0)


def residual_rows(fit: LeastSquares, y: Vector, repeats: Indices) -> tuple[Row, Row] | None:
    """Lack of fit and pure error, which add up to the residual. None without repeats."""
    degrees = len(y) - int(repeats.max()) - 1
    if not degrees:
        return None
    deviations = y - y[np.unique(repeats, return_index=True)[1]][repeats]  # exactly zero for identical repeats
    pure = min(float(np.sum((deviations - means_by(repeats, deviations)[repeats]) ** 2)), fit.sum_of_squares)
    lack, left = fit.sum_of_squares - pure, fit.degrees - degrees
    lack_of_fit = Row("Lack of fit", left, lack if left else 0.0, *f_test(lack, left, pure, degrees))
    return lack_of_fit, Row("Pure error", degrees, pure)


def reduced(found: Estimability, x: Matrix, y: Vector, variables: Variables, alpha: float) -> Estimability:
    """Backward elimination. A term stays while a higher one contains it; blocks stay, as do terms with no test."""
    model = found.kept
    tangled = {p for t, ps in found.lost.items() if len(ps) > 1 for p in ps if len(t) <= len(p)}
    while True:
        rows = term_tests(model, LeastSquares.of(model.matrix(x), y), variables)
        twins = [t for t, ps in found.lost.items() if len(ps) == 1 and len(t) == len(ps[0]) and ps[0] in model.terms]
        needed = {t for t in rows if any(contains(other, t) for other in [*model.terms, *twins])}
        free = [t for t in rows if t not in needed | tangled and t[0] not in variables.blocks]
        weakest = max(
            (t for t in free if rows[t].p > alpha), key=lambda t: (round(rows[t].p, 12), rows[t].term), default=None
        )
        if weakest is None or len(model.terms) == 1:
            return Estimability(model, {t: ps for t, ps in found.lost.items() if set(ps) <= set(model.terms)})
        model = model.with_terms(term for term in model.terms if term != weakest)
