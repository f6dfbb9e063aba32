"""Trained Gaussian processes (GPs), and their predictions.

With K the covariance of the training points including their noise, W its whitener (see `algebra`), α = K⁻¹y, and k a
new point's covariance with the training points:

    mean = kᵀα        variance = k(x, x) − |Wk|²
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Floats, Indices
from setpoint._numerics.gp.algebra import diagonal, whitener
from setpoint._numerics.gp.hyperparameters import Hyperparameters
from setpoint._numerics.gp.kernel import Basis, Kernel
from setpoint._numerics.memory import keep_freed_memory

_CELLS = 50_000
"""How many covariances are worked on at once, so that they stay in the processor's cache."""

_FEWEST_ROWS = 128
"""The fewest new points that are worked on at once, however many training points there are."""

_MOST_CELLS = 50_000_000
"""No fit has a stack of covariances this large, so a file that asks for one was altered."""

_MOST_FOR_VARIANCE = 256
"""How many of the training points count towards the variance, which costs their number squared at each new point."""


class Moments(NamedTuple):
    """The mean and the variance of a prediction at each point."""

    mean: Floats
    variance: Floats


class Posterior(NamedTuple):
    """The noiseless function at m new points.

    Attributes:
        mean: (b, m) kᵀα.
        variance: (b, m) k(x, x) − |Wk|², which rounding can take just below zero.
        whitened: (b, m, n) Wk. Two points' posterior covariance is their prior one less the product of these.
    """

    mean: Floats
    variance: Floats
    whitened: Floats


class _Solution(NamedTuple):
    """What every prediction reuses: the kernel, W (b, n, n) and α (b, n, 1)."""

    kernel: Kernel
    whitener: Floats
    alpha: Floats


@dataclass(frozen=True)
class GaussianProcesses:
    """A stack of Gaussian processes, as a model file holds them. K is factorised at the first prediction.

    Attributes:
        x: (b, n, c) The training points.
        y: (b, n) Their responses.
        noise: (b, n) The variance of each observation.
        factors: (c,) The factor of each column.
        theta: The logarithms of the hyperparameters.
    """

    x: Floats
    y: Floats
    noise: Floats
    factors: Indices
    theta: Floats

    def __post_init__(self) -> None:
        if self.x.shape[0] * self.x.shape[1] ** 2 > _MOST_CELLS:
            raise ValueError("too many points for exact processes")

    @cached_property
    def hyperparameters(self) -> Hyperparameters:
        """The values of `theta`, by name."""
        return Hyperparameters.from_theta(self.theta, self.factors)

    @property
    def local_variance(self) -> Floats | float:
        """The variance of the kernel's narrow surface (b, 1). It is 0 except in models of formats 1 and 2."""
        local = self.hyperparameters.local
        return 0.0 if local is None else local

    @property
    def basis(self) -> Basis:
        """The training points, as the kernel has prepared them."""
        return self._solution.kernel.basis

    def predict(self, x: Floats) -> Moments:
        """Return the mean and the variance of the noiseless function, each (b, m)."""
        mean = np.empty(x.shape[:2])
        variance = np.empty(x.shape[:2])
        chunk = max(_FEWEST_ROWS, _CELLS // self.y.size)
        for start in range(0, x.shape[1], chunk):
            rows = slice(start, start + chunk)
            posterior = self.posterior(x[:, rows])
            mean[:, rows] = posterior.mean
            variance[:, rows] = posterior.variance
        return Moments(mean, variance.clip(0))

    def posterior(self, x: Floats) -> Posterior:
        """Return the posterior at new points, all at once.

        All training points count towards the mean, but only the first `_MOST_FOR_VARIANCE` towards the variance.
        W is triangular, so its top left corner is the whitener of those points alone.
        """
        solution = self._solution
        first = slice(_MOST_FOR_VARIANCE)
        rest = slice(_MOST_FOR_VARIANCE, None)
        prior = solution.kernel.cross(x, first)
        mean = prior.covariance @ solution.alpha[:, first]
        whitened = prior.covariance @ solution.whitener[:, first, first].mT
        if solution.alpha[:, rest].size:
            mean += solution.kernel.cross_times(x, solution.alpha[:, rest], rest)
        variance = prior.variance - np.einsum("bmn,bmn->bm", whitened, whitened)
        return Posterior(mean[:, :, 0], variance, whitened)

    def left_out(self) -> Moments:
        """Predict each training point as if it were left out: yᵢ − αᵢ / K⁻¹ᵢᵢ, at fixed hyperparameters."""
        solution = self._solution
        noisy_variance = 1 / np.einsum("bkn,bkn->bn", solution.whitener, solution.whitener)
        mean = self.y - solution.alpha[:, :, 0] * noisy_variance
        return Moments(mean, (noisy_variance - self.noise).clip(0))

    @cached_property
    def _solution(self) -> _Solution:
        keep_freed_memory()
        x = np.ascontiguousarray(self.x)  # so that sums round as they will when the model is loaded from a file
        kernel = Kernel(Basis.of(x, self.factors), self.theta)
        covariance = kernel.own().total
        diagonal(covariance)[:] += self.noise
        white = whitener(covariance)
        return _Solution(kernel, white, white.mT @ (white @ self.y[:, :, None]))
