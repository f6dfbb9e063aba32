"""How a column's values are spread: the evidence on whether someone chose them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Indices, Vector
from setpoint._support.names import split_unit, without_unit
from setpoint.data.tables import vocabulary
from setpoint.data.tables.cells import words_of
from setpoint.data.tables.table import Table
from setpoint.data.tables.units import is_unit

_MOST_LEVELS = 12
"""More different values than this are not the levels of a plan."""

_MOST_DECIMALS = 6
"""Places after the point are not counted beyond this."""

MOSTLY_DISTINCT = 0.6
"""Values seldom recur in a column that has more than this many distinct values per filled row."""

_SURELY_SCATTERED = 30
"""This many distinct values count as scattered, however long the column is."""

_EVEN_USE = 0.6
"""Levels are used evenly if the rarest has at least this share of the commonest one's rows."""

_MOST_BALANCED_LEVELS = 7
"""The most levels of a column that counts as balanced."""

_FLOAT_ERROR = 1e-6
"""A number this close to a whole one is taken to be whole."""

_MOST_ROUND_DECIMALS = 3
"""A number with more decimals than this is not round, whatever its last digit."""

_FEWEST_SPREAD_VALUES = 4
"""Fewer distinct values than this do not show an even spread."""

_STEP_TOLERANCE = 0.02
"""The steps of a sweep may differ by this share, as they do after rounding."""

_SWEEP_IMBALANCE = 3
"""In a sweep, the commonest value has at most this many times the rows of the rarest."""

_SMALLEST_SPACE_FILLING_PLAN = 10
"""Fewer values than this may fill their range evenly by chance."""

_LARGE_PLAN = 50
"""From this many values on, a uniform random sample also counts as a plan."""

_STRATA_OFF = 1.2
"""In a small plan of n runs, each sorted value lies within this many n-ths of the range of its even position."""

