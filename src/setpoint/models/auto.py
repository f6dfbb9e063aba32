"""The default model behind scikit-learn's estimator protocol."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from setpoint._numerics.arrays import Vector
from setpoint._numerics.validation.calibration import check_level
from setpoint._support.jobs.threads import single_threaded
from setpoint.models.forecast import Forecast
from setpoint.models.runs import Runs
from setpoint.models.screening import fit_blends


class AutoRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A blend of Gaussian processes and trees that needs no tuning, with intervals for one new run.

    Empty cells are allowed in `X`. A DataFrame's text and category columns are categories; `categorical_features`
    lists further ones by position, name or mask. After fitting, `outliers_` holds the rows that were set aside.
    """

    def __init__(self, categorical_features: Sequence[int | str] | None = None, random_state: int | None = 0) -> None:
        self.categorical_features = categorical_features
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Runs of one group are held out together wherever the model weighs its parts."""
        self.levels_ = _levels(X)
        x, y = validate_data(self, self._coded(X), y, dtype=np.float64, y_numeric=True, ensure_all_finite="allow-nan")
        categorical = np.zeros(x.shape[1], dtype=bool)
        categorical[[*self.levels_, *self._listed()]] = True
        if groups is not None:
            check_consistent_length(x, groups)
            groups = pd.factorize(np.asarray(groups))[0]
        seed = int(np.random.default_rng(self.random_state).integers(2**31))
        with single_threaded():
            (self.blend_,) = fit_blends([Runs(x, y.astype(float), categorical, groups)], seed)
        self.outliers_ = self.blend_.outliers
        return self

    def predict(self, X: Any) -> Vector:
        """The expected response."""
        return self._forecast(X).mean

    def predict_interval(self, X: Any, level: float = 0.95) -> tuple[Vector, Vector]:
        """The range that holds one new run with probability `level`."""
        check_level(level)
        return self._forecast(X).interval(level)

    def _forecast(self, X: Any) -> Forecast:
        check_is_fitted(self, "blend_")
        x = validate_data(self, self._coded(X), reset=False, dtype=np.float64, ensure_all_finite="allow-nan")
        with single_threaded():
            return self.blend_.forecast(x)

    def _coded(self, X: Any) -> Any:
        if not self.levels_:
            return X
        coded = pd.DataFrame(X).copy()
        for j, levels in self.levels_.items():
            if j < coded.shape[1]:
                column = coded.iloc[:, j].astype(object)
                coded.isetitem(j, np.where(column.isna(), np.nan, levels.get_indexer(pd.Index(column))))
        return coded

    def _listed(self) -> list[int]:
        listed = [] if self.categorical_features is None else list(self.categorical_features)
        if np.asarray(listed).dtype != bool:
            return [self._position(feature) for feature in listed]
        if len(listed) != self.n_features_in_:
            raise ValueError(f"categorical_features is a mask of {len(listed)} columns, not {self.n_features_in_}.")
        return np.flatnonzero(listed).tolist()

    def _position(self, feature: int | str) -> int:
        names = list(getattr(self, "feature_names_in_", ()))
        if feature in names:
            return names.index(feature)
        if isinstance(feature, str) or not 0 <= feature < self.n_features_in_:
            raise ValueError(f"categorical_features names {feature!r}, which is not a column of X.")
        return feature

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _levels(X: Any) -> "dict[int, pd.Index[Any]]":
    if not isinstance(X, pd.DataFrame):
        return {}
    columns = (X.iloc[:, j].infer_objects() for j in range(X.shape[1]))
    return {
        j: pd.Index(sorted(column.dropna().unique(), key=str), dtype=object)
        for j, column in enumerate(columns)
        if not pd.api.types.is_numeric_dtype(column)
    }
