"""The liquid film on the roll: the paper's Eq. 12 in its steady state, which it reaches in a fraction of a second.

Each cell hands what flows through it, M, to the neighbours that its velocity u points at. With the wall's velocity w,

    M u = the momentum that flows in or is sprayed in + ρ δ A g − δ A ∇p − 3 μ A (u − w) / δ,

where δ is the film's thickness, A the cell's area, ρ and μ the liquid's density and viscosity, and p the spray's
pressure. Once the spray's momentum is spent, that is Eq. 11: u = ρ g δ² / 3μ.

Arrays are of angles by places along the side. A velocity is a complex number: along the side, plus i times around.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from setpoint._numerics.arrays import Floats, Matrix, Vector
from setpoint.cooling.roll import Roll
from setpoint.cooling.setup import TINY

THINNEST = 1e-7
"""The least thickness of the film, in m."""

_THICKEST = 3e-3
"""The greatest thickness of the film, in m. Pooled liquid spreads once it is as high as the capillary length."""

_FIRST_GUESS = 1e-4
"""The thickness from which the sweeps start, in m."""

_DRIP = 1e-6
"""The share of each cell's flow that drips off, so that a pool has a way out."""

_LEAST_SWEPT_AREA = 1e-30
"""Added to each cell's swept area, in m²/s, so that liquid at rest causes no division by zero."""

_RELAXATION = 0.7
"""The share of its correction that a sweep applies to the velocity."""

_UNDAMPED_SHARE = 0.7
"""The share of the sweeps that use the full relaxation."""

_DAMPING_GROWTH = 0.2
"""After the undamped sweeps, the divisor of the relaxation grows by this much with each sweep."""

_SWEEPS_BETWEEN_SOLVES = 20
"""On a turning roll, the flows of all cells are solved for directly after this many sweeps."""

_UP, _DOWN, _ONWARD, _BACK = range(4)
"""A cell's neighbours, as the first index of an array: up the side, down it, and in the next and the previous row."""


class _Outflow(NamedTuple):
    """Where the liquid goes that leaves each cell.

    Attributes:
        shares: The share of the outflow that each of the four neighbours gets.
        swept_area: The area of film that leaves the cell in a second.
    """

    shares: Floats
    swept_area: Matrix


class _Routes:
    """The paths of the liquid between cells, as a sparse matrix S, and a factorisation of I − S to solve for flows."""

    def __init__(self, shares: Any) -> None:
        from scipy import sparse
        from scipy.sparse.linalg import splu

        self.shares = shares  # sparse: the share of each cell's outflow that enters each other
        self.solver = splu(sparse.eye_array(shares.shape[0], format="csc") - shares)

    def __reduce__(self) -> tuple[type, tuple[Any]]:
        """Let a result be pickled. The solver cannot be, so it is made again."""
        return _Routes, (self.shares,)


@dataclass(frozen=True)
class Film:
    """The film as it is with nothing evaporating. Evaporation thins it, and leaves its paths as they are.

    Attributes:
        thickness: The thickness in each cell, in m.
        velocity: The liquid's velocity in each cell, as a complex number.
        flow: The mass that passes through each cell, in kg/s.
        routes: The paths of the liquid between cells.
    """

    thickness: Matrix
    velocity: Floats
    flow: Matrix
    routes: _Routes

    def carried(self, added: Matrix, taken: Matrix) -> Matrix:
        """Return how much of anything that the liquid carries, such as heat, enters each cell.

        Args:
            added: What is added on entry to each cell.
            taken: What is taken within each cell, and so is not handed on.
        """
        return self.routes.solver.solve(added.ravel() - self.routes.shares @ taken.ravel()).reshape(added.shape)

    def drained(self, leaving: Matrix) -> float:
        """Return how much runs off the roll, of what leaves each cell."""
        return float(leaving.sum() - (self.routes.shares @ leaving.ravel()).sum())


