"""The air that one nozzle's spray drags along: the paper's Eq. 1 to 5, for a steady, axisymmetric jet.

Along a thin shear layer nothing diffuses upstream, and the pressure is the room's. So the jet is marched downstream,
from one cross-section, or *station*, to the next. The cells are rings, on a grid that widens with the jet. Between two
stations, each φ of the speed u, the temperature T, and the turbulence's k and ε obeys

    m (φ − φ before) + Σ a (φ − φ of a neighbour) = source,

where m is the ring's mass flow before, and a is what crosses in from that neighbour, by flow and by diffusion.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Floats, Matrix, Vector
from setpoint.cooling import air

# The constants of the standard k-ε model.
_C_MU = 0.09  # the eddy viscosity is ρ C_μ k² / ε
_C_1 = 1.44  # the factor of ε's production
_C_2 = 1.92  # the factor of ε's destruction
_SIGMA_K = 1.0  # the eddy viscosity over the diffusivity of k
_SIGMA_EPSILON = 1.3  # the same for ε
_TURBULENT_PRANDTL = 0.9  # the same for heat

_SWEEPS = 3
"""How often the four equations are solved in turn at each station."""

_MOST_NEWTON_STEPS = 12
"""The most iterations for the speeds in one sweep."""

_NEWTON_TOLERANCE = 1e-3
"""The iterations end once no speed changes by more than this share of the highest."""

_RINGS = 48
"""The cells from the axis to the edge of the grid."""

_STEP = 0.04
"""The distance to the next station, as a share of the grid's radius."""

_TURBULENCE_INTENSITY = 0.1
"""The fluctuation of the air's speed at the start and in the room, as a share of its mean."""

_LEAST_K = 1e-3
"""The floor of k, as a share of the room's, which keeps it positive."""

_LEAST_EPSILON = 1e-4
"""The floor of ε, as a share of the room's, which keeps it positive."""


class Air(NamedTuple):
    """The air in each ring of a station, from the axis outwards."""

    speed: Vector
    temperature: Vector
    k: Vector  # the energy of its turbulence, per mass
    epsilon: Vector  # the rate at which that is dissipated

    @property
    def eddy_viscosity(self) -> Vector:
        """The viscosity that stands for its turbulence, in Pa s."""
        return air.DENSITY * _C_MU * self.k**2 / self.epsilon


@dataclass(frozen=True)
class Parcels:
    """Rings of droplets, as they pass a station."""

    flow: Vector  # kg/s
    size: Vector
    radius: Vector
    axial_speed: Vector
    radial_speed: Vector
    temperature: Vector
    density: float = 1000.0
    specific_heat: float = 4180.0


class Station(NamedTuple):
    """The jet at one distance from the nozzle."""

    distance: float
    radius: float  # of the grid
    air: Air
    parcels: Parcels

    @property
    def centres(self) -> Vector:
        """The radius at the middle of each ring."""
        return (np.arange(_RINGS) + 0.5) * self.radius / _RINGS

    @property
    def areas(self) -> Vector:
        """The cross-section of each ring."""
        return 2 * np.pi * self.centres * self.radius / _RINGS

    @property
    def flows(self) -> Vector:
        """The air that passes through each ring, in kg/s."""
        return air.DENSITY * self.air.speed * self.areas


class _Source(NamedTuple):
    """A source of φ in each ring, which amounts to `gain − rate × φ`."""

    rate: Vector
    gain: Vector


class LocalAir(NamedTuple):
    """The air at some places in a jet."""

    speed: Vector
    temperature: Vector


@dataclass(frozen=True)
class Jet:
    """The air of a whole jet. Its matrices are of stations by rings."""

    distances: Vector
    radii: Vector
    speeds: Matrix
    temperatures: Matrix

    @classmethod
    def of(cls, stations: list[Station]) -> "Jet":
        """Gather the air of the stations, which are in order."""
        return cls(
            distances=np.array([station.distance for station in stations]),
            radii=np.array([station.radius for station in stations]),
            speeds=np.array([station.air.speed for station in stations]),
            temperatures=np.array([station.air.temperature for station in stations]),
        )

    def at(self, along: Vector, across: Vector) -> LocalAir:
        """Return the air of the cells nearest to places at these distances from the nozzle and from the axis."""
        station = np.interp(along, self.distances, np.arange(len(self.distances))).round().astype(np.intp)
        ring = np.minimum(across / self.radii[station] * _RINGS, _RINGS - 1).astype(np.intp)
        return LocalAir(self.speeds[station, ring], self.temperatures[station, ring])


