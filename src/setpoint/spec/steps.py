"""Round steps that fit a set of values."""

import math
from collections.abc import Iterator

import numpy as np

from setpoint._numerics.arrays import Floats, Vector

_FEWEST_INTERVALS = 20
"""An assumed step cuts the tested range into at least this many intervals."""

_MOST_INTERVALS = 100_000
"""Values that need more intervals than this were computed, not dialled in."""

FLOAT_SLACK = 1e-9
"""The relative difference that is put down to binary rounding."""

CLEAN_DECIMALS = 12
"""Rounding a sum of steps to this many decimals removes its binary noise."""


def assumed_step(tested: Vector, *, keep_whole: bool) -> float | None:
    """Return the largest 1, 2 or 5 × 10ᵏ that divides every value and gives 20 or more intervals.

    With `keep_whole`, whole numbers get no step below 1. If no such number fits, the step is 1 for whole numbers, and
    None for any others.
    """
    span = float(np.ptp(tested))
    are_whole = divides(1.0, tested)
    if keep_whole and are_whole and span <= _FEWEST_INTERVALS:
        return 1.0
    if span and (step := largest_round_divisor(tested, span / _FEWEST_INTERVALS, span / _MOST_INTERVALS)):
        return step
    return 1.0 if are_whole else None


def largest_round_divisor(values: Vector, largest: float, smallest: float) -> float | None:
    """Return the largest 1, 2 or 5 × 10ᵏ between these limits that divides every value, if there is one."""
    return next((step for step in _round_numbers(largest, smallest) if divides(step, values)), None)


def divides(step: float, values: Floats) -> bool:
    """Return whether every value is a whole multiple of the step, but for binary rounding."""
    multiples = np.rint(values / step)
    return bool(np.all(np.abs(values - multiples * step) <= FLOAT_SLACK * np.abs(values).max()))


def _round_numbers(largest: float, smallest: float) -> Iterator[float]:
    highest_power = math.floor(math.log10(largest)) + 1
    lowest_power = math.floor(math.log10(smallest))
    for power in range(highest_power, lowest_power - 1, -1):
        for digit in (5, 2, 1):
            step = float(f"{digit}e{power}")
            if smallest <= step <= largest * (1 + FLOAT_SLACK):
                yield step
