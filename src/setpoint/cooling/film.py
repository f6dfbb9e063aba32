"""The liquid film: Eq. 12 in its steady state, which it reaches in a fraction of a second.

Each cell hands what flows through it, M, to the neighbours that its velocity u points at. With the wall's velocity w,

    M u = the momentum that flows and rains in + ρ δ A g − δ A ∇p − 3 μ A (u − w) / δ,

where p is the spray's pressure. Once the spray's momentum is spent, that is Eq. 11: u = ρ g δ² / 3μ.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Floats, Matrix, Vector
from setpoint.cooling.roll import Roll

_THINNEST, _THICKEST = 1e-7, 3e-3  # a dam spreads once it is about as high as the capillary length
_DRIP = 1e-6  # of each cell's flow, so that a pool has a way out
_RELAXATION, _BETWEEN_SOLVES = 0.7, 20


@dataclass(frozen=True)
class Film:
    """As it is with nothing evaporating. Evaporation thins it, and leaves its paths as they are."""

    thickness: Matrix
    velocity: Floats
    flow: Matrix  # kg/s through each cell
    routes: Any  # sparse: the share of each cell's outflow that enters each other
    solver: Any

    def carried(self, added: Matrix, taken: Matrix) -> Matrix:
        """Of anything that the liquid carries: what enters each cell, where some is added on entry and some taken."""
        return self.solver.solve(added.ravel() - self.routes @ taken.ravel()).reshape(added.shape)

    def drained(self, leaving: Matrix) -> float:
        """Off the roll, of what leaves each cell."""
        return float(leaving.sum() - (self.routes @ leaving.ravel()).sum())


def settle(
    roll: Roll,
    flux: Matrix,
    push: Floats,
    pressure: Matrix,
    down: Vector,
    turning: float,
    density: float,
    viscosity: float,
) -> Film:
    """`turning` is in radians a second."""
    area, wall, widths = roll.areas, 1j * turning * roll.radii, (roll.radii * roll.turn, np.diff(roll.edges))
    around = (np.roll(pressure, -1, 0) - np.roll(pressure, 1, 0)) / (2 * widths[0])
    force = (
        density * roll.split(down[:, None], roll.angles)[0][:, None]
        - np.gradient(pressure, roll.distances, axis=1)
        - 1j * around
    )
    flow: Matrix = flux * area
    velocity, thickness = push / np.maximum(flux, 1e-300), np.full(flux.shape, 1e-4)
    twist = np.exp(-1j * roll.turn * roll.taper)  # unrolled, the next row's directions are turned by this
    sweeps = 2 * (roll.around + roll.along) * (1 + bool(turning))
    fastest = np.abs(velocity).max() + np.abs(wall).max() + np.sqrt(4 * np.linalg.norm(down) * (roll.side + roll.large))
    for k in range(sweeps):
        relaxation = _RELAXATION / (1 + 0.2 * max(k - 0.7 * sweeps, 0))  # a dam never quite rests, so it is averaged
        shares, _ = _shares(velocity, *widths)
        if turning and k % _BETWEEN_SOLVES == _BETWEEN_SOLVES - 1:  # a sweep moves it one cell, and it goes round often
            flow = _routed(shares, flux * area)[0]
        sent, flow = shares * (flow * velocity), flux * area + _inflow(shares * flow, 1)
        momentum, friction = push * area + _inflow(sent, twist), 3 * viscosity * area / thickness
        balanced = (momentum + thickness * area * force + friction * wall) / (flow + friction)
        velocity += relaxation * (balanced * (fastest / np.maximum(np.abs(balanced), fastest)) - velocity)
        needed = flow / (density * _shares(velocity, *widths)[1])
        thickness = np.cbrt(thickness**2 * needed).clip(_THINNEST, _THICKEST)
    shares, sweep = _shares(velocity, *widths)
    flow, routes, solver = _routed(shares, flux * area)
    return Film((flow / (density * sweep)).clip(_THINNEST, _THICKEST), velocity, flow, routes, solver)


def _routed(shares: Floats, rain: Matrix) -> tuple[Matrix, Any, Any]:
    """The flow through each cell, the routes, and their solver."""
    from scipy import sparse
    from scipy.sparse.linalg import splu

    cells, used = np.arange(rain.size).reshape(rain.shape), shares > 0
    targets = np.array([cells + 1, cells - 1, np.roll(cells, -1, 0), np.roll(cells, 1, 0)])
    used[0, :, -1] = used[1, :, 0] = False
    routes = sparse.csc_array(
        (shares[used], (targets[used], np.broadcast_to(cells, used.shape)[used])), (rain.size,) * 2
    )
    solver = splu(sparse.eye_array(rain.size, format="csc") - routes)
    return solver.solve(rain.ravel()).reshape(rain.shape).clip(0), routes, solver


def _shares(velocity: Floats, across: Vector, along: Vector) -> tuple[Floats, Matrix]:
    """Of the outflow: up the side, down it, onward and back. And the area that is swept out in a second."""
    first, second = velocity.real * across, velocity.imag * along
    rates = np.maximum([first, -first, second, -second], 0)
    sweep = rates.sum(axis=0) + 1e-30
    return rates * ((1 - _DRIP) / sweep), sweep


def _inflow(sent: Floats, twist: complex) -> Floats:
    found = np.roll(sent[2], 1, 0) * twist + np.roll(sent[3], -1, 0) / twist
    found[:, 1:] += sent[0, :, :-1]
    found[:, :-1] += sent[1, :, 1:]
    return found
