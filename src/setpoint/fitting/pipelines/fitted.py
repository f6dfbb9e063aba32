"""A fitted pipeline. It is all arrays, so it predicts without the libraries that fitted it."""

from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._numerics.validation.scores import means_by
from setpoint.features.selection import Selection
from setpoint.fitting.pipelines.preparation import Preparation
from setpoint.models.blend import Blend
from setpoint.models.forecast import Forecast, Shape
from setpoint.models.runs import Runs
from setpoint.models.states import State


@dataclass(frozen=True)
class Estimated:
    """A library's estimator, which saw a standardised response and gives no interval of its own."""

    state: State | None  # None if the runs held nothing to learn
    single_precision: bool  # it compares its inputs as float32
    mean: float
    sd: float
    low: Vector  # of each feature in the runs
    high: Vector
    shape: Shape
    variance: float = 0.0  # of one new run; validation supplies it

    def forecast(self, x: Matrix) -> Forecast:
        """The interval widens by the response's scatter for each range's length that a feature lies beyond the runs."""
        beyond = (np.abs(x - x.clip(self.low, self.high)) / (self.high - self.low).clip(1e-100)).max(axis=1, initial=0)
        x = x.astype(np.float32).astype(float) if self.single_precision else x
        standard = self.state.predict(x) if self.state else np.zeros(len(x))
        variance = self.variance + (self.sd * beyond.clip(max=3)) ** 2
        return Forecast(self.shape.clip(self.mean + self.sd * standard), variance, self.shape)

    def noise_share(self, x: Matrix) -> Vector:
        """Held-out errors do not say what of them is noise, so none is taken to average out."""
        return np.zeros(len(x))


@dataclass(frozen=True)
class Levels:
    """A category's levels in the runs. A new one may differ from them by as much as they differ from each other."""

    column: int
    known: Vector
    variance: float

    @classmethod
    def of(cls, runs: Runs) -> tuple["Levels", ...]:
        """Of every category, but one that validation holds out whole: its held-out errors already show that."""
        found = []
        for j in np.flatnonzero(runs.categorical).tolist():
            known, level = np.unique(runs.x[:, j], return_inverse=True)
            if runs.groups is None or np.unique([level, runs.groups], axis=1).shape[1] > len(known):
                variance = (
                    means_by(level, runs.y).var(ddof=1) * (1 + 1 / len(known)) if len(known) > 1 else runs.y.var()
                )
                found.append(cls(j, np.nan_to_num(known, nan=-2), float(variance)))
        return tuple(found)

    def doubt(self, x: Matrix) -> Vector:
        return self.variance * ~np.isin(np.nan_to_num(x[:, self.column], nan=-2), self.known)


@dataclass(frozen=True)
class Assembled:
    summary: str
    preparation: Preparation
    regressor: Blend | Estimated
    offered: int  # features, before selection
    selection: Selection | None
    tuned: dict[str, str]
    levels: tuple[Levels, ...]

    @property
    def outliers(self) -> Indices:
        return self.regressor.outliers if isinstance(self.regressor, Blend) else np.arange(0)

    def forecast(self, x: Matrix) -> Forecast:
        forecast = self.regressor.forecast(self.preparation(x))
        if isinstance(self.regressor, Blend) or not self.levels:
            return forecast
        return replace(forecast, variance=forecast.variance + np.max([some.doubt(x) for some in self.levels], axis=0))

    def noise_share(self, x: Matrix) -> Vector:
        return self.regressor.noise_share(self.preparation(x))
