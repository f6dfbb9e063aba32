"""Tuning behind scikit-learn's estimator protocol."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from setpoint._numerics.arrays import Vector
from setpoint._numerics.validation.fold_scorer import FoldScorer, cold_copy
from setpoint.tuning.space import SearchSpace
from setpoint.tuning.tuners import tune


class TunedRegressor(MetaEstimatorMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A regressor whose parameters are chosen by how well it scores on held-out rows.

    Args:
        estimator: Any scikit-learn regressor. Only copies of it are fitted.
        space: Each parameter's name, with a list of its values or with a `Range`.
        method: `bayesian` (by expected improvement), `bayesian-pi` (by the probability of improvement), `grid`, or
            one of `setpoint.search.OPTIMISERS`.
        trials: The most sets of parameters to try. A grid is always tried whole.
        scoring: `mae` or `r2`, of the pooled held-out predictions.
        cv: A scikit-learn splitter, a list of splits, or a number of folds in which equal rows stay together.
        random_state: The seed of the folds and of the search.

    Attributes:
        best_params_: The parameters that scored best.
        best_estimator_: The estimator with those parameters, fitted to all rows.
        trials_: The parameters of each trial, in order.
        errors_: The MAE, or for `r2` the RMSE, of each trial. It is NaN where the estimator refused the parameters.
    """

    def __init__(
        self,
        estimator: Any,
        space: SearchSpace,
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
        """Search for the best parameters, and then fit the estimator with them.

        Args:
            X: A row of numbers for each run, without gaps.
            y: The result of each run.
            groups: A label for each run. Runs of one group are held out together.

        Returns:
            This estimator, fitted.
        """
        x, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        rng = np.random.default_rng(self.random_state)
        scorer = FoldScorer.of(x, y, self.cv, groups, self.scoring, rng)

        def loss(parameters: dict[str, Any]) -> float:
            return scorer.loss(self._copy_with(parameters))

        trials = tune(loss, self.space, self.method, self.trials, rng)
        self.trials_ = trials.parameters
        self.errors_ = scorer.error(trials.losses)
        self.best_params_ = trials.best
        self.best_estimator_ = self._copy_with(trials.best).fit(x, y)
        return self

    def predict(self, X: Any) -> Vector:
        """Return the best estimator's prediction for each row.

        Args:
            X: Rows with the columns that `fit` was given.
        """
        check_is_fitted(self, "best_estimator_")
        return self.best_estimator_.predict(validate_data(self, X, reset=False, dtype=np.float64))

    def _copy_with(self, parameters: dict[str, Any]) -> Any:
        return cold_copy(self.estimator).set_params(**parameters)
