"""The neighbourhood of runs that went wrong."""

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint.spec.space import Space

_OTHER_LEVEL = 10.0  # distance to another level of a category, where a numeric factor's range is 1
_CELLS_AT_ONCE = 1_000_000  # of a matrix of distances


class Failures:
    """Runs that went wrong, among runs that did not. Distances are in tested ranges, over some of the factors."""

    def __init__(self, space: Space, columns: list[int], others: Matrix, failed: Matrix) -> None:
        from scipy.spatial import KDTree

        self.runs = failed
        self._space = space
        self._columns = columns
        runs = space.to_scale(np.vstack([others, failed]))[:, self._columns]
        self._middle = np.nanmedian(runs, axis=0)  # where an empty cell is placed
        span = np.nanmax(runs, axis=0) - np.nanmin(runs, axis=0)
        self._scale = np.where(space.categorical[self._columns], _OTHER_LEVEL, 1 / np.where(span > 0, span, 1))
        self._others = KDTree(np.unique(self._placed(others), axis=0))
        self._failed = KDTree(np.unique(self._placed(failed), axis=0))

    @classmethod
    def of(cls, space: Space, others: Matrix, failed: Matrix, *, given_too: bool = False) -> "Failures | None":
        """Return the failed runs' neighbourhood, or None if there is none. With `given_too`, given factors count."""
        if not (len(failed) and len(others) and space.where("set")):
            return None
        return cls(space, space.where("set", "given") if given_too else space.where("set"), others, failed)

    def _placed(self, settings: Matrix) -> Matrix:
        return np.nan_to_num(self._space.to_scale(settings)[:, self._columns] - self._middle) * self._scale

    def near(self, settings: Matrix, margin: float = 1.0) -> Mask:
        """Return whether each setting is less than `margin` times as far from a failed run as from any other."""
        placed = self._placed(settings)
        to_failed, _ = self._failed.query(placed)
        to_other, _ = self._others.query(placed)
        return np.asarray(to_failed < margin * to_other - 1e-9)

    def chance(self, settings: Matrix) -> Vector:
        """Return the chance that each setting fails in the same way: 1 at a failed run, and 0 at any other.

        Nothing shows where between two such runs the trouble starts, so the runs vote by inverse distance.
        """
        placed = self._placed(settings)
        against = _votes(placed, self._failed.data)
        in_favour = _votes(placed, self._others.data)
        return against / (against + in_favour)


def _votes(points: Matrix, runs: Matrix) -> Vector:
    """Return, for each point, the sum of the runs' distances to the power −4."""
    from scipy.spatial.distance import cdist

    chunks = np.array_split(points, len(points) * len(runs) // _CELLS_AT_ONCE + 1)
    votes = []
    for chunk in chunks:
        squared_distances = cdist(chunk, runs, "sqeuclidean") + 1e-18
        votes.append(np.sum(1 / np.square(squared_distances), axis=1))
    return np.concatenate(votes)
