"""Scores of pooled held-out predictions."""

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector


def means_by(labels: Indices, values: Vector) -> Vector:
    """The mean for each distinct label, in sorted order."""
    _, inverse = np.unique(labels, return_inverse=True)
    return np.bincount(inverse, values) / np.bincount(inverse)


def filled_means_by(labels: Indices, values: Vector) -> Vector:
    """The mean of the values that are not NaN, for each of the labels 0, 1, 2 and so on."""
    filled = np.bincount(labels, ~np.isnan(values))
    return np.bincount(labels, np.nan_to_num(values)) / np.where(filled > 0, filled, np.nan)


def q2(measured: Vector, predicted: Vector) -> float:
    """1 − PRESS / SST."""
    total = np.sum((measured - measured.mean()) ** 2)
    return float(1 - np.sum((measured - predicted) ** 2) / total) if total > 0 else 0.0


def noise_q2(size: int) -> float:
    """The Q² that the default model stays below on 95% of pure-noise tables with this many settings.

    A curve that follows the simulated quantiles roughly; `benchmarks/verdicts.py` prints both.
    """
    return min(0.5, 3.0 / size)


def drift(order: Vector, residuals: Vector, x: Matrix, settings: Indices) -> int:
    """1 or −1 when the residuals rise or fall with run order beyond chance and beyond the factors; otherwise 0.

    Back-to-back repeats of a setting count once.
    """
    sequence = np.argsort(order, kind="stable")
    stretch = np.concatenate([[0], np.diff(settings[sequence]) != 0]).cumsum()
    first = sequence[np.unique(stretch, return_index=True)[1]]
    means = means_by(stretch, residuals[sequence])
    ranks = np.column_stack([np.arange(len(means)), np.unique(means, return_inverse=True)[1]]).astype(float)
    plane = np.column_stack([np.ones(len(first)), np.nan_to_num(x[first])])
    plane /= np.abs(plane).max(axis=0).clip(1e-300)
    fitted, _, rank, _ = np.linalg.lstsq(plane, ranks)
    left = ranks - plane @ fitted
    if len(first) - rank < 5 or np.any(left.std(axis=0) <= 0.2 * ranks.std(axis=0)):
        return 0
    correlation = np.clip(np.corrcoef(left.T)[0, 1], -0.999, 0.999)
    significant = abs(np.arctanh(correlation)) * np.sqrt(len(first) - rank - 2) > 2.9
    return int(np.sign(correlation)) if significant and abs(correlation) > 0.2 else 0