def turbulent_air(speed: Floats, temperature: Floats, eddy_size: float) -> Air:
    """Return air with a turbulence of 10%. The speed and the temperature are each ring's, or one for all."""
    k = np.broadcast_to(1.5 * (_TURBULENCE_INTENSITY * speed) ** 2, _RINGS)
    epsilon = _C_MU**0.75 * k**1.5 / eddy_size
    return Air(speed + np.zeros(_RINGS), temperature + np.zeros(_RINGS), k, epsilon)


def march(station: Station, room: Air, widening: float, length: float) -> Iterator[Station]:
    """Yield a station, and those that follow it.

    Args:
        station: The first station.
        room: The air around the jet. Marching needs it to drift along a little.
        widening: How much the grid's radius grows with the distance.
        length: The distance to reach.
    """
    yield station
    while station.distance < length:
        step = _STEP * station.radius
        station = _next_station(station, room, step, station.radius + widening * step)
        yield station


def _next_station(before: Station, room: Air, step: float, radius: float) -> Station:
    """Move the air and the droplets on. Their exchange is implicit in the air, which is much the lighter."""
    parcels = before.parcels
    now = before._replace(distance=before.distance + step, radius=radius)
    seconds = step / parcels.axial_speed
    parcel_radii = parcels.radius + parcels.radial_speed * seconds
    weights = _ring_weights(now, parcel_radii)

    # The shares of the way to the air's speed, and to its temperature, that each parcel goes in this step.
    slip = np.hypot(parcels.axial_speed - weights @ before.air.speed, parcels.radial_speed)
    dragged = -np.expm1(-seconds * air.drag_rate(slip, parcels.size, parcels.density))
    warmed = -np.expm1(-seconds * air.heating_rate(slip, parcels.size, parcels.density * parcels.specific_heat))

    drag = parcels.flow * dragged
    heating = parcels.flow * warmed * parcels.specific_heat / air.SPECIFIC_HEAT
    momentum_source = _Source(drag @ weights, (drag * parcels.axial_speed) @ weights)
    heat_source = _Source(heating @ weights, (heating * parcels.temperature) @ weights)
    for _ in range(_SWEEPS):
        now = now._replace(air=_sweep(before, now, room, momentum_source, heat_source))

    moved = replace(
        parcels,
        radius=parcel_radii,
        axial_speed=parcels.axial_speed + dragged * (weights @ now.air.speed - parcels.axial_speed),
        radial_speed=parcels.radial_speed * (1 - dragged),
        temperature=parcels.temperature + warmed * (weights @ now.air.temperature - parcels.temperature),
    )
    return now._replace(parcels=moved)


def _ring_weights(station: Station, radii: Vector) -> Matrix:
    """Return the weights, by parcel and ring, that share each parcel between the two rings nearest to it."""
    centres = station.centres
    offsets = radii.clip(centres[0], centres[-1])[:, None] - centres
    return np.maximum(1 - np.abs(offsets) * _RINGS / station.radius, 0)


