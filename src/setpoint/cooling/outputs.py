"""What a simulation gives: figures for the study area, the cooling zones, and the field as a file."""

import tempfile
from pathlib import Path

import numpy as np

from setpoint._numerics.arrays import Indices, Vector
from setpoint._support.extras import need
from setpoint.cooling.coupled import Cooled
from setpoint.cooling.setup import GRAVITY, MM, Setup
from setpoint.spec.formulas.heat import heat_transfer_coefficient

OUTPUTS = {
    "mean_temperature": "K",
    "heat_transfer_coefficient": "W/(m2 K)",
    "heat_flux": "MW/m2",
    "uniformity": "",
    "temperature_sd": "K",
    "max_temperature": "K",
    "jet_speed": "m/s",
    "flow": "L/min",
}
ZONES = ("dry", "vapour film", "liquid dam", "transverse flow", "jet impact")

_STRUCK = 1.0  # kg/(m² s) of spray


def coefficient(setup: Setup, temperature: float) -> float:
    """Eq. 13."""
    solid = setup.roll_density, setup.roll_specific_heat, setup.study_depth * MM
    values = temperature, setup.initial_temperature, setup.coolant_temperature, setup.duration, *solid
    return float(heat_transfer_coefficient(*np.array(values)))


def figures(cooled: Cooled) -> dict[str, float]:
    """Uniformity is 1 less the standard deviation of the fall in temperature over its mean; 0 if nothing falls."""
    setup, side, patch = cooled.setup, cooled.temperatures[..., 0], cooled.patch
    mean = float(np.average(side, weights=patch))
    sd, fall = float(np.sqrt(np.average((side - mean) ** 2, weights=patch))), setup.initial_temperature - mean
    values = (
        mean,
        coefficient(setup, mean),
        np.average(cooled.flux, weights=patch) / 1e6,
        max(1 - sd / fall, 0) if fall > 1e-3 else 0,
        sd,
        side[patch > 0].max(),
        cooled.ring.jet_speed,
        cooled.ring.flow * 6e4,
    )
    return {name: float(f"{value:.6g}") for name, value in zip(OUTPUTS, values, strict=True)}


def histogram(cooled: Cooled, bins: int = 20) -> tuple[Vector, Vector]:
    """The shares of the study area, and the temperatures between which they lie."""
    inside = cooled.patch > 0
    side = cooled.temperatures[..., 0][inside]
    ends = np.floor(side.min()), np.floor(side.max()) + 1
    return np.histogram(side, bins, ends, weights=cooled.patch[inside] / cooled.patch.sum())


def zones(cooled: Cooled) -> Indices:
    """Each node's place in `ZONES`, at the end. A dam is film that is thicker than 1 mm, or slower than its waves."""
    wall = cooled.wall
    dam = (wall.thickness > MM) | (wall.slip**2 < GRAVITY * wall.thickness)
    return np.select([~wall.damp, wall.wet < 0.5, cooled.spray.flux > _STRUCK, dam], [0, 1, 4, 2], 3)


def vtk_bytes(cooled: Cooled) -> bytes:
    """An unstructured grid in metres, in the mill's frame. The coolant's fields are zero below the surface.

    `study_area` is each node's part of it, in m², and so the weight for a mean.
    """
    shape = cooled.temperatures.shape
    nodes = np.arange(np.prod(shape)).reshape(shape)
    face = [nodes[:, :-1, :-1], nodes[:, :-1, 1:], nodes[:, 1:, 1:], nodes[:, 1:, :-1]]
    cells = np.stack([*face, *(np.roll(corner, -1, 0) for corner in face)], axis=-1).reshape(-1, 8)
    surface = {"film_thickness": cooled.wall.thickness, "spray_flux": cooled.spray.flux, "heat_flux": cooled.flux}
    surface |= {"zone": zones(cooled).astype(float), "study_area": cooled.patch}
    fields = {"temperature": cooled.temperatures} | {
        name: v[..., None] * np.eye(1, shape[2]) for name, v in surface.items()
    }
    points = cooled.roll.points(*cooled.nodes).reshape(-1, 3).astype(np.float32)
    mesh = need("meshio").Mesh(
        points, [("hexahedron", cells)], {n: v.ravel().astype(np.float32) for n, v in fields.items()}
    )
    with tempfile.TemporaryDirectory() as folder:
        mesh.write(path := Path(folder, "roll.vtu"))
        return path.read_bytes()
