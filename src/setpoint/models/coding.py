"""From factors to the columns that a Gaussian process sees. Everything here is learned from the training runs."""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Floats, Indices, Mask, Matrix, Vector, same_value
from setpoint._numerics.gp.kernel import WIDTH

_MOST_LEVELS = 64  # of a category; rarer ones share the code of an unseen level
_SWITCH = 2.2  # distance between the two levels of a factor, and between any two of a category
_REACH = 0.5  # of the tested range: how far beyond it a trend is followed before it levels off
_FARTHEST = 3.0  # tested ranges: how far beyond them any trend is followed


@dataclass(frozen=True)
class Coding:
    """Numbers come first, each on a plain and on a logarithmic scale. Switches follow: one for each level of a
    category, and one for each factor that had empty cells.
    """

    numbers: Indices
    offsets: Vector  # added before taking logarithms; NaN for a factor that stays plain
    low: Floats  # (2, 1, numbers), as are `span` and `mean`
    span: Floats
    mean: Floats
    widths: Vector
    switches: Indices
    levels: Vector  # the value that turns each switch on; NaN for an empty cell
    shares: Vector
    heights: Vector
    factors: Indices

    @classmethod
    def learn(cls, x: Matrix, categorical: Mask) -> "Coding":
        ordered = np.sort(x, axis=0)
        distinct = 1 + (np.diff(ordered, axis=0) > 0).sum(axis=0)
        numbers = np.flatnonzero(~categorical & (distinct > 1))
        values, least = x[:, numbers], ordered[0, numbers]
        offsets = np.where(least > 0, 0, np.nanmean(values, axis=0) / 4)
        offsets[(least < 0) | (distinct[numbers] == 2)] = np.nan
        scaled = _both_scales(values, offsets)
        low = np.nanmin(scaled, axis=1, keepdims=True)
        span = (np.nanmax(scaled, axis=1, keepdims=True) - low).clip(1e-300)
        switches, levels, heights, owners = _switches(x, categorical)
        return cls(
            numbers=numbers,
            offsets=offsets,
            low=low,
            span=span,
            mean=np.nanmean((scaled - low) / span, axis=1, keepdims=True),
            widths=np.where(distinct[numbers] == 2, _SWITCH, WIDTH),
            switches=switches,
            levels=levels,
            shares=same_value(x[:, switches], levels).mean(axis=0),
            heights=heights,
            factors=np.unique(np.append(_one_hot_starts(values), len(numbers) + owners), return_inverse=True)[1],
        )

    def __call__(self, x: Matrix) -> tuple[Floats, Vector]:
        """Return the columns (2, m, c), levelling off beyond the tested ranges, and how far beyond each row lies."""
        unit = self._in_ranges(x)
        inside = unit.clip(0, 1)
        beyond = unit - inside
        columns = self._columns(inside + _REACH * np.tanh(beyond / _REACH), x)
        return columns, np.abs(beyond[0]) @ np.ones(len(self.numbers))

    def unlevelled(self, x: Matrix) -> tuple[Floats, Vector]:
        """Return the columns (2, m, c) for a model that follows its trends, and each row's distance from the ranges."""
        unit = self._in_ranges(x).clip(-_FARTHEST, 1 + _FARTHEST)
        return self._columns(unit, x), np.linalg.norm(unit[0] - unit[0].clip(0, 1), axis=1)

    @property
    def has_two_values(self) -> Mask:
        """For each of the numbers, whether the runs have only two values of it."""
        return self.widths == _SWITCH

    def between_two_values(self, x: Matrix) -> Vector:
        """Return how far each row lies between the values of factors that had only two: up to 1 for each."""
        unit = self._in_ranges(x)[0][:, self.has_two_values].clip(0, 1)
        return np.sum((4 * unit * (1 - unit)) ** 2, axis=1)

    def _in_ranges(self, x: Matrix) -> Floats:
        """Return the numbers on both scales, from 0 to 1 over their tested ranges. An empty cell gets the mean."""
        unit = (_both_scales(x[:, self.numbers], self.offsets) - self.low) / self.span
        return np.where(np.isnan(unit), self.mean, unit)

    def _columns(self, unit: Floats, x: Matrix) -> Floats:
        columns = (unit - self.mean) * self.widths
        if not len(self.switches):
            return columns
        switches = (same_value(x[:, self.switches], self.levels) - self.shares) * self.heights
        return np.concatenate([columns, np.broadcast_to(switches, (2, *switches.shape))], axis=2)

    def unscaled(self, x: Matrix) -> Matrix:
        """The numbers as they are, and the switches as 0 or 1: what a tree needs."""
        return np.hstack([x[:, self.numbers], same_value(x[:, self.switches], self.levels)])


def _both_scales(values: Matrix, offsets: Vector) -> Floats:
    logarithms = np.log(np.maximum(values + offsets, 1e-300))
    return np.stack([values, np.where(np.isnan(offsets), values, logarithms)])


def _one_hot_starts(values: Matrix) -> Indices:
    """The first column of each column's factor: neighbouring 0/1 columns that are never both 1 are one category."""
    starts = np.arange(values.shape[1])
    binary = ((values == 0) | (values == 1)).all(axis=0)
    for j in np.flatnonzero(binary[1:] & binary[:-1]) + 1:
        if values[:, starts[j - 1] : j + 1].sum(axis=1).max() == 1:
            starts[j] = starts[j - 1]
    return starts


def _switches(x: Matrix, categorical: Mask) -> tuple[Indices, Vector, Vector, Indices]:
    """Column, level, height and factor of each switch. There is always one, so that a model has some column."""
    found: list[tuple[int, Vector]] = []
    for j in np.flatnonzero(categorical | np.isnan(x).any(axis=0)).tolist():
        levels, counts = np.unique(
            x[:, j] if categorical[j] else np.where(np.isnan(x[:, j]), np.nan, 0), return_counts=True
        )
        if len(levels) > 1:
            found.append(
                (j, levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]] if categorical[j] else levels[1:])
            )
    if not found and not np.any(np.ptp(x[:, ~categorical], axis=0) > 0):
        found.append((0, np.array([np.inf])))
    sizes = np.array([len(levels) for _, levels in found], dtype=int)
    return (
        np.repeat(np.array([j for j, _ in found], dtype=int), sizes),
        np.concatenate([np.empty(0), *(levels for _, levels in found)]),
        np.repeat(np.where(sizes > 1, _SWITCH / np.sqrt(2), _SWITCH), sizes),
        np.repeat(np.arange(len(found)), sizes),
    )
