"""Expected improvement of a set of uncertain points, by Monte Carlo, for any number of goals.

The volume that a set dominates above the origin is an average over directions w of maxₚ minᵢ (pᵢ / wᵢ)ᵍ, times a
constant. Here p is a point of the set, i is a goal, and g is the number of goals.

So each draw gets a few directions of its own, and along each the improvement is that of a single goal. With
one goal this is noisy expected improvement, and with more the noisy expected hypervolume improvement.

    utilities   (goals, points, draws), larger being better and 0 the reference
    worth       (points, directions, draws), minᵢ (pᵢ / wᵢ)ᵍ
    best        (directions, draws), the largest worth of the points so far
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from setpoint._numerics.arrays import Floats, Matrix, Vector

# Below the reference a point has no volume. Its worth there has this slope, which leads a search to the reference.
_BELOW_REFERENCE = 1e-3
# The weight of the sum of the utilities in a Chebyshev scalarisation.
_AUGMENTATION = 0.05
# The slope of `_BELOW_REFERENCE` ends this far below the reference.
_FURTHEST_BELOW = 1e3
# Random shares stay this far from 0 and 1, so that no component of a direction is zero or infinite.
_LEAST_SHARE = 1e-6


class Improvement(NamedTuple):
    """What each point would add to the best so far.

    Attributes:
        gains: The gain, as (points, draws).
        nearness: Each point's largest excess over the best, which is negative if it never adds anything.
    """

    gains: Matrix
    nearness: Vector


@dataclass(frozen=True)
class Scalarisation:
    """A way to turn several utilities into one worth along each of some directions.

    Attributes:
        scales: 1 / w, as (goals, directions, draws).
        power: The exponent g.
        constant: What turns an average worth into a volume.
        augmentation: How much of the sum of the utilities is added to the worth.
    """

    scales: Floats
    power: int
    constant: float
    augmentation: float = 0.0

    @classmethod
    def hypervolume(cls, reach: Vector, draws: int, directions: int, rng: np.random.Generator) -> Self:
        """Return the scalarisation whose average is the dominated volume.

        `reach` is how far each goal's utility may go. It only spreads the directions well.
        """
        from scipy.special import ndtri

        goals = len(reach)
        if goals == 1:
            return cls(np.ones((1, 1, draws), dtype=np.float32), power=1, constant=1.0)

        # A Latin hypercube for each draw, mapped onto the positive part of a sphere.
        strata = np.arange(directions)[:, None] + rng.random((goals, directions, draws))
        shares = rng.permuted(strata / directions, axis=1).clip(_LEAST_SHARE, 1 - _LEAST_SHARE)
        if goals == 2:
            angles = np.pi / 2 * shares[0]
            w = np.array([np.cos(angles), np.sin(angles)])
        else:
            w = ndtri(0.5 + shares / 2)
        scales = np.linalg.norm(w, axis=0) / w / reach[:, None, None]
        positive_part_of_ball = math.pi ** (goals / 2) / math.gamma(goals / 2 + 1) / 2**goals
        return cls(scales.astype(np.float32), power=goals, constant=positive_part_of_ball * float(reach.prod()))

    @classmethod
    def chebyshev(cls, weights: Vector, draws: int) -> Self:
        """Return the least weighted utility plus a little of their sum, with one direction for every draw."""
        scales = np.broadcast_to((weights.min() / weights)[:, None, None], (len(weights), 1, draws))
        return cls(scales.astype(np.float32), power=1, constant=1.0, augmentation=_AUGMENTATION)

    def __call__(self, utilities: Floats) -> Floats:
        """Return the worth of each point, as (points, directions, draws)."""
        utilities = utilities.astype(np.float32)[:, :, None]
        worth = utilities[0] * self.scales[0]
        for utility, scale in zip(utilities[1:], self.scales[1:], strict=True):
            np.minimum(worth, utility * scale, out=worth)
        if self.power > 1:
            below = np.float32(_BELOW_REFERENCE) * np.minimum(worth, 0).clip(-_FURTHEST_BELOW)
            return np.maximum(worth, 0) ** self.power + below
        if self.augmentation:
            return worth + np.float32(self.augmentation) * utilities.sum(axis=0)
        return worth

    def improvement(self, utilities: Floats, best: Matrix) -> Improvement:
        """Return what each point adds to `best` in each draw, and how near it comes to adding anything."""
        excess = self(utilities) - best
        return Improvement(gains=self.constant * np.maximum(excess, 0).mean(axis=1), nearness=excess.max(axis=(1, 2)))
