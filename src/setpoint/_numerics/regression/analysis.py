"""Everything that least squares says about one response.

`x` is (runs, columns), as `Variables` describes them, and the response has a value for each run. With SS for a sum of
squares and MS for one divided by its degrees of freedom:

    R² = 1 − SS residual / SS total
    adjusted R² = 1 − MS residual / MS total
    predicted R² = 1 − PRESS / SS total
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.regression.anova_table import (
    SIGNIFICANCE,
    AnovaRow,
    lack_of_fit_and_pure_error,
    linear_blending,
    row_with_f_test,
    term_rows,
)
from setpoint._numerics.regression.canonical import Quadric, Stationary
from setpoint._numerics.regression.diagnostics import BoxCox, Diagnostics, box_cox, diagnose
from setpoint._numerics.regression.reduction import eliminate_backward
from setpoint._numerics.terms.aliasing import Estimability
from setpoint._numerics.terms.least_squares import LeastSquares
from setpoint._numerics.terms.polynomial import AVERAGE_LEVEL, Monomial, Polynomial, Term, term_name
from setpoint._numerics.terms.variables import Variables
from setpoint._numerics.validation.folds import number_distinct_rows

_SAME_SURFACE = 1e-7
"""Two fits are one surface if their residuals agree to this share of the response's standard deviation."""


class Coefficient(NamedTuple):
    """One summand of a fitted equation."""

    monomial: Monomial
    value: float
    standard_error: float


@dataclass(frozen=True)
class Analysis:
    """A polynomial fitted to one response, with its analysis of variance.

    Attributes:
        variables: What the columns of `x` are.
        request: The model's name, or its listed terms.
        limited: Whether no model was asked for, and the runs allowed less than a quadratic one.
        x: The inputs of the runs.
        y: The response on the scale of `power`. All that follows from it is on that scale too.
        power: The power of the measured response; 0 is the logarithm.
        model: The terms that were fitted.
        fit: The least-squares fit, with the coefficients and residuals.
        terms: The table's row for each term.
        removed: The names of the terms that backward elimination dropped.
        overall: The table's row for the whole model.
        residual: The row for what the model leaves unexplained.
        total: The row for the model and the residual together.
        lack_of_fit: The part of the residual between settings, or None without repeats.
        pure_error: The part of the residual among repeats, or None without any.
        diagnostics: Whether the residuals look as least squares assumes.
        box_cox: Which powers of the response would fit well. It is None where `box_cox` cannot tell, and for a
            model without a constant.
        quadric: The surface over the numeric factors, unless it is beyond the second order or none of them can move.
        stationary: Where that surface has zero slope, if it curves in every direction.
    """

    variables: Variables
    request: str
    limited: bool
    x: Matrix
    y: Vector
    power: float
    model: Polynomial
    fit: LeastSquares
    terms: list[AnovaRow]
    removed: list[str]
    overall: AnovaRow
    residual: AnovaRow
    total: AnovaRow
    lack_of_fit: AnovaRow | None
    pure_error: AnovaRow | None
    diagnostics: Diagnostics
    box_cox: BoxCox | None
    quadric: Quadric | None
    stationary: Stationary | None

    @property
    def table(self) -> list[AnovaRow]:
        """Every row of the table, in order."""
        rows = [self.overall, *self.terms, self.residual, self.lack_of_fit, self.pure_error, self.total]
        return [row for row in rows if row is not None]

    @property
    def r2(self) -> float:
        """The share of the response's variation that the model explains."""
        return 1 - self.residual.sum_sq / self.total.sum_sq

    @property
    def adjusted_r2(self) -> float:
        """R² less what so many terms would explain by chance."""
        return 1 - self.residual.mean_sq / self.total.mean_sq

    @property
    def predicted_r2(self) -> float:
        """R² with each run predicted from the others."""
        return 1 - self.diagnostics.press / self.total.sum_sq

    @property
    def fitted_values(self) -> Vector:
        """What the model gives for each of its own runs."""
        return self.y - self.fit.residuals

    @property
    def has_tests(self) -> bool:
        """Whether any term has a p-value."""
        return any(not np.isnan(row.p) for row in self.terms)

    @property
    def significant(self) -> list[AnovaRow]:
        """The terms that are significant at 5%, strongest first."""
        return sorted((row for row in self.terms if row.p < SIGNIFICANCE), key=lambda row: (row.p, -row.f))

    @property
    def significant_for_settings(self) -> list[AnovaRow]:
        """The significant terms, without those made only of blocks and of factors that cannot be set."""
        unsettable = {*self.variables.blocks, *self.variables.fixed}
        # Only the row for a mixture's linear blending has no `tested` terms, and a mixture's parts can be set.
        return [row for row in self.significant if not row.tested or any(set(term) - unsettable for term in row.tested)]

    @property
    def shows_a_direction(self) -> bool:
        """Whether a term that can be set is significant, or the model fits so exactly that none needs a test."""
        is_exact = self.residual.df > 0 and self.residual.sum_sq == 0
        return is_exact or bool(self.significant_for_settings)

    @property
    def origin(self) -> Vector:
        """The middle of the runs, with given factors at their value and other categories averaged."""
        return _origin(self.x, self.variables)

    def averages_over(self, column: int) -> bool:
        """Return whether the column is a category whose levels are averaged at the `origin`."""
        return self.model.is_category(column) and bool(self.origin[column] == AVERAGE_LEVEL)

    def term_names(self, terms: Iterable[Term]) -> list[str]:
        """Return the terms as the table names them."""
        return [term_name(term, self.variables.names) for term in terms]

    def predict(self, x: Matrix) -> Vector:
        """Return the model's value for each row of inputs, on the scale of `power`."""
        return self.model.matrix(x) @ self.fit.coefficients

    def equation(self, *, real: bool) -> list[Coefficient]:
        """Return the summands of the fitted equation, in real units or in coded ones."""
        model = self.model
        fit = self.fit
        if real and self.variables.parts:
            model, fit = self._in_real_amounts()
        monomials, expansion = model.expansion(real=real)
        values = (expansion @ fit.coefficients).tolist()
        errors = (np.linalg.norm(expansion @ fit.root, axis=1) * np.sqrt(fit.variance)).tolist()
        return [Coefficient(*summand) for summand in zip(monomials, values, errors, strict=True)]

    def _in_real_amounts(self) -> tuple[Polynomial, LeastSquares]:
        """Refit a mixture's Scheffé form to real amounts, if that gives the same surface.

        If the runs' totals vary, the surface would differ. The coded fit is then returned, whose equation in real units
        has an intercept.
        """
        centre = self.model.centre.copy()
        centre[self.variables.parts] = 0
        model = replace(self.model, centre=centre)
        fit = LeastSquares.of(model.matrix(self.x), self.y)
        if np.allclose(fit.residuals, self.fit.residuals, rtol=0, atol=_SAME_SURFACE * self.y.std()):
            return model, fit
        return self.model, self.fit


