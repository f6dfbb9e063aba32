"""The heat flux from the wall into the coolant: the paper's Eq. 8 to 10, on Mudawar and others' boiling curve.

The curve has these regimes, from a cool wall to a hot one. Its constants appear in the code as they do here.
Q is the spray's volume flux, U the droplets' speed and d their size, in SI units. ΔT is the wall's temperature above
the 23 °C of the water in their experiments, ΔTsub the liquid's below its boiling point, and L the latent heat.

    one phase   Nu = 4.70 Re^0.61 Pr^0.32, with Re = ρ Q d / μ; or the film's own, Nu = 35/17 on its thickness
    nucleate    q = 1.87·10⁻⁵ ΔT^5.55
    critical    q = 122.4 [1 + 0.0118 (ρv/ρ)^¼ ρ c ΔTsub / (ρv L)] ρv L Q (σ / (ρ Q² d))^0.198
    transition  a cubic, level at both ends
    least       q = 3.324·10⁶ Q^0.544 U^0.324, at ΔT = 204.9 Q^0.066 U^0.138 d^−0.035
    vapour film q = 63.25 ΔT^1.691 Q^0.264 d^−0.062
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint.cooling import air
from setpoint.cooling.setup import Setup

_REFERENCE_TEMPERATURE = 296.15
"""The temperature of the water in the experiments, in K, from which the correlations count ΔT."""

_VAPOUR_DENSITY = 0.598
"""The density ρv of steam at the boiling point, in kg/m³."""

_ONSET = 10.0
"""The kelvins of superheat over which bubbles set in."""

_BISECTIONS = 10
"""How often the range of the wall's temperature is halved, before a straight line is drawn across what is left."""


class Transfer(NamedTuple):
    """What the coolant takes from each node, per area and second."""

    convected: Vector  # q_conv, the heat that warms the liquid
    evaporated: Vector  # the mass that turns to vapour


