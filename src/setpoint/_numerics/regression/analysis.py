"""Everything that least squares says about one response."""

from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.regression.anova_table import Row, linear_blending, reduced, residual_rows, term_rows, tested
from setpoint._numerics.regression.canonical import Quadric, Stationary
from setpoint._numerics.regression.diagnostics import BoxCox, Diagnostics, box_cox, diagnose
from setpoint._numerics.terms.least_squares import LeastSquares
from setpoint._numerics.terms.polynomial import Monomial, Polynomial, Term, term_name
from setpoint._numerics.terms.variables import Variables
from setpoint._numerics.validation.differences import SIGNIFICANCE
from setpoint._numerics.validation.folds import identify


@dataclass(frozen=True)
class Analysis:
    """`y` and all that follows from it are on the scale of `power`, where 0 is the logarithm."""

    variables: Variables
    request: str
    limited: bool  # whether the runs allowed less than a quadratic model, where none was asked for
    x: Matrix
    y: Vector
    power: float
    model: Polynomial
    fit: LeastSquares
    terms: list[Row]
    removed: list[str]
    overall: Row
    residual: Row
    total: Row
    lack_of_fit: Row | None
    pure_error: Row | None
    diagnostics: Diagnostics
    box_cox: BoxCox | None
    quadric: Quadric | None
    stationary: Stationary | None

    @property
    def r2(self) -> float:
        return 1 - self.residual.sum_sq / self.total.sum_sq

    @property
    def adjusted_r2(self) -> float:
        return 1 - self.residual.mean_sq / self.total.mean_sq

    @property
    def predicted_r2(self) -> float:
        return 1 - self.diagnostics.press / self.total.sum_sq

    @property
    def significant(self) -> list[Row]:
        """The terms that are significant at 5%, strongest first."""
        return sorted((row for row in self.terms if row.p < SIGNIFICANCE), key=lambda row: (row.p, -row.f))

    @property
    def significant_for_settings(self) -> list[Row]:
        """The significant terms, less those that hold only blocks and factors that cannot be set."""
        held = {*self.variables.blocks, *self.variables.fixed}
        # A mixture's linear blending is no single term, and can be set.
        return [row for row in self.significant if not row.tested or any(set(term) - held for term in row.tested)]

    @property
    def shows_a_direction(self) -> bool:
        """Whether a term that can be set is significant, or the model fits so exactly that none needs a test."""
        exact = self.residual.df > 0 and self.residual.sum_sq == 0
        return exact or bool(self.significant_for_settings)

    @property
    def origin(self) -> Vector:
        return _origin(self.x, self.variables)

    def predict(self, x: Matrix) -> Vector:
        return self.model.matrix(x) @ self.fit.coefficients

    def equation(self, *, real: bool) -> list[tuple[Monomial, float, float]]:
        """Each monomial with its coefficient and standard error."""
        model, fit = self._on_amounts() if real and self.variables.parts else (self.model, self.fit)
        monomials, expansion = model.expansion(real=real)
        errors = np.linalg.norm(expansion @ fit.root, axis=1) * np.sqrt(fit.variance)
        return list(zip(monomials, (expansion @ fit.coefficients).tolist(), errors.tolist(), strict=True))

    def _on_amounts(self) -> tuple[Polynomial, LeastSquares]:
        """The Scheffé form in real amounts, if it is the same surface. Where totals vary, an intercept is needed."""
        centre = np.where(np.isin(np.arange(self.x.shape[1]), self.variables.parts), 0, self.model.centre)
        model = replace(self.model, centre=centre)
        fit = LeastSquares.of(model.matrix(self.x), self.y)
        same = np.allclose(fit.residuals, self.fit.residuals, rtol=0, atol=1e-7 * self.y.std())
        return (model, fit) if same else (self.model, self.fit)


def analyse(
    x: Matrix,
    measured: Vector,
    order: Vector,
    variables: Variables,
    request: str | None,
    alpha: float | None,
    power: float,
) -> Analysis:
    """Without a `request`, the richest model that the runs support. With `alpha`, it is then reduced."""
    y = measured if power == 1 else np.log(measured) if power == 0 else measured**power
    request, asked = request or variables.richest(x), request
    full = variables.estimable(request, x)
    found = full if alpha is None else reduced(full, x, y, variables, alpha)
    model, matrix = found.kept, found.kept.matrix(x)
    fit = LeastSquares.of(matrix, y)
    centred = () in model.terms or any(term[0] in variables.parts for term in model.terms)
    total = Row("Total", len(y) - centred, float(np.sum((y - y.mean() * centred) ** 2)))
    lack_of_fit, pure_error = residual_rows(fit, y, identify(x)) or (None, None)
    confused = any(len(term) <= max(map(len, partners), default=0) for term, partners in found.lost.items())
    shape = _linear_part(model, fit) if confused else (model, fit.coefficients)
    quadric = Quadric.of(*shape, _origin(x, variables), variables)
    has_squares = any(_bends(term, variables) for term in shape[0].terms)
    return Analysis(
        variables=variables,
        request=request,
        limited=not asked and request != "quadratic",
        x=x,
        y=y,
        power=power,
        model=model,
        fit=fit,
        terms=[*linear_blending(model, fit, x, y, variables.parts), *term_rows(found, fit, x, variables)],
        removed=[term_name(term, variables.names) for term in full.kept.terms if term not in model.terms],
        overall=tested("Model", total.df - fit.degrees, max(total.sum_sq - fit.sum_of_squares, 0), fit),
        residual=Row("Residual", fit.degrees, fit.sum_of_squares),
        total=total,
        lack_of_fit=lack_of_fit,
        pure_error=pure_error,
        diagnostics=diagnose(fit, order),
        box_cox=box_cox(matrix @ fit.root, measured) if centred else None,
        quadric=quadric,
        stationary=quadric.stationary() if quadric and has_squares else None,
    )


def _bends(term: Term, variables: Variables) -> bool:
    return len(term) == 2 and (term[0] == term[1] or set(term) <= set(variables.parts))


def _linear_part(model: Polynomial, fit: LeastSquares) -> tuple[Polynomial, Vector]:
    """Where aliases leave the curvature unknown, the main effects still point the way."""
    linear = [i for i, term in enumerate(model.terms) if len(term) < 2]
    return model.with_terms(model.terms[i] for i in linear), fit.coefficients[np.isin(model.owners, linear)]


def _origin(x: Matrix, variables: Variables) -> Vector:
    """The middle of the runs: of a mixture their average, and of a category the average over its levels."""
    origin = np.where(variables.categorical, -1, (x.min(axis=0) + x.max(axis=0)) / 2)
    origin[variables.parts] = x[:, variables.parts].mean(axis=0)
    for j, given in variables.fixed.items():
        origin[j] = origin[j] if given is None or j in variables.parts else given
    return origin
