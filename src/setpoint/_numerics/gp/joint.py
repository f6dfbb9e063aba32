"""The joint posterior of a GP at some anchor points and at any one further point.

    f(x) = mean + loadings · z + own_sd · ε

Anchors are fixed points at which f is drawn first. The standard normals z decide f at the anchors, and the standard
normal ε adds what they leave open at the further point. Keeping z fixed therefore gives draws that agree with one
another from one call to the next.
"""

from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Floats
from setpoint._numerics.gp.algebra import diagonal, whitener
from setpoint._numerics.gp.kernel import Kernel
from setpoint._numerics.gp.process import GaussianProcesses

_JITTER = 1e-6
"""The variance added at each anchor, since two anchors may be the same point."""


class Conditional(NamedTuple):
    """The posterior at m points, split into what the anchors decide and what they leave open.

    Attributes:
        mean: (b, m) The posterior mean.
        loadings: (b, m, anchors) How each of the anchors' normals moves each point.
        own_sd: (b, m) The standard deviation that is left once the anchors are known.
    """

    mean: Floats
    loadings: Floats
    own_sd: Floats


class AnchoredPosterior:
    """Trained GPs, together with the anchors (b, anchors, c) to which other points are tied."""

    def __init__(self, processes: GaussianProcesses, anchors: Floats) -> None:
        self._processes = processes
        self._kernel = Kernel(processes.basis.moved_to(anchors), processes.theta)
        self._whitened = processes.posterior(anchors).whitened
        covariance = self._kernel.own().total - self._whitened @ self._whitened.mT
        diagonal(covariance)[:] += _JITTER
        self._whitener = whitener(covariance)

    def at(self, x: Floats) -> Conditional:
        """Return the terms of the module's equation at each point."""
        posterior = self._processes.posterior(x)
        with_anchors = self._kernel.cross(x).covariance - posterior.whitened @ self._whitened.mT
        loadings = with_anchors @ self._whitener.mT
        own_variance = posterior.variance - np.einsum("bma,bma->bm", loadings, loadings)
        return Conditional(posterior.mean, loadings, np.sqrt(own_variance.clip(0)))
