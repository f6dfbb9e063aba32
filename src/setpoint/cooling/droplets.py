"""Droplets, from the nozzles to the roll: the paper's Eq. 6, in the air of their own nozzle's jet. None bounces.

    du/dt = F_D (u of the air − u) + g (1 − ρ of the air / ρ)

Here u and ρ are a droplet's velocity and density, and F_D is its drag rate. A parcel stands for many droplets of one
size. Places and velocities are in the mill's frame, with a column for each parcel. Parcels leave a nozzle in a
sunflower's pattern, so nothing is random.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Floats, Mask, Matrix, Vector
from setpoint.cooling import air
from setpoint.cooling.hydraulics import Ring
from setpoint.cooling.jet import Jet, Parcels, Station, march, turbulent_air
from setpoint.cooling.roll import Roll, gravity
from setpoint.cooling.setup import MM, TINY, Setup

_SIZE_CLASSES = 5
"""The number of droplet sizes. Each has the same share of the mass."""

_SIZE_EXPONENT = 3.5
"""The exponent of the sizes' Rosin-Rammler distribution."""

_JET_CONES = 32
"""The hollow cones into which a nozzle's spray is cut, to drive its air jet."""

_PARCELS = 6000
"""The parcels that are tracked from each nozzle, at a resolution of 1."""

_MOST_FULL_NOZZLES = 12
"""Up to this many nozzles each get the full number of parcels. More nozzles share the same total."""

_ROOM_DRIFT = 0.02
"""The speed of the room's air, as a share of the jet's."""

_FIRST_GRID_RADIUS = 3
"""The radius of the jet's grid at the nozzle, in diameters of the hole."""

_EXTRA_WIDENING = 0.3
"""How much faster than the spray's cone the jet's grid widens, to leave room for the air around the spray."""

_SHORTEST_STRIDE = 0.1
"""A parcel's shortest step, as a share of the roll's smallest radius. Its longest is four times that."""

_MOST_STRIDES = 150
"""The steps after which a parcel is given up."""

_ADDED_SPEED = 0.1
"""Added to a parcel's speed, in m/s, so that a step takes a finite time even for a parcel at rest."""


class Spray(NamedTuple):
    """What arrives at each node of the roll. Speeds and temperatures are means over the mass."""

    flux: Matrix  # kg/(m² s)
    push: Floats  # momentum along the surface, per area and second
    pressure: Matrix
    speed: Matrix
    temperature: Matrix
    air_speed: Matrix
    missed: float  # kg/s that do not land on this roll


class Flight(NamedTuple):
    """The end of one step of some parcels."""

    displacement: Matrix
    velocity: Matrix


class _Nozzle(NamedTuple):
    place: Vector
    axis: Vector
    frame: Matrix  # columns: two directions across the axis, and the axis


class _Landings(NamedTuple):
    """Where and how some parcels hit the roll."""

    angles: Vector
    distances: Vector
    velocity: Matrix
    temperature: Vector
    air_speed: Vector


def size_classes(sauter_mean: float) -> Vector:
    """Return the diameters of classes of equal mass, whose Sauter mean (Σd³ / Σd²) is the one given."""
    mass_below = (np.arange(_SIZE_CLASSES) + 0.5) / _SIZE_CLASSES
    relative = (-np.log1p(-mass_below)) ** (1 / _SIZE_EXPONENT)
    return relative * sauter_mean * np.mean(1 / relative)


