"""Air at room temperature, in SI units, and what it exchanges with a droplet."""

import numpy as np

from setpoint._numerics.arrays import Floats

DENSITY, VISCOSITY, SPECIFIC_HEAT, CONDUCTIVITY, VAPOUR_DIFFUSIVITY = 1.177, 1.85e-5, 1007.0, 0.0263, 2.6e-5
PRANDTL = VISCOSITY * SPECIFIC_HEAT / CONDUCTIVITY


def drag_rate(slip: Floats, size: Floats, density: float) -> Floats:
    """F_D of Eq. 6, in 1/s. Schiller and Naumann: C_D = 24 (1 + 0.15 Re^0.687) / Re, and at least 0.44."""
    reynolds = DENSITY * slip * size / VISCOSITY
    return 18 * VISCOSITY / (density * size**2) * np.maximum(1 + 0.15 * reynolds**0.687, 0.44 * reynolds / 24)


def heating_rate(slip: Floats, size: Floats, capacity: float) -> Floats:
    """In 1/s, for a heat `capacity` per volume. Ranz and Marshall: Nu = 2 + 0.6 Re^½ Pr^⅓."""
    nusselt = 2 + 0.6 * np.sqrt(DENSITY * slip * size / VISCOSITY) * PRANDTL ** (1 / 3)
    return 6 * nusselt * CONDUCTIVITY / (capacity * size**2)


def mass_transfer(speed: Floats, length: float) -> Floats:
    """k_c of Eq. 10 times the air's density, along a plate: Sh = 0.664 Re^½ Sc^⅓."""
    schmidt = VISCOSITY / DENSITY / VAPOUR_DIFFUSIVITY
    return (
        DENSITY
        * VAPOUR_DIFFUSIVITY
        / length
        * 0.664
        * np.sqrt(DENSITY * speed * length / VISCOSITY)
        * schmidt ** (1 / 3)
    )


def saturation(temperature: Floats, boiling: float) -> Floats:
    """The mass fraction of vapour in saturated air, by Clausius and Clapeyron."""
    moles = np.exp(5120 * (1 / boiling - 1 / np.minimum(temperature, boiling)))
    return 0.622 * moles / (1 - 0.378 * moles)
