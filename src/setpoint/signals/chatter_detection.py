"""The chatter check of a recording, with its natural frequencies and spindle speed."""

from pathlib import Path

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._support.names import listing, name_key, plain
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError, TableError
from setpoint.signals.chatter import FEWEST_TURNS, NEAR, Chatter, check_chatter, natural_frequencies
from setpoint.signals.extraction import prepared, window_in
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.reading import read_recording
from setpoint.signals.recordings.recording import Channel, Recording, RecordingError
from setpoint.signals.recordings.sampling import sampled

_SPINDLES = ("rpm", "nrpm", "spindle", "spindlespeed", "spindlerpm", "speedrpm")
_HAMMERS = ("force", "hammer", "impact", "excitation", "f", "kraft")


def hammered(path: Path, recipe: Recipe) -> Vector:
    """Return the natural frequencies that a hammer test shows.

    It is made with another instrument than the cuts, so their rate stands in only where it states none.
    """
    try:
        test = read_recording(path)
        if test.rate is None:
            test = sampled(test, Recipe(rate=recipe.rate, rate_is_given=True))
    except RecordingError as error:
        raise TableError(f"The hammer test {path} {error}.") from None
    if test.rate is None:
        raise SpecError(f"The hammer test {path.name} does not state its sampling rate. Give it with --rate.")
    samples = test.samples.astype(float)
    hammers = [j for j, channel in enumerate(test.in_step) if name_key(channel.name) in _HAMMERS]
    force = hammers[0] if hammers and len(samples) > 1 else None
    frequencies = natural_frequencies(samples, test.rate, force) if np.isfinite(samples).all() else np.empty(0)
    if not len(frequencies):
        raise TableError(f"The hammer test {path.name} shows no resonance. State it with --natural-frequency.")
    return frequencies.round(1)


def spindle_speeds(table: Table, stated: float | str | None, *, needed: bool) -> Vector:
    if isinstance(stated, int | float):
        return np.full(len(table), float(stated))
    likely = [
        c for c in table.columns if name_key(c.partition("[")[0].partition("(")[0]) in _SPINDLES or "rpm" in name_key(c)
    ]
    if stated is None and not needed:
        return table.readable_numbers(likely[0]) if len(likely) == 1 else np.full(len(table), np.nan)
    if stated is None and len(likely) != 1:
        among = f" It could be {listing(likely, 'or')}." * bool(likely)
        raise SpecError(
            f"The chatter check needs the spindle speed. Give its column, or the rpm, with --spindle.{among}"
        )
    return table.numbers(stated or likely[0])


def chatter_in(
    recording: Recording, recipe: Recipe, natural: tuple[float, ...], spindle: float
) -> tuple[tuple[Chatter, ...], str]:
    """The check of each window, or why there is none."""
    recording, windows = prepared(recording, recipe)
    main = recording.main
    if recording.rate is None:
        raise SpecError(
            "The chatter check needs the sampling rate, which the recordings do not state. Give it with --rate."
        )
    lowest = min(natural) * (1 - NEAR)
    if not 0 < lowest < max(recording.rates) / 2:
        raise SpecError(
            f"A natural frequency of {plain(min(natural))} Hz cannot be seen at "
            f"{plain(max(recording.rates))} samples a second."
        )
    in_step: dict[tuple[float, int], list[Channel]] = {}
    for channel, rate in zip(recording.contents, recording.rates, strict=True):
        reaches_the_end = window_in(channel, main, windows[-1]).stop <= len(channel.samples) + 1
        if lowest < rate / 2 and reaches_the_end and np.isfinite(channel.samples.sum(dtype=float)):
            in_step.setdefault((rate, len(channel.samples)), []).append(channel)
    if not in_step:
        return (), "no channel is sound"
    if not spindle > 0:
        return (), "the spindle speed is missing"
    if (windows[0].stop - windows[0].start) / recording.rate * spindle < FEWEST_TURNS:
        return (), f"the spindle turns fewer than {FEWEST_TURNS} times"
    worst = []
    for window in windows:
        checks = []
        for (rate, _), channels in in_step.items():
            part = window_in(channels[0], main, window)
            samples = np.array([channel.samples[part] for channel in channels], dtype=float)
            checks.append(check_chatter(samples, rate, spindle, natural))
        worst.append(max(checks, key=lambda check: (check.found, check.share)))
    return tuple(worst), ""
