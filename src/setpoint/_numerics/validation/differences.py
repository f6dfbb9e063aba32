"""Whether one model's held-out errors are smaller than another's by more than chance."""

from typing import Literal

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector

SIGNIFICANCE = 0.05

Standing = Literal["better", "within noise", "worse", ""]

_FLIPS = 2000
_MOST_UNITS = 2000


def chances(gains: Matrix, rng: np.random.Generator) -> tuple[Vector, Vector]:
    """For each row of gains, the chance of a mean gain that large if there were none: alone, and as the best of all.

    A column is an independent unit, such as a setting. Its sign is flipped at random, in every row at once, so the
    second chance allows for the many rows and for their being alike (the max-T test of Westfall and Young).
    """
    pooled = np.add.reduceat(gains, np.arange(0, gains.shape[1], gains.shape[1] // _MOST_UNITS + 1), axis=1)
    scaled = pooled / np.abs(pooled).max(axis=1, keepdims=True).clip(1e-300)
    scaled /= np.linalg.norm(scaled, axis=1, keepdims=True).clip(1e-300)
    observed = scaled.sum(axis=1, keepdims=True) - 1e-9
    flipped = scaled @ rng.choice([-1.0, 1.0], (scaled.shape[1], _FLIPS))
    alone, among_all = ((1 + (f >= observed).sum(axis=1)) / (1 + _FLIPS) for f in (flipped, flipped.max(axis=0)))
    return alone, among_all


def standings(losses: Matrix, reference: int, rng: np.random.Generator) -> list[Standing]:
    """Of each row against the reference. Among many some lead by luck, so being better allows for their number."""
    gains = losses[reference] - losses
    better, worse = chances(gains, rng)[1] < SIGNIFICANCE, chances(-gains, rng)[0] < SIGNIFICANCE
    return [
        "" if i == reference else "better" if better[i] else "worse" if worse[i] else "within noise"
        for i in range(len(losses))
    ]
