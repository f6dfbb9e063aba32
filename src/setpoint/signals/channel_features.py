"""The milling paper's features of one channel: 8 in time, 6 of the power spectrum, and 8 of the lowest wavelet band.

For a signal x of shape (N,), with d = x − mean(x) and s² = Σd² / (N − 1):

    in time     mean(x), max|x|, min|x|, max|x| − min|x|, s², Σd³ / ((N − 1) s³), Σd⁴ / ((N − 1) s⁴), Σx² / N

For its one-sided periodogram P at the frequencies f, with the centre c = ΣfP / ΣP:

    of power    max(P), mean(P), var(P), √(Σf²P / ΣP − c²), ΣP², Σf²P / ΣP

The lowest wavelet band has the same eight as the signal in time. `data/signal_columns.py` names them all.

As in the paper, the features `max`, `min` and `peak_to_peak` are those of |x|, and not of x. Saved monitors rely on the
number and order of the features.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._numerics.memory import keep_freed_memory
from setpoint._support.arguments import suggests_keywords
from setpoint.signals.wavelets import bands, lowest_band

# A constant signal has no power. This stands in for its total, to avoid dividing by zero.
_TINY_POWER = 1e-300


class Spectrum(NamedTuple):
    """A one-sided periodogram: the power density at each frequency."""

    frequencies: Vector
    power: Vector


@suggests_keywords
def signal_features(
    x: Vector, rate: float = 1.0, wavelet: str = "db3", level: int = 4, *, band_energies: bool = False
) -> Vector:
    """Compute the features of one channel's samples.

    Args:
        x: The samples.
        rate: The samples a second. With 1, frequencies are in cycles a sample.
        wavelet: The wavelet, as PyWavelets names it.
        level: The depth of the wavelet packets, which split the signal into 2^level bands.
        band_energies: Whether to add the energy of every band above the lowest.

    Returns:
        The features, in the order of a channel's columns in a table of features: 8 in time, 6 of the power spectrum,
        8 of the lowest wavelet band, and then any band energies.
    """
    keep_freed_memory()  # fresh pages of memory would cost as much time as the features do
    x = np.ascontiguousarray(x, dtype=float)
    mean = x.mean()
    centred = x - mean
    features = _time_features(x, mean, centred)
    features += _power_features(_periodogram(centred, rate))

    low = lowest_band(x, wavelet, level)
    low_mean = low.mean()
    low_centred = np.subtract(low, low_mean, out=centred)  # reusing the array saves time on a long signal
    features += _time_features(low, low_mean, low_centred)

    if band_energies:
        features += list(np.mean(bands(x, wavelet, level)[1:] ** 2, axis=1))
    return np.array(features)


def spectrum(x: Vector, rate: float, *, tapered: bool = False) -> Spectrum:
    """Return the periodogram of x less its mean. `tapered` takes a Hann window, scaled to keep the power."""
    centred = x - x.mean()
    if tapered:
        hann = np.hanning(len(x) + 1)[:-1] * np.sqrt(8 / 3)  # a Hann window's mean square is 3/8
        centred = centred * hann
    return _periodogram(centred, rate)


def _time_features(x: Vector, mean: float, centred: Vector) -> list[float]:
    magnitudes = np.abs(x)
    largest = magnitudes.max()
    least = magnitudes.min()
    squares = np.square(centred, out=magnitudes)
    sum_of_squares = squares.sum()
    variance = sum_of_squares / (len(x) - 1)
    skewness = kurtosis = 0.0
    if sum_of_squares:
        skewness = squares @ centred / sum_of_squares / np.sqrt(variance)
        kurtosis = squares @ squares / sum_of_squares / variance
    energy = sum_of_squares / len(x) + mean**2
    return [mean, largest, least, largest - least, variance, skewness, kurtosis, energy]


def _power_features(periodogram: Spectrum) -> list[float]:
    frequencies, power = periodogram
    total = power.sum() or _TINY_POWER
    weighted = frequencies * power
    centre = weighted.sum() / total
    mean_square_frequency = float(weighted @ frequencies) / total
    bandwidth = np.sqrt(max(mean_square_frequency - centre**2, 0))
    mean = total / len(power)
    energy = float(power @ power)
    variance = (energy - total * mean) / (len(power) - 1)
    return [power.max(), mean, variance, bandwidth, energy, mean_square_frequency]


def _periodogram(centred: Vector, rate: float) -> Spectrum:
    from scipy import fft

    # An awkward length is padded with zeros to the next that transforms quickly: a prime takes six times as long.
    size = fft.next_fast_len(len(centred), real=True)
    parts = fft.rfft(centred, size).view(float)  # real and imaginary parts in turn
    np.square(parts, out=parts)
    power = parts[::2] + parts[1::2]
    power *= 2 / (rate * len(centred))
    # Zero and the Nyquist frequency have no mirror image to be doubled for.
    power[0] /= 2
    if size % 2 == 0:
        power[-1] /= 2
    return Spectrum(_frequencies(size, rate), power)


@lru_cache(2)
def _frequencies(size: int, rate: float) -> Vector:
    frequencies = np.fft.rfftfreq(size, 1 / rate)
    frequencies.flags.writeable = False
    return frequencies