def steady_film(
    roll: Roll,
    flux: Matrix,
    push: Floats,
    pressure: Matrix,
    *,
    gravity: Vector,
    angular_speed: float,
    density: float,
    viscosity: float,
) -> Film:
    """Sweep over the cells until their flows, velocities and thicknesses agree.

    Args:
        roll: The shape, and the grid on its side.
        flux: The spray's mass flux.
        push: The spray's momentum along the surface, per area and second.
        pressure: The spray's pressure.
        gravity: The acceleration of gravity, as a vector in the mill's frame.
        angular_speed: The speed at which the roll turns, in radians a second.
        density: The liquid's density.
        viscosity: The liquid's dynamic viscosity.
    """
    area = roll.areas
    spray_flow = flux * area
    wall_velocity = 1j * angular_speed * roll.radii
    widths = roll.radii * roll.angle_step
    lengths = np.diff(roll.edges)
    force = _force_per_volume(roll, pressure, gravity, density)
    # When the cone is unrolled, each row's directions are turned against the last row's by this rotation.
    twist = np.exp(-1j * roll.angle_step * roll.taper)

    flow: Matrix = spray_flow
    velocity = push / np.maximum(flux, TINY)
    thickness = np.full(flux.shape, _FIRST_GUESS)
    # No liquid can be faster than the spray, the wall and a free fall past the roll together.
    falling_speed = np.sqrt(4 * np.linalg.norm(gravity) * (roll.side_length + roll.large_radius))
    top_speed = np.abs(velocity).max() + np.abs(wall_velocity).max() + falling_speed
    n_sweeps = 2 * (roll.n_around + roll.n_along)
    if angular_speed:
        n_sweeps *= 2
    for sweep in range(n_sweeps):
        shares = _outflow(velocity, widths, lengths).shares
        if angular_speed and (sweep + 1) % _SWEEPS_BETWEEN_SOLVES == 0:
            # A sweep moves the liquid by one cell, and on a turning roll it goes round many times.
            flow = _steady_flow(_routes(shares), spray_flow)
        momentum = push * area + _inflow(shares * (flow * velocity), twist)
        flow = spray_flow + _inflow(shares * flow, twist=1)

        friction = 3 * viscosity * area / thickness
        balanced = (momentum + thickness * area * force + friction * wall_velocity) / (flow + friction)
        limited = balanced * (top_speed / np.maximum(np.abs(balanced), top_speed))
        # Pooled liquid never quite rests, so the last sweeps take ever smaller steps, which averages its motion.
        relaxation = _RELAXATION / (1 + _DAMPING_GROWTH * max(sweep - _UNDAMPED_SHARE * n_sweeps, 0))
        velocity += relaxation * (limited - velocity)

        needed = flow / (density * _outflow(velocity, widths, lengths).swept_area)
        # Under friction the flow goes as the cube of the thickness.
        thickness = np.cbrt(thickness**2 * needed).clip(THINNEST, _THICKEST)

    outflow = _outflow(velocity, widths, lengths)
    routes = _routes(outflow.shares)
    flow = _steady_flow(routes, spray_flow)
    thickness = (flow / (density * outflow.swept_area)).clip(THINNEST, _THICKEST)
    return Film(thickness, velocity, flow, routes)


def _force_per_volume(roll: Roll, pressure: Matrix, gravity: Vector, density: float) -> Floats:
    """Return ρ g − ∇p, in the surface."""
    weight = density * roll.split(gravity[:, None], roll.angles).along[:, None]
    gradient_along = np.gradient(pressure, roll.distances, axis=1)
    gradient_around = (np.roll(pressure, -1, 0) - np.roll(pressure, 1, 0)) / (2 * (roll.radii * roll.angle_step))
    return weight - gradient_along - 1j * gradient_around


def _outflow(velocity: Floats, widths: Vector, lengths: Vector) -> _Outflow:
    """Share out what leaves cells of these widths around the roll, and these lengths along its side."""
    upward = velocity.real * widths
    onward = velocity.imag * lengths
    rates = np.maximum([upward, -upward, onward, -onward], 0)
    swept_area = rates.sum(axis=0) + _LEAST_SWEPT_AREA
    return _Outflow(rates * ((1 - _DRIP) / swept_area), swept_area)


def _inflow(sent: Floats, twist: complex) -> Floats:
    """Return what each cell receives, given what each sends to its four neighbours.

    `twist` turns a vector that passes to the next row. It is 1 for a scalar, such as mass.
    """
    received = np.roll(sent[_ONWARD], 1, 0) * twist + np.roll(sent[_BACK], -1, 0) / twist
    received[:, 1:] += sent[_UP, :, :-1]
    received[:, :-1] += sent[_DOWN, :, 1:]
    return received


def _routes(shares: Floats) -> _Routes:
    from scipy import sparse

    n_cells = shares[_UP].size
    cells = np.arange(n_cells).reshape(shares[_UP].shape)
    receivers = np.array([cells + 1, cells - 1, np.roll(cells, -1, 0), np.roll(cells, 1, 0)])
    senders = np.broadcast_to(cells, shares.shape)
    is_route = shares > 0
    # What passes either end of the side leaves the roll.
    is_route[_UP, :, -1] = False
    is_route[_DOWN, :, 0] = False
    matrix = sparse.csc_array((shares[is_route], (receivers[is_route], senders[is_route])), (n_cells, n_cells))
    return _Routes(matrix)


def _steady_flow(routes: _Routes, spray_flow: Matrix) -> Matrix:
    return routes.solver.solve(spray_flow.ravel()).reshape(spray_flow.shape).clip(0)
