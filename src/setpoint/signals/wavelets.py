"""Wavelet packet bands, with symmetric extension, as PyWavelets reconstructs them."""

from functools import cache

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._support.names import one_of
from setpoint.errors import SpecError

PAPER_WAVELETS = (
    *(f"bior{order}" for order in ("1.3", "2.2", "3.3", "4.4", "5.5")),
    *(f"db{order}" for order in (3, 4, 6, 8, 10)),
    *(f"coif{order}" for order in (1, 2, 3, 4, 5)),
    *(f"sym{order}" for order in (2, 3, 4, 6, 8)),
)

_MOST_LEVELS, _MOST_BLOCKED = 16, 7
_LONG = 30  # ends of this many, for a signal to be worth taking in blocks


def check_wavelet(name: str, level: int) -> str:
    import pywt

    if not 1 <= level <= _MOST_LEVELS:
        raise SpecError(f"The wavelet level is {level}, but must be from 1 to {_MOST_LEVELS}.")
    return one_of(name, pywt.wavelist(kind="discrete"), "wavelet")


def shortest(wavelet: str, level: int) -> int:
    """The fewest samples for which some of the lowest band is free of the ends."""
    import pywt

    return (pywt.Wavelet(wavelet).dec_len - 1) * 2**level


def lowest_band(x: Vector, wavelet: str, level: int) -> Vector:
    """The signal rebuilt from its approximation alone.

    Away from the ends, going down and up all the levels maps blocks of 2^level samples in one fixed way. So a long
    signal takes two matrix products, and only its ends go through the library level by level.
    """
    block, edge = 2**level, 2 * shortest(wavelet, level)
    if len(x) < _LONG * edge or level > _MOST_BLOCKED:
        return _by_levels(x, wavelet, level)
    (down, up, lag), count = _cascade(wavelet, level), len(x) // block
    parts, taps = down @ x[: count * block].reshape(count, block).T, len(down)
    coefficients = sum(part[k : count - taps + 1 + k] for k, part in enumerate(parts))
    low, spans = np.empty(len(x)), np.lib.stride_tricks.sliding_window_view(coefficients, len(up))
    np.matmul(np.ascontiguousarray(spans), up, out=low[lag * block :][: len(spans) * block].reshape(-1, block))
    low[:edge] = _by_levels(x[: 2 * edge], wavelet, level)[:edge]
    low[-edge:] = _by_levels(x[count * block - 2 * edge :], wavelet, level)[-edge:]
    return low


def _by_levels(x: Vector, wavelet: str, level: int) -> Vector:
    import pywt

    x, sizes = np.array(x), []  # PyWavelets takes no read-only array
    for _ in range(level):
        sizes.append(len(x))
        x = pywt.downcoef("a", x, wavelet)
    for size in reversed(sizes):
        x = pywt.idwt(x, None, wavelet)[:size]
    return x


@cache
def _cascade(wavelet: str, level: int) -> tuple[Matrix, Matrix, int]:
    """The filters down and up all the levels, a row for each block, and the blocks by which the result lags."""
    import pywt

    filters, block = pywt.Wavelet(wavelet), 2**level
    down, up = np.ones(1), np.ones(1)
    for k in range(level):
        down, up = (
            np.convolve(f, np.kron(taps, np.eye(1, 2**k)[0])[: (len(taps) - 1) * 2**k + 1])
            for f, taps in ((down, filters.dec_lo), (up, filters.rec_lo))
        )
    taps = -(-len(down) // block)
    padding = taps * block - len(down), 0
    return (
        np.pad(down[::-1], padding).reshape(taps, block),
        np.pad(up, padding).reshape(taps, block)[::-1].copy(),
        taps - 1,
    )


def bands(x: Vector, wavelet: str, level: int, most: int | None = None) -> Matrix:
    """The signal rebuilt from each packet, the lowest frequencies first. All of them add up to the signal."""
    import pywt

    packets, sizes = [np.array(x, dtype=float)], []
    for _ in range(level):
        sizes.append(len(packets[0]))
        packets = [half for packet in packets for half in pywt.dwt(packet, wavelet)]
    found = []
    for band in range(min(most or len(packets), len(packets))):
        path = band ^ (band >> 1)  # a high-pass half is mirrored, so frequency follows the Gray code
        part = packets[path]
        for depth, size in enumerate(reversed(sizes)):
            part = pywt.idwt(*((None, part) if path >> depth & 1 else (part, None)), wavelet)[:size]
        found.append(part)
    return np.array(found)
