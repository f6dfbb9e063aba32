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
from setpoint.models.forecast import LogisticForecast
from setpoint.models.runs import Runs
from setpoint.models.screening import fit_blends


class AutoRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A blend of Gaussian processes and trees that needs no tuning, with intervals for one new run.

    Empty cells are allowed in `X`. A DataFrame's text and category columns are categories.

    Args:
        categorical_features: Further columns to treat as categories: their positions, their names, or a mask.
        random_state: The seed for sampling and for the trees, which only large tables need.

    Attributes:
        outliers_: The positions of the rows that were set aside as gross outliers.
        levels_: The levels of each text or category column, by the column's position.
        blend_: The fitted model.
    """

    def __init__(self, categorical_features: Sequence[int | str] | None = None, random_state: int | None = 0) -> None:
        self.categorical_features = categorical_features
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit the model.

        Args:
            X: The settings, as an array or a DataFrame with a row for each run.
            y: The result of each run.
            groups: A label for each run. Runs of one group are held out together wherever the model weighs its parts.

        Returns:
            This estimator, fitted.
        """
        self.levels_ = _text_levels(X)
        x, y = validate_data(
            self, self._with_level_codes(X), y, dtype=np.float64, y_numeric=True, ensure_all_finite="allow-nan"
        )
        categorical = np.zeros(x.shape[1], dtype=bool)
        categorical[[*self.levels_, *self._listed_categories()]] = True
        if groups is not None:
            check_consistent_length(x, groups)
            groups, _ = pd.factorize(np.asarray(groups))
        seed = int(np.random.default_rng(self.random_state).integers(2**31))
        with single_threaded():
            (self.blend_,) = fit_blends([Runs(x, y.astype(float), categorical, groups)], seed)
        self.outliers_ = self.blend_.outliers
        return self

    def predict(self, X: Any) -> Vector:
        """Return the expected response at each setting.

        Args:
            X: The settings, with the columns that `fit` was given.
        """
        return self._forecast(X).mean

    def predict_interval(self, X: Any, level: float = 0.95) -> tuple[Vector, Vector]:
        """Return the range in which one new run at each setting is expected to fall.

        Args:
            X: The settings, with the columns that `fit` was given.
            level: The probability that the range holds the run.

        Returns:
            The low ends and the high ends.
        """
        check_level(level)
        return self._forecast(X).interval(level)

    def _forecast(self, X: Any) -> LogisticForecast:
        check_is_fitted(self, "blend_")
        x = validate_data(self, self._with_level_codes(X), reset=False, dtype=np.float64, ensure_all_finite="allow-nan")
        with single_threaded():
            return self.blend_.forecast(x)

    def _with_level_codes(self, X: Any) -> Any:
        """Replace each level by its position among the known ones. An unseen level becomes −1."""
        if not self.levels_:
            return X
        coded = pd.DataFrame(X).copy()
        for position, levels in self.levels_.items():
            if position < coded.shape[1]:  # if not, scikit-learn's own check will say that columns are missing
                column = coded.iloc[:, position].astype(object)
                coded.isetitem(position, np.where(column.isna(), np.nan, levels.get_indexer(pd.Index(column))))
        return coded

    def _listed_categories(self) -> list[int]:
        """Return the positions of the columns that `categorical_features` names, numbers or masks."""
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


def _text_levels(X: Any) -> "dict[int, pd.Index[Any]]":
    """Return the sorted levels of each of a DataFrame's columns that is not numeric, by the column's position."""
    if not isinstance(X, pd.DataFrame):
        return {}
    levels = {}
    for position in range(X.shape[1]):
        column = X.iloc[:, position].infer_objects()
        if not pd.api.types.is_numeric_dtype(column):
            levels[position] = pd.Index(sorted(column.dropna().unique(), key=str), dtype=object)
    return levels
