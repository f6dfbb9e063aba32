"""Scores of pooled held-out predictions.

    Q² = 1 − Σ (measured − predicted)² / Σ (measured − mean of measured)²

Every vector has one entry for each run, or for each setting.
"""

import numpy as np

from setpoint._numerics.arrays import TINY, Indices, Matrix, Vector

_FEWEST_FREE_STRETCHES = 5
"""Drift is tested only if this many stretches of runs are left beyond those that the factors use up."""

_LEAST_SPREAD_LEFT = 0.2
"""If the factors leave less than this share of the spread of the order or the residuals, drift cannot be told."""

_DRIFT_Z = 2.9
"""The value of Fisher's z beyond which drift is not chance: p is about 0.004, on both sides together."""

_LEAST_CORRELATION = 0.2
"""A weaker drift is not worth a warning, however many runs prove it."""

_LARGEST_CORRELATION = 0.999
"""Correlations are capped at this, since Fisher's z is infinite at 1."""

_NOISE_Q2_TIMES_SETTINGS = 3.0
"""The Q² that pure noise can reach is about this divided by the number of settings."""

_LARGEST_NOISE_Q2 = 0.5
"""The cap on that Q², for very few settings."""


def means_by(labels: Indices, values: Vector) -> Vector:
    """Return the mean for each distinct label, in sorted order."""
    _, inverse = np.unique(labels, return_inverse=True)
    return np.bincount(inverse, values) / np.bincount(inverse)


def filled_means_by(labels: Indices, values: Vector) -> Vector:
    """Return the mean of the values that are not NaN, for each of the labels 0, 1, 2 and so on."""
    filled = np.bincount(labels, ~np.isnan(values))
    return np.bincount(labels, np.nan_to_num(values)) / np.where(filled > 0, filled, np.nan)


def q2(measured: Vector, predicted: Vector) -> float:
    """Return the share of the variation that is predicted, or 0 if there is no variation."""
    total = np.sum((measured - measured.mean()) ** 2)
    return float(1 - np.sum((measured - predicted) ** 2) / total) if total > 0 else 0.0


def noise_q2(size: int) -> float:
    """Return the Q² that the default model stays below on 95% of pure-noise tables with this many settings.

    It is a curve that follows the simulated quantiles roughly; `benchmarks/verdicts.py` prints both.
    """
    return min(_LARGEST_NOISE_Q2, _NOISE_Q2_TIMES_SETTINGS / size)


def drift_direction(order: Vector, residuals: Vector, x: Matrix, settings: Indices) -> int:
    """Return 1 or −1 if the residuals rise or fall with run order, beyond chance and beyond the factors; otherwise 0.

    The test is on their partial rank correlation, given the factors. Back-to-back repeats of a setting are one
    stretch, and count once.
    """
    sequence = np.argsort(order, kind="stable")
    stretch = np.concatenate([[0], np.diff(settings[sequence]) != 0]).cumsum()
    _, stretch_starts = np.unique(stretch, return_index=True)
    stretches = len(stretch_starts)
    _, residual_ranks = np.unique(means_by(stretch, residuals[sequence]), return_inverse=True)
    ranks = np.column_stack([np.arange(stretches), residual_ranks]).astype(float)

    # Take out of both ranks whatever a linear function of the factors explains.
    factors = np.column_stack([np.ones(stretches), np.nan_to_num(x[sequence[stretch_starts]])])
    factors /= np.abs(factors).max(axis=0).clip(TINY)
    coefficients, _, factor_rank, _ = np.linalg.lstsq(factors, ranks)
    unexplained = ranks - factors @ coefficients
    free_stretches = stretches - factor_rank
    if free_stretches < _FEWEST_FREE_STRETCHES or np.any(
        unexplained.std(axis=0) <= _LEAST_SPREAD_LEFT * ranks.std(axis=0)
    ):
        return 0

    correlation = np.clip(np.corrcoef(unexplained.T)[0, 1], -_LARGEST_CORRELATION, _LARGEST_CORRELATION)
    fisher_z = abs(np.arctanh(correlation)) * np.sqrt(free_stretches - 2)
    if fisher_z > _DRIFT_Z and abs(correlation) > _LEAST_CORRELATION:
        return int(np.sign(correlation))
    return 0
