"""A fitted pipeline. It is all arrays, so it predicts without the libraries that fitted it."""

from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._numerics.validation.scores import means_by
from setpoint.features.selection import Selection
from setpoint.fitting.pipelines.preparation import Preparation
from setpoint.models.blend import Blend
from setpoint.models.forecast import LogisticForecast, Shape
from setpoint.models.runs import Runs
from setpoint.models.states import State

_FARTHEST_BEYOND = 3
"""Beyond this many lengths of a feature's range from the runs, an interval widens no further."""

_EMPTY_LEVEL = -2
"""Stands for an empty cell among a category's levels. An unknown label is already coded as -1."""

_NARROWEST_RANGE = 1e-100
"""Stands for the range of a constant feature, as a divisor."""


@dataclass(frozen=True)
class LibraryRegressor:
    """A library's estimator, which saw a standardised response and gives no interval of its own.

    Attributes:
        state: The estimator as arrays, or None if the runs held nothing to learn.
        single_precision: Whether it compares its inputs as float32.
        mean: The mean of the response in the runs.
        sd: Its standard deviation.
        low: The lowest value of each feature in the runs.
        high: The highest value of each.
        shape: The values that the response can have.
        variance: The variance of one new run, which validation supplies.
    """

    state: State | None
    single_precision: bool
    mean: float
    sd: float
    low: Vector
    high: Vector
    shape: Shape
    variance: float = 0.0

    def forecast(self, features: Matrix) -> LogisticForecast:
        """Return the distribution of a new run at each row of features.

        Outside the runs, (sd × d)² is added to the variance. d is the farthest that any feature lies beyond its tested
        range, in lengths of that range.
        """
        distances = np.abs(features - features.clip(self.low, self.high))
        lengths_beyond = (distances / (self.high - self.low).clip(_NARROWEST_RANGE)).max(axis=1, initial=0)
        variance = self.variance + (self.sd * lengths_beyond.clip(max=_FARTHEST_BEYOND)) ** 2
        if self.single_precision:
            features = features.astype(np.float32).astype(float)
        standardised = self.state.predict(features) if self.state else np.zeros(len(features))
        return LogisticForecast(self.shape.clip(self.mean + self.sd * standardised), variance, self.shape)

    def noise_share(self, features: Matrix) -> Vector:
        """Return zeros: held-out errors do not say how much of them is noise, so none is taken to average out."""
        return np.zeros(len(features))


@dataclass(frozen=True)
class TestedLevels:
    """A category's levels in the runs. A new one may differ from them by as much as they differ from each other.

    Attributes:
        column: The category's position among the inputs.
        known: The codes of the levels that some run had.
        variance: What a level that no run had adds to the variance of a prediction.
    """

    column: int
    known: Vector
    variance: float

    @classmethod
    def of(cls, runs: Runs) -> tuple["TestedLevels", ...]:
        """Return the tested levels of each category, except a category whose levels validation holds out whole.

        The held-out errors of such a category already show what a new level does.
        """
        categories = []
        for column in np.flatnonzero(runs.categorical).tolist():
            known, level = np.unique(runs.x[:, column], return_inverse=True)
            if runs.groups is not None and _is_each_level_in_one_group(level, runs.groups):
                continue
            variance = runs.y.var()
            if len(known) > 1:
                # The variance of one more level about the mean of k known ones is s² (1 + 1/k).
                variance = means_by(level, runs.y).var(ddof=1) * (1 + 1 / len(known))
            categories.append(cls(column, np.nan_to_num(known, nan=_EMPTY_LEVEL), float(variance)))
        return tuple(categories)

    def added_variance(self, x: Matrix) -> Vector:
        """Return the variance for each row of inputs that has a new level, and zero for the others."""
        is_known = np.isin(np.nan_to_num(x[:, self.column], nan=_EMPTY_LEVEL), self.known)
        return np.where(is_known, 0.0, self.variance)


def _is_each_level_in_one_group(level: Indices, groups: Indices) -> bool:
    pairs = np.unique([level, groups], axis=1)
    return bool(pairs.shape[1] == level.max() + 1)


@dataclass(frozen=True)
class FittedPipeline:
    """A fitted pipeline: its preparation of the features, its regressor, and what it chose along the way.

    Attributes:
        summary: The pipeline in a few words.
        preparation: The steps from inputs to the features that were kept.
        regressor: The default model or a library's, fitted to those features.
        offered: The number of features before selection.
        selection: How the selector chose, if there was one.
        tuned: The value that the tuner chose for each parameter, as text.
        levels: The tested levels of the categories.
    """

    summary: str
    preparation: Preparation
    regressor: Blend | LibraryRegressor
    offered: int
    selection: Selection | None
    tuned: dict[str, str]
    levels: tuple[TestedLevels, ...]

    @property
    def outliers(self) -> Indices:
        """The runs that were set aside, which only the default model does."""
        return self.regressor.outliers if isinstance(self.regressor, Blend) else np.arange(0)

    def forecast(self, x: Matrix) -> LogisticForecast:
        """Return the distribution of a new run at each row of inputs."""
        forecast = self.regressor.forecast(self.preparation(x))
        if isinstance(self.regressor, Blend) or not self.levels:
            return forecast
        for_new_levels = np.max([category.added_variance(x) for category in self.levels], axis=0)
        return replace(forecast, variance=forecast.variance + for_new_levels)

    def noise_share(self, x: Matrix) -> Vector:
        """Return the share of the forecast's variance which repeats of a run average out."""
        return self.regressor.noise_share(self.preparation(x))
