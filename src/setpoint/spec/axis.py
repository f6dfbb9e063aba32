"""`Axis`: one factor with its bounds, step and levels all settled, and so the values that it can be dialled to."""

import math
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Labels, Vector
from setpoint._support.names import join, plain, quote
from setpoint.errors import SpecError
from setpoint.spec.levels import LevelIndex
from setpoint.spec.significant_digits import rank_of, value_at

Role = Literal["set", "given", "noise"]
"""Whether a factor is moved by a search, is held at a stated value, or is averaged over."""

_MOST_DECIMALS = 200
"""The most decimals of a bound or a step that are used, so that a bound times 10 to this power is still finite."""

_TINY = 1e-300
"""Stands for zero under a logarithm."""

_LARGEST_EXPONENT = 300
"""Powers of ten are cut off at this exponent either way, so that they stay finite and above zero."""

_LARGEST_EXACT_POWER_OF_TEN = 1e22
"""The largest power of ten that a float holds exactly."""

LARGEST_EXACT_WHOLE = 1e15
"""A round bound below which a float holds every whole number exactly."""

_FEWEST_RATIO_DIGITS = 2
"""The fewest significant digits to which `round_ratios` rounds."""

MOST_DIGITS = 12
"""The most significant digits of a setting on a log scale."""


def exact(value: float) -> Decimal:
    """Return the decimal that the user typed, without binary noise."""
    return Decimal(plain(float(value))).normalize()


class _WholeUnits(NamedTuple):
    """An axis's low bound and step, scaled to whole numbers.

    A low of 0.25 and a step of 0.05 become 25 and 5, with `per_unit` 100.
    """

    low: float
    step: float
    per_unit: float


