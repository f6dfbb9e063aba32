"""Notes on a batch of recordings: rates that differ, channels that were left out, and faults."""

from collections import Counter
from typing import NamedTuple

from setpoint._support.names import count, join, listing, plain
from setpoint.messages import Message, Note, Option
from setpoint.signals.batch import CutSignals
from setpoint.signals.extraction import RecordingFeatures
from setpoint.signals.recordings.rates import RATE_OPTION

# A note on unused channels names at most this many recordings one by one.
_MOST_NAMED = 3


class _Faults(NamedTuple):
    """What recordings must have in common to share a note."""

    is_complete: bool
    was_read: bool
    text: Message


def rate_notes(extracted: list[RecordingFeatures]) -> list[Note]:
    """Say if the rates differ or are unknown. Even the drift of a clock is named, since nothing else shows it."""
    uses = Counter(tuple(dict.fromkeys(recording.rates)) for recording in extracted)
    if len(uses) > 1:
        stated = ", ".join(f"{_rates_text(rates)} in {count(cuts, 'cut')}" for rates, cuts in uses.most_common())
        text = f"The sampling rates differ ({stated}), so spectral and wavelet features do not compare."
        return [Note(text, code="sampling-rates-differ")]
    if extracted[0].rate is None:
        text = "No sampling rate is stated, so frequencies are in cycles a sample. Give it with "
        return [Note(text, RATE_OPTION, ".", code="no-sampling-rate")]
    return []


def unused_channel_notes(names: list[str], cuts: list[CutSignals]) -> list[Note]:
    """Name what the files hold beside the channels that were used. `names` are those of the cuts' recordings."""
    files_by_channels: dict[tuple[str, ...], list[str]] = {}
    for name, cut in zip(names, cuts, strict=True):
        if cut.unused:
            files_by_channels.setdefault(cut.unused, []).append(name)
    return [
        Note(
            f"Left out of {_few_names(files)}: {listing(channels)}, shorter than the other channels or not in every "
            "recording. Name the channels to use with ",
            Option("channels"),
            ".",
            code="unused-channels",
            channels=list(channels),
            files=files,
        )
        for channels, files in files_by_channels.items()
    ]


def fault_notes(names: list[str], cuts: list[CutSignals]) -> list[Note]:
    """Name the faults. Recordings with the same ones share a note, and those that lack features come first."""
    files_by_faults: dict[_Faults, list[str]] = {}
    for name, cut in zip(names, cuts, strict=True):
        if cut.faults:
            faults = _Faults(cut.is_complete, cut.extracted is not None, Message.joined("; ", cut.faults))
            files_by_faults.setdefault(faults, []).append(name)
    notes = []
    for faults in sorted(files_by_faults, key=lambda faults: faults.is_complete):
        files = files_by_faults[faults]
        subject = files[0] if len(files) == 1 else f"Each of {join(files)}"
        if faults.was_read:
            notes.append(Note(f"{subject}: ", faults.text, ".", code="signal-fault", files=files))
        else:
            notes.append(Note(f"{subject} ", faults.text, ".", code="unusable-recording", files=files))
    return notes


def _rates_text(rates: tuple[float, ...]) -> str:
    return join(f"{plain(rate)} Hz" if rate else "unstated" for rate in rates)


def _few_names(names: list[str]) -> str:
    if len(names) <= _MOST_NAMED:
        return join(names)
    return f"{names[0]} and {count(len(names) - 1, 'other recording')}"
