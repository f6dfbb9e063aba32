"""Finding the part of a recording in which the tool is fully in the cut.

The samples, of shape (channels, samples), are split into blocks. A block's activity in a channel is its RMS about the
mean of the recording's quieter end, so both a rise in force and a rise in vibration count:

    activity = √(variance of the block + (mean of the block − mean of the quiet end)²)
    engagement = (activity − activity in air) / (activity in the cut − activity in air)
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from setpoint._numerics.arrays import Floats, Matrix, Vector

# A recording is split into about this many blocks.
_BLOCKS = 200

# A block has at least this many samples.
_SHORTEST_BLOCK = 16

# A recording with fewer blocks is not trimmed.
_FEWEST_BLOCKS = 20

# Nor is one with fewer blocks than this fully in the cut.
_FEWEST_STEADY_BLOCKS = 3

# An end of the recording is one part in this many of its blocks.
_END_PARTS = 30

# This quantile of a channel's activity is taken as its activity in the cut.
_CUT_QUANTILE = 0.75

# A channel is used only if it is over this many times as active in the cut as in air.
_CONTRAST = 2.0

# The engagement is smoothed by a running median of this many blocks.
_SMOOTHED_BLOCKS = 5

# From this engagement on, the tool is in the cut at all.
_IN_CUT = 0.3

# From this share of the median engagement in the cut on, the tool is fully in the cut.
_FULLY_IN_CUT = 0.85

# Where an end is trimmed, this share of the steady part goes with it.
_MARGIN = 0.05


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
    if engagement is None:  # no end is in air
        return everything
    in_cut = engagement[engagement >= _IN_CUT]
    if not len(in_cut):
        return everything
    steady = np.flatnonzero(engagement >= _FULLY_IN_CUT * np.median(in_cut))
    if len(steady) < _FEWEST_STEADY_BLOCKS:
        return everything

    first_block = steady[0]
    end_block = steady[-1] + 1
    margin = _MARGIN * (end_block - first_block)
    start = int((first_block + margin) * block_size) if first_block > 0 else 0
    stop = int((end_block - margin) * block_size) if end_block < block_count else length
    return slice(start, stop)


def _engagement(blocks: Floats) -> Vector | None:
    """Return each block's engagement, as the median of the channels that tell cutting from air, or else None."""
    means = blocks.mean(axis=2, dtype=float)
    variances = blocks.var(axis=2, dtype=float)
    quiet = _quieter_end(variances)
    activity = np.sqrt(variances + (means - means[:, quiet].mean(axis=1, keepdims=True)) ** 2)
    in_air = activity[:, quiet].mean(axis=1)
    in_cut = np.quantile(activity, _CUT_QUANTILE, axis=1)
    has_contrast = in_cut > _CONTRAST * in_air
    if not has_contrast.any():
        return None
    by_channel = (activity[has_contrast] - in_air[has_contrast, None]) / (in_cut - in_air)[has_contrast, None]
    engagement = np.median(by_channel, axis=0)
    neighbourhoods = sliding_window_view(np.pad(engagement, _SMOOTHED_BLOCKS // 2, "edge"), _SMOOTHED_BLOCKS)
    return np.median(neighbourhoods, axis=1)


def _quieter_end(variances: Matrix) -> slice:
    """Return the blocks at the start or those at the end, whichever varies less."""
    size = max(variances.shape[1] // _END_PARTS, 1)
    # The two tiny numbers keep a silent channel from dividing by 0, and from taking the logarithm of 0.
    relative = variances / np.median(variances, axis=1, keepdims=True).clip(1e-100)

    def loudness(end: slice) -> float:
        return np.log(relative[:, end].mean(axis=1) + 1e-9).sum()

    return min(slice(size), slice(-size, None), key=loudness)
