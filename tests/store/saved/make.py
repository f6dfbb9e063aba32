"""Save a model of generated runs in the current format, with its predictions. Run once for each new format."""

from pathlib import Path

import numpy as np
import pandas as pd

from setpoint import Study
from setpoint.store import FORMAT

folder = Path(__file__).parent / f"format-{FORMAT}"
folder.mkdir()
rng = np.random.default_rng(0)
runs = pd.DataFrame(100 * rng.dirichlet([2, 2, 2], 300), columns=["a", "b", "c"]).assign(
    heat=rng.integers(20, 40, 300) * 10.0,
    gas=rng.choice(["argon", "helium", "air"], 300),
    humidity=rng.choice([30.0, 60.0], 300),
    gauge=rng.uniform(1, 2, 300),
)
runs["strength"] = (
    runs["a"] * runs["heat"] / 300 + 9 * (runs["gas"] == "air") - runs["humidity"] / 9 + rng.normal(size=300)
)
runs["life"] = np.exp(runs["b"] / 10 + runs["gauge"] + rng.normal(0, 0.3, 300)).where(runs.index < 40)
runs["wear"] = (runs["heat"] - 300) ** 2 / 1000 + rng.normal(size=300)
runs.loc[::25, "heat"] = np.nan
model = Study(
    runs,
    factors={"a": {}, "b": {}, "c": {}, "heat": {"current": 300}, "gas": {}}
    | {"humidity": {"noise": True}, "gauge": {"given": 1.5}},
    responses={
        "strength": "maximize",
        "life": {"at_least": 50},
        "wear": {"model": "quadratic", "terms": "heat + heat^2 + gas + gas*heat"},
        "cost": {"formula": "dose / 100 + b"},
    },
    derived={"dose": "a * heat"},
    constraints=["a >= 5"],
).fit()
model.save(folder / "model.setpoint")
rows = runs[["a", "b", "c", "heat", "gas"]][:12].round(1)
rows.loc[1, "heat"], rows.loc[2, "gas"] = 600, "neon"
model.predict(rows).to_csv(folder / "predictions.csv", index=False)
