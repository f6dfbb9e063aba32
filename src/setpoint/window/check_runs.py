"""What to do inside a process window: the best setting in it, and the runs that would check its corners."""

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint.objectives.objective import Objective
from setpoint.search.climbing import climb
from setpoint.window.ranges import Ranges

_TRIED = 512  # places, most of them at corners and on edges
_MOST_CHECKS = 4
_COVERED = 0.1  # of each factor's range: a run this near to a corner has checked it


def best_within(judge: Objective, ranges: Ranges, rng: np.random.Generator) -> Vector:
    """Return the setting inside the window that serves the goals best."""
    space, free = judge.model.space, judge.model.space.sliding
    if not free:
        return ranges.centre
    first, last = space.positions(np.vstack([ranges.low, ranges.high]))[:, free]

    def settings_at(steps: Indices | Matrix) -> Matrix:
        positions = (first + steps).astype(np.int64)
        values = [space.axes[j].values(column) for j, column in zip(free, positions.T, strict=True)]
        return space.with_values(ranges.centre, free, np.column_stack(values))

    def objective(steps: Matrix) -> tuple[Matrix, Vector]:
        settings = settings_at(steps)
        return -judge(settings).merit[:, None], 1.0 * judge.near_failure(settings)

    tried = np.rint(rng.uniform(-0.5, 1.5, (_TRIED, len(free))).clip(0, 1) * (last - first))
    losses, shortfalls = objective(tried)
    start = tried[np.lexsort((losses[:, 0], shortfalls))[0]].astype(np.int64)
    return settings_at(climb(objective, (last - first + 1).tolist(), start, rng)[None])[0]


def check_runs(judge: Objective, runs: Matrix, ranges: Ranges, rng: np.random.Generator) -> Matrix:
    """Return a few corners of the window that no run has checked, the least assured first.

    The models take the process to be smooth between the runs. If it has a cliff instead, a corner meets it first.
    """
    space, free = judge.model.space, judge.model.space.sliding
    if not free:
        return runs[:0]
    has_width = (ranges.low < ranges.high)[free]
    is_high = np.unique((rng.random((_TRIED, len(free))) < 0.5) & has_width, axis=0)
    corners = space.with_values(ranges.centre, free, np.where(is_high, ranges.high[free], ranges.low[free]))
    is_unchecked = ~_has_run_nearby(judge, corners, runs)
    corners, is_high = corners[is_unchecked], is_high[is_unchecked]
    if not len(corners):
        return corners
    order = np.argsort(judge.log_chance(corners, judge.drift), kind="stable")
    return corners[order[_most_unlike(is_high[order])]]


def _has_run_nearby(judge: Objective, corners: Matrix, runs: Matrix) -> Mask:
    from scipy.spatial import KDTree

    space = judge.model.space
    columns = space.where("set", "given")

    def placed(settings: Matrix) -> Matrix:
        return np.nan_to_num(np.where(space.categorical, settings, space.in_ranges(settings))[:, columns], nan=1e9)

    return np.asarray(KDTree(placed(runs)).query(placed(corners), p=np.inf)[0] <= _COVERED)


def _most_unlike(is_high: Mask) -> list[int]:
    """Return the first corner, then each earliest one that differs from those taken in a third of the factors."""
    is_open = np.ones(len(is_high), dtype=bool)
    taken: list[int] = []
    while is_open.any() and len(taken) < _MOST_CHECKS:
        taken.append(int(is_open.argmax()))
        is_open &= (is_high != is_high[taken[-1]]).mean(axis=1) >= 1 / 3
    return taken
