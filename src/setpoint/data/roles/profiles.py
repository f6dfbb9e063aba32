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

    def says(self, words: frozenset[str]) -> bool:
        """Return whether the name has one of these words."""
        return not words.isdisjoint(self.words)

    @property
    def named_as_setting(self) -> bool:
        """Whether the name has a quantity that is usually dialled in."""
        return self.says(vocabulary.SETTINGS)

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
        """The same integer for equal values, and -1 for none."""
        codes, _ = pd.factorize(self.values if self.is_number else self.table.labels(self.name))
        return codes

    @cached_property
    def counts(self) -> Indices:
        """How often each distinct value occurs."""
        return np.bincount(self.codes[self.codes >= 0])

    @property
    def distinct(self) -> int:
        """The number of distinct values."""
        return len(self.counts)

    @property
    def filled(self) -> int:
        """The number of rows that have a value."""
        return int(self.counts.sum())

    @property
    def is_whole(self) -> bool:
        """Whether the column holds numbers, and all are whole."""
        return self.is_number and not (self.levels % 1).any()

    @property
    def is_counted(self) -> bool:
        """Whether the numbers are 1, 2, 3 and so on, or 0, 1, 2."""
        return self.levels[0] in (0, 1) and bool((np.diff(self.levels) == 1).all())

    @property
    def has_few_levels(self) -> bool:
        """Whether it has a handful of values that recur, as a plan has."""
        return self.distinct <= min(_MOST_LEVELS, max(0.6 * self.filled, 2))

    @property
    def is_evenly_used(self) -> bool:
        """Whether each value occurs about as often as the others."""
        return bool(self.counts.min() >= 0.6 * self.counts.max())

    @property
    def is_balanced(self) -> bool:
        """Whether it has few levels that recur, each about as often as the others."""
        return self.distinct <= 7 and self.counts.min() >= 2 and self.is_evenly_used

    @cached_property
    def decimals(self) -> int:
        """The places after the point that it takes to write every value, up to six."""
        for places in range(_MOST_DECIMALS):
            scaled = self.levels * 10**places
            if np.allclose(scaled, scaled.round(), rtol=0, atol=1e-6):
                return places
        return _MOST_DECIMALS

    @property
    def is_round(self) -> bool:
        """Whether every value is a multiple of five in its last place, as typed settings are and readings are not."""
        if self.decimals > 3:
            return False
        in_last_place = (self.levels * 10**self.decimals).round()
        return not (in_last_place % 5).any()

    @property
    def is_scattered(self) -> bool:
        """Whether it has many values that seldom recur, as measurements have."""
        return self.is_number and not self.has_few_levels and self.distinct >= min(0.6 * self.filled, 30)

    @cached_property
    def is_planned_spread(self) -> bool:
        """Whether it has even steps as in a sweep, or fills its range evenly as in a Latin hypercube."""
        if self.distinct < 4:
            return False
        steps = np.diff(self.levels)
        if np.allclose(steps, steps[0], rtol=0.02, atol=0):
            return bool(self.counts.max() <= 3 * self.counts.min())
        ordered = np.sort(self.filled_values)
        size = len(ordered)
        shares = (ordered - ordered[0]) / (ordered[-1] - ordered[0])
        distance_from_even = np.abs(shares - np.linspace(0, 1, size)).max()
        # A small plan must have a value in each stratum. A large one may also be a uniform random sample.
        allowed = 1.2 / size if size < 50 else 1.4 / np.sqrt(size)
        return bool(size >= 10 and distance_from_even < allowed)


def settings_of(profiles: list[ColumnProfile]) -> Indices:
    """Return the same integer, counted from 0, for rows that agree in all these columns."""
    settings = np.zeros(len(profiles[0].codes), dtype=np.int64)
    for profile in profiles:
        settings, _ = pd.factorize(settings * (profile.distinct + 1) + profile.codes + 1)
    return settings


def count_settings(profiles: list[ColumnProfile]) -> int:
    """Return how many different combinations of values these columns have."""
    return int(settings_of(profiles).max()) + 1
