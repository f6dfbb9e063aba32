"""From factors to the columns that a Gaussian process sees. Everything here is learned from the training runs.

    number's column = (its place in the tested range, from 0 to 1 − the mean place) × width
    switch's column = (1 if the run has that level, else 0 − the share of runs that do) × height

A number is a numeric factor. A switch is an indicator column, for one level of a category or for an empty cell.
Coded arrays are (2, rows, columns): first with the numbers on plain scales, and then on logarithmic ones.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import TINY, Floats, Indices, Mask, Matrix, Vector, same_value
from setpoint._numerics.gp.kernel import WIDTH

_PLAIN = 0
"""The position of the plain scale on the first axis."""

_MOST_LEVELS = 64
"""The most levels of a category. Rarer ones share the code of an unseen level."""

_LEVEL_DISTANCE = 2.2
"""The distance between the two levels of a factor, and between any two of a category."""

_REACH = 0.5
"""How far beyond the tested range, as a share of it, a trend is followed before it levels off."""

_FARTHEST = 3.0
"""How far beyond the tested range, in multiples of it, `unlevelled` follows a setting before clipping it."""

_OFFSET_DIVISOR = 4
"""A factor whose lowest value is 0 has its mean divided by this added, so that it has a logarithm."""


class Coded(NamedTuple):
    """Some settings as a model sees them.

    Attributes:
        columns: (2, rows, columns) The coded values.
        beyond: (rows,) How far outside the tested ranges each setting lies, in ranges.
    """

    columns: Floats
    beyond: Vector


@dataclass(frozen=True)
class Coding:
    """The columns of a model: first the numbers, and then the switches.

    There is a switch for each level of a category, and one for each factor that had empty cells.

    Attributes:
        numbers: The columns of x that are numbers and that vary.
        offsets: What is added to each number before taking logarithms. It is NaN for a factor that stays plain.
        low: (2, 1, numbers) The lowest tested value, on each scale.
        span: (2, 1, numbers) The tested range.
        mean: (2, 1, numbers) The runs' mean place in that range.
        widths: How wide each number's range is once coded.
        switches: The column of x that each switch looks at.
        levels: The value that turns each switch on. It is NaN for an empty cell.
        shares: The share of the runs for which each switch is on.
        heights: The distance between each switch's on and off.
        factors: The factor that each coded column belongs to, counted from 0.
    """

    numbers: Indices
    offsets: Vector
    low: Floats
    span: Floats
    mean: Floats
    widths: Vector
    switches: Indices
    levels: Vector
    shares: Vector
    heights: Vector
    factors: Indices

    @classmethod
    def learn(cls, x: Matrix, categorical: Mask) -> "Coding":
        """Learn the ranges and the levels of these settings."""
        sorted_x = np.sort(x, axis=0)
        distinct = 1 + (np.diff(sorted_x, axis=0) > 0).sum(axis=0)
        numbers = np.flatnonzero(~categorical & (distinct > 1))
        values = x[:, numbers]
        least = sorted_x[0, numbers]
        has_two_values = distinct[numbers] == 2

        offsets = np.where(least > 0, 0, np.nanmean(values, axis=0) / _OFFSET_DIVISOR)
        offsets[(least < 0) | has_two_values] = np.nan
        scaled = _on_both_scales(values, offsets)
        low = np.nanmin(scaled, axis=1, keepdims=True)
        span = (np.nanmax(scaled, axis=1, keepdims=True) - low).clip(TINY)

        switches = _learn_switches(x, categorical)
        # Columns with the same owner are one factor. The owners are then renumbered from 0.
        owners = np.append(_one_hot_starts(values), len(numbers) + switches.factors)
        _, factors = np.unique(owners, return_inverse=True)
        return cls(
            numbers=numbers,
            offsets=offsets,
            low=low,
            span=span,
            mean=np.nanmean((scaled - low) / span, axis=1, keepdims=True),
            widths=np.where(has_two_values, _LEVEL_DISTANCE, WIDTH),
            switches=switches.columns,
            levels=switches.levels,
            shares=same_value(x[:, switches.columns], switches.levels).mean(axis=0),
            heights=switches.heights,
            factors=factors,
        )

    def levelled(self, x: Matrix) -> Coded:
        """Code settings so that they level off beyond the tested ranges. `beyond` is summed over the factors."""
        places = self._places_in_ranges(x)
        inside = places.clip(0, 1)
        outside = places - inside
        columns = self._columns(inside + _REACH * np.tanh(outside / _REACH), x)
        return Coded(columns, np.abs(outside[_PLAIN]) @ np.ones(len(self.numbers)))

    def unlevelled(self, x: Matrix) -> Coded:
        """Code settings for a model that follows its trends. `beyond` is the straight distance from the ranges."""
        places = self._places_in_ranges(x).clip(-_FARTHEST, 1 + _FARTHEST)
        outside = places[_PLAIN] - places[_PLAIN].clip(0, 1)
        return Coded(self._columns(places, x), np.linalg.norm(outside, axis=1))

    def unscaled(self, x: Matrix) -> Matrix:
        """Return what a tree needs: the numbers as they are, and the switches as 0 or 1."""
        return np.hstack([x[:, self.numbers], same_value(x[:, self.switches], self.levels)])

    @property
    def has_two_values(self) -> Mask:
        """For each of the numbers, whether the runs have only two values of it."""
        return self.widths == _LEVEL_DISTANCE

    def between_two_values(self, x: Matrix) -> Vector:
        """Sum, over the factors tested at only two values, a bump that is 0 at those values and 1 halfway."""
        places = self._places_in_ranges(x)[_PLAIN][:, self.has_two_values].clip(0, 1)
        return np.sum((4 * places * (1 - places)) ** 2, axis=1)

    def _places_in_ranges(self, x: Matrix) -> Floats:
        """Return the numbers on both scales, from 0 to 1 over their tested ranges. An empty cell gets the mean."""
        places = (_on_both_scales(x[:, self.numbers], self.offsets) - self.low) / self.span
        return np.where(np.isnan(places), self.mean, places)

    def _columns(self, places: Floats, x: Matrix) -> Floats:
        numbers = (places - self.mean) * self.widths
        if not len(self.switches):
            return numbers
        switches = (same_value(x[:, self.switches], self.levels) - self.shares) * self.heights
        return np.concatenate([numbers, np.broadcast_to(switches, (2, *switches.shape))], axis=2)


def _on_both_scales(values: Matrix, offsets: Vector) -> Floats:
    logarithms = np.log(np.maximum(values + offsets, TINY))
    return np.stack([values, np.where(np.isnan(offsets), values, logarithms)])


def _one_hot_starts(values: Matrix) -> Indices:
    """Return the first column of each column's factor. Neighbouring 0/1 columns, never both 1, are one category."""
    starts = np.arange(values.shape[1])
    is_binary = ((values == 0) | (values == 1)).all(axis=0)
    for column in np.flatnonzero(is_binary[1:] & is_binary[:-1]) + 1:
        start = starts[column - 1]
        if values[:, start : column + 1].sum(axis=1).max() == 1:
            starts[column] = start
    return starts


