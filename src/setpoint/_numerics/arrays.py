"""Type names for the NumPy arrays that the package computes with, and two tests of their values."""

import math
from numbers import Real
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
"""Numbers in any shape. NaN stands for an empty cell."""

Vector = Floats
"""Numbers in one dimension, usually one for each run."""

Matrix = Floats
"""Numbers in two dimensions, usually a row for each run and a column for each input."""

Indices = NDArray[np.integer[Any]]
"""Whole numbers: positions in another array, or codes of groups."""

Mask = NDArray[np.bool_]
"""True or false for each entry of another array."""

Labels = NDArray[np.object_]
"""Texts, such as the levels of a category. None stands for an empty cell."""

Complex = NDArray[np.complexfloating]
"""Complex numbers in any shape."""

TINY = 1e-300
"""A positive number near the smallest float. It keeps a divisor, or the argument of a logarithm, from being zero."""


def is_finite(value: object) -> TypeGuard[float]:
    """Return whether the value is a single finite number. An integer too large for a float does not count."""
    try:
        return isinstance(value, Real) and math.isfinite(value)
    except OverflowError:
        return False


def same_value(values: Floats, levels: Floats | float) -> Mask:
    """Return where the values equal the levels, counting an empty cell as equal to an empty cell."""
    return (values == levels) | (np.isnan(values) & np.isnan(levels))