@dataclass(frozen=True, kw_only=True)
class BoilingCurve:
    """The heat flux as a function of the wall's temperature. Each array has a value for each node.

    Attributes:
        setup: The inputs, with the coolant's properties.
        liquid_temperature: The film's temperature.
        supply: The liquid that passes, in kg/(m² s).
        convection: The coefficient of one-phase cooling, in W/(m² K).
        drying: The mass transfer coefficient into the air, times the air's density (k_c ρ of Eq. 10).
        critical_flux: The peak of the curve.
        critical_temperature: The wall's temperature at that peak.
        least_flux: The flux where the vapour film closes.
        leidenfrost_temperature: The wall's temperature there.
        vapour_factor: The factor of ΔT^1.691 under a vapour film.
    """

    setup: Setup
    liquid_temperature: Vector
    supply: Vector
    convection: Vector
    drying: Vector
    critical_flux: Vector
    critical_temperature: Vector
    least_flux: Vector
    leidenfrost_temperature: Vector
    vapour_factor: Vector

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
        liquid_temperature: Vector,
        supply: Vector,
        drying: Vector,
    ) -> "BoilingCurve":
        """Work out the curve of each node from the liquid that reaches it.

        Args:
            setup: The inputs.
            direct: The spray's mass flux.
            wetting: That flux together with the film's run-on.
            speed: The speed at which the liquid arrives.
            size: The droplets' diameter.
            thickness: The film's thickness.
            liquid_temperature: The film's temperature.
            supply: The liquid that passes, in kg/(m² s).
            drying: The mass transfer coefficient into the air, times the air's density (k_c ρ of Eq. 10).
        """
        volume_flux = wetting / setup.coolant_density
        critical_flux = _critical_flux(setup, volume_flux, size, liquid_temperature)
        nucleate_reaches_it = _REFERENCE_TEMPERATURE + (critical_flux / 1.87e-5) ** (1 / 5.55)
        critical_temperature = np.maximum(nucleate_reaches_it, setup.boiling_temperature + _ONSET)
        least_flux = 3.324e6 * volume_flux**0.544 * speed**0.324
        leidenfrost = _REFERENCE_TEMPERATURE + 204.9 * volume_flux**0.066 * speed**0.138 * size**-0.035
        return cls(
            setup=setup,
            liquid_temperature=liquid_temperature,
            supply=supply,
            convection=_convection(setup, direct, size, thickness, supply),
            drying=drying,
            critical_flux=critical_flux,
            critical_temperature=critical_temperature,
            least_flux=np.minimum(least_flux, critical_flux),
            leidenfrost_temperature=np.maximum(leidenfrost, critical_temperature + _ONSET),
            vapour_factor=63.25 * volume_flux**0.264 * size**-0.062,
        )

    @property
    def heat_to_evaporate(self) -> Vector:
        """The heat that turns a kilogram of the liquid to vapour: q_sens and q_evap of Eq. 9."""
        subcooling = self.setup.boiling_temperature - self.liquid_temperature
        return self.setup.coolant_specific_heat * subcooling + self.setup.latent_heat

    def wet_share(self, wall: Vector) -> Vector:
        """Return the share of the wall that the liquid touches: 1 up to the critical flux, 0 under a vapour film."""
        span = self.leidenfrost_temperature - self.critical_temperature
        transition = ((wall - self.critical_temperature) / span).clip(0, 1)
        return 1 - transition * transition * (3 - 2 * transition)

    def transfer(self, wall: Vector) -> Transfer:
        """Return what the coolant takes from a wall at these temperatures. No more evaporates than passes."""
        boiling = self.setup.boiling_temperature
        wet = self.wet_share(wall)

        one_phase = self.convection * (np.minimum(wall, self.critical_temperature) - self.liquid_temperature)
        brings_to_boil = self.supply * self.setup.coolant_specific_heat * (boiling - self.liquid_temperature)
        convected = wet * np.minimum(one_phase, brings_to_boil)

        log_excess = np.log(np.maximum(wall - _REFERENCE_TEMPERATURE, 1))
        bubbling = ((wall - boiling) / _ONSET).clip(0, 1)
        nucleate = np.minimum(1.87e-5 * np.exp(5.55 * log_excess), self.critical_flux) * bubbling
        vapour_film = np.maximum(self.least_flux, self.vapour_factor * np.exp(1.691 * log_excess))
        boiling_flux = wet * nucleate + (1 - wet) * vapour_film
        boiled = np.maximum(boiling_flux - convected, 0) / self.heat_to_evaporate

        vapour_in_room = air.saturation(np.array(self.setup.air_temperature), boiling)
        dried = self.drying * (air.saturation(wall, boiling) - vapour_in_room)
        return Transfer(convected, np.minimum(boiled + wet * dried.clip(0), self.supply))

    def flux(self, wall: Vector) -> Vector:
        """Return the whole heat flux from a wall at these temperatures."""
        convected, evaporated = self.transfer(wall)
        return convected + evaporated * self.heat_to_evaporate

    def wall_temperature(self, uncooled: Vector, resistance: Vector) -> Vector:
        """Solve wall = uncooled − resistance × flux(wall), by bisection."""
        low = np.minimum(self.liquid_temperature, uncooled)
        high = np.maximum(self.liquid_temperature, uncooled)
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            is_too_hot = middle + resistance * self.flux(middle) > uncooled
            low = np.where(is_too_hot, low, middle)
            high = np.where(is_too_hot, middle, high)
        miss_at_low = low + resistance * self.flux(low) - uncooled
        miss_at_high = high + resistance * self.flux(high) - uncooled
        # Interpolate in what is left of the range. The bound on the divisor only keeps it from being zero.
        share = (miss_at_low / np.minimum(miss_at_low - miss_at_high, -1e-12)).clip(0, 1)
        return low + (high - low) * share


def _convection(setup: Setup, direct: Vector, size: float, thickness: Vector, supply: Vector) -> Vector:
    """Return the coefficient of one-phase cooling, by the spray and by the film, of liquid that warms as it passes."""
    reynolds = direct * size / setup.coolant_viscosity
    prandtl = setup.coolant_viscosity * setup.coolant_specific_heat / setup.coolant_conductivity
    nusselt = 4.70 * reynolds**0.61 * prandtl**0.32
    coefficient = setup.coolant_conductivity * np.hypot(nusselt / size, 35 / 17 / thickness)
    capacity_rate = supply * setup.coolant_specific_heat
    return -capacity_rate * np.expm1(-coefficient / capacity_rate)


def _critical_flux(setup: Setup, volume_flux: Vector, size: float, liquid_temperature: Vector) -> Vector:
    density = setup.coolant_density
    latent = _VAPOUR_DENSITY * setup.latent_heat  # per volume of vapour
    subcooling = setup.boiling_temperature - liquid_temperature
    gain = (
        1 + 0.0118 * (_VAPOUR_DENSITY / density) ** 0.25 * density * setup.coolant_specific_heat * subcooling / latent
    )
    inverse_weber = setup.surface_tension / (density * volume_flux**2 * size)
    return 122.4 * gain * latent * volume_flux * inverse_weber**0.198
