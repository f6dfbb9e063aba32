"""The files of the milling-monitoring example. Everything in them is generated, from a simple model of the forces.

Each of two teeth pushes while it is in the cut, with a force that grows with feed, depth and wear. Wear runs in, creeps
and then runs away, faster at higher speed. Roughness follows feed and wear.

The coefficients in the formulas are made up. They only have to give plausible data: forces in N, and wear in µm.

One generator makes every random draw, so a change to their order would change all of the files.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Matrix
from setpoint.data.tables.writing import csv_text

_SAMPLING_RATE = 5000
"""The sampling rate of the forces, in Hz."""

_SECONDS = 1.5
"""The length of each recording."""

_SECONDS_IN_AIR = 0.1
"""The time at either end of a recording in which the tool is not fully in the cut."""

_NATURAL_FREQUENCY = 2000.0
"""The machine's natural frequency, in Hz."""

_TOOL_DIAMETER = 20.0
"""The cutter's diameter, in mm."""

_TOOLS = 8
"""The tools whose cuts are in the table. One more stands for a new tool in service."""

_CUTS = 12
"""The cuts that each tool makes."""

_CHATTERING_CUT = (3, 9)
"""The tool and the cut in which the machine chatters."""

_CUT_WITH_DEAD_CHANNEL = (5, 4)
"""The tool and the cut in which Fz records nothing."""

_SHARE_MEASURED = 0.85
"""The chance that a cut's wear, or its roughness, was measured."""

_HAMMER_RATE = 20_000
"""The sampling rate of the hammer test, in Hz."""

_COLUMNS = ["file", "tool", "spindle [rpm]", "feed [mm/tooth]", "depth [mm]", "wear [µm]", "roughness [µm]"]
"""The header of the table of cuts."""

_TYPICAL_SPEED = 70
"""The cutting speed, in m/min, at which a typical tool's life is `_CUTS` cuts."""

_FZ_ROW = 2
"""The row of Fz among the forces."""

_CUTTING_ARC = 2.1
"""The angle over which a tooth cuts, in radians."""

_ENTRY_ARC = 0.15
"""The angle over which a tooth's force builds up as it enters, and fades as it leaves, in radians."""

_CUTTING_PRESSURE = 5200
"""The force for each unit of the chip's cross-section, in N/mm²."""

_HAMMER_SAMPLES = 4096
"""The length of the hammer test's recording, in samples."""

_DAMPING_RATIO = 0.03
"""The damping of the machine's ringing, as a share of critical damping."""


class _Setting(NamedTuple):
    speed: int  # m/min
    feed: float  # mm/tooth
    depth: float  # mm

    @property
    def rpm(self) -> int:
        return round(1000 * self.speed / np.pi / _TOOL_DIAMETER)


def milling_files() -> dict[str, bytes]:
    """Return the recordings, the table of cuts and a hammer test, by their paths. They are the same each time."""
    rng = np.random.default_rng(0)
    files = {}
    rows = []
    for tool in range(1, _TOOLS + 2):
        is_new_tool = tool > _TOOLS
        setting = _Setting(speed=_TYPICAL_SPEED, feed=0.08, depth=0.3) if is_new_tool else _setting_of(tool)
        wear_rate = (setting.speed / _TYPICAL_SPEED) ** 0.8 * rng.lognormal(0, 0.35)
        hardness = rng.lognormal(0, 0.04)
        for cut in range(1, _CUTS + 1):
            life_used = wear_rate * cut / _CUTS
            wear = _wear_at(life_used)
            load = setting.depth * hardness * rng.lognormal(0, 0.02)
            forces = _forces(setting, load, wear, rng, chatters=(tool, cut) == _CHATTERING_CUT)
            if (tool, cut) == _CUT_WITH_DEAD_CHANNEL:
                forces[_FZ_ROW] *= 0
            name = f"new-tool/cut-{cut:02}.csv" if is_new_tool else f"recordings/T{tool}-{cut:02}.csv"
            files[name] = _recording(forces, _SAMPLING_RATE, {"Fx": "N", "Fy": "N", "Fz": "N"})
            measured = _measurements(setting, wear, rng)
            if not is_new_tool:
                rows.append([name, f"T{tool}", setting.rpm, setting.feed, setting.depth, *measured])
    files["generated-cuts.csv"] = csv_text(pd.DataFrame(rows, columns=_COLUMNS)).encode("utf-8-sig")
    files["hammer.csv"] = _hammer_test(rng)
    return files


