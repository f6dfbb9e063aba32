"""The joint distribution of a process at some anchor points and at any one further point."""

import numpy as np

from setpoint._numerics.arrays import Floats
from setpoint._numerics.gp.algebra import diagonal, whitener
from setpoint._numerics.gp.kernel import Kernel
from setpoint._numerics.gp.process import Processes

_JITTER = 1e-6


class Anchored:
    """f(x) = mean + loadings · z + rest · ε, where the standard normals z decide f at the anchors, and ε is x's own."""

    def __init__(self, processes: Processes, anchors: Floats) -> None:
        self.processes = processes
        self.kernel = Kernel(processes.basis.moved_to(anchors), processes.theta)
        self.seen = processes.explained(anchors)[2]
        covariance = self.kernel.own().total - self.seen @ self.seen.mT
        diagonal(covariance)[:] += _JITTER
        self.white = whitener(covariance)

    def at(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        """The mean (b, m), the loadings (b, m, anchors) and the rest (b, m)."""
        mean, variance, seen = self.processes.explained(x)
        loadings = (self.kernel.cross(x)[0] - seen @ self.seen.mT) @ self.white.mT
        return mean, loadings, np.sqrt((variance - np.einsum("bma,bma->bm", loadings, loadings)).clip(0))
