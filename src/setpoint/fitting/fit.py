"""Fitting each response on all its runs, and again without each fold."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._numerics.terms.region import Region
from setpoint._numerics.validation.calibration import LEVEL, scatter, widening_for_repeats
from setpoint._numerics.validation.folds import Fold, Plan, few_folds, identify, plan_folds
from setpoint._support.jobs.processes import each_apart
from setpoint._support.jobs.threads import each
from setpoint._support.names import count, quote
from setpoint.data.dataset import Dataset
from setpoint.errors import FitError
from setpoint.fitting.conditions import noise_conditions, noise_ranges
from setpoint.fitting.learners import Learner, Predictor, learner, runs_of
from setpoint.fitting.model import Fitted, Model
from setpoint.fitting.notes import data_notes, response_notes
from setpoint.fitting.pipelines.fitted import Assembled, Estimated
from setpoint.fitting.pipelines.recipes import has_inner_folds, pipeline_of, with_checked_methods
from setpoint.fitting.unused import UnusedColumns
from setpoint.fitting.verdicts import assess
from setpoint.models.catalogue import MODELS
from setpoint.models.forecast import Forecast

FEWEST_SETTINGS = 4
_CELLS_AT_ONCE = 6_000_000  # of the tables that workers hold, which bounds memory on many cores
_CELLS_PER_BATCH = 30_000  # of the batch's covariance matrices; small fits are solved as one stack


@dataclass(frozen=True)
class HeldOut:
    """Predictions of runs by models that never saw them, with intervals as widened."""

    rows: Indices
    predicted: Vector
    low: Vector
    high: Vector


@dataclass(frozen=True)
class Fit:
    data: Dataset
    model: Model
    held_out: dict[str, HeldOut]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]  # what could change the answer, and so is shown before it

    def outliers(self, response: str) -> Indices:
        """The rows that its model set aside."""
        return self.data.rows(response)[self.model.fitted[response].predictor.outliers]


class _Batch(NamedTuple):
    response: str
    learn: Learner
    x: Matrix
    folds: list[Fold]


def fit_study(data: Dataset, seed: int, jobs: int) -> Fit:
    data = with_checked_methods(data)
    pipelines = {name: pipeline_of(data, name) for name in data.y}
    plans = {name: plan_for(data, name, seed, few=has_inner_folds(pipelines[name])) for name in data.y}
    batches = [batch for name, plan in plans.items() for batch in _batches(data, name, plan, seed)]
    jobs = min(jobs, max(_CELLS_AT_ONCE // data.inputs.size, 1))
    outcomes: dict[str, list[Predictor | Forecast | None]] = {name: [] for name in data.y}
    workers = each_apart if any(p.model in MODELS or has_inner_folds(p) for p in pipelines.values()) else each
    for batch, found in zip(batches, workers(_fit, batches, jobs, "Validating models"), strict=True):
        outcomes[batch.response] += found
    fitted, held_out, unused = {}, {}, UnusedColumns(data)
    notes, warnings = list(data_notes(data)), list(data.warnings)
    for name, (predictor, *forecasts) in outcomes.items():
        assert isinstance(predictor, Predictor)
        scored = [(fold, f) for fold, f in zip(plans[name].folds, forecasts, strict=True) if isinstance(f, Forecast)]
        notes += _unscored(data, name, plans[name], [fold for fold, _ in scored])
        fitted[name], held = _pool(data, name, plans[name].method, predictor, scored)
        held_out[name] = held
        outliers = data.rows(name)[predictor.outliers]
        warnings += response_notes(data, name, held.rows, held.predicted, outliers)
        usual = ~np.isin(held.rows, outliers)
        warnings += unused.warnings(name, held.rows[usual], (data.y[name][held.rows] - held.predicted)[usual])
    return Fit(data, model_of(data, fitted), held_out, tuple(notes), tuple(warnings))


def model_of(data: Dataset, fitted: dict[str, Fitted]) -> Model:
    units = {name: data.unit(name) for name in data.responses}
    tested, (conditions, weights) = regions(data, "set", "given"), noise_conditions(data.x, data.space)
    ranges = noise_ranges(data.x, data.space)
    return Model(data.space, data.responses, units, fitted, tested, conditions, weights, data.seen, ranges)


def regions(data: Dataset, *roles: str) -> tuple[Region, ...]:
    """The tested region of the factors with these roles, once for each set of runs that a response has."""
    row_sets = {data.rows(name).tobytes(): data.rows(name) for name in data.y}
    columns, space = data.space.where(*roles), data.space
    return tuple(Region.of(data.x[rows], columns, space.categorical, space.parts) for rows in row_sets.values())


def _check_enough(data: Dataset, response: str) -> None:
    rows = data.rows(response)
    place = f"{data.table.name}, column {quote(data.binding.columns.get(response, response))}"
    if (size := len(np.unique(data.settings[rows]))) < FEWEST_SETTINGS:
        raise FitError(
            f"{place}: too few runs. It is measured at {count(size, 'different setting')}, and a model needs at least "
            f"{FEWEST_SETTINGS} to be checked. Add runs at new settings; 15 or more are better."
        )
    if data.groups is not None and len(np.unique(data.groups[rows])) < 2:
        raise FitError(
            f"{place}: every run is in one group of {quote(data.binding.group)}. Add another, or drop group."
        )


def plan_for(data: Dataset, name: str, seed: int, *, few: bool) -> Plan:
    """Folds of the response's rows. Fits that search on inner folds are costly, so they ask for `few`."""
    _check_enough(data, name)
    rows = data.rows(name)
    groups = None if data.groups is None else data.groups[rows]
    times = None if data.times is None else data.times[rows]
    points = int(identify(data.x[rows]).max()) + 1
    folds = data.folds or (few_folds(points) if few and times is None else None)
    plan = plan_folds(data.settings[rows], groups, times, points, np.random.default_rng(seed), folds)
    if not plan.folds:
        raise FitError(
            f"{data.table.name}: {quote(name)} cannot be validated by {plan.method}, since no runs are left to learn "
            "from. Add runs from other groups or dates, or drop group and time."
        )
    return plan


