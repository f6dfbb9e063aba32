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
    """−ρ c (V/A) / t · ln((T − T∞) / (Tᵢ − T∞)), of a body at one temperature throughout, with V/A as its `depth`."""
    remaining = np.subtract(temperature, coolant) / np.subtract(initial, coolant)
    return -np.multiply(density, specific_heat) * depth / time * np.log(remaining)
