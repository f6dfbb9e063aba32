"""The fitted monitor, as a model file holds it. The names of these records' fields are part of the file format."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from os import PathLike

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector, is_finite
from setpoint._support.names import listing, one_of, quote
from setpoint._support.store.records import from_state
from setpoint._support.store.stored import Stored, opened_model_file
from setpoint.data.tables.table import Table
from setpoint.errors import ModelFileError, SpecError
from setpoint.fitting.verdicts import Assessment
from setpoint.messages import Phrase
from setpoint.models.forecast import LogisticForecast, Shape
from setpoint.monitor.cuts import Cuts
from setpoint.monitor.estimators.catalogue import Estimator
from setpoint.monitor.history import CutHistory
from setpoint.monitor.roles import IGNORED
from setpoint.signals.recipe import Recipe
from setpoint.spec.axis import Axis

# A feature is far outside its training range if it lies beyond it by this share of that range.
_MARGIN = 0.25

# A cut extrapolates if more than this share of its features are far outside.
_MOST_FAR_OUTSIDE = 0.1


@dataclass(frozen=True)
class ErrorModel:
    """The error of an estimate for a new tool. It grows with the estimate, as scatter does with wear.

        variance of an estimate = variance × (1 + max(estimate − least, 0) / sd)

    Attributes:
        least: The lowest measured value. If that is not negative, neither is any estimate or interval.
        sd: The standard deviation of the measured values.
        variance: The variance of an estimate at that lowest value.
        widening: The factor by which intervals are widened to hold the held-out cuts.
    """

    least: float
    sd: float
    variance: float
    widening: float

    def forecast(self, estimates: Vector) -> LogisticForecast:
        """Return the distribution of the true values about these estimates."""
        variance = self.variance * ((estimates - self.least).clip(0) / self.sd + 1)
        shape = Shape(floor=0.0) if self.least >= 0 else Shape()
        return LogisticForecast(estimates, variance, shape, self.widening)


@dataclass(frozen=True)
class MonitoredResponse:
    """One response of a monitor.

    Attributes:
        estimator: Its fitted estimator.
        unit: Its unit, or an empty text.
        grows: Whether it only grows along a tool, so that an estimate never falls.
        spread: The error of an estimate.
        assessment: How well it was estimated on tools that were left out.
        limit: The value at which to change the tool, if there is one.
    """

    estimator: Estimator
    unit: str
    grows: bool
    spread: ErrorModel
    assessment: Assessment
    limit: float | None


@dataclass(frozen=True, repr=False, eq=False)
class FittedMonitor(Stored):
    """All that a monitor has learned. It works on arrays; `Monitor` reads tables and recordings for it.

    Attributes:
        model: The name of the model, such as `default`.
        responses: The responses by name.
        recipe: How to make the features of a recording, or None if they were the user's own.
        features: The columns of the features.
        parameters: The cutting parameters, with their tested ranges or labels.
        group: The column that names the tool, if any.
        time: The column of the tool's cutting time so far, if any.
        low: The least training value of each feature, followed by the least age.
        high: The greatest values, in the same order.
        starts: For a column that counts cuts or time, the value past which a cut is not its tool's first.
        ignored: The columns that the user left out.
        percent_as_fraction: Whether it learned 12% as 0.12, as monitors in files of format 2 did.
    """

    model: str
    responses: dict[str, MonitoredResponse]
    recipe: Recipe | None
    features: tuple[str, ...]
    parameters: tuple[Axis, ...]
    group: str | None
    time: str | None
    low: Vector
    high: Vector
    starts: dict[str, float]
    ignored: tuple[str, ...]
    percent_as_fraction: bool = False

    @classmethod
    def of(cls, cuts: Cuts, model: str, responses: dict[str, MonitoredResponse]) -> "FittedMonitor":
        """Put fitted responses together with what must be remembered of the cuts that they learned from."""
        seen = np.column_stack([cuts.history.features, cuts.history.age])
        return cls(
            model=model,
            responses=responses,
            recipe=cuts.recipe,
            features=cuts.columns.features,
            parameters=cuts.axes,
            group=cuts.columns.group,
            time=cuts.columns.time,
            low=np.fmin.reduce(seen),
            high=np.fmax.reduce(seen),
            starts=cuts.starts,
            ignored=tuple(column for column, reason in cuts.columns.unused.items() if reason == IGNORED),
        )

    def as_learned(self, table: Table) -> Table:
        """Return the table with its percentages on the scale on which the monitor learned them."""
        return table.with_percent_as_fraction() if self.percent_as_fraction else table

    def with_limits(self, limits: Mapping[str, float]) -> "FittedMonitor":
        """Return the monitor with these limits. The other responses keep theirs."""
        responses = dict(self.responses)
        for name, limit in checked_limits(limits, self.responses).items():
            responses[name] = replace(responses[name], limit=limit)
        return replace(self, responses=responses)

    def estimates(self, history: CutHistory) -> Matrix:
        """Return each cut's own estimates, with a column for each response. They may still fall from cut to cut."""
        columns = [
            floored(response.estimator.predict(history), response.spread.least) for response in self.responses.values()
        ]
        return np.column_stack(columns)

    def extrapolates(self, history: CutHistory) -> Mask:
        """Mark the cuts at untested parameters, on a tool older than any, or with many features far out of range."""
        low, high = self._feature_ranges()
        oldest_age = self.high[-1]
        margin = _MARGIN * (high - low)
        is_far_outside = (history.features < low - margin) | (history.features > high + margin)
        extrapolates = is_far_outside.mean(axis=1) > _MOST_FAR_OUTSIDE
        extrapolates |= history.age > oldest_age
        for axis, values in zip(self.parameters, history.parameters.T, strict=True):
            # An unknown label has a negative code, and an empty cell is NaN.
            is_tested = values >= 0 if axis.labels else (axis.low <= values) & (values <= axis.high)
            extrapolates |= ~is_tested
        return extrapolates

    def missing_share(self, features: Matrix) -> Vector:
        """Return the share of each cut's features that are missing, among those that the training cuts had."""
        low, _ = self._feature_ranges()
        was_measured = ~np.isnan(low)
        return np.isnan(features[:, was_measured]).sum(axis=1) / max(was_measured.sum(), 1)

    def _feature_ranges(self) -> tuple[Vector, Vector]:
        """Return `low` and `high` without their last entry, which is the age."""
        return self.low[:-1], self.high[:-1]

    def __repr__(self) -> str:
        return f"<setpoint monitor of {listing(self.responses)}>"


