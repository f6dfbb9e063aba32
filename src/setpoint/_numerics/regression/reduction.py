"""Backward elimination: dropping a polynomial's least significant term, and refitting, until none may go."""

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.regression.anova_table import term_tests
from setpoint._numerics.terms.aliasing import Estimability
from setpoint._numerics.terms.least_squares import LeastSquares
from setpoint._numerics.terms.polynomial import Polynomial, Term, contains
from setpoint._numerics.terms.variables import Variables

_P_DECIMALS = 12
"""P-values that agree to this many decimals are tied. The term's name then decides, so that rounding does not."""


def eliminate_backward(full: Estimability, x: Matrix, y: Vector, variables: Variables, alpha: float) -> Estimability:
    """Drop terms one at a time while the weakest has a p-value above `alpha`.

    A term stays while a higher one contains it. Blocks stay, and so do terms that have no test of their own.
    """
    model = full.kept
    untested = _without_own_test(full)
    while len(model.terms) > 1:
        rows = term_tests(model, LeastSquares.of(model.matrix(x), y), variables)
        present = _terms_and_their_aliases(model, full)
        candidates = []
        for term, row in rows.items():
            is_needed = any(contains(other, term) for other in present)
            if row.p > alpha and not is_needed and term not in untested and term[0] not in variables.blocks:
                candidates.append(term)
        if not candidates:
            break
        weakest = max(candidates, key=lambda term: (round(rows[term].p, _P_DECIMALS), rows[term].term))
        model = model.with_terms(term for term in model.terms if term != weakest)

    still_aliased = {lost: partners for lost, partners in full.lost.items() if set(partners) <= set(model.terms)}
    return Estimability(model, still_aliased)


def _without_own_test(full: Estimability) -> set[Term]:
    """Return the kept terms that get no test, because of a partial alias.

    Such a term is one of several that together make up a lost term, whose order is no higher than its own.
    """
    terms: set[Term] = set()
    for lost, partners in full.lost.items():
        if len(partners) > 1:
            terms.update(partner for partner in partners if len(lost) <= len(partner))
    return terms


def _terms_and_their_aliases(model: Polynomial, full: Estimability) -> list[Term]:
    """Return the model's terms, and the lost terms of the same order that one of them stands for."""
    terms = list(model.terms)
    for lost, partners in full.lost.items():
        if len(partners) == 1 and partners[0] in model.terms and len(lost) == len(partners[0]):
            terms.append(lost)
    return terms
