"""The contact of a ball with a workpiece. Units are the user's, and must agree: N, mm and MPa do."""

import numpy as np

from setpoint._numerics.arrays import Vector

_TINY = 1e-300
"""Stands for zero as a divisor."""


def hertz_stress(
    force: Vector,
    radius_1: Vector,
    radius_2: Vector,
    modulus_1: Vector,
    poisson_1: Vector,
    modulus_2: Vector,
    poisson_2: Vector,
) -> Vector:
    """Return the peak pressure (6 F E² / π³ R²)^⅓, where 1/R = 1/R₁ + 1/R₂ and 1/E = (1 − ν₁²)/E₁ + (1 − ν₂²)/E₂.

    A hollow surface has a negative radius. A pull, or surfaces that do not meet at a point, give NaN.
    """
    curvature = np.divide(1, radius_1) + np.divide(1, radius_2)
    compliance = np.divide(1 - np.square(poisson_1), modulus_1) + np.divide(1 - np.square(poisson_2), modulus_2)
    stress = np.cbrt(6 * np.asarray(force) * (curvature / compliance) ** 2) / np.pi
    return np.where((stress >= 0) & (curvature > 0) & (compliance > 0), stress, np.nan)


def ultrasonic_force(static: Vector, mass: Vector, amplitude: Vector, frequency: Vector) -> Vector:
    """Return the mean over a cycle of max(0, F − m A ω² sin ωt), in N from N, kg, m and Hz.

    That is the static force F unless the ball lifts off, since the sine averages to zero and a ball cannot pull.
    """
    dynamic = np.abs(np.multiply(mass, amplitude) * (2 * np.pi * np.asarray(frequency)) ** 2)
    lift_off_phase = np.arcsin(np.clip(static / np.maximum(dynamic, _TINY), -1, 1))
    mean = (static * (np.pi / 2 + lift_off_phase) + dynamic * np.cos(lift_off_phase)) / np.pi
    return np.where(static >= dynamic, static, mean)
