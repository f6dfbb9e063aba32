"""The fitted model of a whole study: what is saved, loaded and asked for predictions."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint._numerics.terms.region import Region
from setpoint._numerics.validation.calibration import LEVEL, check_level
from setpoint._support.arguments import suggests_keywords
from setpoint._support.jobs.threads import core_count, map_in_threads, single_threaded
from setpoint._support.names import listing, one_of, quote
from setpoint._support.store.records import from_state
from setpoint._support.store.stored import Stored, opened_model_file
from setpoint.data.computed import compile_responses, computed_values
from setpoint.data.fingerprints import Fingerprints
from setpoint.data.prediction_inputs import (
    Rows,
    encode_setting,
    encode_settings,
    setting_warnings,
    table_of,
    with_new_grades,
)
from setpoint.data.tables.table import Table
from setpoint.errors import ModelFileError, TableError
from setpoint.fitting.kinds import KINDS, UNTAGGED_KIND
from setpoint.fitting.numeric import exact_forecast
from setpoint.fitting.prediction_columns import EXTRAPOLATES, columns_of_response, names_beside
from setpoint.fitting.protocols import Forecast, ResponseModel, VarianceParts
from setpoint.messages import Note, Phrase
from setpoint.spec.declared import Response
from setpoint.spec.formulas.formula import Formula
from setpoint.spec.space import Space

Columns = dict[str, NDArray[Any]]
"""The prediction columns by name, each with an entry for each row."""

_ROWS_AT_ONCE = 16_384
"""A large table is predicted in chunks of this many rows, which bounds memory and shares the work among cores."""


class VarianceSources(NamedTuple):
    """The variance of one new run at each setting, in three parts.

    Attributes:
        model: The part that comes from not knowing the mean.
        noise: The part that repeats of the run average out.
        conditions: The part that comes from the noise factors and blocks.
    """

    model: Vector
    noise: Vector
    conditions: Vector


@dataclass(frozen=True, repr=False, eq=False)
class Model(Stored):
    """The fitted model of a study, which predicts every response with an interval for one new run.

    Get one from `Study.fit`, from a result's `model`, or from `load_model`. `predict` and `predict_one` take settings
    as the user writes them. The methods that take `settings` take them coded: a row for each setting and a column for
    each axis of `space`, with the position of the level for a category.

    Attributes:
        space: The factors, with their ranges and rules.
        responses: Each response as it was declared, by name.
        units: The unit of each response, which is empty if it has none.
        fitted: The model of each response, but for those that a formula gives from the setting alone.
        regions: Where the runs were made. A setting outside any of these extrapolates.
        conditions: The values of the noise factors that predictions are averaged over, one combination to a row.
        weights: The weight of each row of `conditions` in that average.
        seen: Fingerprints of the runs that it learned from, so that they cannot be used to confirm it.
        noise_ranges: The lowest and highest tested value of each noise factor.
        percent_as_fraction: Whether it learned 12% as 0.12, as the models in files of formats 1 and 2 did.
    """

    space: Space
    responses: dict[str, Response]
    units: dict[str, str]
    fitted: dict[str, ResponseModel]
    regions: tuple[Region, ...]
    conditions: Matrix
    weights: Vector
    seen: Fingerprints = field(default_factory=Fingerprints)
    noise_ranges: dict[str, Vector] = field(default_factory=dict)
    percent_as_fraction: bool = False

    @suggests_keywords
    def predict(self, rows: "Rows | Table", level: float = LEVEL) -> pd.DataFrame:
        """Predict every response for each row of a table.

        Anything in reading the rows that could change the predictions is raised as a `UserWarning`.

        Args:
            rows: A DataFrame, a table's path, one dictionary or a list of them, with a value for each factor. A given
                factor that is left out takes its given value, and a noise factor that is left out is averaged over.
            level: The chance that an interval holds one new run.

        Returns:
            The input, with a DataFrame's index; then `R_predicted`, `R_low` and `R_high` for each response R; and then
            `extrapolates`. If the input has a column of its own with such a name, it is kept, and the prediction is
            numbered, as in `temp_high (2)`. The predictions of an earlier call are replaced.

        Raises:
            TableError: If a factor is missing, unreadable or in another unit than the model's.
        """
        table = self.as_learned(table_of(rows, self.space))
        frame = rows if isinstance(rows, pd.DataFrame) else table.to_frame()
        predictions = self.predictions(table, level)
        if not isinstance(rows, Table):  # whoever read the table shows its warnings
            for warning in self.warnings_on(table):
                warnings.warn(warning, stacklevel=3)  # past the decorator, to the caller
        if earlier_predictions := [name for name in frame.columns if name in predictions]:
            frame = frame.drop(columns=earlier_predictions)
        return pd.concat([frame, pd.DataFrame(predictions, index=frame.index)], axis=1)

    @suggests_keywords
    def predict_one(self, setting: Mapping[str, object], level: float = LEVEL) -> dict[str, float | bool]:
        """Predict every response at one setting. It builds no table, so it is fast enough for a control loop.

        Args:
            setting: The value of each factor, by name. Given and noise factors may be left out, as in `predict`.
            level: The chance that an interval holds one new run.

        Returns:
            `R_predicted`, `R_low` and `R_high` for each response R, and `extrapolates`, without the setting.

        Raises:
            TableError: If a factor is missing, unreadable or in another unit than the model's.
        """
        model = self._with_new_grades(setting)
        coded, absent_noise = encode_setting(setting, model.space, self.as_learned)
        with single_threaded():
            columns = model._columns_of_chunk(coded, level, averaged=absent_noise)
        return {name: column.item() for name, column in columns.items()}

    @suggests_keywords
    def verdict(self, response: str) -> str:
        """Return how far a response's predictions can be trusted.

        Args:
            response: The response's name. Case, spacing and a unit do not matter.

        Returns:
            `good`, `weak` or `none`; or `computed` for a response that a formula gives from the setting alone.

        Raises:
            SpecError: If the model has no such response.
        """
        fitted = self.fitted.get(self.find_response(response))
        return "computed" if fitted is None else fitted.assessment.verdict

    @suggests_keywords
    def trusted(self, response: str) -> bool:
        """Return whether a response can be predicted at all, which is whether its verdict is other than `none`.

        Args:
            response: The response's name. Case, spacing and a unit do not matter.

        Raises:
            SpecError: If the model has no such response.
        """
        return self.verdict(response) != "none"

    def cautions(self) -> list[Note]:
        """Return a caution for each response whose verdict is `none`."""
        return [
            Note(
                f"{quote(name)} has the verdict none: its predictions are no better than its average.",
                code="verdict-none",
                severity="caution",
                response=name,
            )
            for name in self.responses
            if not self.trusted(name)
        ]

    def find_response(self, name: str) -> str:
        """Return a response's name as the model spells it.

        Args:
            name: The name as it was typed. Case, spacing and a unit do not matter.

        Raises:
            SpecError: If the model has no such response. The message offers the nearest.
        """
        return name if name in self.responses else one_of(name, self.responses, "response", by_column=True)

    def as_learned(self, table: Table) -> Table:
        """Return the table with its percentages on the scale on which the model learned them.

        Args:
            table: Rows as they were read.
        """
        return table.with_percent_as_fraction() if self.percent_as_fraction else table

    def warnings_on(self, table: Table) -> list[Note]:
        """List what could change the predictions for a table, each with the way to settle it.

        Args:
            table: The rows to predict.
        """
        table = self.as_learned(table)
        return [*table.warnings, *setting_warnings(table, with_new_grades(self.space, table))]

    def predictions(self, table: Table, level: float, *, gaps: bool = True) -> Columns:
        """Return the columns that `predict` adds to a table, under the names that it gives them there.

        Args:
            table: The rows to predict.
            level: The chance that an interval holds one new run.
            gaps: Whether an empty factor is filled in. Otherwise it is refused.
        """
        table = self.as_learned(table)
        model = self._with_new_grades(table)
        settings, absent_noise = encode_settings(table, model.space)
        if not gaps and np.isnan(settings).any():
            row, column = np.argwhere(np.isnan(settings))[0]
            raise TableError(f"{table.where(row)}: {quote(self.space.names[column])} is empty. Give it a value.")
        names = names_beside(table.columns, self.responses, self.space.names)
        return {names[usual]: values for usual, values in model.columns(settings, level, averaged=absent_noise).items()}

    def columns(self, settings: Matrix, level: float, averaged: Sequence[int] | None = None) -> Columns:
        """Return the prediction columns for coded settings, under their usual names.

        Args:
            settings: The coded settings.
            level: The chance that an interval holds one new run.
            averaged: The positions of the noise factors to average over. By default, all of them.
        """
        starts = range(0, max(len(settings), 1), _ROWS_AT_ONCE)
        chunks = [settings[start : start + _ROWS_AT_ONCE] for start in starts]
        predict_chunk = partial(self._columns_of_chunk, level=level, averaged=averaged)
        predicted = list(map_in_threads(predict_chunk, chunks, core_count(), "Predicting"))
        return {name: np.concatenate([columns[name] for columns in predicted]) for name in predicted[0]}

    def forecasts(
        self, settings: Matrix, averaged: Sequence[int] | None = None, only: Sequence[str] | None = None
    ) -> dict[str, Forecast]:
        """Return each response's distribution for one new run at each setting, by the model's name for the response.

        Args:
            settings: The coded settings.
            averaged: The positions of the noise factors to average over. By default, all of them.
            only: The responses to forecast. By default, all of them.
        """
        if averaged is None:
            averaged = self.space.where("noise")
        rows = self._under_conditions(settings, averaged)
        inputs = self.space.inputs(rows, materials=True)
        computed = self.computed(rows)
        forecasts = {}
        for name in self._chosen_responses(only):
            forecast = self.fitted[name].forecast(inputs) if name in self.fitted else exact_forecast(computed[name])
            forecasts[name] = forecast.pooled(self.weights) if averaged else forecast
        return forecasts

    def variance_sources(
        self, settings: Matrix, averaged: Sequence[int] | None = None, only: Sequence[str] | None = None
    ) -> dict[str, VarianceSources]:
        """Return where the variance of each response's forecast comes from.

        Args:
            settings: The coded settings.
            averaged: The positions of the noise factors to average over. By default, all of them.
            only: The responses to forecast. By default, all of them.
        """
        if averaged is None:
            averaged = self.space.where("noise")
        rows = self._under_conditions(settings, averaged)
        inputs = self.space.inputs(rows, materials=True)
        computed = self.computed(rows)
        sources = {}
        for name in self._chosen_responses(only):
            if name in self.fitted:
                parts = self.fitted[name].variance_parts(inputs)
            else:
                parts = VarianceParts(computed[name], model=np.zeros(len(rows)), noise=np.zeros(len(rows)))
            sources[name] = _over_conditions(parts, self.weights if averaged else np.ones(1))
        return sources

    def computed(self, settings: Matrix) -> dict[str, Vector]:
        """Return the values of the responses that a formula gives from the setting alone.

        Args:
            settings: The coded settings.
        """
        return computed_values(self.space, self._formulas, settings)

    def extrapolates(self, settings: Matrix) -> Mask:
        """Return whether each setting lies outside the tested region of any response.

        Args:
            settings: The coded settings. Their noise factors are not looked at.
        """
        return np.any([region.outside(settings) for region in self.regions], axis=0)

    def _chosen_responses(self, only: Sequence[str] | None) -> list[str]:
        return list(self.responses) if only is None else [self.find_response(name) for name in only]

    def _with_new_grades(self, rows: "Table | Mapping[str, object]") -> "Model":
        """Return the model with a level for each material grade in the rows that no run had."""
        space = with_new_grades(self.space, rows)
        return self if space is self.space else replace(self, space=space)

    def _columns_of_chunk(self, settings: Matrix, level: float, averaged: Sequence[int] | None) -> Columns:
        check_level(level)
        columns: Columns = {}
        for name, forecast in self.forecasts(settings, averaged).items():
            columns.update(zip(columns_of_response(name), (forecast.mean, *forecast.interval(level)), strict=True))
        is_outside = self.extrapolates(settings)
        # A noise factor whose value was stated, and so is not averaged over, extrapolates beyond its tested range.
        for name, (low, high) in self.noise_ranges.items():
            j = self.space.names.index(name)
            if averaged is not None and j not in averaged:
                is_outside |= (settings[:, j] < low) | (settings[:, j] > high)
        columns[EXTRAPOLATES] = is_outside
        return columns

    def _under_conditions(self, settings: Matrix, averaged: Sequence[int]) -> Matrix:
        """Return each setting once for each of the conditions, in the noise factors that are averaged over."""
        noise = self.space.where("noise")
        return self.space.under_conditions(settings, averaged, self.conditions[:, [noise.index(j) for j in averaged]])

    @cached_property
    def _formulas(self) -> dict[str, Formula]:
        return compile_responses(self.space, self.responses).exact

    def __repr__(self) -> str:
        return f"<setpoint model of {listing(self.responses)} from {listing(self.space.names)}>"


def _over_conditions(parts: VarianceParts, weights: Vector) -> VarianceSources:
    """Average the parts over each setting's conditions, and add the variance of its mean among them."""
    means = parts.mean.reshape(-1, len(weights))
    deviations = means - (means @ weights)[:, None]
    return VarianceSources(
        model=parts.model.reshape(means.shape) @ weights,
        noise=parts.noise.reshape(means.shape) @ weights,
        conditions=deviations**2 @ weights,
    )


