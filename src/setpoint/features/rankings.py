"""Ways to put features in order, the most useful first."""

from collections.abc import Callable

import numpy as np

from setpoint._numerics.arrays import TINY, Indices, Matrix, Vector
from setpoint.features.forest import RankingForest
from setpoint.features.information import mic

Ranking = Callable[[Matrix, Vector, np.random.Generator], Indices]
"""From features and a response to the features' positions, best first. It may reject some features, but never all."""

_MOST_ROWS = 1000
"""The most rows from which a ranking learns."""

_MOST_EXPLAINED = 200
"""The most rows for which SHAP values are worked out."""

_TREES = 100
"""The size of the forest that SHAP explains."""

_TREES_PER_ROUND = 30
"""The size of the forest in each round of Boruta and of elimination."""

_ONE_BY_ONE = 12
"""Elimination drops a third of the features at a time until this many remain, and then one at a time."""

_BORUTA_ROUNDS = 20
"""The most rounds of Boruta."""

_SIGNIFICANCE = 0.05
"""The level of Boruta's tests, before it is divided by the number of rounds so far."""

_FEWEST_SHADOWS = 5
"""The fewest shuffled copies with which Boruta's features compete."""

_MIC_DECIMALS = 10
"""Two maximal information coefficients are tied if they agree to this many decimals."""

_ROWS_PER_CELL = 5
"""Mutual information is estimated on a grid of bins with about this many rows in each cell."""

_FEWEST_BINS = 3
"""The fewest bins along each side of that grid."""

_MOST_BINS = 8
"""The most bins along each side of that grid."""

_LEAST_NORM = 1e-9
"""Keeps the normal scores of a constant column from being divided by zero."""


def rank(method: str, x: Matrix, y: Vector, rng: np.random.Generator) -> Indices:
    """Order the features by one of the `RANKINGS`, on a sample if the rows are many."""
    rows = sample_rows(len(y), _MOST_ROWS, rng)
    return RANKINGS[method](x[rows], y[rows], rng)


def sample_rows(size: int, most: int, rng: np.random.Generator) -> Indices:
    """Return at most `most` of `size` rows, chosen at random, in their own order."""
    return np.sort(rng.permutation(size)[:most])


def shap_values(x: Matrix, y: Vector, rng: np.random.Generator) -> tuple[Indices, Matrix]:
    """Return some rows, and what each feature adds to a random forest's prediction of them, in the response's unit."""
    training = sample_rows(len(y), _MOST_ROWS, rng)
    explained = sample_rows(len(y), _MOST_EXPLAINED, rng)
    forest = RankingForest.grow(x[training], y[training], _TREES, rng)
    return explained, forest.shap_values(x[explained]) * y[training].std()


def _descending(scores: Vector) -> Indices:
    return np.argsort(-scores, kind="stable")


def _by_shap(x: Matrix, y: Vector, rng: np.random.Generator) -> Indices:
    _, effects = shap_values(x, y, rng)
    return _descending(np.abs(effects).mean(axis=0))


def _by_mic(x: Matrix, y: Vector, rng: np.random.Generator) -> Indices:
    """Rank by the maximal information coefficient. Ties, common with few runs, go to the stronger correlation."""
    correlations = np.abs((y - y.mean()) @ (x - x.mean(axis=0))) / x.std(axis=0).clip(TINY)
    return np.lexsort((-correlations, -mic(x, y).round(_MIC_DECIMALS)))


def _by_mrmr(x: Matrix, y: Vector, rng: np.random.Generator) -> Indices:
    """Rank by minimum redundancy and maximum relevance.

    The next feature is the one whose information on y most exceeds its mean information on those already taken.
    """
    features = x.shape[1]
    dependence = _Dependence(np.column_stack([x, y]))
    relevance = dependence.on(features)[:features]  # y is the column after the features
    redundancy = np.zeros(features)
    order = []
    for taken in range(features):
        best = int(np.argmax(relevance - redundancy / max(taken, 1)))
        order.append(best)
        relevance[best] = -np.inf
        redundancy += dependence.on(best)[:features]
    return np.array(order)


