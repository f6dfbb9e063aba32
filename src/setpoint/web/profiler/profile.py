"""Every response's curve along every factor, through one setting. It needs only the model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from setpoint._numerics.arrays import Mask, Vector
from setpoint._numerics.validation.calibration import LEVEL
from setpoint._support.names import plain
from setpoint.fitting.model import Model
from setpoint.objectives.candidates import Estimate
from setpoint.reporting.effects import moved
from setpoint.reporting.factor_axes import round_log_values, round_values
from setpoint.spec.axis import Axis

_POINTS = 41
_MOST_STOPS = 400


@dataclass(frozen=True)
class Curves:
    """Along one factor."""

    factor: int
    values: Vector
    bands: dict[str, tuple[Vector, Vector, Vector]]  # the mean, low and high of each response
    outside: Mask  # the tested region


@dataclass(frozen=True)
class Profile:
    setting: Vector
    estimates: dict[str, Estimate]
    extrapolates: bool
    broken: list[str]  # the rules that the setting breaks
    curves: list[Curves]


@dataclass(frozen=True)
class Profiler:
    model: Model

    @cached_property
    def tested(self) -> dict[int, tuple[float, float]]:
        """Each factor's range among the runs that every response has."""
        ranges: dict[int, tuple[float, float]] = {}
        for region in self.model.regions:
            for j, low, high in zip(region.columns.tolist(), region.low.tolist(), region.high.tolist(), strict=True):
                known = ranges.get(j, (low, high))
                ranges[j] = max(low, known[0]), min(high, known[1])
        return ranges

    @cached_property
    def stops(self) -> dict[int, Vector]:
        """The values that each factor can be moved to, thinned if many. A given one goes where it was tested."""
        found = {}
        for j in self.model.space.where("set", "given"):
            axis = self.model.space.axes[j]
            if axis.is_log_range and axis.size > _MOST_STOPS:
                found[j] = axis.round_ratios(*axis.ends, _MOST_STOPS)
            elif axis.role == "set":
                marks = round_values(0, axis.size - 1, _MOST_STOPS) if axis.size > _MOST_STOPS else range(axis.size)
                found[j] = axis.values(np.union1d(marks, [axis.size - 1]).astype(np.int64))
            else:
                low, high = self.tested.get(j, axis.ends)
                inner = (round_log_values if axis.is_log else round_values)(low, high, _POINTS)
                values = range(len(axis.labels)) if axis.labels else [low, high, *inner]
                found[j] = np.union1d(values, axis.levels)
        return {j: values for j, values in found.items() if len(values) > 1}

    def middle(self) -> Vector:
        """Today's setting where that is stated, and otherwise the middle of each range."""
        space = self.model.space
        middles = [_middle(axis) for axis in space.axes]
        setting = [middle if a.current is None else a.current for a, middle in zip(space.axes, middles, strict=True)]
        return space.snap(np.array([setting]))[0] if space.mixture else np.array(setting)

    def steepest(self, setting: Vector, most: int) -> list[int]:
        """The factors that move some response most, against the other factors."""
        if len(self.stops) <= most:
            return list(self.stops)
        curves = self(setting, list(self.stops)).curves
        rises = np.nan_to_num([[np.ptp(mean) for mean, _, _ in each.bands.values()] for each in curves])
        order = np.argsort(-(rises / rises.max(axis=0).clip(1e-300)).max(axis=1), kind="stable")
        return sorted(curves[k].factor for k in order[:most])

    def move(self, setting: Vector, j: int, value: float) -> Vector:
        """With one factor on the step nearest the value. A mixture's other parts make up its total."""
        space = self.model.space
        space.axes[j].check_positive(np.array([value]))
        value = space.axes[j].snap(np.array([value]))[0] if space.axes[j].role == "set" else float(plain(value))
        setting = moved(space, setting[None], [j], np.array([[value]]))[0]
        if j in space.parts:
            setting[space.parts] = space.holding([j, *space.where("given")], setting).snap(setting[None])[
                0, space.parts
            ]
        return setting

    def __call__(self, setting: Vector, factors: list[int]) -> Profile:
        """All the curves are one batch of predictions."""
        space, spans = self.model.space, [self._span(j, setting[j]) for j in factors]
        rows = [
            moved(space, np.tile(setting, (len(v), 1)), [j], v[:, None]) for j, v in zip(factors, spans, strict=True)
        ]
        columns = self.model.columns(np.vstack([setting, *rows]), LEVEL)
        cuts = np.cumsum([1, *map(len, spans)])
        parts = {name: np.split(column, cuts) for name, column in columns.items()}

        def bands(k: int) -> dict[str, tuple[Vector, Vector, Vector]]:
            return {
                r: (parts[f"{r}_predicted"][k], parts[f"{r}_low"][k], parts[f"{r}_high"][k])
                for r in self.model.responses
            }

        return Profile(
            setting,
            {name: Estimate(*(float(part[0]) for part in band)) for name, band in bands(0).items()},
            bool(columns["extrapolates"][0]),
            space.broken(setting),
            [Curves(j, spans[k - 1], bands(k), parts["extrapolates"][k]) for k, j in enumerate(factors, start=1)],
        )

    def _span(self, j: int, value: float) -> Vector:
        axis = self.model.space.axes[j]
        ends = np.union1d(self.stops[j], [value])
        return ends if axis.labels else np.union1d(axis.between(ends[0], ends[-1], _POINTS), [value])


def _middle(axis: Axis) -> float:
    middle = axis.at_shares(np.array([0.5])) if axis.is_log_range else axis.values(np.array([axis.size // 2]))
    return float(middle[0])
