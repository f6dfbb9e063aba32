"""Transient conduction in the roll (the paper's Eq. 7), on trilinear hexahedra, with BDF2 steps in time.

Integrals are taken at the elements' corners. That lumps the capacities, and keeps a quench front from rippling.
The mesh is one wedge of elements, repeated around the axis. Its matrix is therefore circulant in the angle, and a
Fourier transform splits it, exactly, into one small banded system for each wave number m:

    K_m = K within a plane + 2 cos(m Δθ) K between neighbouring planes.

Temperatures are indexed by angle, place along the side, and depth. All faces but the side are insulated.
"""

from typing import Any, NamedTuple

import numpy as np

from setpoint._numerics.arrays import Complex, Floats, Matrix, Vector
from setpoint._support.extras import import_optional
from setpoint.cooling.roll import Roll


class CrossSection(NamedTuple):
    """The nodes in one plane through the roll's axis, by place along the side and by depth."""

    radii: Matrix
    heights: Matrix  # along the axis, from the small end


class _Wedge(NamedTuple):
    """The matrices of one plane's nodes, for unit properties."""

    within: Any  # sparse: the stiffness among them
    between: Any  # sparse: the stiffness between them and those of the next plane
    volumes: Vector


class _Scheme(NamedTuple):
    """The solver for one kind of time step."""

    cholesky: Matrix  # the banded factor of every wave number's system, one after the other
    resistance: Matrix  # the fall of the side's temperature in one step, for a unit of flux


def cross_section(roll: Roll, bore: float, layers: int, skin: float) -> CrossSection:
    """Place nodes from the side down to the bore's radius.

    The layers thicken geometrically: `skin + depth` grows by the same factor in each.
    """
    wall_thickness = roll.radii[:, None] - bore
    depths = skin * (wall_thickness / skin + 1) ** np.linspace(0, 1, layers + 1) - skin
    heights = np.outer(np.linspace(0, roll.length, roll.n_along), np.ones(layers + 1))
    return CrossSection(roll.radii[:, None] - depths, heights)


