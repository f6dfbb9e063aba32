"""The targets of an estimator of several outputs, which may have gaps."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_array, check_consistent_length

from setpoint._numerics.arrays import Matrix


def check_targets(x: Matrix, y: Any) -> tuple[Matrix, bool]:
    """Check `y` against the rows of `x`. Return a column for each output, and whether they came as one flat vector."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    y = check_array(y, dtype=np.float64, ensure_2d=False, ensure_all_finite="allow-nan", input_name="y")
    check_consistent_length(x, y)
    if np.isnan(y).all(axis=0).any():
        raise ValueError("Input y contains NaN in every row of a column.")
    return y.reshape(len(y), -1), y.ndim == 1