def floored(estimates: Vector, least_measured: float) -> Vector:
    """Return the estimates, raised to 0 unless some measured value was negative."""
    return np.maximum(estimates, 0 if least_measured >= 0 else -np.inf)


def checked_limits(limits: Mapping[str, float], responses: Collection[str]) -> dict[str, float]:
    """Return the user's limits under the responses' own names. Refuse one that is no number, or of no response."""
    for name, value in limits.items():
        if not is_finite(value):
            raise SpecError(f"The limit of {name} is {quote(value)}, but must be a number.")
    return {one_of(name, responses, "response", by_column=True): float(value) for name, value in limits.items()}


def read_monitor(path: str | PathLike[str]) -> FittedMonitor:
    """Open a monitor's file, and try it on one cut, so that a damaged file fails now."""
    with opened_model_file(path) as state:
        if "space" in state:  # only a study's model has this field
            raise ModelFileError(
                f"{path} is a model from ",
                Phrase(python="`Study.run`", command="`setpoint run`"),
                ", not a monitor. ",
                Phrase(python="Open it with `load_model`.", command="Use it with `setpoint predict`."),
            )
        monitor = from_state(FittedMonitor, {"percent_as_fraction": True} | state)  # format 2 lacks the field
        parameters = np.zeros((1, len(monitor.parameters)))
        features = np.ones((1, len(monitor.features)))
        cut = CutHistory.of(tool=np.zeros(1, int), time=None, parameters=parameters, features=features)
        monitor.estimates(cut)
        monitor.extrapolates(cut)
    return monitor
