"""Discrepancy of uniform designs of up to 30 runs against the best known, and against SciPy in the same time."""

import sys
import time

import numpy as np
import pandas as pd
from scipy.stats import qmc
from tasks import DATA

from setpoint import Study

SAMPLE = int(sys.argv[1]) if len(sys.argv) > 1 else 60


def ours(runs: int, factors: int, levels: int, seed: int = 0) -> tuple[float, float]:
    start = time.process_time()
    study = Study(None, {f"x{j}": {"levels": list(range(levels))} for j in range(factors)})
    sheet = study.design("uniform", runs, seed=seed, terms="linear").sheet
    return qmc.discrepancy((sheet.filter(regex="^x") + 0.5) / levels), time.process_time() - start


def scipys(runs: int, factors: int, levels: int, seconds: float) -> float:
    """The best of its optimised Latin hypercubes, collapsed onto the levels."""
    start, found = time.process_time(), []
    while not found or time.process_time() - start < seconds:
        points = qmc.LatinHypercube(factors, scramble=False, optimization="random-cd", rng=len(found)).random(runs)
        found.append(qmc.discrepancy((np.floor(points * levels) + 0.5) / levels))
    return min(found)


def main() -> None:
    scores, seconds = np.array([ours(24, 4, 6, seed) for seed in range(5)]).T
    print(f"24 runs, 4 factors, 6 levels: at worst {scores.max():.6f} in 5 seeds, {seconds.mean():.1f} CPU s each")
    known = pd.read_csv(DATA / "reference" / "uniform_design_cd2.csv").query("runs <= 30 and factors > 1")
    rows = []
    for row in known.sample(SAMPLE, random_state=0).itertuples():
        score, seconds = ours(row.runs, row.factors, row.levels)
        rows.append(
            [score / row.cd2_squared, scipys(row.runs, row.factors, row.levels, seconds) / row.cd2_squared, seconds]
        )
    print(
        pd.DataFrame(rows, columns=["ours ÷ best known", "SciPy ÷ best known", "CPU s"]).agg(["mean", "max"]).round(3)
    )


if __name__ == "__main__":
    main()
