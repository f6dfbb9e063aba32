"""How many of the ranked features to keep, without scoring every number of them on every fold.

A few sizes are scored in full. Each fold's other losses are then estimated from its nearest known ones, as a random
walk along the logarithm of the size, seen through noise. The next fit always goes to the size that is likeliest to beat
the best so far, on its least certain fold. So a smooth curve is searched from coarse to fine, a rough one is raced,
and a size is dropped after the few folds that show it to be poor.
"""

from collections.abc import Callable

import numpy as np

from setpoint._numerics.arrays import Indices, Vector

_ALL = 10  # sizes; so few are all scored
_FIRST = 6
_SHARE, _MOST = 0.2, 100  # of the sizes, whose cost the search may spend beyond that of `_ALL`
_TOLERANCE = 0.02  # a gain below this is not sought
_HOPELESS = 3.5  # standard deviations
_NOISE = 0.2  # its variance equals the walk's over this distance
_SMOOTHING, _LOCAL = 0.06, 1.0  # distances over which losses, and their roughness, are averaged


def best_prefix(loss: Callable[[int, int], float], sizes: int, folds: int, exhaustive: bool) -> tuple[Indices, Vector]:
    """The sizes that were scored on every fold, and their total losses. `loss` takes a size and a fold."""
    known, every = np.full((folds, sizes), np.nan), exhaustive or sizes <= _ALL
    for size in range(1, sizes + 1) if every else np.unique(np.geomspace(1, sizes, _FIRST).round().astype(int)):
        known[:, size - 1] = [min(loss(int(size), fold), 1e100) for fold in range(folds)]
    if not every:
        mean, variance = np.array([_estimated(losses) for losses in known]).transpose(1, 0, 2)
        for _ in range(int(folds * min(_ALL + _SHARE * sizes, _MOST))):
            bar, spread = (1 - _TOLERANCE) * np.nanmin(known.sum(axis=0)), np.sqrt(variance.sum(axis=0))
            gaps = np.divide(mean.sum(axis=0) - bar, spread, out=np.full(sizes, np.inf), where=spread > 0)
            if gaps[k := int(gaps.argmin())] > _HOPELESS:
                break
            fold = int(variance[:, k].argmax())
            known[fold, k] = min(loss(k + 1, fold), 1e100)
            mean[fold], variance[fold] = _estimated(known[fold])
    scored = np.flatnonzero(~np.isnan(known.sum(axis=0)))
    return scored + 1, known.sum(axis=0)[scored]


def _estimated(losses: Vector) -> tuple[Vector, Vector]:
    """The mean and variance of one fold's loss at every size. The first and last are known."""
    at, seen = np.log(np.arange(1, len(losses) + 1)), ~np.isnan(losses)
    x, y = at[seen], losses[seen]
    roughness = _averaged((x[1:] + x[:-1]) / 2, np.diff(y) ** 2 / (np.diff(x) + 2 * _NOISE), _LOCAL)
    gap = np.searchsorted(x, at).clip(1, len(x) - 1) - 1
    bridge = (at - x[gap]) * (x[gap + 1] - at) / np.diff(x)[gap]
    mean = np.interp(at, x, _averaged(x, y, _SMOOTHING))
    return np.where(seen, losses, mean), np.where(seen, 0, (bridge + _NOISE) * roughness[gap] + 1e-200)


def _averaged(x: Vector, y: Vector, distance: float) -> Vector:
    weights = np.exp(-np.abs(x[:, None] - x) / distance)
    return weights @ y / weights.sum(axis=1)
