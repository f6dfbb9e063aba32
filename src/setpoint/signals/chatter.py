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

_SLIP = 0.01  # the share of the stated spindle speed within which the true one is sought
_MOST_HARMONICS = 200  # that help to find the true spindle speed
_LOBE = 2.5  # the steps of the spectrum's resolution, on each side of a harmonic, that belong to it
_LEAST_SHARE = 0.02  # of a channel's vibration energy, that a peak of chatter holds
_ABOVE_NOISE = 30.0  # how many times the median power a peak of chatter reaches

_PROMINENCE = 0.3  # of a resonance, as a share of the highest response
_RESONANCE_ABOVE_MEDIAN = 4  # how many times its median a response must reach, to have any resonance
_MOST_RESONANCES = 3  # that are taken from one channel
_SAME_RESONANCE = 0.05  # two frequencies within this share of each other are one


class ChatterCheck(NamedTuple):
    """The outcome of checking one window, in its worst channel.

    Attributes:
        is_chatter: The verdict.
        share: The share of the channel's vibration energy that is near a natural frequency and on no harmonic.
        frequency: The frequency of the highest such peak.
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


def check_chatter(samples: Matrix, rate: float, spindle: float, natural: Sequence[float]) -> ChatterCheck:
    """Look for a suspect peak that stands far above the noise, and holds 2% of a channel's vibration energy."""
    spectra = [spectrum(channel, rate, tapered=True) for channel in samples]
    frequencies = spectra[0].frequencies
    shares = np.array([power / (power.sum() or 1) for _, power in spectra])
    spindle = _true_spindle(frequencies, shares.sum(axis=0), spindle)

    lobe = _LOBE * rate / samples.shape[1]
    is_near = np.any([np.abs(frequencies / resonance - 1) <= NEAR for resonance in natural], axis=0)
    nearest_harmonic = spindle * np.rint(frequencies / spindle)
    suspect = np.flatnonzero(is_near & (np.abs(frequencies - nearest_harmonic) > lobe))
    if not len(suspect):
        return ChatterCheck(False, 0.0, np.nan, spindle)

    checks = []
    for power in shares[:, suspect]:
        peak = frequencies[suspect[power.argmax()]]
        noise = np.median(power)
        is_in_peak = np.abs(frequencies[suspect] - peak) <= max(spindle / 2, lobe)
        peak_share = (power[is_in_peak] - noise).sum()
        is_chatter = bool(power.max() > _ABOVE_NOISE * noise and peak_share >= _LEAST_SHARE)
        checks.append(ChatterCheck(is_chatter, float(power.sum()), float(peak), spindle))
    return worst_check(checks)


def natural_frequencies(samples: Matrix, rate: float, force: int | None) -> Vector:
    """Return the resonances in a hammer test: the main peaks of each channel's response, lowest first.

    Args:
        samples: A row for each channel.
        rate: The samples a second.
        force: The row of the hammer's own force, if there is one. The others are divided by its spectrum.
    """
    frequencies = spectrum(samples[0], rate).frequencies
    width = max(len(frequencies) // 250, 1) | 1  # of the smoothing, made odd
    powers = np.array([np.convolve(spectrum(channel, rate).power, np.ones(width), "same") for channel in samples])
    if force is None:
        excitation = np.ones(len(frequencies))
    else:
        excitation = powers[force]
        powers = np.delete(powers, force, axis=0)

    resonances: list[float] = []
    for power in powers:
        response = np.sqrt(power / (excitation + 0.01 * excitation.max()))
        for frequency in frequencies[_main_peaks(response, width)]:
            if all(abs(frequency / other - 1) > _SAME_RESONANCE for other in resonances):
                resonances.append(frequency)
    return np.sort(resonances)


def _main_peaks(response: Vector, least_distance: int) -> Indices:
    """Return the positions of the highest peaks, highest first. A response that is only noise has none."""
    from scipy.signal import find_peaks

    if not response.max() > _RESONANCE_ABOVE_MEDIAN * np.median(response):
        return np.empty(0, dtype=np.intp)
    peaks, _ = find_peaks(response, prominence=_PROMINENCE * response.max(), distance=least_distance)
    return peaks[np.argsort(-response[peaks])][:_MOST_RESONANCES]


def _true_spindle(frequencies: Vector, power: Vector, stated: float) -> float:
    """Return the speed near the stated one whose harmonics hold the most power, or the stated one if none stands out.

    At the 80th harmonic a slip of 0.5% is almost half the way to the next. The low harmonics fix the speed.
    """
    steps_each_way = min(max(len(power) // 20, 20), 1000)
    speeds = stated * (1 + np.linspace(-_SLIP, _SLIP, steps_each_way * 2 + 1))
    orders = np.arange(1, min(int(frequencies[-1] / speeds[-1]), _MOST_HARMONICS) + 1)
    noise = np.median(power) + 1e-6 * power.max() + 1e-300
    at_harmonics = np.interp(speeds[:, None] * orders, frequencies, power)
    scores = np.log1p(at_harmonics / noise).clip(2).sum(axis=1)  # harmonics within the noise all score alike
    if np.ptp(scores) > 2:
        return float(speeds[scores.argmax()])
    return stated
