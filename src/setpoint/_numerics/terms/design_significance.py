"""The tests that a designed experiment was built for, taken together.

The baseline holds the mean, the blocks and the factors that cannot be set. Beyond it are tested:

- each standard polynomial that leaves a residual, by its F ratio;
- the main effects with one curvature that all factors share, which is what centre points measure;
- the strongest single effect, against the residual or, with under two degrees of freedom, by Lenth's method;
- the richest polynomial against pure error, where the design has next to no other measure of its noise.

On normal noise none of these ratios depends on the noise's size or on the baseline's coefficients. So all are also
computed for simulated noise, and p is the share of simulations whose best test does as well as the measured best.
Responses are matrices with a row for each run: column 0 is measured, and the others are simulated.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._numerics.terms.least_squares import LENTH_CUTOFF, LENTH_SCALE, f_test
from setpoint._numerics.terms.polynomial import MODELS, Polynomial, Term
from setpoint._numerics.terms.variables import Variables
from setpoint.errors import SpecError

_MOST_LEVELS = 5
"""The most levels of a numeric factor in a design. A central composite design has five."""

_MOST_SETTINGS = 250
"""With more settings than this, held-out error is evidence enough."""

_MOST_RUNS = 2000
"""With more runs than this, only the means of runs with equal inputs are tested."""

_MOST_RUNS_PER_SETTING = 1.5
"""Up to this many runs per setting on average, repeats count as runs of their own. With more, they are averaged."""

_SIMULATIONS = 4000
"""How many responses of pure noise the measured one is compared with."""

_FEWEST_FOR_LENTH = 5
"""The fewest effects for which Lenth's method is used."""

_DEPENDENT = 1e-8
"""A column of coded factors is dependent on others if no more than this is left once they have explained it."""

_ROUNDING = 1e-20
"""A sum of squares this small, of a response scaled to a variance of 1, is zero."""

_SIGNIFICANT = 0.05
"""The p-value below which one test on its own is significant."""

_POOLING_P = 0.25
"""The customary p-value below which an effect is not pooled with the noise."""

_PURE_ERROR_TEST = "F test against the repeats"
"""The name of the test that takes the scatter of the repeats for the noise."""

_LINEAR_TEST = "F test of the linear model"
"""The name of the test of the main effects."""


@dataclass(frozen=True)
class DesignTest:
    """The best of a design's tests.

    Attributes:
        method: The test's name, as the user reads it.
        p: Its p-value, which allows for all the tests having been tried.
        averaged: Whether each setting's repeats counted as one run.
        on_pure_error: Whether the test took the scatter of the repeats for the noise.
    """

    method: str
    p: float
    averaged: bool
    on_pure_error: bool


@dataclass(frozen=True)
class _ModelMatrices:
    """Model matrices with a row for each run.

    Attributes:
        baseline: The matrix of the mean, the blocks and the factors that cannot be set.
        models: The matrix of each model that is tested beyond the baseline, by the name of its test.
        richest: The matrix of the model that `anova` fits by default.
    """

    baseline: Matrix
    models: dict[str, Matrix]
    richest: Matrix

    def averaged(self, weights: Matrix) -> "_ModelMatrices":
        """Return the matrices with a row for each setting. `weights` is (settings, runs), and averages the runs."""
        models: dict[str, Matrix] = {name: weights @ matrix for name, matrix in self.models.items()}
        return _ModelMatrices(weights @ self.baseline, models, weights @ self.richest)


def design_test(x: Matrix, y: Vector, variables: Variables, settings: Indices) -> DesignTest | None:
    """Test whether the factors that can be set move the response.

    Exact copies of a run count as one run. If there are many repeats, they may be readings of one part, so each
    setting's runs are averaged.

    Args:
        x: The inputs of complete runs, each factor on its own scale.
        y: The response of each run.
        variables: What the columns of `x` are.
        settings: A number for each run, which its repeats share.

    Returns:
        The best test, or None if the runs are not a designed experiment, are too many, or leave nothing to test.
    """
    if not _is_design(x, variables, settings):
        return None
    if len(y) > _MOST_RUNS:
        x, first_runs, same_inputs = np.unique(x, axis=0, return_index=True, return_inverse=True)
        y = np.bincount(same_inputs, y) / np.bincount(same_inputs)
        settings = settings[first_runs]
    runs, copies = np.unique(np.column_stack([settings, x, y]), axis=0, return_counts=True)
    if len(runs) > _MOST_RUNS or np.ptp(y) == 0:
        return None
    run_settings = runs[:, 0]
    x = runs[:, 1:-1]
    y = runs[:, -1]
    membership = (np.unique(run_settings)[:, None] == run_settings).astype(float)  # (settings, runs)
    design = _model_matrices(x, variables)
    noise = np.random.default_rng(0).standard_normal((len(y), _SIMULATIONS))
    responses = np.column_stack([(y - y.mean()) / y.std(), noise])
    if len(y) <= _MOST_RUNS_PER_SETTING * len(membership):
        return _best(dict(_ratios(design, responses)), averaged=False)

    weights = membership * copies / (membership @ copies)[:, None]  # these average each setting's runs
    ratios = dict(_ratios(design.averaged(weights), weights @ responses))
    measured = responses[:, :1]
    if _needs_pure_error(design, membership.T, measured, ratios):
        ratios[_PURE_ERROR_TEST] = _f_ratio(design.baseline, design.richest, responses)
    return _best(ratios, averaged=True)


