"""Widening a model's own intervals until they hold its held-out runs.

A run's miss is its held-out error as a share of its interval's half-width: 1 lies on the edge. Intervals are only ever
widened, since a few lucky runs are no reason for confidence:

    widening = max(1, the ⌊0.95 n⌋-th smallest of the n misses)

`misses`, `errors` and `settings` each have one entry for each held-out run. Repeats share a number in `settings`.
"""

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Vector
from setpoint.errors import SpecError

LEVEL = 0.95
"""The probability that an interval holds a new run.

It is both the level that reports show by default, and the level at which intervals are calibrated. Many texts spell it
out as "95%", so they would have to change with it.
"""

_SMALL_SAMPLE = 3.0
"""A variance from n settings is multiplied by 1 + `_SMALL_SAMPLE` / n, much as Student's t widens an interval."""

_ROUNDING = 1e-9
"""Added before rounding down, so that a product that should be whole does not fall just short."""


def check_level(level: float, name: str = "level") -> None:
    """Refuse a level, or another probability of this name, that does not lie between 0 and 1."""
    if not 0 < level < 1:
        raise SpecError(f"{name} is {level:g}, but must lie between 0 and 1, such as 0.95.")


def _rank(size: Indices) -> Indices:
    """Return the position, among this many sorted misses, of the one that the interval must reach."""
    return np.maximum(np.floor(LEVEL * size + _ROUNDING).astype(int) - 1, 0)


def widening(misses: Vector) -> float:
    """Return the factor, 1 or more, by which intervals must grow to hold the share `LEVEL` of these runs."""
    position = _rank(np.array(len(misses)))
    return max(1.0, float(np.sort(misses)[position]))


def covered(misses: Vector, settings: Indices) -> Mask:
    """Return whether each run lies inside an interval that was widened without it or any repeat of it.

    A run is inside if its miss is at most 1, or at most the miss that sets the widening among the other settings.
    Counting the smaller misses at those settings decides that, without working out a widening for each run.
    """
    _, setting, repeats = np.unique(settings, return_inverse=True, return_counts=True)
    smaller = np.searchsorted(np.sort(misses), misses)
    # Sorted by setting and then by miss, a run's place within its setting counts the smaller misses there.
    keys = setting * len(misses) + smaller
    setting_starts = repeats.cumsum() - repeats
    smaller_at_own_setting = np.searchsorted(np.sort(keys), keys) - setting_starts[setting]
    runs_elsewhere = len(misses) - repeats[setting]
    is_reached = (runs_elsewhere > 0) & (smaller - smaller_at_own_setting <= _rank(runs_elsewhere))
    return (misses <= 1) | is_reached


def _worst_setting_once(misses: Vector, settings: Indices) -> Mask:
    """Return which runs count: all except the worst miss's repeats that also lie outside their intervals."""
    worst = misses.argmax()
    return (settings != settings[worst]) | (np.arange(len(misses)) == worst) | (misses <= 1)


def widening_for_repeats(misses: Vector, settings: Indices) -> float:
    """Return the widening, with the worst setting counted once.

    `widening` lets the worst miss lie outside. If that odd setting was repeated, its repeats miss too, and they must
    not widen the intervals everywhere else.
    """
    return widening(misses[_worst_setting_once(misses, settings)])


def covered_for_repeats(misses: Vector, settings: Indices) -> Mask:
    """Return whether each run lies inside an interval from `widening_for_repeats` of the other settings."""
    counted = _worst_setting_once(misses, settings)
    inside = misses <= 1
    inside[counted] = covered(misses[counted], settings[counted])
    is_worst = settings == settings[misses.argmax()]
    if not is_worst.all():
        inside[is_worst] = misses[is_worst] <= widening_for_repeats(misses[~is_worst], settings[~is_worst])
    return inside


def variance_from_errors(errors: Vector, settings: Indices) -> tuple[float, Vector]:
    """Estimate the variance of one new run from held-out errors, for a model that gives no variance of its own.

    Returns:
        That variance; and the same for each of the runs, from the errors at the other settings only.
    """
    _, setting, repeats = np.unique(settings, return_inverse=True, return_counts=True)
    sums_of_squares = np.bincount(setting, errors**2) * (1 + _SMALL_SAMPLE / len(repeats))
    total = sums_of_squares.sum()
    without_own_setting = (total - sums_of_squares).clip(0) / np.maximum(len(errors) - repeats, 1)
    return float(total / len(errors)), without_own_setting[setting]