def jet_stations(setup: Setup, ring: Ring, length: float) -> Iterator[Station]:
    """Yield the stations of the air jet that one nozzle's spray drives, as far as this length."""
    diameter = setup.hole_diameter * MM
    off_axis = np.repeat(_angles_off_axis(_JET_CONES, setup.cone_angle), _SIZE_CLASSES)
    n_parcels = len(off_axis)
    parcels = Parcels(
        flow=np.full(n_parcels, _nozzle_flow(setup, ring) / n_parcels),
        size=np.tile(size_classes(ring.droplet_size), _JET_CONES),
        radius=diameter / 2 * off_axis / off_axis.max(),
        axial_speed=ring.jet_speed * np.cos(off_axis),
        radial_speed=ring.jet_speed * np.sin(off_axis),
        temperature=np.full(n_parcels, setup.coolant_temperature, dtype=float),
        density=setup.coolant_density,
        specific_heat=setup.coolant_specific_heat,
    )
    room = turbulent_air(np.array(_ROOM_DRIFT * ring.jet_speed), np.array(setup.air_temperature), diameter)
    at_nozzle = Station(distance=0.0, radius=_FIRST_GRID_RADIUS * diameter, air=room, parcels=parcels)
    widening = np.tan(off_axis.max()) + _EXTRA_WIDENING
    return march(at_nozzle, room, widening, length)


def fly(velocity: Matrix, wind: Matrix, size: Vector, density: float, gravity: Vector, seconds: Vector) -> Flight:
    """Move each parcel on for its own number of seconds.

    The solution is exact if the drag rate is constant meanwhile.
    """
    rate = air.drag_rate(np.linalg.norm(velocity - wind, axis=0), size, density)
    terminal = wind + gravity[:, None] * (1 - air.DENSITY / density) / rate
    relaxed = -np.expm1(-rate * seconds)  # the share of the way to the terminal velocity
    return Flight(
        displacement=terminal * seconds + (velocity - terminal) * relaxed / rate,
        velocity=velocity + (terminal - velocity) * relaxed,
    )


