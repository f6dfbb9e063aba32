"""What `signals` read, as text, and chosen cuts as a page."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._support.names import count, hint, join, plain, quote
from setpoint.errors import SpecError
from setpoint.reporting.plotting import BLUE, GREY, ORANGE, SHADE, Figure, axis, figure, line, numbers
from setpoint.reporting.rendering import plotly_script, render
from setpoint.reporting.text import blocks, wrapped
from setpoint.signals.chatter import NEAR
from setpoint.signals.extraction import prepared, window_in
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.reading import read_recording
from setpoint.signals.statistics import spectrum
from setpoint.signals.tabulating import Tabulated
from setpoint.signals.wavelets import bands, shortest

_MOST_NOTES, _MOST_CHANNELS, _MOST_HARMONICS, _BANDS, _POINTS = 30, 4, 400, 4, 1000


def _summary(found: Tabulated) -> list[str]:
    recipe, read = found.recipe, sum(cut.extracted is not None for cut in found.cuts)
    windows = f" in {count(len(found.rows), 'window')}" * bool(recipe.window)
    lines = [
        f"Read {read:,} of {count(len(found.cuts), 'recording')}{windows}: {_channels(recipe)}. Each row has "
        f"{count(len(recipe.names), 'feature')}, with the wavelet {recipe.wavelet} at level {recipe.level}."
    ]
    if found.natural:
        chattering = [_name(found, i) for i, cut in enumerate(found.cuts) if any(check.found for check in cut.chatter)]
        near, checked = (
            join(f"{plain(float(f))} Hz" for f in found.natural),
            sum(bool(cut.chatter) for cut in found.cuts),
        )
        lines.append(
            f"Chatter near {near}: in {len(chattering):,} of {count(checked, 'cut')} "
            f"checked{': ' * bool(chattering)}{join(chattering)}."
        )
    return lines


def _channels(recipe: Recipe) -> str:
    """Name the channels with their units, as in `Fx [N] and Fy [N] at 1000 Hz; sound at 48000 Hz`."""
    by_rate: dict[float, list[str]] = {}
    for name, unit, rate in zip_longest(recipe.channels, recipe.units, recipe.rates):
        by_rate.setdefault(rate or recipe.rate or 0, []).append(f"{name} [{unit}]" if unit else name)
    return "; ".join(f"{join(names)} at {plain(rate)} Hz" if rate else join(names) for rate, names in by_rate.items())


def _name(found: Tabulated, cut: int) -> str:
    path = found.paths[cut]
    return path.name if path else ""


def signals_text(found: Tabulated) -> str:
    more = len(found.notes) - _MOST_NOTES
    notes = [*found.notes[:_MOST_NOTES], *[f"And {more:,} more: see the column signal_fault."] * (more > 0)]
    return blocks(
        list(map(wrapped, _summary(found))), ["Notes:"] * bool(notes) + [wrapped(note, "- ") for note in notes]
    )


def signals_html(found: Tabulated, names: Sequence[str]) -> str:
    usable = {_name(found, i): i for i, cut in enumerate(found.cuts) if cut.extracted}
    stems = {name.rpartition(".")[0]: i for name, i in usable.items()} | usable
    if unknown := [name for name in names if name not in stems]:
        raise SpecError(f"{quote(unknown[0])} is not among the recordings that were read. {hint(unknown[0], usable)}")
    rows = list(usable.values())
    worst = max(rows, key=lambda i: max((check[:2] for check in found.cuts[i].chatter), default=(False, 0)))
    shown = [stems[name] for name in names] or sorted({rows[0], rows[-1], worst})
    cuts = [_cut(found, i) for i in shown]
    return render(
        "signals.html",
        name=found.table.name,
        summary=_summary(found),
        cuts=cuts,
        notes=found.notes,
        natural=found.natural,
        plotly=plotly_script(),
    )


def _cut(found: Tabulated, i: int) -> dict[str, Any]:
    path, cut = found.paths[i], found.cuts[i]
    assert path
    recording, windows = prepared(read_recording(path), found.recipe)
    k = max(range(len(cut.chatter)), key=lambda k: cut.chatter[k][:2], default=0)
    check = cut.chatter[k] if cut.chatter else None
    channels = {}
    for channel in recording.contents[:_MOST_CHANNELS]:
        samples, rate = channel.samples, channel.rate.hertz
        window = window_in(channel, recording.main, windows[k])
        x = samples[window].astype(float)
        if len(x) >= shortest(found.recipe.wavelet, found.recipe.level) and np.isfinite(samples).all() and np.ptp(x):
            spindle = check.spindle if check else found.spindles[i]
            parts = bands(x, found.recipe.wavelet, found.recipe.level, _BANDS)
            channels[channel.name] = {
                "signal": _signal(samples.astype(float), rate, "", 200, window),
                "spectrum": _spectrum(
                    x, rate, spindle, found.natural, check.frequency if check and check.found else None
                ),
                "bands": [_signal(part, rate, _band(n, rate, found.recipe.level), 150) for n, part in enumerate(parts)],
            }
    verdict = "" if check is None else f"Chatter at {check.frequency:.0f} Hz." if check.found else "No chatter."
    return {
        "name": path.name,
        "remark": " ".join([verdict, *(f"{fault}." for fault in cut.faults)]),
        "channels": channels,
    }


def _band(band: int, rate: float | None, level: int) -> str:
    width = (rate or 0) / 2 ** (level + 1)
    return f"{band * width:.0f}–{(band + 1) * width:.0f} Hz" if rate else f"band {band + 1}"


def _extremes(values: Vector) -> Any:
    """Of many points, the least and the greatest in each stretch, so that no peak is lost."""
    if len(values) <= 2 * _POINTS:
        return np.arange(len(values))
    size = -(-len(values) // _POINTS)
    stretches = np.pad(values, (0, -len(values) % size), "edge").reshape(-1, size)
    return np.unique(
        np.array([stretches.argmin(axis=1), stretches.argmax(axis=1)]) + size * np.arange(len(stretches))
    ).clip(max=len(values) - 1)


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


def _signal(x: Vector, rate: float | None, title: str, height: int, kept: slice | None = None) -> Figure:
    shown, step = _extremes(x), 1 / (rate or 1)
    trace = line(numbers(shown * step), numbers(x[shown]), "", BLUE, hoverinfo="x+y") | {
        "line": {"color": BLUE, "width": 0.8}
    }
    ends = [(0, kept.start), (kept.stop, len(x))] if kept else []
    shapes = [_shade(start * step, stop * step, SHADE) for start, stop in ends if start < stop]
    return figure([trace], axis("time [s]" if rate else "sample"), axis(title), height, shapes=shapes)


def _spectrum(x: Vector, rate: float | None, spindle: float, natural: Sequence[float], chatter: float | None) -> Figure:
    frequencies, power = spectrum(x, rate or 1, tapered=True)
    shown, floor = _extremes(power)[1:], np.quantile(power, 0.2) or power.max() * 1e-12
    traces = [
        line(numbers(frequencies[shown]), numbers(power[shown].clip(floor)), "", BLUE, hoverinfo="x+y")
        | {"line": {"color": BLUE, "width": 0.8}}
    ]
    if rate and spindle > 0:
        harmonics = spindle * np.arange(1, min(int(frequencies[-1] / spindle), _MOST_HARMONICS) + 1)
        marker = {"symbol": "line-ns-open", "size": 8, "color": GREY}
        traces.append(
            {
                "x": numbers(harmonics),
                "y": numbers(0 * harmonics + 3 * power.max()),
                "mode": "markers",
                "marker": marker,
                "hoverinfo": "x",
            }
        )
    if chatter:
        height = power[np.abs(frequencies - chatter).argmin()]
        traces.append(
            {
                "x": [chatter],
                "y": numbers([height]),
                "mode": "markers",
                "marker": {"color": ORANGE, "size": 10},
                "hoverinfo": "x",
            }
        )
    shapes = [
        _shade(f * (1 - NEAR), min(f * (1 + NEAR), float(frequencies[-1])), "rgba(217,84,30,0.10)")
        for f in natural
        if f * (1 - NEAR) < frequencies[-1]
    ]
    across = axis(
        "frequency [Hz]" if rate else "cycles a sample", range=[0, float(frequencies[-1])], exponentformat="none"
    )
    return figure(
        traces,
        across,
        axis("power density", type="log", exponentformat="power", dtick=2),
        260,
        shapes=shapes,
        dragmode="zoom",
    )
