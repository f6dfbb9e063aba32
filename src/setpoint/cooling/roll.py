"""The roll's shape and place, and the grid on its side.

In the mill's frame the tube runs along z, the way that the ring sprays, and x points from the tube to this roll. The
edge of the roll's small end that faces the ring is at x = `nose_radius`, z = 0. On the grid, a row is an angle about
the roll's axis, from the line that faces the ring, and a column is a distance along the side, from the small end. A
vector in the surface is a complex number: along the side, plus i times around.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Floats, Mask, Matrix, Vector
from setpoint.cooling.setup import GRAVITY, MM, Setup

_CELLS_AROUND = 128
"""The number of the grid's rows, at a resolution of 1."""

_CELLS_ALONG = 40
"""The number of intervals between the grid's columns, at a resolution of 1."""


class SideCoordinates(NamedTuple):
    """The positions of points in relation to the roll's side.

    Attributes:
        angles: The angle about the roll's axis, from the line that faces the ring.
        distances: The distance along the side, from the small end.
        heights: The distance above the side, which is negative inside the cone.
    """

    angles: Vector
    distances: Vector
    heights: Vector


class SurfaceComponents(NamedTuple):
    """Vectors, in their parts along the surface and into it."""

    along: Floats  # complex
    into: Vector


@dataclass(frozen=True)
class Roll:
    """A truncated cone, in metres.

    Attributes:
        small_radius: The radius at the small end.
        large_radius: The radius at the large end.
        length: The length along its axis.
        n_around: The number of the grid's rows.
        n_along: The number of the grid's columns.
        frame: Its own axes, as rows: towards the facing line, a quarter turn on, and along its axis.
        origin: The centre of the small end.
    """

    small_radius: float
    large_radius: float
    length: float
    n_around: int
    n_along: int
    frame: Matrix
    origin: Vector

    @classmethod
    def of(cls, setup: Setup) -> "Roll":
        """Place the setup's roll in the mill."""
        inclination, deflection = np.radians([setup.inclination, setup.deflection])
        outward = np.array([1, 0, 0])
        forward = np.array([0, np.sin(deflection), np.cos(deflection)])
        axis = np.sin(inclination) * outward + np.cos(inclination) * forward
        facing = np.cos(inclination) * outward - np.sin(inclination) * forward
        small_radius = setup.small_radius * MM
        nose = np.array([setup.nose_radius, 0, 0]) * MM
        return cls(
            small_radius=small_radius,
            large_radius=setup.large_radius * MM,
            length=setup.roll_length * MM,
            n_around=2 * round(_CELLS_AROUND * setup.resolution / 2),
            n_along=round(_CELLS_ALONG * setup.resolution) + 1,
            frame=np.array([facing, np.cross(axis, facing), axis]),
            origin=nose - small_radius * facing,
        )

    @property
    def side_length(self) -> float:
        """The distance along the side, from one end to the other."""
        return float(np.hypot(self.length, self.large_radius - self.small_radius))

    @property
    def taper(self) -> float:
        """The sine of the cone's half angle."""
        return (self.large_radius - self.small_radius) / self.side_length

    @property
    def angle_step(self) -> float:
        """The angle between rows."""
        return 2 * np.pi / self.n_around

    @cached_property
    def angles(self) -> Vector:
        """Each row's angle from the facing line."""
        return np.arange(self.n_around) * self.angle_step

    @cached_property
    def distances(self) -> Vector:
        """Each column's distance along the side."""
        return np.linspace(0, self.side_length, self.n_along)

    @cached_property
    def radii(self) -> Vector:
        """The roll's radius at each column."""
        return self.small_radius + self.taper * self.distances

    @cached_property
    def edges(self) -> Vector:
        """The distances along the side at which the nodes' cells begin and end."""
        return np.concatenate([[0], (self.distances[1:] + self.distances[:-1]) / 2, [self.side_length]])

    @cached_property
    def areas(self) -> Matrix:
        """The area of each node's cell."""
        mean_radii = self.small_radius + self.taper * (self.edges[1:] + self.edges[:-1]) / 2
        return np.tile(mean_radii * self.angle_step * np.diff(self.edges), (self.n_around, 1))

    def points(self, radii: Floats, heights: Floats) -> Floats:
        """Return a cross-section's nodes at every angle, in the mill's frame. The last axis is x, y, z."""
        other_axes = [1] * radii.ndim
        angles = self.angles.reshape(-1, *other_axes)
        in_own_frame = np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), heights)
        return self.origin + np.stack(in_own_frame, axis=-1) @ self.frame

    def locate(self, points: Matrix) -> SideCoordinates:
        """Return where points of the mill's frame, which are given in columns, lie in relation to the side."""
        x, y, z = self.frame @ (points - self.origin[:, None])
        beyond_small_end = np.sqrt(x * x + y * y) - self.small_radius
        cosine = self.length / self.side_length
        return SideCoordinates(
            angles=np.arctan2(y, x),
            distances=beyond_small_end * self.taper + z * cosine,
            heights=beyond_small_end * cosine - z * self.taper,
        )

    def split(self, vectors: Matrix, angles: Vector) -> SurfaceComponents:
        """Split vectors into their parts along the surface and into it, where the side is at these angles.

        The vectors are in the mill's frame, one in each column.
        """
        x, y, z = self.frame @ vectors
        across_axis = (x + 1j * y) * np.exp(-1j * angles)
        radial = across_axis.real
        tangential = across_axis.imag
        cosine = self.length / self.side_length
        return SurfaceComponents(
            along=radial * self.taper + z * cosine + 1j * tangential, into=z * self.taper - radial * cosine
        )

    def deposit(self, angles: Vector, distances: Vector, amounts: Matrix) -> Floats:
        """Share what lands at each place among the four nearest nodes.

        Args:
            angles: The angle of each place.
            distances: The distance of each place along the side.
            amounts: A row for each quantity, and a column for each place.

        Returns:
            Each quantity per area, by row and column of the grid.
        """
        rows = angles / self.angle_step % self.n_around
        # Stopping just short of the last column leaves every place a node on either side.
        columns = (distances / self.side_length * (self.n_along - 1)).clip(0, self.n_along - 1.000001)
        n_nodes = self.n_around * self.n_along
        totals = np.zeros((len(amounts), n_nodes))
        for row_offset, column_offset in product((0, 1), repeat=2):
            node_rows = (rows.astype(np.intp) + row_offset) % self.n_around
            nodes = node_rows * self.n_along + columns.astype(np.intp) + column_offset
            shares = (1 - np.abs(rows % 1 - row_offset)) * (1 - np.abs(columns % 1 - column_offset))
            totals += [np.bincount(nodes, shares * amount, n_nodes) for amount in amounts]
        return totals.reshape(-1, self.n_around, self.n_along) / self.areas

    def is_on_side(self, distances: Vector) -> Mask:
        """Return which distances along the cone lie between the roll's ends."""
        return (distances >= 0) & (distances <= self.side_length)

    def patch(self, start: float, end: float, arc: float) -> Matrix:
        """Return each node's area within a patch between two distances, that spans an arc around the facing line."""
        share_along = np.diff(self.edges.clip(start, end)) / np.diff(self.edges)
        if arc < 2 * np.pi:
            from_facing_line = np.minimum(self.angles, 2 * np.pi - self.angles)
            share_around = ((arc / 2 - from_facing_line) / self.angle_step + 0.5).clip(0, 1)
        else:
            share_around = np.ones(self.n_around)
        return self.areas * np.outer(share_around, share_along)


def gravity(setup: Setup) -> Vector:
    """Return gravity in the mill's frame. At a `roll_position` of 0 the roll is above the tube."""
    position = np.radians(setup.roll_position)
    return GRAVITY * np.array([-np.cos(position), np.sin(position), 0])