class _Switches(NamedTuple):
    """An entry in each array for each switch. `factors` counts from 0 among the factors that have switches."""

    columns: Indices
    levels: Vector
    heights: Vector
    factors: Indices


def _learn_switches(x: Matrix, categorical: Mask) -> _Switches:
    """Make a switch for each common level of a category that varies, and one for each number with some empty cells."""
    levels_of: dict[int, Vector] = {}
    for column in np.flatnonzero(categorical | np.isnan(x).any(axis=0)).tolist():
        if categorical[column]:
            levels, counts = np.unique(x[:, column], return_counts=True)
            if len(levels) > 1:
                levels_of[column] = levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]
        elif not np.isnan(x[:, column]).all():
            levels_of[column] = np.array([np.nan])
    if not levels_of and not np.any(np.ptp(x[:, ~categorical], axis=0) > 0):
        levels_of[0] = np.array([np.inf])  # a model needs some column, so it gets a switch that is never on

    sizes = np.array([len(levels) for levels in levels_of.values()], dtype=int)
    # Going from one level of a category to another flips two switches.
    heights = np.where(sizes > 1, _LEVEL_DISTANCE / np.sqrt(2), _LEVEL_DISTANCE)
    return _Switches(
        columns=np.repeat(np.array(list(levels_of), dtype=int), sizes),
        levels=np.concatenate([np.empty(0), *levels_of.values()]),
        heights=np.repeat(heights, sizes),
        factors=np.repeat(np.arange(len(levels_of)), sizes),
    )
