"""The positive numbers that have a fixed count of significant digits, numbered in order.

They are the settings of a factor on a log scale. With three digits, 0.999, 1 and 1.01 have the ranks -1, 0 and 1,
and each decade has 900 of them.
"""

import numpy as np

from setpoint._numerics.arrays import Indices, Vector

_LARGEST_EXACT_POWER = 22
"""Beyond 10²², a power of ten is no longer a float exactly."""


def rank_of(values: Vector, digits: int) -> Indices:
    """Return the rank of the number nearest to each positive value."""
    least_mantissa = 10 ** (digits - 1)
    per_decade = 9 * least_mantissa  # with three digits, the mantissas run from 100 to 999
    decades = np.floor(np.log10(values))
    mantissas = np.rint(values / 10.0**decades * least_mantissa)
    return (decades * per_decade + mantissas - least_mantissa).astype(np.int64)


def value_at(ranks: Indices, digits: int) -> Vector:
    """Return the number of each rank, as the float that typing its digits would give."""
    least_mantissa = 10 ** (digits - 1)
    per_decade = 9 * least_mantissa
    decades, offsets = np.divmod(ranks, per_decade)
    mantissas = least_mantissa + offsets
    powers = decades - (digits - 1)
    if np.any(np.abs(powers) > _LARGEST_EXACT_POWER):
        return np.array([float(f"{mantissa}e{power}") for mantissa, power in zip(mantissas, powers, strict=True)])
    # One multiplication or division of two exact floats is rounded correctly, and is faster than parsing text.
    exact_powers = np.array([float(10**power) for power in range(_LARGEST_EXACT_POWER + 1)])
    shifts = exact_powers[np.abs(powers)]
    return np.where(powers < 0, mantissas / shifts, mantissas * shifts)
