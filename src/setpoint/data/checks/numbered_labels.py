"""Whole numbers that are labels, such as suppliers 1 to 5, and not quantities.

The column is fitted both as a quantity and as labels. A quantity moves a response along a curve with one turn at most.
If the levels explain far more than such a curve does, and their effects zigzag by more than chance would make them,
they are labels. A step or a sharp peak is no parabola either, but it does not zigzag.
"""

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint._numerics.terms.rough_fit import RoughFit, additive_terms, indicators

_FEWEST_LEVELS = 4
"""A parabola passes through any three levels, so with fewer than four the two fits do not differ."""

_MOST_LEVELS = 20
"""More different numbers than this are taken for a quantity."""

_SIGNIFICANCE = 0.002
"""The p-value below which labels explain more than a curve does."""

_MOST_RESIDUAL_SHARE = 0.4
"""Numbers far apart, such as machines 104, 217 and 355, need more proof.

Read as labels, they must leave at most this share of the residual sum of squares that a curve leaves.
"""

_ZIGZAG = 0.2
"""The effects zigzag if they have both a dip and a peak that are deeper than this share of their range."""

_ZIGZAG_SIGNIFICANCE = 0.05
"""The p-value below which the effects follow neither a single hill nor a single valley."""


def may_be_labels(values: Vector) -> bool:
    """Return whether these are a few whole numbers that recur, and are not round as the levels of a dial are."""
    filled = values[~np.isnan(values)]
    levels = np.unique(filled)
    if not _FEWEST_LEVELS <= len(levels) <= min(_MOST_LEVELS, len(filled) / 2):
        return False
    steps = np.diff(levels)
    is_dial = not (levels % 5).any() or (steps[0] > 1 and np.ptp(steps) == 0)
    return levels[0] >= 0 and not (levels % 1).any() and not is_dial


def acts_as_labels(x: Matrix, categorical: Mask, column: int, y: Vector) -> bool:
    """Return whether the response zigzags over a factor's levels, beyond chance and beyond the other factors.

    Args:
        x: The factors, as `rough_inputs` gives them.
        categorical: For each factor, whether it is a category.
        column: The position in `x` of the factor to judge.
        y: The response, NaN where it was not measured.
    """
    rows = ~np.isnan(y + x[:, column])
    x, y = x[rows], y[rows]
    if not may_be_labels(x[:, column]) or np.ptp(y) == 0:
        return False

    # Labels must fit clearly better than a curve does.
    others = additive_terms(np.delete(x, column, axis=1), np.delete(categorical, column))
    levels = indicators(x[:, column])
    as_number = RoughFit.of(np.hstack([others, additive_terms(x[:, [column]], np.zeros(1, dtype=bool))]), y)
    as_labels = RoughFit.of(np.hstack([others, levels]), y)
    if as_labels.p_against(as_number) > _SIGNIFICANCE:
        return False
    numbers = np.unique(x[:, column])
    is_numbering = np.ptp(numbers) < 2 * len(numbers)
    if not is_numbering and as_labels.sum_of_squares > _MOST_RESIDUAL_SHARE * as_number.sum_of_squares:
        return False

    # The effects of the levels must turn at least twice.
    effects = as_labels.coefficients[-levels.shape[1] :]
    if min(_depth_of_dip(effects), _depth_of_dip(-effects)) <= _ZIGZAG * float(np.ptp(effects)):
        return False

    # Labels must also fit better than the best single hill (sign 1) and the best single valley (sign -1).
    for sign in (1, -1):
        hill = _nearest_hill(sign * effects, levels.sum(axis=0))
        with_one_turn = RoughFit.of(np.hstack([others, levels @ indicators(hill)]), y)
        if as_labels.p_against(with_one_turn) > _ZIGZAG_SIGNIFICANCE:
            return False
    return True


def _nearest_hill(effects: Vector, counts: Vector) -> Vector:
    """Return the closest values that first rise and then fall. Neighbours that break that order share one value."""
    from scipy.optimize import isotonic_regression

    hills = []
    for top in range(1, len(effects)):
        rising = isotonic_regression(effects[:top], weights=counts[:top])
        falling = isotonic_regression(effects[top:], weights=counts[top:], increasing=False)
        hills.append(np.concatenate([rising.x, falling.x]))
    return min(hills, key=lambda hill: float(counts @ (hill - effects) ** 2))


def _depth_of_dip(effects: Vector) -> float:
    """Return how far any level lies below higher ones on both sides of it. A single hill has no dip."""
    highest_before = np.maximum.accumulate(effects)
    highest_after = np.maximum.accumulate(effects[::-1])[::-1]
    return float((np.minimum(highest_before, highest_after) - effects).max())
