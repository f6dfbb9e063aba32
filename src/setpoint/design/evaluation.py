"""What a design can estimate, before any run is made.

X is the model matrix of the n runs on coded factors, with p columns. The noise has a variance of 1.

    covariance of the coefficients      (XᵀX)⁻¹
    variance of a prediction            v(x) = f(x)ᵀ (XᵀX)⁻¹ f(x), where f(x) is the setting's row of terms
    D-efficiency                        100 |XᵀX|^(1/p) / n
    G-efficiency                        100 p / (n max v)
    alias matrix                        (XᵀX)⁻¹ XᵀZ, for the omitted interactions Z

Blocks are in X, so that they cost degrees of freedom and precision, but their own columns do not count among the p.
"""

from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix
from setpoint._numerics.terms.aliasing import inflation_factors
from setpoint._numerics.terms.least_squares import LeastSquares
from setpoint._numerics.terms.polynomial import AVERAGE_LEVEL, Polynomial, Term, term_name
from setpoint._numerics.terms.variables import Variables
from setpoint._numerics.validation.folds import number_distinct_rows
from setpoint.design.discrepancy import discrepancy
from setpoint.design.problem import DesignProblem
from setpoint.design.two_level import resolution
from setpoint.errors import SpecError

EFFECTS = (1.0, 2.0)
"""The sizes of effect for which power is given, in standard deviations of the noise."""

_SIGNIFICANCE = 0.05
"""The significance level of the F tests whose power is given."""

_MOST_NONCENTRALITY = 1e4
"""A cap on the noncentrality. The power is 1 long before it, and SciPy fails far beyond it."""

_LEAST_ALIAS_WEIGHT = 0.1
"""An omitted interaction is listed if it enters an estimate with at least this weight."""

_MOST_RUNS_COMPARED = 1000
"""Resolution and discrepancy compare every pair of runs, so they are not given for more runs than this."""

_COMPARED_DECIMALS = 9
"""Two columns of coded factors are the same if they agree to this many decimals."""


@dataclass(frozen=True)
class TermPower:
    """How well a design estimates one term.

    Attributes:
        term: Its name, such as `speed*feed`.
        vif: Its variance inflation factor, which is 1 in an orthogonal design.
        power: The chance of detecting it at 5%, if it moves the response by 1 and by 2 standard deviations of the
            noise. Both are NaN if no degrees of freedom are left for the error.
        aliases: The omitted interactions that bias its estimate, each with its weight, largest first.
    """

    term: str
    vif: float
    power: tuple[float, ...]
    aliases: tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Evaluation:
    """What a design can estimate of a model.

    Attributes:
        model: The model's name, or its listed terms.
        terms: The terms that can be estimated.
        lost: The terms that cannot be estimated, each with the terms that it is confused with.
        chains: Sets of omitted interactions that are one and the same column.
        residual_df: The degrees of freedom left for the error.
        pure_error_df: How many of `residual_df` come from repeats within a block.
        d_efficiency: The precision of the coefficients, in percent of that of an orthogonal design at the extremes.
            It is None for a mixture, which can have no such design.
        g_efficiency: The theoretical minimum of the largest prediction variance, in percent of this design's largest.
        mean_variance: The average variance of a prediction, as a multiple of the variance of the noise.
        resolution: The resolution of the corner runs. It is None for a full factorial, and unless every run is a
            corner or a centre point.
        discrepancy: The squared centred L2 discrepancy on the levels used, or None for over 1,000 runs.
    """

    model: str
    terms: tuple[TermPower, ...]
    lost: dict[str, tuple[str, ...]]
    chains: tuple[tuple[str, ...], ...]
    residual_df: int
    pure_error_df: int
    d_efficiency: float | None
    g_efficiency: float
    mean_variance: float
    resolution: int | None
    discrepancy: float | None


