"""Estimating the cuts of tools that a model never saw, and learning from those errors how far to trust it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._numerics.validation.calibration import LEVEL, covered, variance_from_errors, widening
from setpoint._numerics.validation.folds import Fold, FoldPlan, plan_folds
from setpoint._numerics.validation.metrics import error_metrics
from setpoint._numerics.validation.scores import q2
from setpoint._support.names import count, quote
from setpoint.errors import FitError
from setpoint.fitting.verdicts import Assessment, verdict_by_q2
from setpoint.monitor.cuts import Cuts
from setpoint.monitor.estimators.catalogue import MODELS, MODELS_WITH_HISTORY, Estimator, FitRequest, TrainingCuts
from setpoint.monitor.history import only_grows
from setpoint.monitor.model import ErrorModel, floored

# Up to this many tools are left out one at a time.
_MOST_TOOLS_SINGLY = 20

# More tools than that are dealt into this many folds.
_MOST_FOLDS_OF_TOOLS = 10

# The random split has this many folds.
_RANDOM_FOLDS = 5

# Each response must be measured in at least this many cuts.
_FEWEST_MEASURED = 8

# A fold is used only if it has this many measured values of each response to learn from.
_FEWEST_IN_FOLD = 3

# At least this many measured values of each response must have a held-out estimate.
_FEWEST_CHECKED = 3


class ModelEstimates(NamedTuple):
    """One model's estimates of every cut, with a column for each response. They are NaN where no fold tests the cut.

    Attributes:
        held_out: The estimates when it had not seen the cut's tool.
        random_split: The estimates when other cuts of the same tool trained it.
    """

    held_out: Matrix
    random_split: Matrix


def plan_tool_folds(cuts: Cuts, rng: np.random.Generator, most_folds: int = _MOST_TOOLS_SINGLY) -> FoldPlan:
    """Plan folds of whole tools. With only one tool, each stretch of its cuts is estimated from those before."""
    _check_enough_measured(cuts)
    tool_count = len(cuts.tools)
    rows = np.arange(len(cuts.y))
    if tool_count == 1:
        plan = plan_folds(rows, groups=None, times=cuts.history.count, points=len(rows), rng=rng)
        method = "estimating the one tool's later cuts from its earlier ones"
    else:
        fold_count = tool_count if tool_count <= most_folds else min(most_folds, _MOST_FOLDS_OF_TOOLS)
        plan = plan_folds(rows, groups=cuts.history.tool, times=None, points=len(rows), rng=rng, folds=fold_count)
        method = plan.method.replace("group", "tool")
    folds = _trainable(cuts, plan.folds)
    if not folds:
        raise FitError(
            f"{cuts.table.name}: no fold leaves {_FEWEST_IN_FOLD} labels of every response to learn from. "
            "Measure more cuts."
        )
    return FoldPlan(folds, method)


def fit_folds(
    cuts: Cuts, model: str, folds: Sequence[Fold], network_settings: Mapping[str, Any], seed: int, jobs: int
) -> list[list[Estimator]]:
    """Fit a model to the training cuts of each fold. Return, for each, an estimator of each response."""
    training = [TrainingCuts(cuts.history.take(fold.train), cuts.y[fold.train]) for fold in folds]
    return MODELS[model](FitRequest(training, cuts.responses, cuts.categorical, network_settings, seed, jobs))


def never_falls(cuts: Cuts, model: str, train: Indices, column: int) -> bool:
    """Return whether a model that learned from these cuts keeps its estimates of a response from falling."""
    return model in MODELS_WITH_HISTORY and only_grows(cuts.history.take(train), cuts.y[train, column])


def estimate_test_cuts(cuts: Cuts, model: str, folds: Sequence[Fold], fitted: Sequence[list[Estimator]]) -> Matrix:
    """Estimate each fold's test cuts as in service, after the earlier cuts of their tools. Other cuts get NaN."""
    estimates = np.full(cuts.y.shape, np.nan)
    for fold, estimators in zip(folds, fitted, strict=True):
        whole_tools = np.flatnonzero(np.isin(cuts.history.tool, cuts.history.tool[fold.test]))
        history = cuts.history.take(whole_tools)
        tested = np.searchsorted(whole_tools, fold.test)
        for response, estimator in enumerate(estimators):
            values = floored(estimator.predict(history), np.nanmin(cuts.y[fold.train, response]))
            if never_falls(cuts, model, fold.train, response):
                values = history.never_falling(values)
            estimates[fold.test, response] = values[tested]
    return estimates


