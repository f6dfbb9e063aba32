"""The small-data tasks: real tables cut into training and test settings."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

DATA = Path(os.environ.get("SETPOINT_DATA", Path(__file__).parents[2] / "shared" / "data"))
SIZES = (15, 30, 100)
SEEDS = range(5)


@dataclass(frozen=True)
class Task:
    table: str
    response: str
    size: int
    x: np.ndarray
    y: np.ndarray

    def splits(self, seeds: range = SEEDS) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]]:
        for seed in seeds:
            order = np.random.default_rng(seed).permutation(len(self.y))
            train, test = order[: self.size], order[self.size : self.size + 300]
            yield self.x[train], self.y[train], self.x[test], self.y[test]


def index() -> pd.DataFrame:
    if not (DATA / "index.csv").exists():
        raise SystemExit("Set SETPOINT_DATA to the folder of real tables.")
    tables = pd.read_csv(DATA / "index.csv")
    tables = tables[~tables["file"].str.startswith(("as-saved", "sensors"))]
    return tables.set_index(tables["file"].map(lambda file: Path(file).stem))


def runs(table: str, response: str) -> tuple[pd.DataFrame, pd.Series]:
    """The factors and the response of every complete row."""
    row = index().loc[table]
    factors = row["factors"].split("|")
    frame = pd.read_csv(DATA / row["file"])[[*factors, response]].dropna()
    return frame[factors], frame[response]


def settings(table: str, response: str) -> tuple[np.ndarray, np.ndarray]:
    """Repeats averaged and text one-hot encoded."""
    x, y = runs(table, response)
    means = x.join(y).groupby(list(x.columns), as_index=False).mean()
    return pd.get_dummies(means[x.columns]).to_numpy(float), means[response].to_numpy(float)


def tasks() -> list[Task]:
    found = []
    for table, responses in index()["benchmark_responses"].dropna().items():
        for response in responses.split("|"):
            x, y = settings(table, response)
            found += [Task(table, response, size, x, y) for size in SIZES if len(y) - size >= 8]
    return found


def set_aside() -> list[str]:
    """Every third table, by name. Look only at their total while trying ideas."""
    return sorted({task.table for task in tasks()})[1::3]


def geometric_mean(values: object) -> float:
    return float(np.exp(np.mean(np.log(values))))


def frame_of(x: np.ndarray, y: np.ndarray) -> pd.DataFrame:
    """Columns x0, x1, ... and y."""
    return pd.DataFrame(x).add_prefix("x").assign(y=y)
