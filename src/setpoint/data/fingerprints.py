"""Knowing a model's own runs again, without keeping their results."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint._numerics.validation.folds import identify
from setpoint.spec.space import Space


@dataclass(frozen=True)
class Seen:
    """A number for each result with its dial setting, and for each setting that failed."""

    results: dict[str, Indices] = field(default_factory=dict)
    failures: Indices = field(default_factory=lambda: np.arange(0, dtype=np.uint64))

    @classmethod
    def of(cls, space: Space, x: Matrix, y: Mapping[str, Vector], failed: Matrix) -> "Seen":
        results = {name: _numbers(space, x, values)[~np.isnan(values)] for name, values in y.items()}
        return cls(results, _numbers(space, failed, np.zeros(len(failed))))

    def rows(self, space: Space, x: Matrix, y: Mapping[str, Vector], failed: Mask) -> Mask:
        """Those that the model has seen. A match at only one setting is taken for a repeat that read the same."""
        known = np.sum([~np.isnan(values) for values in y.values()], axis=0) > 0
        for name, values in y.items():
            known &= np.isnan(values) | _among(_numbers(space, x, values), self.results.get(name, self.failures[:0]))
        if len(np.unique(identify(x[known][:, space.where("set")]))) < 2:
            return np.zeros(len(x), dtype=bool)
        known[failed] = _among(_numbers(space, x[failed], np.zeros(failed.sum())), self.failures)
        return known


def _numbers(space: Space, x: Matrix, y: Vector) -> Indices:
    values, total = np.column_stack([x[:, space.where("set")], y]), np.zeros(len(x), dtype=np.uint64)
    for column in np.where(np.isnan(values), np.inf, values + 0.0).T.copy().view(np.uint64):
        total = (total ^ (total >> 29) ^ column ^ (column >> 32)) * np.uint64(0x9E3779B97F4A7C15)
    return total


def _among(numbers: Indices, seen: Indices) -> Mask:
    """Each of the `seen` accounts for one of the numbers only."""
    order, seen = np.argsort(numbers, kind="stable"), np.sort(seen)
    earlier = np.argsort(order) - np.searchsorted(numbers[order], numbers)
    return earlier < np.searchsorted(seen, numbers, "right") - np.searchsorted(seen, numbers)
