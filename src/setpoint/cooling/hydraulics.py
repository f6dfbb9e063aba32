"""The spray ring: the supply feeds the inner chamber, orifices lead to the outer one, and its holes make the jets.

Each chamber is wide enough to have one pressure. With the flow Q, the areas A and the loss coefficients K,

    supply pressure = ρ Q² (K/A² of the orifices + K/A² of the holes) / 2.
"""

import math
from typing import NamedTuple

from setpoint.cooling import air
from setpoint.cooling.setup import MM, Setup

_DISCHARGE = 0.61
"""The discharge coefficient of a sharp orifice."""

_ITERATIONS = 20
"""How often the jets' speed is worked out again, since the friction in a hole depends on it."""


class Ring(NamedTuple):
    """What leaves the spray ring."""

    jet_speed: float
    flow: float  # the flow through all the holes, in m³/s
    chamber_pressure: float  # the outer chamber's pressure, in Pa
    droplet_size: float  # the Sauter mean diameter


def ring_flow(setup: Setup) -> Ring:
    """Return the flow at which the orifices and the holes use up the supply pressure."""
    density = setup.coolant_density
    diameter = setup.hole_diameter * MM
    hole_area = setup.nozzles * math.pi * diameter**2 / 4
    orifice_area = _DISCHARGE * setup.orifices * math.pi * (setup.orifice_diameter * MM) ** 2 / 4
    orifice_loss = (hole_area / orifice_area) ** 2  # in velocity heads of the jets
    speed = 1.0
    for _ in range(_ITERATIONS):
        reynolds = density * speed * diameter / setup.coolant_viscosity
        hole_loss = _hole_loss(setup, reynolds)
        speed = math.sqrt(2e6 * setup.supply_pressure / density / (hole_loss + orifice_loss))  # from MPa
    pressure = hole_loss * density * speed**2 / 2
    return Ring(speed, speed * hole_area, pressure, _droplet_size(setup, pressure))


def _hole_loss(setup: Setup, reynolds: float) -> float:
    """Return a hole's loss of pressure, in velocity heads.

    It is the sum of the jet's own head, Weisbach's loss at an inclined entry, and the friction along the slanted hole.
    """
    angle = math.radians(abs(setup.spray_angle))
    friction_factor = max(64 / reynolds, 0.3164 / reynolds**0.25)  # laminar, or Blasius'
    friction = friction_factor * setup.wall_thickness / math.cos(angle) / setup.hole_diameter
    # 0.505 + 0.303 sin + 0.226 sin² is Weisbach's fit.
    return 1 + 0.505 + 0.303 * math.sin(angle) + 0.226 * math.sin(angle) ** 2 + friction


def _droplet_size(setup: Setup, pressure: float) -> float:
    """Return the Sauter mean diameter.

    Estes and Mudawar, for a full cone: d₃₂/d = 3.67 (√We Re)^−0.259. A slow jet breaks into drops of 1.89 d.
    """
    diameter = setup.hole_diameter * MM
    speed = math.sqrt(2 * pressure / setup.coolant_density)
    weber = air.DENSITY * speed**2 * diameter / setup.surface_tension
    reynolds = setup.coolant_density * speed * diameter / setup.coolant_viscosity
    return diameter * min(3.67 * (math.sqrt(weber) * reynolds) ** -0.259, 1.89)
