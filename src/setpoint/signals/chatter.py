"""Chatter: energy near a natural frequency that is no harmonic of the spindle.

Stable cutting vibrates only at multiples of the spindle's frequency s. So the suspect frequencies f are those with

    |f / natural − 1| ≤ 0.15    and    |f − s · round(f / s)| > 2.5 · rate / samples

Samples have the shape (channels, samples), and all frequencies are in Hz.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint.signals.channel_features import spectrum

NEAR = 0.15
"""The share of a natural frequency, on each side of it, within which chatter is sought."""

FEWEST_TURNS = 12
"""The turns of the spindle that a window needs, for the harmonics to stand apart."""

# The true spindle speed is sought within this share of the stated one, on each side.
_SLIP = 0.01

# At most this many harmonics are used to find the true spindle speed.
_MOST_HARMONICS = 200

# That search takes one step each way for every so many frequency bins, since a finer spectrum resolves more speeds.
_BINS_PER_STEP = 20

# It takes at least this many steps each way.
_FEWEST_STEPS = 20

# It takes at most this many steps each way.
_MOST_STEPS = 1000

# This share of the highest power is added to the noise floor, so that a clean signal has one too.
_LEAST_NOISE_FLOOR = 1e-6

# A harmonic scores log(1 + power / noise floor), but at least this, so that all within the noise score alike.
_NOISE_SCORE = 2

# The best speed must score more than this above the worst, or the stated speed is kept.
_CLEAR_LEAD = 2

# A harmonic's peak covers this many frequency bins on each side.
_LOBE = 2.5

# A peak of chatter holds at least this share of its channel's vibration energy.
_LEAST_SHARE = 0.02

# A peak of chatter is over this many times the noise floor, which is the median power at the suspect frequencies.
_ABOVE_NOISE = 30.0

# A resonance stands out by at least this share of the highest frequency response.
_PROMINENCE = 0.3

# A frequency response that stays within this many times its median has no resonance.
_RESONANCE_ABOVE_MEDIAN = 4

# At most this many resonances are taken from one channel.
_MOST_RESONANCES = 3

# Two frequencies within this share of each other are one resonance.
_SAME_RESONANCE = 0.05

# A hammer test's spectra are smoothed over one part in this many of their frequencies.
_SMOOTHING_PARTS = 250

# This share of the hammer's highest power is added to its spectrum, so that dividing by a weak part makes no false
# peak.
_EXCITATION_FLOOR = 0.01


class ChatterCheck(NamedTuple):
    """The outcome of checking one window, in its worst channel.

    Attributes:
        is_chatter: Whether chatter was found.
        share: The share of the channel's vibration energy that is near a natural frequency and on no harmonic.
        frequency: The frequency of the highest such peak, or NaN if no frequency is suspect.
        spindle: The spindle's frequency, as the signals show it.
    """

    is_chatter: bool
    share: float
    frequency: float
    spindle: float

    @property
    def severity(self) -> tuple[bool, float]:
        """A key to sort by: chatter is worse than none, and then a larger share is worse."""
        return self.is_chatter, self.share


def worst_check(checks: Iterable[ChatterCheck]) -> ChatterCheck:
    """Return the most severe of one or more checks."""
    return max(checks, key=lambda check: check.severity)


def check_chatter(samples: Matrix, rate: float, spindle_hz: float, natural_hz: Sequence[float]) -> ChatterCheck:
    """Look for a suspect peak that stands far above the noise, and holds 2% of a channel's vibration energy."""
    spectra = [spectrum(channel, rate, tapered=True) for channel in samples]
    frequencies = spectra[0].frequencies
    shares = np.array([power / (power.sum() or 1) for _, power in spectra])
    spindle_hz = _true_spindle(frequencies, shares.sum(axis=0), spindle_hz)

    lobe_hz = _LOBE * rate / samples.shape[1]
    is_near = np.any([np.abs(frequencies / resonance - 1) <= NEAR for resonance in natural_hz], axis=0)
    nearest_harmonic = spindle_hz * np.rint(frequencies / spindle_hz)
    suspect = np.flatnonzero(is_near & (np.abs(frequencies - nearest_harmonic) > lobe_hz))
    if not len(suspect):
        return ChatterCheck(is_chatter=False, share=0.0, frequency=np.nan, spindle=spindle_hz)

    checks = []
    for suspect_shares in shares[:, suspect]:
        peak_hz = frequencies[suspect[suspect_shares.argmax()]]
        noise_floor = np.median(suspect_shares)
        # The peak counts as one spacing of the harmonics wide, or as one lobe each way if that is wider.
        is_in_peak = np.abs(frequencies[suspect] - peak_hz) <= max(spindle_hz / 2, lobe_hz)
        peak_share = (suspect_shares[is_in_peak] - noise_floor).sum()
        is_chatter = bool(suspect_shares.max() > _ABOVE_NOISE * noise_floor and peak_share >= _LEAST_SHARE)
        checks.append(ChatterCheck(is_chatter, float(suspect_shares.sum()), float(peak_hz), spindle_hz))
    return worst_check(checks)


