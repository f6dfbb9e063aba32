"""Improvement on the least loss so far, for a normal prediction."""

import numpy as np
from scipy.special import ndtr

from setpoint._numerics.arrays import Floats


def probability_of_improvement(mean: Floats, sd: Floats, best: Floats | float) -> Floats:
    """Return the chance of a loss below `best`: Φ(z), where z = (best − mean) / sd."""
    return ndtr((best - mean) / np.maximum(sd, 1e-100))


def expected_improvement(mean: Floats, sd: Floats, best: Floats | float) -> Floats:
    """Return the expected gain on `best`, where a worse loss gains nothing: (best − mean) Φ(z) + sd φ(z)."""
    z = (best - mean) / np.maximum(sd, 1e-100)
    return np.maximum((best - mean) * ndtr(z) + sd * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi), 0)