def _batches(data: Dataset, name: str, plan: Plan, seed: int) -> list[_Batch]:
    """The fit on all runs comes first, as a fold with nothing to test."""
    x, pipeline = runs_of(data, name).x, pipeline_of(data, name)
    folds = [Fold(np.arange(len(x)), np.arange(0)), *plan.folds]
    size = max(1, _CELLS_PER_BATCH // (int(identify(x).max()) + 1) ** 2)
    size = 1 if pipeline.model in MODELS or has_inner_folds(pipeline) else size
    sharing = [other for other in data.y if data.responses[other].model == data.responses[name].model]
    learn = learner(data, name, pipeline, sharing, seed)
    return [_Batch(name, learn, x, folds[start : start + size]) for start in range(0, len(folds), size)]


def _fit(batch: _Batch) -> list[Predictor | Forecast | None]:
    predictors = batch.learn([fold.train for fold in batch.folds])
    return [
        predictor.forecast(batch.x[fold.test]) if predictor and len(fold.test) else predictor
        for predictor, fold in zip(predictors, batch.folds, strict=True)
    ]


def _unscored(data: Dataset, name: str, plan: Plan, scored: list[Fold]) -> list[str]:
    """A fold in which the model cannot be estimated is never scored."""
    missing = sum(len(fold.test) for fold in plan.folds) - sum(len(fold.test) for fold in scored)
    if len(scored) < min(len(plan.folds), FEWEST_SETTINGS):
        raise FitError(
            f"{data.table.name}: the model of {quote(name)} cannot be checked, since it needs nearly every run. "
            "Add runs with `setpoint design --augment`, list fewer terms, or use the default model."
        )
    note = f"{quote(name)} is not checked on {count(missing, 'run')}, without which its model cannot be estimated."
    return [note] * bool(missing)


def _pool(
    data: Dataset, name: str, method: str, predictor: Predictor, scored: list[tuple[Fold, Forecast]]
) -> tuple[Fitted, HeldOut]:
    tested, forecasts = [data.rows(name)[fold.test] for fold, _ in scored], [forecast for _, forecast in scored]
    if isinstance(predictor, Assembled) and isinstance(predictor.regressor, Estimated):
        variance, forecasts = _with_scatter(data, name, tested, forecasts)
        predictor = replace(predictor, regressor=replace(predictor.regressor, variance=variance))
    rows, outliers = np.concatenate(tested), data.rows(name)[predictor.outliers]
    order = np.argsort(rows)
    predicted = np.concatenate([forecast.mean for forecast in forecasts])[order]
    misses = np.concatenate([f.misses(data.y[name][test], LEVEL) for f, test in zip(forecasts, tested, strict=True)])
    rows, misses = rows[order], misses[order]
    factor = widening_for_repeats(misses, data.settings[rows])
    low, high = np.hstack([forecast.widened(factor).interval(LEVEL) for forecast in forecasts])[:, order]
    assessment = assess(data, name, rows, predicted, misses, outliers, method)
    return Fitted(predictor, factor, assessment), HeldOut(rows, predicted, low, high)


def _with_scatter(
    data: Dataset, name: str, tested: list[Indices], forecasts: list[Forecast]
) -> tuple[float, list[Forecast]]:
    rows = np.concatenate(tested)
    errors = np.concatenate([forecast.mean for forecast in forecasts]) - data.y[name][rows]
    variance, others = scatter(errors, data.settings[rows])
    parts = np.split(others, np.cumsum([len(test) for test in tested])[:-1])
    return variance, [replace(f, variance=f.variance + part) for f, part in zip(forecasts, parts, strict=True)]
