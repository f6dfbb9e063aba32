"""What a simulation gives: its outputs for the study area, the cooling zones, and the balances that check it."""

from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Vector
from setpoint.cooling.coupled import Fields
from setpoint.cooling.setup import GRAVITY, MM, Setup
from setpoint.spec.formulas.heat import heat_transfer_coefficient

OUTPUTS = {
    "mean_temperature": "K",
    "heat_transfer_coefficient": "W/(m2 K)",
    "heat_flux": "MW/m2",
    "uniformity": "",
    "temperature_sd": "K",
    "max_temperature": "K",
    "jet_speed": "m/s",
    "flow": "L/min",
}
"""The unit of each output."""

ZONES = ("dry", "vapour film", "liquid dam", "transverse flow", "jet impact")
"""The ways in which a place on the roll may be cooled."""

_LEAST_IMPACT_FLUX = 1.0
"""The kg/(m² s) of spray above which a place counts as struck by a jet."""

_LEAST_FALL = 1e-3
"""The kelvins by which the study area must cool to have a uniformity."""

_BINS = 20
"""The bars of the histogram."""


class Histogram(NamedTuple):
    """The shares of the study area, and the temperatures between which they lie."""

    shares: Vector
    edges: Vector


def coefficient_of_eq_13(setup: Setup, temperature: float) -> float:
    """Return the heat transfer coefficient of Eq. 13, for a study area that has cooled to this mean temperature."""
    arguments = (
        temperature,
        setup.initial_temperature,
        setup.coolant_temperature,
        setup.duration,
        setup.roll_density,
        setup.roll_specific_heat,
        setup.study_depth * MM,
    )
    return float(heat_transfer_coefficient(*np.array(arguments)))


def output_values(fields: Fields) -> dict[str, float]:
    """Return each of `OUTPUTS`, to six digits.

    Uniformity is 1 less the standard deviation of the fall in temperature over its mean. It is 0 if nothing falls.
    """
    surface = fields.surface_temperatures
    mean = float(np.average(surface, weights=fields.patch))
    sd = float(np.sqrt(np.average((surface - mean) ** 2, weights=fields.patch)))
    fall = fields.setup.initial_temperature - mean
    outputs = {
        "mean_temperature": mean,
        "heat_transfer_coefficient": coefficient_of_eq_13(fields.setup, mean),
        "heat_flux": np.average(fields.flux, weights=fields.patch) / 1e6,
        "uniformity": max(1 - sd / fall, 0) if fall > _LEAST_FALL else 0,
        "temperature_sd": sd,
        "max_temperature": surface[fields.patch > 0].max(),
        "jet_speed": fields.ring.jet_speed,
        "flow": fields.ring.flow * 60_000,
    }
    return {name: float(f"{value:.6g}") for name, value in outputs.items()}


def histogram(fields: Fields) -> Histogram:
    """Return how the study area's temperatures are spread at the end."""
    inside = fields.patch > 0
    temperatures = fields.surface_temperatures[inside]
    ends = np.floor(temperatures.min()), np.floor(temperatures.max()) + 1
    return Histogram(*np.histogram(temperatures, _BINS, ends, weights=fields.patch[inside] / fields.patch.sum()))


def zones(fields: Fields) -> Indices:
    """Return each node's place in `ZONES`, at the end. A dam is film that is over 1 mm, or slower than its waves."""
    wall = fields.wall
    first_that_holds = {
        "dry": ~wall.damp,
        "vapour film": wall.wet_share < 0.5,
        "jet impact": fields.spray.flux > _LEAST_IMPACT_FLUX,
        "liquid dam": (wall.thickness > MM) | (wall.slip**2 < GRAVITY * wall.thickness),
    }
    places = [ZONES.index(zone) for zone in first_that_holds]
    return np.select(list(first_that_holds.values()), places, default=ZONES.index("transverse flow"))


def zone_shares(fields: Fields) -> dict[str, float]:
    """Return the share of the study area in each zone, at the end."""
    areas = np.bincount(zones(fields).ravel(), fields.patch.ravel(), len(ZONES))
    return dict(zip(ZONES, (areas / fields.patch.sum()).tolist(), strict=True))


def balances(fields: Fields) -> dict[str, float]:
    """Return the `mass` that left the roll over what landed, and the `energy` taken away over what the roll lost."""
    landed = fields.wall.rain.sum() * fields.setup.duration
    mass = (fields.evaporated + fields.drained) / landed if landed else 1
    energy = fields.heat_taken / fields.heat_lost if fields.heat_lost > 1 else 1.0
    return {"mass": float(mass), "energy": energy}
