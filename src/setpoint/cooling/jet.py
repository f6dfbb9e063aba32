"""The air that one nozzle's spray drags along: Eq. 1 to 5 for a steady, axisymmetric jet, marched downstream.

Along a thin shear layer nothing diffuses upstream, and the pressure is the room's. The cells are rings, on a grid that
widens with the jet. Between two stations each of u, T, k and ε obeys

    m (φ − φ before) + Σ a (φ − φ of a neighbour) = source,

where m is the ring's mass flow before, and a is what crosses in from that neighbour, by flow and by diffusion.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Floats, Matrix, Vector
from setpoint.cooling import air

_C_MU, _C_1, _C_2, _SIGMA_K, _SIGMA_EPSILON, _TURBULENT_PRANDTL = 0.09, 1.44, 1.92, 1.0, 1.3, 0.9
_SWEEPS, _MOST_NEWTON = 3, 12
_RINGS, _STEP = 48, 0.04  # the step is a share of the grid's radius


class Air(NamedTuple):
    speed: Vector
    temperature: Vector
    k: Vector
    epsilon: Vector

    @property
    def eddy_viscosity(self) -> Vector:
        return air.DENSITY * _C_MU * self.k**2 / self.epsilon


@dataclass(frozen=True)
class Parcels:
    """Rings of droplets, as they pass a station."""

    flow: Vector  # kg/s
    size: Vector
    radius: Vector
    axial: Vector
    radial: Vector
    temperature: Vector
    density: float = 1000.0
    specific_heat: float = 4180.0


class Station(NamedTuple):
    distance: float
    radius: float  # of the grid
    air: Air
    parcels: Parcels

    @property
    def centres(self) -> Vector:
        return (np.arange(_RINGS) + 0.5) * self.radius / _RINGS

    @property
    def areas(self) -> Vector:
        return 2 * np.pi * self.centres * self.radius / _RINGS

    @property
    def flows(self) -> Vector:
        return air.DENSITY * self.air.speed * self.areas


def stirred(speed: Floats, temperature: Floats, scale: float) -> Air:
    """With a turbulence of 10%, in eddies of that `scale`."""
    k = np.broadcast_to(1.5 * (0.1 * speed) ** 2, _RINGS)
    return Air(speed + np.zeros(_RINGS), temperature + np.zeros(_RINGS), k, _C_MU**0.75 * k**1.5 / scale)


def march(station: Station, room: Air, widening: float, length: float) -> Iterator[Station]:
    """Marching needs the `room` to drift along a little. The grid's radius grows by `widening` times the distance."""
    yield station
    while station.distance < length:
        step = _STEP * station.radius
        yield (station := _next(station, room, step, station.radius + widening * step))


def _next(before: Station, room: Air, step: float, radius: float) -> Station:
    """The exchange with the droplets is implicit in the air, which is much the lighter."""
    parcels, now = before.parcels, before._replace(distance=before.distance + step, radius=radius)
    seconds = step / parcels.axial
    places = parcels.radius + parcels.radial * seconds
    shares = np.maximum(1 - np.abs(places.clip(*now.centres[[0, -1]])[:, None] - now.centres) * _RINGS / radius, 0)
    slip = np.hypot(parcels.axial - shares @ before.air.speed, parcels.radial)
    dragged = -np.expm1(-seconds * air.drag_rate(slip, parcels.size, parcels.density))
    warmed = -np.expm1(-seconds * air.heating_rate(slip, parcels.size, parcels.density * parcels.specific_heat))
    pull, heat = parcels.flow * dragged, parcels.flow * warmed * parcels.specific_heat / air.SPECIFIC_HEAT
    sources = [
        (rate @ shares, rate * value @ shares) for rate, value in ((pull, parcels.axial), (heat, parcels.temperature))
    ]
    for _ in range(_SWEEPS):
        now = now._replace(air=_sweep(before, now, room, sources))
    moved = replace(
        parcels,
        radius=places,
        axial=parcels.axial + dragged * (shares @ now.air.speed - parcels.axial),
        radial=parcels.radial * (1 - dragged),
        temperature=parcels.temperature + warmed * (shares @ now.air.temperature - parcels.temperature),
    )
    return now._replace(parcels=moved)


