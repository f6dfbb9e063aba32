"""The covariance function: a trend, a curve for each factor and a surface, sharing one relevance ρ per factor.

    k(a, b) = 1 + linear · L + quadratic · L² + additive · Σ ρⱼ w(aⱼ)·w(bⱼ) + joint / (1 + roughness · r² / 2)
    L = Σ ρⱼ aⱼ bⱼ          r² = Σ ρⱼ (aⱼ − bⱼ)²

The waves w are the first few cosines over a column's range. Each part is a matrix product, so there are no tables of
distances and no exponentials. The joint part is the rational quadratic, a mixture of smooth kernels of every width.

Models of formats 1 and 2 have a second, narrow surface, local / (1 + 100 · r² / 2), and one more hyperparameter for it.
It is still predicted with, but never trained: it puts a spike on every run.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Floats, Indices

AMPLITUDES = ("joint", "additive", "linear", "quadratic", "roughness", "noise", "borrowed")
WIDTH = 3.2  # of a column's tested range: evenly spread values then have a variance near 1

_LOCAL_ROUGHNESS = 100.0
_WAVES = 3
_PERIOD = 1.5 * WIDTH
_SPECTRUM = (1 + (1.5 * np.pi * np.arange(1, _WAVES + 1) / _PERIOD) ** 2 / 3) ** -3
_HEIGHTS = np.sqrt(2 * _SPECTRUM / _SPECTRUM.sum())


def waves(x: Floats, centre: Floats) -> Floats:
    """(b, n, waves × c), for columns whose tested range is centred on `centre`."""
    first = np.cos(np.pi * ((x - centre) / _PERIOD + 0.5))
    cosines = [first, 2 * first**2 - 1]
    while len(cosines) < _WAVES:
        cosines.append(2 * first * cosines[-1] - cosines[-2])
    return np.concatenate([height * cosine for height, cosine in zip(_HEIGHTS, cosines, strict=True)], axis=2)


@dataclass(frozen=True)
class Basis:
    """Training points with what the kernel needs of them, whatever the hyperparameters."""

    x: Floats
    centre: Floats
    waves: Floats
    wave_means: Floats
    spread: Floats  # (b, 1, 1) total variance of the columns
    factors: Indices  # (c,) the factor of each column

    @classmethod
    def of(cls, x: Floats, factors: Indices) -> "Basis":
        centre = (x.min(axis=1, keepdims=True) + x.max(axis=1, keepdims=True)) / 2
        raw = waves(x, centre)
        means = raw.mean(axis=1, keepdims=True)
        spread = np.maximum((x**2).sum(axis=(1, 2), keepdims=True) / x.shape[1], 1)
        return cls(x, centre, raw - means, means, spread, factors)

    def moved_to(self, x: Floats) -> "Basis":
        """Other points under the same covariance function."""
        return replace(self, x=x, waves=waves(x, self.centre) - self.wave_means)


class Parts(NamedTuple):
    total: Floats  # (b, m, n) covariance, without noise
    joint: Floats  # before its amplitude
    dot: Floats  # L


class Kernel:
    """The covariance with the basis points, at fixed hyperparameters."""

    def __init__(self, basis: Basis, theta: Floats) -> None:
        self.basis = basis
        values = np.exp(theta)
        relevance = values[:, None, basis.factors]
        self.relevance = relevance / (relevance.mean(axis=2, keepdims=True) * basis.spread)  # (b, 1, c)
        amplitudes = values[:, basis.factors[-1] + 1 : -2].T[:, :, None, None]
        self.joint, self.additive, self.linear, self.quadratic, self.roughness, *stored_local = amplitudes
        self.local = stored_local[0] if stored_local else np.zeros_like(self.joint)
        self._surfaces = [(self.joint, self.roughness), *((local, _LOCAL_ROUGHNESS) for local in stored_local)]
        self.wave_weights = self.additive * np.tile(self.relevance, _WAVES)
        self._scaled = (basis.x * self.relevance).mT
        self._scaled_waves = (basis.waves * self.wave_weights).mT
        self._norms = self.norms(basis.x)

    def norms(self, x: Floats) -> Floats:
        return x**2 @ self.relevance.mT

    def own(self) -> Parts:
        return self._between(self.basis.x, self.basis.waves, self._norms)

    def cross(self, x: Floats, some: slice = slice(None)) -> tuple[Floats, Floats]:
        """The covariance of new points with `some` of the basis (b, m, n), and their own variance (b, m)."""
        curves, norms = waves(x, self.basis.centre) - self.basis.wave_means, self.norms(x)
        variance = (
            1
            + self.joint
            + self.local
            + (self.linear + self.quadratic * norms) * norms
            + curves**2 @ self.wave_weights.mT
        )
        return self._between(x, curves, norms, some).total, variance[:, :, 0]

    def summed(self, x: Floats, weights: Floats, some: slice) -> Floats:
        """`cross(x, some)[0] @ weights`, without forming it. The trend and the waves are summed over the basis
        first. Each surface is then one product and one division, a member at a time so that it stays in the cache.
        """
        curves, norms, scaled = self.basis.moved_to(x).waves, self.norms(x), self._scaled[:, :, some]
        total = weights.sum(axis=1, keepdims=True) + curves @ (self._scaled_waves[:, :, some] @ weights)
        total += self.linear * x @ (scaled @ weights)
        total += self.quadratic * (x @ (scaled * weights.mT @ scaled.mT) * x).sum(axis=2, keepdims=True)
        far = np.concatenate([-scaled, self._norms[:, some].mT / 2, np.ones_like(weights.mT)], axis=1)
        for amplitude, roughness in self._surfaces:
            near = np.concatenate([x, np.ones_like(norms), norms / 2 + 1 / roughness], axis=2)
            for member, own in enumerate(amplitude / roughness * weights):
                distances = near[member] @ far[member]
                total[member] += np.reciprocal(distances, out=distances) @ own
        return total

    def _between(self, x: Floats, curves: Floats, norms: Floats, some: slice = slice(None)) -> Parts:
        dot = x @ self._scaled[:, :, some]
        half = norms / 2 - dot  # r² / 2
        half += self._norms[:, some].mT / 2
        joint = half + 1 / self.roughness
        np.divide(1 / self.roughness, joint, out=joint)
        total = self.quadratic * dot
        total += self.linear
        total *= dot
        total += curves @ self._scaled_waves[:, :, some]
        total += self.joint * joint
        for amplitude, roughness in self._surfaces[1:]:
            total += amplitude / (1 + roughness * half)
        total += 1
        return Parts(total, joint, dot)

    def gradient(self, parts: Parts, slope: Floats) -> Floats:
        """Σ slope ∘ ∂K/∂theta for all but the two noise terms, where `slope` (b, n, n) is symmetric."""
        x, curves, (_, joint, dot) = self.basis.x, self.basis.waves, parts
        on_joint, on_dot = slope * joint * self.joint, slope * dot
        by_joint = on_joint.sum(axis=(1, 2))
        on_distance = on_joint * joint
        by_roughness = on_distance.sum(axis=(1, 2)) - by_joint
        on_distance *= self.roughness
        by_distance = (x * (on_distance @ x - on_distance.sum(axis=2, keepdims=True) * x)).sum(axis=1, keepdims=True)
        by_distance *= self.relevance
        by_waves = (curves * (slope @ curves)).sum(axis=1, keepdims=True) * self.wave_weights
        by_waves = by_waves.reshape(len(x), _WAVES, -1).sum(axis=1, keepdims=True)
        by_linear = (x * (slope @ x)).sum(axis=1, keepdims=True) * self.linear * self.relevance
        by_quadratic = (x * (on_dot @ x)).sum(axis=1, keepdims=True) * self.quadratic * self.relevance
        columns = by_distance + by_waves + by_linear + 2 * by_quadratic
        columns -= columns.sum(axis=2, keepdims=True) * self.relevance / self.relevance.sum(axis=2, keepdims=True)
        factors = np.add.reduceat(columns[:, 0], np.flatnonzero(np.diff(self.basis.factors, prepend=-1)), axis=1)
        others = [part.sum(axis=(1, 2)) for part in (by_waves, by_linear, by_quadratic)]
        return np.column_stack([factors, by_joint, *others, by_roughness])
