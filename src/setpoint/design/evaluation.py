"""What a design can estimate, before any run is made."""

from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix
from setpoint._numerics.terms.aliasing import inflation_factors
from setpoint._numerics.terms.least_squares import LeastSquares
from setpoint._numerics.terms.polynomial import Polynomial, Term, term_name
from setpoint._numerics.terms.variables import Variables
from setpoint._numerics.validation.folds import identify
from setpoint.design.discrepancy import discrepancy
from setpoint.design.request import Context
from setpoint.design.two_level import resolution
from setpoint.errors import SpecError

EFFECTS = (1.0, 2.0)  # in standard deviations of the noise
SIGNIFICANCE = 0.05
_NOTICEABLE = 0.1  # weight of an omitted term in an estimate
_MOST_MEASURED = 1000  # runs, for the measures that compare every pair


@dataclass(frozen=True)
class TermPower:
    term: str
    vif: float
    power: tuple[float, ...]  # for each of `EFFECTS`; NaN without degrees of freedom for the error
    aliases: tuple[tuple[str, float], ...]  # omitted interactions that bias the estimate, with their weights


@dataclass(frozen=True)
class Evaluation:
    model: str
    terms: tuple[TermPower, ...]
    lost: dict[str, tuple[str, ...]]  # terms that cannot be estimated, with what they are confused with
    chains: tuple[tuple[str, ...], ...]  # omitted interactions that are one and the same column
    residual_df: int
    pure_error_df: int
    d_efficiency: float | None  # percent, of an orthogonal design at the extremes, which no mixture can have
    g_efficiency: float
    mean_variance: float  # of a prediction, as a multiple of the noise variance
    resolution: int | None
    discrepancy: float | None  # squared centred L2, on the levels used


def evaluate(context: Context, settings: Matrix, blocks: Indices, request: str) -> Evaluation:
    """An empty `request` stands for the richest model that the runs support."""
    space, plain = context.space, context.space.variables(noise=False)
    x = np.column_stack([space.inputs(settings), blocks])
    variables = replace(
        plain, names=[*plain.names, "block"], categorical=np.append(plain.categorical, True), blocks=[len(plain.names)]
    )
    request = request or variables.richest(x, spare=1)
    found = variables.estimable(request, x)
    names, ranges = variables.names, np.ptp(x, axis=0) / 2
    ranges[variables.parts] = found.kept.half[variables.parts]
    model = replace(found.kept, half=np.where(ranges > 0, ranges, 1))
    fit = LeastSquares.of(model.matrix(x), np.zeros(len(x)))
    sample = model.matrix(
        np.column_stack(
            [space.inputs(np.vstack([context.sample, settings])), np.full(len(context.sample) + len(x), -1)]
        )
    )
    variances = np.sum((sample @ fit.root) ** 2, axis=1)
    omitted = _omitted(model, x, variables)
    aliases, vifs = _aliases(model, omitted, fit, x, variables), inflation_factors(model, x)
    terms = [
        TermPower(
            term_name(term, names), float(vifs[i]), _power(model, fit, i, sample, variables), aliases.get(term, ())
        )
        for i, term in enumerate(model.terms)
        if term and term[0] not in variables.blocks
    ]
    effects = np.array([not set(model.terms[i]) & set(variables.blocks) for i in model.owners])
    log_determinant = -np.linalg.slogdet(fit.root[effects] @ fit.root[effects].T)[1] - _balanced(model, variables)
    return Evaluation(
        model=request,
        terms=tuple(terms),
        lost={term_name(t, names): tuple(term_name(p, names) for p in ps) for t, ps in found.lost.items()},
        chains=_chains(omitted, x, variables),
        residual_df=fit.degrees,
        pure_error_df=len(x) - int(identify(x).max()) - 1,
        d_efficiency=None if variables.parts else float(100 * np.exp(log_determinant / effects.sum()) / len(x)),
        g_efficiency=float(100 * effects.sum() / (len(x) * variances.max())),
        mean_variance=float(variances[: len(context.sample)].mean()),
        resolution=_resolution(settings[:, context.dials]),
        discrepancy=_discrepancy(settings[:, context.dials]),
    )


def _balanced(model: Polynomial, variables: Variables) -> float:
    """ln |XᵀX / n| of the contrasts of categories whose levels are run equally often."""
    sizes = [
        (t, len(model.levels[j])) for t in model.terms for j in t if model.is_category(j) and j not in variables.blocks
    ]
    return float(sum(model.width(term) / (levels - 1) * (2 - levels) * np.log(levels) for term, levels in sizes))