def _settable(variables: Variables) -> list[int]:
    return [column for column in variables.factors if column not in variables.fixed]


def _is_design(x: Matrix, variables: Variables, settings: Indices) -> bool:
    """Return whether the runs look like a designed experiment: few settings, and few levels of each numeric factor."""
    levels = {column: len(np.unique(x[:, column])) for column in _settable(variables)}
    if max(levels.values(), default=0) < 2 or len(np.unique(settings)) > _MOST_SETTINGS:
        return False
    return all(size <= _MOST_LEVELS or variables.categorical[column] for column, size in levels.items())


def _model_matrices(x: Matrix, variables: Variables) -> _ModelMatrices:
    """Build the model matrices. They follow from the settings alone, never from the response."""
    settable = _settable(variables)
    polynomials: dict[str, Polynomial] = {}
    for model in MODELS:
        try:
            polynomials[model] = variables.polynomial(model, x)
        except SpecError:  # it has too many coefficients
            continue
    coded = Polynomial.coded_on(x, variables.categorical)
    baseline_terms: set[Term] = {()}
    for polynomial in polynomials.values():
        baseline_terms.update(term for term in polynomial.terms if set(term).isdisjoint(settable))
    baseline = coded.with_terms(sorted(baseline_terms)).matrix(x)
    models = {f"F test of the {model} model": polynomial.matrix(x) for model, polynomial in polynomials.items()}
    # Even the linear model has too many coefficients, so there is nothing to test.
    if _LINEAR_TEST not in models:
        return _ModelMatrices(baseline, {}, baseline)
    squares = [(column, column) for column in settable if not variables.categorical[column]]
    curvature = coded.with_terms(squares).matrix(x).sum(axis=1)
    models["F test of slopes and curvature"] = np.column_stack([models[_LINEAR_TEST], curvature])
    richest = variables.estimable(variables.richest(x), x).kept
    return _ModelMatrices(baseline, models, richest.matrix(x))


def _unexplained(baseline: Matrix, matrix: Matrix) -> Matrix:
    """Return what the baseline does not explain of each column."""
    basis = _basis(baseline)
    return matrix - basis @ (basis.T @ matrix)


def _basis(matrix: Matrix) -> Matrix:
    """Return orthonormal columns that span the same space."""
    directions, sizes, _ = np.linalg.svd(matrix, full_matrices=False)
    return directions[:, sizes > _DEPENDENT]


def _degrees(baseline: Matrix, model: Matrix) -> tuple[int, int]:
    """Return the degrees of freedom of the model beyond the baseline, and of the residual."""
    added = _basis(_unexplained(baseline, model)).shape[1]
    return added, len(model) - _basis(baseline).shape[1] - added


def _residual_sum_of_squares(baseline: Matrix, responses: Matrix) -> Vector:
    return np.sum(_unexplained(baseline, responses) ** 2, axis=0)


def _f_ratio(baseline: Matrix, model: Matrix, responses: Matrix) -> Vector:
    """Return, for each response, the F ratio of what the model explains beyond the baseline."""
    model_degrees, residual_degrees = _degrees(baseline, model)
    residual = _residual_sum_of_squares(np.hstack([baseline, model]), responses)
    explained = _residual_sum_of_squares(baseline, responses) - residual
    return (explained / model_degrees) / np.maximum(residual / residual_degrees, _least_variance(responses))


def _least_variance(responses: Matrix) -> Vector:
    """Return a floor for each response's noise variance.

    For the measured response, it is the variance of rounding to the smallest step between its values. Without it,
    coarse values such as small counts would tie, and seem to have no noise. The simulated responses need no such floor.
    """
    gaps = np.diff(np.sort(responses[:, 0]))
    gaps = gaps[gaps**2 > _ROUNDING]
    variances = np.full(responses.shape[1], _ROUNDING)
    if len(gaps):
        # A rounding error is uniform over one step, so its variance is step² / 12.
        variances[0] = gaps.min() ** 2 / 12
    return variances


