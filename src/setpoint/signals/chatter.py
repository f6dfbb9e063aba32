"""Chatter: energy near a natural frequency that is no harmonic of the spindle."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint.signals.statistics import spectrum

NEAR = 0.15  # of a natural frequency, on each side
FEWEST_TURNS = 12  # of the spindle, for its harmonics to stand apart

_SLIP = 0.01  # of the stated spindle speed, within which the true one is sought
_LOBE = 2.5  # resolutions on each side of a harmonic that belong to it
_CHATTER_SHARE, _ABOVE_NOISE = 0.02, 30.0
_OF_HIGHEST = 0.3


class Chatter(NamedTuple):
    """Of the worst channel."""

    found: bool
    share: float  # of the channel's vibration energy, that is near a natural frequency and on no harmonic
    frequency: float  # of the highest such peak
    spindle: float  # its frequency, as the signals show it


def check_chatter(samples: Matrix, rate: float, spindle: float, natural: Sequence[float]) -> Chatter:
    """It is found where such a peak stands far above the noise, and holds 2% of the channel's vibration energy."""
    spectra = [spectrum(x, rate, tapered=True) for x in samples]
    frequencies, powers = spectra[0][0], np.array([power / (power.sum() or 1) for _, power in spectra])
    spindle, lobe = _true_spindle(frequencies, powers.sum(axis=0), spindle), _LOBE * rate / samples.shape[1]
    near = np.any([np.abs(frequencies / f - 1) <= NEAR for f in natural], axis=0)
    free = np.flatnonzero(near & (np.abs(frequencies - spindle * np.rint(frequencies / spindle)) > lobe))
    if not len(free):
        return Chatter(False, 0.0, np.nan, spindle)
    channels = []
    for power in powers[:, free]:
        peak, noise = frequencies[free[power.argmax()]], np.median(power)
        held = (power[np.abs(frequencies[free] - peak) <= max(spindle / 2, lobe)] - noise).sum()
        found = bool(power.max() > _ABOVE_NOISE * noise and held >= _CHATTER_SHARE)
        channels.append(Chatter(found, float(power.sum()), float(peak), spindle))
    return max(channels, key=lambda channel: channel[:2])


def _true_spindle(frequencies: Vector, power: Vector, stated: float) -> float:
    """At the 80th harmonic a slip of 0.5% is almost half the way to the next. The low harmonics fix the speed."""
    tried = stated * (1 + np.linspace(-_SLIP, _SLIP, min(max(len(power) // 20, 20), 1000) * 2 + 1))
    orders = np.arange(1, min(int(frequencies[-1] / tried[-1]), 200) + 1)
    floor = np.median(power) + 1e-6 * power.max() + 1e-300
    scores = np.log1p(np.interp(tried[:, None] * orders, frequencies, power) / floor).clip(2).sum(axis=1)
    return float(tried[scores.argmax()]) if np.ptp(scores) > 2 else stated


def natural_frequencies(samples: Matrix, rate: float, force: int | None) -> Vector:
    """From a hammer test: the main peaks of each response, over the `force` channel's spectrum if there is one."""
    from scipy.signal import find_peaks

    frequencies, found = spectrum(samples[0], rate)[0], []
    width = np.ones(max(len(frequencies) // 250, 1) | 1)
    smooth = np.array([np.convolve(spectrum(x, rate)[1], width, "same") for x in samples])
    hit = np.ones(len(frequencies)) if force is None else smooth[force]
    for power in smooth if force is None else np.delete(smooth, force, axis=0):
        response = np.sqrt(power / (hit + 0.01 * hit.max()))
        peaks: Indices = find_peaks(response, prominence=_OF_HIGHEST * response.max(), distance=len(width))[0]
        found += [
            f for f in frequencies[peaks[np.argsort(-response[peaks])][:3]] if response.max() > 4 * np.median(response)
        ]
    kept: list[float] = []
    for frequency in found:
        kept += [frequency] * all(abs(frequency / other - 1) > 0.05 for other in kept)
    return np.sort(kept)
