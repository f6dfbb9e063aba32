"""Wavelet packet bands, with symmetric extension, as PyWavelets reconstructs them.

Each level splits every packet into a low and a high half, each with half the samples. So at level L there are 2^L
packets, and packet k, in the order of frequency, holds about k to k + 1 times rate / 2^(L + 1). A band is the signal
rebuilt from one packet alone. It has the shape of the signal, (samples,).
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._support.names import one_of
from setpoint.errors import SpecError

PAPER_WAVELETS = (
    *(f"bior{order}" for order in ("1.3", "2.2", "3.3", "4.4", "5.5")),
    *(f"db{order}" for order in (3, 4, 6, 8, 10)),
    *(f"coif{order}" for order in (1, 2, 3, 4, 5)),
    *(f"sym{order}" for order in (2, 3, 4, 6, 8)),
)
"""The twenty wavelets that the milling paper compares."""

# This is the deepest level that may be asked for.
_MOST_LEVELS = 16

# The shortcut through matrix products in `lowest_band` is taken only down to this level.
_MOST_LEVELS_IN_BLOCKS = 7

# It is worth taking only if the signal is this many times as long as an edge, which it cannot compute.
_FEWEST_EDGES = 30


class _BlockFilters(NamedTuple):
    """The low-pass filters of all levels in one, cut into a row for each block of 2^level samples."""

    down: Matrix  # from samples to approximation coefficients
    up: Matrix  # and back
    lag: int  # the blocks by which the result lags the signal


def check_wavelet(name: str, level: int) -> str:
    """Return the wavelet's name as PyWavelets spells it. Refuse an unknown one, or an impossible level."""
    import pywt

    if not 1 <= level <= _MOST_LEVELS:
        raise SpecError(f"The wavelet level is {level}, but must be from 1 to {_MOST_LEVELS}.")
    return one_of(name, pywt.wavelist(kind="discrete"), "wavelet")


def fewest_samples(wavelet: str, level: int) -> int:
    """Return the fewest samples for which some of the lowest band is unaffected by the signal's ends."""
    import pywt

    return (pywt.Wavelet(wavelet).dec_len - 1) * 2**level


def lowest_band(x: Vector, wavelet: str, level: int) -> Vector:
    """Return the signal rebuilt from its lowest packet alone, which PyWavelets calls the approximation.

    Away from the ends, going down and up all the levels maps blocks of 2^level samples in one fixed way. So a long
    signal takes two matrix products, and only its ends go through the library level by level.
    """
    edge = 2 * fewest_samples(wavelet, level)
    if len(x) < _FEWEST_EDGES * edge or level > _MOST_LEVELS_IN_BLOCKS:
        return _lowest_band_by_levels(x, wavelet, level)

    filters = _block_filters(wavelet, level)
    block_size = 2**level
    block_count = len(x) // block_size
    whole_blocks_end = block_count * block_size
    blocks = x[:whole_blocks_end].reshape(block_count, block_size)

    # Each coefficient sums neighbouring blocks, each through its own row of the filter.
    contributions = filters.down @ blocks.T
    coefficient_count = block_count - len(filters.down) + 1
    coefficients = sum(row[shift : shift + coefficient_count] for shift, row in enumerate(contributions))

    # Each block of the band is rebuilt from a span of neighbouring coefficients.
    spans = np.ascontiguousarray(sliding_window_view(coefficients, len(filters.up)))
    band = np.empty(len(x))
    start = filters.lag * block_size
    middle = band[start : start + len(spans) * block_size]
    np.matmul(spans, filters.up, out=middle.reshape(-1, block_size))

    # The edges depend on how the signal is extended, so the library computes them.
    band[:edge] = _lowest_band_by_levels(x[: 2 * edge], wavelet, level)[:edge]
    band[-edge:] = _lowest_band_by_levels(x[whole_blocks_end - 2 * edge :], wavelet, level)[-edge:]
    return band


def bands(x: Vector, wavelet: str, level: int, most: int | None = None) -> Matrix:
    """Return the `most` lowest bands, with a row for each. By default all, which add up to the signal."""
    import pywt

    packets = [np.array(x, dtype=float)]
    sizes = []
    for _ in range(level):
        sizes.append(len(packets[0]))
        halves = []
        for packet in packets:
            halves += pywt.dwt(packet, wavelet)
        packets = halves

    rebuilt = []
    for band in range(min(most or len(packets), len(packets))):
        path = band ^ (band >> 1)  # a high-pass half is mirrored, so frequency follows the Gray code
        part = packets[path]
        for depth, size in enumerate(reversed(sizes)):
            is_high_half = (path >> depth) & 1
            whole = pywt.idwt(None, part, wavelet) if is_high_half else pywt.idwt(part, None, wavelet)
            part = whole[:size]
        rebuilt.append(part)
    return np.array(rebuilt)


def _lowest_band_by_levels(x: Vector, wavelet: str, level: int) -> Vector:
    import pywt

    x = np.array(x)  # PyWavelets takes no read-only array
    sizes = []
    for _ in range(level):
        sizes.append(len(x))
        x = pywt.downcoef("a", x, wavelet)
    for size in reversed(sizes):
        x = pywt.idwt(x, None, wavelet)[:size]
    return x


@cache
def _block_filters(wavelet: str, level: int) -> _BlockFilters:
    import pywt

    filter_bank = pywt.Wavelet(wavelet)
    down = _cascade(filter_bank.dec_lo, level)
    up = _cascade(filter_bank.rec_lo, level)
    block_size = 2**level
    rows = math.ceil(len(down) / block_size)
    padding = (rows * block_size - len(down), 0)
    return _BlockFilters(
        down=np.pad(down[::-1], padding).reshape(rows, block_size),
        up=np.pad(up, padding).reshape(rows, block_size)[::-1].copy(),
        lag=rows - 1,
    )


def _cascade(taps: list[float], level: int) -> Vector:
    """Return the one filter that does what this one does at every level. Each level spaces its taps twice as wide."""
    combined = np.ones(1)
    for depth in range(level):
        spacing = 2**depth
        spaced = np.zeros((len(taps) - 1) * spacing + 1)
        spaced[::spacing] = taps
        combined = np.convolve(combined, spaced)
    return combined
