"""Air at room temperature, in SI units, and what it exchanges with a droplet.

`slip` is a droplet's speed through the air, and `size` is its diameter. Each function works element by element.
"""

import numpy as np

from setpoint._numerics.arrays import Floats

DENSITY = 1.177
"""The density of air, in kg/m³."""

VISCOSITY = 1.85e-5
"""The dynamic viscosity of air, in Pa s."""

SPECIFIC_HEAT = 1007.0
"""The specific heat of air, in J/(kg K)."""

CONDUCTIVITY = 0.0263
"""The thermal conductivity of air, in W/(m K)."""

VAPOUR_DIFFUSIVITY = 2.6e-5
"""The diffusivity of water vapour in air, in m²/s."""

PRANDTL = VISCOSITY * SPECIFIC_HEAT / CONDUCTIVITY
"""The diffusivity of momentum over that of heat."""

_SCHMIDT = VISCOSITY / DENSITY / VAPOUR_DIFFUSIVITY
"""The diffusivity of momentum over that of vapour."""

_LATENT_OVER_GAS_CONSTANT = 5120
"""Water's latent heat over its gas constant, in K."""


def drag_rate(slip: Floats, size: Floats, density: float) -> Floats:
    """Return the drag rate F_D of the paper's Eq. 6, in 1/s, for droplets of this density.

    Schiller and Naumann: C_D = 24 (1 + 0.15 Re^0.687) / Re, and at least 0.44.
    """
    reynolds = _reynolds(slip, size)
    stokes_rate = 18 * VISCOSITY / (density * size**2)
    return stokes_rate * np.maximum(1 + 0.15 * reynolds**0.687, 0.44 * reynolds / 24)


def heating_rate(slip: Floats, size: Floats, capacity: float) -> Floats:
    """Return the rate, in 1/s, at which droplets of this heat capacity per volume take on the air's temperature.

    Ranz and Marshall: Nu = 2 + 0.6 Re^½ Pr^⅓.
    """
    nusselt = 2 + 0.6 * np.sqrt(_reynolds(slip, size)) * PRANDTL ** (1 / 3)
    return 6 * nusselt * CONDUCTIVITY / (capacity * size**2)


def mass_transfer(speed: Floats, length: float) -> Floats:
    """Return the mass transfer coefficient (k_c of the paper's Eq. 10) times the air's density, in kg/(m² s).

    It is that of air which flows along a plate of this length: Sh = 0.664 Re^½ Sc^⅓.
    """
    by_diffusion = DENSITY * VAPOUR_DIFFUSIVITY / length
    return by_diffusion * 0.664 * np.sqrt(_reynolds(speed, length)) * _SCHMIDT ** (1 / 3)


def saturation(temperature: Floats, boiling: float) -> Floats:
    """Return the mass fraction of vapour in saturated air, by Clausius and Clapeyron."""
    mole_fraction = np.exp(_LATENT_OVER_GAS_CONSTANT * (1 / boiling - 1 / np.minimum(temperature, boiling)))
    # Water's molar mass is 0.622 of air's.
    return 0.622 * mole_fraction / (1 - 0.378 * mole_fraction)


def _reynolds(speed: Floats, length: Floats | float) -> Floats:
    return DENSITY * speed * length / VISCOSITY