def _power(model: Polynomial, fit: LeastSquares, i: int, sample: Matrix, variables: Variables) -> tuple[float, ...]:
    """Of the F test, when the term moves the response by each of `EFFECTS` over its feasible range.

    For a category two levels differ by that much. A mixture's part is set against the average of the others, in the
    linear model; a product of parts counts only by what it adds to that model.
    """
    from scipy.special import fdtri, ncfdtr

    term, own, parts = model.terms[i], np.flatnonzero(model.owners == i), set(variables.parts)
    contrasts, column, root = np.eye(len(model.owners))[own], sample[:, own[0]], fit.root
    linear = np.array([len(model.terms[k]) == 1 and model.terms[k][0] in parts for k in model.owners])
    if linear[own[0]]:
        contrasts = contrasts - (linear - contrasts) / max(linear.sum() - 1, 1)
        root = root * (np.arange(len(root)) < linear.sum())  # they come first, so this corner of R⁻¹ is their model's
    elif set(term) & parts:
        column = column - sample[:, linear] @ np.linalg.lstsq(sample[:, linear], column)[0]
    signed = len(set(term)) == len(term) and not set(term) & parts  # its coded column runs from −1 to 1
    size = np.eye(len(own))[0] / (2 if signed else np.ptp(column))
    covariance = contrasts @ root @ root.T @ contrasts.T
    shift = float(size @ np.linalg.solve(covariance, size))
    critical = float(fdtri(len(own), fit.degrees, 1 - SIGNIFICANCE))
    return tuple(
        float(1 - ncfdtr(float(len(own)), float(fit.degrees), min(shift * effect**2, 1e4), critical))
        for effect in EFFECTS
    )


def _omitted(model: Polynomial, x: Matrix, variables: Variables) -> Polynomial:
    """The two-factor interactions that the model leaves out, unless they are too many to list."""
    try:
        every = variables.polynomial("interaction", x).terms
    except SpecError:
        every = ()
    return model.with_terms(term for term in every if len(term) > 1 and term not in model.terms)


def _chains(omitted: Polynomial, x: Matrix, variables: Variables) -> tuple[tuple[str, ...], ...]:
    matrix = omitted.matrix(x).round(9)
    same = identify((matrix * np.sign(matrix[np.abs(matrix).argmax(axis=0), np.arange(matrix.shape[1])])).T)
    chains: dict[int, list[str]] = {}
    for label, i in zip(same.tolist(), omitted.owners, strict=True):
        chains.setdefault(label, []).append(term_name(omitted.terms[i], variables.names))
    return tuple(tuple(chain) for chain in chains.values() if len(chain) > 1)


def _aliases(
    model: Polynomial, omitted: Polynomial, fit: LeastSquares, x: Matrix, variables: Variables
) -> dict[Term, tuple[tuple[str, float], ...]]:
    """The alias matrix (XᵀX)⁻¹XᵀZ, for the omitted interactions Z."""
    weights = fit.root @ fit.root.T @ model.matrix(x).T @ omitted.matrix(x)
    found: dict[Term, dict[str, float]] = {}
    for row, column in np.argwhere(np.abs(weights) >= _NOTICEABLE):
        name = term_name(omitted.terms[omitted.owners[column]], variables.names)
        found.setdefault(model.terms[model.owners[row]], {})[name] = round(float(weights[row, column]), 2)
    return {term: tuple(sorted(pairs.items(), key=lambda pair: -abs(pair[1]))) for term, pairs in found.items()}


def _resolution(dials: Matrix) -> int | None:
    """Of the corner runs, if every run is a corner or a centre point."""
    high = dials == dials.max(axis=0)
    extreme = high | (dials == dials.min(axis=0))
    corners = extreme.all(axis=1)
    if not corners.any() or len(dials) > _MOST_MEASURED or extreme[~corners][:, ~extreme.all(axis=0)].any():
        return None
    return resolution(np.where(high[corners], 1.0, -1.0))


def _discrepancy(dials: Matrix) -> float | None:
    if len(dials) > _MOST_MEASURED:
        return None
    ranks = np.column_stack([np.unique(column, return_inverse=True)[1] for column in dials.T])
    return discrepancy((ranks + 0.5) / (ranks.max(axis=0) + 1))