class Conduction:
    """The roll's temperatures, which are taken forward one step at a time, by `trial` and then `accept`.

    Its state is the Fourier transform over the angle: an array of wave numbers by the nodes of one plane.

    Args:
        roll: The shape, and the grid on its side.
        nodes: The grid inside it.
        conductivity: The roll's thermal conductivity, in W/(m K).
        capacity: The heat capacity per volume.
        step: The length of a step, in seconds.
        start: The first temperatures, or one for all nodes.
    """

    def __init__(
        self, roll: Roll, nodes: CrossSection, conductivity: float, capacity: float, step: float, start: Floats
    ) -> None:
        self._roll = roll
        self._plane_shape = nodes.radii.shape
        _, n_deep = self._plane_shape
        self._on_side = slice(None, None, n_deep)  # which of a plane's nodes lie on the side
        wedge = _assemble_wedge(nodes, roll.angle_step)
        self._capacities = capacity * wedge.volumes
        self._storage_rates = self._capacities / step

        n_waves = roll.n_around // 2 + 1
        n_bands = n_deep + 2
        within = _lower_bands(wedge.within, n_bands)
        between = _lower_bands(wedge.between, n_bands)
        cosines = np.cos(roll.angle_step * np.arange(n_waves))
        stiffness = conductivity * np.hstack([within + 2 * cosine * between for cosine in cosines])
        storage = np.eye(n_bands, 1) * np.tile(self._storage_rates, n_waves)

        temperatures = np.broadcast_to(start, (roll.n_around, *self._plane_shape))
        self._now: Complex = np.fft.rfft(temperatures, axis=0).reshape(n_waves, -1)
        self._before: Complex | None = None
        # The first step has no earlier one to look back to, and so is of first order. The others are BDF2:
        # storage × (1.5 T next − 2 T now + 0.5 T before) + stiffness × T next = −(heat lost at the side).
        self._first_order = self._factorise(stiffness + storage)
        self._second_order = self._factorise(stiffness + 1.5 * storage)

    @property
    def resistance(self) -> Matrix:
        """The fall of the side's temperature in the next step, for a unit of flux."""
        return self._next_scheme.resistance

    @property
    def temperatures(self) -> Floats:
        """The temperature of every node."""
        return np.fft.irfft(self._now, self._roll.n_around, axis=0).reshape(-1, *self._plane_shape)

    @property
    def heat(self) -> float:
        """The heat in the roll, in J, counted from 0 K."""
        sums_around = self._now[0].real
        return float(sums_around @ self._capacities)

    def trial(self, flux: Matrix) -> Matrix:
        """Return the side's temperatures after a step in which it loses this heat flux, without taking the step."""
        history = self._now if self._before is None else 2 * self._now - self._before / 2
        self._tried = self._solve(self._next_scheme.cholesky, self._storage_rates * history, flux)
        return self._side_of(self._tried)

    def accept(self) -> None:
        """Take the step that was last tried."""
        self._before = self._now
        self._now = self._tried

    @property
    def _next_scheme(self) -> _Scheme:
        return self._first_order if self._before is None else self._second_order

    def _factorise(self, bands: Matrix) -> _Scheme:
        from scipy.linalg import cholesky_banded

        cholesky = cholesky_banded(bands, lower=True)
        response = self._solve(cholesky, 0 * self._now, np.ones(self._roll.areas.shape))
        return _Scheme(cholesky, -self._side_of(response))

    def _solve(self, cholesky: Matrix, load: Complex, flux: Matrix) -> Complex:
        """Return the state after a step. `load` is the stored heat's part of the right side, and is overwritten."""
        from scipy.linalg import cho_solve_banded

        load[:, self._on_side] -= np.fft.rfft(flux * self._roll.areas, axis=0)
        # The matrix is real, so the real and imaginary parts are two right sides.
        right_sides = np.array([load.real.ravel(), load.imag.ravel()]).T
        real, imaginary = cho_solve_banded((cholesky, True), right_sides, overwrite_b=True, check_finite=False).T
        return (real + 1j * imaginary).reshape(load.shape)

    def _side_of(self, state: Complex) -> Matrix:
        return np.fft.irfft(state[:, self._on_side], self._roll.n_around, axis=0)


def _assemble_wedge(nodes: CrossSection, angle_step: float) -> _Wedge:
    skfem = import_optional("skfem")
    from skfem.models import laplace, unit_load

    # A box whose coordinates are the nodes' indices is bent into the wedge between two planes.
    box = skfem.MeshHex.init_tensor(*(np.arange(size, dtype=float) for size in (2, *nodes.radii.shape)))
    plane, along, deep = box.p.round().astype(int)
    radii = nodes.radii[along, deep]
    angles = plane * angle_step
    points = np.array([radii * np.cos(angles), radii * np.sin(angles), nodes.heights[along, deep]])
    at_corners = skfem.ElementHex1.doflocs.T, np.full(8, 1 / 8)
    basis = skfem.Basis(skfem.MeshHex(points, box.t), skfem.ElementHex1(), quadrature=at_corners)
    first_plane, second_plane = np.lexsort((deep, along, plane)).reshape(2, -1)
    stiffness = laplace.assemble(basis)[first_plane]
    # In the whole roll a plane has a wedge on either side.
    return _Wedge(
        within=2 * stiffness[:, first_plane],
        between=stiffness[:, second_plane],
        volumes=2 * unit_load.assemble(basis)[first_plane],
    )


def _lower_bands(matrix: Any, n_bands: int) -> Matrix:
    """Return a sparse matrix's diagonal and those below it, as LAPACK stores them."""
    return np.array([np.pad(matrix.diagonal(-band), (0, band)) for band in range(n_bands)])
