"""Error, intervals and CPU time of the default model on the small-data tasks.

With --botorch, the peer's intervals and time are measured in the same run. Its errors are always the published ones.
"""

import sys
import time

import numpy as np
import pandas as pd
from peers import botorch
from tasks import DATA, Task, geometric_mean, set_aside, tasks
from threadpoolctl import threadpool_limits

from setpoint.models import AutoRegressor


def ours(x: np.ndarray, y: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    model = AutoRegressor().fit(x, y)
    return model.predict(new), *model.predict_interval(new)


def measure(model: object, task: Task) -> dict[str, float]:
    rows = []
    for x, y, new, truth in task.splits():
        start = time.process_time()
        mean, low, high = model(x, y, new)
        seconds = time.process_time() - start
        missed = (low - truth).clip(0) + (truth - high).clip(0)
        rows.append([np.mean((mean - truth) ** 2), np.mean(missed == 0), np.mean(high - low + 40 * missed), seconds])
    error, coverage, interval_score, seconds = np.mean(rows, axis=0)
    return {"rmse": np.sqrt(error), "coverage": coverage, "interval_score": interval_score, "ms": 1000 * seconds}


def table(model: object) -> pd.DataFrame:
    every = tasks()
    measure(model, every[0])  # imports and warm-up
    with threadpool_limits(1):
        scores = {(task.table, task.response, task.size): measure(model, task) for task in every}
    return pd.DataFrame(scores).T.rename_axis(["table", "response", "train_size"])


def main() -> None:
    scores = table(ours)
    published = pd.read_csv(DATA / "reference" / "peer_rmse.csv", index_col=[0, 1, 2])
    ratio = (scores["rmse"] / published["botorch_gp"]).dropna()
    tables, rng = ratio.index.unique("table"), np.random.default_rng(0)
    draws = [geometric_mean(pd.concat([ratio[t] for t in rng.choice(tables, len(tables))])) for _ in range(2000)]
    aside = ratio.index.get_level_values("table").isin(set_aside())
    print(f"Error relative to BoTorch, {len(ratio)} tasks: {geometric_mean(ratio):.3f}")
    print("95% bootstrap interval over tables: {:.3f} to {:.3f}".format(*np.quantile(draws, [0.025, 0.975])))
    print(f"Tables set aside: {geometric_mean(ratio[aside]):.3f}; the others: {geometric_mean(ratio[~aside]):.3f}")
    sizes = scores[["coverage", "ms"]].groupby("train_size").mean()
    sizes["error"] = ratio.groupby("train_size").agg(geometric_mean)
    print(f"CPU ms per fit, prediction and interval: {scores['ms'].mean():.1f}")
    if "--botorch" in sys.argv:
        peer = table(botorch)
        sizes[["botorch coverage", "botorch ms"]] = peer[["coverage", "ms"]].groupby("train_size").mean()
        relative = scores["interval_score"] / peer["interval_score"]
        sizes["relative interval score"] = relative.groupby("train_size").agg(geometric_mean)
        print(f"BoTorch: {peer['ms'].mean():.0f} ms, {peer['ms'].mean() / scores['ms'].mean():.0f} times ours")
        print(f"Its error here ÷ published: {geometric_mean(peer['rmse'] / published['botorch_gp']):.3f}")
    print(sizes.round(3).to_string())


if __name__ == "__main__":
    main()
