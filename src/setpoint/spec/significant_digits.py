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
    first = 10 ** (digits - 1)  # the least mantissa; a decade has nine times as many
    decades = np.floor(np.log10(values))
    mantissas = np.rint(values / 10.0**decades * first)
    return (decades * 9 * first + mantissas - first).astype(np.int64)


def value_at(ranks: Indices, digits: int) -> Vector:
    """Return the number of each rank, as the float that typing its digits would give."""
    first = 10 ** (digits - 1)
    decades, offsets = np.divmod(ranks, 9 * first)
    mantissas = first + offsets
    powers = decades - (digits - 1)
    if np.any(np.abs(powers) > _LARGEST_EXACT_POWER):
        return np.array([float(f"{mantissa}e{power}") for mantissa, power in zip(mantissas, powers, strict=True)])
    exact_powers = np.array([float(10**power) for power in range(_LARGEST_EXACT_POWER + 1)])
    shifts = exact_powers[np.abs(powers)]
    return np.where(powers < 0, mantissas / shifts, mantissas * shifts)
