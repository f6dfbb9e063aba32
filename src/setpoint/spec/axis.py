"""One factor with nothing left unsaid: the values that it can be dialled to."""

from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Literal

import numpy as np

from setpoint.arrays import Indices, Labels, Vector
from setpoint.names import join, plain
from setpoint.spec.levels import LevelIndex

_MOST_DECIMALS = 200  # so that whole units of any bound fit a float


def exact(value: float) -> Decimal:
    """The decimal that the user typed, without binary noise."""
    return Decimal(plain(float(value))).normalize()


@dataclass(frozen=True)
class Axis:
    """Either `levels` or `low + i * step`. A category's values are positions in `labels`.

    A given factor has one level. So has a noise factor, as a placeholder. A continuous factor has a step too fine to
    matter, so that it prints with sensible digits.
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

    @cached_property
    def size(self) -> int:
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
            levels = np.array(self.levels)
            return np.searchsorted((levels[1:] + levels[:-1]) / 2, values).clip(max=self.size - 1)
        return np.rint(np.nan_to_num((values - self.low) / self.step)).clip(0, self.size - 1).astype(np.int64)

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
        if self.role == "noise":
            return "noise, averaged over"
        if self.levels:
            listed = join((plain(self.show(level)) for level in self.levels), "or")
            text = f"given as {listed}" if self.role == "given" else listed
        else:
            text = f"{plain(self.low)} to {plain(self.high)}" + ("" if self.continuous else f" by {plain(self.step)}")
        text += f" ({join(self.assumed)} assumed)" * bool(self.assumed)
        return (
            text
            + f", drifting ± {plain(self.tolerance)}" * bool(self.tolerance)
            + ", hard to change" * self.hard_to_change
        )