def _wear_at(life_used: float) -> float:
    """Return the wear in µm once this share of the tool's life is used."""
    initial = 15
    running_in = 45 * (1 - np.exp(-8 * life_used))
    creep = 70 * life_used
    runaway = 45 * life_used**3
    wear: float = initial + running_in + creep + runaway
    return wear


def _setting_of(tool: int) -> _Setting:
    """Return a tool's setting. Each factor cycles through its levels in an order of its own."""
    return _Setting(
        speed=50 + 10 * (tool % 5),
        feed=round(0.05 + 0.01 * (tool * 5 % 6), 2),
        depth=round(0.2 + 0.05 * (tool * 2 % 5), 2),
    )


def _measurements(setting: _Setting, wear: float, rng: np.random.Generator) -> list[float | None]:
    """Return a cut's wear and roughness as they were measured, each None if it was not."""
    measured_wear = round(wear + rng.normal(0, 3))
    roughness = round(0.25 + 55 * setting.feed**2 + 0.003 * wear + rng.normal(0, 0.04), 3)
    return [value if rng.random() < _SHARE_MEASURED else None for value in (measured_wear, roughness)]


def _forces(setting: _Setting, load: float, wear: float, rng: np.random.Generator, *, chatters: bool) -> Matrix:
    """Return Fx, Fy and Fz, as rows. `load` is the depth of cut, scaled by the hardness of the material."""
    time = np.arange(round(_SAMPLING_RATE * _SECONDS)) / _SAMPLING_RATE
    tooth_angle = (2 * np.pi * setting.rpm / 60 * time + rng.uniform(0, np.pi)) % np.pi
    engaged = np.clip(np.minimum(tooth_angle, _CUTTING_ARC - tooth_angle) / _ENTRY_ARC, 0, 1)
    chip = _CUTTING_PRESSURE * load * setting.feed * np.sin(tooth_angle) * engaged
    rubbing = load * (40 + 1.1 * wear) * engaged
    tangential = chip + 0.6 * rubbing
    radial = 0.4 * chip + rubbing
    forces = np.array(
        [
            tangential * np.cos(tooth_angle) + radial * np.sin(tooth_angle),
            tangential * np.sin(tooth_angle) - radial * np.cos(tooth_angle),
            0.2 * chip + 0.7 * rubbing,
        ]
    )
    vibration = rng.normal(0, 2 + 0.02 * wear, forces.shape)
    if chatters:
        # Near the natural frequency, and between two of the spindle's harmonics.
        frequency = (round(_NATURAL_FREQUENCY * 60 / setting.rpm) + 0.4) * setting.rpm / 60
        vibration += 30 * np.sin(2 * np.pi * frequency * time)
    from_nearer_end = np.minimum(time, _SECONDS - time)
    in_cut = np.clip((from_nearer_end - _SECONDS_IN_AIR / 2) / (_SECONDS_IN_AIR / 2), 0, 1)
    sensor_noise = rng.normal(0, 1, forces.shape)
    return (forces + vibration) * in_cut + sensor_noise


def _hammer_test(rng: np.random.Generator) -> bytes:
    """Return the recording of one short blow, and of the ringing that follows it."""
    time = np.arange(_HAMMER_SAMPLES) / _HAMMER_RATE
    # A Gaussian pulse of 400 N, 10 ms into the recording and 80 µs wide.
    blow = 400 * np.exp(-(((time - 0.01) / 8e-5) ** 2))
    decay = np.exp(-_DAMPING_RATIO * 2 * np.pi * _NATURAL_FREQUENCY * time)
    impulse_response = decay * np.sin(2 * np.pi * _NATURAL_FREQUENCY * time)
    acceleration = np.convolve(blow, impulse_response)[: len(time)]
    samples = np.array([blow, acceleration]) + rng.normal(0, 0.3, (2, len(time)))
    return _recording(samples, _HAMMER_RATE, {"force": "N", "acceleration": "m/s2"})


def _recording(samples: Matrix, rate: int, units: dict[str, str]) -> bytes:
    """Return a CSV file as a recorder exports it. `samples` has a row for each channel that `units` names."""
    preamble = [
        "GENERATED signals: nothing was measured",
        f"Sampling rate [Hz]:,{rate}",
        ",".join(units),
        ",".join(units.values()),
    ]
    # One format for the whole file is several times faster than one for each line.
    line_format = ",".join(["%.1f"] * len(units))
    body = "\n".join([line_format] * samples.shape[1]) % tuple(samples.T.ravel().tolist())
    return "\n".join([*preamble, body, ""]).encode()
