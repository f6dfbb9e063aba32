"""One factor with nothing left unsaid: the values that it can be dialled to."""

import math
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Literal

import numpy as np

from setpoint._numerics.arrays import Indices, Labels, Vector
from setpoint._support.names import join, plain, quote
from setpoint.errors import SpecError
from setpoint.spec.digits import rank_of, value_at
from setpoint.spec.levels import LevelIndex

_MOST_DECIMALS = 200  # so that whole units of any bound fit a float
_TINY = 1e-300


def exact(value: float) -> Decimal:
    """The decimal that the user typed, without binary noise."""
    return Decimal(plain(float(value))).normalize()


@dataclass(frozen=True)
class Axis:
    """Either `levels` or `low + i * step`. A category's values are positions in `labels`.

    A given factor has one level. So has a noise factor, as a placeholder. A continuous factor has a step too fine to
    matter, so that it prints with sensible digits. On a log scale, a continuous factor has instead every value with so
    many significant `digits`.

    Values are always in the factor's own unit. Models, distances and plots work on its scale: see `to_scale`.
    """

    name: str
    unit: str = ""
    role: Literal["set", "given", "noise"] = "set"
    low: float = 0.0
    high: float = 0.0
    step: float = 1.0
    levels: tuple[float, ...] = ()
    labels: tuple[str, ...] = ()
    continuous: bool = False
    current: float | None = None
    assumed: tuple[str, ...] = ()
    aliases: dict[str, str] = field(default_factory=dict, hash=False)  # other spellings of its labels
    tolerance: float = 0.0
    hard_to_change: bool = False
    scale: Literal["linear", "log"] = "linear"
    digits: int = 0

    @property
    def is_log(self) -> bool:
        return self.scale == "log"

    @property
    def is_log_range(self) -> bool:
        """Whether equal steps of position are unequal on its scale, so that spreading runs needs `at_shares`."""
        return self.is_log and not self.levels

    def to_scale(self, values: Vector) -> Vector:
        """Return the values as a model sees them: on a log scale, their logarithm to base 10."""
        return np.log10(np.maximum(values, _TINY)) if self.is_log else values

    def from_scale(self, scaled: Vector) -> Vector:
        """Return the values in the factor's own unit: the inverse of `to_scale`."""
        return 10.0 ** np.clip(scaled, -300, 300) if self.is_log else scaled

    def check_positive(self, values: Vector) -> None:
        """Refuse values that have no logarithm, if the scale needs one."""
        if self.is_log and np.any(values <= 0):
            raise SpecError(
                f"Factor {quote(self.name)} is on a log scale, so it cannot be {plain(float(np.nanmin(values)))}. "
                "Give it a value above 0."
            )

    def between(self, low: float, high: float, count: int) -> Vector:
        """Return values from `low` to `high` that are evenly spaced on the scale. They need not be on the steps."""
        return np.geomspace(low, high, count) if self.is_log else np.linspace(low, high, count)

    def at_shares(self, shares: Vector) -> Vector:
        """Return the settings that lie nearest these shares of the way along the scale, from 0 to 1."""
        first, last = self.to_scale(np.array(self.ends))
        return self.snap(self.from_scale(first + shares * (last - first)))

    def shares(self, values: Vector) -> Vector:
        """Return how far along the scale each value lies: 0 at the lowest setting, and 1 at the highest."""
        first, last = self.to_scale(np.array(self.ends))
        return (self.to_scale(values) - first) / (last - first or 1.0)

    def round_ratios(self, low: float, high: float, count: int) -> Vector:
        """Return about `count` settings from `low` to `high` in equal ratios, with no more digits than that needs."""
        ratio = (high / low) ** (1 / count)
        digits = min(max(math.ceil(-math.log10(max(ratio - 1, _TINY))), 2), 12)
        inner = value_at(rank_of(np.geomspace(low, high, count), digits), digits)
        return np.unique(self.snap(np.concatenate([[low, high], inner.clip(low, high)])))

    @cached_property
    def _ranks(self) -> tuple[int, int]:
        first, last = rank_of(np.array([self.low, self.high]), self.digits)
        return int(first), int(last)

    @cached_property
    def size(self) -> int:
        if self.digits and not self.levels:
            return self._ranks[1] - self._ranks[0] + 1
        return len(self.levels) or int((exact(self.high) - exact(self.low)) / exact(self.step)) + 1

    @cached_property
    def _in_whole_units(self) -> tuple[float, float, float]:
        low, step = exact(self.low), exact(self.step)
        per_unit = 10 ** min(-min(int(low.as_tuple().exponent), int(step.as_tuple().exponent), 0), _MOST_DECIMALS)
        return float(low * per_unit), float(step * per_unit), float(per_unit)

    def values(self, positions: Indices) -> Vector:
        """The value at each position: the float nearest its decimal, since whole numbers are divided only once."""
        if self.levels:
            return np.array(self.levels)[positions]
        if self.digits:
            return value_at(self._ranks[0] + positions, self.digits)
        low, step, per_unit = self._in_whole_units
        values = (low + step * positions) / per_unit
        if per_unit <= 1e22 and abs(low) + step * (self.size - 1) < 1e15:
            return values
        # Too many digits for that, as from a low of 1/3: keep those that are printed.
        distinct, codes = np.unique(values, return_inverse=True)
        return np.array([float(plain(value)) for value in distinct.tolist()])[codes]

    def positions(self, values: Vector) -> Indices:
        """The position of the nearest value that can be dialled in."""
        if self.levels:
            levels = self.to_scale(np.array(self.levels))
            return np.searchsorted((levels[1:] + levels[:-1]) / 2, self.to_scale(values)).clip(max=self.size - 1)
        if self.digits:
            return rank_of(np.nan_to_num(values).clip(self.low, self.high), self.digits) - self._ranks[0]
        steps = np.nan_to_num((values - self.low) / self.step)
        if self.is_log:
            below = np.floor(steps).clip(0, self.size - 1)
            lower = self.low + below * self.step
            steps = below + (values > np.sqrt(lower * (lower + self.step)))
        return np.rint(steps).clip(0, self.size - 1).astype(np.int64)

    def snap(self, values: Vector) -> Vector:
        return self.values(self.positions(values))

    @cached_property
    def ends(self) -> tuple[float, float]:
        first, last = self.values(np.array([0, self.size - 1]))
        return float(first), float(last)

    def encode(self, labels: Labels) -> Vector:
        """Positions in `labels`: -1 for an unknown level, NaN for an empty cell."""
        known = {label: float(code) for code, label in enumerate(self.labels)}
        known |= {alias: known[label] for alias, label in self.aliases.items()}
        index = LevelIndex(known)
        codes: dict[str | None, float] = {None: np.nan}
        for label in set(labels) - {None}:
            meanings = {known[spelling] for spelling in index.candidates(label)}
            codes[label] = meanings.pop() if len(meanings) == 1 else -1.0
        return np.array([codes[label] for label in labels], dtype=float)

    def show(self, value: float) -> float | int | str | None:
        """The value as the user knows it."""
        if np.isnan(value):
            return None
        if self.labels:
            return self.labels[int(value)]
        return int(value) if float(value).is_integer() and abs(value) < 1e15 else float(plain(float(value)))

    def column(self, values: Vector) -> Vector | Labels:
        """Many values as the user knows them."""
        return np.array(self.labels, dtype=object)[values.astype(int)] if self.labels else values

    def describe(self) -> str:
        """Return the factor's role and settings in a few words."""
        if self.role == "noise":
            text = "noise, averaged over"
        elif self.levels:
            listed = join((plain(self.show(level)) for level in self.levels), "or")
            text = f"given as {listed}" if self.role == "given" else listed
        else:
            text = f"{plain(self.low)} to {plain(self.high)}" + ("" if self.continuous else f" by {plain(self.step)}")
        if self.assumed:
            text += f" ({join(self.assumed)} assumed)"
        if self.is_log:
            text += ", on a log scale"
        if self.tolerance:
            text += f", drifting ± {plain(self.tolerance)}"
        if self.hard_to_change:
            text += ", hard to change"
        return text
