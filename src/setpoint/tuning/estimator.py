"""Tuning behind scikit-learn's estimator protocol."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from setpoint._numerics.arrays import Vector
from setpoint._numerics.validation.inner import Scorer, cold_copy
from setpoint.tuning.dials import Searched
from setpoint.tuning.tuners import tune


class TunedRegressor(MetaEstimatorMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """`estimator` with the parameters from `space` that score best on held-out rows.

    `space` maps names to lists of values or to a `Range`. `cv` is a splitter or a number of folds. After fitting there
    are `best_params_`, `best_estimator_`, and each trial's parameters and MAE or RMSE in `trials_` and `errors_`.
    """

    def __init__(
        self,
        estimator: Any,
        space: Searched,
        method: str = "bayesian",
        trials: int = 25,
        scoring: str = "mae",
        cv: Any = 5,
        random_state: int | None = 0,
    ) -> None:
        self.estimator = estimator
        self.space = space
        self.method = method
        self.trials = trials
        self.scoring = scoring
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        x, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        rng = np.random.default_rng(self.random_state)
        scorer = Scorer.of(x, y, self.cv, groups, self.scoring, rng)
        made = tune(lambda tried: scorer.loss(self._with(tried)), self.space, self.method, self.trials, rng)
        self.trials_, self.errors_, self.best_params_ = made.parameters, scorer.error(made.losses), made.best
        self.best_estimator_ = self._with(made.best).fit(x, y)
        return self

    def predict(self, X: Any) -> Vector:
        check_is_fitted(self, "best_estimator_")
        return self.best_estimator_.predict(validate_data(self, X, reset=False, dtype=np.float64))

    def _with(self, parameters: dict[str, Any]) -> Any:
        return cold_copy(self.estimator).set_params(**parameters)
