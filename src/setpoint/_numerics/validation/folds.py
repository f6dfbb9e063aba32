"""Splitting runs so that a held-out run shares neither its setting nor its group with any training run."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector

_MOST_SETTINGS_SINGLY = 60
_MOST_GROUPS_SINGLY = 20
_LARGE = 250  # points
_PERIODS = 6
_SETTING_FOLDS = 5


class Fold(NamedTuple):
    train: Indices
    test: Indices


class Plan(NamedTuple):
    folds: list[Fold]
    method: str


def identify(rows: Matrix) -> Indices:
    """A number for each distinct row, in sorted order, so that it does not depend on the order of the rows."""
    if not rows.size:
        return np.zeros(len(rows), dtype=np.intp)
    rows = np.where(np.isnan(rows), np.inf, rows)
    order = np.lexsort(rows.T[::-1])
    numbers = np.empty(len(rows), dtype=np.intp)
    numbers[order] = np.concatenate([[0], (rows[order][1:] != rows[order][:-1]).any(axis=1).cumsum()])
    return numbers


def plan_folds(
    settings: Indices,
    groups: Indices | None,
    times: Vector | None,
    points: int,
    rng: np.random.Generator,
    folds: int | None = None,
) -> Plan:
    """Forward in time for a log, by group where one is declared, and otherwise by setting.

    Unless the number of `folds` is stated it follows from `points`, the distinct rows of inputs that a fit works on.
    """
    count = folds or few_folds(points)
    if times is not None:
        blocks = list(_forward(times, folds + 1 if folds else _PERIODS))
        method = "predicting each period from the earlier ones"
    else:
        labels, noun, singly = settings, "setting", _MOST_SETTINGS_SINGLY
        if groups is not None:
            labels, noun, singly = groups, "group", _MOST_GROUPS_SINGLY
        size = len(np.unique(labels))
        count = size if size <= singly and points <= _LARGE and not folds else min(count, size)
        blocks = [(~test, test) for test in _deal(labels, count, rng)]
        method = f"leaving one {noun} out" if count == size else f"{count} folds of whole {noun}s"
    found = [fold for train, test in blocks for fold in _purge(train, test, settings, groups, rng)]
    return Plan([fold for fold in found if len(fold.train) and len(fold.test)], method)


def single_split(
    settings: Indices, groups: Indices | None, times: Vector | None, share: float, rng: np.random.Generator
) -> Mask:
    """The runs to hold out: the latest of a log, and otherwise a random `share` of the groups or settings."""
    if times is not None:
        return times >= np.nanquantile(times, 1 - share, method="higher")
    distinct, inverse = np.unique(settings if groups is None else groups, return_inverse=True)
    return rng.permutation(len(distinct))[inverse] < max(round(share * len(distinct)), 1)


def apart_from(test: Mask, settings: Indices, groups: Indices | None) -> Mask:
    """The runs that share neither setting nor group with a held-out one."""
    return ~np.any([np.isin(labels, labels[test]) for labels in (settings, groups) if labels is not None], axis=0)


def few_folds(points: int) -> int:
    """The number of folds where leaving one out would cost too much."""
    return 10 if points <= _LARGE else 5


def _deal(labels: Indices, count: int, rng: np.random.Generator) -> list[Mask]:
    distinct, inverse = np.unique(labels, return_inverse=True)
    hands = rng.permutation(len(distinct))[inverse] % count
    return [hands == hand for hand in range(min(count, len(distinct)))]


def _forward(times: Vector, periods: int) -> Iterator[tuple[Mask, Mask]]:
    """The first period only trains. Runs with one time stamp stay together; undated runs are left out."""
    ordered = np.sort(times[~np.isnan(times)])
    cuts = np.unique(ordered[len(ordered) * np.arange(1, periods) // periods])
    for start, stop in zip(cuts, [*cuts[1:], np.inf], strict=True):
        yield times < start, (times >= start) & (times < stop)


def _purge(
    train: Mask, test: Mask, settings: Indices, groups: Indices | None, rng: np.random.Generator
) -> Iterator[Fold]:
    """Drop training runs that share a setting or group with the test.

    Where every group or period repeats the same settings that would drop most, so the test is split by setting first.
    """
    if groups is not None:
        train = train & apart_from(test, groups, None)
    parts = [test]
    if (train & apart_from(test, settings, None)).sum() < 0.75 * train.sum():
        parts = [test & hand for hand in _deal(settings, _SETTING_FOLDS, rng)]
    for part in parts:
        yield Fold(np.flatnonzero(train & apart_from(part, settings, None)), np.flatnonzero(part))
