"""The axis of a figure along which a factor moves."""

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._support.names import plain
from setpoint.reporting.plotting import Figure, axis, numbers
from setpoint.reporting.wording import label
from setpoint.spec.axis import Axis
from setpoint.web.profiler.profile import round_log_values

_MOST_TICKS = 6


def factor_axis(factor: Axis, values: Vector, margin: float | None = None) -> Figure:
    """Return a Plotly axis for these values of the factor, on its scale.

    Args:
        factor: It gives the title and the scale.
        values: Those that are drawn, in order.
        margin: The share of their range to leave free at each end. By default, Plotly chooses.
    """
    drawn = axis(label(factor.name, factor.unit), **scale_options(factor, values))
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
