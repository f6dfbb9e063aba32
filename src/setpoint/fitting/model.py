"""The fitted model of a whole study: what is saved, loaded and asked for predictions."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint._numerics.terms.region import Region
from setpoint._numerics.validation.calibration import LEVEL, check_level
from setpoint._support.jobs.threads import cores, each, single_threaded
from setpoint._support.names import listing, quote
from setpoint._support.store.records import from_state
from setpoint._support.store.stored import Stored, opened
from setpoint.data.computed import compile_responses, computed_values
from setpoint.data.fingerprints import Seen
from setpoint.data.queries import Rows, setting_from, setting_warnings, settings_from, table_of, with_new_grades
from setpoint.data.tables.table import Table
from setpoint.errors import ModelFileError, TableError
from setpoint.fitting.learners import Predictor
from setpoint.fitting.verdicts import Assessment
from setpoint.models.forecast import Forecast
from setpoint.spec.declared import Response
from setpoint.spec.formulas.formula import Formula
from setpoint.spec.space import Space

_CHUNK = 16_384


class Scatter(NamedTuple):
    """Parts of the variance of one run."""

    model: Vector
    noise: Vector  # which repeats average out
    conditions: Vector  # of the noise factors and blocks


@dataclass(frozen=True)
class Fitted:
    predictor: Predictor
    widening: float
    assessment: Assessment


@dataclass(frozen=True, repr=False, eq=False)
class Model(Stored):
    """Predicts every response of a study, with intervals for one new run."""

    space: Space
    responses: dict[str, Response]
    units: dict[str, str]
    fitted: dict[str, Fitted]
    regions: tuple[Region, ...]
    conditions: Matrix  # values of the noise factors to average over
    weights: Vector
    seen: Seen = field(default_factory=Seen)
    noise_ranges: dict[str, Vector] = field(default_factory=dict)  # as tested
    percent_as_fraction: bool = False  # whether it learned 12% as 0.12, as those of formats 1 and 2 did

    def predict(self, rows: "Rows | Table", level: float = LEVEL) -> pd.DataFrame:
        """The input, then `R_predicted`, `R_low` and `R_high` for each response R, then `extrapolates`.

        `rows` is a DataFrame, a table's path, one dictionary or a list of them. A given factor left out takes its
        given value, and a noise factor left out is averaged over. Anything in reading the rows that could change the
        predictions is raised as a `UserWarning`.
        """
        table = self.as_learned(table_of(rows, self.space))
        frame, columns = rows if isinstance(rows, pd.DataFrame) else table.to_frame(), self.predictions(table, level)
        if not isinstance(rows, Table):  # whoever read the table shows its warnings
            for warning in self.warnings_on(table):
                warnings.warn(warning, stacklevel=2)
        if stale := [name for name in frame.columns if name in columns]:
            frame = frame.drop(columns=stale)
        return pd.concat([frame, pd.DataFrame(columns, index=frame.index)], axis=1)

    def as_learned(self, table: Table) -> Table:
        """Return the table with its percentages on the scale on which the model learned them."""
        return table.with_percent_as_fraction() if self.percent_as_fraction else table

    def warnings_on(self, table: Table) -> list[str]:
        """List what could change the predictions for this table, each with the way to settle it."""
        table = self.as_learned(table)
        return [*table.warnings, *setting_warnings(table, self._knowing(table).space)]

    def predictions(self, table: Table, level: float, *, gaps: bool = True) -> dict[str, NDArray[Any]]:
        """Those columns without the input. Without `gaps`, an empty factor is refused, and not filled in."""
        table = self.as_learned(table)
        model = self._knowing(table)
        settings, absent = settings_from(table, model.space)
        if not gaps and np.isnan(settings).any():
            row, j = np.argwhere(np.isnan(settings))[0]
            raise TableError(f"{table.where(row)}: {quote(self.space.names[j])} is empty. Give it a value.")
        return model.columns(settings, level, absent)

    def predict_one(self, setting: Mapping[str, object], level: float = LEVEL) -> dict[str, float | bool]:
        """The prediction columns for one setting. It builds no table, so it is fast enough for a control loop."""
        model = self._knowing(setting)
        coded, absent = setting_from(setting, model.space, self.as_learned)
        with single_threaded():
            return {name: column.item() for name, column in model._columns(coded, level, absent).items()}

    def _knowing(self, rows: "Table | Mapping[str, object]") -> "Model":
        space = with_new_grades(self.space, rows)
        return self if space is self.space else replace(self, space=space)

    def columns(self, settings: Matrix, level: float, averaged: Sequence[int] | None = None) -> dict[str, NDArray[Any]]:
        """The prediction columns for coded settings, worked out a chunk at a time."""
        parts = [settings[start : start + _CHUNK] for start in range(0, max(len(settings), 1), _CHUNK)]
        chunks = list(each(lambda part: self._columns(part, level, averaged), parts, cores(), "Predicting"))
        return {name: np.concatenate([found[name] for found in chunks]) for name in chunks[0]}

    def _columns(self, settings: Matrix, level: float, averaged: Sequence[int] | None) -> dict[str, NDArray[Any]]:
        check_level(level)
        found: dict[str, NDArray[Any]] = {}
        for name, forecast in self.forecasts(settings, averaged).items():
            found[f"{name}_predicted"] = forecast.mean
            found[f"{name}_low"], found[f"{name}_high"] = forecast.interval(level)
        found["extrapolates"] = self.extrapolates(settings)
        for name, (low, high) in self.noise_ranges.items():
            j = self.space.names.index(name)
            if averaged is not None and j not in averaged:
                found["extrapolates"] |= (settings[:, j] < low) | (settings[:, j] > high)
        return found

    def forecasts(
        self, settings: Matrix, averaged: Sequence[int] | None = None, only: Sequence[str] | None = None
    ) -> dict[str, Forecast]:
        """The distribution of each response. `averaged` lists the noise columns to average over: by default, all."""
        averaged = self.space.where("noise") if averaged is None else averaged
        settings = self._under_conditions(settings, averaged)
        inputs, computed = self.space.inputs(settings, materials=True), self.computed(settings)
        found = {}
        for name in self.responses if only is None else only:
            if fitted := self.fitted.get(name):
                found[name] = fitted.predictor.forecast(inputs).widened(fitted.widening)
            else:
                found[name] = Forecast(computed[name], np.zeros(len(settings)))
        return {name: forecast.pooled(self.weights) for name, forecast in found.items()} if averaged else found

    def scatters(
        self, settings: Matrix, averaged: Sequence[int] | None = None, only: Sequence[str] | None = None
    ) -> dict[str, Scatter]:
        """Where the variance of those forecasts comes from."""
        averaged = self.space.where("noise") if averaged is None else averaged
        rows, weights = self._under_conditions(settings, averaged), self.weights if averaged else np.ones(1)
        inputs, found = self.space.inputs(rows, materials=True), {}
        for name, forecast in self.forecasts(rows, [], only).items():
            share = self.fitted[name].predictor.noise_share(inputs) if name in self.fitted else np.zeros(len(rows))
            total, means = forecast.variance * forecast.widening**2, forecast.mean.reshape(-1, len(weights))
            parts = (part.reshape(means.shape) @ weights for part in (total * (1 - share), total * share))
            found[name] = Scatter(next(parts), next(parts), (means - (means @ weights)[:, None]) ** 2 @ weights)
        return found

    def _under_conditions(self, settings: Matrix, averaged: Sequence[int]) -> Matrix:
        noise = self.space.where("noise")
        return self.space.under(settings, averaged, self.conditions[:, [noise.index(j) for j in averaged]])

    def computed(self, settings: Matrix) -> dict[str, Vector]:
        return computed_values(self.space, self._formulas, settings)

    def extrapolates(self, settings: Matrix) -> Mask:
        return np.any([region.outside(settings) for region in self.regions], axis=0)

    def verdict(self, response: str) -> str:
        """That of a measured response, or `computed`."""
        return self.fitted[response].assessment.verdict if response in self.fitted else "computed"

    def trusted(self, response: str) -> bool:
        return self.verdict(response) != "none"

    def cautions(self) -> list[str]:
        return [
            f"{quote(name)} has the verdict none: its predictions are no better than its average."
            for name in self.responses
            if not self.trusted(name)
        ]

    @cached_property
    def _formulas(self) -> dict[str, Formula]:
        return compile_responses(self.space, self.responses)[0]

    def __repr__(self) -> str:
        return f"<setpoint model of {listing(self.responses)} from {listing(self.space.names)}>"


def load_model(path: str | PathLike[str]) -> Model:
    """Open a model file. It holds only numbers and text, so opening one runs no code."""
    with opened(path) as state, single_threaded():
        if "recipe" in state:
            raise ModelFileError(f"{path} is a monitor. Use it with `setpoint monitor predict`.")
        model = from_state(Model, {"percent_as_fraction": True} | state)  # formats 1 and 2 lack the field
        model.columns(model.space.at(np.zeros((1, len(model.space.axes)), dtype=int)), LEVEL)  # its arrays agree
    return model
