"""Fitting each response on all its runs, and again without each fold."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix
from setpoint._numerics.terms.region import Region
from setpoint._numerics.validation.folds import Fold, FoldPlan, few_folds, number_distinct_rows
from setpoint._support.jobs.processes import map_in_processes
from setpoint._support.jobs.threads import map_in_threads
from setpoint._support.names import count, quote
from setpoint.data.dataset import Dataset
from setpoint.errors import FitError
from setpoint.fitting.conditions import noise_conditions, noise_ranges
from setpoint.fitting.kinds import kind_of
from setpoint.fitting.learners import ADD_RUNS_OR_SIMPLIFY, Learner
from setpoint.fitting.model import Model
from setpoint.fitting.notes import data_notes, response_warnings
from setpoint.fitting.pipelines.recipes import has_inner_folds, pipeline_of, with_checked_methods
from setpoint.fitting.protocols import CrossValidation, Forecast, HeldOut, Predictor, ResponseModel
from setpoint.fitting.unused_columns import UnusedColumns
from setpoint.messages import Note
from setpoint.models.catalogue import MODELS
from setpoint.spec.methods import Pipeline

FEWEST_SETTINGS = 4
"""With fewer different settings than this, a model cannot be checked."""

_CELLS_AT_ONCE = 6_000_000
"""The most cells in all the copies of the inputs that workers hold, which bounds memory on many cores."""

_CELLS_PER_BATCH = 30_000
"""The most cells in a batch's covariance matrices. The small fits of one batch are solved as one stack."""


@dataclass(frozen=True)
class Fit:
    """A study's model, together with the runs that it was fitted to and what validation showed.

    Attributes:
        data: The runs.
        model: The model of every response.
        held_out: For each modelled response, its runs as predicted by models that never saw them.
        notes: What is worth knowing about the runs and the validation.
        warnings: What could change the answer, and so is shown before it.
    """

    data: Dataset
    model: Model
    held_out: dict[str, HeldOut]
    notes: tuple[Note, ...]
    warnings: tuple[Note, ...]

    def outliers(self, response: str) -> Indices:
        """Return the rows of the dataset that the response's model set aside."""
        response = self.model.find_response(response)
        return self.data.rows(response)[self.model.fitted[response].predictor.outliers]


class _Batch(NamedTuple):
    """Some fits of one response, for one worker. A fold with nothing to test stands for the fit to all runs."""

    response: str
    learn: Learner
    inputs: Matrix
    folds: list[Fold]


class _FoldOutcome(NamedTuple):
    """What a worker sends back for one fold. Both are None if the model cannot be estimated from its training runs.

    Attributes:
        predictor: The fitted model, if this is the fit to all runs. A fold's own model is not needed again.
        forecast: The forecast of the fold's held-out runs.
    """

    predictor: Predictor | None = None
    forecast: Forecast | None = None


def fit_study(data: Dataset, seed: int, jobs: int) -> Fit:
    """Fit and validate the model of each response, with up to `jobs` workers."""
    data = with_checked_methods(data)
    plans = {name: plan_validation(data, name, seed, few=has_inner_folds(pipeline_of(data, name))) for name in data.y}
    outcomes = _fit_folds(data, plans, seed, jobs)

    fitted: dict[str, ResponseModel] = {}
    held_out: dict[str, HeldOut] = {}
    notes = list(data_notes(data))
    warnings = list(data.warnings)
    unused_columns = UnusedColumns(data)
    for name, plan in plans.items():
        validation = _cross_validation(data, name, plan, outcomes[name])
        notes += _unchecked_notes(name, plan, validation.tested)
        fitted[name], held_out[name] = kind_of(data, name).scorer(data, name, validation)

        rows, predicted = held_out[name].rows, held_out[name].predicted
        outliers = data.rows(name)[validation.predictor.outliers]
        warnings += response_warnings(data, name, rows, predicted, outliers)
        is_ordinary = ~np.isin(rows, outliers)
        residuals = data.y[name][rows] - predicted
        warnings += unused_columns.warnings(name, rows[is_ordinary], residuals[is_ordinary])
    return Fit(data, model_of(data, fitted), held_out, notes=tuple(notes), warnings=tuple(warnings))


def model_of(data: Dataset, fitted: dict[str, ResponseModel]) -> Model:
    """Put the responses' models together with all that predictions need to know about the runs."""
    conditions, weights = noise_conditions(data)
    return Model(
        space=data.space,
        responses=data.responses,
        units={name: data.unit(name) for name in data.responses},
        fitted=fitted,
        regions=tested_regions(data, "set", "given"),
        conditions=conditions,
        weights=weights,
        seen=data.seen,
        noise_ranges=noise_ranges(data),
    )


def tested_regions(data: Dataset, *roles: str) -> tuple[Region, ...]:
    """Return the tested region of the factors with these roles, for each response.

    Responses that were measured in the same runs share one region.
    """
    space = data.space
    columns = space.where(*roles)
    row_sets = {data.rows(name).tobytes(): data.rows(name) for name in data.y}
    return tuple(Region.of(data.x[rows], columns, space.categorical, space.parts) for rows in row_sets.values())


