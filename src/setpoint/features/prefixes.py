"""How many of the ranked features to keep, without scoring every number of them on every fold.

A size is a number of leading features, and the distance between two sizes is the difference of their logarithms.

A few sizes are scored on every fold. Each fold's other losses are then estimated from its nearest known ones, as a
random walk along the logarithm of the size, seen through noise. The next fit always goes to the size that is likeliest
to beat the best so far, on its least certain fold. So a poor size is dropped after the few folds that show it to be so.
"""

from collections.abc import Callable

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector

_FEW_SIZES = 10
"""With up to this many sizes, all are scored."""

_FIRST_SIZES = 6
"""With more sizes, this many are scored at first, evenly spread on a logarithmic scale."""

_BUDGET_SHARE = 0.2
"""The further fits may cost as much as scoring `_FEW_SIZES` sizes, plus this share of all sizes, on every fold."""

_MOST_BUDGET = 100
"""The further fits never cost more than scoring this many sizes on every fold."""

_TOLERANCE = 0.02
"""A gain of less than this share of the loss is not sought."""

_HOPELESS_SDS = 3.5
"""The search ends when every size is this many standard deviations from such a gain."""

_NOISE_DISTANCE = 0.2
"""The variance of the noise equals that of the walk over this distance."""

_LOSS_SMOOTHING = 0.06
"""The distance over which losses are averaged."""

_ROUGHNESS_SMOOTHING = 1.0
"""The distance over which the roughness of the losses is averaged."""

_LARGEST_LOSS = 1e100
"""Stands in for an infinite loss, so that differences of losses have a value."""

_LEAST_VARIANCE = 1e-200
"""Keeps the variance of an unscored loss above 0, which is the mark of a scored one."""


def best_prefix(loss: Callable[[int, int], float], sizes: int, folds: int, exhaustive: bool) -> tuple[Indices, Vector]:
    """Search the sizes from 1 to `sizes` for the least total loss. `loss` takes a size and a fold.

    Returns:
        The sizes that were scored on every fold, and their total losses.
    """
    losses = np.full((folds, sizes), np.nan)

    def score(size: int, fold: int) -> None:
        losses[fold, size - 1] = min(loss(size, fold), _LARGEST_LOSS)

    scores_all = exhaustive or sizes <= _FEW_SIZES
    if scores_all:
        first_sizes = np.arange(1, sizes + 1)
    else:
        first_sizes = np.unique(np.geomspace(1, sizes, _FIRST_SIZES).round().astype(int))
    for size in first_sizes.tolist():
        for fold in range(folds):
            score(size, fold)
    if not scores_all:
        _race(losses, score)

    totals = losses.sum(axis=0)
    complete = np.flatnonzero(~np.isnan(totals))
    return complete + 1, totals[complete]


def _race(losses: Matrix, score: Callable[[int, int], None]) -> None:
    """Spend the budget on the most promising gaps in `losses` (folds, sizes), which `score` fills."""
    folds, sizes = losses.shape
    mean, variance = np.array([_estimate(fold_losses) for fold_losses in losses]).transpose(1, 0, 2)
    budget = int(folds * min(_FEW_SIZES + _BUDGET_SHARE * sizes, _MOST_BUDGET))
    for _ in range(budget):
        to_beat = (1 - _TOLERANCE) * np.nanmin(losses.sum(axis=0))
        sd = np.sqrt(variance.sum(axis=0))
        sds_behind = np.divide(mean.sum(axis=0) - to_beat, sd, out=np.full(sizes, np.inf), where=sd > 0)
        likeliest = int(sds_behind.argmin())
        if sds_behind[likeliest] > _HOPELESS_SDS:
            return
        fold = int(variance[:, likeliest].argmax())
        score(likeliest + 1, fold)
        mean[fold], variance[fold] = _estimate(losses[fold])


def _estimate(losses: Vector) -> tuple[Vector, Vector]:
    """Return the mean and variance of one fold's loss at every size. The first and the last must be known."""
    log_sizes = np.log(np.arange(1, len(losses) + 1))
    is_known = ~np.isnan(losses)
    x = log_sizes[is_known]
    y = losses[is_known]
    mean = np.interp(log_sizes, x, _smoothed(x, y, _LOSS_SMOOTHING))

    # Between two known sizes the walk is a Brownian bridge, as rough as the known steps nearby.
    gap_middles = (x[1:] + x[:-1]) / 2
    roughness = _smoothed(gap_middles, np.diff(y) ** 2 / (np.diff(x) + 2 * _NOISE_DISTANCE), _ROUGHNESS_SMOOTHING)
    gap = np.searchsorted(x, log_sizes).clip(1, len(x) - 1) - 1
    bridge = (log_sizes - x[gap]) * (x[gap + 1] - log_sizes) / np.diff(x)[gap]
    variance = (bridge + _NOISE_DISTANCE) * roughness[gap] + _LEAST_VARIANCE
    return np.where(is_known, losses, mean), np.where(is_known, 0, variance)


def _smoothed(x: Vector, y: Vector, distance: float) -> Vector:
    """Return a weighted mean of y at each x. The weights fall by a factor of e over the `distance`."""
    weights = np.exp(-np.abs(x[:, None] - x) / distance)
    return weights @ y / weights.sum(axis=1)
