"""Expansion, material fusion and selection behind scikit-learn's transformer protocol."""

from collections.abc import Sequence
from functools import cache
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, MetaEstimatorMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from setpoint._numerics.arrays import Labels, Mask, Matrix
from setpoint._numerics.validation.fold_scorer import FoldScorer, cold_copy
from setpoint.data.grade_tables import check_grades, grades_of
from setpoint.data.tables.frames import table_from_frame
from setpoint.features.components import Components
from setpoint.features.encoding import Encoding
from setpoint.features.expansion import Products
from setpoint.features.selection import select
from setpoint.spec.methods import Materials


class Expansion(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A transformer to x, √x, x², x³ and ln(1 + x) of each column, and the products of any two of those.

    The columns themselves come first. A root or a logarithm is left out if a training row lies outside its domain. So
    is a new feature that is constant, or that repeats a simpler one but for scale and offset.

    Attributes:
        products_: The features that were kept.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn which features exist and differ on these rows.

        Args:
            X: A row of numbers for each run, without gaps.
            y: Not used.

        Returns:
            This transformer, fitted.
        """
        x = validate_data(self, X, dtype=np.float64)
        self.products_ = Products.learn(x, range(x.shape[1]))
        return self

    def transform(self, X: Any) -> Matrix:
        """Return a column for each feature.

        Args:
            X: Rows with the columns that `fit` was given.
        """
        check_is_fitted(self, "products_")
        return self.products_(validate_data(self, X, reset=False, dtype=np.float64))

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Labels:
        """Return the name of each feature, such as `pressure³·√feed`.

        Args:
            input_features: The columns' names. By default those that `fit` saw, or else `x0`, `x1` and so on.
        """
        check_is_fitted(self, "products_")
        if input_features is None:
            numbered = [f"x{column}" for column in range(self.n_features_in_)]
            input_features = getattr(self, "feature_names_in_", numbered)
        return np.array(self.products_.names(list(input_features)), dtype=object)


class MaterialFusion(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A transformer that replaces the names of material grades by their properties, raw or as principal components.

    The other columns of the DataFrame come first, unchanged. A gap is filled with its column's mean, and marked in a
    further column.

    Args:
        grades: The table of properties, with a row for each grade.
        columns: The columns of `X` that name a grade.
        pca: Whether to replace the properties of all those columns together by their principal components.
        variance: With `pca`, components are kept until they hold this share of the variance.
        eigenvalue: With `pca`, every component whose eigenvalue is above this is kept as well.
        pattern: How to split a designation into the grade and other parts, such as `{grade}-{thickness}-{coating}`.
        key: The column of `grades` that holds their names. By default one named like a grade column or `grade`, or
            else the first.
        properties: The columns of `grades` to use. By default all numeric columns, except a row number or an ID.

    Attributes:
        components_: The principal components, with their `loadings` and `eigenvalues`.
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
        """Look up the grades of these runs, and learn the means and the components of their properties.

        Args:
            X: The runs, with the grade `columns`.
            y: Not used.

        Returns:
            This transformer, fitted.
        """
        validate_data(self, X, skip_check_array=True)
        properties = None if self.properties is None else tuple(self.properties)
        declared = Materials("grades", tuple(self.columns), key=self.key, properties=properties, pattern=self.pattern)
        table = table_from_frame(X)
        grades = grades_of(table_from_frame(self.grades), declared)
        designations = []
        for column in self.columns:
            designations += check_grades(table, column, grades.split)
        grades = grades.with_levels(designations)
        self.grades_ = grades

        # Each grade column is described by the parts of its designation, and then by its properties.
        x = self._described(X)
        names = []
        for column in self.columns:
            names += [f"{column} {name}" for name in grades.columns]
        levels = [grades.levels.get(name, ()) for name in grades.columns] * len(self.columns)
        is_category = np.array([bool(labels) for labels in levels])
        self.encoding_ = Encoding.learn(x, range(x.shape[1]), is_category)

        # `reduced_` marks the features that principal components replace: the properties, but not their switches.
        self.reduced_ = np.zeros(len(self.encoding_.columns), dtype=bool)
        if self.pca:
            is_property = self.encoding_.columns % len(grades.columns) >= len(grades.parts)
            self.reduced_ = is_property & ~self.encoding_.switch
        self.components_ = Components.learn(self.encoding_(x)[:, self.reduced_], self.variance, self.eigenvalue)

        grade_columns = {table.find(column) for column in self.columns}
        self.others_ = [name for name in X.columns if name not in grade_columns]
        self.names_ = list(compress(self.encoding_.names(names, levels), ~self.reduced_))
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        """Return the runs with properties in place of the grade columns, under the same index.

        Args:
            X: Runs with the columns that `fit` was given.
        """
        check_is_fitted(self, "components_")
        x = self.encoding_(self._described(X))
        fused = np.hstack([x[:, ~self.reduced_], self.components_(x[:, self.reduced_])])
        properties = pd.DataFrame(fused, index=X.index, columns=self.names_ + self.components_.names)
        return pd.concat([X[self.others_], properties], axis=1)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Labels:
        """Return the name of each column that `transform` gives.

        Args:
            input_features: Not used, since the names come from the DataFrame.
        """
        check_is_fitted(self, "components_")
        return np.array([*self.others_, *self.names_, *self.components_.names], dtype=object)

    def _described(self, X: pd.DataFrame) -> Matrix:
        """Return a row for each run: for each grade column, the parts of its designation and then its properties."""
        table = table_from_frame(X)
        describe = cache(self.grades_.describe)
        blocks = []
        for column in self.columns:
            check_grades(table, column, describe)
            blocks.append([describe(label) for label in table.labels(column)])
        return np.hstack(blocks)


class Selector(MetaEstimatorMixin, SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """A transformer that keeps the features with which an estimator scores best on held-out rows.

    Args:
        estimator: Any scikit-learn regressor. Copies of it are fitted to judge each choice.
        method: `genetic`, or a ranking whose best number of leading features is kept: `shap`, `mic`, `mrmr`, `boruta`
            or `rfe`.
        max_features: The most features to keep. By default there is no limit.
        scoring: `mae` or `r2`, of the pooled held-out predictions.
        cv: A scikit-learn splitter, a list of splits, or a number of folds in which equal rows stay together.
        exhaustive: Whether to score every number of ranked features on every fold, rather than the promising ones.
        random_state: The seed of the folds, and of the ranking or the genetic search.

    Attributes:
        chosen_: The positions of the features that are kept, best first if they were ranked.
        sizes_: The numbers of leading features that were scored on every fold.
        errors_: The MAE, or for `r2` the RMSE, at each of `sizes_`.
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
        """Choose the features.

        Args:
            X: A row of numbers for each run, without gaps.
            y: The result of each run.
            groups: A label for each run. Runs of one group are held out together.

        Returns:
            This transformer, fitted.
        """
        if self.max_features is not None and self.max_features < 1:
            raise ValueError(f"max_features is {self.max_features}, but must be 1 or more.")
        x, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        rng = np.random.default_rng(self.random_state)
        scorer = FoldScorer.of(x, y.astype(float), self.cv, groups, self.scoring, rng)
        selection = select(
            self.method,
            cold_copy(self.estimator),
            scorer,
            free=x.shape[1],
            most=self.max_features,
            seed=int(rng.integers(2**31)),
            exhaustive=self.exhaustive,
        )
        self.chosen_ = selection.chosen
        self.sizes_ = selection.sizes
        self.errors_ = selection.errors
        return self

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self, "chosen_")
        return np.isin(np.arange(self.n_features_in_), self.chosen_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
