"""The Pareto front of rows of losses, and picking points that differ."""

import numpy as np

from setpoint._numerics.arrays import TINY, Mask, Matrix, Vector

_OTHER_GOALS_WEIGHT = 0.2
"""The weight added for every goal in a sum that favours one, so that the sum's best row lies on the front."""


def nondominated(losses: Matrix) -> Mask:
    """Return which rows are on the Pareto front: no other row is as good in every column and better in one."""
    import moocore

    if losses.shape[1] == 1 or not len(losses):
        return losses[:, 0] == losses[:, 0].min(initial=np.inf)
    keep = _sieved(losses)
    keep[keep] = moocore.is_nondominated(losses[keep], keep_weakly=True)
    return keep


def _sieved(losses: Matrix) -> Mask:
    """Drop most dominated rows cheaply: the best row by a weighted sum is on the front, and dominates many others."""
    columns = np.ascontiguousarray(losses.T)
    alive = np.arange(len(losses))
    spread = np.ptp(columns, axis=1).clip(TINY)
    for weights in [np.ones(len(columns)), *(np.eye(len(columns)) + _OTHER_GOALS_WEIGHT)]:
        leader = columns[:, [np.argmin(weights / spread @ columns)]]
        survives = (columns < leader).any(axis=0) | (columns == leader).all(axis=0)
        columns = columns[:, survives]
        alive = alive[survives]
    keep = np.zeros(len(losses), dtype=bool)
    keep[alive] = True
    return keep


def thin_front(losses: Matrix, slack: Vector) -> list[int]:
    """Return the first row, then each earliest one that beats all those taken by more than `slack` in some column."""
    remaining = np.arange(len(losses))
    taken = []
    while len(remaining):
        row = int(remaining[0])
        taken.append(row)
        remaining = remaining[(losses[remaining] < losses[row] - slack).any(axis=1)]
    return taken


def spread_out(points: Matrix, categorical: Mask, count: int, distance: float) -> list[int]:
    """Return up to `count` rows: the first, then each earliest that is `distance` from all those taken in some column.

    In a categorical column, any other level is far enough.
    """
    is_far_enough = np.ones(len(points), dtype=bool)
    taken: list[int] = []
    while is_far_enough.any() and len(taken) < count:
        taken.append(int(is_far_enough.argmax()))
        gaps = np.abs(points - points[taken[-1]])
        is_far_enough &= np.where(categorical, gaps > 0, gaps >= distance).any(axis=1)
    return taken
