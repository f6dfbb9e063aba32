"""Whether the recommendation beats the best run, and the optimum of the best of five scikit-learn models.

Scores are true values, scaled so that the average setting is 0 and the best is 1. Without a recommendation, the
engineer is taken to keep the best run. Test functions are generated; the replays use real tables as pools.

    python benchmarks/recommendations.py [TRIALS] [--no-peer]

The seeds from 100 to 159 were used in tuning. With --no-peer the five models, which take most of the time, are left
out, and their column repeats the best run.
"""

import sys
from collections.abc import Callable
from functools import partial
from multiprocessing import Pool

import numpy as np
import pandas as pd
from peers import best_of_five
from sklearn.model_selection import KFold
from tasks import frame_of, runs
from threadpoolctl import threadpool_limits

from setpoint import Study
from setpoint.objectives.objective import objective_of

SEEDS = int(sys.argv[1]) if len(sys.argv) > 1 else 30
RUNS = 30
NOISE = 0.3  # of the function's standard deviation


def branin(x: np.ndarray) -> np.ndarray:
    a, b = 15 * x[:, 0] - 5, 15 * x[:, 1]
    return -((b - 5.1 * a**2 / (4 * np.pi**2) + 5 * a / np.pi - 6) ** 2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(a) + 10)


def hartmann(x: np.ndarray) -> np.ndarray:
    widths = np.array([[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]])
    centres = np.array([[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]]) / 1e4
    return np.exp(-(widths * (x[:, None] - centres) ** 2).sum(axis=2)) @ [1, 1.2, 3, 3.2]


FUNCTIONS: dict[str, tuple[int, int, Callable[[np.ndarray], np.ndarray]]] = {  # factors, steps, function
    "Branin": (2, 50, branin),
    "Hartmann 3": (3, 20, hartmann),
    "tilted dome": (4, 10, lambda x: -((x - [0.3, 0.6, 0.7, 0.4]) ** 2).sum(axis=1) + 0.8 * x[:, 0] * x[:, 1]),
    "Friedman": (
        5,
        8,
        lambda x: 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + x[:, 3:] @ [10, 5],
    ),
}
POOLS = {
    "crossed_barrel": "toughness",
    "p3ht_conductivity": "Conductivity (measured) (S/cm)",
    "concrete_strength": "strength_MPa",
    "steel_fatigue_nims": "Fatigue",
    "steel_tempering": "Final hardness (HRC) - post tempering",
    "lpbf_density": "RD (%)",
}


def rivals(x: np.ndarray, y: np.ndarray, tried: np.ndarray) -> list[int]:
    if "--no-peer" in sys.argv:
        return [tried[y.argmax()]] * 2
    with threadpool_limits(1):
        model = best_of_five(x[tried], y, KFold(5, shuffle=True, random_state=0))
        return [tried[y.argmax()], model.predict(x).argmax()]


def scaled(truth: np.ndarray, picks: list[int]) -> np.ndarray:
    return (truth[picks] - truth.mean()) / (truth.max() - truth.mean())


def on_function(name: str, seed: int) -> list[float]:
    rng, (size, steps, function) = np.random.default_rng(seed), FUNCTIONS[name]
    x = np.indices([steps + 1] * size).reshape(size, -1).T
    truth = function(x / steps)
    tried, sd = rng.choice(len(x), RUNS, replace=False), NOISE * truth.std()
    y = truth[tried] + rng.normal(0, sd, RUNS)
    factors = {f"x{j}": {"low": 0, "high": steps, "step": 1} for j in range(size)}
    chosen = Study(frame_of(x[tried], y), factors, {"y": "maximize"}).run(jobs=1).recommendation
    others = rivals(x, y, tried)
    if chosen is None:
        return [*scaled(truth, [others[0], *others]), np.nan]
    pick = np.ravel_multi_index(list(chosen.settings.values()), [steps + 1] * size)
    fresh, estimate = truth[pick] + rng.normal(0, sd, 1000), chosen.predictions["y"]
    return [*scaled(truth, [pick, *others]), np.mean((estimate.low <= fresh) & (fresh <= estimate.high))]


def on_pool(table: str, noise: float, seed: int) -> list[float]:
    """The choice is among the table's settings, ranked as `run` ranks any. Each trial is one measured row.

    The truth is the mean of a setting's rows, so a lucky measurement counts as true unless `noise` is added.
    """
    rng, (frame, values) = np.random.default_rng(seed), runs(table, POOLS[table])
    repeats = values.groupby([frame[column] for column in frame]).agg(list)
    pool, truth = repeats.index.to_frame(index=False), repeats.map(np.mean).to_numpy()
    tried = rng.choice(len(pool), RUNS, replace=False)
    drawn = [rng.integers(len(repeats.iloc[row])) for row in tried]
    y = np.array([repeats.iloc[row][k] for row, k in zip(tried, drawn, strict=True)])
    y = y + rng.normal(0, noise * truth.std(), RUNS)
    others = rivals(pd.get_dummies(pool).to_numpy(float), y, tried)
    factors = {c: {} if pool[c].dtype.kind not in "if" else {"low": pool[c].min(), "high": pool[c].max()} for c in pool}
    fit = Study(pool.iloc[tried].assign(y=y), factors, {"y": "maximize"}, mixture=False).validate(jobs=1)
    if not fit.model.trusted("y"):
        return [*scaled(truth, [others[0], *others]), np.nan]
    coded = [a.encode(pool[a.name].to_numpy(object)) if a.labels else pool[a.name] for a in fit.model.space.axes]
    pick = objective_of(fit)(np.column_stack(coded)).ranking()[0]
    fresh = np.delete(repeats.iloc[pick], [k for row, k in zip(tried, drawn, strict=True) if row == pick])
    fresh = (fresh + rng.normal(0, noise * truth.std(), (100, len(fresh)))).ravel()
    low, high = fit.model.predict(pool.iloc[[pick]])[["y_low", "y_high"]].iloc[0]
    return [*scaled(truth, [pick, *others]), np.mean((low <= fresh) & (fresh <= high)) if len(fresh) else np.nan]


def main() -> None:
    columns = ["recommended", "best run", "best of five", "fresh run inside"]
    blocks = {
        "Noisy functions": {name: partial(on_function, name) for name in FUNCTIONS},
        "Replays": {name: partial(on_pool, name, 0) for name in POOLS},
        "Replays with noise added": {name: partial(on_pool, name, NOISE) for name in POOLS},
    }
    with Pool() as workers:
        for title, trials in blocks.items():
            found = pd.concat(
                {n: pd.DataFrame(workers.map(t, range(SEEDS)), columns=columns) for n, t in trials.items()}
            )
            table = found.groupby(level=0, sort=False).mean()
            table.loc["all"] = found.mean()
            gain = found["recommended"] - found["best run"]
            print(f"{title}: gain on the best run {gain.mean():.3f} ± {gain.sem():.3f}\n{table.round(3)}\n", flush=True)


if __name__ == "__main__":
    main()