class _Dependence:
    """Mutual information I between columns, as 1 − exp(−2 I), which runs from 0 to 1 like a squared correlation.

    It is the larger of two estimates that both err low. One assumes a Gaussian copula, and is precise for a trend. The
    other counts rows in equally filled bins and subtracts its bias, and also sees a rise and fall.
    """

    def __init__(self, x: Matrix) -> None:
        from scipy.special import ndtri
        from scipy.stats import rankdata

        shares = (rankdata(x, axis=0) - 0.5) / len(x)
        scores = ndtri(shares) - ndtri(shares).mean(axis=0)
        self._normal_scores = scores / np.linalg.norm(scores, axis=0).clip(_LEAST_NORM)
        bins = int(np.clip(np.sqrt(len(x) / _ROWS_PER_CELL), _FEWEST_BINS, _MOST_BINS))
        bin_of_value = (shares * bins).astype(int)
        self._in_bin = (bin_of_value[:, :, None] == np.arange(bins)).astype(float)  # (rows, columns, bins)
        self._margins = self._in_bin.mean(axis=0)

    def on(self, column: int) -> Vector:
        """Return the dependence of every column on this one."""
        rows = len(self._in_bin)
        joint = np.tensordot(self._in_bin, self._in_bin[:, column], (0, 0)) / rows
        if_independent = self._margins[:, :, None] * self._margins[column]
        information = (joint * np.log(joint.clip(TINY) / if_independent.clip(TINY))).sum(axis=(1, 2))
        degrees = (self._margins > 0).sum(axis=1) - 1
        by_bins = -np.expm1(-2 * information + degrees * degrees[column] / rows)
        by_copula = (self._normal_scores[:, column] @ self._normal_scores) ** 2
        return np.maximum(by_bins, by_copula)


def _by_boruta(x: Matrix, y: Vector, rng: np.random.Generator) -> Indices:
    """Rank by Boruta's hits, and reject a feature with significantly fewer than a fair coin would give it.

    In each round a feature scores a hit if it is more important than every shuffled copy, or shadow. All features that
    are not rejected are kept. If every one is rejected, the best is kept all the same.
    """
    from scipy.special import bdtr  # the binomial distribution function

    alive = np.arange(x.shape[1])
    hits = np.zeros(x.shape[1])
    total_importance = np.zeros(x.shape[1])
    for rounds in range(1, _BORUTA_ROUNDS + 1):
        shadows = rng.permuted(x[:, np.resize(alive, max(len(alive), _FEWEST_SHADOWS))], axis=0)
        forest = RankingForest.grow(np.hstack([x[:, alive], shadows]), y, _TREES_PER_ROUND, rng)
        importances, shadow_importances = np.split(forest.importances(), [len(alive)])
        hits[alive] += importances > shadow_importances.max()
        total_importance[alive] += importances

        threshold = _SIGNIFICANCE / rounds
        alive = alive[bdtr(hits[alive], rounds, 0.5) > threshold]
        is_confirmed = bdtr(rounds - hits[alive], rounds, 0.5) <= threshold
        if not len(alive) or is_confirmed.all():
            break
    order = np.lexsort((-total_importance, -hits))
    return order[np.isin(order, alive)] if len(alive) else order[:1]


def _by_elimination(x: Matrix, y: Vector, rng: np.random.Generator) -> Indices:
    """Drop the least important features, and grow the forest again. The last to go leads."""
    order = np.arange(x.shape[1])
    remaining = x.shape[1]
    while remaining > 1:
        importances = RankingForest.grow(x[:, order[:remaining]], y, _TREES_PER_ROUND, rng).importances()
        order[:remaining] = order[_descending(importances)]
        remaining = remaining - 1 if remaining <= _ONE_BY_ONE else max(2 * remaining // 3, _ONE_BY_ONE)
    return order


RANKINGS: dict[str, Ranking] = {
    "shap": _by_shap,
    "mic": _by_mic,
    "mrmr": _by_mrmr,
    "boruta": _by_boruta,
    "rfe": _by_elimination,
}
"""Each way to rank features, by the name that a study file or `Selector` gives it."""