@dataclass(frozen=True)
class Axis:
    """The values that one factor can be set to, which this class calls its settings.

    They are given in one of three ways: as a list of `levels`; as `low + i * step`, up to `high`; or, on a log scale,
    as every number from `low` to `high` that has `digits` significant digits.

    A setting's position is its place among them, from 0. Values are always in the factor's own unit. Models, distances
    and plots work on its scale: see `to_scale`. The names of the fields are stored in model files.

    Attributes:
        name: The factor's name.
        unit: The unit of its values.
        role: Whether it is set, given or noise. A given factor has one level. So has a noise factor, as a placeholder.
        low: The lowest setting, unless it has `levels`.
        high: The bound that no setting exceeds, unless it has `levels`.
        step: The distance between settings.
        levels: The only values that can be set, rising. Those of a category are positions in `labels`.
        labels: The names of all of a category's levels, whether they can be set or were only tested.
        continuous: Whether its step is too fine to matter, and only makes it print with sensible digits.
        current: Today's setting, if it was stated.
        assumed: Which of `low`, `high`, `step` and `levels` were taken from the runs.
        aliases: The label that each of some other spellings stands for.
        tolerance: How far it drifts either way from its setting: three standard deviations.
        hard_to_change: Whether it keeps one value within a batch of runs.
        scale: Whether differences or ratios matter.
        digits: For a continuous factor on a log scale, the significant digits of its settings; otherwise 0.
    """

    name: str
    unit: str = ""
    role: Role = "set"
    low: float = 0.0
    high: float = 0.0
    step: float = 1.0
    levels: tuple[float, ...] = ()
    labels: tuple[str, ...] = ()
    continuous: bool = False
    current: float | None = None
    assumed: tuple[str, ...] = ()
    aliases: dict[str, str] = field(default_factory=dict, hash=False)
    tolerance: float = 0.0
    hard_to_change: bool = False
    scale: Literal["linear", "log"] = "linear"
    digits: int = 0

    @property
    def is_log(self) -> bool:
        """Whether the factor is on a log scale."""
        return self.scale == "log"

    @property
    def is_log_range(self) -> bool:
        """Whether it is a range on a log scale. Runs are then spread evenly with `at_shares`, and not by position."""
        return self.is_log and not self.levels

    def to_scale(self, values: Vector) -> Vector:
        """Return the values as a model sees them: on a log scale, their logarithm to base 10."""
        return np.log10(np.maximum(values, _TINY)) if self.is_log else values

    def from_scale(self, scaled: Vector) -> Vector:
        """Return the values in the factor's own unit: the inverse of `to_scale`."""
        return 10.0 ** np.clip(scaled, -_LARGEST_EXPONENT, _LARGEST_EXPONENT) if self.is_log else scaled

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
        needed = math.ceil(-math.log10(max(ratio - 1, _TINY)))
        digits = min(max(needed, _FEWEST_RATIO_DIGITS), MOST_DIGITS)
        inner = value_at(rank_of(np.geomspace(low, high, count), digits), digits)
        return np.unique(self.snap(np.concatenate([[low, high], inner.clip(low, high)])))

    @cached_property
    def _first_rank(self) -> int:
        return self._rank(self.low)

    def _rank(self, value: float) -> int:
        return int(rank_of(np.array([value]), self.digits)[0])

    @cached_property
    def size(self) -> int:
        """The number of settings."""
        if self.levels:
            return len(self.levels)
        if self.digits:
            return self._rank(self.high) - self._first_rank + 1
        return int((exact(self.high) - exact(self.low)) / exact(self.step)) + 1

    @cached_property
    def _in_whole_units(self) -> _WholeUnits:
        low = exact(self.low)
        step = exact(self.step)
        decimals = max(-int(low.as_tuple().exponent), -int(step.as_tuple().exponent), 0)
        per_unit = 10 ** min(decimals, _MOST_DECIMALS)
        return _WholeUnits(float(low * per_unit), float(step * per_unit), float(per_unit))

    def values(self, positions: Indices) -> Vector:
        """Return the value at each position, as the float that typing its decimal would give.

        Adding steps of 0.1 would gather rounding errors, so the steps are added as whole numbers and divided once.
        """
        if self.levels:
            return np.array(self.levels)[positions]
        if self.digits:
            return value_at(self._first_rank + positions, self.digits)
        low, step, per_unit = self._in_whole_units
        values = (low + step * positions) / per_unit
        are_exact_as_floats = (
            per_unit <= _LARGEST_EXACT_POWER_OF_TEN and abs(low) + step * (self.size - 1) < LARGEST_EXACT_WHOLE
        )
        if are_exact_as_floats:
            return values
        # The whole numbers have too many digits for a float, as from a low of 1/3. Round to the digits that print.
        distinct, codes = np.unique(values, return_inverse=True)
        return np.array([float(plain(value)) for value in distinct.tolist()])[codes]

    def positions(self, values: Vector) -> Indices:
        """Return the position of the setting that is nearest to each value, on the scale."""
        if self.levels:
            levels = self.to_scale(np.array(self.levels))
            midpoints = (levels[1:] + levels[:-1]) / 2
            return np.searchsorted(midpoints, self.to_scale(values)).clip(max=self.size - 1)
        if self.digits:
            return rank_of(np.nan_to_num(values).clip(self.low, self.high), self.digits) - self._first_rank
        steps = np.nan_to_num((values - self.low) / self.step)
        if self.is_log:
            below = np.floor(steps).clip(0, self.size - 1)
            lower = self.low + below * self.step
            geometric_midpoints = np.sqrt(lower * (lower + self.step))
            steps = np.where(values > geometric_midpoints, below + 1, below)
        return np.rint(steps).clip(0, self.size - 1).astype(np.int64)

    def snap(self, values: Vector) -> Vector:
        """Return the setting that is nearest to each value."""
        return self.values(self.positions(values))

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The lowest setting and the highest."""
        first, last = self.values(np.array([0, self.size - 1]))
        return float(first), float(last)

    def encode(self, labels: Labels) -> Vector:
        """Return each label's position among the axis's own: -1 for an unknown level, NaN for an empty cell."""
        known = {label: float(code) for code, label in enumerate(self.labels)}
        known |= {alias: known[label] for alias, label in self.aliases.items()}
        index = LevelIndex(known)
        codes: dict[str | None, float] = {None: np.nan}
        for label in set(labels) - {None}:
            meanings = {known[spelling] for spelling in index.candidates(label)}
            codes[label] = meanings.pop() if len(meanings) == 1 else -1.0
        return np.array([codes[label] for label in labels], dtype=float)

    def show(self, value: float) -> float | int | str | None:
        """Return the value as the user knows it: a label, a whole number, a float, or None for NaN."""
        if np.isnan(value):
            return None
        if self.labels:
            return self.labels[int(value)]
        if float(value).is_integer() and abs(value) < LARGEST_EXACT_WHOLE:
            return int(value)
        return float(plain(float(value)))

    def column(self, values: Vector) -> Vector | Labels:
        """Return values as a table shows them: a category's labels, and otherwise the numbers themselves."""
        return np.array(self.labels, dtype=object)[values.astype(int)] if self.labels else values

    def describe(self) -> str:
        """Return the factor's role and settings in a few words."""
        if self.role == "noise":
            text = "noise, averaged over"
        elif self.levels:
            listed = join((plain(self.show(level)) for level in self.levels), "or")
            text = f"given as {listed}" if self.role == "given" else listed
        else:
            text = f"{plain(self.low)} to {plain(self.high)}"
            if not self.continuous:
                text += f" by {plain(self.step)}"
        if self.assumed:
            text += f" ({join(self.assumed)} assumed)"
        if self.is_log:
            text += ", on a log scale"
        if self.tolerance:
            text += f", drifting ± {plain(self.tolerance)}"
        if self.hard_to_change:
            text += ", hard to change"
        return text
