"""Save a model of generated runs in the current format, with its predictions. Run once for each new format."""

from pathlib import Path

import numpy as np
import pandas as pd

from setpoint import Study
from setpoint._support.store.container import FORMAT
from setpoint.models import MODELS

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
runs["yield"] = (90 - (runs["a"] - 30) ** 2 / 100 + rng.normal(0, 0.1, 300)).where(runs.index < 40)  # for the surfaces
runs["wear"] = (runs["heat"] - 300) ** 2 / 1000 + rng.normal(size=300)
runs.loc[::25, "heat"] = np.nan
grades = pd.DataFrame(rng.random((6, 3)), columns=["C", "Mn", "Cr"]).assign(grade=[f"S{k}" for k in range(6)])
runs["sheet"] = [f"S{k % 5}-{1 + k % 3}-{'GU'[k % 2]}" for k in range(300)]
small = {"n_estimators": 5, "iterations": 5, "max_depth": 3, "hidden_layer_sizes": [6]}
pipelines = {
    f"with {name}": {"model": name, "parameters": {key: value for key, value in small.items() if key in kind.space}}
    for name, kind in MODELS.items()
}
pipelines["with svr"] |= {"features": "expanded", "materials": "pca", "selector": "mrmr", "tuner": "whale", "trials": 4}
pipelines["with linear"] |= {"features": "expanded+physics", "scale": "min-max", "parameters": {"alpha": 1.0}}
runs = runs.assign(**dict.fromkeys(pipelines, runs["strength"].where(runs.index < 40)))
model = Study(
    runs,
    factors={"a": {}, "b": {}, "c": {}, "heat": {"current": 300}, "gas": {}}
    | {"humidity": {"noise": True}, "gauge": {"given": 1.5}},
    responses={
        "strength": "maximize",
        "life": {"at_least": 50},
        "yield": {},
        "wear": {"model": "quadratic", "terms": "heat + heat^2 + gas + gas*heat"},
        "cost": {"formula": "dose / 100 + b"},
    }
    | {name: {"model": name} for name in pipelines},
    pipelines=pipelines,
    materials={"table": grades, "columns": ["sheet"], "pattern": "{grade}-{thickness}-{coating}"},
    folds=4,
    derived={"dose": "a * heat"},
    constraints=["a >= 5"],
).fit(jobs=1)
model.save(folder / "model.setpoint")
rows = runs[["a", "b", "c", "heat", "gas", "sheet"]][:12].round(1)
rows.loc[1, "heat"], rows.loc[2, "gas"], rows.loc[3, "sheet"] = 600, "neon", "S5-1.5-Z"
model.predict(rows).to_csv(folder / "predictions.csv", index=False)
