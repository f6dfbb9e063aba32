"""Finding the part of a recording in which the tool is fully in the cut."""

import numpy as np

from setpoint._numerics.arrays import Matrix

_BLOCKS, _FEWEST = 200, 16  # samples in a block, at least
_CONTRAST = 2.0  # of activity, between cutting and air
_IN_CUT, _FULLY = 0.3, 0.85  # of the way from air to the usual cutting level
_MARGIN = 0.05  # of the cut, shaved off an end that was found


def steady_part(samples: Matrix) -> slice:
    """All of it, unless an end is much quieter than the cut, as air is.

    A block's activity in a channel is its RMS about the level of the recording's quieter end, so both a rise in force
    and a rise in vibration count. The channels with a contrast between cutting and air vote.
    """
    length = samples.shape[1]
    size = max(length // _BLOCKS, _FEWEST)
    if (count := length // size) < 20:
        return slice(0, length)
    blocks, end = samples[:, : count * size].reshape(len(samples), count, size), max(count // 30, 1)
    means, variances = blocks.mean(axis=2, dtype=float), blocks.var(axis=2, dtype=float)
    spreads = variances / np.median(variances, axis=1, keepdims=True).clip(1e-100)
    quiet = min(slice(end), slice(-end, None), key=lambda part: np.log(spreads[:, part].mean(axis=1) + 1e-9).sum())
    activity = np.sqrt(variances + (means - means[:, quiet].mean(axis=1, keepdims=True)) ** 2)
    air, cutting = activity[:, quiet].mean(axis=1), np.quantile(activity, 0.75, axis=1)
    if not (telling := cutting > _CONTRAST * air).any():
        return slice(0, length)
    level = np.median((activity[telling] - air[telling, None]) / (cutting - air)[telling, None], axis=0)
    level = np.median(np.lib.stride_tricks.sliding_window_view(np.pad(level, 2, "edge"), 5), axis=1)
    in_cut = level[level >= _IN_CUT]
    if not len(in_cut) or len(full := np.flatnonzero(level >= _FULLY * np.median(in_cut))) < 3:
        return slice(0, length)
    margin = _MARGIN * (full[-1] + 1 - full[0])
    return slice(
        int((full[0] + margin) * size) if full[0] else 0,
        int((full[-1] + 1 - margin) * size) if full[-1] + 1 < count else length,
    )
