"""The neighbourhood of runs that went wrong."""

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint.spec.space import Space

# Two labels of a category are at least this far apart, where a numeric factor's tested range is 1.
_OTHER_LEVEL = 10.0
# The most distances that are held in memory at once.
_CELLS_AT_ONCE = 1_000_000
# Distances that differ by less than this are equal, so a setting exactly halfway is not near a failure.
_TIE = 1e-9
# This keeps the vote of a run finite at the run's own setting.
_LEAST_SQUARED_DISTANCE = 1e-18


class Failures:
    """The settings that lie nearer to a run that went wrong than to the other runs.

    Distance is Euclidean, with each numeric factor scaled to its tested range.

    Args:
        space: The factors.
        columns: The factors that count toward a distance.
        others: The settings of the runs that did not go wrong.
        failed: The settings of the runs that did. They are kept as `runs`.
    """

    def __init__(self, space: Space, columns: list[int], others: Matrix, failed: Matrix) -> None:
        from scipy.spatial import KDTree

        self.runs = failed
        self._space = space
        self._columns = columns
        runs = space.to_scale(np.vstack([others, failed]))[:, self._columns]
        self._middle = np.nanmedian(runs, axis=0)  # where an empty cell is placed
        span = np.nanmax(runs, axis=0) - np.nanmin(runs, axis=0)
        self._scale = np.where(space.categorical[self._columns], _OTHER_LEVEL, 1 / np.where(span > 0, span, 1))
        self._others = KDTree(np.unique(self._coordinates(others), axis=0))
        self._failed = KDTree(np.unique(self._coordinates(failed), axis=0))

    @classmethod
    def of(cls, space: Space, others: Matrix, failed: Matrix, *, given_too: bool = False) -> "Failures | None":
        """Return the failed runs' neighbourhood, measured over the set factors and, with `given_too`, the given ones.

        It is None if no run failed, if every run did, or if no factor can be set.
        """
        if not (len(failed) and len(others) and space.where("set")):
            return None
        columns = space.where("set", "given") if given_too else space.where("set")
        return cls(space, columns, others, failed)

    def _coordinates(self, settings: Matrix) -> Matrix:
        return np.nan_to_num(self._space.to_scale(settings)[:, self._columns] - self._middle) * self._scale

    def near(self, settings: Matrix, margin: float = 1.0) -> Mask:
        """Return whether each setting is less than `margin` times as far from a failed run as from any other."""
        points = self._coordinates(settings)
        to_failed, _ = self._failed.query(points)
        to_other, _ = self._others.query(points)
        return np.asarray(to_failed < margin * to_other - _TIE)

    def chance(self, settings: Matrix) -> Vector:
        """Return the chance that each setting fails in the same way: 1 at a failed run, and 0 at any other run.

        Nothing shows where between a good and a failed run the trouble starts, so runs vote by inverse distance.
        """
        points = self._coordinates(settings)
        votes_for_failure = _votes(points, self._failed.data)
        votes_for_success = _votes(points, self._others.data)
        return votes_for_failure / (votes_for_failure + votes_for_success)


def _votes(points: Matrix, runs: Matrix) -> Vector:
    """Return, for each point, the sum of the runs' distances to the power −4."""
    from scipy.spatial.distance import cdist

    chunks = np.array_split(points, len(points) * len(runs) // _CELLS_AT_ONCE + 1)
    votes = []
    for chunk in chunks:
        squared_distances = cdist(chunk, runs, "sqeuclidean") + _LEAST_SQUARED_DISTANCE
        votes.append(np.sum(1 / np.square(squared_distances), axis=1))
    return np.concatenate(votes)
