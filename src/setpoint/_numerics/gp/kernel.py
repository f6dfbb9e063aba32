"""The covariance function: a trend, a curve for each factor and a surface, sharing one relevance ρ per factor.

    k(a, b) = 1 + linear · L + quadratic · L² + additive · Σ ρⱼ w(aⱼ)·w(bⱼ) + joint / (1 + roughness · r² / 2)
    L = Σ ρⱼ aⱼ bⱼ          r² = Σ ρⱼ (aⱼ − bⱼ)²

The waves w are the first few cosines over a column's range. Each part is a matrix product, so there are no tables of
distances and no exponentials. The joint part is the rational quadratic, a mixture of smooth kernels of every width.

Models of formats 1 and 2 have a second, narrow surface, local / (1 + 100 · r² / 2), and one more hyperparameter for it.
Those models still predict with it. New models leave it out, because it puts a spike on every run.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Floats, Indices
from setpoint._numerics.gp.hyperparameters import Hyperparameters

WIDTH = 3.2
"""How wide a column's tested range should be. Evenly spread values then have a variance near 1."""

_LOCAL_ROUGHNESS = 100.0
"""The fixed roughness of the narrow surface."""

_WAVES = 3
"""The number of cosines that make up one column's curve."""

_HALF_PERIOD = 1.5 * WIDTH
"""Half the period of the slowest cosine. It exceeds the tested range, so that a curve can still slope at the ends."""

_CURVE_LENGTH_SCALE = 1.5
"""The length scale of one column's curve. The longer it is, the less the faster cosines count."""

_SPECTRUM = (1 + (_CURVE_LENGTH_SCALE * np.pi * np.arange(1, _WAVES + 1) / _HALF_PERIOD) ** 2 / 3) ** -3
"""The relative variance of each cosine, which falls with its frequency."""

_HEIGHTS = np.sqrt(2 * _SPECTRUM / _SPECTRUM.sum())
"""The amplitude of each cosine, so that together they have a variance of 1."""


def _waves(x: Floats, centre: Floats) -> Floats:
    """Return w (b, n, waves × c), for columns whose tested range is centred on `centre`."""
    first = np.cos(np.pi * ((x - centre) / _HALF_PERIOD + 0.5))
    # Chebyshev's recurrence gives the higher cosines from the first.
    cosines = [first, 2 * first**2 - 1]
    while len(cosines) < _WAVES:
        cosines.append(2 * first * cosines[-1] - cosines[-2])
    return np.concatenate([height * cosine for height, cosine in zip(_HEIGHTS, cosines, strict=True)], axis=2)


@dataclass(frozen=True)
class Basis:
    """Training points with what the kernel needs of them, whatever the hyperparameters.

    Attributes:
        x: (b, n, c) The points.
        centre: (b, 1, c) The middle of each column's tested range.
        waves: (b, n, waves × c) The points' waves, less `wave_means`.
        wave_means: (b, 1, waves × c) The mean of each wave over the training points.
        spread: (b, 1, 1) The total variance of the columns, but at least 1.
        factors: (c,) The factor of each column.
    """

    x: Floats
    centre: Floats
    waves: Floats
    wave_means: Floats
    spread: Floats
    factors: Indices

    @classmethod
    def of(cls, x: Floats, factors: Indices) -> "Basis":
        """Prepare these training points."""
        centre = (x.min(axis=1, keepdims=True) + x.max(axis=1, keepdims=True)) / 2
        waves = _waves(x, centre)
        wave_means = waves.mean(axis=1, keepdims=True)
        spread = np.maximum((x**2).sum(axis=(1, 2), keepdims=True) / x.shape[1], 1)
        return cls(x, centre, waves - wave_means, wave_means, spread, factors)

    def waves_at(self, x: Floats) -> Floats:
        """Return the waves of other points, centred as those of the training points are."""
        return _waves(x, self.centre) - self.wave_means

    def moved_to(self, x: Floats) -> "Basis":
        """Return a basis of other points under the same covariance function."""
        return replace(self, x=x, waves=self.waves_at(x))


class Covariance(NamedTuple):
    """The covariance between two sets of points, with the parts that its gradient reuses. Each is (b, m, n).

    Attributes:
        total: k(a, b), without noise.
        surface: The joint part before its amplitude, 1 / (1 + roughness · r² / 2).
        dot: L.
    """

    total: Floats
    surface: Floats
    dot: Floats


class CrossCovariance(NamedTuple):
    """What is expected of new points before any response is seen.

    Attributes:
        covariance: (b, m, n) Their covariance with the basis points.
        variance: (b, m) Their own variance.
    """

    covariance: Floats
    variance: Floats