_UNIFORM_DISTANCE = 1.4
"""In a large plan that distance is at most this over √n, near the 5% point of the Kolmogorov–Smirnov statistic."""


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    """One column of a table, with its name taken apart and its values counted."""

    table: Table
    name: str

    @cached_property
    def position(self) -> int:
        """The column's place in the table, from 0 at the left."""
        return self.table.columns.index(self.name)

    @cached_property
    def is_number(self) -> bool:
        """Whether the column mostly holds numbers."""
        return self.table.kind(self.name) == "number"

    @cached_property
    def unit(self) -> str:
        """The unit in brackets, or at the end as in `depth_mm`."""
        bare, unit = split_unit(self.name)
        if unit:
            return unit
        parts = bare.replace("_", " ").split()
        ends_in_unit = len(parts) > 1 and len(parts[-1]) > 1 and is_unit(parts[-1])
        return parts[-1] if ends_in_unit else ""

    @cached_property
    def words(self) -> list[str]:
        """The words of the name in lower case, without a unit in brackets."""
        return words_of(without_unit(self.name))

    def name_has(self, words: frozenset[str]) -> bool:
        """Return whether the name has one of these words."""
        return not words.isdisjoint(self.words)

    @property
    def named_as_setting(self) -> bool:
        """Whether the name has a quantity that is usually dialled in."""
        return self.name_has(vocabulary.SETTINGS)

    @property
    def starts_with_one_letter(self) -> bool:
        """Whether the name's first word is a single character, as in `A` or `x1`."""
        return bool(self.words) and len(self.words[0]) == 1

    @cached_property
    def values(self) -> Vector:
        """Each row's number, NaN where it has none."""
        return self.table.readable_numbers(self.name)

    @property
    def filled_values(self) -> Vector:
        """The numbers in the order of the rows, without the rows that have none."""
        return self.values[~np.isnan(self.values)]

    @cached_property
    def levels(self) -> Vector:
        """The distinct numbers, rising."""
        return np.unique(self.filled_values)

    @cached_property
    def labels(self) -> set[str]:
        """The distinct cells, read as the levels of a category."""
        return set(self.table.labels(self.name).tolist()) - {None}

    @cached_property
    def codes(self) -> Indices:
        """For each row, an integer that equal values share, or -1 if the row has no value."""
        codes, _ = pd.factorize(self.values if self.is_number else self.table.labels(self.name))
        return codes

    @cached_property
    def counts(self) -> Indices:
        """How often each distinct value occurs."""
        return np.bincount(self.codes[self.codes >= 0])

    @property
    def distinct_count(self) -> int:
        """The number of distinct values."""
        return len(self.counts)

    @property
    def filled_count(self) -> int:
        """The number of rows that have a value."""
        return int(self.counts.sum())

    @property
    def is_whole(self) -> bool:
        """Whether the column holds numbers, and all are whole."""
        return self.is_number and not (self.levels % 1).any()

    @property
    def is_consecutive(self) -> bool:
        """Whether the numbers are 1, 2, 3 and so on, or 0, 1, 2."""
        return self.levels[0] in (0, 1) and bool((np.diff(self.levels) == 1).all())

    @property
    def has_few_levels(self) -> bool:
        """Whether the column has a handful of values that recur, as a plan has."""
        return self.distinct_count <= min(_MOST_LEVELS, max(MOSTLY_DISTINCT * self.filled_count, 2))

    @property
    def is_evenly_used(self) -> bool:
        """Whether each value occurs about as often as the others."""
        return bool(self.counts.min() >= _EVEN_USE * self.counts.max())

    @property
    def is_balanced(self) -> bool:
        """Whether the column has few levels that recur, each about as often as the others."""
        return self.distinct_count <= _MOST_BALANCED_LEVELS and self.counts.min() >= 2 and self.is_evenly_used

    @cached_property
    def decimals(self) -> int:
        """The places after the point that it takes to write every value, up to six."""
        for places in range(_MOST_DECIMALS):
            scaled = self.levels * 10**places
            if np.allclose(scaled, scaled.round(), rtol=0, atol=_FLOAT_ERROR):
                return places
        return _MOST_DECIMALS

    @property
    def is_round(self) -> bool:
        """Whether every value is a multiple of five in its last place, as typed settings are and readings are not."""
        if self.decimals > _MOST_ROUND_DECIMALS:
            return False
        in_last_place = (self.levels * 10**self.decimals).round()
        return not (in_last_place % 5).any()

    @property
    def is_scattered(self) -> bool:
        """Whether the column has many values that seldom recur, as measurements have."""
        return (
            self.is_number
            and not self.has_few_levels
            and self.distinct_count >= min(MOSTLY_DISTINCT * self.filled_count, _SURELY_SCATTERED)
        )

    @cached_property
    def is_planned_spread(self) -> bool:
        """Whether the column has even steps as in a sweep, or fills its range evenly as in a Latin hypercube."""
        if self.distinct_count < _FEWEST_SPREAD_VALUES:
            return False
        steps = np.diff(self.levels)
        if np.allclose(steps, steps[0], rtol=_STEP_TOLERANCE, atol=0):
            return bool(self.counts.max() <= _SWEEP_IMBALANCE * self.counts.min())
        ordered = np.sort(self.filled_values)
        size = len(ordered)
        shares = (ordered - ordered[0]) / (ordered[-1] - ordered[0])
        distance_from_even = np.abs(shares - np.linspace(0, 1, size)).max()
        # A small plan must have a value in each stratum. A large one may also be a uniform random sample.
        allowed = _STRATA_OFF / size if size < _LARGE_PLAN else _UNIFORM_DISTANCE / np.sqrt(size)
        return bool(size >= _SMALLEST_SPACE_FILLING_PLAN and distance_from_even < allowed)


def setting_ids(profiles: list[ColumnProfile]) -> Indices:
    """Return an integer for each row, counted from 0, that is shared by rows which agree in all these columns."""
    settings = np.zeros(len(profiles[0].codes), dtype=np.int64)
    for profile in profiles:
        settings, _ = pd.factorize(settings * (profile.distinct_count + 1) + profile.codes + 1)
    return settings


def count_settings(profiles: list[ColumnProfile]) -> int:
    """Return how many different combinations of values these columns have."""
    return int(setting_ids(profiles).max()) + 1
