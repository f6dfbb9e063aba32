"""What `signals` says: a summary of what was read, and on a page the plots of some recordings."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

import numpy as np

from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import count, did_you_mean, join, plain, quote
from setpoint.errors import SpecError
from setpoint.messages import Message
from setpoint.reporting.document import (
    Block,
    BriefOnly,
    Bullets,
    Document,
    Group,
    Heading,
    Headline,
    PageOnly,
    Paragraph,
    Plot,
    Section,
)
from setpoint.signals.batch import CutSignals
from setpoint.signals.chatter import ChatterCheck, worst_check
from setpoint.signals.extraction import split_into_windows, window_in
from setpoint.signals.figures import band_figure, signal_figure, spectrum_figure
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.reading import read_recording
from setpoint.signals.recordings.recording import Channel
from setpoint.signals.wavelets import bands, fewest_samples

if TYPE_CHECKING:
    from setpoint.signals.result import Signals

# At most this many notes are printed. A page has them all.
_MOST_NOTES = 30

# At most this many channels of a recording are plotted.
_MOST_CHANNELS = 4

# At most this many wavelet bands of a channel are plotted.
_MOST_BANDS = 4


def signals_document(signals: "Signals", plotted: Sequence[str]) -> Document:
    """Return the document of a batch. Its page plots the named recordings, or else the first, last and worst."""
    summary = [_reading_summary(signals)]
    if signals.natural_frequencies:
        summary.append(_chatter_summary(signals))
    notes: list[str] = list(signals.notes[:_MOST_NOTES])
    if len(signals.notes) > _MOST_NOTES:
        notes.append(f"And {len(signals.notes) - _MOST_NOTES:,} more: see the column signal_fault.")
    brief = BriefOnly([Group([Paragraph(line) for line in summary]), Bullets(notes, "Notes:")])
    page = PageOnly(lambda: _page(signals, summary, plotted))
    return Document(signals.source.name, [brief, page], source=signals.source.name)


def _reading_summary(signals: "Signals") -> str:
    recipe = signals.recipe
    read_count = sum(cut.extracted is not None for cut in signals.cuts)
    extent = f"{read_count:,} of {count(len(signals.cuts), 'recording')}"
    if recipe.window:
        extent += f" in {count(sum(cut.row_count for cut in signals.cuts), 'window')}"
    return (
        f"Read {extent}: {_channels_text(recipe)}. Each row has {count(len(recipe.names), 'feature')}, "
        f"with the wavelet {recipe.wavelet} at level {recipe.level}."
    )


def _chatter_summary(signals: "Signals") -> str:
    chattering = [
        path.name
        for path, cut in zip(signals.paths, signals.cuts, strict=True)
        if path and any(check.is_chatter for check in cut.chatter)
    ]
    checked_count = sum(bool(cut.chatter) for cut in signals.cuts)
    frequencies = join(f"{plain(float(frequency))} Hz" for frequency in signals.natural_frequencies)
    summary = f"Chatter near {frequencies}: in {len(chattering):,} of {count(checked_count, 'cut')} checked"
    return f"{summary}: {join(chattering)}." if chattering else f"{summary}."


def _channels_text(recipe: Recipe) -> str:
    """Name the channels with their units, as in `Fx [N] and Fy [N] at 1000 Hz; sound at 48000 Hz`."""
    by_rate: dict[float, list[str]] = {}
    for name, unit, rate in zip_longest(recipe.channels, recipe.units, recipe.rates):
        by_rate.setdefault(rate or recipe.rate or 0, []).append(f"{name} [{unit}]" if unit else name)
    return "; ".join(f"{join(names)} at {plain(rate)} Hz" if rate else join(names) for rate, names in by_rate.items())


def _page(signals: "Signals", summary: list[str], plotted: Sequence[str]) -> list[Block]:
    legend = (
        "Grey stretches of a recording are trimmed off, or belong to other windows. "
        "Ticks along the top of a spectrum are the spindle's harmonics"
    )
    if signals.natural_frequencies:
        legend += ", the tinted band is near a natural frequency, and a dot is chatter"
    legend += ". Drag to zoom in. Below it are the lowest wavelet bands; the features come from the first."
    blocks: list[Block] = [Section("answer", "", [Headline("Signals"), Bullets(summary), Paragraph(legend, "aside")])]
    with single_threaded():
        blocks += [_cut_section(signals, row) for row in _rows_to_plot(signals, plotted)]
    blocks.append(Section("data", "Notes", [Bullets(signals.notes)]))
    return blocks


def _rows_to_plot(signals: "Signals", names: Sequence[str]) -> list[int]:
    """Return the rows of the named files, whose extensions are optional. By default the first, last and worst."""
    by_name = {path.name: row for row, path in enumerate(signals.paths) if path and signals.cuts[row].extracted}
    if not names:
        rows = list(by_name.values())
        worst = max(rows, key=lambda row: _chatter_severity(signals.cuts[row]))
        return sorted({rows[0], rows[-1], worst})
    by_stem = {name.rpartition(".")[0]: row for name, row in by_name.items()}
    known = by_stem | by_name
    for name in names:
        if name not in known:
            raise SpecError(f"{quote(name)} is not among the recordings that were read. {did_you_mean(name, by_name)}")
    return list(dict.fromkeys(known[name] for name in names))


def _chatter_severity(cut: CutSignals) -> tuple[bool, float]:
    return worst_check(cut.chatter).severity if cut.chatter else (False, 0.0)


def _cut_section(signals: "Signals", row: int) -> Section:
    """Plot a recording's first window, or the one with the worst chatter. The file is read again for that."""
    path = signals.paths[row]
    assert path
    cut = signals.cuts[row]
    recording, windows = split_into_windows(read_recording(path), signals.recipe)
    window = windows[0]
    check = None
    remarks: list[str] = []
    if cut.chatter:
        check = worst_check(cut.chatter)
        window = windows[cut.chatter.index(check)]
        remarks.append(f"Chatter at {check.frequency:.0f} Hz." if check.is_chatter else "No chatter.")
    remarks += [Message(fault, ".") for fault in cut.faults]

    blocks: list[Block] = [Paragraph(Message.joined(" ", remarks))]
    for channel in recording.contents[:_MOST_CHANNELS]:
        own_window = window_in(channel, recording.main, window)
        blocks += _channel_plots(signals, row, f"{channel.name} in {path.name}", channel, own_window, check)
    return Section(f"cut-{row + 1}", path.name, blocks)


def _channel_plots(
    signals: "Signals", row: int, subject: str, channel: Channel, window: slice, check: ChatterCheck | None
) -> list[Block]:
    """Plot a channel in time, and the spectrum and the lowest bands of its window. A faulty channel is not plotted."""
    recipe = signals.recipe
    rate = channel.rate.hertz
    x = channel.samples[window].astype(float)
    if len(x) < fewest_samples(recipe.wavelet, recipe.level) or not np.isfinite(channel.samples).all() or not np.ptp(x):
        return []
    spindle_hz = check.spindle if check else signals.spindles[row]
    chatter_hz = check.frequency if check and check.is_chatter else None
    band_plots = [
        Plot(f"band {band + 1} of {subject}", band_figure(samples, rate, band, recipe.level))
        for band, samples in enumerate(bands(x, recipe.wavelet, recipe.level, _MOST_BANDS))
    ]
    return [
        Heading(channel.name),
        Plot(f"signal of {subject}", signal_figure(channel.samples.astype(float), rate, window)),
        Plot(f"spectrum of {subject}", spectrum_figure(x, rate, spindle_hz, signals.natural_frequencies, chatter_hz)),
        Group(band_plots, "curves wide"),
    ]
