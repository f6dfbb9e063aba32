"""Recognising the runs that a model learned from, so that they are not used to confirm it.

A model file keeps a hash of each run for this purpose.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint._numerics.validation.folds import number_distinct_rows
from setpoint.spec.space import Space

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
"""2⁶⁴ divided by the golden ratio, which mixes bits well. Model files hold the hashes, so the hash cannot change."""


def _no_hashes() -> Indices:
    return np.arange(0, dtype=np.uint64)


@dataclass(frozen=True)
class Fingerprints:
    """Fingerprints of the runs that a model learned from.

    Attributes:
        results: For each response, a hash of each result together with the values of the factors that were set.
        failures: A hash of each setting that failed.
    """

    results: dict[str, Indices] = field(default_factory=dict)
    failures: Indices = field(default_factory=_no_hashes)

    @classmethod
    def of(cls, space: Space, x: Matrix, y: Mapping[str, Vector], failed: Matrix) -> "Fingerprints":
        """Take the fingerprints of the runs at `x` with the results `y`, and of the settings that `failed`."""
        results = {name: _hashes(space, x, values)[~np.isnan(values)] for name, values in y.items()}
        return cls(results, _hashes(space, failed, np.zeros(len(failed))))

    def recognise(self, space: Space, x: Matrix, y: Mapping[str, Vector], failed: Mask) -> Mask:
        """Return which of the runs at `x`, with the results `y`, the model has seen. `failed` marks the failed ones.

        If all matches are at one setting, they are taken for new repeats that happened to read the same, and no run
        counts as seen.
        """
        # A run is seen if it has at least one result, and each of its results is one that the model learned.
        is_seen = np.sum([~np.isnan(values) for values in y.values()], axis=0) > 0
        for name, values in y.items():
            is_seen &= np.isnan(values) | _matched(_hashes(space, x, values), self.results.get(name, _no_hashes()))
        seen_settings = number_distinct_rows(x[is_seen][:, space.where("set")])
        if len(np.unique(seen_settings)) < 2:
            return np.zeros(len(x), dtype=bool)
        is_seen[failed] = _matched(_hashes(space, x[failed], np.zeros(failed.sum())), self.failures)
        return is_seen


def _hashes(space: Space, x: Matrix, y: Vector) -> Indices:
    """Return a 64-bit hash of each run's settable factors and its result."""
    values = np.column_stack([x[:, space.where("set")], y])
    values = np.where(np.isnan(values), np.inf, values + 0.0)  # one pattern of bits for every NaN, and for -0 and 0
    hashes = np.zeros(len(x), dtype=np.uint64)
    # Each shift folds high bits into low ones, which multiplying alone would never affect.
    for bits in values.T.copy().view(np.uint64):
        hashes = (hashes ^ (hashes >> 29) ^ bits ^ (bits >> 32)) * _MULTIPLIER
    return hashes


def _matched(hashes: Indices, seen: Indices) -> Mask:
    """Return which hashes were seen. One that was seen k times matches only its first k occurrences."""
    order = np.argsort(hashes, kind="stable")
    sorted_positions = np.argsort(order)
    first_equal_positions = np.searchsorted(hashes[order], hashes)
    earlier_occurrences = sorted_positions - first_equal_positions
    seen = np.sort(seen)
    times_seen = np.searchsorted(seen, hashes, "right") - np.searchsorted(seen, hashes)
    return earlier_occurrences < times_seen
