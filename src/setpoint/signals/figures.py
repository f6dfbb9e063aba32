"""Figures of one channel: its samples, its spectrum and its wavelet bands."""

import math
from collections.abc import Sequence

import numpy as np

from setpoint._numerics.arrays import Indices, Vector
from setpoint.reporting.plotting import BLUE, GREY, ORANGE, SHADE, Figure, axis, figure, line, numbers
from setpoint.signals.channel_features import spectrum
from setpoint.signals.chatter import NEAR

# At most this many of the spindle's harmonics get a tick.
_MOST_HARMONICS = 400

# A long line is split into this many stretches, and two points of each are drawn.
_STRETCHES = 1000

# The colour behind the frequencies near a natural one.
_TINT = "rgba(217,84,30,0.10)"

# A spectrum is drawn no lower than this quantile of its power, since deep dips would fill most of a log axis.
_FLOOR_QUANTILE = 0.2

# If that quantile is 0, this share of the highest power is the floor.
_LOWEST_FLOOR = 1e-12

# The harmonics' ticks stand at this many times the highest power.
_TICK_HEIGHT = 3


def signal_figure(x: Vector, rate: float | None, kept: slice) -> Figure:
    """Draw a channel in time, and shade the samples that are not `kept`."""
    step = 1 / (rate or 1)
    left_out = [(0, kept.start), (kept.stop, len(x))]
    shapes = [_shade(start * step, stop * step, SHADE) for start, stop in left_out if start < stop]
    return _in_time(x, rate, title="", height=200, shapes=shapes)


def band_figure(x: Vector, rate: float | None, band: int, level: int) -> Figure:
    """Draw a wavelet band in time, titled with its frequencies. Bands count from 0."""
    title = f"band {band + 1}"
    if rate:
        width = rate / 2 ** (level + 1)
        title = f"{band * width:.0f}–{(band + 1) * width:.0f} Hz"
    return _in_time(x, rate, title, height=150, shapes=[])


def spectrum_figure(
    x: Vector, rate: float | None, spindle_hz: float, natural_hz: Sequence[float], chatter_hz: float | None
) -> Figure:
    """Draw the power spectrum, with the spindle's harmonics, the natural frequencies and any chatter, all in Hz."""
    frequencies, power = spectrum(x, rate or 1, tapered=True)
    highest = float(frequencies[-1])
    shown = _extremes(power)[1:]  # without the first point, at or near 0 Hz
    floor = np.quantile(power, _FLOOR_QUANTILE) or power.max() * _LOWEST_FLOOR
    traces = [_thin_line(frequencies[shown], power[shown].clip(floor))]
    if rate and spindle_hz > 0:
        harmonics = spindle_hz * np.arange(1, min(int(highest / spindle_hz), _MOST_HARMONICS) + 1)
        heights = np.full(len(harmonics), _TICK_HEIGHT * power.max())
        ticks = {"symbol": "line-ns-open", "size": 8, "color": GREY}
        traces.append(_markers(numbers(harmonics), numbers(heights), ticks))
    if chatter_hz:
        height = power[np.abs(frequencies - chatter_hz).argmin()]
        traces.append(_markers([chatter_hz], numbers([height]), {"color": ORANGE, "size": 10}))
    shapes = [
        _shade(resonance * (1 - NEAR), min(resonance * (1 + NEAR), highest), _TINT)
        for resonance in natural_hz
        if resonance * (1 - NEAR) < highest
    ]
    x_axis = axis("frequency [Hz]" if rate else "cycles a sample", range=[0, highest], exponentformat="none")
    y_axis = axis("power density", type="log", exponentformat="power", dtick=2)
    return figure(traces, x_axis, y_axis, height=260, shapes=shapes, dragmode="zoom")


def _in_time(x: Vector, rate: float | None, title: str, height: int, shapes: list[Figure]) -> Figure:
    shown = _extremes(x)
    step = 1 / (rate or 1)
    trace = _thin_line(shown * step, x[shown])
    return figure([trace], axis("time [s]" if rate else "sample"), axis(title), height, shapes=shapes)


def _extremes(values: Vector) -> Indices:
    """Return the points to draw: of many, the least and the greatest in each stretch, so that no peak is lost."""
    if len(values) <= 2 * _STRETCHES:
        return np.arange(len(values))
    size = math.ceil(len(values) / _STRETCHES)
    stretches = np.pad(values, (0, -len(values) % size), "edge").reshape(-1, size)
    starts = size * np.arange(len(stretches))
    positions = np.concatenate([starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1)])
    return np.unique(positions).clip(max=len(values) - 1)


def _thin_line(x: Vector, y: Vector) -> Figure:
    return line(numbers(x), numbers(y), "", BLUE, hoverinfo="x+y") | {"line": {"color": BLUE, "width": 0.8}}


def _markers(x: list[float], y: list[float], marker: Figure) -> Figure:
    return {"x": x, "y": y, "mode": "markers", "marker": marker, "hoverinfo": "x"}


def _shade(start: float, stop: float, colour: str) -> Figure:
    return {
        "type": "rect",
        "x0": start,
        "x1": stop,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "fillcolor": colour,
        "line": {"width": 0},
    }
