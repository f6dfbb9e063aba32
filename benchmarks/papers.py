"""The figures of the papers' pages: each paper's pipeline beside the default, on held-out runs.

The arguments name the parts to run: ultrasonic, laser, welds (real) and steels. Without any, all run.
"""

import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
from tasks import DATA

import setpoint
from setpoint import Comparison, Study

EXAMPLES = Path(setpoint.__file__).parent / "examples"
COLUMNS = ["response", "pipeline", "verdict", "rmse", "mae", "r2", "training_r2", "split_mae", "against_default"]


def show(comparison: Comparison) -> None:
    print(comparison.leaderboard.filter(COLUMNS).to_string(index=False, float_format="{:.4g}".format), flush=True)


def ultrasonic() -> None:
    study = Study.from_file(EXAMPLES / "ultrasonic-rolling" / "paper.toml")
    show(study.compare(models=list(study.spec.pipelines), features="all", test_rows=[7, 21, 25]))
    result = study.run()
    print(result.recommendation.settings, result.recurrence.head(3).to_string(), result.optimised.pareto_tried)
    print(result.model.predict_one({"pressure": 900, "speed": 75, "feed": 0.19, "passes": 1}), len(result.pareto))
    stress = {"residual_stress": study.spec.responses["residual_stress"]}
    alone = Study.from_spec(replace(study.spec, responses=stress), study.inputs[0])
    for seed in range(1, 5):
        show(alone.compare(models="stress-network", seed=seed))


def laser() -> None:
    study = Study.from_file(EXAMPLES / "laser-hardening" / "paper.toml")
    show(study.compare(models="woa-bp,quadratic", folds=18))
    confirmation = {"laser_power": 3600, "scan_speed": 2.5, "induction_power": 40}
    print(study.fit().predict_one(confirmation))


def welds() -> None:
    """The ten models of the spot welding paper, and its best pipeline less the materials, of which there is one."""
    factors = ["Pressure", "Welding Time", "Angle", "Force", "Current", "Thickness A", "Thickness B"]
    best = {"model": "xgboost", "selector": "genetic", "tuner": "bayesian-pi", "score": "r2", "inner_folds": 3}
    study = Study(DATA / "tables" / "rsw_aisi1010.csv", factors, ["NuggetDiameter"], pipelines={"paper": best})
    models = "linear,svr,adaboost,decision-tree,knn,xgboost,random-forest,gradient-boosting,catboost,lightgbm"
    show(study.compare(models=f"paper,{models}", split=0.2))


def steels() -> None:
    """Each steel's chemistry goes into a table of grades, and each steel is left out in turn."""
    runs = pd.read_csv(DATA / "tables" / "steel_tempering.csv")
    chemistry = list(runs.filter(like="%wt"))
    runs["steel"] = runs["Steel type"] + " #" + runs.groupby(["Steel type", *chemistry]).ngroup().astype(str)
    materials = {"table": runs[["steel", *chemistry]].drop_duplicates(), "columns": ["steel"]}
    factors, hardness = ["Tempering time", "Tempering temperature"], runs.columns[-2]
    study = Study(runs.drop(columns=chemistry), factors, [hardness], materials=materials, group="Steel type")
    print(runs["Steel type"].nunique(), "steels,", len(materials["table"]), "compositions")
    show(study.compare(models="auto,linear,svr,xgboost", materials="none,raw,pca", folds=100))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ultrasonic, laser, welds, steels)}
    for name in sys.argv[1:] or parts:
        parts[name]()
