"""Ways to put features in order, the most useful first."""

from collections.abc import Callable

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint.features.forest import RankingForest
from setpoint.features.information import mic

Ranking = Callable[[Matrix, Vector, np.random.Generator], Indices]
"""It may leave out features that it rejects, but never all."""

_MOST_ROWS, _MOST_EXPLAINED = 1000, 200
_TREES, _TREES_PER_ROUND = 100, 30
_ONE_BY_ONE = 12  # features; of more, a third go at a time
_ROUNDS, _SIGNIFICANCE, _FEWEST_SHADOWS = 20, 0.05, 5


def rank(method: str, x: Matrix, y: Vector, rng: np.random.Generator) -> Indices:
    """By one of the `RANKINGS`, on a sample if the rows are many."""
    rows = sample_rows(len(y), _MOST_ROWS, rng)
    return RANKINGS[method](x[rows], y[rows], rng)


def sample_rows(size: int, most: int, rng: np.random.Generator) -> Indices:
    return np.sort(rng.permutation(size)[:most])


def shap_values(x: Matrix, y: Vector, rng: np.random.Generator) -> tuple[Indices, Matrix]:
    """Some rows, and what each feature adds to a random forest's prediction of them, in the response's unit."""
    grown, rows = sample_rows(len(y), _MOST_ROWS, rng), sample_rows(len(y), _MOST_EXPLAINED, rng)
    return rows, RankingForest.grow(x[grown], y[grown], _TREES, rng).shap_values(x[rows]) * y[grown].std()


def _descending(scores: Vector) -> Indices:
    return np.argsort(-scores, kind="stable")


def _by_shap(x: Matrix, y: Vector, rng: np.random.Generator) -> Indices:
    return _descending(np.abs(shap_values(x, y, rng)[1]).mean(axis=0))


def _by_mic(x: Matrix, y: Vector, rng: np.random.Generator) -> Indices:
    """A few runs give many equal coefficients, among which the stronger correlation leads."""
    correlations = np.abs((y - y.mean()) @ (x - x.mean(axis=0))) / x.std(axis=0).clip(1e-300)
    return np.lexsort((-correlations, -mic(x, y).round(10)))


def _by_mrmr(x: Matrix, y: Vector, rng: np.random.Generator) -> Indices:
    """Next comes the feature whose information on y most exceeds its mean information on those already taken."""
    dependence = _Dependence(np.column_stack([x, y]))
    relevance, redundancy = dependence.on(-1)[:-1], np.zeros(x.shape[1])
    order: list[int] = []
    while len(order) < x.shape[1]:
        order.append(int(np.argmax(relevance - redundancy / max(len(order), 1))))
        relevance[order[-1]] = -np.inf
        redundancy += dependence.on(order[-1])[:-1]
    return np.array(order)


class _Dependence:
    """Mutual information I between columns, as 1 − exp(−2 I), which runs from 0 to 1 like a squared correlation.

    It is the larger of two low estimates: that of a Gaussian copula, which is sharp for a trend, and that of equally
    filled bins less its bias, which sees a dome.
    """

    def __init__(self, x: Matrix) -> None:
        from scipy.special import ndtri
        from scipy.stats import rankdata

        shares = (rankdata(x, axis=0) - 0.5) / len(x)
        scores = ndtri(shares) - ndtri(shares).mean(axis=0)
        self.scores = scores / np.linalg.norm(scores, axis=0).clip(1e-9)
        bins = int(np.clip(np.sqrt(len(x) / 5), 3, 8))
        self.cells = ((shares * bins).astype(int)[:, :, None] == np.arange(bins)).astype(float)
        self.margins = self.cells.mean(axis=0)

    def on(self, j: int) -> Vector:
        size = len(self.cells)
        joint = np.tensordot(self.cells, self.cells[:, j], (0, 0)) / size
        apart = self.margins[:, :, None] * self.margins[j]
        information = (joint * np.log(joint.clip(1e-300) / apart.clip(1e-300))).sum(axis=(1, 2))
        freedom = (self.margins > 0).sum(axis=1) - 1
        binned = -np.expm1(-2 * information + freedom * freedom[j] / size)
        return np.maximum(binned, (self.scores[:, j] @ self.scores) ** 2)


def _by_boruta(x: Matrix, y: Vector, rng: np.random.Generator) -> Indices:
    """A feature scores a hit when it outranks every shuffled copy. One with too few for a fair coin is rejected.

    The others, confirmed or tentative, come in the order of their hits.
    """
    from scipy.special import bdtr

    alive, (hits, total) = np.arange(x.shape[1]), np.zeros((2, x.shape[1]))
    for rounds in range(1, _ROUNDS + 1):
        shadows = rng.permuted(x[:, np.resize(alive, max(len(alive), _FEWEST_SHADOWS))], axis=0)
        importances = RankingForest.grow(np.hstack([x[:, alive], shadows]), y, _TREES_PER_ROUND, rng).importances()
        hits[alive] += importances[: len(alive)] > importances[len(alive) :].max()
        total[alive] += importances[: len(alive)]
        alive = alive[bdtr(hits[alive], rounds, 0.5) > _SIGNIFICANCE / rounds]
        if not len(alive) or (bdtr(rounds - hits[alive], rounds, 0.5) <= _SIGNIFICANCE / rounds).all():
            break
    order = np.lexsort((-total, -hits))
    return order[np.isin(order, alive)] if len(alive) else order[:1]


def _by_elimination(x: Matrix, y: Vector, rng: np.random.Generator) -> Indices:
    """The least important go, and the forest is grown again. The last to go leads."""
    order, left = np.arange(x.shape[1]), x.shape[1]
    while left > 1:
        importances = RankingForest.grow(x[:, order[:left]], y, _TREES_PER_ROUND, rng).importances()
        order[:left] = order[_descending(importances)]
        left = left - 1 if left <= _ONE_BY_ONE else max(2 * left // 3, _ONE_BY_ONE)
    return order


RANKINGS: dict[str, Ranking] = {
    "shap": _by_shap,
    "mic": _by_mic,
    "mrmr": _by_mrmr,
    "boruta": _by_boruta,
    "rfe": _by_elimination,
}
