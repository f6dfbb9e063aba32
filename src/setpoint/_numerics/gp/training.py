"""The most probable hyperparameters, by a few steps of Adam on analytic gradients."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Floats, Indices
from setpoint._numerics.gp.algebra import diagonal, whitener
from setpoint._numerics.gp.kernel import AMPLITUDES, Basis, Kernel

_RATE = 0.8  # in prior standard deviations
_MOMENTUM, _MEMORY = 0.6, 0.9
_FLAT = 0.3  # a gradient well below this is no reason to move


class Prior(NamedTuple):
    """Mean and standard deviation of each hyperparameter's logarithm, for a response of variance 1."""

    relevance: tuple[float, float] = (0.0, 1.0)
    joint: tuple[float, float] = (-0.7, 1.5)
    additive: tuple[float, float] = (-1.5, 1.5)
    linear: tuple[float, float] = (-2.0, 2.0)
    quadratic: tuple[float, float] = (-5.0, 1.5)
    roughness: tuple[float, float] = (-0.3, 1.3)
    noise: tuple[float, float] = (-2.0, 1.6)  # between settings: whatever is too rough for the kernel counts too
    borrowed: tuple[float, float] = (0.0, 0.4)


class Observations(NamedTuple):
    """A point's noise variance has a known part, a learned part of a given shape, and a part that is borrowed from
    other points and rescaled if it does not fit.
    """

    x: Floats
    y: Floats
    known: Floats
    shape: Floats
    borrowed: Floats

    def learned_noise(self, theta: Floats) -> tuple[Floats, Floats]:
        return np.exp(theta[:, -2:-1]) * self.shape, np.exp(theta[:, -1:]) * self.borrowed


def train(data: Observations, factors: Indices, priors: Sequence[Prior], steps: int) -> tuple[Floats, Floats]:
    """theta, and the log posterior density there (b,), up to a constant. Each process has its own prior."""
    names = ["relevance"] * (factors[-1] + 1) + list(AMPLITUDES)
    tables = {prior: np.array([getattr(prior, name) for name in names]) for prior in set(priors)}
    mean, sd = np.array([tables[prior] for prior in priors]).transpose(2, 0, 1)
    basis = Basis.of(data.x, factors)
    z, velocity, energy = np.zeros((3, *mean.shape))
    for step in range(1, steps + 1):
        gradient = log_likelihood(basis, data, mean + sd * z)[1] * sd - z
        velocity += (1 - _MOMENTUM) * (gradient - velocity)
        energy += (1 - _MEMORY) * (gradient**2 - energy)
        rate = _RATE * (1 - 0.8 * (step - 1) / steps)
        z += rate * velocity / (1 - _MOMENTUM**step) / (np.sqrt(energy / (1 - _MEMORY**step)) + _FLAT)
    return mean + sd * z, log_likelihood(basis, data, mean + sd * z)[0] - (z**2).sum(axis=1) / 2


def log_likelihood(basis: Basis, data: Observations, theta: Floats) -> tuple[Floats, Floats]:
    """−(yᵀK⁻¹y + ln|K|) / 2, and its gradient Σ (ααᵀ − K⁻¹) ∘ ∂K / 2, where α = K⁻¹y."""
    kernel = Kernel(basis, theta)
    parts, learned = kernel.own(), data.learned_noise(theta)
    diagonal(parts.total)[:] += data.known + learned[0] + learned[1]
    white = whitener(parts.total)
    whitened = white @ data.y[:, :, None]
    alpha = white.mT @ whitened
    slope = alpha * alpha.mT
    slope -= white.mT @ white
    value = np.log(diagonal(white)).sum(axis=1) - (whitened**2).sum(axis=(1, 2)) / 2
    by_noise = [(diagonal(slope) * part).sum(axis=1) for part in learned]
    return value, np.column_stack([kernel.gradient(parts, slope), *by_noise]) / 2
