"""The roll's shape and place, and the grid on its side.

In the mill's frame the tube runs along z, the way that the ring sprays, and x points from the tube to this roll. The
edge of the roll's small end that faces the ring is at x = `nose_radius`, z = 0. On the grid, a row is an angle about
the roll's axis, from the line that faces the ring, and a column is a distance along the side, from the small end. A
vector in the surface is a complex number: along the side, plus i times around.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from setpoint._numerics.arrays import Floats, Mask, Matrix, Vector
from setpoint.cooling.setup import GRAVITY, MM, Setup

_AROUND, _ALONG = 128, 40


@dataclass(frozen=True)
class Roll:
    small: float  # radius
    large: float
    length: float
    around: int  # nodes
    along: int
    frame: Matrix  # rows: towards the facing line, a quarter turn on, and along the axis
    origin: Vector  # the centre of the small end

    @classmethod
    def of(cls, setup: Setup) -> "Roll":
        tilt, skew = np.radians([setup.inclination, setup.deflection])
        forward = np.array([0, np.sin(skew), np.cos(skew)])
        axis, facing = (
            a * np.array([1, 0, 0]) + b * forward
            for a, b in ((np.sin(tilt), np.cos(tilt)), (np.cos(tilt), -np.sin(tilt)))
        )
        small, origin = setup.small_radius * MM, np.array([setup.nose_radius, 0, 0]) * MM
        sizes = 2 * round(_AROUND * setup.resolution / 2), round(_ALONG * setup.resolution) + 1
        frame = np.array([facing, np.cross(axis, facing), axis])
        return cls(small, setup.large_radius * MM, setup.roll_length * MM, *sizes, frame, origin - small * facing)

    @property
    def side(self) -> float:
        return float(np.hypot(self.length, self.large - self.small))

    @property
    def taper(self) -> float:
        """The sine of the cone's half angle."""
        return (self.large - self.small) / self.side

    @property
    def turn(self) -> float:
        return 2 * np.pi / self.around

    @cached_property
    def angles(self) -> Vector:
        return np.arange(self.around) * self.turn

    @cached_property
    def distances(self) -> Vector:
        return np.linspace(0, self.side, self.along)

    @cached_property
    def radii(self) -> Vector:
        return self.small + self.taper * self.distances

    @cached_property
    def edges(self) -> Vector:
        """Of each node's cell, along the side."""
        return np.concatenate([[0], (self.distances[1:] + self.distances[:-1]) / 2, [self.side]])

    @cached_property
    def areas(self) -> Matrix:
        middles = self.small + self.taper * (self.edges[1:] + self.edges[:-1]) / 2
        return np.tile(middles * self.turn * np.diff(self.edges), (self.around, 1))

    def points(self, radii: Floats, heights: Floats) -> Floats:
        """In the mill's frame, at every angle."""
        angles = self.angles.reshape(-1, *[1] * radii.ndim)
        own = np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), heights)
        return self.origin + np.stack(own, axis=-1) @ self.frame

    def locate(self, points: Matrix) -> tuple[Vector, Vector, Vector]:
        """Of points in columns: the angle, the distance along the side, and the height above the side."""
        x, y, z = self.frame @ (points - self.origin[:, None])
        out, cosine = np.sqrt(x * x + y * y) - self.small, self.length / self.side
        return np.arctan2(y, x), out * self.taper + z * cosine, out * cosine - z * self.taper

    def split(self, vectors: Matrix, angles: Vector) -> tuple[Floats, Vector]:
        """Of vectors in columns: the part in the surface, and the part into it."""
        x, y, z = self.frame @ vectors
        flat, cosine = (x + 1j * y) * np.exp(-1j * angles), self.length / self.side
        return flat.real * self.taper + z * cosine + 1j * flat.imag, z * self.taper - flat.real * cosine

    def deposit(self, angles: Vector, distances: Vector, amounts: Matrix) -> Floats:
        """Each row of amounts per area, shared among the four nearest nodes."""
        i, j = (
            angles / self.turn % self.around,
            (distances / self.side * (self.along - 1)).clip(0, self.along - 1.000001),
        )
        found = np.zeros((len(amounts), self.around * self.along))
        for a, b in ((0, 0), (0, 1), (1, 0), (1, 1)):
            nodes = (i.astype(np.intp) + a) % self.around * self.along + j.astype(np.intp) + b
            shares = (1 - np.abs(i % 1 - a)) * (1 - np.abs(j % 1 - b))
            found += [np.bincount(nodes, shares * row, found.shape[1]) for row in amounts]
        return found.reshape(-1, self.around, self.along) / self.areas

    def beside(self, distances: Vector) -> Mask:
        return (distances >= 0) & (distances <= self.side)

    def patch(self, start: float, end: float, arc: float) -> Matrix:
        """The area that each node has in a patch around the facing line."""
        along = np.diff(self.edges.clip(start, end)) / np.diff(self.edges)
        apart = np.minimum(self.angles, 2 * np.pi - self.angles)
        around = ((arc / 2 - apart) / self.turn + 0.5).clip(0, 1) if arc < 2 * np.pi else np.ones(self.around)
        return self.areas * np.outer(around, along)


def gravity(setup: Setup) -> Vector:
    """At `roll_position` 0 the roll is above the tube."""
    position = np.radians(setup.roll_position)
    return GRAVITY * np.array([-np.cos(position), np.sin(position), 0])
