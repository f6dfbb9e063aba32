"""Measures of error and summary statistics, as the published papers that setpoint follows report them."""

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._numerics.validation.scores import q2


def error_metrics(measured: Vector, predicted: Vector) -> dict[str, float]:
    """Return the errors of the predictions by every measure that the papers use.

    AARD, the average absolute relative deviation, is the mean of |error ÷ measured|. MAPE is AARD in percent, and PAP
    is 1 − AARD. Those three are NaN if a measured value is zero. R² and explained variance are NaN if all measured
    values are the same.
    """
    errors = predicted - measured
    varies = np.ptp(measured) > 0
    aard = float(np.mean(np.abs(errors / measured))) if measured.all() else np.nan
    return {
        "mae": float(np.mean(np.abs(errors))),
        "mse": float(np.mean(errors**2)),
        "rmse": float(np.sqrt(np.mean(errors**2))),
        "mape": 100 * aard,
        "r2": q2(measured, predicted) if varies else np.nan,
        "explained_variance": float(1 - errors.var() / measured.var()) if varies else np.nan,
        "aard": aard,
        "pap": 1 - aard,
    }


def summary_statistics(values: Vector) -> dict[str, float]:
    """Return the summary statistics by which the papers describe a training or a test set.

    The standard deviation, skewness and excess kurtosis are those of the values themselves, uncorrected.
    """
    low, q1, median, q3, high = np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist()
    z = (values - values.mean()) / values.std() if high > low else np.full(len(values), np.nan)
    return {
        "runs": len(values),
        "mean": float(values.mean()),
        "sd": float(values.std()),
        "min": low,
        "q1": q1,
        "median": median,
        "q3": q3,
        "max": high,
        "iqr": q3 - q1,
        "skewness": float(np.mean(z**3)),
        "kurtosis": float(np.mean(z**4) - 3),
    }