def plan_validation(data: Dataset, response: str, seed: int, *, few: bool) -> FoldPlan:
    """Split the response's runs into folds. `few` asks for fewer folds, for costly fits that search on inner folds."""
    _check_enough_runs(data, response)
    rows = data.rows(response)
    structure = data.structure.take(rows)
    points = _count_distinct_rows(data.x[rows])
    folds = data.folds
    if not folds and few and structure.times is None:
        folds = few_folds(points)
    plan = structure.plan_folds(points, np.random.default_rng(seed), folds)
    if not plan.folds:
        raise FitError(
            f"{data.table.name}: {quote(response)} cannot be validated by {plan.method}, since no runs are left to "
            "learn from. Add runs from other groups or dates, or drop group and time."
        )
    return plan


def _check_enough_runs(data: Dataset, response: str) -> None:
    structure = data.structure.take(data.rows(response))
    place = f"{data.table.name}, column {quote(data.binding.columns.get(response, response))}"
    if structure.setting_count < FEWEST_SETTINGS:
        raise FitError(
            f"{place}: too few runs. It is measured at {count(structure.setting_count, 'different setting')}, and a "
            f"model needs at least {FEWEST_SETTINGS} to be checked. Add runs at new settings; 15 or more are better."
        )
    if structure.groups is not None and len(np.unique(structure.groups)) < 2:
        raise FitError(
            f"{place}: every run is in one group of {quote(data.binding.group)}. Add another, or drop group."
        )


def _count_distinct_rows(x: Matrix) -> int:
    return int(number_distinct_rows(x).max()) + 1


def _uses_libraries(pipeline: Pipeline) -> bool:
    """Return whether scikit-learn or the like does the work, which then needs processes and cannot be stacked."""
    return pipeline.model in MODELS or has_inner_folds(pipeline)


def _fit_folds(data: Dataset, plans: dict[str, FoldPlan], seed: int, jobs: int) -> dict[str, list[_FoldOutcome]]:
    """Return for each response the outcome of the fit to all its runs, and then that of each fold in its plan."""
    batches = []
    for name, plan in plans.items():
        batches += _batches(data, name, plan, seed)
    jobs = min(jobs, max(_CELLS_AT_ONCE // data.inputs.size, 1))
    needs_processes = any(_uses_libraries(pipeline_of(data, name)) for name in plans)
    run_each = map_in_processes if needs_processes else map_in_threads
    outcomes: dict[str, list[_FoldOutcome]] = {name: [] for name in plans}
    for batch, batch_outcomes in zip(batches, run_each(_fit_batch, batches, jobs, "Validating models"), strict=True):
        outcomes[batch.response] += batch_outcomes
    return outcomes


def _batches(data: Dataset, response: str, plan: FoldPlan, seed: int) -> list[_Batch]:
    inputs = data.fused_inputs[data.rows(response)]
    all_runs = Fold(train=np.arange(len(inputs)), test=np.arange(0))
    folds = [all_runs, *plan.folds]
    pipeline = pipeline_of(data, response)
    batch_size = 1 if _uses_libraries(pipeline) else max(1, _CELLS_PER_BATCH // _count_distinct_rows(inputs) ** 2)
    sharing_pipeline = [name for name in data.y if data.responses[name].model == data.responses[response].model]
    learn = kind_of(data, response).learner(data, response, pipeline, sharing_pipeline, seed)
    starts = range(0, len(folds), batch_size)
    return [_Batch(response, learn, inputs, folds[start : start + batch_size]) for start in starts]


def _fit_batch(batch: _Batch) -> list[_FoldOutcome]:
    predictors = batch.learn([fold.train for fold in batch.folds])
    outcomes = []
    for predictor, fold in zip(predictors, batch.folds, strict=True):
        if predictor is not None and len(fold.test):
            outcomes.append(_FoldOutcome(forecast=predictor.forecast(batch.inputs[fold.test])))
        else:
            outcomes.append(_FoldOutcome(predictor=predictor))
    return outcomes


def _cross_validation(
    data: Dataset, response: str, plan: FoldPlan, outcomes: list[_FoldOutcome]
) -> CrossValidation[Predictor, Forecast]:
    """Gather a response's outcomes. A fold is skipped if the model cannot be estimated from its training runs."""
    on_all_runs, *on_folds = outcomes
    rows = data.rows(response)
    tested = []
    forecasts = []
    for fold, outcome in zip(plan.folds, on_folds, strict=True):
        if outcome.forecast is not None:
            tested.append(rows[fold.test])
            forecasts.append(outcome.forecast)
    if on_all_runs.predictor is None or len(tested) < min(len(plan.folds), FEWEST_SETTINGS):
        raise FitError(
            f"{data.table.name}: the model of {quote(response)} cannot be checked, since it needs nearly every run. ",
            ADD_RUNS_OR_SIMPLIFY,
        )
    return CrossValidation(on_all_runs.predictor, tested, forecasts, plan.method)


def _unchecked_notes(response: str, plan: FoldPlan, tested: list[Indices]) -> list[Note]:
    runs = sum(len(fold.test) for fold in plan.folds) - sum(len(rows) for rows in tested)
    if not runs:
        return []
    text = f"{quote(response)} is not checked on {count(runs, 'run')}, without which its model cannot be estimated."
    return [Note(text, code="unchecked-runs", response=response, runs=runs)]
