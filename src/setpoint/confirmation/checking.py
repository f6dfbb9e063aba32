"""Whether one response's new runs came out as its model predicted.

They did unless one of three things is beyond chance: the mean at some setting, the number of single runs outside their
intervals, or the distance of any one run.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint._numerics.validation.folds import number_distinct_rows
from setpoint._numerics.validation.scores import means_by
from setpoint.confirmation.new_runs import NewRuns
from setpoint.fitting.model import Model
from setpoint.fitting.protocols import Forecast
from setpoint.objectives.candidates import Estimate
from setpoint.objectives.goals import meets_limits

ConfirmationVerdict = Literal["confirmed", "not confirmed", "inconclusive"]

# Too many runs are outside their intervals if the chance of so many is below this.
_SCATTER_P_VALUE = 0.025
# One run alone refutes the model if the chance that any run lies so far out is below this share of 1 − level. For 95%
# intervals that is 1%.
_GROSS_SHARE = 0.2
# A measurement that is outside its interval by less than this share of its size counts as inside.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class MeasuredBand:
    """Measured values, each beside the range in which it was expected."""

    measured: Vector
    predicted: Vector
    low: Vector
    high: Vector

    @classmethod
    def of(cls, measured: Vector, forecast: Forecast, level: float) -> "MeasuredBand":
        """Put measurements beside the intervals of their forecast."""
        return cls(measured, forecast.mean, *forecast.interval(level))

    @property
    def inside(self) -> Mask:
        """Which measurements lie in their intervals."""
        slack = _ROUNDING * np.abs(self.measured)
        return (self.low - slack <= self.measured) & (self.measured <= self.high + slack)

    def estimate(self, position: int) -> Estimate:
        """Return what was expected of one measurement."""
        return Estimate(float(self.predicted[position]), float(self.low[position]), float(self.high[position]))


@dataclass(frozen=True)
class ResponseCheck:
    """The new runs of one response, against its model.

    Attributes:
        outcome: Whether the runs confirm the model.
        rows: The runs' positions in the table.
        runs: Each run beside its interval.
        setting: Which setting each run was made at, counted from 0.
        means: The mean at each setting, beside the interval for the mean of so many runs.
        biased: Which means are off by more than chance allows among so many.
        scattered: Whether too many single runs are outside.
        gross: Which runs are too far outside for chance, even among so many.
        extrapolates: Which runs lie outside the tested region.
        in_spec: Which runs met the response's limits, if it has any.
    """

    outcome: ConfirmationVerdict
    rows: Indices
    runs: MeasuredBand
    setting: Indices
    means: MeasuredBand
    biased: Mask
    scattered: bool
    gross: Mask
    extrapolates: Mask
    in_spec: Mask | None

    @property
    def rows_by_setting(self) -> list[Indices]:
        """The rows of the table that were made at each setting."""
        return [self.rows[self.setting == setting] for setting in range(len(self.biased))]


def check_response(model: Model, name: str, new: NewRuns, level: float) -> ResponseCheck:
    """Compare the new runs that measured a response with its predictions."""
    from scipy.special import bdtrc

    rows = new.rows_of(name)
    x = new.settings[rows]
    y = new.results[name][rows]
    forecast = model.forecasts(x, new.averaged, [name])[name]
    runs = MeasuredBand.of(y, forecast, level)

    # Šidák's correction raises each confidence level, so that it holds for all the runs, or all the means, together.
    level_for_any_run = (1 - _GROSS_SHARE * (1 - level)) ** (1 / len(y))
    gross = ~MeasuredBand.of(y, forecast, level_for_any_run).inside
    _, first_runs, setting, repeats = np.unique(
        number_distinct_rows(x), return_index=True, return_inverse=True, return_counts=True
    )
    of_means = forecast_of_mean(model, x[first_runs], repeats, name, new.averaged)
    means = MeasuredBand.of(means_by(setting, y), of_means, level)
    level_for_any_mean = level ** (1 / len(first_runs))
    biased = ~MeasuredBand.of(means.measured, of_means, level_for_any_mean).inside

    outside = (~runs.inside).sum()
    # This is the binomial chance that at least so many runs fall outside their intervals.
    chance_of_so_many = bdtrc(outside - 1, len(y), 1 - level)
    scattered = bool(len(y) > 1 and chance_of_so_many < _SCATTER_P_VALUE)

    outcome: ConfirmationVerdict
    if biased.any() or scattered or gross.any():
        outcome = "not confirmed"
    elif model.trusted(name):
        outcome = "confirmed"
    else:
        outcome = "inconclusive"
    response = model.responses[name]
    in_spec = meets_limits(response, y) if response.has_limits else None
    return ResponseCheck(
        outcome=outcome,
        rows=rows,
        runs=runs,
        setting=setting,
        means=means,
        biased=biased,
        scattered=scattered,
        gross=gross,
        extrapolates=model.extrapolates(x),
        in_spec=in_spec,
    )


def forecast_of_mean(
    model: Model, settings: Matrix, repeats: Indices, name: str, averaged: list[int] | None = None
) -> Forecast:
    """Return the forecast for the mean of repeated runs at each setting.

    Their noise averages out, but the model's error does not, and neither does a condition that they share.
    """
    forecast = model.forecasts(settings, averaged, [name])[name]
    scatter = model.variance_sources(settings, averaged, [name])[name]
    total = scatter.model + scatter.noise + scatter.conditions
    share_averaged_out = scatter.noise / total.clip(1e-300) * (1 - 1 / repeats)
    return forecast.with_variance_share(1 - share_averaged_out)


def expected_means(model: Model, setting: Vector, repeats: int) -> dict[str, Estimate]:
    """Return what to expect of each measured response's mean over so many runs at one setting."""
    return {
        name: Estimate.of(forecast_of_mean(model, setting[None], np.array([repeats]), name)) for name in model.fitted
    }