def spray_on(roll: Roll, setup: Setup, ring: Ring) -> Spray:
    """Follow the parcels of every nozzle, and add up what lands on each node of the roll."""
    reach = setup.axial_position * MM + 2 * roll.large_radius
    jet = Jet.of(list(jet_stations(setup, ring, reach)))
    n_parcels = round(_PARCELS * setup.resolution**2 * min(_MOST_FULL_NOZZLES / setup.nozzles, 1))
    directions = _sunflower(n_parcels, setup.cone_angle)
    # The classes take turns, but not in step with the sunflower's spirals.
    size = size_classes(ring.droplet_size)[np.arange(n_parcels) * 2 // 3 % _SIZE_CLASSES]
    parcel_flow = _nozzle_flow(setup, ring) / n_parcels

    deposits = []
    for nozzle in _nozzles(setup):
        velocity = (ring.jet_speed * nozzle.frame) @ directions
        landings = _joined(list(_track(roll, setup, jet, nozzle, velocity, size)))
        along, into = roll.split(landings.velocity, landings.angles)
        impact_speed = np.hypot(np.abs(along), into)
        mass = np.ones(len(into))
        per_kilogram = [mass, along.real, along.imag, into, impact_speed, landings.temperature, landings.air_speed]
        deposits.append(roll.deposit(landings.angles, landings.distances, parcel_flow * np.array(per_kilogram)))
    flux, push_along, push_around, pressure, speed, temperature, air_speed = np.sum(deposits, axis=0)

    weight = np.maximum(flux, TINY)
    return Spray(
        flux=flux,
        push=push_along + 1j * push_around,
        pressure=pressure,
        speed=speed / weight,
        temperature=temperature / weight,
        air_speed=air_speed / weight,
        missed=setup.coolant_density * ring.flow - (flux * roll.areas).sum(),
    )


def _nozzle_flow(setup: Setup, ring: Ring) -> float:
    """Return the kilograms that leave one nozzle in a second."""
    return setup.coolant_density * ring.flow / setup.nozzles


def _angles_off_axis(count: int, cone_angle: float) -> Vector:
    """Return angles from the axis that share a full cone's solid angle evenly. `cone_angle` is in degrees."""
    return np.arccos(1 - (np.arange(count) + 0.5) / count * (1 - np.cos(np.radians(cone_angle / 2))))


def _sunflower(count: int, cone_angle: float) -> Matrix:
    """Return unit vectors that fill a cone about the third axis evenly. Each is the golden angle on from the last."""
    off_axis = _angles_off_axis(count, cone_angle)
    around = np.arange(count) * np.pi * (3 - 5**0.5)
    return np.array([np.sin(off_axis) * np.cos(around), np.sin(off_axis) * np.sin(around), np.cos(off_axis)])


def _nozzles(setup: Setup) -> Iterator[_Nozzle]:
    tilt = np.radians(setup.spray_angle)
    for azimuth in np.radians(setup.nozzle_offset + 360 * np.arange(setup.nozzles) / setup.nozzles):
        outward = np.array([np.cos(azimuth), np.sin(azimuth), 0])
        sideways = np.array([-np.sin(azimuth), np.cos(azimuth), 0])
        axis = np.sin(tilt) * outward + [0, 0, np.cos(tilt)]
        place = (setup.ring_radius * outward - [0, 0, setup.axial_position]) * MM
        yield _Nozzle(place, axis, np.column_stack([sideways, np.cross(axis, sideways), axis]))


def _track(roll: Roll, setup: Setup, jet: Jet, nozzle: _Nozzle, velocity: Matrix, size: Vector) -> Iterator[_Landings]:
    """Yield the parcels that land in each stride.

    A parcel strides as far as the roll is from it, within limits, and is given up once it has passed the roll.
    """
    capacity = setup.coolant_density * setup.coolant_specific_heat
    shortest = _SHORTEST_STRIDE * roll.small_radius
    longest = 4 * _SHORTEST_STRIDE * roll.small_radius
    place = np.tile(nozzle.place[:, None], len(size))
    temperature = np.full(len(size), float(setup.coolant_temperature))
    height = roll.locate(place).heights
    for _ in range(_MOST_STRIDES):
        from_nozzle = place - nozzle.place[:, None]
        along_jet = nozzle.axis @ from_nozzle
        across_jet = np.sqrt(np.maximum((from_nozzle**2).sum(axis=0) - along_jet**2, 0))
        air_speed, air_temperature = jet.at(along_jet, across_jet)

        speed = np.linalg.norm(velocity, axis=0)
        seconds = np.abs(height).clip(shortest, longest) / (speed + _ADDED_SPEED)
        wind = np.outer(nozzle.axis, air_speed)
        displacement, velocity = fly(velocity, wind, size, setup.coolant_density, gravity(setup), seconds)
        heating_rate = air.heating_rate(np.abs(speed - air_speed), size, capacity)
        temperature += (air_temperature - temperature) * -np.expm1(-seconds * heating_rate)
        place = place + displacement
        height_before = height
        height = roll.locate(place).heights

        # A parcel that has crossed the cone is taken back to it. The roll is only one stretch of that cone.
        crossed = np.flatnonzero((height_before > 0) & (height <= 0))
        overshoot = (height / (height - height_before - TINY))[crossed]
        crossing = roll.locate(place[:, crossed] - displacement[:, crossed] * overshoot)
        is_hit = roll.is_on_side(crossing.distances)
        landed = crossed[is_hit]
        yield _Landings(
            angles=crossing.angles[is_hit],
            distances=crossing.distances[is_hit],
            velocity=velocity[:, landed],
            temperature=temperature[landed],
            air_speed=air_speed[landed],
        )

        flying = _may_still_hit(roll, place, velocity)
        flying[landed] = False
        if not flying.any():
            return
        place = place[:, flying]
        velocity = velocity[:, flying]
        size = size[flying]
        temperature = temperature[flying]
        height = height[flying]


def _may_still_hit(roll: Roll, place: Matrix, velocity: Matrix) -> Mask:
    """Return which parcels are within the sphere around the roll, or are coming nearer to it."""
    _, _, axis = roll.frame
    centre = roll.origin + axis * roll.length / 2
    from_centre = place - centre[:, None]
    is_near = np.linalg.norm(from_centre, axis=0) < np.hypot(roll.large_radius, roll.length / 2)
    is_approaching = (from_centre * velocity).sum(axis=0) < 0
    return is_near | is_approaching


def _joined(landings: list[_Landings]) -> _Landings:
    # In another memory order, the products with the velocities could round differently.
    return _Landings(*(np.ascontiguousarray(np.hstack(parts)) for parts in zip(*landings, strict=True)))
