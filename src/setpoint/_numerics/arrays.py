"""Names for the plain arrays that carry everything below the public edge, and two tests of their values."""

import math
from numbers import Real
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Vector = Floats
Matrix = Floats
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Labels = NDArray[np.object_]
Complex = NDArray[np.complexfloating]


def is_finite(value: object) -> TypeGuard[float]:
    """Whether it is one number that a float can hold, as a very large integer is not."""
    try:
        return isinstance(value, Real) and math.isfinite(value)
    except OverflowError:
        return False


def same_value(values: Floats, levels: Floats | float) -> Mask:
    """Equality, in which an empty cell equals an empty cell."""
    return (values == levels) | (np.isnan(values) & np.isnan(levels))
