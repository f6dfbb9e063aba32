"""The most probable hyperparameters, by a few steps of Adam on analytic gradients.

    ln p(y | theta) = −(yᵀK⁻¹y + ln|K|) / 2 + constant
    ∂ ln p / ∂theta = Σ (ααᵀ − K⁻¹) ∘ ∂K/∂theta / 2          α = K⁻¹y

Each entry of theta has a normal prior. The steps are taken in z = (theta − prior mean) / prior sd, starting from 0.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Floats, Indices, Mask, Vector
from setpoint._numerics.gp.algebra import diagonal, whitener
from setpoint._numerics.gp.hyperparameters import Hyperparameters, in_theta_order, names_in_theta
from setpoint._numerics.gp.kernel import Basis, Kernel
from setpoint._numerics.memory import keep_freed_memory

_FIRST_STEP = 0.8
"""The size of the first step, in prior standard deviations."""

_STEP_DECAY = 0.8
"""The share by which the steps shrink from the first to the last."""

_BETA_1 = 0.6
"""Adam's β₁: how much of the running mean of the gradient is kept at each step."""

_BETA_2 = 0.9
"""Adam's β₂: how much of the running mean of the squared gradient is kept at each step."""

_EPSILON = 0.3
"""Adam's ε, made large: a gradient well below this is no reason to move."""


class Normal(NamedTuple):
    """A normal prior on the logarithm of one hyperparameter."""

    mean: float
    sd: float


class Prior(NamedTuple):
    """The prior on each of the `Hyperparameters`, for a response of variance 1.

    `noise` covers whatever is too rough for the kernel, as well as true noise.
    """

    relevance: Normal = Normal(0.0, 1.0)
    joint: Normal = Normal(-0.7, 1.5)
    additive: Normal = Normal(-1.5, 1.5)
    linear: Normal = Normal(-2.0, 2.0)
    quadratic: Normal = Normal(-5.0, 1.5)
    roughness: Normal = Normal(-0.3, 1.3)
    noise: Normal = Normal(-2.0, 1.6)
    borrowed: Normal = Normal(0.0, 0.4)


class Noise(NamedTuple):
    """The three parts of each observation's noise variance, each (b, n). `Observations` explains them."""

    known: Floats
    learned: Floats
    borrowed: Floats

    @property
    def total(self) -> Floats:
        """The variance of each observation."""
        return self.known + self.learned + self.borrowed


class Observations(NamedTuple):
    """Training points, with what is known of their noise. All but `x` are (b, n).

    Attributes:
        x: (b, n, c) The inputs.
        y: The responses.
        known: The part of each point's noise variance that is known, such as from its repeats.
        shape: The learned part of the noise variance is this times the hyperparameter `noise`.
        borrowed: A variance taken from the repeats at other points. The hyperparameter `borrowed` rescales it.
    """

    x: Floats
    y: Floats
    known: Floats
    shape: Floats
    borrowed: Floats

    @classmethod
    def stacked(cls, stacks: Sequence["Observations"]) -> "Observations":
        """Join stacks of one shape into one taller stack."""
        return cls(*(np.concatenate(arrays) for arrays in zip(*stacks, strict=True)))

    def of_processes(self, processes: Mask) -> "Observations":
        """Return the observations of some of the GPs."""
        return Observations(*(array[processes] for array in self))

    def at_points(self, points: Indices) -> "Observations":
        """Return some of the points, for every GP."""
        return Observations(*(array[:, points] for array in self))

    def noise(self, hyperparameters: Hyperparameters) -> Noise:
        """Return the noise variance that these hyperparameters imply."""
        return Noise(self.known, hyperparameters.noise * self.shape, hyperparameters.borrowed * self.borrowed)


class Optimum(NamedTuple):
    """Where training ended.

    Attributes:
        theta: The logarithms of the hyperparameters.
        log_posterior: (b,) The log posterior density there, up to a constant.
    """

    theta: Floats
    log_posterior: Vector


class LogLikelihood(NamedTuple):
    """ln p(y | theta) of each GP (b,), up to a constant, and its gradient, which has the shape of theta."""

    value: Vector
    gradient: Floats


def train(data: Observations, factors: Indices, priors: Sequence[Prior], steps: int) -> Optimum:
    """Climb the posterior density for this many steps. Each GP has its own prior."""
    keep_freed_memory()
    names = names_in_theta(factors)
    means_and_sds = {prior: np.array([getattr(prior, name) for name in names]) for prior in set(priors)}
    prior_mean, prior_sd = np.array([means_and_sds[prior] for prior in priors]).transpose(2, 0, 1)
    basis = Basis.of(data.x, factors)

    z = np.zeros(prior_mean.shape)
    mean_gradient = np.zeros(z.shape)
    mean_square = np.zeros(z.shape)
    for step in range(1, steps + 1):
        gradient = log_likelihood(basis, data, prior_mean + prior_sd * z).gradient * prior_sd - z
        mean_gradient += (1 - _BETA_1) * (gradient - mean_gradient)
        mean_square += (1 - _BETA_2) * (gradient**2 - mean_square)
        rate = _FIRST_STEP * (1 - _STEP_DECAY * (step - 1) / steps)
        root_mean_square = np.sqrt(mean_square / (1 - _BETA_2**step))
        z += rate * mean_gradient / (1 - _BETA_1**step) / (root_mean_square + _EPSILON)

    theta = prior_mean + prior_sd * z
    return Optimum(theta, log_likelihood(basis, data, theta).value - (z**2).sum(axis=1) / 2)


def log_likelihood(basis: Basis, data: Observations, theta: Floats) -> LogLikelihood:
    """Evaluate the module's two equations."""
    kernel = Kernel(basis, theta)
    covariance = kernel.own()
    noise = data.noise(kernel.hyperparameters)
    diagonal(covariance.total)[:] += noise.total
    white = whitener(covariance.total)
    whitened_y = white @ data.y[:, :, None]
    value = np.log(diagonal(white)).sum(axis=1) - (whitened_y**2).sum(axis=(1, 2)) / 2

    alpha = white.mT @ whitened_y
    slope = alpha * alpha.mT
    slope -= white.mT @ white
    gradient = kernel.gradient(covariance, slope)
    gradient["noise"] = (diagonal(slope) * noise.learned).sum(axis=1)
    gradient["borrowed"] = (diagonal(slope) * noise.borrowed).sum(axis=1)
    return LogLikelihood(value, in_theta_order(gradient) / 2)
