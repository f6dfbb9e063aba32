"""The figures of one simulation of spray cooling."""

from typing import Any

import numpy as np

from setpoint._numerics.arrays import Matrix
from setpoint.cooling.coupled import Fields
from setpoint.cooling.outputs import ZONES, histogram, zones
from setpoint.cooling.setup import MM
from setpoint.reporting.document import Plot
from setpoint.reporting.plotting import BLUE, INK, Figure, axis, figure, line, numbers

_ZONE_COLOURS = ("#e9ecef", "#d9541e", "#c99a12", "#7fb2e0", BLUE)
"""The colour of each of `ZONES`."""

_HEIGHT = 280
"""The height of each figure, in pixels."""


def cooling_plots(fields: Fields) -> list[Plot]:
    """Return maps of the roll's side, and then the study area's temperatures. Each caption is a title."""
    temperature = _map(fields, fields.surface_temperatures, colorscale="Portland")
    spray = _map(fields, fields.spray.flux, colorscale="Blues", reversescale=True)
    film = _map(fields, fields.wall.thickness / MM, colorscale="Blues", reversescale=True, zmin=0, zmax=1.5)
    flux = _map(fields, fields.flux / 1e6, colorscale="YlOrRd", reversescale=True)
    return [
        Plot("surface temperature", temperature, "Surface temperature at the end [K]"),
        Plot("cooling zones", _zone_map(fields), "Cooling zones"),
        Plot("spray", spray, "Spray [kg/(m² s)]"),
        Plot("film thickness", film, "Film thickness [mm]"),
        Plot("heat flux", flux, "Mean heat flux [MW/m²]"),
        Plot("temperature histogram", _histogram(fields), "The study area's temperatures"),
        Plot("temperature over time", _over_time(fields), "Its mean over time"),
        Plot("temperature over depth", _over_depth(fields), "Below its middle, at the end"),
    ]


def _map(fields: Fields, values: Matrix, colorbar: Figure | None = None, **style: Any) -> Figure:
    """Draw the side, cut open at the back, with a box around the study area."""
    setup = fields.setup
    roll = fields.roll
    facing_line_in_middle = np.roll(values, roll.n_around // 2, 0)
    heatmap = {
        "type": "heatmap",
        "x": numbers(np.degrees(roll.angles) - 180),
        "y": numbers(roll.distances / MM),
        "z": numbers(facing_line_in_middle.T.round(3)),
        "hoverinfo": "x+y+z",
        **style,
        "colorbar": {"thickness": 12, **(colorbar or {})},
    }
    box = {
        "type": "rect",
        "x0": -setup.study_arc / 2,
        "x1": setup.study_arc / 2,
        "y0": setup.study_start,
        "y1": setup.study_end,
        "line": {"color": INK, "width": 1.5},
    }
    around = axis("angle from facing the ring [°]", dtick=60)
    along = axis("from the small end [mm]")
    return figure([heatmap], around, along, _HEIGHT, shapes=[box])


def _zone_map(fields: Fields) -> Figure:
    n_zones = len(ZONES)
    steps = []
    for place, colour in enumerate(_ZONE_COLOURS):
        steps += [[place / n_zones, colour], [(place + 1) / n_zones, colour]]
    labels = {"tickvals": list(range(n_zones)), "ticktext": list(ZONES)}
    return _map(fields, zones(fields).astype(float), labels, colorscale=steps, zmin=-0.5, zmax=n_zones - 0.5)


def _histogram(fields: Fields) -> Figure:
    shares, edges = histogram(fields)
    bars = {"type": "bar", "x": numbers((edges[1:] + edges[:-1]) / 2), "y": numbers(shares), "marker": {"color": BLUE}}
    return figure([bars], axis("temperature [K]"), axis("share of the area", tickformat=".0%"), _HEIGHT)


def _over_time(fields: Fields) -> Figure:
    times = np.linspace(0, fields.setup.duration, len(fields.history))
    curve = line(numbers(times), numbers(fields.history), "", BLUE)
    return figure([curve], axis("time [s]"), axis("temperature [K]"), _HEIGHT)


def _over_depth(fields: Fields) -> Figure:
    """Draw the temperatures below the middle of the study area, which is on the facing line."""
    areas_on_facing_line = fields.patch[0]
    middle = int(areas_on_facing_line.cumsum().searchsorted(areas_on_facing_line.sum() / 2))
    radii = fields.nodes.radii[middle]
    depths = (radii[0] - radii) * fields.roll.length / fields.roll.side_length / MM  # square to the side
    curve = line(numbers(depths), numbers(fields.temperatures[0, middle]), "", BLUE)
    return figure([curve], axis("depth [mm]"), axis("temperature [K]"), _HEIGHT)
