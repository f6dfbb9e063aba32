"""What every kind of response provides, so that the rest of the product need not know which kind it has.

    Predictor       a model as fitted to one set of runs, such as the training runs of a fold
    ResponseModel   the predictor of all the runs, once it has been validated; this is what a model file holds
    Forecast        what either of them predicts: a distribution for one new run at each of many settings

A kind's scorer turns a `CrossValidation` into a `ResponseModel`. `numeric.py` is the example to follow, and `kinds.py`
lists the kinds. `inputs` always has a row for each setting, and the columns of a dataset's `fused_inputs`.
"""

from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar, runtime_checkable

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint.fitting.verdicts import Assessment


@runtime_checkable
class Forecast(Protocol):
    """The predictive distribution of one new run at each of some settings. A vector has an entry for each setting."""

    @property
    def mean(self) -> Vector:
        """The expected result."""

    @property
    def variance(self) -> Vector:
        """The variance before any calibration. It is zero only where the result is certain."""

    @property
    def bounds(self) -> Matrix | None:
        """The lowest and the highest possible result at each setting, as two rows, or None.

        A result has such bounds when it is exact under each condition, as a formula of noise factors is.
        """

    def interval(self, level: float) -> tuple[Vector, Vector]:
        """Return the low and high ends of the interval at this level, such as 0.95. It holds the mean."""

    def chance(self, low: float | None, high: float | None) -> Vector:
        """Return the probability of a result from `low` to `high`. None is no limit."""

    def log_chance(self, low: float | None, high: float | None) -> Vector:
        """Return the logarithm of `chance`, accurate far into the tails so that a search can climb it."""

    def quantiles(self, shares: Vector) -> Matrix:
        """Return a row for each share: the values that a result falls below with that probability."""

    def draws(self, count: int, rng: np.random.Generator) -> Matrix:
        """Return `count` rows of possible results, with a column for each setting."""

    def with_variance_share(self, share: Vector) -> "Forecast":
        """Return the forecast with this share of its variance at each setting, as for the mean of repeated runs."""

    def pooled(self, weights: Vector, *, bounded: bool = True) -> "Forecast":
        """Merge each `len(weights)` consecutive rows, one setting under several conditions, into one distribution.

        `bounded` says that these conditions are all that can occur. Pass False if they are only a sample.
        """


@runtime_checkable
class Predictor(Protocol):
    """A model of one response, as fitted to one set of runs."""

    @property
    def outliers(self) -> Indices:
        """The positions, among the runs that it was fitted to, of those that it set aside."""

    def forecast(self, inputs: Matrix, /) -> Forecast:
        """Return the model's own distribution for a new run at each row, before any calibration."""


class VarianceParts(NamedTuple):
    """The mean of one new run at each setting, and its variance in two parts.

    Attributes:
        mean: The expected result.
        model: The part that comes from not knowing the mean, which repeats of the run share.
        noise: The part that repeats of the run average out.
    """

    mean: Vector
    model: Vector
    noise: Vector


@runtime_checkable
class ResponseModel(Protocol):
    """The validated model of one response. It is a frozen dataclass of plain values and arrays, so it can be saved."""

    @property
    def kind(self) -> str:
        """The name under which `kinds.KINDS` lists its kind. It is a field, so that model files carry it."""

    @property
    def predictor(self) -> Predictor:
        """The fit to all the runs."""

    @property
    def assessment(self) -> Assessment:
        """Its verdict, and its scores on held-out runs."""

    def forecast(self, inputs: Matrix) -> Forecast:
        """Return the calibrated distribution for a new run at each row."""

    def variance_parts(self, inputs: Matrix) -> VarianceParts:
        """Return the mean of `forecast`, and its variance split into the model's uncertainty and run-to-run noise."""


PredictorT = TypeVar("PredictorT", bound=Predictor)
"""The predictors that one kind's learner makes."""

ForecastT = TypeVar("ForecastT", bound=Forecast)
"""The forecasts that those predictors make."""


@dataclass(frozen=True)
class CrossValidation(Generic[PredictorT, ForecastT]):
    """What a scorer is given: the fit to all of a response's runs, and what the fits without each fold predicted.

    Attributes:
        predictor: The fit to all the runs.
        tested: For each fold, the rows of the dataset that were held out.
        forecasts: For each fold, the forecast of those rows.
        method: How the runs were split, in words.
    """

    predictor: PredictorT
    tested: list[Indices]
    forecasts: list[ForecastT]
    method: str


@dataclass(frozen=True)
class HeldOut:
    """Predictions of runs by models that never saw them.

    Attributes:
        rows: The rows of the dataset that were held out, in rising order.
        predicted: The mean that was predicted for each.
        low: The low end of its calibrated 95% interval.
        high: The high end of that interval.
    """

    rows: Indices
    predicted: Vector
    low: Vector
    high: Vector


class Scored(NamedTuple):
    """What a scorer returns: the response's model, and the held-out predictions that it was judged by."""

    model: ResponseModel
    held_out: HeldOut
