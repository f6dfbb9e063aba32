"""From one recording to its features.

The main channel is the one with the most samples. A window is a stretch of time that gets its own row of features.
"""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._support.names import name_key, plain
from setpoint.data.signal_columns import feature_names
from setpoint.errors import SpecError
from setpoint.signals.channel_features import signal_features
from setpoint.signals.health import channel_fault
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.rates import RATE_OPTION, agree
from setpoint.signals.recordings.recording import Channel, Recording, RecordingError
from setpoint.signals.recordings.sampling import sampled, without_rates
from setpoint.signals.trimming import steady_part
from setpoint.signals.wavelets import fewest_samples

# No feature is computed from fewer samples than this.
_FEWEST_SAMPLES = 4

# A channel that lasts over this many times as long as the main one is reported as going on after it.
_OUTLASTING = 1.05


@dataclass(frozen=True)
class RecordingFeatures:
    """The features of one recording.

    Attributes:
        features: A row for each window. They are NaN for a channel that is flat or corrupt.
        faults: What is wrong with the recording.
        rate: The main channel's samples a second.
        starts: The sample of the main channel at which each window starts.
        rates: The rate of each channel, with 0 for an unknown one.
    """

    features: Matrix
    faults: tuple[str, ...]
    rate: float | None
    starts: list[int]
    rates: tuple[float, ...]


def split_into_windows(recording: Recording, recipe: Recipe) -> tuple[Recording, list[slice]]:
    """Return the recipe's channels with their rates, and the main channel's windows after trimming."""
    recording = sampled(recording, recipe)
    kept = _trimmed(recording, recipe)
    length = kept.stop - kept.start
    size = round(recipe.window * _known_rate(recording)) if recipe.window else length
    fewest = max(fewest_samples(recipe.wavelet, recipe.level), size, _FEWEST_SAMPLES)
    if min(size, length) < fewest:
        after = " after trimming" if recipe.trim else ""
        raise RecordingError(f"is too short: it has {min(size, length):,} samples{after}, and needs {fewest:,}")
    return recording, [slice(start, start + size) for start in range(kept.start, kept.stop - size + 1, size)]


def window_in(channel: Channel, main: Channel, window: slice) -> slice:
    """Return the samples of a channel that fall in a window of the main one.

    A window that covers the whole main channel covers the whole of every other channel too.
    """
    if window == slice(0, len(main.samples)):
        return slice(0, len(channel.samples))
    if channel.rate.hertz and main.rate.hertz:
        ratio = channel.rate.hertz / main.rate.hertz
    else:
        ratio = len(channel.samples) / len(main.samples)
    return slice(round(window.start * ratio), round(window.stop * ratio))


def cut_means(features: Matrix, starts: Indices) -> Matrix:
    """Average the features over each cut's windows, leaving out gaps. `starts` are the cuts' first rows."""
    counts = np.add.reduceat(~np.isnan(features), starts, dtype=float)
    return np.add.reduceat(np.nan_to_num(features), starts) / np.where(counts > 0, counts, np.nan)


def extract_features(recording: Recording, recipe: Recipe, *, same_rate: bool = False) -> RecordingFeatures:
    """Compute a recording's features, one channel at a time. Without a rate, frequencies are in cycles a sample.

    With `same_rate`, the file's own rate is disregarded if the recipe has none. The features then compare with
    those of the earlier recordings, which had no rate.
    """
    if same_rate and not recipe.rate:
        recording = without_rates(recording)
    recording, windows = split_into_windows(recording, recipe)
    main = recording.main
    faults = list(recording.remarks)
    feature_count = len(feature_names(recipe.level, recipe.band_energies))
    features = np.full((len(windows), len(recording.contents), feature_count), np.nan)
    for position, channel in enumerate(recording.contents):
        mismatch = _mismatch(channel, position, recipe)
        if mismatch:
            faults.append(mismatch)
            continue
        if (recipe.trim or recipe.window) and _outlasts(channel, main):
            faults.append(f"{channel.name} goes on after {main.name} has ended, and that part is left out")
        for row, window in enumerate(windows):
            values, fault = _window_features(channel, window_in(channel, main, window), recipe)
            if values is not None:
                features[row, position] = values
            if fault:
                faults.append(f"{channel.name} {fault}")
    return RecordingFeatures(
        features=features.reshape(len(windows), -1),
        faults=tuple(dict.fromkeys(faults)),
        rate=recording.rate,
        starts=[window.start for window in windows],
        rates=recording.rates,
    )


def _window_features(channel: Channel, window: slice, recipe: Recipe) -> tuple[Vector | None, str | None]:
    """Return the features of a channel's window, and any fault. With any fault but clipping, the features are None."""
    x = np.ascontiguousarray(channel.samples[window], dtype=float)
    fewest = max(fewest_samples(recipe.wavelet, recipe.level), _FEWEST_SAMPLES)
    if len(x) < fewest:
        return None, f"is too short, with fewer than {fewest:,} samples"
    fault = channel_fault(x)
    if fault == "corrupt":
        return None, "has gaps or absurd values"
    if fault == "flat":
        return None, "is flat"
    rate = channel.rate.hertz or 1
    features = signal_features(x, rate, recipe.wavelet, recipe.level, band_energies=recipe.band_energies)
    return features, "is clipped" if fault == "clipped" else None


def _known_rate(recording: Recording) -> float:
    if recording.rate is None:
        raise SpecError(
            "The recordings do not state their sampling rate, which seconds and Hz need. Give it with ",
            RATE_OPTION,
            ".",
        )
    return recording.rate


def _trimmed(recording: Recording, recipe: Recipe) -> slice:
    """Return the main channel's samples that trimming leaves."""
    length = len(recording.main.samples)
    if recipe.trim is None:
        return slice(0, length)
    if recipe.trim == "auto":
        samples = recording.samples
        is_sound = np.isfinite(samples.sum(axis=1, dtype=float))
        return steady_part(samples if is_sound.all() else samples[is_sound])
    at_start, at_end = (_in_samples(size, unit, recording) for size, unit in recipe.trimmed_ends)
    return slice(at_start, max(length - at_end, at_start))


def _in_samples(size: float, unit: str, recording: Recording) -> int:
    samples_per_unit = len(recording.main.samples) / 100 if unit == "%" else _known_rate(recording)
    return round(size * samples_per_unit)


def _mismatch(channel: Channel, position: int, recipe: Recipe) -> str | None:
    """Say why a channel's features would not compare with those of the other recordings, if so."""
    expected_unit = recipe.units[position] if position < len(recipe.units) else ""
    if channel.unit and expected_unit and name_key(channel.unit) != name_key(expected_unit):
        return f"{channel.name} is in {channel.unit}, and not in {expected_unit}"
    rate = recipe.rates[position] if position < len(recipe.rates) else 0
    if channel.rate.hertz and rate and not agree(channel.rate.hertz, rate):
        return f"{channel.name} is sampled at {plain(channel.rate.hertz)} Hz, and not at {plain(rate)}"
    return None


def _outlasts(channel: Channel, main: Channel) -> bool:
    if not channel.rate.hertz or not main.rate.hertz:
        return False
    return len(channel.samples) / channel.rate.hertz > _OUTLASTING * len(main.samples) / main.rate.hertz
