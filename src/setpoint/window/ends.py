"""The values at which a factor's range in a window may end."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._support.names import round_step
from setpoint.spec.axis import Axis
from setpoint.spec.space import Space

# The ends of a factor's range are chosen among about this many values at most.
_MOST_VALUES = 200
# A value this little beyond the tested range counts as inside it.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class PossibleEnds:
    """For each factor that can move by itself, the values at which its range may end.

    Attributes:
        columns: The columns of those factors in a coded setting.
        values: For each of them, its values in order. A position counts along these.
    """

    columns: list[int]
    values: list[Vector]

    @classmethod
    def of(cls, space: Space, runs: Matrix, including: Vector | None) -> Self:
        """Return the values within the range of the runs, and those of a setting that the window must hold."""
        values = []
        for column in space.movable:
            tested = _tested_values(space.axes[column], runs[:, column])
            values.append(np.union1d(tested, [] if including is None else [including[column]]))
        return cls(space.movable, values)

    @property
    def sizes(self) -> list[int]:
        """How many values each factor has."""
        return [len(values) for values in self.values]

    def nearest(self, settings: Matrix) -> Indices:
        """Return the positions of the values nearest to these coded settings, as (settings, `columns`)."""
        positions = np.empty((len(settings), len(self.columns)), dtype=np.intp)
        for index, (column, values) in enumerate(zip(self.columns, self.values, strict=True)):
            midpoints = (values[1:] + values[:-1]) / 2
            positions[:, index] = np.searchsorted(midpoints, settings[:, column])
        return positions

    def at(self, positions: Indices | Matrix) -> Matrix:
        """Return the values at these positions, in the same shape."""
        points = np.empty(positions.shape)
        for index, values in enumerate(self.values):
            points[:, index] = values[positions[:, index].astype(int)]
        return points


def _tested_values(axis: Axis, tested: Vector) -> Vector:
    """Return the values that the factor can be set to within its tested range, thinned to round ones if many.

    If none lies within that range, the nearest that it can be set to are returned.
    """
    first, last = axis.positions(np.array([np.nanmin(tested), np.nanmax(tested)])).tolist()
    stride = int(round_step(max(last - first, _MOST_VALUES), _MOST_VALUES))
    first_round = first + -first % stride  # the next multiple of the stride
    values = axis.values(np.unique([first, *range(first_round, last, stride), last]))
    if axis.is_log_range and stride > 1:
        values = axis.round_ratios(values[0], values[-1], _MOST_VALUES)

    scaled = axis.to_scale(values)
    scaled_runs = axis.to_scale(tested)
    is_tested = (scaled >= np.nanmin(scaled_runs) - _ROUNDING) & (scaled <= np.nanmax(scaled_runs) + _ROUNDING)
    return values[is_tested] if is_tested.any() else values
