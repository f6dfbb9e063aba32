"""Droplets, from the nozzles to the roll: Eq. 6, in the air of their own nozzle's jet. None bounces."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Floats, Matrix, Vector
from setpoint.cooling import air
from setpoint.cooling.hydraulics import Ring
from setpoint.cooling.jet import Jet, Parcels, Station, march, stirred
from setpoint.cooling.roll import Roll, gravity
from setpoint.cooling.setup import MM, Setup

_SIZES, _SPREAD = 5, 3.5  # classes of equal mass, and the exponent of their Rosin-Rammler distribution
_RINGS, _PARCELS = 32, 6000  # of a nozzle: for its jet, and to be tracked
_DRIFT = 0.02  # of the room's air, as a share of the jet's speed
_STRIDE, _MOST_STRIDES = 0.1, 150  # of the roll's smallest radius


class Spray(NamedTuple):
    """What arrives at each node of the roll."""

    flux: Matrix  # kg/(m² s)
    push: Floats  # momentum along the surface, per area and second
    pressure: Matrix
    speed: Matrix
    temperature: Matrix
    air_speed: Matrix
    missed: float  # kg/s


def sizes(sauter: float) -> Vector:
    classes = (-np.log1p(-(np.arange(_SIZES) + 0.5) / _SIZES)) ** (1 / _SPREAD)
    return classes * sauter * np.mean(1 / classes)


def _off_axis(count: int, cone: float) -> Vector:
    """Angles that share a full cone's solid angle evenly."""
    return np.arccos(1 - (np.arange(count) + 0.5) / count * (1 - np.cos(np.radians(cone / 2))))


def stations(setup: Setup, ring: Ring, length: float) -> Iterator[Station]:
    diameter, off = setup.hole_diameter * MM, np.repeat(_off_axis(_RINGS, setup.cone_angle), _SIZES)
    parcels = Parcels(
        np.full(len(off), setup.coolant_density * ring.flow / setup.nozzles / len(off)),
        np.tile(sizes(ring.droplet_size), _RINGS),
        diameter / 2 * off / off.max(),
        ring.jet_speed * np.cos(off),
        ring.jet_speed * np.sin(off),
        np.full(len(off), setup.coolant_temperature, dtype=float),
        setup.coolant_density,
        setup.coolant_specific_heat,
    )
    room = stirred(np.array(_DRIFT * ring.jet_speed), np.array(setup.air_temperature), diameter)
    return march(Station(0.0, 3 * diameter, room, parcels), room, np.tan(off.max()) + 0.3, length)


def fly(
    velocity: Matrix, wind: Matrix, size: Vector, density: float, down: Vector, seconds: Vector
) -> tuple[Matrix, Matrix]:
    """The way covered and the new velocity, exactly for a drag rate that holds over the step."""
    rate = air.drag_rate(np.linalg.norm(velocity - wind, axis=0), size, density)
    settled, faded = wind + down[:, None] * (1 - air.DENSITY / density) / rate, -np.expm1(-rate * seconds)
    return settled * seconds + (velocity - settled) * faded / rate, velocity + (settled - velocity) * faded


def spray_on(roll: Roll, setup: Setup, ring: Ring) -> Spray:
    """Parcels leave in a sunflower's pattern, so nothing is random."""
    count, reach = (
        round(_PARCELS * setup.resolution**2 * min(12 / setup.nozzles, 1)),
        setup.axial_position * MM + 2 * roll.large,
    )
    jet, off = Jet.of(list(stations(setup, ring, reach))), _off_axis(count, setup.cone_angle)
    about, tilt = np.arange(count) * np.pi * (3 - 5**0.5), np.radians(setup.spray_angle)
    size = sizes(ring.droplet_size)[np.arange(count) * 2 // 3 % _SIZES]
    found, mass = np.zeros((7, roll.around, roll.along)), setup.coolant_density * ring.flow / setup.nozzles / count
    for azimuth in np.radians(setup.nozzle_offset + 360 * np.arange(setup.nozzles) / setup.nozzles):
        out, side = np.array([[np.cos(azimuth), np.sin(azimuth), 0], [-np.sin(azimuth), np.cos(azimuth), 0]])
        axis, nozzle = (
            np.sin(tilt) * out + [0, 0, np.cos(tilt)],
            (setup.ring_radius * out - [0, 0, setup.axial_position]) * MM,
        )
        frame = np.column_stack([side, np.cross(axis, side), axis])
        velocity = ring.jet_speed * frame @ [np.sin(off) * np.cos(about), np.sin(off) * np.sin(about), np.cos(off)]
        if hits := list(_hits(roll, setup, jet, nozzle, axis, velocity, size)):
            angles, distances, *arriving, warmth, wind = np.hstack(hits)
            along, into = roll.split(np.array(arriving), angles)
            amounts = [np.ones(len(angles)), along.real, along.imag, into, np.hypot(np.abs(along), into), warmth, wind]
            found += roll.deposit(angles, distances, mass * np.array(amounts))
    flux, (speed, warmth, wind) = found[0], found[4:] / np.maximum(found[0], 1e-300)
    missed = setup.coolant_density * ring.flow - (flux * roll.areas).sum()
    return Spray(flux, found[1] + 1j * found[2], found[3], speed, warmth, wind, missed)


def _hits(
    roll: Roll, setup: Setup, jet: Jet, nozzle: Vector, axis: Vector, velocity: Matrix, size: Vector
) -> Iterator[Matrix]:
    """A column for each parcel that lands: angle, distance, velocity, temperature and the air's speed.

    A parcel strides as far as the roll is from it, within limits, and is given up once it has passed.
    """
    place, warmth = np.tile(nozzle[:, None], len(size)), np.full(len(size), float(setup.coolant_temperature))
    middle, bound = roll.origin + roll.frame[2] * roll.length / 2, np.hypot(roll.large, roll.length / 2)
    height, capacity = roll.locate(place)[2], setup.coolant_density * setup.coolant_specific_heat
    for _ in range(_MOST_STRIDES):
        offset, speed = place - nozzle[:, None], np.linalg.norm(velocity, axis=0)
        along = axis @ offset
        wind, outside = jet.at(along, np.sqrt(np.maximum((offset**2).sum(axis=0) - along**2, 0)))
        seconds = np.abs(height).clip(_STRIDE * roll.small, 4 * _STRIDE * roll.small) / (speed + 0.1)
        way, velocity = fly(velocity, np.outer(axis, wind), size, setup.coolant_density, gravity(setup), seconds)
        warmth += (outside - warmth) * -np.expm1(-seconds * air.heating_rate(np.abs(speed - wind), size, capacity))
        before, height = height, roll.locate(place := place + way)[2]
        crossed = np.flatnonzero((before > 0) & (height <= 0))
        angles, distances, _ = roll.locate(
            place[:, crossed] - way[:, crossed] * (height / (height - before - 1e-300))[crossed]
        )
        landed = crossed[on := roll.beside(distances)]
        yield np.vstack([angles[on], distances[on], velocity[:, landed], warmth[landed], wind[landed]])
        away = place - middle[:, None]
        flying = (np.linalg.norm(away, axis=0) < bound) | ((away * velocity).sum(axis=0) < 0)
        flying[landed] = False
        if not flying.any():
            return
        place, velocity, size, warmth, height = (part[..., flying] for part in (place, velocity, size, warmth, height))