def _sweep(before: Station, now: Station, room: Air, momentum_source: _Source, heat_source: _Source) -> Air:
    """Solve for u, T, k and ε in turn, with the eddy viscosity of the last sweep."""
    from scipy.linalg.lapack import dgtsv

    step = now.distance - before.distance
    carried = before.flows
    eddy = now.air.eddy_viscosity
    eddy_at_faces = (eddy + np.append(eddy[1:], eddy[-1])) / 2
    # The area of each ring's outer face, over the distance between rings. Nothing diffuses across the last.
    face_factors = 2 * np.pi * step * np.append(np.arange(1, _RINGS), 0)

    speed = _speeds(before, now, room.speed[-1], (air.VISCOSITY + eddy_at_faces) * face_factors, momentum_source)
    outward = np.cumsum(carried - air.DENSITY * now.areas * speed)

    def transported(earlier: Vector, in_room: Vector, diffusivity: Vector, source: _Source) -> Vector:
        from_outside = _inward_exchange(outward, diffusivity * face_factors)
        from_inside = (from_outside + outward)[:-1]
        right_side = carried * earlier + source.gain
        right_side[-1] += from_outside[-1] * in_room[-1]
        diagonal = carried + source.rate + from_outside + np.append(0, from_inside)
        *_factors, solution, _status = dgtsv(-from_inside, diagonal, -from_outside[:-1], right_side)
        return solution

    heat_diffusivity = air.VISCOSITY / air.PRANDTL + eddy_at_faces / _TURBULENT_PRANDTL
    temperature = transported(before.air.temperature, room.temperature, heat_diffusivity, heat_source)

    shear = np.diff(speed, prepend=speed[0], append=speed[-1]) * _RINGS / now.radius
    production = eddy * (shear[1:] ** 2 + shear[:-1] ** 2) / 2 * now.areas * step
    turnover = now.air.epsilon / now.air.k
    mass = air.DENSITY * now.areas * step
    k_source = _Source(mass * turnover, production)
    k = transported(before.air.k, room.k, air.VISCOSITY + eddy_at_faces / _SIGMA_K, k_source)
    epsilon_source = _Source(_C_2 * mass * turnover, _C_1 * production * turnover)
    epsilon_diffusivity = air.VISCOSITY + eddy_at_faces / _SIGMA_EPSILON
    epsilon = transported(before.air.epsilon, room.epsilon, epsilon_diffusivity, epsilon_source)
    return Air(speed, temperature, np.maximum(k, _LEAST_K * room.k), np.maximum(epsilon, _LEAST_EPSILON * room.epsilon))


def _inward_exchange(outward: Vector, conductance: Vector) -> Vector:
    """Return the mass that each ring takes in from its outer neighbour, which is `a` in the module's equation.

    `outward` is the mass that flows outward across the face between them. The scheme takes central differences, or
    upwind ones where the flow outruns diffusion.
    """
    return np.maximum(np.maximum(-outward, conductance - outward / 2), 0)


def _speeds(before: Station, now: Station, room_speed: float, conductance: Vector, source: _Source) -> Vector:
    """Solve for the speeds by Newton's method, since by Eq. 1 the flow across a face depends on all those inside it."""
    speed = now.air.speed
    carried = before.flows
    flow_per_speed = air.DENSITY * now.areas
    outward_by_speed = -np.tri(_RINGS) * flow_per_speed  # the derivatives, by face and ring
    for _ in range(_MOST_NEWTON_STEPS):
        outward = np.cumsum(carried - flow_per_speed * speed)
        from_outside = _inward_exchange(outward, conductance)
        from_inside = from_outside + outward
        drops = speed - np.append(speed[1:], room_speed)  # across each ring's outer face
        residual = carried * (speed - before.air.speed) + source.rate * speed - source.gain + from_outside * drops
        residual[1:] -= (from_inside * drops)[:-1]

        # The derivative of `from_outside` by `outward`: −1 if upwind inwards, 0 if outwards, and else −½.
        slope = np.where(from_inside == 0, -1, -0.5)
        slope[from_outside == 0] = 0
        diagonal = carried + source.rate + from_outside + np.append(0, from_inside[:-1])
        jacobian = (slope * drops)[:, None] * outward_by_speed + np.diag(diagonal)
        jacobian[1:] -= ((slope + 1) * drops)[:-1, None] * outward_by_speed[:-1]
        jacobian -= np.diag(from_outside[:-1], 1) + np.diag(from_inside[:-1], -1)

        change = np.linalg.solve(jacobian, residual)
        slowest = np.maximum(speed / 4, room_speed / 2)  # marching cannot follow air that flows back
        speed = np.maximum(speed - change, slowest)
        if np.abs(change).max() < _NEWTON_TOLERANCE * speed.max():
            break
    return speed
