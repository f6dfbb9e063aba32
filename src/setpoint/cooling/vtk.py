"""The roll's fields as a VTK file, for ParaView."""

import tempfile
from pathlib import Path

import numpy as np

from setpoint._numerics.arrays import Indices
from setpoint._support.extras import import_optional
from setpoint.cooling.coupled import Fields
from setpoint.cooling.outputs import zones


def vtk_bytes(fields: Fields) -> bytes:
    """Return a `.vtu` file: an unstructured grid in metres, in the mill's frame.

    The coolant's fields are zero below the surface. `study_area` is each node's part of that area, in m², and so is the
    weight for a mean.
    """
    on_surface = {
        "film_thickness": fields.wall.thickness,
        "spray_flux": fields.spray.flux,
        "heat_flux": fields.flux,
        "zone": zones(fields).astype(float),
        "study_area": fields.patch,
    }
    *_, n_deep = fields.temperatures.shape
    only_first_layer = np.eye(1, n_deep)
    at_nodes = {"temperature": fields.temperatures}
    for name, values in on_surface.items():
        at_nodes[name] = values[..., None] * only_first_layer
    points = fields.roll.points(fields.nodes.radii, fields.nodes.heights)
    mesh = import_optional("meshio").Mesh(
        points.reshape(-1, 3).astype(np.float32),
        [("hexahedron", _hexahedra(fields.temperatures.shape))],
        {name: values.ravel().astype(np.float32) for name, values in at_nodes.items()},
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "roll.vtu")
        mesh.write(path)
        return path.read_bytes()


def _hexahedra(shape: tuple[int, ...]) -> Indices:
    """Return each element's eight nodes: a face in one plane through the axis, and the same face in the next."""
    nodes = np.arange(np.prod(shape)).reshape(shape)
    face = [nodes[:, :-1, :-1], nodes[:, :-1, 1:], nodes[:, 1:, 1:], nodes[:, 1:, :-1]]
    next_face = [np.roll(corner, -1, 0) for corner in face]
    return np.stack([*face, *next_face], axis=-1).reshape(-1, 8)