def evaluate(problem: DesignProblem, new_settings: Matrix, new_blocks: Indices, terms: str) -> Evaluation:
    """Evaluate the new runs together with the earlier ones, which count as one further block.

    Args:
        problem: The factors and the earlier runs.
        new_settings: A row for each new run.
        new_blocks: The block of each new run.
        terms: The model to judge by. If it is empty, the richest that the runs support.
    """
    space = problem.space
    settings = np.vstack([problem.existing, new_settings])
    blocks = np.append(np.full(len(problem.existing), problem.request.blocks), new_blocks)
    x = np.column_stack([space.inputs(settings), blocks])
    variables = _with_block_column(space.variables(noise=False))
    names = variables.names

    terms = terms or variables.richest(x, spare=1)
    estimable = variables.estimable(terms, x)
    model = _coded_on_whole_range(estimable.kept, x, variables)
    # Nothing is measured yet. Zeros will do, since the covariance does not depend on the response.
    fit = LeastSquares.of(model.matrix(x), np.zeros(len(x)))

    # The region is represented by the feasible sample, followed by the runs themselves.
    region = space.inputs(np.vstack([problem.sample, settings]))
    region_matrix = model.matrix(np.column_stack([region, np.full(len(region), AVERAGE_LEVEL)]))
    variances = np.sum((region_matrix @ fit.root) ** 2, axis=1)

    omitted = _omitted_interactions(model, x, variables)
    aliases = _aliases(model, omitted, fit, x, names)
    vifs = inflation_factors(model, x)
    term_powers = []
    for position, term in enumerate(model.terms):
        if term and term[0] not in variables.blocks:
            power = _power(model, fit, position, region_matrix, set(variables.parts))
            term_powers.append(TermPower(term_name(term, names), float(vifs[position]), power, aliases.get(term, ())))

    # It marks the columns of the model matrix that do not belong to the blocks.
    is_effect = np.array([set(model.terms[owner]).isdisjoint(variables.blocks) for owner in model.owners])
    distinct_rows = int(number_distinct_rows(x).max()) + 1
    return Evaluation(
        model=terms,
        terms=tuple(term_powers),
        lost=estimable.lost_names(names),
        chains=_alias_chains(omitted, x, names),
        residual_df=fit.degrees,
        pure_error_df=len(x) - distinct_rows,
        d_efficiency=None if variables.parts else _d_efficiency(model, fit, is_effect, variables),
        g_efficiency=float(100 * is_effect.sum() / (len(x) * variances.max())),
        mean_variance=float(variances[: len(problem.sample)].mean()),
        resolution=_resolution_of_corners(settings[:, problem.movable]),
        discrepancy=_discrepancy_of_levels(settings[:, problem.movable]),
    )


def _with_block_column(variables: Variables) -> Variables:
    return replace(
        variables,
        names=[*variables.names, "block"],
        categorical=np.append(variables.categorical, True),
        blocks=[len(variables.names)],
    )


def _coded_on_whole_range(model: Polynomial, x: Matrix, variables: Variables) -> Polynomial:
    """Return the model with each factor's extremes coded as ±1.

    This differs from the analysis of a central composite design, which codes the cube as ±1.
    """
    half_ranges = np.ptp(x, axis=0) / 2
    half_ranges[variables.parts] = model.half[variables.parts]
    return replace(model, half=np.where(half_ranges > 0, half_ranges, 1))


def _d_efficiency(model: Polynomial, fit: LeastSquares, is_effect: Mask, variables: Variables) -> float:
    covariance = fit.root[is_effect] @ fit.root[is_effect].T
    log_determinant = -np.linalg.slogdet(covariance).logabsdet - _balanced_log_determinant(model, variables)
    return float(100 * np.exp(log_determinant / is_effect.sum()) / len(fit.residuals))


def _balanced_log_determinant(model: Polynomial, variables: Variables) -> float:
    """Return what the categories add to ln |XᵀX / n| in a perfectly balanced design, which counts as 100% efficient.

    The k − 1 contrasts of a category are not orthogonal even then: their determinant is k^(2 − k).
    """
    contributions = []
    for term in model.terms:
        for column in term:
            if model.is_category(column) and column not in variables.blocks:
                levels = len(model.levels[column])
                contributions.append(model.width(term) / (levels - 1) * (2 - levels) * np.log(levels))
    return float(sum(contributions))


def _power(
    model: Polynomial, fit: LeastSquares, position: int, region_matrix: Matrix, parts: set[int]
) -> tuple[float, ...]:
    """Return the power of a term's F test, when it moves the response by each of `EFFECTS` over its feasible range."""
    from scipy.special import fdtri, ncfdtr

    degrees = model.width(model.terms[position])
    unit_noncentrality = _noncentrality(model, fit, position, region_matrix, parts)
    critical = float(fdtri(degrees, fit.degrees, 1 - _SIGNIFICANCE))
    powers = []
    for effect in EFFECTS:
        noncentrality = min(unit_noncentrality * effect**2, _MOST_NONCENTRALITY)
        powers.append(float(1 - ncfdtr(float(degrees), float(fit.degrees), noncentrality, critical)))
    return tuple(powers)


