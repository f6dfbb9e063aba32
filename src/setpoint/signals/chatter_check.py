"""The chatter check of a whole recording, and the natural frequencies and spindle speed that it needs."""

from pathlib import Path

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._support.names import listing, name_key, plain
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError, TableError
from setpoint.messages import Option
from setpoint.signals.chatter import FEWEST_TURNS, NEAR, ChatterCheck, check_chatter, natural_frequencies, worst_check
from setpoint.signals.extraction import split_into_windows, window_in
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.rates import RATE_OPTION
from setpoint.signals.recordings.reading import read_recording
from setpoint.signals.recordings.recording import Channel, Recording, RecordingError
from setpoint.signals.recordings.sampling import sampled

# The names of a column of spindle speeds, and of the channel of a hammer's own force.
_SPINDLE_NAMES = ("rpm", "nrpm", "spindle", "spindlespeed", "spindlerpm", "speedrpm")
_HAMMER_NAMES = ("force", "hammer", "impact", "excitation", "f", "kraft")


class NotCheckedError(RecordingError):
    """This recording cannot be checked for chatter, though others may. The message says why."""


def hammer_test_frequencies(path: Path, recipe: Recipe) -> Vector:
    """Return the natural frequencies that a hammer test shows.

    The test is recorded with another instrument than the cuts, so the recipe's rate is used only if its file has none.
    """
    try:
        test = read_recording(path)
        if test.rate is None:
            test = sampled(test, Recipe(rate=recipe.rate, rate_is_given=True))
    except RecordingError as error:
        raise TableError(f"The hammer test {path} ", error.message, ".") from None
    if test.rate is None:
        raise SpecError(
            f"The hammer test {path.name} does not state its sampling rate. Give it with ", RATE_OPTION, "."
        )
    samples = test.samples.astype(float)
    hammer_rows = [row for row, channel in enumerate(test.in_step) if name_key(channel.name) in _HAMMER_NAMES]
    force_row = hammer_rows[0] if hammer_rows and len(samples) > 1 else None
    frequencies = natural_frequencies(samples, test.rate, force_row) if np.isfinite(samples).all() else np.empty(0)
    if not len(frequencies):
        raise TableError(
            f"The hammer test {path.name} shows no resonance. State it with ", Option("natural_frequency"), "."
        )
    return frequencies.round(1)


def spindle_rpm(table: Table, stated: float | str | None, *, needed: bool) -> Vector:
    """Return each cut's spindle speed, with NaN where it is unknown.

    Args:
        table: The cuts.
        stated: The speed of all cuts, or its column. By default, the one column that is named like it.
        needed: Whether it is an error to have no such column.
    """
    if isinstance(stated, int | float):
        return np.full(len(table), float(stated))
    likely = [column for column in table.columns if _names_spindle_speed(column)]
    if stated is None and not needed:
        return table.readable_numbers(likely[0]) if len(likely) == 1 else np.full(len(table), np.nan)
    if stated is None and len(likely) != 1:
        candidates = f" It could be {listing(likely, 'or')}." if likely else ""
        raise SpecError(
            "The chatter check needs the spindle speed. Give its column, or the rpm, with ",
            Option("spindle"),
            f".{candidates}",
        )
    return table.numbers(stated or likely[0])


def check_recording(
    recording: Recording, recipe: Recipe, natural_hz: tuple[float, ...], spindle_hz: float
) -> tuple[ChatterCheck, ...]:
    """Return the chatter check of each window. All frequencies are in Hz.

    Raises:
        NotCheckedError: If this recording does not allow the check.
        SpecError: If the sampling rate is unknown, or too low for the natural frequencies.
    """
    recording, windows = split_into_windows(recording, recipe)
    if recording.rate is None:
        raise SpecError(
            "The chatter check needs the sampling rate, which the recordings do not state. Give it with ",
            RATE_OPTION,
            ".",
        )
    lowest_hz = min(natural_hz) * (1 - NEAR)
    if not 0 < lowest_hz < max(recording.rates) / 2:
        raise SpecError(
            f"A natural frequency of {plain(min(natural_hz))} Hz cannot be seen at "
            f"{plain(max(recording.rates))} samples a second."
        )
    groups = _usable_channels(recording, windows[-1], lowest_hz)
    if not groups:
        raise NotCheckedError("no channel is sound")
    if not spindle_hz > 0:
        raise NotCheckedError("the spindle speed is missing")
    window_seconds = (windows[0].stop - windows[0].start) / recording.rate
    if window_seconds * spindle_hz < FEWEST_TURNS:
        raise NotCheckedError(f"the spindle turns fewer than {FEWEST_TURNS} times")

    by_window = []
    for window in windows:
        checks = []
        for (rate, _), channels in groups.items():
            part = window_in(channels[0], recording.main, window)
            samples = np.array([channel.samples[part] for channel in channels], dtype=float)
            checks.append(check_chatter(samples, rate, spindle_hz, natural_hz))
        by_window.append(worst_check(checks))
    return tuple(by_window)


def _names_spindle_speed(column: str) -> bool:
    without_unit = column.partition("[")[0].partition("(")[0]
    return name_key(without_unit) in _SPINDLE_NAMES or "rpm" in name_key(column)


def _usable_channels(
    recording: Recording, last_window: slice, lowest_hz: float
) -> dict[tuple[float, int], list[Channel]]:
    """Group by rate and length the channels that have no gaps, last to the end, and can show the lowest frequency."""
    groups: dict[tuple[float, int], list[Channel]] = {}
    for channel, rate in zip(recording.contents, recording.rates, strict=True):
        # The ends of a window are rounded, so a channel may be one sample short.
        reaches_the_end = window_in(channel, recording.main, last_window).stop <= len(channel.samples) + 1
        has_no_gaps = np.isfinite(channel.samples.sum(dtype=float))
        if lowest_hz < rate / 2 and reaches_the_end and has_no_gaps:
            groups.setdefault((rate, len(channel.samples)), []).append(channel)
    return groups
