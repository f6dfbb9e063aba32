"""The axis of a figure along which a factor moves."""

import math

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._support.names import plain, round_step
from setpoint.reporting.plotting import Figure, axis, numbers
from setpoint.reporting.wording import name_with_unit
from setpoint.spec.axis import Axis

# A log axis has about this many ticks at most.
_MOST_TICKS = 6
# A round value that lies beyond an end by less than this share of a step still counts.
_ROUNDING = 1e-9


def factor_axis(factor: Axis, values: Vector, margin: float | None = None) -> Figure:
    """Return a Plotly axis for these values of the factor, on its scale.

    Args:
        factor: The factor, which gives the title and the scale.
        values: The values that are drawn, in rising order.
        margin: The share of their range to leave free at each end. By default, Plotly chooses.
    """
    drawn = axis(name_with_unit(factor.name, factor.unit), **scale_options(factor, values))
    if margin is not None:
        low, high = factor.to_scale(values[[0, -1]])
        room = margin * (high - low) if high > low else 1
        drawn["range"] = numbers([low - room, high + room])
    return drawn


def scale_options(factor: Axis, values: Vector) -> Figure:
    """Return the options of a log axis, if the factor has one. Ticks read 0.001, as Plotly's 1m looks like a unit."""
    if not factor.is_log:
        return {}
    ticks = round_log_values(float(np.min(values)), float(np.max(values)), _MOST_TICKS)
    return {"type": "log", "tickvals": ticks, "ticktext": [plain(tick) for tick in ticks], "hoverformat": ".3~g"}


def round_log_values(low: float, high: float, most: int) -> list[float]:
    """Return up to about `most` round values from `low` to `high`, spread evenly on a log scale."""
    if high < 10 * low:  # within one decade, even steps look even enough
        return round_values(low, high, most)
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    # Take the densest of these series that gives few enough values.
    for mantissas in ((1, 1.5, 2, 3, 4, 5, 7), (1, 2, 5), (1, 3), (1,)):
        values = [float(f"{mantissa}e{decade}") for decade in decades for mantissa in mantissas]
        values = [value for value in values if low <= value <= high]
        if len(values) <= most:
            break
    return values[:: math.ceil(len(values) / most)]


def round_values(low: float, high: float, most: int) -> list[float]:
    """Return up to about `most` evenly spaced round values between `low` and `high`."""
    if not 0 < high - low < np.inf:
        return []
    step = round_step(high - low, most)
    first = np.ceil(low / step - _ROUNDING)
    last = np.floor(high / step + _ROUNDING)
    return [float(plain(multiple * step)) for multiple in np.arange(first, last + 1)]
