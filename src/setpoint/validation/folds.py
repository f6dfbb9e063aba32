"""Splitting runs so that a held-out run shares neither its setting nor its group with any training run."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from setpoint.arrays import Indices, Mask, Matrix, Vector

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
    settings: Indices, groups: Indices | None, times: Vector | None, points: int, rng: np.random.Generator
) -> Plan:
    """Forward in time for a log, by group where one is declared, and otherwise by setting.

    `points` counts the distinct rows of inputs, which decide what a fit costs.
    """
    count = 10 if points <= _LARGE else 5
    if times is not None:
        blocks, method = list(_forward(times)), "predicting each period from the earlier ones"
    elif groups is not None:
        size, singly = len(np.unique(groups)), _MOST_GROUPS_SINGLY if points <= _LARGE else count
        blocks = [(~test, test) for test in _deal(groups, size if size <= singly else count, rng)]
        method = "leaving one group out" if size <= singly else f"{count} folds of whole groups"
    else:
        size, singly = len(np.unique(settings)), _MOST_SETTINGS_SINGLY if points <= _LARGE else count
        blocks = [(~test, test) for test in _deal(settings, size if size <= singly else count, rng)]
        method = "leaving one setting out" if size <= singly else f"{count} folds of whole settings"
    folds = [fold for train, test in blocks for fold in _purge(train, test, settings, groups, rng)]
    return Plan([fold for fold in folds if len(fold.train) and len(fold.test)], method)


def _deal(labels: Indices, count: int, rng: np.random.Generator) -> list[Mask]:
    distinct, inverse = np.unique(labels, return_inverse=True)
    hands = rng.permutation(len(distinct))[inverse] % count
    return [hands == hand for hand in range(min(count, len(distinct)))]


def _forward(times: Vector) -> Iterator[tuple[Mask, Mask]]:
    """The first period only trains. Runs with one time stamp stay together; undated runs are left out."""
    ordered = np.sort(times[~np.isnan(times)])
    cuts = np.unique(ordered[len(ordered) * np.arange(1, _PERIODS) // _PERIODS])
    for start, stop in zip(cuts, [*cuts[1:], np.inf], strict=True):
        yield times < start, (times >= start) & (times < stop)


def _purge(
    train: Mask, test: Mask, settings: Indices, groups: Indices | None, rng: np.random.Generator
) -> Iterator[Fold]:
    """Drop training runs that share a setting or group with the test.

    Where every group or period repeats the same settings that would drop most, so the test is split by setting first.
    """

    def apart(test: Mask) -> Mask:
        return train & ~np.isin(settings, settings[test])

    if groups is not None:
        train = train & ~np.isin(groups, groups[test])
    parts = [test]
    if apart(test).sum() < 0.75 * train.sum():
        parts = [test & hand for hand in _deal(settings, _SETTING_FOLDS, rng)]
    for part in parts:
        yield Fold(np.flatnonzero(apart(part)), np.flatnonzero(part))