def cross_validate(
    cuts: Cuts,
    plan: FoldPlan,
    models: Sequence[str],
    network_settings: Mapping[str, Any],
    *,
    rng: np.random.Generator,
    seed: int,
    jobs: int,
) -> tuple[dict[str, ModelEstimates], list[Estimator]]:
    """Test each model on the plan's folds and on a random split, and fit the first of them to all cuts.

    The model `without-signals` is not tested on the random split.

    Returns:
        The estimates of each model, and the first one's estimator of each response.
    """
    rows = np.arange(len(cuts.y))
    random_plan = plan_folds(rows, groups=None, times=None, points=len(rows), rng=rng, folds=_RANDOM_FOLDS)
    random_split = _trainable(cuts, random_plan.folds)
    estimates = {}
    kept: list[Estimator] = []
    for model in models:
        random_folds = [] if model == "without-signals" else random_split
        folds = [*plan.folds, *random_folds]
        if model == models[0]:
            all_cuts = Fold(train=rows, test=rows[:0])
            *fitted, kept = fit_folds(cuts, model, [*folds, all_cuts], network_settings, seed, jobs)
        else:
            fitted = fit_folds(cuts, model, folds, network_settings, seed, jobs)
        estimates[model] = ModelEstimates(
            held_out=estimate_test_cuts(cuts, model, plan.folds, fitted[: len(plan.folds)]),
            random_split=estimate_test_cuts(cuts, model, random_folds, fitted[len(plan.folds) :]),
        )
    return estimates, kept


def assess(cuts: Cuts, column: int, held_out: Vector, method: str) -> tuple[ErrorModel, Assessment]:
    """Learn the error of a response's estimates from its held-out cuts, and give its verdict.

    The calibration is that of a study's runs. Only two things are particular to tools: the variance grows with the
    estimate, and a tool counts as one setting, so its cuts are checked against intervals from the other tools' errors.
    """
    measured = cuts.y[:, column]
    rows = np.flatnonzero(~np.isnan(held_out + measured))
    if len(rows) < _FEWEST_CHECKED:
        raise FitError(
            f"{cuts.table.name}: {quote(cuts.responses[column])} is measured too seldom on later cuts to be checked."
        )
    y = measured[rows]
    estimates = held_out[rows]
    independent_units = cuts.independent_units[rows]

    # The error model is learned in three steps. First, with a variance of 1, it gives only how the variance grows with
    # the estimate. The errors, divided by that, give the variance's size. Last, each cut is checked against the
    # interval that the other tools' errors give: its "miss" is how far out it lies, and the misses give any widening.
    unscaled = ErrorModel(least=float(np.nanmin(measured)), sd=float(y.std()) or 1.0, variance=1.0, widening=1.0)
    relative = unscaled.forecast(estimates)
    variance, variance_of_others = variance_from_errors((estimates - y) / np.sqrt(relative.variance), independent_units)
    misses = replace(relative, variance=relative.variance * variance_of_others).misses(y, LEVEL)
    error_model = replace(unscaled, variance=variance, widening=widening(misses))

    errors = error_metrics(y, estimates)
    score = q2(y, estimates)
    unit_count = len(np.unique(independent_units))
    verdict, evidence = verdict_by_q2(score, unit_count)
    assessment = Assessment(
        verdict=verdict,
        evidence=evidence,
        method=method,
        rows=int((~np.isnan(measured)).sum()),
        settings=unit_count,
        rmse=errors["rmse"],
        mae=errors["mae"],
        q2=score,
        inside=int(covered(misses, independent_units).sum()),
        checked=len(rows),
    )
    return error_model, assessment


def _check_enough_measured(cuts: Cuts) -> None:
    has_several_tools = len(cuts.tools) > 1
    for name, is_measured in zip(cuts.responses, ~np.isnan(cuts.y.T), strict=True):
        measured_count = int(is_measured.sum())
        measured_tool_count = len(np.unique(cuts.history.tool[is_measured]))
        if measured_count < _FEWEST_MEASURED or (has_several_tools and measured_tool_count < 2):
            where = ", on two or more tools" if has_several_tools else ""
            raise FitError(
                f"{cuts.table.name}: {quote(name)} is measured in {count(measured_count, 'cut')}, and needs "
                f"{_FEWEST_MEASURED} or more{where}. Measure more."
            )


def _trainable(cuts: Cuts, folds: list[Fold]) -> list[Fold]:
    return [fold for fold in folds if (~np.isnan(cuts.y[fold.train])).sum(axis=0).min() >= _FEWEST_IN_FOLD]
