"""Transient conduction in the roll, Eq. 7, on trilinear hexahedra, with second-order backward steps in time.

Integrals are taken at the elements' corners. That lumps the capacities, and keeps a quench front from rippling.
The mesh is one wedge of elements, repeated around the axis. Its matrix is therefore circulant in the angle, and a
Fourier transform splits it, exactly, into one small banded system for each wave number m:

    K_m = K within a plane + 2 cos(m Δθ) K between neighbouring planes.

Temperatures are indexed by angle, place along the side, and depth. All faces but the side are insulated.
"""

from typing import Any

import numpy as np

from setpoint._numerics.arrays import Complex, Floats, Matrix
from setpoint._support.extras import need
from setpoint.cooling.roll import Roll


def section(roll: Roll, bore: float, layers: int, skin: float) -> tuple[Matrix, Matrix]:
    """The nodes' radii and heights. The layers thicken evenly, as logarithms, from the scale of `skin`."""
    depths = skin * ((roll.radii[:, None] - bore) / skin + 1) ** np.linspace(0, 1, layers + 1) - skin
    return roll.radii[:, None] - depths, np.outer(np.linspace(0, roll.length, roll.along), np.ones(layers + 1))


def _wedge(radii: Matrix, heights: Matrix, turn: float) -> tuple[Any, Any, Floats]:
    """For unit properties: the stiffness within a plane, that between two, and each node's volume."""
    skfem = need("skfem")
    from skfem.models import laplace, unit_load

    box = skfem.MeshHex.init_tensor(*(np.arange(size, dtype=float) for size in (2, *radii.shape)))
    plane, j, k = box.p.round().astype(int)
    points = np.array([radii[j, k] * np.cos(plane * turn), radii[j, k] * np.sin(plane * turn), heights[j, k]])
    corners = skfem.ElementHex1.doflocs.T, np.full(8, 1 / 8)
    basis = skfem.Basis(skfem.MeshHex(points, box.t), skfem.ElementHex1(), quadrature=corners)
    first, second = np.lexsort((k, j, plane)).reshape(2, -1)
    stiffness = laplace.assemble(basis)[first]
    return 2 * stiffness[:, first], stiffness[:, second], 2 * unit_load.assemble(basis)[first]


class Conduction:
    """`trial` gives the side's temperatures after a step in which it loses a heat flux; `accept` keeps that step."""

    def __init__(
        self, roll: Roll, nodes: tuple[Matrix, Matrix], conductivity: float, capacity: float, step: float, start: Floats
    ) -> None:
        from scipy.linalg import cholesky_banded

        within, between, volumes = _wedge(*nodes, roll.turn)
        self.roll, self.shape, self.capacities = roll, nodes[0].shape, capacity * volumes
        self.rates, self.steps, width = self.capacities / step, 0, self.shape[1] + 2
        bands = [np.array([np.pad(part.diagonal(-d), (0, d)) for d in range(width)]) for part in (within, between)]
        waves = np.cos(roll.turn * np.arange(roll.around // 2 + 1))
        stiffness = conductivity * np.hstack([bands[0] + 2 * wave * bands[1] for wave in waves])
        storing = np.eye(width, 1) * np.tile(self.rates, len(waves))
        self.factors = [cholesky_banded(stiffness + weight * storing, lower=True) for weight in (1, 1.5)]
        self.now: Complex = np.fft.rfft(np.broadcast_to(start, (roll.around, *self.shape)), axis=0).reshape(
            len(waves), -1
        )
        self.before: Complex = self.now
        self.resistances = [-self._side(self._solve(f, 0 * self.now, np.ones(roll.areas.shape))) for f in self.factors]

    @property
    def resistance(self) -> Matrix:
        """The fall of the side's temperature in the next step, for a unit of flux."""
        return self.resistances[bool(self.steps)]

    def trial(self, flux: Matrix) -> Matrix:
        stored = self.rates * (2 * self.now - self.before / 2 if self.steps else self.now)
        self.tried = self._solve(self.factors[bool(self.steps)], stored, flux)
        return self._side(self.tried)

    def accept(self) -> None:
        self.before, self.now, self.steps = self.now, self.tried, self.steps + 1

    @property
    def temperatures(self) -> Floats:
        return np.fft.irfft(self.now, self.roll.around, axis=0).reshape(-1, *self.shape)

    @property
    def heat(self) -> float:
        return float(self.now[0].real @ self.capacities)

    def _solve(self, factor: Matrix, stored: Complex, flux: Matrix) -> Complex:
        from scipy.linalg import cho_solve_banded

        stored[:, :: self.shape[1]] -= np.fft.rfft(flux * self.roll.areas, axis=0)
        parts = cho_solve_banded(
            (factor, True), np.array([stored.real.ravel(), stored.imag.ravel()]).T, overwrite_b=True, check_finite=False
        )
        return (parts[:, 0] + 1j * parts[:, 1]).reshape(stored.shape)

    def _side(self, waves: Complex) -> Matrix:
        return np.fft.irfft(waves[:, :: self.shape[1]], self.roll.around, axis=0)
