"""Expansion, material fusion and selection behind scikit-learn's transformer protocol."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, MetaEstimatorMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from setpoint._numerics.arrays import Labels, Mask, Matrix
from setpoint._numerics.validation.inner import Scorer, cold_copy
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.grades import check_grades, grades_of
from setpoint.features.components import Components
from setpoint.features.encoding import Encoding
from setpoint.features.expansion import Products
from setpoint.features.selection import select
from setpoint.spec.methods import Materials


class Expansion(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """x, √x, x², x³ and ln(1 + x) of each column, and the products of any two, without duplicates."""

    def fit(self, X: Any, y: Any = None) -> Self:
        x = validate_data(self, X, dtype=np.float64)
        self.products_ = Products.learn(x, range(x.shape[1]))
        return self

    def transform(self, X: Any) -> Matrix:
        check_is_fitted(self, "products_")
        return self.products_(validate_data(self, X, reset=False, dtype=np.float64))

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Labels:
        check_is_fitted(self, "products_")
        known = getattr(self, "feature_names_in_", [f"x{j}" for j in range(self.n_features_in_)])
        return np.array(self.products_.names(list(known if input_features is None else input_features)), dtype=object)


class MaterialFusion(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Replaces a DataFrame's grade `columns` by their properties from `grades`, raw or as principal components.

    `grades` has a row for each grade. `key`, `properties` and `pattern` are as in a study file. The other columns come
    first, unchanged. A gap is filled with its column's mean, and marked in a further column.
    """

    def __init__(
        self,
        grades: pd.DataFrame,
        columns: Sequence[str],
        pca: bool = False,
        variance: float = 0.9,
        eigenvalue: float = 1.0,
        pattern: str | None = None,
        key: str | None = None,
        properties: Sequence[str] | None = None,
    ) -> None:
        self.grades = grades
        self.columns = columns
        self.pca = pca
        self.variance = variance
        self.eigenvalue = eigenvalue
        self.pattern = pattern
        self.key = key
        self.properties = properties

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        validate_data(self, X, skip_check_array=True)
        properties = None if self.properties is None else tuple(self.properties)
        declared = Materials("grades", tuple(self.columns), key=self.key, properties=properties, pattern=self.pattern)
        table, grades = table_from_frame(X), grades_of(table_from_frame(self.grades), declared)
        labels = [label for column in self.columns for label in check_grades(table, column, grades.split)]
        self.grades_ = grades = grades.with_levels(labels)
        levels = [grades.levels.get(name, ()) for name in grades.columns] * len(self.columns)
        x = self._described(X)
        self.encoding_ = Encoding.learn(x, range(x.shape[1]), np.array([bool(some) for some in levels]))
        names = self.encoding_.names([f"{c} {name}" for c in self.columns for name in grades.columns], levels)
        reducible = (self.encoding_.columns % len(grades.columns) >= len(grades.parts)) & ~self.encoding_.switch
        self.reduced_ = reducible & bool(self.pca)
        self.components_ = Components.learn(self.encoding_(x)[:, self.reduced_], self.variance, self.eigenvalue)
        self.others_ = [name for name in X.columns if name not in {table.find(column) for column in self.columns}]
        self.names_ = [name for name, gone in zip(names, self.reduced_, strict=True) if not gone]
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        check_is_fitted(self, "components_")
        x = self.encoding_(self._described(X))
        fused = np.hstack([x[:, ~self.reduced_], self.components_(x[:, self.reduced_])])
        return pd.concat([X[self.others_], pd.DataFrame(fused, X.index, self.names_ + self.components_.names)], axis=1)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Labels:
        check_is_fitted(self, "components_")
        return np.array([*self.others_, *self.names_, *self.components_.names], dtype=object)

    def _described(self, X: pd.DataFrame) -> Matrix:
        table, describe = table_from_frame(X), cache(self.grades_.describe)
        for column in self.columns:
            check_grades(table, column, describe)
        return np.hstack([[describe(label) for label in table.labels(column)] for column in self.columns])


class Selector(MetaEstimatorMixin, SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps the features with which `estimator` scores best on held-out rows.

    `method` is "genetic", or a ranking whose best prefix is kept: "shap", "mic", "mrmr", "boruta" or "rfe". `cv` is a
    splitter or a number of folds. After fitting, `chosen_` lists the features kept, best first, and `errors_` holds
    the MAE or RMSE at each of `sizes_`.
    """

    def __init__(
        self,
        estimator: Any,
        method: str = "mrmr",
        max_features: int | None = None,
        scoring: str = "mae",
        cv: Any = 5,
        exhaustive: bool = False,
        random_state: int | None = 0,
    ) -> None:
        self.estimator = estimator
        self.method = method
        self.max_features = max_features
        self.scoring = scoring
        self.cv = cv
        self.exhaustive = exhaustive
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        if self.max_features is not None and self.max_features < 1:
            raise ValueError(f"max_features is {self.max_features}, but must be 1 or more.")
        x, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        rng = np.random.default_rng(self.random_state)
        scorer = Scorer.of(x, y.astype(float), self.cv, groups, self.scoring, rng)
        seed, estimator = int(rng.integers(2**31)), cold_copy(self.estimator)
        found = select(self.method, estimator, scorer, x.shape[1], self.max_features, seed, exhaustive=self.exhaustive)
        self.chosen_, self.sizes_, self.errors_ = found.chosen, found.sizes, found.errors
        return self

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self, "chosen_")
        return np.isin(np.arange(self.n_features_in_), self.chosen_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
