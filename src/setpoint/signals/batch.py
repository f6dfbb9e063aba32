"""Reading the recordings of many cuts. Only a few are in memory at a time, and a bad one does not stop the rest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._support.jobs.processes import map_in_threads_or_cluster
from setpoint._support.names import match
from setpoint.messages import Message, spelled
from setpoint.signals.chatter import ChatterCheck
from setpoint.signals.chatter_check import NotCheckedError, check_recording
from setpoint.signals.extraction import RecordingFeatures, extract_features
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.reading import read_recording
from setpoint.signals.recordings.recording import RecordingError
from setpoint.signals.recordings.sampling import sampled

# At most this many readable recordings are examined to find the usual channels.
_MOST_PROBED = 5


@dataclass(frozen=True)
class CutSignals:
    """The features, faults and chatter checks of one cut's recording.

    Attributes:
        extracted: Its features, or None if it could not be used.
        faults: What is wrong with it.
        chatter: The chatter check of each window, if it was checked.
        unused: The names of the file's other channels and long arrays, which the recipe does not use.
    """

    extracted: RecordingFeatures | None
    faults: tuple[str, ...]
    chatter: tuple[ChatterCheck, ...] = ()
    unused: tuple[str, ...] = ()

    @property
    def row_count(self) -> int:
        """The rows that it has in the table of features: one for each window, or one without features."""
        return len(self.extracted.starts) if self.extracted else 1

    @property
    def is_complete(self) -> bool:
        """Whether no feature is missing."""
        return self.extracted is not None and bool(np.isfinite(self.extracted.features).all())


class _ChannelSetup(NamedTuple):
    """The channels of a recording, and how they were sampled."""

    channels: tuple[str, ...]
    units: tuple[str, ...]
    rate: float | None
    rates: tuple[float, ...]


def fault_cell(faults: Sequence[str]) -> str | None:
    """Return a recording's faults for the column `signal_fault`. Tables are saved, so options are spelled as flags."""
    return spelled(Message.joined("; ", faults), "command") or None


def with_usual_channels(recipe: Recipe, paths: list[Path | None], *, must_compare: bool) -> Recipe:
    """Fill in the channels and units that most of the first few readable recordings have.

    If `must_compare` is set or the recipe has a rate, their sampling rates are filled in too. A recording at another
    rate is then reported as faulty.
    """
    usual = _usual_setup(paths, recipe)
    if usual is None:
        return recipe
    unknown_rates = (0.0,) * len(usual.channels)
    recipe = replace(recipe, channels=usual.channels, units=usual.units, rates=unknown_rates)
    if must_compare or recipe.rate:
        recipe = replace(recipe, rate=recipe.rate or usual.rate, rates=usual.rates)
    return recipe


def with_commonest_rate(recipe: Recipe, extracted: list[RecordingFeatures]) -> Recipe:
    """Fill in the rates at which most recordings turned out to be sampled."""
    uses = Counter((recording.rate, recording.rates) for recording in extracted)
    rate, rates = max(uses, key=uses.__getitem__)
    return replace(recipe, rate=rate, rates=() if recipe.is_from_0_2 else rates)


def read_all(
    paths: list[Path | None],
    spindles_hz: Vector,
    recipe: Recipe,
    natural_hz: tuple[float, ...],
    jobs: int,
    *,
    same_rate: bool,
) -> list[CutSignals]:
    """Extract the features of every recording, and check it for chatter if there are natural frequencies.

    Args:
        paths: Each cut's recording, or None if it names none.
        spindles_hz: Each cut's spindle speed.
        recipe: How to make the features.
        natural_hz: The natural frequencies near which to look for chatter.
        jobs: The number of workers.
        same_rate: Whether to disregard the files' rates if the recipe has none, so that the features compare.
    """
    absolute_paths = [path.absolute() if path else None for path in paths]  # a worker may have another folder
    tasks = list(zip(absolute_paths, spindles_hz, strict=True))
    return map_in_threads_or_cluster(partial(_read_one, recipe, natural_hz, same_rate), tasks, jobs, "Reading signals")


def _usual_setup(paths: list[Path | None], recipe: Recipe) -> _ChannelSetup | None:
    """Return the first setup that two recordings share, or else the first one's. None if no file can be read."""
    seen: Counter[_ChannelSetup] = Counter()
    for path in filter(None, paths):
        try:
            recording = sampled(read_recording(path), recipe)
        except RecordingError:
            continue
        setup = _ChannelSetup(recording.channels, recording.units, recording.rate, recording.rates)
        seen[setup] += 1
        if seen[setup] > 1 or seen.total() >= _MOST_PROBED:
            break
    return max(seen, key=seen.__getitem__, default=None)


def _read_one(
    recipe: Recipe, natural_hz: tuple[float, ...], same_rate: bool, task: tuple[Path | None, float]
) -> CutSignals:
    path, spindle_hz = task
    if path is None:
        return CutSignals(None, ("names no file",))
    try:
        recording = read_recording(path)
        extracted = extract_features(recording, recipe, same_rate=same_rate)
    except RecordingError as error:
        return CutSignals(None, (error.message,))
    unused = tuple(name for name in (*recording.channels, *recording.left_out) if not _is_among(name, recipe.channels))
    faults = extracted.faults
    checks: tuple[ChatterCheck, ...] = ()
    if natural_hz:
        try:
            checks = check_recording(recording, recipe, natural_hz, spindle_hz)
        except NotCheckedError as reason:
            faults = (*faults, "chatter is not checked, since " + reason.message)
    return CutSignals(extracted, faults, checks, unused)


def _is_among(name: str, channels: tuple[str, ...]) -> bool:
    return any(match(name, [channel]) for channel in channels)