def natural_frequencies(samples: Matrix, rate: float, force_row: int | None) -> Vector:
    """Return the resonances in a hammer test: the main peaks of each channel's frequency response, lowest first.

    Args:
        samples: A row for each channel.
        rate: The samples a second.
        force_row: The row of the hammer's own force, if there is one. The others are divided by its spectrum.
    """
    frequencies = spectrum(samples[0], rate).frequencies
    smoothing_bins = max(len(frequencies) // _SMOOTHING_PARTS, 1) | 1  # made odd, to have a centre
    powers = np.array(
        [np.convolve(spectrum(channel, rate).power, np.ones(smoothing_bins), "same") for channel in samples]
    )
    if force_row is None:
        excitation = np.ones(len(frequencies))
    else:
        excitation = powers[force_row]
        powers = np.delete(powers, force_row, axis=0)

    resonances: list[float] = []
    for power in powers:
        frequency_response = np.sqrt(power / (excitation + _EXCITATION_FLOOR * excitation.max()))
        for frequency in frequencies[_main_peaks(frequency_response, smoothing_bins)]:
            if all(abs(frequency / other - 1) > _SAME_RESONANCE for other in resonances):
                resonances.append(frequency)
    return np.sort(resonances)


def _main_peaks(frequency_response: Vector, least_distance: int) -> Indices:
    """Return the positions of the highest peaks, highest first. Mere noise has none."""
    from scipy.signal import find_peaks

    if not frequency_response.max() > _RESONANCE_ABOVE_MEDIAN * np.median(frequency_response):
        return np.empty(0, dtype=np.intp)
    peaks, _ = find_peaks(
        frequency_response, prominence=_PROMINENCE * frequency_response.max(), distance=least_distance
    )
    return peaks[np.argsort(-frequency_response[peaks])][:_MOST_RESONANCES]


def _true_spindle(frequencies: Vector, power: Vector, stated: float) -> float:
    """Return the speed near the stated one whose harmonics hold the most power, or the stated one if none stands out.

    At the 80th harmonic a slip of 0.5% is almost half the way to the next. The low harmonics fix the speed.
    """
    steps_each_way = min(max(len(power) // _BINS_PER_STEP, _FEWEST_STEPS), _MOST_STEPS)
    speeds = stated * (1 + np.linspace(-_SLIP, _SLIP, steps_each_way * 2 + 1))
    orders = np.arange(1, min(int(frequencies[-1] / speeds[-1]), _MOST_HARMONICS) + 1)
    noise_floor = np.median(power) + _LEAST_NOISE_FLOOR * power.max() + 1e-300  # above 0 even in silence
    at_harmonics = np.interp(speeds[:, None] * orders, frequencies, power)
    scores = np.log1p(at_harmonics / noise_floor).clip(min=_NOISE_SCORE).sum(axis=1)
    if np.ptp(scores) > _CLEAR_LEAD:
        return float(speeds[scores.argmax()])
    return stated
