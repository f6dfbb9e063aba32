"""Scoring a scikit-learn estimator on folds, as selectors and tuners do many times over."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._numerics.validation.folds import Fold, number_distinct_rows, plan_folds

SCORES = {"mae": 1, "r2": 2}
"""Each score, with the power of the absolute errors that it adds up."""


@dataclass(frozen=True)
class FoldScorer:
    """Runs and their folds, on which any estimator's held-out loss can be worked out.

    Attributes:
        x: The features, with a row for each run.
        y: The result of each run.
        folds: How the runs are split.
        score: One of `SCORES`.
    """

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
    def of(cls, x: Matrix, y: Vector, cv: Any, groups: Any, score: str, rng: np.random.Generator) -> "FoldScorer":
        """Make a scorer from arguments as scikit-learn takes them.

        `cv` is a splitter, a list of splits, or a number of folds in which equal rows stay together.
        """
        if isinstance(cv, int | np.integer):
            codes = None if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1]
            plan = plan_folds(number_distinct_rows(x), groups=codes, times=None, points=len(x), rng=rng, folds=int(cv))
            return cls(x, y, plan.folds, score)
        splits = cv.split(x, y, groups) if hasattr(cv, "split") else cv
        return cls(x, y, [Fold(np.asarray(train), np.asarray(test)) for train, test in splits], score)

    @property
    def tested(self) -> int:
        """The number of held-out runs in all the folds together."""
        return sum(len(fold.test) for fold in self.folds)

    @cached_property
    def _is_all_finite(self) -> bool:
        return bool(np.isfinite(self.x).all() and np.isfinite(self.y).all())

    def fold_loss(self, estimator: Any, columns: Indices | slice, fold: Fold) -> float:
        """Return the summed loss of the fold's held-out runs. It fits the estimator itself, not a copy.

        On a few runs scikit-learn's checks take longer than its fits, so parameters are checked at the first fit only.
        """
        from sklearn import config_context

        x = self.x[:, columns]
        was_fitted_before = hasattr(estimator, "n_features_in_")
        with config_context(assume_finite=self._is_all_finite, skip_parameter_validation=was_fitted_before):
            predicted = estimator.fit(x[fold.train], self.y[fold.train]).predict(x[fold.test])
        errors = predicted - self.y[fold.test]
        return float(np.nan_to_num(np.abs(errors) ** SCORES[self.score], nan=np.inf).sum())

    def loss(self, estimator: Any, columns: Indices | slice = slice(None)) -> float:
        """Return the mean absolute error or, for R², the mean squared error, of the pooled held-out predictions."""
        return sum(self.fold_loss(estimator, columns, fold) for fold in self.folds) / self.tested

    def error(self, loss: Vector) -> Vector:
        """Return a mean loss in the response's own unit, as MAE or RMSE."""
        return loss ** (1 / SCORES[self.score])


def cold_copy(estimator: Any) -> Any:
    """Return an unfitted copy that starts afresh at each fit.

    A warm start would carry held-out runs from fold to fold.
    """
    from sklearn.base import clone

    warm = [name for name in estimator.get_params() if name == "warm_start" or name.endswith("__warm_start")]
    return clone(estimator).set_params(**dict.fromkeys(warm, False))
