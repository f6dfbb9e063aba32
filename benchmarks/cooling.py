"""The spray-cooling simulator against the paper. The arguments name the parts to run; without any, all run."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar

import setpoint
from setpoint.cooling.coupled import simulate_cooling
from setpoint.cooling.outputs import coefficient_of_eq_13, output_values
from setpoint.cooling.setup import Setup

EXAMPLE = Path(setpoint.__file__).parent / "examples" / "roll-cooling"
FACTORS = ["hole_diameter", "spray_angle", "axial_position"]
MEASURED = {(2.5, 18, 20): 393.9, (2.5, 18, 40): 391.0, (2.5, 18, 60): 387.3, (2.5, 18, 80): 390.2}
FIFTH = {(2, 7, 96): 341.5}


def simulated(setting: tuple[float, ...], **inputs: float) -> dict[str, float]:
    return output_values(simulate_cooling(Setup(*setting, **inputs)))


def calibration() -> None:
    """Least squares on the four measurements with 2.5 mm holes."""
    for length in (5, 10, 20, 40):

        def rmse(oil: float, length: float = length) -> float:
            found = [simulated(s, oil_film=oil, run_on_length=length)["mean_temperature"] for s in MEASURED]
            return float(np.sqrt(np.mean((np.array(found) - list(MEASURED.values())) ** 2)))

        best = minimize_scalar(rmse, bounds=(4, 10), options={"xatol": 0.3})
        print(f"Run-on length {length} mm: oil film {best.x:.1f} µm, RMSE {best.fun:.1f} K", flush=True)


def validation() -> None:
    constant = float(np.mean(list(MEASURED.values())))
    for setting, measured in (MEASURED | FIFTH).items():
        ours, truth = simulated(setting)["mean_temperature"], coefficient_of_eq_13(Setup(), measured)
        errors = [coefficient_of_eq_13(Setup(), value) / truth - 1 for value in (ours, constant)]
        print(
            f"{setting}: {measured} K and {truth:.0f}; ours {ours:.1f}, {errors[0]:+.1%}; "
            f"constant {constant:.1f}, {errors[1]:+.1%}"
        )
    for resolution in (0.5, 1, 2):
        print(
            f"Resolution {resolution}:",
            [simulated(s, resolution=resolution)["mean_temperature"] for s in ((2.5, 18, 20), (2.5, 18, 60))],
        )


def trends() -> None:
    runs = pd.read_csv(EXAMPLE / "simulated-runs.csv")
    for output, rows, columns in (
        ("jet_speed", 0, 1),
        ("flow", 0, 1),
        ("mean_temperature", 0, 1),
        ("mean_temperature", 1, 2),
        ("uniformity", 1, 2),
    ):
        print(runs.pivot_table(output, FACTORS[rows], FACTORS[columns]).to_string(float_format="{:.4g}".format), output)
    print(
        runs.query("hole_diameter == 2").pivot_table("heat_flux", *FACTORS[1:]).round(2),
        runs.nsmallest(3, "mean_temperature").T,
    )


def campaign() -> None:
    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic()
        print(setpoint.simulate(EXAMPLE / "plan.csv", "spray-cooling", out=Path(folder, "runs.csv")))
        print(f"{time.monotonic() - start:.0f} s")


def adaptive() -> None:
    """The simulator's own optimum is sought on the steps, by a pattern search from the best of the 125 runs."""
    study, steps = setpoint.Study.from_file(EXAMPLE / "adaptive.toml"), np.diag([0.1, 1, 2])
    runs, known = pd.read_csv(EXAMPLE / "simulated-runs.csv"), {}
    best = tuple(runs.nlargest(1, "heat_transfer_coefficient")[FACTORS].iloc[0])
    for stride in (4, 2, 1):
        while True:
            near = {
                tuple((best + stride * step).round(1).clip([2, 0, 20], [4, 24, 100]))
                for step in [*steps, *-steps, 0 * steps[0]]
            }
            known |= {s: simulated(s)["heat_transfer_coefficient"] for s in near - set(known)}
            if best == (best := max(known, key=known.get)):
                break
    print("The optimum:", *best, known[best], flush=True)
    for seed in range(5):
        with tempfile.TemporaryDirectory() as folder:
            found = setpoint.simulate(study, "spray-cooling", budget=30, seed=seed, out=Path(folder, "runs.csv"))
        shares = found.sheet.filter(like="heat_transfer_coefficient").iloc[:, 0] / known[best]
        checked = found.check.simulated["heat_transfer_coefficient"] / known[best]
        print(
            f"Seed {seed}: within 1% after {(shares.cummax() < 0.99).sum() + 1} of {len(shares)} runs; "
            f"recommended {checked:.2%}",
            flush=True,
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (calibration, validation, trends, campaign, adaptive)}
    for name in sys.argv[1:] or parts:
        parts[name]()
