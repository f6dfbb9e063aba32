"""Choosing the features with which an estimator predicts held-out rows best."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Indices, Vector
from setpoint._numerics.validation.inner import Scorer
from setpoint._support.names import one_of
from setpoint.features.genetic import breed
from setpoint.features.prefixes import best_prefix
from setpoint.features.rankings import RANKINGS, rank

SELECTORS = (*RANKINGS, "genetic")


@dataclass(frozen=True)
class Selection:
    chosen: Indices  # best first, if they were ranked
    sizes: Indices  # the prefixes that were scored on every fold
    errors: Vector  # their MAE or RMSE


def select(
    method: str, estimator: Any, scorer: Scorer, free: int, most: int | None, seed: int, *, exhaustive: bool = False
) -> Selection:
    """Among the first `free` columns. Any others are always given to the estimator."""
    method = one_of(method, SELECTORS, "selector")
    always = np.arange(free, scorer.x.shape[1])
    if method == "genetic":
        rng = np.random.default_rng(seed)
        chosen = breed(lambda some: scorer.loss(estimator, np.append(some, always)), free, most or free, rng)
        return Selection(chosen, np.arange(0), np.empty(0))
    order = _ranking(method, scorer.x[:, :free].tobytes(), scorer.y.tobytes(), seed)[:most]

    def loss(size: int, fold: int) -> float:
        return scorer.fold_loss(estimator, np.append(order[:size], always), scorer.folds[fold])

    sizes, losses = best_prefix(loss, len(order), len(scorer.folds), exhaustive)
    return Selection(order[: sizes[losses.argmin()]].copy(), sizes, scorer.error(losses / scorer.tested))


@lru_cache(1)
def _ranking(method: str, x: bytes, y: bytes, seed: int) -> Indices:
    """The last is kept, since a comparison goes through every estimator on the same rows."""
    response = np.frombuffer(y)
    return rank(method, np.frombuffer(x).reshape(len(response), -1), response, np.random.default_rng(seed))
