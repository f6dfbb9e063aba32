"""Scoring a scikit-learn estimator on folds, as selectors and tuners do many times over."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._numerics.validation.folds import Fold, identify, plan_folds

SCORES = {"mae": 1, "r2": 2}  # the power of the errors that each adds up


@dataclass(frozen=True)
class Scorer:
    x: Matrix
    y: Vector
    folds: list[Fold]
    score: str = "mae"

    def __post_init__(self) -> None:
        if self.score not in SCORES:
            raise ValueError(f'The score is {self.score!r}, but must be "mae" or "r2".')
        if not self.folds:
            raise ValueError("The runs cannot be split into folds: they are all of 1 sample, setting or group.")

    @classmethod
    def of(cls, x: Matrix, y: Vector, cv: Any, groups: Any, score: str, rng: np.random.Generator) -> "Scorer":
        """`cv` is a scikit-learn splitter, a list of splits, or a number of folds in which equal rows stay together."""
        if isinstance(cv, int | np.integer):
            codes = None if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1]
            return cls(x, y, plan_folds(identify(x), codes, None, len(x), rng, int(cv)).folds, score)
        splits = cv.split(x, y, groups) if hasattr(cv, "split") else cv
        return cls(x, y, [Fold(np.asarray(train), np.asarray(test)) for train, test in splits], score)

    @property
    def tested(self) -> int:
        return sum(len(fold.test) for fold in self.folds)

    @cached_property
    def _finite(self) -> bool:
        return bool(np.isfinite(self.x).all() and np.isfinite(self.y).all())

    def fold_loss(self, estimator: Any, columns: Indices | slice, fold: Fold) -> float:
        """The sum over the fold's held-out runs. It fits the estimator itself, not a copy.

        On a few runs scikit-learn's checks take longer than its fits, so parameters are checked only at the first.
        """
        from sklearn import config_context

        x, checked = self.x[:, columns], hasattr(estimator, "n_features_in_")
        with config_context(assume_finite=self._finite, skip_parameter_validation=checked):
            errors = estimator.fit(x[fold.train], self.y[fold.train]).predict(x[fold.test]) - self.y[fold.test]
        return float(np.nan_to_num(np.abs(errors) ** SCORES[self.score], nan=np.inf).sum())

    def loss(self, estimator: Any, columns: Indices | slice = slice(None)) -> float:
        """The mean absolute error or, for R², the mean squared error, of the pooled held-out predictions."""
        return sum(self.fold_loss(estimator, columns, fold) for fold in self.folds) / self.tested

    def error(self, loss: Vector) -> Vector:
        """A loss as MAE or RMSE."""
        return loss ** (1 / SCORES[self.score])


def cold_copy(estimator: Any) -> Any:
    """An unfitted copy that starts afresh at each fit. A warm start would carry held-out runs from fold to fold."""
    from sklearn.base import clone

    warm = [name for name in estimator.get_params() if name.rpartition("__")[2] == "warm_start"]
    return clone(estimator).set_params(**dict.fromkeys(warm, False))
