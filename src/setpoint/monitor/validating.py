"""Scoring monitors on tools that they never saw, and fitting the one to keep."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._numerics.validation.calibration import LEVEL, covered, scatter, widening
from setpoint._numerics.validation.folds import Fold, Plan, plan_folds
from setpoint._numerics.validation.metrics import metrics
from setpoint._numerics.validation.scores import q2
from setpoint._support.names import count, quote
from setpoint.errors import FitError
from setpoint.fitting.verdicts import Assessment, by_q2
from setpoint.monitor.cuts import Cuts
from setpoint.monitor.learners import LEARNERS, WITH_HISTORY, Course, Estimator
from setpoint.monitor.model import Estimating, Monitor, Spread
from setpoint.monitor.service import only_grows

BASELINES = ("default", "without-signals", "svr", "mean")

_MOST_TOOLS_SINGLY, _RANDOM_FOLDS, _FEWEST_LABELS = 20, 5, 8


@dataclass(frozen=True)
class Scored:
    """One model's estimates of every cut, a column for each response. NaN where no fold tests the cut."""

    held_out: Matrix
    at_random: Matrix | None  # when other cuts of the same tool trained it


@dataclass(frozen=True)
class Validated:
    cuts: Cuts
    method: str
    chosen: str
    scores: dict[str, Scored]
    monitor: Monitor
    low: Matrix  # of the chosen model's held-out estimates
    high: Matrix

    def errors(self, model: str, response: int, *, at_random: bool = False) -> Vector:
        """Of each cut; NaN where it has no label or no estimate."""
        scored = self.scores[model]
        estimates = scored.at_random if at_random else scored.held_out
        return np.full(len(self.cuts.y), np.nan) if estimates is None else (estimates - self.cuts.y)[:, response]


def plan_tools(cuts: Cuts, rng: np.random.Generator, most: int = _MOST_TOOLS_SINGLY) -> Plan:
    """Whole tools. With only one, each stretch of its cuts is estimated from those before."""
    tools, rows = len(cuts.tools), np.arange(len(cuts.y))
    for name, labels in zip(cuts.responses, ~np.isnan(cuts.y.T), strict=True):
        if labels.sum() < _FEWEST_LABELS or len(np.unique(cuts.service.tool[labels])) < min(tools, 2):
            raise FitError(
                f"{cuts.table.name}: {quote(name)} is measured in {count(int(labels.sum()), 'cut')}, and needs "
                f"{_FEWEST_LABELS} or more{', on two or more tools' * (tools > 1)}. Measure more."
            )
    if tools == 1:
        plan = plan_folds(rows, None, cuts.service.count, len(rows), rng)._replace(
            method="estimating the one tool's later cuts from its earlier ones"
        )
    else:
        plan = plan_folds(rows, cuts.service.tool, None, len(rows), rng, tools if tools <= most else min(most, 10))
        plan = plan._replace(method=plan.method.replace("group", "tool"))
    if not (folds := _trainable(cuts, plan.folds)):
        raise FitError(
            f"{cuts.table.name}: no fold leaves 3 labels of every response to learn from. Measure more cuts."
        )
    return plan._replace(folds=folds)


def _trainable(cuts: Cuts, folds: list[Fold]) -> list[Fold]:
    return [fold for fold in folds if (~np.isnan(cuts.y[fold.train])).sum(axis=0).min() >= 3]


def fit_folds(
    cuts: Cuts, model: str, folds: Sequence[Fold], settings: Mapping[str, Any], seed: int, jobs: int
) -> list[list[Estimator]]:
    sets = [(cuts.service.take(fold.train), cuts.y[fold.train]) for fold in folds]
    return LEARNERS[model](Course(sets, cuts.responses, cuts.categorical, settings, seed, jobs))


def grows(cuts: Cuts, model: str, train: Indices, response: int) -> bool:
    return model in WITH_HISTORY and only_grows(cuts.service.take(train), cuts.y[train, response])


