"""The coolant on the roll: how much passes each cell, how warm it is, and the heat that it takes there."""

import numpy as np

from setpoint._numerics.arrays import Matrix
from setpoint.cooling import air
from setpoint.cooling.boiling import Curve
from setpoint.cooling.droplets import Spray
from setpoint.cooling.film import Film
from setpoint.cooling.roll import Roll
from setpoint.cooling.setup import MM, Setup

_OIL_CONDUCTIVITY = 0.14
_DAMP = 1e-3  # kg/(m² s) that pass a cell, below which it is dry


class Wall:
    """Heat is counted from the coolant's supply temperature. The curves follow the film as the last steps left it."""

    def __init__(self, setup: Setup, roll: Roll, spray: Spray, film: Film, size: float) -> None:
        self.setup, self.area, self.spray, self.film, self.size = setup, roll.areas, spray, film, size
        self.damp, self.drying = film.flow > _DAMP * self.area, air.mass_transfer(spray.air_speed, roll.side)
        self.slip = np.abs(film.velocity - 1j * setup.roll_speed * np.pi / 30 * roll.radii)
        self.rain, self.wet = spray.flux * self.area, np.zeros(self.area.shape)
        self.rain_heat = self.rain * setup.coolant_specific_heat * (spray.temperature - setup.coolant_temperature)
        self.flow, self.heat = film.flow, film.carried(self.rain_heat, np.zeros(self.area.shape))

    @property
    def thickness(self) -> Matrix:
        return self.film.thickness * self.flow / np.maximum(self.film.flow, 1e-300) * self.damp

    @property
    def warmth(self) -> Matrix:
        rise = self.heat / (self.setup.coolant_specific_heat * np.maximum(self.flow, 1e-300))
        return np.minimum(self.setup.coolant_temperature + rise, self.setup.boiling_temperature).clip(250)

    def curve(self) -> Curve:
        """Of the damp cells. Film wets the wall as a spray would that brought its flow over the run-on length."""
        damp, setup = self.damp, self.setup
        thickness, direct, slip = self.thickness[damp].clip(1e-7), self.spray.flux[damp], self.slip[damp]
        run_on = setup.coolant_density * thickness * slip / (setup.run_on_length * MM) + 1e-9
        return Curve.of(
            setup,
            direct=direct,
            wetting=direct + run_on,
            speed=(direct * self.spray.speed[damp] + run_on * slip) / (direct + run_on),
            size=self.size,
            thickness=thickness,
            liquid=self.warmth[damp],
            supply=(self.flow / self.area)[damp].clip(1e-9),
            drying=self.drying[damp],
        )

    def cool(self, free: Matrix, resistance: Matrix) -> tuple[Matrix, float, float, float]:
        """The heat flux; and per second the mass that evaporates, the mass that drains, and the heat that both take."""
        oil = self.setup.oil_film * 1e-6 / _OIL_CONDUCTIVITY
        curve, (convected, boiled, to_vapour) = self.curve(), np.zeros((3, *self.area.shape))
        touched = curve.balance(free[self.damp], resistance[self.damp] + oil)
        (convected[self.damp], boiled[self.damp]), self.wet[self.damp] = curve.parts(touched), curve.wet(touched)
        boiled, to_vapour[self.damp] = boiled * self.area, curve.to_vapour
        boiled = np.minimum(boiled, np.maximum(self.film.carried(self.rain, boiled), self.rain))
        own = boiled * self.setup.coolant_specific_heat * (self.warmth - self.setup.coolant_temperature)
        taken, vapour = own - convected * self.area, boiled * to_vapour
        flow, heat = self.film.carried(self.rain, boiled), self.film.carried(self.rain_heat, taken)
        self.flow, self.heat = (self.flow + flow) / 2, (self.heat + heat) / 2
        gone = self.film.drained(heat - taken) + (own + vapour).sum() - self.rain_heat.sum()
        return convected + vapour / self.area, float(boiled.sum()), self.film.drained(flow - boiled), float(gone)
