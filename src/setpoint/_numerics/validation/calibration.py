"""Widening a model's own intervals until they hold its held-out runs.

A run's miss is its held-out error as a share of its interval's half-width: 1 lies on the edge. Intervals are only ever
widened, since a few lucky runs are no reason for confidence.
"""

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Vector
from setpoint.errors import SpecError

LEVEL = 0.95

_SMALL_SAMPLE = 3.0  # a variance from n errors grows by this ÷ n, much as Student's t has it


def check_level(level: float, name: str = "level") -> None:
    if not 0 < level < 1:
        raise SpecError(f"{name} is {level:g}, but must lie between 0 and 1, such as 0.95.")


def _rank(size: Indices) -> Indices:
    """The position, among this many sorted misses, of the one that the interval must reach."""
    return np.maximum(np.floor(LEVEL * size + 1e-9).astype(int) - 1, 0)


def widening(misses: Vector) -> float:
    return max(1.0, float(np.sort(misses)[_rank(np.array(len(misses)))]))


def covered(misses: Vector, settings: Indices) -> Mask:
    """Whether each run lies inside an interval widened without it or any repeat of it."""
    _, setting, repeats = np.unique(settings, return_inverse=True, return_counts=True)
    smaller = np.searchsorted(np.sort(misses), misses)
    keys = setting * len(misses) + smaller
    own_smaller = np.searchsorted(np.sort(keys), keys) - (repeats.cumsum() - repeats)[setting]
    others = len(misses) - repeats[setting]
    return (misses <= 1) | ((others > 0) & (smaller - own_smaller <= _rank(others)))


def _worst_setting_once(misses: Vector, settings: Indices) -> Mask:
    """Return all runs but the further misses of the setting with the worst one."""
    worst = misses.argmax()
    return (settings != settings[worst]) | (np.arange(len(misses)) == worst) | (misses <= 1)


def widening_for_repeats(misses: Vector, settings: Indices) -> float:
    """Return the widening, with the worst setting counted once.

    The worst miss is always allowed. Repeating that one odd setting must not widen the intervals everywhere else.
    """
    return widening(misses[_worst_setting_once(misses, settings)])


def covered_for_repeats(misses: Vector, settings: Indices) -> Mask:
    """Return whether each run lies inside an interval from `widening_for_repeats` of the other settings."""
    counted, inside = _worst_setting_once(misses, settings), misses <= 1
    inside[counted] = covered(misses[counted], settings[counted])
    is_worst = settings == settings[misses.argmax()]
    if not is_worst.all():
        inside[is_worst] = misses[is_worst] <= widening_for_repeats(misses[~is_worst], settings[~is_worst])
    return inside


def scatter(errors: Vector, settings: Indices) -> tuple[float, Vector]:
    """The variance of one new run for a model that has no idea of its own, from its held-out errors.

    Also the same for each of those runs, from the errors at the other settings only.
    """
    _, setting, repeats = np.unique(settings, return_inverse=True, return_counts=True)
    squares = np.bincount(setting, errors**2) * (1 + _SMALL_SAMPLE / len(repeats))
    others = (squares.sum() - squares).clip(0) / np.maximum(len(errors) - repeats, 1)
    return float(squares.sum() / len(errors)), others[setting]
