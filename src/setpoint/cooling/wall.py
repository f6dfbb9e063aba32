"""The coolant on the roll: how much passes each cell, how warm it is, and the heat that it takes there.

Each cell hands on the mass and the heat that enter it, less what evaporates there and plus what it convects from the
wall. Heat is counted from the coolant's supply temperature. Arrays are of angles by places along the side.
"""

from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint.cooling import air
from setpoint.cooling.boiling import BoilingCurve
from setpoint.cooling.droplets import Spray
from setpoint.cooling.film import THINNEST, Film
from setpoint.cooling.roll import Roll
from setpoint.cooling.setup import MM, TINY, Setup

_OIL_CONDUCTIVITY = 0.14
"""The thermal conductivity of the oil film on the roll, in W/(m K)."""

_LEAST_DAMP_FLOW = 1e-3
"""The kg/(m² s) that pass a cell, below which it is dry."""

_COLDEST = 250
"""The lowest temperature of the liquid, in K, which bounds it where hardly any flows."""

_LEAST_MASS_FLUX = 1e-9
"""A floor for the mass fluxes that are divided by, in kg/(m² s)."""


class Outflow(NamedTuple):
    """What leaves the whole roll in a second."""

    evaporated: float  # kg
    drained: float  # kg
    heat: float  # J, in the vapour and the drained liquid together


class Wall:
    """The liquid on the roll's side, which each call of `cool` brings up to date.

    Attributes:
        damp: Which cells any liquid reaches.
        slip: The film's speed over the wall.
        spray_flow: The spray that lands on each cell, in kg/s.
        flow: The liquid that enters each cell, in kg/s.
        wet_share: The share of each cell that the liquid touches. It is 0 under a vapour film.
    """

    def __init__(self, setup: Setup, roll: Roll, spray: Spray, film: Film, droplet_size: float) -> None:
        self._setup = setup
        self._area = roll.areas
        self._spray = spray
        self._film = film
        self._droplet_size = droplet_size
        self._drying = air.mass_transfer(spray.air_speed, roll.side_length)
        self.damp = film.flow > _LEAST_DAMP_FLOW * self._area
        wall_velocity = 1j * setup.roll_speed * np.pi / 30 * roll.radii  # π / 30 turns rpm into radians a second
        self.slip = np.abs(film.velocity - wall_velocity)
        self.spray_flow = spray.flux * self._area
        self.flow = film.flow
        self.wet_share = np.zeros(self._area.shape)
        self._spray_heat = (
            self.spray_flow * setup.coolant_specific_heat * (spray.temperature - setup.coolant_temperature)
        )
        self._heat_flow = film.carried(self._spray_heat, np.zeros(self._area.shape))

    @property
    def thickness(self) -> Matrix:
        """The film's thickness, which is less by the share of its flow that has evaporated."""
        thinned = self._film.thickness * self.flow / np.maximum(self._film.flow, TINY)
        return thinned * self.damp

    @property
    def liquid_temperature(self) -> Matrix:
        """The temperature of the liquid that enters each cell."""
        setup = self._setup
        rise = self._heat_flow / (setup.coolant_specific_heat * np.maximum(self.flow, TINY))
        return np.minimum(setup.coolant_temperature + rise, setup.boiling_temperature).clip(_COLDEST)

    def cool(self, uncooled: Matrix, resistance: Matrix) -> tuple[Matrix, Outflow]:
        """Return the heat flux in one step, and what leaves the roll.

        Args:
            uncooled: The temperatures that the side would have after the step, without any flux.
            resistance: By how much a unit of flux lowers them.
        """
        setup = self._setup
        film = self._film
        damp = self.damp
        curve = self._boiling_curve()
        oil_resistance = setup.oil_film * 1e-6 / _OIL_CONDUCTIVITY  # from µm
        wetted_temperature = curve.wall_temperature(uncooled[damp], resistance[damp] + oil_resistance)
        transfer = curve.transfer(wetted_temperature)
        self.wet_share[damp] = curve.wet_share(wetted_temperature)

        convected = self._on_grid(transfer.convected)
        evaporated = self._on_grid(transfer.evaporated) * self._area
        # What evaporates upstream does not arrive, and so cannot evaporate here.
        arriving = np.maximum(film.carried(self.spray_flow, evaporated), self.spray_flow)
        evaporated = np.minimum(evaporated, arriving)
        # The vapour leaves with the heat that it had as a liquid, and with what the wall adds to that.
        from_liquid = evaporated * setup.coolant_specific_heat * (self.liquid_temperature - setup.coolant_temperature)
        from_wall = evaporated * self._on_grid(curve.heat_to_evaporate)
        lost_by_liquid = from_liquid - convected * self._area

        flow = film.carried(self.spray_flow, evaporated)
        heat_flow = film.carried(self._spray_heat, lost_by_liquid)
        # Half steps keep the boiling curves and the film from driving each other back and forth.
        self.flow = (self.flow + flow) / 2
        self._heat_flow = (self._heat_flow + heat_flow) / 2

        heat_out = film.drained(heat_flow - lost_by_liquid) + (from_liquid + from_wall).sum() - self._spray_heat.sum()
        outflow = Outflow(float(evaporated.sum()), film.drained(flow - evaporated), float(heat_out))
        return convected + from_wall / self._area, outflow

    def _boiling_curve(self) -> BoilingCurve:
        """Return the curves of the damp cells, for the film as the last steps left it."""
        setup = self._setup
        damp = self.damp
        thickness = self.thickness[damp].clip(THINNEST)
        direct = self._spray.flux[damp]
        slip = self.slip[damp]
        # The boiling curve is for sprays. So a flowing film counts as a spray that spreads the film's flow over
        # `run_on_length`.
        run_on = setup.coolant_density * thickness * slip / (setup.run_on_length * MM) + _LEAST_MASS_FLUX
        wetting = direct + run_on
        return BoilingCurve.of(
            setup,
            direct=direct,
            wetting=wetting,
            speed=(direct * self._spray.speed[damp] + run_on * slip) / wetting,
            size=self._droplet_size,
            thickness=thickness,
            liquid_temperature=self.liquid_temperature[damp],
            supply=(self.flow / self._area)[damp].clip(_LEAST_MASS_FLUX),
            drying=self._drying[damp],
        )

    def _on_grid(self, of_damp_cells: Vector) -> Matrix:
        values = np.zeros(self._area.shape)
        values[self.damp] = of_damp_cells
        return values
