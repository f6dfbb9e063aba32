"""The milling paper's features of one channel: 8 in time, 6 of the power spectrum, and 8 of the lowest wavelet band."""

from functools import cache, lru_cache

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint.signals.wavelets import bands, lowest_band

_IN_TIME = ("mean", "max", "min", "peak_to_peak", "variance", "skewness", "kurtosis", "energy")
_OF_POWER = ("max", "mean", "variance", "bandwidth", "energy", "mean_square_frequency")
BASIC = (*_IN_TIME, *(f"power_{name}" for name in _OF_POWER), *(f"low_{name}" for name in _IN_TIME))


def feature_names(level: int, band_energies: bool) -> list[str]:
    """The lowest band is band 1, and its energy is `low_energy`."""
    return [*BASIC, *(f"band{k + 1}_energy" for k in range(1, 2**level if band_energies else 0))]


def signal_features(
    x: Vector, rate: float = 1.0, wavelet: str = "db3", level: int = 4, *, band_energies: bool = False
) -> Vector:
    """In the order of `feature_names`."""
    _keep_freed_memory()
    x = np.ascontiguousarray(x, dtype=float)
    centred = x - (mean := x.mean())
    found = [*_in_time(x, mean, centred), *_of_power(*_spectrum(centred, rate))]
    low = lowest_band(x, wavelet, level)
    found += _in_time(low, mean := low.mean(), np.subtract(low, mean, out=centred))
    return np.append(found, np.mean(bands(x, wavelet, level)[1:] ** 2, axis=1) if band_energies else [])


@cache
def _keep_freed_memory() -> None:
    """Once a large block has been freed, glibc reuses smaller ones. Fresh pages cost as much as the features do."""
    np.empty(30_000_000, dtype=np.uint8)


def _in_time(x: Vector, mean: float, centred: Vector) -> list[float]:
    """Maximum, minimum and peak-to-peak are of |x|. The moments divide by N − 1, and the energy by N."""
    size, work = len(x), np.abs(x)
    largest, least = work.max(), work.min()
    squares = np.square(centred, out=work)
    total = squares.sum()
    variance = total / (size - 1)
    shape = (
        [squares @ centred / total / np.sqrt(variance), squares @ squares / total / variance] if total else [0.0, 0.0]
    )
    return [mean, largest, least, largest - least, variance, *shape, total / size + mean**2]


def _of_power(frequencies: Vector, power: Vector) -> list[float]:
    total = power.sum() or 1e-300
    centre, mean_square = (weighted := frequencies * power).sum() / total, float(weighted @ frequencies) / total
    mean, energy = total / len(power), float(power @ power)
    variance = (energy - total * mean) / (len(power) - 1)
    return [power.max(), mean, variance, np.sqrt(max(mean_square - centre**2, 0)), energy, mean_square]


def spectrum(x: Vector, rate: float, *, tapered: bool = False) -> tuple[Vector, Vector]:
    """The one-sided periodogram of x less its mean, as a density. `tapered` takes a Hann window."""
    window = np.hanning(len(x) + 1)[:-1] * np.sqrt(8 / 3) if tapered else 1
    return _spectrum((x - x.mean()) * window, rate)


def _spectrum(centred: Vector, rate: float) -> tuple[Vector, Vector]:
    """An awkward length is padded with zeros to the next that transforms quickly: a prime takes six times as long."""
    from scipy import fft

    size = fft.next_fast_len(len(centred), real=True)
    parts = fft.rfft(centred, size).view(float)
    np.square(parts, out=parts)
    power = parts[::2] + parts[1::2]
    power *= 2 / (rate * len(centred))
    power[[0, -1] if size % 2 == 0 else 0] /= 2
    return _frequencies(size, rate), power


@lru_cache(2)
def _frequencies(size: int, rate: float) -> Vector:
    frequencies = np.fft.rfftfreq(size, 1 / rate)
    frequencies.flags.writeable = False
    return frequencies