def pooled(cuts: Cuts, model: str, folds: Sequence[Fold], estimators: Sequence[list[Estimator]]) -> Matrix:
    """A held-out cut is estimated as in service: after its tool's earlier cuts."""
    found = np.full(cuts.y.shape, np.nan)
    for fold, some in zip(folds, estimators, strict=True):
        rows = np.flatnonzero(np.isin(cuts.service.tool, cuts.service.tool[fold.test]))
        service = cuts.service.take(rows)
        for k, estimator in enumerate(some):
            values = np.maximum(estimator.predict(service), 0 if np.nanmin(cuts.y[fold.train, k]) >= 0 else -np.inf)
            values = service.never_falling(values) if grows(cuts, model, fold.train, k) else values
            found[fold.test, k] = values[np.searchsorted(rows, fold.test)]
    return found


def validate_monitor(
    cuts: Cuts,
    chosen: str,
    others: Sequence[str],
    settings: Mapping[str, Any],
    limits: Mapping[str, float],
    seed: int,
    jobs: int,
) -> Validated:
    """No model is picked by its score: the one that is kept is the one that the user named."""
    rng, rows = np.random.default_rng(seed), np.arange(len(cuts.y))
    plan, scores = plan_tools(cuts, rng), {}
    shuffled = _trainable(cuts, plan_folds(rows, None, None, len(rows), rng, _RANDOM_FOLDS).folds)
    for model in dict.fromkeys([chosen, *others, *BASELINES]):
        cautionary, whole = shuffled * (model != "without-signals"), [Fold(rows, rows[:0])] * (model == chosen)
        fitted = fit_folds(cuts, model, [*plan.folds, *cautionary, *whole], settings, seed, jobs)
        at_random = (
            pooled(cuts, model, cautionary, fitted[len(plan.folds) :][: len(cautionary)]) if cautionary else None
        )
        scores[model] = Scored(pooled(cuts, model, plan.folds, fitted[: len(plan.folds)]), at_random)
        if whole:
            kept = fitted[-1]
    estimating, (low, high) = {}, np.full((2, *cuts.y.shape), np.nan)
    for k, name in enumerate(cuts.responses):
        estimates = scores[chosen].held_out[:, k]
        spread, assessment = _assessed(cuts, k, estimates, plan.method)
        tested = ~np.isnan(estimates)
        low[tested, k], high[tested, k] = spread.forecast(estimates[tested]).interval(LEVEL)
        estimating[name] = Estimating(
            kept[k], cuts.unit(name), grows(cuts, chosen, rows, k), spread, assessment, limits.get(name)
        )
    return Validated(cuts, plan.method, chosen, scores, Monitor.of(cuts, chosen, estimating), low, high)


def _assessed(cuts: Cuts, k: int, estimates: Vector, method: str) -> tuple[Spread, Assessment]:
    """Each tool's cuts are checked against intervals from the other tools' errors. A lone tool's count one by one."""
    rows = np.flatnonzero(~np.isnan(estimates + cuts.y[:, k]))
    if len(rows) < 3:
        raise FitError(
            f"{cuts.table.name}: {quote(cuts.responses[k])} is measured too seldom on later cuts to be checked."
        )
    y, estimates, units = cuts.y[rows, k], estimates[rows], cuts.service.tool[rows] if len(cuts.tools) > 1 else rows
    spread = Spread(float(np.nanmin(cuts.y[:, k])), float(y.std()) or 1.0, 1.0, 1.0)
    unit = spread.forecast(estimates)
    variance, others = scatter((estimates - y) / np.sqrt(unit.variance), units)
    misses = replace(unit, variance=unit.variance * others).misses(y, LEVEL)
    errors, score, independent = metrics(y, estimates), q2(y, estimates), len(np.unique(units))
    verdict, evidence = by_q2(score, independent)
    labelled, inside = int((~np.isnan(cuts.y[:, k])).sum()), int(covered(misses, units).sum())
    assessment = Assessment(
        verdict, evidence, method, labelled, independent, errors["rmse"], errors["mae"], score, inside, len(rows)
    )
    return replace(spread, variance=variance, widening=widening(misses)), assessment
