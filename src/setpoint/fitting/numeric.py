"""A response that is a plain number, such as a hardness: its model, and its scorer."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.validation.calibration import LEVEL, variance_from_errors, widening_for_repeats
from setpoint.data.dataset import Dataset
from setpoint.fitting.learners import Regressor
from setpoint.fitting.pipelines.fitted import FittedPipeline, LibraryRegressor
from setpoint.fitting.protocols import CrossValidation, HeldOut, Scored, VarianceParts
from setpoint.fitting.verdicts import Assessment, assess
from setpoint.models.forecast import LogisticForecast

_Validation = CrossValidation[Regressor, LogisticForecast]


@dataclass(frozen=True)
class NumericModel:
    """The `ResponseModel` of a plain number.

    Attributes:
        predictor: The fit to all the runs.
        widening: The factor, 1 or more, on the predictor's intervals that makes them hold the held-out runs.
        assessment: The verdict, and the scores on held-out runs.
        kind: The tag by which a model file is read.
    """

    predictor: Regressor
    widening: float
    assessment: Assessment
    kind: Literal["number"] = "number"

    def forecast(self, inputs: Matrix) -> LogisticForecast:
        """Return the predictor's distribution for a new run at each row, widened."""
        return self.predictor.forecast(inputs).widened(self.widening)

    def variance_parts(self, inputs: Matrix) -> VarianceParts:
        """Split the widened variance in the proportion that the predictor puts down to noise."""
        forecast = self.forecast(inputs)
        total = forecast.variance * forecast.widening**2
        noise_share = self.predictor.noise_share(inputs)
        return VarianceParts(forecast.mean, model=total * (1 - noise_share), noise=total * noise_share)


def exact_forecast(values: Vector) -> LogisticForecast:
    """Return the forecast of numbers that a formula gives, which have no error."""
    return LogisticForecast(values, np.zeros(len(values)))


def score_numbers(data: Dataset, response: str, validation: _Validation) -> Scored:
    """Pool the held-out predictions, widen the intervals until they hold those runs, and give the verdict."""
    validation = _with_error_variance(data, response, validation)
    predictor, forecasts = validation.predictor, validation.forecasts
    y = data.y[response]
    tested = np.concatenate(validation.tested)
    order = np.argsort(tested)
    rows = tested[order]
    predicted = np.concatenate([forecast.mean for forecast in forecasts])[order]
    fold_misses = [forecast.misses(y[test], LEVEL) for forecast, test in zip(forecasts, validation.tested, strict=True)]
    misses = np.concatenate(fold_misses)[order]  # each error, as a share of its interval's half-width

    widening = widening_for_repeats(misses, data.structure.setting_ids[rows])
    low, high = np.hstack([forecast.widened(widening).interval(LEVEL) for forecast in forecasts])[:, order]
    outliers = data.rows(response)[predictor.outliers]
    assessment = assess(data, response, rows, predicted, misses, outliers, validation.method)
    return Scored(NumericModel(predictor, widening, assessment), HeldOut(rows, predicted, low, high))


def _with_error_variance(data: Dataset, response: str, validation: _Validation) -> _Validation:
    """Give a library's estimator the variance of its held-out errors, since it predicts no variance of its own.

    Each held-out run gets the variance of the other settings' errors only, so that its own error cannot widen its own
    interval. Any other predictor is returned unchanged.
    """
    predictor = validation.predictor
    if not (isinstance(predictor, FittedPipeline) and isinstance(predictor.regressor, LibraryRegressor)):
        return validation
    rows = np.concatenate(validation.tested)
    errors = np.concatenate([forecast.mean for forecast in validation.forecasts]) - data.y[response][rows]
    variance, from_other_settings = variance_from_errors(errors, data.structure.setting_ids[rows])
    fold_ends = np.cumsum([len(test) for test in validation.tested])
    added_variances = np.split(from_other_settings, fold_ends[:-1])
    forecasts = [
        replace(forecast, variance=forecast.variance + added)
        for forecast, added in zip(validation.forecasts, added_variances, strict=True)
    ]
    predictor = replace(predictor, regressor=replace(predictor.regressor, variance=variance))
    return replace(validation, predictor=predictor, forecasts=forecasts)
