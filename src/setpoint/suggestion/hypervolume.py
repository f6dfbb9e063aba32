"""Expected improvement of a set of uncertain points, by Monte Carlo, for any number of goals.

The volume that a set dominates above the origin is an average over directions w of maxₚ minᵢ (pᵢ / wᵢ)ᵍ, times a
constant. So each draw gets a few directions of its own, and along each the improvement is that of a single goal. With
one goal this is noisy expected improvement, and with more the noisy expected hypervolume improvement.

    utilities   (goals, points, draws), larger being better and 0 the reference
"""

import math
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Floats, Matrix, Vector

_BELOW = 1e-3  # the worth of nearing the reference from below, which leads a search there
_AUGMENTED = 0.05


@dataclass(frozen=True)
class Scalarisation:
    gains: Floats  # (goals, directions, draws): 1 / w
    power: int
    constant: float
    augmented: float = 0.0

    @classmethod
    def hypervolume(cls, reach: Vector, draws: int, directions: int, rng: np.random.Generator) -> "Scalarisation":
        """`reach` is how far each goal's utility may go. It only spreads the directions well."""
        from scipy.special import ndtri

        goals = len(reach)
        if goals == 1:
            return cls(np.ones((1, 1, draws), dtype=np.float32), 1, 1.0)
        slices = np.arange(directions)[:, None] + rng.random((goals, directions, draws))
        shares = rng.permuted(slices / directions, axis=1).clip(1e-6, 1 - 1e-6)
        w = (
            np.array([np.cos(np.pi / 2 * shares[0]), np.sin(np.pi / 2 * shares[0])])
            if goals == 2
            else ndtri(0.5 + shares / 2)
        )
        ball = math.pi ** (goals / 2) / math.gamma(goals / 2 + 1) / 2**goals
        gains = np.linalg.norm(w, axis=0) / w / reach[:, None, None]
        return cls(gains.astype(np.float32), goals, ball * float(reach.prod()))

    @classmethod
    def chebyshev(cls, weights: Vector, draws: int) -> "Scalarisation":
        """The least weighted utility, and a little of their sum: one direction for every draw."""
        gains = np.broadcast_to((weights.min() / weights)[:, None, None], (len(weights), 1, draws))
        return cls(gains.astype(np.float32), 1, 1.0, _AUGMENTED)

    def __call__(self, utilities: Floats) -> Floats:
        """The worth of each point (points, directions, draws)."""
        utilities = utilities.astype(np.float32)[:, :, None]
        worth = utilities[0] * self.gains[0]
        for utility, gain in zip(utilities[1:], self.gains[1:], strict=True):
            np.minimum(worth, utility * gain, out=worth)
        if self.power > 1:
            return np.maximum(worth, 0) ** self.power + np.float32(_BELOW) * np.minimum(worth, 0).clip(-1e3)
        return worth + np.float32(self.augmented) * utilities.sum(axis=0) if self.augmented else worth

    def improvement(self, utilities: Floats, best: Matrix) -> tuple[Matrix, Vector]:
        """For each point, what it adds to `best` in each draw, and how near it comes to adding anything."""
        excess = self(utilities) - best
        return self.constant * np.maximum(excess, 0).mean(axis=1), excess.max(axis=(1, 2))