def analyse(
    x: Matrix,
    measured: Vector,
    order: Vector,
    variables: Variables,
    request: str | None,
    alpha: float | None,
    power: float,
) -> Analysis:
    """Fit a polynomial to one response, and test its terms.

    Args:
        x: The inputs of complete runs, each factor on its own scale.
        measured: The response of each run.
        order: Values that sort the runs as they were made.
        variables: What the columns of `x` are.
        request: A model's name or listed terms. With None, the richest model that the runs support.
        alpha: The p-value above which backward elimination drops a term, or None to keep every term.
        power: The power of the response to analyse; 0 is the logarithm.
    """
    y = _transformed(measured, power)
    terms = request or variables.richest(x)
    full = variables.estimable(terms, x)
    final = full if alpha is None else eliminate_backward(full, x, y, variables, alpha)
    model = final.kept
    matrix = model.matrix(x)
    fit = LeastSquares.of(matrix, y)

    # A mixture's parts add up to a constant, so they stand in for an intercept.
    fits_the_mean = () in model.terms or any(term[0] in variables.parts for term in model.terms)
    total = _total_row(y, about_the_mean=fits_the_mean)
    explained = max(total.sum_sq - fit.sum_of_squares, 0)
    lack_of_fit, pure_error = lack_of_fit_and_pure_error(fit, y, number_distinct_rows(x))
    quadric = _quadric(final, fit, _origin(x, variables), variables)
    stationary = None
    if quadric is not None and any(_bends(term, variables) for term in quadric.model.terms):
        stationary = quadric.stationary()

    return Analysis(
        variables=variables,
        request=terms,
        limited=not request and terms != "quadratic",
        x=x,
        y=y,
        power=power,
        model=model,
        fit=fit,
        terms=[*linear_blending(model, fit, x, y, variables.parts), *term_rows(final, fit, x, variables)],
        removed=[term_name(term, variables.names) for term in full.kept.terms if term not in model.terms],
        overall=row_with_f_test("Model", total.df - fit.degrees, explained, fit),
        residual=AnovaRow("Residual", fit.degrees, fit.sum_of_squares),
        total=total,
        lack_of_fit=lack_of_fit,
        pure_error=pure_error,
        diagnostics=diagnose(fit, order),
        box_cox=box_cox(matrix @ fit.root, measured) if fits_the_mean else None,
        quadric=quadric,
        stationary=stationary,
    )


def _transformed(measured: Vector, power: float) -> Vector:
    if power == 1:
        return measured
    return np.log(measured) if power == 0 else measured**power


def _total_row(y: Vector, *, about_the_mean: bool) -> AnovaRow:
    if about_the_mean:
        return AnovaRow("Total", len(y) - 1, float(np.sum((y - y.mean()) ** 2)))
    return AnovaRow("Total", len(y), float(np.sum(y**2)))


def _quadric(estimable: Estimability, fit: LeastSquares, origin: Vector, variables: Variables) -> Quadric | None:
    """Return the fitted surface. If aliases leave its curvature in doubt, return the plane of the main effects."""
    model = estimable.kept
    # A rival is a lost term of no higher order than a kept term that it is aliased with. Either could be real.
    has_rivals = any(len(lost) <= max(map(len, partners), default=0) for lost, partners in estimable.lost.items())
    if not has_rivals:
        return Quadric.of(model, fit.coefficients, origin, variables)
    linear = [position for position, term in enumerate(model.terms) if len(term) < 2]
    plane = model.with_terms(model.terms[position] for position in linear)
    return Quadric.of(plane, fit.coefficients[np.isin(model.owners, linear)], origin, variables)


def _bends(term: Term, variables: Variables) -> bool:
    """Return whether the term is a square, or the product of two parts, which is a mixture's form of one."""
    return len(term) == 2 and (term[0] == term[1] or set(term) <= set(variables.parts))


def _origin(x: Matrix, variables: Variables) -> Vector:
    """Return the middle of the runs: of a mixture their average, and of a category the average over its levels."""
    middles = (x.min(axis=0) + x.max(axis=0)) / 2
    origin = np.where(variables.categorical, AVERAGE_LEVEL, middles)
    origin[variables.parts] = x[:, variables.parts].mean(axis=0)
    for column, given in variables.fixed.items():
        if given is not None and column not in variables.parts:
            origin[column] = given
    return origin
