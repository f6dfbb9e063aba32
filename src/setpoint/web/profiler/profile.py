"""Every response's curve along every factor, through one setting. It needs only the model.

`j` is a factor's position among the model's axes, and so also in a setting.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Mask, Vector
from setpoint._numerics.validation.calibration import LEVEL
from setpoint._support.names import plain
from setpoint.fitting.model import Model
from setpoint.objectives.candidates import Estimate
from setpoint.reporting.effects import with_factors_at
from setpoint.reporting.factor_axes import round_log_values, round_values
from setpoint.spec.axis import Axis

_POINTS = 41
"""The number of points on a curve."""

_MOST_VALUES = 400
"""About the most values that a factor's slider offers."""


class Band(NamedTuple):
    """A response's predictions at some settings, with the ends of their intervals."""

    mean: Vector
    low: Vector
    high: Vector

    def part(self, rows: slice) -> "Band":
        """Return the band at some of its settings."""
        return Band(self.mean[rows], self.low[rows], self.high[rows])


@dataclass(frozen=True)
class Curves:
    """Every response's curve along one factor.

    Attributes:
        factor: The factor's position among the axes.
        values: The factor's values along the curves.
        bands: Each response's predictions there.
        outside: Which of those settings lie outside the tested region.
    """

    factor: int
    values: Vector
    bands: dict[str, Band]
    outside: Mask


@dataclass(frozen=True)
class Profile:
    """The predictions at one setting, the rules that it breaks, and the curves through it."""

    setting: Vector
    estimates: dict[str, Estimate]
    extrapolates: bool
    broken: list[str]
    curves: list[Curves]


@dataclass(frozen=True)
class Profiler:
    """Moves a setting one factor at a time. Calling it gives the profile through a setting."""

    model: Model

    @cached_property
    def tested(self) -> dict[int, tuple[float, float]]:
        """Each factor's tested range. Where responses were measured in different runs, it is the range they share."""
        ranges: dict[int, tuple[float, float]] = {}
        for region in self.model.regions:
            for j, low, high in zip(region.columns.tolist(), region.low.tolist(), region.high.tolist(), strict=True):
                low_so_far, high_so_far = ranges.get(j, (low, high))
                ranges[j] = (max(low, low_so_far), min(high, high_so_far))
        return ranges

    @cached_property
    def allowed_values(self) -> dict[int, Vector]:
        """The values that each factor can be moved to. A factor with only one is left out."""
        allowed = {j: self._allowed_values_of(j) for j in self.model.space.where("set", "given")}
        return {j: values for j, values in allowed.items() if len(values) > 1}

    def _allowed_values_of(self, j: int) -> Vector:
        """Return a factor's steps, thinned if they are many. A given factor may take values across its tested range."""
        axis = self.model.space.axes[j]
        if axis.is_log_range and axis.size > _MOST_VALUES:
            return axis.round_ratios(*axis.ends, _MOST_VALUES)
        if axis.role == "set":
            last = axis.size - 1
            steps = round_values(0, last, _MOST_VALUES) if axis.size > _MOST_VALUES else range(axis.size)
            return axis.values(np.union1d(steps, [last]).astype(np.int64))
        if axis.labels:
            return np.union1d(range(len(axis.labels)), axis.levels)
        low, high = self.tested.get(j, axis.ends)
        between = round_log_values(low, high, _POINTS) if axis.is_log else round_values(low, high, _POINTS)
        return np.union1d([low, high, *between], axis.levels)

    def middle(self) -> Vector:
        """Return today's setting where that is stated, and otherwise the middle of each range."""
        space = self.model.space
        setting = np.array([_middle(axis) if axis.current is None else axis.current for axis in space.axes])
        return space.snap(setting[None])[0] if space.mixture else setting

    def steepest(self, setting: Vector, most: int) -> list[int]:
        """Return the `most` factors that matter most, in the order of the axes.

        A factor's score is how far it moves a response, as a share of how far the strongest factor moves that response.
        The response for which that share is highest counts.
        """
        if len(self.allowed_values) <= most:
            return list(self.allowed_values)
        all_curves = self(setting, list(self.allowed_values)).curves
        rises = np.nan_to_num([[np.ptp(band.mean) for band in curves.bands.values()] for curves in all_curves])
        relative_rises = rises / rises.max(axis=0).clip(1e-300)  # factors by responses
        steepest_first = np.argsort(-relative_rises.max(axis=1), kind="stable")
        return sorted(all_curves[position].factor for position in steepest_first[:most])

    def move(self, setting: Vector, j: int, value: float) -> Vector:
        """Return the setting with factor `j` on the step nearest the value. A mixture's other parts keep its total."""
        space = self.model.space
        axis = space.axes[j]
        axis.check_positive(np.array([value]))
        value = axis.snap(np.array([value]))[0] if axis.role == "set" else float(plain(value))
        setting = with_factors_at(space, setting[None], [j], np.array([[value]]))[0]
        if j in space.parts:
            other_parts_free = space.holding([j, *space.where("given")], setting)
            on_steps = other_parts_free.snap(setting[None])[0]
            setting[space.parts] = on_steps[space.parts]
        return setting

    def __call__(self, setting: Vector, factors: list[int]) -> Profile:
        """Return the profile along these factors. The setting and all its curves are predicted in one batch."""
        space = self.model.space
        spans = {j: self._span(j, setting[j]) for j in factors}
        lines = [
            with_factors_at(space, np.tile(setting, (len(span), 1)), [j], span[:, None]) for j, span in spans.items()
        ]
        batch = np.vstack([setting, *lines])
        forecasts = self.model.forecasts(batch)
        bands = {name: Band(forecast.mean, *forecast.interval(LEVEL)) for name, forecast in forecasts.items()}
        outside = self.model.extrapolates(batch)

        curves = []
        start = 1  # Row 0 of the batch is the setting itself.
        for j, span in spans.items():
            rows = slice(start, start + len(span))
            curves.append(Curves(j, span, {name: band.part(rows) for name, band in bands.items()}, outside[rows]))
            start = rows.stop
        estimates = {
            name: Estimate(float(band.mean[0]), float(band.low[0]), float(band.high[0])) for name, band in bands.items()
        }
        return Profile(setting, estimates, bool(outside[0]), space.broken_rules(setting), curves)

    def _span(self, j: int, value: float) -> Vector:
        """Return the values along a factor's curve, which include its present one."""
        axis = self.model.space.axes[j]
        allowed = np.union1d(self.allowed_values[j], [value])
        if axis.labels:
            return allowed
        return np.union1d(axis.between(allowed[0], allowed[-1], _POINTS), [value])


def _middle(axis: Axis) -> float:
    middle = axis.at_shares(np.array([0.5])) if axis.is_log_range else axis.values(np.array([axis.size // 2]))
    return float(middle[0])
