"""The heat flux from the wall into the coolant: Eq. 8 to 10, on the spray boiling curve of Mudawar and others.

Q is the volume flux, U the droplets' speed and d their size, in SI units. ΔT is over their water, at 23 °C.

    one phase   Nu = 4.70 Re^0.61 Pr^0.32, with Re = ρ Q d / μ; or the film's own, Nu = 35/17 on its thickness
    nucleate    q = 1.87·10⁻⁵ ΔT^5.55
    critical    q = 122.4 [1 + 0.0118 (ρv/ρ)^¼ ρ c ΔTsub / (ρv L)] ρv L Q (σ / (ρ Q² d))^0.198
    transition  a cubic, level at both ends
    least       q = 3.324·10⁶ Q^0.544 U^0.324, at ΔT = 204.9 Q^0.066 U^0.138 d^−0.035
    vapour film q = 63.25 ΔT^1.691 Q^0.264 d^−0.062
"""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint.cooling import air
from setpoint.cooling.setup import Setup

_WATER, _VAPOUR_DENSITY = 296.15, 0.598
_ONSET = 10.0  # kelvin of superheat, over which bubbles set in


@dataclass(frozen=True)
class Curve:
    """Of each node. Flows are per area."""

    setup: Setup
    liquid: Vector  # its temperature
    supply: Vector  # kg/(m² s) that pass
    convection: Vector  # W/(m² K)
    drying: Vector  # k_c ρ of Eq. 10
    critical: Vector
    critical_at: Vector
    least: Vector
    least_at: Vector  # the Leidenfrost temperature
    vapour: Vector  # the factor of ΔT^1.691

    @classmethod
    def of(
        cls,
        setup: Setup,
        *,
        direct: Vector,
        wetting: Vector,
        speed: Vector,
        size: float,
        thickness: Vector,
        liquid: Vector,
        supply: Vector,
        drying: Vector,
    ) -> "Curve":
        """`direct` is the spray's mass flux, and `wetting` that with the film's run-on."""
        density, conductivity, viscosity = setup.coolant_density, setup.coolant_conductivity, setup.coolant_viscosity
        heat, volume = setup.coolant_specific_heat, wetting / density
        nusselt = 4.70 * (direct * size / viscosity) ** 0.61 * (viscosity * heat / conductivity) ** 0.32
        film = conductivity * np.hypot(nusselt / size, 35 / 17 / thickness)
        convection = -supply * heat * np.expm1(-film / (supply * heat))  # the liquid warms as it passes
        latent, subcooling = _VAPOUR_DENSITY * setup.latent_heat, setup.boiling_temperature - liquid
        gain = 1 + 0.0118 * (_VAPOUR_DENSITY / density) ** 0.25 * density * heat * subcooling / latent
        critical = 122.4 * gain * latent * volume * (setup.surface_tension / (density * volume**2 * size)) ** 0.198
        critical_at = np.maximum(_WATER + (critical / 1.87e-5) ** (1 / 5.55), setup.boiling_temperature + _ONSET)
        least_at = _WATER + 204.9 * volume**0.066 * speed**0.138 * size**-0.035
        least, vapour = 3.324e6 * volume**0.544 * speed**0.324, 63.25 * volume**0.264 * size**-0.062
        ends = critical, critical_at, np.minimum(least, critical), np.maximum(least_at, critical_at + _ONSET)
        return cls(setup, liquid, supply, convection, drying, *ends, vapour)

    def wet(self, wall: Vector) -> Vector:
        """The share of the wall that the liquid touches: 1 up to the critical flux, and 0 under a vapour film."""
        way = ((wall - self.critical_at) / (self.least_at - self.critical_at)).clip(0, 1)
        return 1 - way * way * (3 - 2 * way)

    def parts(self, wall: Vector) -> tuple[Vector, Vector]:
        """q_conv, which warms the liquid, and the mass that evaporates. No more evaporates than passes."""
        setup, wet, excess = self.setup, self.wet(wall), np.log(np.maximum(wall - _WATER, 1))
        boiling, room = setup.boiling_temperature, self.supply * setup.coolant_specific_heat
        convected = wet * np.minimum(
            self.convection * (np.minimum(wall, self.critical_at) - self.liquid), room * (boiling - self.liquid)
        )
        nucleate = np.minimum(1.87e-5 * np.exp(5.55 * excess), self.critical) * ((wall - boiling) / _ONSET).clip(0, 1)
        total = wet * nucleate + (1 - wet) * np.maximum(self.least, self.vapour * np.exp(1.691 * excess))
        dried = self.drying * (air.saturation(wall, boiling) - air.saturation(np.array(setup.air_temperature), boiling))
        return convected, np.minimum(
            np.maximum(total - convected, 0) / self.to_vapour + wet * dried.clip(0), self.supply
        )

    @property
    def to_vapour(self) -> Vector:
        """The heat that a kilogram takes: q_sens and q_evap of Eq. 9."""
        return (
            self.setup.coolant_specific_heat * (self.setup.boiling_temperature - self.liquid) + self.setup.latent_heat
        )

    def flux(self, wall: Vector) -> Vector:
        convected, evaporated = self.parts(wall)
        return convected + evaporated * self.to_vapour

    def balance(self, free: Vector, resistance: Vector) -> Vector:
        """The wall's temperature, which is `resistance` times the flux below its `free` one, by bisection."""
        ends = [np.minimum(self.liquid, free), np.maximum(self.liquid, free)]
        for _ in range(10):
            middle = (ends[0] + ends[1]) / 2
            above = middle + resistance * self.flux(middle) > free
            ends = [np.where(above, ends[0], middle), np.where(above, middle, ends[1])]
        low, high = (end + resistance * self.flux(end) - free for end in ends)
        return ends[0] + (ends[1] - ends[0]) * (low / np.minimum(low - high, -1e-12)).clip(0, 1)
