"""The ultrasonic paper's selection sweep, done literally in scikit-learn and by our search.

For each of three responses and five models at their defaults, every prefix of the 459 ranked features is scored by
leaving out each of 21 runs: 144,585 fits, about two hours. They are kept in the folder given as the argument, so a
second call only repeats our search.
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import shap
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import LeaveOneOut
from sklearn.preprocessing import scale

import setpoint
from setpoint._numerics.validation.fold_scorer import FoldScorer
from setpoint._support.jobs.threads import single_threaded
from setpoint.features import Expansion
from setpoint.features.prefixes import best_prefix
from setpoint.models import MODELS

NAMES = "svr", "gaussian-process", "mlp", "gradient-boosting", "random-forest"
RUNS = pd.read_csv(Path(setpoint.__file__).parent / "examples" / "ultrasonic-rolling" / "runs.csv").drop([5, 19, 23])


def literal(response: int, name: str, path: Path) -> None:
    x, y = RUNS.iloc[:, 1:6].to_numpy(float), scale(RUNS.iloc[:, 6 + response].to_numpy(float))
    x = scale(Expansion().fit_transform(np.column_stack([x, x[:, 1] * x[:, 2]])))
    effects = shap.TreeExplainer(RandomForestRegressor(random_state=0).fit(x, y)).shap_values(x)
    x = x[:, np.argsort(-np.abs(effects).mean(axis=0), kind="stable")]
    predicted, seconds = np.zeros((2, x.shape[1], len(y)))
    for k in range(x.shape[1]):
        for i, (train, test) in enumerate(LeaveOneOut().split(x)):
            start = time.process_time()
            (predicted[k, i],) = MODELS[name].estimator().fit(x[train, : k + 1], y[train]).predict(x[test, : k + 1])
            seconds[k, i] = time.process_time() - start
    np.savez(path, x=x, y=y, p=predicted, t=seconds)


def compare(name: str, sweep: dict[str, np.ndarray]) -> dict[str, float]:
    scorer = FoldScorer.of(sweep["x"], sweep["y"], LeaveOneOut(), None, "mae", np.random.default_rng(0))
    errors, estimator, fits = np.abs(sweep["p"] - sweep["y"]).mean(axis=1), MODELS[name].estimator(), []

    def loss(size: int, fold: int) -> float:
        fits.append(size)
        return scorer.fold_loss(estimator, slice(size), scorer.folds[fold])

    start = time.process_time()
    sizes, losses = best_prefix(loss, len(errors), len(scorer.folds), exhaustive=False)
    seconds, ours, theirs = time.process_time() - start, sizes[losses.argmin()], errors.argmin() + 1
    others = [MODELS[name].estimator(seed=seed) for seed in (1, 2, 3)]
    fresh = {size: np.mean([scorer.loss(other, slice(size)) for other in others]) for size in {ours, theirs}}
    return {
        "literal size": theirs,
        "our size": ours,
        "error ratio": errors[ours - 1] / errors.min(),
        "with other seeds": fresh[ours] / fresh[theirs],
        "literal s": sweep["t"].sum(),
        "our s": seconds,
        "our fits": len(fits),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    folder, found = Path(sys.argv[1]), {}
    folder.mkdir(exist_ok=True)
    with single_threaded():
        for response in range(3):
            for name in NAMES:
                if not (path := folder / f"{response}_{name}.npz").exists():
                    literal(response, name, path)
                found[RUNS.columns[6 + response], name] = compare(name, dict(np.load(path)))
    table = pd.DataFrame(found).T
    print(table.round(3).to_string())
    print(table[["error ratio", "with other seeds"]].agg(["mean", "median", "max"]).round(3))
    print(f"{table['literal s'].sum() / table['our s'].sum():.1f} times faster")
