"""The neighbourhood of failed runs: every setting nearer to one of them than to any finished run."""

import numpy as np

from setpoint.arrays import Mask, Matrix
from setpoint.spec import Space

_OTHER_LEVEL = 10.0  # distance to another level of a category, where a numeric factor's range is 1


class Failures:
    def __init__(self, space: Space, others: Matrix, failed: Matrix) -> None:
        from scipy.spatial import KDTree

        self._space = space
        self._columns = space.where("set")
        runs = space.to_scale(np.vstack([others, failed]))[:, self._columns]
        self._middle, span = np.nanmedian(runs, axis=0), np.nanmax(runs, axis=0) - np.nanmin(runs, axis=0)
        self._scale = np.where(space.categorical[self._columns], _OTHER_LEVEL, 1 / np.where(span > 0, span, 1))
        self._finished, self._failed = KDTree(self._placed(others)), KDTree(self._placed(failed))

    @classmethod
    def of(cls, space: Space, others: Matrix, failed: Matrix) -> "Failures | None":
        return cls(space, others, failed) if len(failed) and len(others) and space.where("set") else None

    def _placed(self, settings: Matrix) -> Matrix:
        return np.nan_to_num(self._space.to_scale(settings)[:, self._columns] - self._middle) * self._scale

    def near(self, settings: Matrix) -> Mask:
        placed = self._placed(settings)
        return np.asarray(self._failed.query(placed)[0] < self._finished.query(placed)[0] - 1e-9)
