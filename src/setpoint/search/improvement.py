"""Improvement on the least loss so far, for a normal prediction."""

import numpy as np
from scipy.special import ndtr

from setpoint._numerics.arrays import Floats

_LEAST_SD = 1e-100
"""Keeps a prediction without any spread from being divided by zero."""


def probability_of_improvement(mean: Floats, sd: Floats, best: Floats | float) -> Floats:
    """Return the chance of a loss below `best`: Φ(z), where z = (best − mean) / sd."""
    return ndtr((best - mean) / np.maximum(sd, _LEAST_SD))


def expected_improvement(mean: Floats, sd: Floats, best: Floats | float) -> Floats:
    """Return the expected gain on `best`, where a worse loss gains nothing: (best − mean) Φ(z) + sd φ(z)."""
    z = (best - mean) / np.maximum(sd, _LEAST_SD)
    return np.maximum((best - mean) * ndtr(z) + sd * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi), 0)
