"""From a table of cuts and their recordings to a table of features. Only a few recordings are in memory at a time."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._support.jobs.processes import each_anywhere
from setpoint._support.names import count, join, listing, match, plain, quote
from setpoint.data.signal_columns import (
    CHATTER,
    CHATTER_FREQUENCY,
    CHATTER_SHARE,
    FAULT,
    RECIPE,
    WINDOW,
    signal_columns,
)
from setpoint.data.tables.table import Table
from setpoint.errors import TableError
from setpoint.signals.chatter import Chatter
from setpoint.signals.chatter_detection import chatter_in, hammered, spindle_speeds
from setpoint.signals.extraction import Extracted, cut_means, extract
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.files import file_column, path_of
from setpoint.signals.recordings.reading import read_recording
from setpoint.signals.recordings.recording import RecordingError
from setpoint.signals.recordings.sampling import sampled


@dataclass(frozen=True)
class Options:
    """Those beside the recipe. A natural frequency, stated or from a hammer test, turns on the chatter check."""

    file_column: str | None = None
    natural_frequency: tuple[float, ...] = ()
    hammer: Path | None = None
    spindle: float | str | None = None  # in rpm, or its column


@dataclass(frozen=True)
class Cut:
    extracted: Extracted | None
    faults: tuple[str, ...]
    chatter: tuple[Chatter, ...] = ()  # of each window
    unused: tuple[str, ...] = ()  # what else the file holds that may be a channel


@dataclass(frozen=True)
class Tabulated:
    table: Table
    paths: list[Path | None]
    recipe: Recipe  # with its channels
    natural: tuple[float, ...]
    spindles: Vector  # in Hz; NaN if unknown
    cuts: list[Cut]
    notes: tuple[str, ...]

    @property
    def rows(self) -> list[int]:
        """The cut of each row of features."""
        return [i for i, cut in enumerate(self.cuts) for _ in (cut.extracted.starts if cut.extracted else [0])]

    @property
    def features(self) -> pd.DataFrame:
        empty = np.full((1, len(self.recipe.names)), np.nan)
        return pd.DataFrame(
            np.vstack([c.extracted.features if c.extracted else empty for c in self.cuts]), columns=self.recipe.names
        )

    @property
    def by_cut(self) -> Matrix:
        return cut_means(self.features.to_numpy(), np.unique(self.rows, return_index=True)[1])

    def frame(self) -> pd.DataFrame:
        """The table's own columns, the features, any chatter, the faults and the recipe."""
        added: dict[str, object] = {}
        if self.recipe.window:
            starts = (
                np.divide(c.extracted.starts, c.extracted.rate or 1) if c.extracted else [np.nan] for c in self.cuts
            )
            added[WINDOW] = np.concatenate(list(starts))
        if self.natural:
            checks = [
                check
                for c in self.cuts
                for check in c.chatter or [None] * (len(c.extracted.starts) if c.extracted else 1)
            ]
            added[CHATTER] = [check and ("yes" if check.found else "no") for check in checks]
            added[CHATTER_SHARE] = [check.share if check else np.nan for check in checks]
            added[CHATTER_FREQUENCY] = [check.frequency if check and check.found else np.nan for check in checks]
        added |= {FAULT: ["; ".join(self.cuts[i].faults) or None for i in self.rows], RECIPE: self.recipe.text()}
        new = pd.concat([self.features, pd.DataFrame(added)], axis=1)
        own = self.table.to_frame().drop(columns=signal_columns(self.table))
        if clash := [name for name in own if name in new]:
            raise TableError(f"{self.table.name} has a column {quote(clash[0])}, as the features do. Rename it.")
        return pd.concat([own.iloc[self.rows].reset_index(drop=True), new], axis=1)


def tabulate(
    table: Table, folder: Path, recipe: Recipe, options: Options, jobs: int, *, alike: bool = False
) -> Tabulated:
    """Names are relative to `folder`. A recording that cannot be used is named, and the rest go on.

    With `alike`, the features must compare, so one that is sampled at another rate than the rest cannot.
    """
    if (column := file_column(table, options.file_column)) is None:
        raise TableError(f'{table.name} lists no recordings. Add a column "file", or name yours with --file-column.')
    if WINDOW in signal_columns(table):
        raise TableError(
            f"{table.name} has a row for each window. To read the recordings again, use the table of cuts."
        )
    paths = [path_of(folder, name) if name else None for name in table.spellings(column)]
    same_rate = alike and bool(recipe.units)  # the recipe is that of earlier recordings
    chose_channels = bool(recipe.channels)
    if not recipe.units and (usual := _usual(paths, recipe)):
        recipe = replace(recipe, channels=usual.channels, units=usual.units, rates=(0.0,) * len(usual.channels))
        if alike or recipe.rate:
            recipe = replace(recipe, rate=recipe.rate or usual.rate, rates=usual.rates)
    natural = (*options.natural_frequency, *(hammered(options.hammer, recipe) if options.hammer else ()))
    speeds = spindle_speeds(table, options.spindle, needed=bool(natural))
    places = [(path and path.absolute(), speed / 60) for path, speed in zip(paths, speeds, strict=True)]
    cuts = each_anywhere(partial(_cut, recipe, natural, same_rate), places, jobs, "Reading signals")
    names = [path.name if path else table.where(i) for i, path in enumerate(paths)]
    read = [cut.extracted for cut in cuts if cut.extracted]
    has_features = any(np.isfinite(extracted.features).any() for extracted in read)
    if not read or not (has_features or same_rate):  # in service, dead sensors are answered with advice
        separator = ":" if cuts[0].extracted else ","
        raise TableError(
            f"{table.name}: no recording can be used. The first, {names[0]}{separator} {'; '.join(cuts[0].faults)}."
        )
    notes = [*table.warnings, *table.notes, *_rate_notes(read)]
    if not chose_channels:
        notes += _unused_notes(names, cuts)
    notes += _fault_notes(names, cuts)
    if not recipe.rate and not same_rate:
        rate, rates = Counter((extracted.rate, extracted.rates) for extracted in read).most_common(1)[0][0]
        recipe = replace(recipe, rate=rate, rates=() if recipe.is_from_0_2 else rates)
    return Tabulated(table, paths, recipe, tuple(natural), speeds / 60, cuts, tuple(notes))


