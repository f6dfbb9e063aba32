"""Fitting the Bayesian response surfaces, in closed form but for one number.

For each scale and each belief about the curvature, the standardised response at the n settings is

    t = A β + ε        β ~ N(0, s² P)        ε ~ N(0, s² g I)

where the rows of t and of the terms A are divided by the size of their noise, which is even on the plain scale. The
overall variance s² has an inverse gamma prior and integrates out. With the eigenvalues λ of A P Aᵀ, and the
coordinates u of t along its eigenvectors,

    ln p(t | g) = −½ Σ ln(λ + g) − ½ (n + ν) ln(b + Σ u² / (λ + g)) + constant

and the noise ratio g is summed over a grid. So the intervals allow for how little a few runs say about the noise.

A member is one scale with one belief about the curvature. The GPs are the Gaussian processes of `ensemble`.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Floats, Indices, Vector
from setpoint._numerics.gp.training import Normal
from setpoint.models.members import Problem
from setpoint.models.surfaces import Surfaces, surface_terms
from setpoint.models.warping import stretch, warp


class Scale(NamedTuple):
    """A scale for the factors and the response, and how often it is expected to be the right one.

    The response's scale is a logarithm whose pole lies `pole` times as far from the mean as the lowest run does or,
    if negative, as the highest does. A pole far away gives the plain scale.
    """

    log_inputs: bool
    pole: float
    weight: float


class Curvature(NamedTuple):
    """A belief about curvature: the prior variances of squares and products, relative to that of the slopes.

    `weight` is how often the belief is expected to be the right one.
    """

    squares: float
    products: float
    weight: float


_PLAIN = 1e6
"""A pole so far away that the scale is the plain one."""

SCALES = (
    Scale(log_inputs=False, pole=_PLAIN, weight=8),
    Scale(log_inputs=True, pole=_PLAIN, weight=1),
    Scale(log_inputs=False, pole=1.1, weight=1),
    Scale(log_inputs=False, pole=1.5, weight=0.5),
    Scale(log_inputs=False, pole=-1.5, weight=0.5),
    Scale(log_inputs=True, pole=1.1, weight=0.5),
    Scale(log_inputs=True, pole=1.5, weight=0.5),
    Scale(log_inputs=True, pole=-1.5, weight=0.5),
)
"""The scales that are tried."""

CURVATURES = (
    Curvature(squares=1, products=0.3, weight=1),  # a full quadratic
    Curvature(squares=0.03, products=0.03, weight=1),  # nearly a plane
    Curvature(squares=1, products=0.02, weight=0.5),  # a curve for each factor
    Curvature(squares=0.003, products=0.2, weight=0.5),  # a twisted plane
)
"""The beliefs about curvature that are tried on each scale."""

_MOST_SETTINGS = 120
"""With more settings than this the GPs learn a polynomial as well, and the surfaces are not tried."""

_FEWEST_SETTINGS = 4
"""The fewest settings for which the surfaces are tried."""

_MOST_COLUMNS = 30
"""The most coded columns for which the surfaces are tried."""

_CONSTANT_VARIANCE = 3.0
"""The prior variance of the constant term, where that of all the slopes together is 1."""

_SIZE_DEGREES = 1.0
"""ν, the degrees of freedom of the prior on s²."""

_SIZE_SQUARES = 0.3
"""b, the sum of squares of that prior."""

_LOG_NOISE = np.arange(-17.0, 2.1)
"""The grid of ln g."""

_NOISE_PRIOR = Normal(-6.0, 2.0)
"""The prior on ln g. The surfaces are for clean data: the GPs are better on the rest."""

_TRUE_REPEATS = 0.7
"""The prior chance that repeats show all the noise, and are not just several readings of one run."""

_TEMPERING = 0.6
"""Weights follow the evidence to this power, since no member is the true model."""

_NEGLIGIBLE = 0.03
"""A member with less than this share of the largest weight is dropped."""

_MOST_MEMBERS = 8
"""The most members that are kept."""

_FLAT_SHARE = 1e-12
"""A response is constant if its range is at most this share of its largest absolute value."""

_FLAT_RANGE = 1e-100
"""A response is also constant if its range is at most this."""


@dataclass(frozen=True)
class _Scaled:
    """The runs on each scale, with a first axis for the scale.

    Attributes:
        bends: The κ of each scale (see `warping`).
        means: The mean of the response on each scale.
        sds: The standard deviation of the response on each scale.
        terms: A. With more settings than terms, a QR factorisation has reduced it to a row for each term.
        response: t, reduced in the same way.
        unexplained: The sum of squares of t that the reduction dropped, which no polynomial reaches.
        log_jacobian: What turns a log density of t into one of the response as measured.
    """

    bends: Floats
    means: Floats
    sds: Floats
    terms: Floats
    response: Floats
    unexplained: Vector
    log_jacobian: Vector


def fit_surfaces(problem: Problem) -> tuple[Surfaces, float] | None:
    """Fit the surfaces to the mean at each setting.

    Returns:
        The surfaces and the log density of those means under them, or None if there are too few or too many
        settings, too many columns, or the response is constant.
    """
    setting_count = len(problem.y)
    columns = len(problem.coding.factors)
    if not _FEWEST_SETTINGS <= setting_count <= _MOST_SETTINGS or columns > _MOST_COLUMNS or _is_flat(problem.y):
        return None
    pure_error = _PureError.of(problem)
    scaled = _on_every_scale(problem, pure_error.counts)
    priors = _prior_variances(columns, len(problem.coding.numbers), scaled.terms.shape[2])

    # From here on the axes are the scale, the curvature and, in the sums, the noise ratio.
    weighted = scaled.terms[:, None] * priors[:, None, :]
    eigenvalues, vectors = np.linalg.eigh(weighted @ scaled.terms[:, None].mT)
    eigenvalues = eigenvalues.clip(0)
    coordinates = (scaled.response[:, None, None, :] @ vectors)[:, :, 0]
    noise = _NoisePosterior.of(eigenvalues, coordinates, scaled.unexplained, setting_count, pure_error)

    evidence = noise.log_evidence + scaled.log_jacobian[:, None]
    beliefs = np.outer([scale.weight for scale in SCALES], [curvature.weight for curvature in CURVATURES])
    log_beliefs = np.log(beliefs / beliefs.sum())
    kept, weights = _leaders(_TEMPERING * evidence + log_beliefs)
    scale, curvature = kept

    # With V the eigenvectors, the posterior mean of β is P Aᵀ V u / (λ + g). `gains` is P Aᵀ V.
    gains = weighted[kept].mT @ vectors[kept]
    sds = scaled.sds[scale]
    sizes = noise.size[kept][:, None]
    shrunk = coordinates[kept] / (eigenvalues[kept] + noise.typical_ratio[kept][:, None])
    coefficients = sds * (gains @ shrunk[:, :, None])[:, :, 0]
    coefficients[:, :1] += scaled.means[scale]
    surfaces = Surfaces(
        coding=problem.coding,
        weights=weights,
        log_inputs=np.array([SCALES[position].log_inputs for position in scale], dtype=int),
        bends=scaled.bends[scale],
        coefficients=coefficients,
        prior=sds**2 * sizes * priors[curvature],
        seen=gains * np.sqrt(sds**2 * sizes / (eigenvalues[kept] + noise.mean_ratio[kept][:, None]))[:, None, :],
        noise=float(weights @ noise.run_variance[kept] * problem.y.var()),
        centre=problem.centre,
        low=float(problem.y.min()),
        high=float(problem.y.max()),
    )
    return surfaces, float(_log_sum((evidence + log_beliefs).ravel()))


def _is_flat(y: Vector) -> bool:
    return bool(np.ptp(y) <= max(_FLAT_SHARE * np.abs(y).max(), _FLAT_RANGE))


@dataclass(frozen=True)
class _PureError:
    """The scatter of repeats about their means, for a response of variance 1. Exact copies are no repeats.

    Attributes:
        sum_of_squares: The sum of the squared differences from the means.
        degrees: Its degrees of freedom, which are 0 without repeats.
        counts: The number of runs at each setting, without the copies.
    """

    sum_of_squares: float
    degrees: int
    counts: Vector

    @classmethod
    def of(cls, problem: Problem) -> "_PureError":
        results = np.column_stack([problem.point_of_run, problem.runs.y])
        distinct, occurrences = np.unique(results, axis=0, return_counts=True)
        if len(distinct) == len(problem.y):
            return cls(0.0, 0, np.ones(len(problem.y)))
        # If every row occurs a multiple of k times, the table is taken to be k copies of itself.
        copies = int(np.gcd.reduce(occurrences))
        squares = np.sum((problem.runs.y - problem.y[problem.point_of_run]) ** 2) / problem.y.var() / copies
        counts = problem.counts / copies
        return cls(float(squares), int(counts.sum()) - len(counts), counts)


def _on_every_scale(problem: Problem, counts: Vector) -> _Scaled:
    """Work out t and A on each of the `SCALES`. `counts` is the number of runs at each setting."""
    y = problem.y
    centre = problem.centre
    poles = np.array([[scale.pole] for scale in SCALES])
    bends = 1 / (poles * np.where(poles > 0, centre - y.min(), y.max() - centre))
    z = warp(y, centre, bends)
    means = z.mean(axis=1, keepdims=True)
    sds = z.std(axis=1, keepdims=True)
    noise_sizes = y.std() / sds / (1 + stretch(y, centre, bends)) / np.sqrt(counts)
    terms = surface_terms(problem.coding.unlevelled(problem.x).columns, len(problem.coding.numbers))
    terms = terms[[int(scale.log_inputs) for scale in SCALES]] / noise_sizes[:, :, None]
    response = (z - means) / sds / noise_sizes
    unexplained = np.zeros(len(SCALES))
    if len(y) > terms.shape[2]:
        reduced = np.asarray(np.linalg.qr(np.concatenate([terms, response[:, :, None]], axis=2), mode="r"))
        terms = reduced[:, :-1, :-1]
        response = reduced[:, :-1, -1]
        unexplained = reduced[:, -1, -1] ** 2
    log_jacobian = np.full(len(SCALES), np.log(np.sqrt(counts) / y.std()).sum())
    return _Scaled(bends, means, sds, terms, response, unexplained, log_jacobian)


def _prior_variances(columns: int, numbers: int, terms: int) -> Floats:
    """Return P for each curvature. The slopes together have variance 1."""
    # The terms are the constant, the slopes, the squares and the products, in that order.
    sizes = [1, columns, numbers, terms - 1 - columns - numbers]
    variances = [[_CONSTANT_VARIANCE * columns, 1, belief.squares, belief.products] for belief in CURVATURES]
    return np.repeat(variances, sizes, axis=1) / columns


@dataclass(frozen=True)
class _NoisePosterior:
    """What is left after summing over the noise ratio g, for each scale and curvature.

    Attributes:
        log_evidence: ln p(t), given the repeats.
        size: The posterior mean of s².
        typical_ratio: The geometric mean of g, which gives the coefficients.
        mean_ratio: The mean of s² g divided by the mean of s², which gives the coefficients' variance.
        run_variance: The noise variance of one run, for a response of variance 1.
    """

    log_evidence: Floats
    size: Floats
    typical_ratio: Floats
    mean_ratio: Floats
    run_variance: Floats

    @classmethod
    def of(
        cls, eigenvalues: Floats, coordinates: Floats, unexplained: Vector, setting_count: int, pure_error: _PureError
    ) -> "_NoisePosterior":
        ratios = np.exp(_LOG_NOISE)
        variances = eigenvalues[:, :, None, :] + ratios[:, None]
        squares = (coordinates[:, :, None, :] ** 2 / variances).sum(axis=3) + unexplained[:, None, None] / ratios
        log_volume = -(np.log(variances).sum(axis=3) + (setting_count - eigenvalues.shape[2]) * _LOG_NOISE) / 2

        # The repeats either measure the noise s² g, or are readings that only add their own scatter to it.
        hypotheses = [_NoiseHypothesis(chance=1.0)]
        if pure_error.degrees:
            share = float(np.mean(1 / pure_error.counts))
            within = pure_error.sum_of_squares / pure_error.degrees
            hypotheses = [
                _NoiseHypothesis(_TRUE_REPEATS, squares=pure_error.sum_of_squares, degrees=pure_error.degrees),
                _NoiseHypothesis(1 - _TRUE_REPEATS, share=share, added=within * (1 - share)),
            ]
        grids = [hypothesis.on_grid(squares, log_volume, setting_count) for hypothesis in hypotheses]
        log_density = np.concatenate([grid.log_density for grid in grids], axis=2)
        sizes = np.concatenate([grid.size for grid in grids], axis=2)
        run_variances = np.concatenate([grid.run_variance for grid in grids], axis=2)

        log_evidence = _log_sum(log_density)
        posterior = np.exp(log_density - log_evidence[:, :, None])
        log_ratios = np.tile(_LOG_NOISE, len(hypotheses))
        mean_size = (posterior * sizes).sum(axis=2)
        return cls(
            log_evidence=log_evidence,
            size=mean_size,
            typical_ratio=np.exp(posterior @ log_ratios),
            mean_ratio=(posterior * sizes) @ np.exp(log_ratios) / mean_size,
            run_variance=(posterior * run_variances).sum(axis=2),
        )


class _NoiseGrid(NamedTuple):
    """One hypothesis about the noise, at each g of the grid, which is the last axis.

    Attributes:
        log_density: The joint log density of g and of t, given the repeats.
        size: The posterior mean of s².
        run_variance: The noise variance of one run.
    """

    log_density: Floats
    size: Floats
    run_variance: Floats


class _NoiseHypothesis(NamedTuple):
    """One hypothesis about what the repeats say of the noise.

    Attributes:
        chance: Its prior probability.
        squares: The sum of squares of the repeats that it takes as evidence on s² g.
        degrees: The degrees of freedom of that sum.
        share: The share of s² g that is part of a run's variance.
        added: The rest of a run's variance.
    """

    chance: float
    squares: float = 0.0
    degrees: int = 0
    share: float = 1.0
    added: float = 0.0

    def on_grid(self, squares: Floats, log_volume: Floats, setting_count: int) -> _NoiseGrid:
        ratios = np.exp(_LOG_NOISE)
        degrees = _SIZE_DEGREES + self.degrees
        own_squares = _SIZE_SQUARES + self.squares / ratios
        log_prior = -(((_LOG_NOISE - _NOISE_PRIOR.mean) / _NOISE_PRIOR.sd) ** 2 + self.degrees * _LOG_NOISE) / 2
        of_repeats_alone = _log_sum(log_prior + _log_student(own_squares, degrees))
        log_density = math.log(self.chance) + log_prior + log_volume - of_repeats_alone
        log_density = log_density + _log_student(own_squares + squares, degrees + setting_count)
        sizes = (own_squares + squares) / (degrees + setting_count - 2)
        return _NoiseGrid(log_density, sizes, self.share * sizes * ratios + self.added)


def _log_student(squares: Floats, degrees: float) -> Floats:
    """Return the logarithm of the integral over s²."""
    return math.lgamma(degrees / 2) - degrees / 2 * np.log(squares / 2)


def _log_sum(logarithms: Floats) -> Floats:
    """Return ln Σ exp over the last axis."""
    largest = logarithms.max(axis=-1)
    return largest + np.log(np.exp(logarithms - largest[..., None]).sum(axis=-1))


def _leaders(log_weights: Floats) -> tuple[tuple[Indices, ...], Vector]:
    """Return the scale and curvature of the members that count, and their weights."""
    order = np.argsort(-log_weights, axis=None, kind="stable")[:_MOST_MEMBERS]
    weights = np.exp(log_weights.ravel()[order] - log_weights.max())
    kept = weights > _NEGLIGIBLE
    return np.unravel_index(order[kept], log_weights.shape), weights[kept] / weights[kept].sum()
