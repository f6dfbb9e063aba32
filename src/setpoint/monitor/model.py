"""The fitted monitor: what is saved, loaded, and asked about each new cut."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector, is_finite
from setpoint._support.names import listing, one_of, quote
from setpoint._support.store.records import from_state
from setpoint._support.store.stored import Stored, opened
from setpoint.data.tables.table import Table
from setpoint.errors import ModelFileError, SpecError
from setpoint.fitting.verdicts import Assessment
from setpoint.models.forecast import Forecast, Shape
from setpoint.monitor.cuts import Cuts
from setpoint.monitor.learners import Estimator
from setpoint.monitor.service import Service
from setpoint.signals.recipe import Recipe
from setpoint.spec.axis import Axis

_MARGIN, _ODD_SHARE = 0.25, 0.1  # of a feature's range; of the features that lie so far outside it


@dataclass(frozen=True)
class Spread:
    """The error of an estimate for a new tool. Its variance grows with the estimate, as scatter does with wear."""

    least: float  # of the labels
    sd: float
    variance: float
    widening: float

    def forecast(self, estimates: Vector) -> Forecast:
        variance = self.variance * ((estimates - self.least).clip(0) / self.sd + 1)
        return Forecast(estimates, variance, Shape(floor=0.0) if self.least >= 0 else Shape(), self.widening)


@dataclass(frozen=True)
class Estimating:
    estimator: Estimator
    unit: str
    grows: bool  # so that an estimate never falls
    spread: Spread
    assessment: Assessment
    limit: float | None


@dataclass(frozen=True, repr=False, eq=False)
class Monitor(Stored):
    model: str
    responses: dict[str, Estimating]
    recipe: Recipe | None
    features: tuple[str, ...]
    parameters: tuple[Axis, ...]
    group: str | None
    time: str | None
    low: Vector  # of each feature, and then of the age
    high: Vector
    starts: dict[str, float]
    ignored: tuple[str, ...]
    percent_as_fraction: bool = False  # whether it learned 12% as 0.12, as those of format 2 did

    @classmethod
    def of(cls, cuts: Cuts, model: str, responses: dict[str, Estimating]) -> "Monitor":
        columns, seen = cuts.columns, np.column_stack([cuts.service.features, cuts.service.age])
        ends = np.fmin.reduce(seen), np.fmax.reduce(seen)
        roles = columns.features, cuts.axes, columns.group, columns.time
        ignored = tuple(column for column, reason in columns.unused.items() if reason == "ignored")
        return cls(model, responses, cuts.recipe, *roles, *ends, cuts.starts, ignored)

    def as_learned(self, table: Table) -> Table:
        """Return the table with its percentages on the scale on which the monitor learned them."""
        return table.with_percent_as_fraction() if self.percent_as_fraction else table

    def with_limits(self, limits: Mapping[str, float]) -> "Monitor":
        stated = limits_of(limits, self.responses)
        return replace(self, responses={n: replace(r, limit=stated.get(n, r.limit)) for n, r in self.responses.items()})

    def estimates(self, service: Service) -> Matrix:
        """A column for each response, cut by cut."""
        found = [
            np.maximum(r.estimator.predict(service), 0 if r.spread.least >= 0 else -np.inf)
            for r in self.responses.values()
        ]
        return np.column_stack(found)

    def extrapolates(self, service: Service) -> Any:
        """At untested cutting parameters, on a tool older than any, or with many features far outside their range."""
        margin = _MARGIN * (self.high - self.low)[:-1]
        odd = (service.features < self.low[:-1] - margin) | (service.features > self.high[:-1] + margin)
        far = (odd.mean(axis=1) > _ODD_SHARE) | (service.age > self.high[-1])
        for axis, values in zip(self.parameters, service.parameters.T, strict=True):
            far |= ~(values >= 0) if axis.labels else ~((axis.low <= values) & (values <= axis.high))
        return far

    def unread(self, features: Matrix) -> Vector:
        """The share of each cut's features that are missing."""
        known = ~np.isnan(self.low[:-1])
        return np.isnan(features[:, known]).sum(axis=1) / max(known.sum(), 1)

    def __repr__(self) -> str:
        return f"<setpoint monitor of {listing(self.responses)}>"


def limits_of(limits: Mapping[str, float], responses: Collection[str]) -> dict[str, float]:
    for name, value in limits.items():
        if not is_finite(value):
            raise SpecError(f"The limit of {name} is {quote(value)}, but must be a number.")
    return {one_of(name, responses, "response", by_column=True): float(value) for name, value in limits.items()}


def read_monitor(path: str | PathLike[str]) -> Monitor:
    with opened(path) as state:
        if "space" in state:
            raise ModelFileError(
                f"{path} is a model from `setpoint run`, not a monitor. Use it with `setpoint predict`."
            )
        monitor = from_state(Monitor, {"percent_as_fraction": True} | state)  # format 2 lacks the field
        parameters, features = np.zeros((1, len(monitor.parameters))), np.ones((1, len(monitor.features)))
        cut = Service.of(np.zeros(1, int), None, parameters, features)
        monitor.estimates(cut), monitor.extrapolates(cut)  # its arrays agree
    return monitor
