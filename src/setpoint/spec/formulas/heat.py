"""Heat transfer from measured temperatures."""

import numpy as np

from setpoint._numerics.arrays import Vector


def heat_transfer_coefficient(
    temperature: Vector,
    initial: Vector,
    coolant: Vector,
    time: Vector,
    density: Vector,
    specific_heat: Vector,
    depth: Vector,
) -> Vector:
    """Return h = −ρ c (V/A) / t · ln((T − T∞) / (Tᵢ − T∞)), for a body that is at one temperature throughout.

    T is its `temperature` after the `time` t, Tᵢ the `initial` one and T∞ the `coolant`'s. V/A is its `depth`.
    """
    remaining = np.subtract(temperature, coolant) / np.subtract(initial, coolant)
    return -np.multiply(density, specific_heat) * depth / time * np.log(remaining)