def _rate_notes(read: list[Extracted]) -> list[str]:
    """Rates that differ only as a clock drifts are named too, since nothing else shows them."""
    uses = Counter(tuple(dict.fromkeys(extracted.rates)) for extracted in read)
    if len(uses) > 1:
        stated = ", ".join(
            f"{join(f'{plain(rate)} Hz' if rate else 'unstated' for rate in rates)} in {count(cuts, 'cut')}"
            for rates, cuts in uses.most_common()
        )
        return [f"The sampling rates differ ({stated}), so spectral and wavelet features do not compare."]
    if read[0].rate is None:
        return ["No sampling rate is stated, so frequencies are in cycles a sample. Give it with --rate."]
    return []


def _unused_notes(names: list[str], cuts: list[Cut]) -> list[str]:
    files: dict[tuple[str, ...], list[str]] = {}
    for name, cut in zip(names, cuts, strict=True):
        if cut.unused:
            files.setdefault(cut.unused, []).append(name)
    return [
        f"Left out of {_some(holders)}: {listing(unused)}, shorter than the other channels or not in every "
        "recording. Name the channels to use with --channels."
        for unused, holders in files.items()
    ]


def _fault_notes(names: list[str], cuts: list[Cut]) -> list[str]:
    """Recordings with the same faults share a note. Those that lack features come first."""
    files: dict[tuple[bool, str, str], list[str]] = {}
    for name, cut in zip(names, cuts, strict=True):
        if cut.faults:
            is_complete = cut.extracted is not None and bool(np.isfinite(cut.extracted.features).all())
            separator = ":" if cut.extracted else ""
            files.setdefault((is_complete, separator, "; ".join(cut.faults)), []).append(name)
    notes = []
    for (_, separator, faults), holders in sorted(files.items(), key=lambda entry: entry[0][0]):
        subject = holders[0] if len(holders) == 1 else f"Each of {join(holders)}"
        notes.append(f"{subject}{separator} {faults}.")
    return notes


def _some(names: list[str]) -> str:
    return join(names) if len(names) <= 3 else f"{names[0]} and {count(len(names) - 1, 'other recording')}"


class _Form(NamedTuple):
    channels: tuple[str, ...]
    units: tuple[str, ...]
    rate: float | None
    rates: tuple[float, ...]


def _usual(paths: list[Path | None], recipe: Recipe) -> _Form | None:
    """Return the channels, units and rates that most of the first few readable recordings have."""
    seen: Counter[_Form] = Counter()
    for path in filter(None, paths):
        try:
            recording = sampled(read_recording(path), recipe)
        except RecordingError:
            continue
        seen[_Form(recording.channels, recording.units, recording.rate, recording.rates)] += 1
        if max(seen.values()) > 1 or seen.total() > 4:
            break
    return seen.most_common(1)[0][0] if seen else None


def _cut(recipe: Recipe, natural: tuple[float, ...], same_rate: bool, cut: tuple[Path | None, float]) -> Cut:
    path, spindle = cut
    try:
        if path is None:
            raise RecordingError("names no file")
        recording = read_recording(path)
        extracted = extract(recording, recipe, same_rate=same_rate)
    except RecordingError as error:
        return Cut(None, (str(error),))
    unused = tuple(name for name in (*recording.channels, *recording.left_out) if not _is_among(name, recipe.channels))
    if not natural:
        return Cut(extracted, extracted.faults, unused=unused)
    checks, reason = chatter_in(recording, recipe, natural, spindle)
    faults = (*extracted.faults, f"chatter is not checked, since {reason}") if reason else extracted.faults
    return Cut(extracted, faults, checks, unused)


def _is_among(name: str, channels: tuple[str, ...]) -> bool:
    return any(match(name, [channel]) for channel in channels)
