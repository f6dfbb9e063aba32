"""From columns with categories and empty cells to plain numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector, same_value

_MOST_LEVELS = 64  # of a category; rarer ones count as unseen


@dataclass(frozen=True)
class Encoding:
    """A number keeps its column, with its mean for an empty cell. A switch marks a level, or (NaN) an empty cell."""

    columns: Indices
    switch: Mask
    values: Vector  # the mean, or what turns the switch on

    @classmethod
    def learn(cls, x: Matrix, columns: Sequence[int], categorical: Mask) -> "Encoding":
        """Of these columns, less what is constant and any switch that another already gives."""
        found: dict[object, tuple[int, bool, float]] = {}
        for j in columns:
            filled = x[~np.isnan(x[:, j]), j]
            levels, counts = np.unique(filled, return_counts=True)
            if len(levels) > 1 and not categorical[j]:
                found[j] = j, False, float(filled.mean())
            levels = (
                levels[np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS])] if categorical[j] else levels[:0]
            )
            for level in [*levels[len(levels) == 2 :], np.nan]:
                if 0 < (on := same_value(x[:, j], level)).sum() < len(x):
                    found.setdefault(on.tobytes(), (j, True, level))
        kept, switch, values = zip(*found.values(), strict=True) if found else ((), (), ())
        return cls(np.array(kept, dtype=np.intp), np.array(switch, dtype=bool), np.array(values, dtype=float))

    def __call__(self, x: Matrix) -> Matrix:
        x = x[:, self.columns]
        return np.where(self.switch, same_value(x, self.values), np.where(np.isnan(x), self.values, x))

    def names(self, columns: Sequence[str], labels: Sequence[Sequence[str]]) -> list[str]:
        return [
            columns[j] + ("" if not switch else " is empty" if np.isnan(value) else f" = {labels[j][int(value)]}")
            for j, switch, value in zip(self.columns, self.switch, self.values, strict=True)
        ]
