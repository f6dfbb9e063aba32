"""What a simulation gives: its outputs, the cooling zones, and the balances of mass and energy that check it.

The outputs describe the study area, a patch on the roll's side. `Fields.patch` weights each node by its area in it.
"""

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

_LEAST_WET_SHARE = 0.5
"""A place is under a vapour film if the liquid touches less than this share of it."""

_LEAST_FALL = 1e-3
"""The kelvins by which the study area must cool to have a uniformity."""

_LEAST_HEAT_LOST = 1
"""The joules that the roll must lose for the energy balance to mean anything."""

_BINS = 20
"""The number of bars in the histogram."""

_MEGAWATT = 1e6
"""A megawatt, in watts."""

_LITRES_A_MINUTE = 60_000
"""A flow of 1 m³/s, in L/min."""


class Histogram(NamedTuple):
    """The shares of the study area, and the temperatures between which they lie."""

    shares: Vector
    edges: Vector


def coefficient_of_eq_13(setup: Setup, temperature: float) -> float:
    """Return the heat transfer coefficient of the paper's Eq. 13, for this final mean temperature of the study area."""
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

    Uniformity is 1 − SD / mean of the fall in temperature, and at least 0. It is 0 if nothing falls.
    """
    surface = fields.surface_temperatures
    mean = float(np.average(surface, weights=fields.patch))
    sd = float(np.sqrt(np.average((surface - mean) ** 2, weights=fields.patch)))
    fall = fields.setup.initial_temperature - mean
    outputs = {
        "mean_temperature": mean,
        "heat_transfer_coefficient": coefficient_of_eq_13(fields.setup, mean),
        "heat_flux": np.average(fields.flux, weights=fields.patch) / _MEGAWATT,
        "uniformity": max(1 - sd / fall, 0) if fall > _LEAST_FALL else 0,
        "temperature_sd": sd,
        "max_temperature": surface[fields.patch > 0].max(),
        "jet_speed": fields.ring.jet_speed,
        "flow": fields.ring.flow * _LITRES_A_MINUTE,
    }
    return {name: float(f"{value:.6g}") for name, value in outputs.items()}


def histogram(fields: Fields) -> Histogram:
    """Return how the study area's temperatures are spread at the end."""
    inside = fields.patch > 0
    temperatures = fields.surface_temperatures[inside]
    ends = np.floor(temperatures.min()), np.floor(temperatures.max()) + 1
    return Histogram(*np.histogram(temperatures, _BINS, ends, weights=fields.patch[inside] / fields.patch.sum()))


def zones(fields: Fields) -> Indices:
    """Return each node's zone at the end, as a position in `ZONES`.

    A liquid dam is film that is over 1 mm thick, or that flows more slowly than its own surface waves.
    """
    wall = fields.wall
    first_that_holds = {
        "dry": ~wall.damp,
        "vapour film": wall.wet_share < _LEAST_WET_SHARE,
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
    """Return two checks of conservation, which should be near 1.

    `mass` is the coolant that left the roll over the coolant that landed. `energy` is the heat that the coolant took
    over the heat that the roll lost. Each is 1 if there is next to nothing to divide by.
    """
    landed = fields.wall.spray_flow.sum() * fields.setup.duration
    mass = (fields.evaporated + fields.drained) / landed if landed else 1
    energy = fields.heat_taken / fields.heat_lost if fields.heat_lost > _LEAST_HEAT_LOST else 1.0
    return {"mass": float(mass), "energy": energy}
