"""From columns with categories and empty cells to plain numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector, same_value

_MOST_LEVELS = 64
"""The most levels of a category. Rarer ones count as unseen."""


class _Feature(NamedTuple):
    """One entry of each of an `Encoding`'s arrays."""

    column: int
    is_switch: bool
    value: float


@dataclass(frozen=True)
class Encoding:
    """Features without gaps. A number keeps its column, and a switch of 0 or 1 marks a level or an empty cell.

    Attributes:
        columns: The column that each feature comes from.
        switch: Whether each feature is a switch.
        values: For a number, its mean, which fills an empty cell. For a switch, the value that turns it on, where
            NaN is an empty cell.
    """

    columns: Indices
    switch: Mask
    values: Vector

    @classmethod
    def learn(cls, x: Matrix, columns: Sequence[int], categorical: Mask) -> "Encoding":
        """Learn to encode these columns. Constant features are left out, and so is a switch that copies another."""
        features = []
        seen_switches: set[bytes] = set()
        for column in columns:
            values = x[:, column]
            filled = values[~np.isnan(values)]
            levels: list[float] = []
            if categorical[column]:
                levels = _levels_to_mark(filled)
            elif len(np.unique(filled)) > 1:
                features.append(_Feature(column, is_switch=False, value=float(filled.mean())))
            for level in [*levels, np.nan]:
                is_on = same_value(values, level)
                if 0 < is_on.sum() < len(x) and is_on.tobytes() not in seen_switches:
                    seen_switches.add(is_on.tobytes())
                    features.append(_Feature(column, is_switch=True, value=level))
        return cls(
            columns=np.array([feature.column for feature in features], dtype=np.intp),
            switch=np.array([feature.is_switch for feature in features], dtype=bool),
            values=np.array([feature.value for feature in features], dtype=float),
        )

    def __call__(self, x: Matrix) -> Matrix:
        """Return a column for each feature."""
        x = x[:, self.columns]
        numbers = np.where(np.isnan(x), self.values, x)
        return np.where(self.switch, same_value(x, self.values), numbers)

    def names(self, columns: Sequence[str], labels: Sequence[Sequence[str]]) -> list[str]:
        """Return each feature's name, given the name of each column and the labels of its levels."""
        names = []
        for column, is_switch, value in zip(self.columns, self.switch, self.values, strict=True):
            if not is_switch:
                names.append(columns[column])
            elif np.isnan(value):
                names.append(f"{columns[column]} is empty")
            else:
                names.append(f"{columns[column]} = {labels[column][int(value)]}")
        return names


def _levels_to_mark(codes: Vector) -> list[float]:
    """Return the commonest levels, in rising order. Of only two, the second is enough."""
    levels, counts = np.unique(codes, return_counts=True)
    commonest = levels[np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS])].tolist()
    return commonest[1:] if len(commonest) == 2 else commonest
