"""Trained processes, and their predictions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from setpoint._numerics.arrays import Floats, Indices
from setpoint._numerics.gp.algebra import diagonal, whitener
from setpoint._numerics.gp.kernel import Basis, Kernel

_CELLS = 50_000  # of the covariances worked on at once, so that they stay in the processor's cache
_MOST_CELLS = 50_000_000
_FEWEST_ROWS = 128
_MOST_FOR_VARIANCE = 256


@dataclass(frozen=True)
class Processes:
    x: Floats
    y: Floats
    noise: Floats  # (b, n) variance of each observation
    factors: Indices
    theta: Floats

    def __post_init__(self) -> None:
        if self.x.shape[0] * self.x.shape[1] ** 2 > _MOST_CELLS:  # no fit is this large, so the file was altered
            raise ValueError("too many points for exact processes")

    @cached_property
    def _solved(self) -> tuple[Kernel, Floats, Floats]:
        kernel = Kernel(Basis.of(np.ascontiguousarray(self.x), self.factors), self.theta)  # rounds as when loaded
        covariance = kernel.own().total
        diagonal(covariance)[:] += self.noise
        white = whitener(covariance)
        return kernel, white, white.mT @ (white @ self.y[:, :, None])

    @property
    def local(self) -> Floats:
        """The variance of the kernel's local part (b, 1), which only stored models of formats 1 and 2 have."""
        return self._solved[0].local[:, 0]

    @property
    def basis(self) -> Basis:
        return self._solved[0].basis

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        """Mean and variance of the noiseless function, each (b, m)."""
        mean, variance = np.empty((2, *x.shape[:2]))
        size = max(_FEWEST_ROWS, _CELLS // self.y.size)
        for start in range(0, x.shape[1], size):
            rows = slice(start, start + size)
            mean[:, rows], variance[:, rows], _ = self.explained(x[:, rows])
        return mean, variance.clip(0)

    def explained(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        """The mean kᵀα, the variance k(x, x) − |Wk|², and Wk itself (b, m, n).

        The variance costs n² a point, so of many points only the first few count: the corner of W is their whitener.
        """
        kernel, white, alpha = self._solved
        first, rest = slice(_MOST_FOR_VARIANCE), slice(_MOST_FOR_VARIANCE, None)
        cross, own = kernel.cross(x, first)
        mean, whitened = cross @ alpha[:, first], cross @ white[:, first, first].mT
        if alpha[:, rest].size:
            mean += kernel.summed(x, alpha[:, rest], rest)
        return mean[:, :, 0], own - np.einsum("bmn,bmn->bm", whitened, whitened), whitened

    def left_out(self) -> tuple[Floats, Floats]:
        """The same for each training point as if it were left out: yᵢ − αᵢ / K⁻¹ᵢᵢ, at fixed hyperparameters."""
        _, white, alpha = self._solved
        variance = 1 / np.einsum("bkn,bkn->bn", white, white)
        return self.y - alpha[:, :, 0] * variance, (variance - self.noise).clip(0)