@suggests_keywords
def load_model(path: str | PathLike[str]) -> Model:
    """Open a model file. It holds only numbers and text, so opening one runs no code.

    Args:
        path: A file that `Model.save` or `setpoint run` wrote, in this release or an earlier one.

    Returns:
        The model, which predicts as it did when it was saved.

    Raises:
        ModelFileError: If the file is missing, damaged, a monitor, or from a newer release.
    """
    with opened_model_file(path) as state, single_threaded():
        is_monitor = "recipe" in state
        if is_monitor:
            remedy = Phrase(python="Open it with `load_monitor`.", command="Use it with `setpoint monitor predict`.")
            raise ModelFileError(f"{path} is a monitor. ", remedy)
        state = {"percent_as_fraction": True} | state  # formats 1 and 2 lack the field
        model = from_state(Model, state, readers={ResponseModel: partial(_read_response_model, path)})
        any_setting = model.space.at(np.zeros((1, len(model.space.axes)), dtype=int))
        model.columns(any_setting, LEVEL)  # a trial prediction shows whether the file's arrays fit together
    return model


def _read_response_model(path: str | PathLike[str], state: Any) -> ResponseModel:
    kind = from_state(str, state.get("kind", UNTAGGED_KIND))
    if kind not in KINDS:
        raise ModelFileError(
            f"{path} has a response of the kind {quote(kind)}, from a newer setpoint; this one knows only "
            f"{listing(KINDS)}. Upgrade setpoint."
        )
    return from_state(KINDS[kind].model_type, state)
