"""Choosing the features with which an estimator predicts held-out rows best."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Indices, Vector
from setpoint._numerics.memory import keep_freed_memory
from setpoint._numerics.validation.fold_scorer import FoldScorer
from setpoint._support.names import one_of
from setpoint.features.genetic import best_subset
from setpoint.features.prefixes import best_prefix
from setpoint.features.rankings import RANKINGS, rank

SELECTORS = (*RANKINGS, "genetic")
"""The name of each way to choose features."""


@dataclass(frozen=True)
class Selection:
    """The features that were chosen, and how other numbers of them did.

    Attributes:
        chosen: The positions of the chosen features, best first if they were ranked.
        sizes: The numbers of leading features that were scored on every fold. A genetic search has none.
        errors: The MAE or RMSE at each of those sizes.
    """

    chosen: Indices
    sizes: Indices
    errors: Vector


def select(
    method: str, estimator: Any, scorer: FoldScorer, free: int, most: int | None, seed: int, *, exhaustive: bool = False
) -> Selection:
    """Choose among the features of `scorer`.

    Args:
        method: One of `SELECTORS`.
        estimator: The model whose held-out error judges a choice. It is fitted many times over.
        scorer: The features, the response and the folds.
        free: How many of the first features are chosen among. Any others are always given to the estimator.
        most: The most features to choose, if there is a limit.
        seed: The seed of the ranking or of the genetic search.
        exhaustive: Whether to score every number of ranked features on every fold.
    """
    method = one_of(method, SELECTORS, "selector")
    keep_freed_memory()
    always = np.arange(free, scorer.x.shape[1])

    if method == "genetic":

        def subset_loss(subset: Indices) -> float:
            return scorer.loss(estimator, np.append(subset, always))

        chosen = best_subset(subset_loss, free, most or free, np.random.default_rng(seed))
        return Selection(chosen, sizes=np.arange(0), errors=np.empty(0))

    order = _cached_ranking(method, scorer.x[:, :free].tobytes(), scorer.y.tobytes(), seed)[:most]

    def prefix_loss(size: int, fold: int) -> float:
        return scorer.fold_loss(estimator, np.append(order[:size], always), scorer.folds[fold])

    sizes, losses = best_prefix(prefix_loss, len(order), len(scorer.folds), exhaustive)
    best_size = sizes[losses.argmin()]
    return Selection(order[:best_size].copy(), sizes, scorer.error(losses / scorer.tested))


@lru_cache(1)
def _cached_ranking(method: str, x: bytes, y: bytes, seed: int) -> Indices:
    """Rank, and remember the last ranking, since a comparison goes through every estimator on the same rows.

    The arrays come as bytes, because the cache needs arguments that it can hash.
    """
    response = np.frombuffer(y)
    features = np.frombuffer(x).reshape(len(response), -1)
    return rank(method, features, response, np.random.default_rng(seed))