class Kernel:
    """The covariance with the basis points, at fixed hyperparameters."""

    def __init__(self, basis: Basis, theta: Floats) -> None:
        self.basis = basis
        values = Hyperparameters.from_theta(theta, basis.factors)
        self.hyperparameters = values

        # Each amplitude is (b, 1, 1), to scale a stack of matrices.
        self._joint = values.joint[:, None]
        self._linear = values.linear[:, None]
        self._quadratic = values.quadratic[:, None]
        self._roughness = values.roughness[:, None]
        self._local = None if values.local is None else values.local[:, None]

        # ρ (b, 1, c) is normalised, so that only the factors' relevance beside one another counts.
        relevance = values.relevance[:, None, basis.factors]
        self._relevance = relevance / (relevance.mean(axis=2, keepdims=True) * basis.spread)
        self._wave_weights = values.additive[:, None] * np.tile(self._relevance, _WAVES)
        self._weighted_x = (basis.x * self._relevance).mT
        self._weighted_waves = (basis.waves * self._wave_weights).mT
        self._basis_norms = self._squared_norms(basis.x)

    def own(self) -> Covariance:
        """Return the covariance of the basis points with one another."""
        return self._with_basis(self.basis.x, self.basis.waves, self._basis_norms)

    def cross(self, x: Floats, points: slice = slice(None)) -> CrossCovariance:
        """Return the covariance of new points with these `points` of the basis, and their own variance."""
        waves = self.basis.waves_at(x)
        norms = self._squared_norms(x)
        variance = 1 + self._joint
        if self._local is not None:
            variance = variance + self._local
        variance = variance + (self._linear + self._quadratic * norms) * norms + waves**2 @ self._wave_weights.mT
        return CrossCovariance(self._with_basis(x, waves, norms, points).total, variance[:, :, 0])

    def cross_times(self, x: Floats, weights: Floats, points: slice) -> Floats:
        """Return `cross(x, points).covariance @ weights` (b, m, 1), without forming the covariance.

        The trend and the waves are summed over the basis first. Each surface is then one product and one division, a
        GP at a time so that it stays in the processor's cache.
        """
        waves = self.basis.waves_at(x)
        norms = self._squared_norms(x)
        weighted_x = self._weighted_x[:, :, points]
        total = weights.sum(axis=1, keepdims=True) + waves @ (self._weighted_waves[:, :, points] @ weights)
        total += self._linear * x @ (weighted_x @ weights)
        total += self._quadratic * (x @ (weighted_x * weights.mT @ weighted_x.mT) * x).sum(axis=2, keepdims=True)

        surfaces: list[tuple[Floats, Floats | float]] = [(self._joint, self._roughness)]
        if self._local is not None:
            surfaces.append((self._local, _LOCAL_ROUGHNESS))
        # With these further columns, new_side @ basis_side is r² / 2 + 1 / roughness.
        half_norms = self._basis_norms[:, points].mT / 2
        basis_side = np.concatenate([-weighted_x, half_norms, np.ones_like(weights.mT)], axis=1)
        for amplitude, roughness in surfaces:
            new_side = np.concatenate([x, np.ones_like(norms), norms / 2 + 1 / roughness], axis=2)
            for gp, numerators in enumerate(amplitude / roughness * weights):
                denominators = new_side[gp] @ basis_side[gp]
                total[gp] += np.reciprocal(denominators, out=denominators) @ numerators
        return total

    def gradient(self, covariance: Covariance, slope: Floats) -> dict[str, Floats]:
        """Return Σ slope ∘ ∂K/∂ln(h) for each of the kernel's hyperparameters h, by name.

        `covariance` is from `own`, though its `total` is not used. `slope` (b, n, n) must be symmetric: in training it
        is ααᵀ − K⁻¹. Below, a name that starts with `by_` is a derivative, and one that starts with `on_` is the slope
        times the factors that the chain rule has gathered so far.
        """
        x = self.basis.x
        waves = self.basis.waves
        relevance = self._relevance

        on_joint = slope * covariance.surface * self._joint
        by_joint = on_joint.sum(axis=(1, 2))
        on_distance = on_joint * covariance.surface
        by_roughness = on_distance.sum(axis=(1, 2)) - by_joint
        on_distance *= self._roughness

        # Each part's derivative by the relevance of each column, (b, 1, c).
        by_distance = _sum_over_points(x * (on_distance @ x - on_distance.sum(axis=2, keepdims=True) * x))
        by_distance *= relevance
        by_waves = _sum_over_points(waves * (slope @ waves)) * self._wave_weights
        by_waves = by_waves.reshape(len(x), _WAVES, -1).sum(axis=1, keepdims=True)
        by_linear = _sum_over_points(x * (slope @ x)) * self._linear * relevance
        by_quadratic = _sum_over_points(x * ((slope * covariance.dot) @ x)) * self._quadratic * relevance
        by_column = by_distance + by_waves + by_linear + 2 * by_quadratic

        # Because ρ is normalised, raising one column's relevance lowers that of all.
        by_column -= by_column.sum(axis=2, keepdims=True) * relevance / relevance.sum(axis=2, keepdims=True)
        first_columns = np.flatnonzero(np.diff(self.basis.factors, prepend=-1))
        return {
            "relevance": np.add.reduceat(by_column[:, 0], first_columns, axis=1),
            "joint": by_joint,
            "additive": by_waves.sum(axis=(1, 2)),
            "linear": by_linear.sum(axis=(1, 2)),
            "quadratic": by_quadratic.sum(axis=(1, 2)),
            "roughness": by_roughness,
        }

    def _squared_norms(self, x: Floats) -> Floats:
        """Return Σ ρⱼ xⱼ² for each point, (b, m, 1)."""
        return x**2 @ self._relevance.mT

    def _with_basis(self, x: Floats, waves: Floats, norms: Floats, points: slice = slice(None)) -> Covariance:
        """Evaluate the module's equation. It works in place, since these are the largest arrays of a fit."""
        dot = x @ self._weighted_x[:, :, points]
        half_distance = norms / 2 - dot  # r² / 2
        half_distance += self._basis_norms[:, points].mT / 2
        surface = half_distance + 1 / self._roughness
        np.divide(1 / self._roughness, surface, out=surface)

        total = self._quadratic * dot
        total += self._linear
        total *= dot
        total += waves @ self._weighted_waves[:, :, points]
        total += self._joint * surface
        if self._local is not None:
            total += self._local / (1 + _LOCAL_ROUGHNESS * half_distance)
        total += 1
        return Covariance(total, surface, dot)


def _sum_over_points(values: Floats) -> Floats:
    return values.sum(axis=1, keepdims=True)
