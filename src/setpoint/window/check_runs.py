"""What to do inside a process window: the best setting in it, and the runs that would check its corners."""

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint.objectives.objective import Objective
from setpoint.search.climbing import climb
from setpoint.spec.space import Space
from setpoint.window.ranges import Ranges

# This many random settings of the window are tried, most of them at corners and on edges.
_TRIED = 512
# At most this many check runs are advised.
_MOST_CHECKS = 4
# A run has checked a corner if it is within this share of each factor's range from it.
_COVERED = 0.1
# Any two check runs differ in at least this share of the factors.
_UNLIKE = 1 / 3


def best_within(objective: Objective, ranges: Ranges, rng: np.random.Generator) -> Vector:
    """Return the setting inside the window that serves the goals best."""
    space = objective.model.space
    columns = space.movable
    if not columns:
        return ranges.centre
    first, last = space.positions(np.vstack([ranges.low, ranges.high]))[:, columns]

    def settings_at(steps: Indices | Matrix) -> Matrix:
        positions = (first + steps).astype(np.int64)
        values = [space.axes[column].values(along) for column, along in zip(columns, positions.T, strict=True)]
        return space.with_values(ranges.centre, columns, np.column_stack(values))

    def losses_and_shortfalls(steps: Matrix) -> tuple[Matrix, Vector]:
        settings = settings_at(steps)
        return -objective(settings).merit[:, None], objective.near_failure(settings).astype(float)

    # Half of the shares fall outside 0 to 1, and are clipped onto an end of the range.
    shares = rng.uniform(-0.5, 1.5, (_TRIED, len(columns))).clip(0, 1)
    tried = np.rint(shares * (last - first))
    losses, shortfalls = losses_and_shortfalls(tried)
    start = tried[np.lexsort((losses[:, 0], shortfalls))[0]].astype(np.int64)
    top = climb(losses_and_shortfalls, (last - first + 1).tolist(), start, rng)
    return settings_at(top[None])[0]


def unchecked_corners(objective: Objective, runs: Matrix, ranges: Ranges, rng: np.random.Generator) -> Matrix:
    """Return a few corners of the window that no run has checked, the least assured first.

    The models take the process to be smooth between the runs. If it has a cliff instead, a corner meets it first.
    """
    space = objective.model.space
    columns = space.movable
    if not columns:
        return runs[:0]
    has_width = (ranges.low < ranges.high)[columns]
    coin_tosses = rng.random((_TRIED, len(columns))) < 0.5
    is_high = np.unique(coin_tosses & has_width, axis=0)
    corners = space.with_values(ranges.centre, columns, np.where(is_high, ranges.high[columns], ranges.low[columns]))

    is_unchecked = ~_has_run_nearby(space, corners, runs)
    corners = corners[is_unchecked]
    is_high = is_high[is_unchecked]
    if not len(corners):
        return corners
    order = np.argsort(objective.log_chance(corners, objective.drift), kind="stable")
    return corners[order[_most_unlike(is_high[order])]]


def _has_run_nearby(space: Space, corners: Matrix, runs: Matrix) -> Mask:
    from scipy.spatial import KDTree

    def coordinates(settings: Matrix) -> Matrix:
        shares = np.where(space.categorical, settings, space.in_ranges(settings))
        return np.nan_to_num(shares[:, space.where("set", "given")], nan=1e9)  # an empty cell is near to nothing

    distances, _ = KDTree(coordinates(runs)).query(coordinates(corners), p=np.inf)
    return np.asarray(distances <= _COVERED)


def _most_unlike(is_high: Mask) -> list[int]:
    """Return the first corner, then each earliest one that differs from those taken in a third of the factors."""
    is_eligible = np.ones(len(is_high), dtype=bool)
    taken: list[int] = []
    while is_eligible.any() and len(taken) < _MOST_CHECKS:
        corner = int(is_eligible.argmax())
        taken.append(corner)
        is_eligible &= (is_high != is_high[corner]).mean(axis=1) >= _UNLIKE
    return taken
