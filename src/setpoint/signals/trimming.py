"""Finding the part of a recording in which the tool is fully in the cut.

The samples, of shape (channels, samples), are split into blocks. A block's activity in a channel is its RMS about the
level of the recording's quieter end, so both a rise in force and a rise in vibration count:

    activity = √(variance of the block + (mean of the block − mean of the quiet end)²)
    engagement = (activity − activity in air) / (activity in the cut − activity in air)
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from setpoint._numerics.arrays import Floats, Matrix, Vector

_BLOCKS = 200  # into which a recording is split
_SHORTEST_BLOCK = 16  # in samples
_FEWEST_BLOCKS = 20  # a recording with fewer is not trimmed
_CONTRAST = 2.0  # how many times more active than in air a channel must be in the cut, to have a vote
_IN_CUT = 0.3  # the engagement from which the tool is in the cut at all
_FULLY_IN_CUT = 0.85  # the share of the usual engagement from which it is fully in the cut
_MARGIN = 0.05  # the share of the cut that is shaved off an end that was found


def steady_part(samples: Matrix) -> slice:
    """Return the samples to keep: all of them, unless an end is much quieter than the cut, as air is."""
    length = samples.shape[1]
    everything = slice(0, length)
    block_size = max(length // _BLOCKS, _SHORTEST_BLOCK)
    block_count = length // block_size
    if block_count < _FEWEST_BLOCKS:
        return everything
    blocks = samples[:, : block_count * block_size].reshape(len(samples), block_count, block_size)

    engagement = _engagement(blocks)
    if engagement is None:
        return everything
    in_cut = engagement[engagement >= _IN_CUT]
    if not len(in_cut):
        return everything
    steady = np.flatnonzero(engagement >= _FULLY_IN_CUT * np.median(in_cut))
    if len(steady) < 3:
        return everything

    first_block = steady[0]
    end_block = steady[-1] + 1
    margin = _MARGIN * (end_block - first_block)
    start = int((first_block + margin) * block_size) if first_block > 0 else 0
    stop = int((end_block - margin) * block_size) if end_block < block_count else length
    return slice(start, stop)


def _engagement(blocks: Floats) -> Vector | None:
    """Return each block's engagement, by the vote of the channels that tell cutting from air. None if none does."""
    means = blocks.mean(axis=2, dtype=float)
    variances = blocks.var(axis=2, dtype=float)
    quiet = _quieter_end(variances)
    activity = np.sqrt(variances + (means - means[:, quiet].mean(axis=1, keepdims=True)) ** 2)
    in_air = activity[:, quiet].mean(axis=1)
    in_cut = np.quantile(activity, 0.75, axis=1)
    has_contrast = in_cut > _CONTRAST * in_air
    if not has_contrast.any():
        return None
    by_channel = (activity[has_contrast] - in_air[has_contrast, None]) / (in_cut - in_air)[has_contrast, None]
    voted = np.median(by_channel, axis=0)
    neighbourhoods = sliding_window_view(np.pad(voted, 2, "edge"), 5)
    return np.median(neighbourhoods, axis=1)


def _quieter_end(variances: Matrix) -> slice:
    """Return the first or the last thirtieth of the blocks, whichever varies less."""
    size = max(variances.shape[1] // 30, 1)
    relative = variances / np.median(variances, axis=1, keepdims=True).clip(1e-100)

    def loudness(end: slice) -> float:
        return np.log(relative[:, end].mean(axis=1) + 1e-9).sum()

    return min(slice(size), slice(-size, None), key=loudness)
