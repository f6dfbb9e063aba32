"""Whether `suggest`, `window` and `confirm` keep their word, on generated processes whose truth is known."""

import numpy as np
import pandas as pd
from tasks import frame_of

from setpoint import Study, confirm

SEEDS, NOISE = 10, 0.15  # of the function's standard deviation
FUNCTIONS = {
    "dome": (3, lambda x: -((x - [0.3, 0.6, 0.7]) ** 2).sum(axis=-1) + 0.8 * x[..., 0] * x[..., 1]),
    "two hills": (2, lambda x: np.sin(7 * x[..., 0]) * (1 + x[..., 0] / 2) - 3 * (x[..., 1] - 0.4) ** 2),
    "slope": (4, lambda x: np.exp(x[..., 0]) + 2 * x[..., 1] * x[..., 2] - x[..., 3]),
}


def trial(size: int, function: object, rng: np.random.Generator) -> dict[str, float]:
    everywhere = function(rng.integers(0, 51, (100_000, size)) / 50)
    sd, top, names = NOISE * everywhere.std(), everywhere.max(), [f"x{j}" for j in range(size)]
    steps = {"low": 0, "high": 1, "step": 0.02}

    def measured(x: np.ndarray) -> pd.DataFrame:
        return frame_of(x, function(x) + rng.normal(0, sd, len(x)))

    runs = measured(rng.integers(0, 51, (2 * size + 2, size)) / 50)
    while (found := Study(runs, dict.fromkeys(names, steps), {"y": "maximize"}).suggest(jobs=1)).worthwhile and len(
        runs
    ) < 60:
        runs = pd.concat([runs, measured(found.runs[names].to_numpy())])
    outcome = {
        "runs at stop": len(runs),
        "left at stop": max(top - function(runs[names].to_numpy()).max(), 0) / (top - np.median(everywhere)),
    }

    limit, drift = float(np.quantile(everywhere, 0.6)), 0.03
    factors = dict.fromkeys(names, steps | {"tolerance": 3 * drift})
    window = Study(measured(rng.integers(0, 51, (40, size)) / 50), factors, {"y": {"at_least": limit}}).window(jobs=1)
    if (ranges := window.ranges) is not None:
        x = ranges["low"].to_numpy() + rng.uniform(-1, 2, (300, 1, size)).clip(0, 1) * np.ptp(ranges.to_numpy(), axis=1)
        good = (function(x + rng.normal(0, drift, (4000, size))) + rng.normal(0, sd, 4000) >= limit).mean(axis=1)
        outcome |= {"in spec, worst place": good.min(), "in spec, on average": good.mean()}

    model = window.fit.model
    for name, shift in (("confirmed, true", 0), ("confirmed, 4 sd off", 4 * sd)):
        tables = (measured(np.tile(x, (3, 1))).eval(f"y = y + {shift}") for x in rng.uniform(0.1, 0.9, (10, size)))
        outcome[name] = np.mean([confirm(model, table).verdict == "confirmed" for table in tables])
    return outcome


found = pd.DataFrame([trial(*f, np.random.default_rng(seed)) for f in FUNCTIONS.values() for seed in range(SEEDS)])
print(found.describe(percentiles=[0.1, 0.5, 0.9]).round(3).to_string())
