"""The files of the milling-monitoring example. Everything in them is generated, from a simple model of the forces.

Each of two teeth pushes while it is in the cut, with a force that grows with feed, depth and wear. Wear runs in, creeps
and then runs away, faster at higher speed. Roughness follows feed and wear.
"""

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Matrix
from setpoint.data.tables.writing import csv_text

_RATE, _SECONDS, _AIR = 5000, 1.5, 0.1
_NATURAL, _DIAMETER = 2000.0, 20.0
_TOOLS, _CUTS = 8, 12
_CHATTERING, _FLAT = (3, 9), (5, 4)  # a tool and its cut


def milling_files() -> dict[str, bytes]:
    rng, files, rows = np.random.default_rng(0), {}, []
    for tool in range(1, _TOOLS + 2):
        new = tool > _TOOLS
        speed, feed, depth = (
            (70, 0.08, 0.3)
            if new
            else (50 + 10 * (tool % 5), round(0.05 + 0.01 * (tool * 5 % 6), 2), round(0.2 + 0.05 * (tool * 2 % 5), 2))
        )
        pace, hardness, rpm = (
            (speed / 70) ** 0.8 * rng.lognormal(0, 0.35),
            rng.lognormal(0, 0.04),
            round(1000 * speed / np.pi / _DIAMETER),
        )
        for cut in range(1, _CUTS + 1):
            life = pace * cut / _CUTS
            wear = 15 + 45 * (1 - np.exp(-8 * life)) + 70 * life + 45 * life**3
            forces = _forces(
                rpm, feed, depth * hardness * rng.lognormal(0, 0.02), wear, (tool, cut) == _CHATTERING, rng
            )
            forces[2] *= (tool, cut) != _FLAT
            name = f"new-tool/cut-{cut:02}.csv" if new else f"recordings/T{tool}-{cut:02}.csv"
            files[name] = _export(forces, _RATE, ("Fx", "Fy", "Fz"), ("N", "N", "N"))
            measured = [
                round(wear + rng.normal(0, 3)),
                round(0.25 + 55 * feed**2 + 0.003 * wear + rng.normal(0, 0.04), 3),
            ]
            measured = [value if rng.random() < 0.85 else None for value in measured]
            rows += [[name, f"T{tool}", rpm, feed, depth, *measured]] * (not new)
    columns = ["file", "tool", "spindle [rpm]", "feed [mm/tooth]", "depth [mm]", "wear [µm]", "roughness [µm]"]
    return files | {
        "generated-cuts.csv": csv_text(pd.DataFrame(rows, columns=columns)).encode("utf-8-sig"),
        "hammer.csv": _hammer(rng),
    }


def _forces(rpm: int, feed: float, depth: float, wear: float, chatter: bool, rng: np.random.Generator) -> Matrix:
    t = np.arange(round(_RATE * _SECONDS)) / _RATE
    angle = (2 * np.pi * rpm / 60 * t + rng.uniform(0, np.pi)) % np.pi
    cutting = np.clip(np.minimum(angle, 2.1 - angle) / 0.15, 0, 1)
    chip, rubbing = 5200 * depth * feed * np.sin(angle) * cutting, depth * (40 + 1.1 * wear) * cutting
    tangential, radial = chip + 0.6 * rubbing, 0.4 * chip + rubbing
    forces = np.array(
        [
            tangential * np.cos(angle) + radial * np.sin(angle),
            tangential * np.sin(angle) - radial * np.cos(angle),
            0.2 * chip + 0.7 * rubbing,
        ]
    )
    ringing = (round(_NATURAL * 60 / rpm) + 0.4) * rpm / 60  # between two of the spindle's harmonics
    forces += rng.normal(0, 2 + 0.02 * wear, forces.shape) + 30 * chatter * np.sin(2 * np.pi * ringing * t)
    return forces * np.clip((np.minimum(t, _SECONDS - t) - _AIR / 2) / (_AIR / 2), 0, 1) + rng.normal(
        0, 1, forces.shape
    )


def _hammer(rng: np.random.Generator) -> bytes:
    t = np.arange(4096) / 20_000
    hit = 400 * np.exp(-(((t - 0.01) / 8e-5) ** 2))
    ring = np.exp(-0.03 * 2 * np.pi * _NATURAL * t) * np.sin(2 * np.pi * _NATURAL * t)
    return _export(
        np.array([hit, np.convolve(hit, ring)[: len(t)]]) + rng.normal(0, 0.3, (2, len(t))),
        20_000,
        ("force", "acceleration"),
        ("N", "m/s2"),
    )


def _export(samples: Matrix, rate: int, names: tuple[str, ...], units: tuple[str, ...]) -> bytes:
    preamble = (
        f"GENERATED signals: nothing was measured\nSampling rate [Hz]:,{rate}\n{','.join(names)}\n{','.join(units)}\n"
    )
    row = ",".join(["%.1f"] * len(names)) + "\n"
    return (preamble + row * samples.shape[1] % tuple(samples.T.ravel().tolist())).encode()
