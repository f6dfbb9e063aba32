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

_MOST_PROBED = 5  # the recordings that are read at most, to find the usual channels


@dataclass(frozen=True)
class CutSignals:
    """What was made of one cut's recording.

    Attributes:
        extracted: Its features, or None if it could not be used.
        faults: What is wrong with it.
        chatter: The chatter check of each window, if it was checked.
        unused: What else the file holds that may be a channel.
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


class _Form(NamedTuple):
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

    Their rates are filled in too, and so bind the other recordings, if the features must compare or a rate is stated.
    """
    usual = _usual_form(paths, recipe)
    if usual is None:
        return recipe
    recipe = replace(recipe, channels=usual.channels, units=usual.units, rates=(0.0,) * len(usual.channels))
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
    spindles: Vector,
    recipe: Recipe,
    natural: tuple[float, ...],
    jobs: int,
    *,
    same_rate: bool,
) -> list[CutSignals]:
    """Extract the features of every recording, and check it for chatter if there are natural frequencies.

    Args:
        paths: Each cut's recording, or None if it names none.
        spindles: Each cut's spindle speed in Hz.
        recipe: How to make the features.
        natural: The natural frequencies in Hz.
        jobs: The number of workers.
        same_rate: As for `extract_features`.
    """
    absolute_paths = [path.absolute() if path else None for path in paths]  # a worker may have another folder
    tasks = list(zip(absolute_paths, spindles, strict=True))
    return map_in_threads_or_cluster(partial(_read_one, recipe, natural, same_rate), tasks, jobs, "Reading signals")


def _usual_form(paths: list[Path | None], recipe: Recipe) -> _Form | None:
    seen: Counter[_Form] = Counter()
    for path in filter(None, paths):
        try:
            recording = sampled(read_recording(path), recipe)
        except RecordingError:
            continue
        form = _Form(recording.channels, recording.units, recording.rate, recording.rates)
        seen[form] += 1
        if seen[form] > 1 or seen.total() >= _MOST_PROBED:
            break
    return max(seen, key=seen.__getitem__, default=None)


def _read_one(
    recipe: Recipe, natural: tuple[float, ...], same_rate: bool, task: tuple[Path | None, float]
) -> CutSignals:
    path, spindle = task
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
    if natural:
        try:
            checks = check_recording(recording, recipe, natural, spindle)
        except NotCheckedError as reason:
            faults = (*faults, "chatter is not checked, since " + reason.message)
    return CutSignals(extracted, faults, checks, unused)


def _is_among(name: str, channels: tuple[str, ...]) -> bool:
    return any(match(name, [channel]) for channel in channels)
