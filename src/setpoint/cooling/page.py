"""One simulation of spray cooling, as text, as a record and as a page."""

from dataclasses import asdict
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Matrix
from setpoint._support.names import percent, plain, rounded
from setpoint.cooling.coupled import Cooled
from setpoint.cooling.outputs import OUTPUTS, ZONES, figures, histogram, zones
from setpoint.cooling.setup import INPUTS, MM, Setup
from setpoint.reporting.document import Grid
from setpoint.reporting.plotting import BLUE, INK, Figure, axis, figure, line, numbers
from setpoint.reporting.rendering import plotly_script, render
from setpoint.reporting.text import aligned, blocks, wrapped

_CAUTION = (
    "This is a simulation. Inputs marked as assumed are not the paper's or yours, and its two constants were fitted "
    "to four measurements of one ring. It misses a fifth by 52 K, so calibrate it before you rely on it."
)
_ZONE_COLOURS = ("#e9ecef", "#d9541e", "#c99a12", "#7fb2e0", BLUE)


def inputs_grid(setup: Setup | None = None) -> Grid:
    values = asdict(setup or Setup())
    return [["Input", "Value", "Unit", "From"]] + [
        [name, plain(values[name]), stated.unit, stated.origin if values[name] == stated.default else "you"]
        for name, stated in INPUTS.items()
    ]


def cooling_inputs_text() -> str:
    return aligned(inputs_grid())


def _headline(cooled: Cooled) -> str:
    setup = cooled.setup
    first, last = cooled.history[[0, -1]]
    return f"In {plain(setup.duration)} s the study area cools from {first:.0f} K to {last:.0f} K."


def _outputs_grid(cooled: Cooled) -> Grid:
    return [["Output", "Value", "Unit"]] + [
        [name, rounded(value), OUTPUTS[name]] for name, value in figures(cooled).items()
    ]


def _zone_shares(cooled: Cooled) -> dict[str, float]:
    shares = np.bincount(zones(cooled).ravel(), cooled.patch.ravel(), len(ZONES)) / cooled.patch.sum()
    return dict(zip(ZONES, shares.tolist(), strict=True))


def _balances(cooled: Cooled) -> dict[str, float]:
    """What leaves the roll over what it got or gave."""
    landed = cooled.wall.rain.sum() * cooled.setup.duration
    mass = (cooled.evaporated + cooled.drained) / landed if landed else 1
    return {"mass": float(mass), "energy": cooled.heat_taken / cooled.heat_lost if cooled.heat_lost > 1 else 1.0}


def _remarks(cooled: Cooled) -> list[str]:
    shares = ", ".join(f"{name} {percent(share)}" for name, share in reversed(_zone_shares(cooled).items()) if share)
    landed, closing = cooled.wall.rain.sum(), max(abs(ratio - 1) for ratio in _balances(cooled).values())
    return [
        f"The study area at the end: {shares}.",
        f"Of the ring's flow, {percent(landed / (landed + cooled.spray.missed))} lands on this roll, in droplets of "
        f"{cooled.ring.droplet_size / MM:.2f} mm. Mass and energy balance within {closing:.1%}.",
        _CAUTION,
    ]


def cooling_text(cooled: Cooled) -> str:
    return blocks(
        [_headline(cooled)], [aligned(_outputs_grid(cooled)[1:])], [wrapped(r, "- ") for r in _remarks(cooled)]
    )


def cooling_record(cooled: Cooled) -> dict[str, Any]:
    shares, edges = histogram(cooled)
    return figures(cooled) | {
        "histogram": {"shares": shares.tolist(), "edges": edges.tolist()},
        "history": cooled.history.tolist(),
        "zones": _zone_shares(cooled),
        "balances": _balances(cooled),
        "inputs": asdict(cooled.setup),
    }


def _map(cooled: Cooled, values: Matrix, **style: Any) -> Figure:
    """The side, cut open at the back. The box is the study area."""
    setup, roll = cooled.setup, cooled.roll
    x, z = np.degrees(roll.angles) - 180, np.roll(values, roll.around // 2, 0).T
    trace = {
        "type": "heatmap",
        "x": numbers(x),
        "y": numbers(roll.distances / MM),
        "z": numbers(z.round(3)),
        "hoverinfo": "x+y+z",
    }
    box = {
        "type": "rect",
        "x0": -setup.study_arc / 2,
        "x1": setup.study_arc / 2,
        "y0": setup.study_start,
        "y1": setup.study_end,
    }
    trace |= style | {"colorbar": {"thickness": 12, **style.get("colorbar", {})}}
    across, up = axis("angle from facing the ring [°]", dtick=60), axis("from the small end [mm]")
    return figure([trace], across, up, 280, shapes=[box | {"line": {"color": INK, "width": 1.5}}])


def cooling_html(cooled: Cooled) -> str:
    steps = [[(k + end) / len(ZONES), colour] for k, colour in enumerate(_ZONE_COLOURS) for end in (0, 1)]
    names = {"tickvals": list(range(len(ZONES))), "ticktext": list(ZONES)}
    shares, edges = histogram(cooled)
    bars = {"type": "bar", "x": numbers((edges[1:] + edges[:-1]) / 2), "y": numbers(shares), "marker": {"color": BLUE}}
    course = line(
        numbers(np.linspace(0, cooled.setup.duration, len(cooled.history))), numbers(cooled.history), "", BLUE
    )
    depths = (cooled.nodes[0][:, :1] - cooled.nodes[0]) * cooled.roll.length / cooled.roll.side / MM
    middle = int(cooled.patch[0].cumsum().searchsorted(cooled.patch[0].sum() / 2))
    inward = line(numbers(depths[middle]), numbers(cooled.temperatures[0, middle]), "", BLUE)
    plots = {
        "Surface temperature at the end [K]": _map(cooled, cooled.temperatures[..., 0], colorscale="Portland"),
        "Cooling zones": _map(
            cooled, zones(cooled).astype(float), colorscale=steps, zmin=-0.5, zmax=len(ZONES) - 0.5, colorbar=names
        ),
        "Spray [kg/(m² s)]": _map(cooled, cooled.spray.flux, colorscale="Blues", reversescale=True),
        "Film thickness [mm]": _map(
            cooled, cooled.wall.thickness / MM, colorscale="Blues", reversescale=True, zmin=0, zmax=1.5
        ),
        "Mean heat flux [MW/m²]": _map(cooled, cooled.flux / 1e6, colorscale="YlOrRd", reversescale=True),
        "The study area's temperatures": figure(
            [bars], axis("temperature [K]"), axis("share of the area", tickformat=".0%"), 280
        ),
        "Its mean over time": figure([course], axis("time [s]"), axis("temperature [K]"), 280),
        "Below its middle, at the end": figure([inward], axis("depth [mm]"), axis("temperature [K]"), 280),
    }
    parts = {
        "headline": _headline(cooled),
        "outputs": _outputs_grid(cooled),
        "remarks": _remarks(cooled),
        "plots": plots,
    }
    return render(
        "cooling.html", name="spray cooling", inputs=inputs_grid(cooled.setup), plotly=plotly_script(), **parts
    )