def _ratios(design: _ModelMatrices, responses: Matrix) -> Iterator[tuple[str, Vector]]:
    """Yield the name of each test that the design allows, and its ratio for each response."""
    for name, model in design.models.items():
        if min(_degrees(design.baseline, model)) > 0:
            yield name, _f_ratio(design.baseline, model, responses)
    yield from _strongest_effect(design, responses)


def _strongest_effect(design: _ModelMatrices, responses: Matrix) -> Iterator[tuple[str, Vector]]:
    """Yield the test of the largest standardised effect, if the design allows one."""
    columns = _unexplained(design.baseline, design.richest)
    columns = columns[:, np.linalg.norm(columns, axis=0) > _DEPENDENT]
    model_degrees, residual_degrees = _degrees(design.baseline, design.richest)
    if not model_degrees:
        return
    contrasts = np.linalg.pinv(columns, rcond=_DEPENDENT)
    effects = np.abs(contrasts @ responses) / np.linalg.norm(contrasts, axis=1, keepdims=True)
    residual = _residual_sum_of_squares(np.hstack([design.baseline, columns]), responses)
    least_error = np.sqrt(_least_variance(responses))
    if residual_degrees > 1:
        standard_error = np.maximum(np.sqrt(residual / residual_degrees), least_error)
        yield "t test of the strongest effect", effects.max(axis=0) / standard_error
    elif model_degrees + residual_degrees >= _FEWEST_FOR_LENTH:
        every_effect = np.vstack([effects, np.sqrt(residual)]) if residual_degrees else effects
        yield "Lenth's method", effects.max(axis=0) / np.maximum(_pseudo_standard_error(every_effect), least_error)


def _pseudo_standard_error(effects: Matrix) -> Vector:
    """Return Lenth's estimate of the noise for each column: 1.5 times the median of the effects that are not large."""
    ordered = np.sort(effects, axis=0).clip(np.sqrt(_ROUNDING))
    small_count = np.sum(ordered < LENTH_CUTOFF * LENTH_SCALE * np.median(ordered, axis=0), axis=0)
    middle = np.take_along_axis(ordered, np.array([(small_count - 1) // 2, small_count // 2]), axis=0)
    return np.asarray(LENTH_SCALE * middle.mean(axis=0))


def _needs_pure_error(
    design: _ModelMatrices, setting_indicators: Matrix, measured: Matrix, ratios: dict[str, Vector]
) -> bool:
    """Return whether to add a test that takes the scatter of the repeats for the noise.

    Readings of one part scatter less than separate runs do, so the repeats may understate the noise. The answer
    depends on the degrees of freedom for lack of fit:

    - Two or more: no, since lack of fit is the better measure of the noise.
    - None: yes, since there is no other measure.
    - One: yes, unless the data speak against the repeats. They do if lack of fit is significant. They also do if the
      settings' averages pass no test even uncorrected, and their main effects do not stand out.

    Args:
        design: The model matrices of the runs.
        setting_indicators: (runs, settings), with a 1 at each run's setting.
        measured: The measured response, as one column.
        ratios: The ratios of the tests on the settings' averages.
    """
    fitted = np.hstack([design.baseline, design.richest])
    lack_degrees, pure_degrees = _degrees(fitted, setting_indicators)
    model_degrees, _ = _degrees(design.baseline, design.richest)
    if lack_degrees > 1 or not pure_degrees or not model_degrees:
        return False
    if lack_degrees == 0:
        return True
    pure = float(_residual_sum_of_squares(np.hstack([fitted, setting_indicators]), measured)[0])
    lack = float(_residual_sum_of_squares(fitted, measured)[0]) - pure
    _, lack_of_fit_p = f_test(lack, lack_degrees, pure, pure_degrees)
    if lack_of_fit_p < _SIGNIFICANT:
        return False
    uncorrected_p = {name: float(_shares_as_large(ratio)[0]) for name, ratio in ratios.items()}
    if _LINEAR_TEST not in uncorrected_p:
        return True  # the averages allow no test that could speak against the repeats
    return uncorrected_p[_LINEAR_TEST] < _POOLING_P or min(uncorrected_p.values()) < _SIGNIFICANT


def _shares_as_large(values: Vector) -> Vector:
    """Return for each value the share of all the values that are at least as large."""
    return 1 - np.searchsorted(np.sort(values), values) / len(values)


def _best(ratios: dict[str, Vector], *, averaged: bool) -> DesignTest | None:
    """Return the test with the lowest p-value, or None if there is no test.

    Its p-value is corrected by how often noise does as well in any of the tests.
    """
    if not ratios:
        return None
    p_values = np.array([_shares_as_large(ratio) for ratio in ratios.values()])  # (tests, responses)
    method = list(ratios)[int(p_values[:, 0].argmin())]  # a tie goes to the first test
    p = float(_shares_as_large(-p_values.min(axis=0))[0])
    return DesignTest(method, p, averaged, on_pure_error=method == _PURE_ERROR_TEST)
