"""How a column's values are spread: the evidence on whether someone chose them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Indices, Vector
from setpoint._support.names import split_unit
from setpoint.data.tables import vocabulary
from setpoint.data.tables.cells import words_of
from setpoint.data.tables.table import Table
from setpoint.data.tables.units import is_unit

_MOST_LEVELS = 12


@dataclass(frozen=True, eq=False)
class Profile:
    """One column of a table, with its name taken apart and its values counted."""

    table: Table
    name: str

    @cached_property
    def position(self) -> int:
        return self.table.columns.index(self.name)

    @cached_property
    def is_number(self) -> bool:
        return self.table.kind(self.name) == "number"

    @cached_property
    def unit(self) -> str:
        """The unit in brackets, or at the end as in `depth_mm`."""
        bare, unit = split_unit(self.name)
        last = bare.replace("_", " ").split()[1:][-1:]
        return unit or "".join(word for word in last if len(word) > 1 and is_unit(word))

    @cached_property
    def words(self) -> list[str]:
        return words_of(split_unit(self.name)[0])

    def says(self, words: frozenset[str]) -> bool:
        return not words.isdisjoint(self.words)

    @property
    def named_as_setting(self) -> bool:
        return self.says(vocabulary.SETTINGS)

    @cached_property
    def values(self) -> Vector:
        return self.table.readable_numbers(self.name)

    @cached_property
    def levels(self) -> Vector:
        """The distinct numbers, rising."""
        return np.unique(self.values[~np.isnan(self.values)])

    @cached_property
    def labels(self) -> set[str]:
        return set(self.table.labels(self.name).tolist()) - {None}

    @cached_property
    def codes(self) -> Indices:
        """The same integer for equal values, and -1 for none."""
        return pd.factorize(self.values if self.is_number else self.table.labels(self.name))[0]

    @cached_property
    def counts(self) -> Indices:
        """How often each distinct value occurs."""
        return np.bincount(self.codes[self.codes >= 0])

    @property
    def distinct(self) -> int:
        return len(self.counts)

    @property
    def filled(self) -> int:
        return int(self.counts.sum())

    @property
    def is_whole(self) -> bool:
        return self.is_number and not (self.levels % 1).any()

    @property
    def has_few_levels(self) -> bool:
        """A handful of values that recur, as a plan has."""
        return self.distinct <= min(_MOST_LEVELS, max(0.6 * self.filled, 2))

    @property
    def is_evenly_used(self) -> bool:
        """Each value occurs about as often as the others."""
        return bool(self.counts.min() >= 0.6 * self.counts.max())

    @property
    def is_balanced(self) -> bool:
        """Few levels that recur, each about as often as the others."""
        return self.distinct <= 7 and self.counts.min() >= 2 and self.is_evenly_used

    @cached_property
    def decimals(self) -> int:
        """The places after the point that it takes to write every value, up to six."""
        for places in range(6):
            scaled = self.levels * 10**places
            if np.allclose(scaled, scaled.round(), rtol=0, atol=1e-6):
                return places
        return 6

    @property
    def is_round(self) -> bool:
        """Every value is a multiple of five in its last place, as typed settings are and readings are not."""
        return self.decimals <= 3 and not ((self.levels * 10**self.decimals).round() % 5).any()

    @property
    def is_scattered(self) -> bool:
        """Many values that seldom recur, as measurements have."""
        return self.is_number and not self.has_few_levels and self.distinct >= min(0.6 * self.filled, 30)

    @cached_property
    def is_planned_spread(self) -> bool:
        """Even steps as in a sweep, or values that fill their range evenly as in a Latin hypercube."""
        if self.distinct < 4:
            return False
        steps = np.diff(self.levels)
        if np.allclose(steps, steps[0], rtol=0.02, atol=0):
            return bool(self.counts.max() <= 3 * self.counts.min())
        ordered = np.sort(self.values[~np.isnan(self.values)])
        n = len(ordered)
        gap = np.abs((ordered - ordered[0]) / (ordered[-1] - ordered[0]) - np.linspace(0, 1, n)).max()
        return bool(n >= 10 and gap < (1.2 / n if n < 50 else 1.4 / np.sqrt(n)))


def settings_of(profiles: list[Profile]) -> Indices:
    """The same integer for rows that agree in all these columns."""
    settings = np.zeros(len(profiles[0].codes), dtype=np.int64)
    for profile in profiles:
        settings = pd.factorize(settings * (profile.distinct + 1) + profile.codes + 1)[0]
    return settings
