"""One simulation: ring, air, droplets, film and roll together."""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Floats, Matrix, Vector
from setpoint.cooling.conduction import Conduction, section
from setpoint.cooling.droplets import Spray, spray_on
from setpoint.cooling.film import settle
from setpoint.cooling.hydraulics import Ring, ring_flow
from setpoint.cooling.roll import Roll, gravity
from setpoint.cooling.setup import MM, Setup
from setpoint.cooling.wall import Wall

_LAYERS, _STEPS = 14, 80


@dataclass(frozen=True)
class Cooled:
    """Fields are those at the end, as seen from the mill, however far the roll has turned."""

    setup: Setup
    roll: Roll
    nodes: tuple[Matrix, Matrix]
    ring: Ring
    spray: Spray
    wall: Wall
    temperatures: Floats  # by angle, place along the side, and depth
    flux: Matrix  # its mean over the time
    patch: Matrix  # each node's area in the study area
    history: Vector  # the study area's mean temperature, from the start
    heat_lost: float  # by the roll, in J
    heat_taken: float  # by the liquid that drained, and the vapour
    evaporated: float  # kg
    drained: float


def simulate(setup: Setup) -> Cooled:
    """The roll keeps its own frame, and the coolant the mill's. A step's flux is spread over the angle turned."""
    roll, ring, steps = Roll.of(setup), ring_flow(setup), round(_STEPS * setup.resolution * max(setup.duration / 10, 1))
    spray, turning, step = spray_on(roll, setup, ring), setup.roll_speed * np.pi / 30, setup.duration / steps
    liquid = setup.coolant_density, setup.coolant_viscosity
    film = settle(roll, spray.flux, spray.push, spray.pressure, gravity(setup), turning, *liquid)
    wall, capacity = Wall(setup, roll, spray, film, ring.droplet_size), setup.roll_density * setup.roll_specific_heat
    skin = 0.07 * np.sqrt(setup.roll_conductivity / capacity * min(setup.duration, 10))
    nodes = section(roll, setup.bore_radius * MM, round(_LAYERS * setup.resolution), skin)
    solid = Conduction(roll, nodes, setup.roll_conductivity, capacity, step, np.array(float(setup.initial_temperature)))
    patch = roll.patch(setup.study_start * MM, setup.study_end * MM, np.radians(setup.study_arc))
    heat, flux, history, fluxes, totals = solid.heat, 0 * patch, [setup.initial_temperature], [], []
    sweep = turning * step / roll.turn  # rows in a step
    for k in range(1, steps + 1):
        free = turned(solid.trial(flux) + solid.resistance * flux, k * sweep)
        seen, *rates = wall.cool(free, solid.resistance)
        flux = turned(seen, -(k - 0.5) * sweep, sweep)
        history.append(float(np.average(turned(solid.trial(flux), k * sweep), weights=patch)))
        solid.accept()
        fluxes.append(seen)
        totals.append(rates)
    evaporated, drained, taken = step * np.sum(totals, axis=0)
    fields = turned(solid.temperatures, steps * sweep), np.mean(fluxes, axis=0), patch, np.array(history)
    return Cooled(setup, roll, nodes, ring, spray, wall, *fields, heat - solid.heat, taken, evaporated, drained)


def turned(field: Floats, rows: float, spread: float = 0.0) -> Floats:
    """Moved on by a number of rows, and averaged over `spread` of them about there."""
    if not rows and not spread:
        return field
    places = (rows + spread * (np.arange(count := 4 * int(abs(spread)) + 1) + 0.5 - count / 2) / count) % len(field)
    whole = places.astype(int)
    weights = np.bincount(np.append(whole, whole + 1) % len(field), np.append(1 - places % 1, places % 1), len(field))
    waves = np.fft.rfft(weights / count).reshape(-1, *[1] * (field.ndim - 1))
    return np.fft.irfft(np.fft.rfft(field, axis=0) * waves, len(field), axis=0)