def _crossing(outward: Vector, conductance: Vector) -> Vector:
    """The a of each ring's outer neighbour: central differences, or upwind ones where the flow outruns diffusion."""
    return np.maximum(np.maximum(-outward, conductance - outward / 2), 0)


def _speeds(before: Station, now: Station, drift: float, conductance: Vector, rate: Vector, gain: Vector) -> Vector:
    """Newton's method, since by Eq. 1 the flow across each face depends on the speeds of all the rings inside it."""
    speed, masses, carried = now.air.speed, air.DENSITY * now.areas, before.flows
    for _ in range(_MOST_NEWTON):
        outward = np.cumsum(carried - masses * speed)
        outer, gaps = _crossing(outward, conductance), speed - np.append(speed[1:], drift)
        inner = outer + outward
        residual = carried * (speed - before.air.speed) + rate * speed - gain + outer * gaps
        residual[1:] -= (inner * gaps)[:-1]
        slope = np.where(outer == 0, 0, np.where(inner == 0, -1, -0.5))
        through = -np.tri(_RINGS) * masses
        jacobian = (slope * gaps)[:, None] * through + np.diag(carried + rate + outer + np.append(0, inner[:-1]))
        jacobian[1:] -= ((slope + 1) * gaps)[:-1, None] * through[:-1]
        jacobian -= np.diag(outer[:-1], 1) + np.diag(inner[:-1], -1)
        change = np.linalg.solve(jacobian, residual)
        speed = np.maximum(speed - change, np.maximum(speed / 4, drift / 2))
        if np.abs(change).max() < 1e-3 * speed.max():
            break
    return speed


def _sweep(before: Station, now: Station, room: Air, sources: list[tuple[Vector, Vector]]) -> Air:
    """A source is `gain − rate φ`."""
    from scipy.linalg.lapack import dgtsv

    step, carried, eddy = now.distance - before.distance, before.flows, now.air.eddy_viscosity
    at_faces = (eddy + np.append(eddy[1:], eddy[-1])) / 2
    reach = 2 * np.pi * step * np.append(np.arange(1, _RINGS), 0)  # each face's area over the rings' distance
    speed = _speeds(before, now, room.speed[-1], (air.VISCOSITY + at_faces) * reach, *sources[0])
    outward = np.cumsum(carried - air.DENSITY * now.areas * speed)

    def solved(k: int, diffusivity: Vector, rate: Floats, gain: Floats) -> Vector:
        outer = _crossing(outward, diffusivity * reach)
        inner, right = (outer + outward)[:-1], carried * before.air[k] + gain
        right[-1] += outer[-1] * room[k][-1]
        return dgtsv(-inner, carried + rate + outer + np.append(0, inner), -outer[:-1], right)[3]

    temperature = solved(1, air.VISCOSITY / air.PRANDTL + at_faces / _TURBULENT_PRANDTL, *sources[1])
    shear = np.diff(speed, prepend=speed[0], append=speed[-1]) * _RINGS / now.radius
    made = eddy * (shear[1:] ** 2 + shear[:-1] ** 2) / 2 * now.areas * step
    turnover, mass = now.air.epsilon / now.air.k, air.DENSITY * now.areas * step
    k = solved(2, air.VISCOSITY + at_faces / _SIGMA_K, mass * turnover, made)
    epsilon = solved(3, air.VISCOSITY + at_faces / _SIGMA_EPSILON, _C_2 * mass * turnover, _C_1 * made * turnover)
    return Air(speed, temperature, np.maximum(k, 1e-3 * room.k), np.maximum(epsilon, 1e-4 * room.epsilon))


@dataclass(frozen=True)
class Jet:
    """The air at any place, by its distance from the nozzle and from the axis."""

    distances: Vector
    radii: Vector
    speeds: Matrix
    temperatures: Matrix

    @classmethod
    def of(cls, stations: list[Station]) -> "Jet":
        rows = [(s.distance, s.radius, s.air.speed, s.air.temperature) for s in stations]
        return cls(*map(np.array, zip(*rows, strict=True)))

    def at(self, along: Vector, across: Vector) -> tuple[Vector, Vector]:
        """The speed and temperature of the nearest cell."""
        station = np.interp(along, self.distances, np.arange(len(self.distances))).round().astype(np.intp)
        ring = np.minimum(across / self.radii[station] * _RINGS, _RINGS - 1).astype(np.intp)
        return self.speeds[station, ring], self.temperatures[station, ring]
