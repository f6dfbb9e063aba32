"""Splitting runs so that a held-out run shares neither its setting nor its group with any training run.

settings   (runs,)          a number for each run's setting
groups     (runs,) or None  a number for each run's group, such as its lot
times      (runs,) or None  when each run of a production log was made

A unit is what is held out whole: a group if there are groups, and otherwise a setting.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector

_MOST_SETTINGS_SINGLY = 60
"""Up to this many settings are left out one at a time."""

_MOST_GROUPS_SINGLY = 20
"""Up to this many groups are left out one at a time."""

_MOST_POINTS_OF_SMALL_FIT = 250
"""A fit to more distinct rows of inputs than this is costly, and gets fewer folds."""

_PERIODS = 6
"""The number of periods into which a log is cut by default."""

_LEAST_KEPT = 0.75
"""The share of a fold's training runs that should remain when those at a held-out setting are dropped."""

_SETTING_FOLDS = 5
"""Where less than `_LEAST_KEPT` would remain, the held-out runs are split by setting into this many parts."""

_SMALL_FIT_FOLDS = 10
"""The number of folds for a small fit that has too many settings or groups to leave out singly."""

_LARGE_FIT_FOLDS = 5
"""The number of folds for a costly fit."""


class Fold(NamedTuple):
    """The positions of the runs to learn from, and of those to hold out."""

    train: Indices
    test: Indices


class FoldPlan(NamedTuple):
    """The folds of a validation, and the words for how they were made, such as "leaving one setting out"."""

    folds: list[Fold]
    method: str


def number_distinct_rows(rows: Matrix) -> Indices:
    """Return a number for each row, which equal rows share. An empty cell equals an empty cell.

    The numbers count from 0 in sorted order, so they do not depend on the order of the rows.
    """
    if not rows.size:
        return np.zeros(len(rows), dtype=np.intp)
    rows = np.where(np.isnan(rows), np.inf, rows)
    order = np.lexsort(rows.T[::-1])
    sorted_rows = rows[order]
    differs_from_previous = (sorted_rows[1:] != sorted_rows[:-1]).any(axis=1)
    numbers = np.empty(len(rows), dtype=np.intp)
    numbers[order] = np.concatenate([[0], differs_from_previous.cumsum()])
    return numbers


def plan_folds(
    settings: Indices,
    groups: Indices | None,
    times: Vector | None,
    points: int,
    rng: np.random.Generator,
    folds: int | None = None,
) -> FoldPlan:
    """Split the runs forward in time for a log, by group where there are groups, and otherwise by setting.

    Unless the number of `folds` is stated it follows from `points`, the distinct rows of inputs that a fit works on.
    """
    if times is not None:
        splits = list(_forward_in_time(times, periods=folds + 1 if folds else _PERIODS))
        method = "predicting each period from the earlier ones"
    else:
        units = settings if groups is None else groups
        noun = "setting" if groups is None else "group"
        most_singly = _MOST_SETTINGS_SINGLY if groups is None else _MOST_GROUPS_SINGLY
        unit_count = len(np.unique(units))
        fold_count = min(folds or few_folds(points), unit_count)
        if not folds and unit_count <= most_singly and points <= _MOST_POINTS_OF_SMALL_FIT:
            fold_count = unit_count
        splits = [(~test, test) for test in _random_parts(units, fold_count, rng)]
        method = f"leaving one {noun} out" if fold_count == unit_count else f"{fold_count} folds of whole {noun}s"
    purged: list[Fold] = []
    for train, test in splits:
        purged += _purged_folds(train, test, settings, groups, rng)
    return FoldPlan([fold for fold in purged if len(fold.train) and len(fold.test)], method)


def single_split(
    settings: Indices, groups: Indices | None, times: Vector | None, share: float, rng: np.random.Generator
) -> Mask:
    """Return the runs to hold out: the latest of a log, and otherwise a random `share` of the groups or settings."""
    if times is not None:
        return times >= np.nanquantile(times, 1 - share, method="higher")
    distinct, unit_of_run = np.unique(settings if groups is None else groups, return_inverse=True)
    held_out_count = max(round(share * len(distinct)), 1)
    return rng.permutation(len(distinct))[unit_of_run] < held_out_count


def apart_from(test: Mask, settings: Indices, groups: Indices | None) -> Mask:
    """Return the runs that share neither setting nor group with a held-out one."""
    is_apart = ~_shares_unit(test, settings)
    if groups is not None:
        is_apart &= ~_shares_unit(test, groups)
    return is_apart


def few_folds(points: int) -> int:
    """Return the number of folds to use where leaving one out would cost too much."""
    return _SMALL_FIT_FOLDS if points <= _MOST_POINTS_OF_SMALL_FIT else _LARGE_FIT_FOLDS


def _shares_unit(test: Mask, units: Indices) -> Mask:
    """Return which runs are in the same unit as some held-out run."""
    return np.isin(units, units[test])


def _random_parts(units: Indices, count: int, rng: np.random.Generator) -> list[Mask]:
    """Deal the distinct units evenly into at most `count` parts, and return the runs of each part."""
    distinct, unit_of_run = np.unique(units, return_inverse=True)
    part_of_run = rng.permutation(len(distinct))[unit_of_run] % count
    return [part_of_run == part for part in range(min(count, len(distinct)))]


def _forward_in_time(times: Vector, periods: int) -> Iterator[tuple[Mask, Mask]]:
    """Yield the runs before each period but the first, and the runs in it.

    Runs with one time stamp stay together, and undated runs are left out.
    """
    ordered = np.sort(times[~np.isnan(times)])
    starts = np.unique(ordered[len(ordered) * np.arange(1, periods) // periods])
    for start, stop in zip(starts, [*starts[1:], np.inf], strict=True):
        yield times < start, (times >= start) & (times < stop)


def _purged_folds(
    train: Mask, test: Mask, settings: Indices, groups: Indices | None, rng: np.random.Generator
) -> Iterator[Fold]:
    """Drop the training runs that share a setting or group with a held-out run.

    Where every group or period repeats the same settings few would be left, so the held-out runs are split first.
    """
    if groups is not None:
        train = train & ~_shares_unit(test, groups)
    tests = [test]
    remaining = train & ~_shares_unit(test, settings)
    if remaining.sum() < _LEAST_KEPT * train.sum():
        tests = [test & part for part in _random_parts(settings, _SETTING_FOLDS, rng)]
    for part in tests:
        yield Fold(np.flatnonzero(train & ~_shares_unit(part, settings)), np.flatnonzero(part))
