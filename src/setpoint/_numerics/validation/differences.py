"""Whether one model's held-out errors are smaller than another's by more than chance.

    losses, gains   (models, units)   a unit is independent of the others, such as a setting or a lot

A gain is the reference's loss less the model's. If neither were better, each unit's gain would be as likely with the
opposite sign. So t = Σ gain / √(Σ gain²) is compared with its values when the signs are flipped at random.
"""

from typing import Literal, NamedTuple

import numpy as np

from setpoint._numerics.arrays import TINY, Matrix, Vector

SIGNIFICANCE = 0.05
"""The p-value below which a difference or an effect counts as real."""

Standing = Literal["better", "within noise", "worse", ""]
"""How a model compares with a reference. The reference's own standing is empty."""

_FLIPS = 2000
"""The number of random choices of signs."""

_MOST_UNITS = 2000
"""More units than this are added up in blocks of neighbours, which bounds the cost."""

_ROUNDING = 1e-9
"""Taken off the observed statistic, so that a flip that ties with it counts, whatever the rounding."""


class PValues(NamedTuple):
    """For each model, the chance of so large a gain if there were none: taken alone, and as the best of them all."""

    alone: Vector
    among_all: Vector


def sign_flip_test(gains: Matrix, rng: np.random.Generator) -> PValues:
    """Return the p-values of each row's mean gain.

    A unit's sign is flipped in every row at once, so `among_all` allows for the number of rows and for their being
    alike (the max-T test of Westfall and Young).
    """
    units = gains.shape[1]
    pooled = np.add.reduceat(gains, np.arange(0, units, units // _MOST_UNITS + 1), axis=1)
    scaled = pooled / np.abs(pooled).max(axis=1, keepdims=True).clip(TINY)  # so that no square overflows
    scaled /= np.linalg.norm(scaled, axis=1, keepdims=True).clip(TINY)
    observed = scaled.sum(axis=1, keepdims=True) - _ROUNDING
    flipped = scaled @ rng.choice([-1.0, 1.0], (scaled.shape[1], _FLIPS))

    def p_values(by_chance: Matrix) -> Vector:
        return (1 + (by_chance >= observed).sum(axis=1)) / (1 + _FLIPS)

    return PValues(alone=p_values(flipped), among_all=p_values(flipped.max(axis=0)))


def standings(losses: Matrix, reference: int, rng: np.random.Generator) -> list[Standing]:
    """Return each row's standing against the reference row.

    Among many models some lead by luck, so being better allows for their number.
    """
    gains = losses[reference] - losses
    is_better = sign_flip_test(gains, rng).among_all < SIGNIFICANCE
    is_worse = sign_flip_test(-gains, rng).alone < SIGNIFICANCE

    def standing(row: int) -> Standing:
        if row == reference:
            return ""
        if is_better[row]:
            return "better"
        return "worse" if is_worse[row] else "within noise"

    return [standing(row) for row in range(len(losses))]