def _noncentrality(
    model: Polynomial, fit: LeastSquares, position: int, region_matrix: Matrix, parts: set[int]
) -> float:
    """Return the noncentrality of a term's F ratio, when the term moves the response by one standard deviation.

    For a category, that means that two levels differ by one standard deviation. A mixture's part is compared with the
    average of the other parts, in the linear model. A product of parts counts only by what it adds to that model.

    Args:
        model: The terms that can be estimated.
        fit: Its fit to the design, of which only the covariance is used.
        position: The term's position in `model.terms`.
        region_matrix: The model matrix of feasible settings, which gives the range of the term's values.
        parts: The columns of a mixture, if there is one.
    """
    term = model.terms[position]
    own_columns = np.flatnonzero(model.owners == position)
    contrasts = np.eye(len(model.owners))[own_columns]
    values = region_matrix[:, own_columns[0]]
    root = fit.root

    owning_terms = [model.terms[owner] for owner in model.owners]
    is_linear_part = np.array([len(owner) == 1 and owner[0] in parts for owner in owning_terms])
    has_parts = not parts.isdisjoint(term)
    if is_linear_part[own_columns[0]]:
        other_parts = is_linear_part - contrasts
        contrasts = contrasts - other_parts / max(is_linear_part.sum() - 1, 1)
        # The parts' columns come first, so this corner of R⁻¹ is that of their linear model.
        root = root * (np.arange(len(root)) < is_linear_part.sum())
    elif has_parts:
        linear = region_matrix[:, is_linear_part]
        values = values - linear @ np.linalg.lstsq(linear, values)[0]

    spans_minus_one_to_one = len(set(term)) == len(term) and not has_parts
    value_range = 2 if spans_minus_one_to_one else np.ptp(values)
    coefficients = np.eye(len(own_columns))[0] / value_range
    covariance = contrasts @ root @ root.T @ contrasts.T
    return float(coefficients @ np.linalg.solve(covariance, coefficients))


def _omitted_interactions(model: Polynomial, x: Matrix, variables: Variables) -> Polynomial:
    """Return the two-factor interactions that the model leaves out, or none if they are too many to list."""
    try:
        terms = variables.polynomial("interaction", x).terms
    except SpecError:
        terms = ()
    return model.with_terms(term for term in terms if len(term) > 1 and term not in model.terms)


def _alias_chains(omitted: Polynomial, x: Matrix, names: list[str]) -> tuple[tuple[str, ...], ...]:
    """Return the sets of omitted interactions whose columns are equal but for their sign."""
    matrix = omitted.matrix(x).round(_COMPARED_DECIMALS)
    largest_entries = matrix[np.abs(matrix).argmax(axis=0), np.arange(matrix.shape[1])]
    chain_numbers = number_distinct_rows((matrix * np.sign(largest_entries)).T)
    chains: dict[int, list[str]] = {}
    for chain_number, owner in zip(chain_numbers.tolist(), omitted.owners, strict=True):
        chains.setdefault(chain_number, []).append(term_name(omitted.terms[owner], names))
    return tuple(tuple(chain) for chain in chains.values() if len(chain) > 1)


def _aliases(
    model: Polynomial, omitted: Polynomial, fit: LeastSquares, x: Matrix, names: list[str]
) -> dict[Term, tuple[tuple[str, float], ...]]:
    """Return, for each term, the omitted interactions that bias it with their weights, largest first."""
    alias_matrix = fit.root @ fit.root.T @ model.matrix(x).T @ omitted.matrix(x)
    weights_by_term: dict[Term, dict[str, float]] = {}
    for row, column in np.argwhere(np.abs(alias_matrix) >= _LEAST_ALIAS_WEIGHT):
        term = model.terms[model.owners[row]]
        alias = term_name(omitted.terms[omitted.owners[column]], names)
        weights_by_term.setdefault(term, {})[alias] = round(float(alias_matrix[row, column]), 2)
    return {term: _largest_first(weights) for term, weights in weights_by_term.items()}


def _largest_first(weights: dict[str, float]) -> tuple[tuple[str, float], ...]:
    names = sorted(weights, key=lambda name: -abs(weights[name]))
    return tuple((name, weights[name]) for name in names)


def _resolution_of_corners(settings: Matrix) -> int | None:
    """Return the resolution of the corner runs, if every run is a corner or a centre point."""
    is_high = settings == settings.max(axis=0)
    is_extreme = is_high | (settings == settings.min(axis=0))
    is_corner = is_extreme.all(axis=1)
    if not is_corner.any() or len(settings) > _MOST_RUNS_COMPARED:
        return None
    # A centre point is at an extreme only in the factors that have no middle.
    has_middle = ~is_extreme.all(axis=0)
    if is_extreme[~is_corner][:, has_middle].any():
        return None
    return resolution(np.where(is_high[is_corner], 1.0, -1.0))


def _discrepancy_of_levels(settings: Matrix) -> float | None:
    """Return the discrepancy with each factor's levels spaced evenly, whatever their values."""
    if len(settings) > _MOST_RUNS_COMPARED:
        return None
    ranks = np.column_stack([np.unique_inverse(column).inverse_indices for column in settings.T])
    return discrepancy((ranks + 0.5) / (ranks.max(axis=0) + 1))
