"""Fitting a pipeline to some runs, and to nothing else."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._numerics.validation.folds import plan_folds
from setpoint._numerics.validation.inner import Scorer
from setpoint.features.rankings import sample_rows
from setpoint.features.selection import Selection, select
from setpoint.fitting.pipelines.fitted import Assembled, Estimated, Levels
from setpoint.fitting.pipelines.layout import Layout
from setpoint.fitting.pipelines.preparation import prepare_features
from setpoint.fitting.pipelines.recipes import (
    has_inner_folds,
    summary,
)
from setpoint.models.blend import Blend
from setpoint.models.catalogue import MODELS, SEVERAL_OUTPUTS, Kind
from setpoint.models.forecast import Shape
from setpoint.models.runs import Runs
from setpoint.models.screening import fit_blends
from setpoint.models.states import Network
from setpoint.spec.methods import Pipeline, Value
from setpoint.tuning.tuners import tune

_MOST_ROWS = 2000  # on which features and parameters are chosen


@dataclass(frozen=True)
class Sample:
    """One response's runs, with all that inner folds and a network of several outputs need."""

    layout: Layout
    runs: Runs
    settings: Indices
    times: Vector | None
    outputs: Matrix  # the responses that share the pipeline
    own: int  # this one's column there

    def take(self, rows: Indices) -> "Sample":
        times = None if self.times is None else self.times[rows]
        return Sample(self.layout, self.runs.take(rows), self.settings[rows], times, self.outputs[rows], self.own)


def fit_pipeline(pipeline: Pipeline, sample: Sample, seed: int) -> Assembled:
    """Features are selected with the stated parameters, and the other parameters are then tuned on those features."""
    preparation, free = prepare_features(pipeline, sample.layout, sample.runs.x)
    x, y, kind = preparation(sample.runs.x), sample.runs.y, MODELS.get(pipeline.model)
    found = Assembled(
        summary(pipeline), preparation, _constant(x, sample.runs), x.shape[1], None, {}, Levels.of(sample.runs)
    )
    if not x.size or not np.ptp(y):
        return found
    parameters, tuned, selection = dict(pipeline.parameters), {}, None
    if has_inner_folds(pipeline) and (scorer := _scorer(pipeline, sample, x, seed)):
        with warnings.catch_warnings(action="ignore"):
            if pipeline.selector and free:
                selection = _select(pipeline, scorer, free, seed)
                kept = np.append(selection.chosen, np.arange(free, x.shape[1]))
                preparation, x, scorer = preparation.take(kept), x[:, kept], replace(scorer, x=scorer.x[:, kept])
                selection = replace(selection, errors=selection.errors * (y.std() if kind else 1))
            if kind and pipeline.tuner:
                tuned = _tune(pipeline, kind, scorer, seed)
    regressor = _estimate(pipeline, parameters | tuned, sample, x, seed) if kind else _blend(sample, x, seed)
    shown = {name: str(list(value) if isinstance(value, tuple) else value) for name, value in tuned.items()}
    return replace(found, preparation=preparation, regressor=regressor, selection=selection, tuned=shown)


def _constant(x: Matrix, runs: Runs) -> Estimated:
    shape = Shape() if runs.ceiling is None else Shape(floor=0.0, ceiling=runs.ceiling)
    return Estimated(None, False, float(runs.y.mean()), float(runs.y.std()), x.min(axis=0), x.max(axis=0), shape)


def _standard(y: Matrix) -> Matrix:
    spread = np.nanstd(y, axis=0)
    return (y - np.nanmean(y, axis=0)) / np.where(spread > 0, spread, 1)


def _scorer(pipeline: Pipeline, sample: Sample, x: Matrix, seed: int) -> Scorer | None:
    """Inner folds keep to the same rules as outer ones. Runs that cannot be split are used without any search."""
    rng = np.random.default_rng(seed)
    rows = sample_rows(len(x), _MOST_ROWS, rng)
    y, some = _standard(sample.runs.y) if pipeline.model in MODELS else sample.runs.y, sample.take(rows)
    folds = plan_folds(some.settings, some.runs.groups, some.times, len(rows), rng, pipeline.inner_folds).folds
    return Scorer(x[rows], y[rows], folds, pipeline.score) if folds else None


def _select(pipeline: Pipeline, scorer: Scorer, free: int, seed: int) -> Selection:
    from setpoint.models.auto import AutoRegressor

    kind, most = MODELS.get(pipeline.model), pipeline.most_features
    estimator = kind.estimator(pipeline.parameters, seed) if kind else AutoRegressor()
    return select(str(pipeline.selector), estimator, scorer, free, most, seed, exhaustive=pipeline.exhaustive)


def _tune(pipeline: Pipeline, kind: Kind, scorer: Scorer, seed: int) -> dict[str, Any]:
    def loss(tried: dict[str, Value]) -> float:
        return scorer.loss(kind.estimator(pipeline.parameters | tried, seed))

    space = pipeline.search or {name: values for name, values in kind.space.items() if name not in pipeline.parameters}
    return tune(loss, space, str(pipeline.tuner), pipeline.trials, np.random.default_rng(seed)).best


def _estimate(pipeline: Pipeline, parameters: dict[str, Value], sample: Sample, x: Matrix, seed: int) -> Estimated:
    kind, together = MODELS[pipeline.model], pipeline.model in SEVERAL_OUTPUTS
    with warnings.catch_warnings(action="ignore"):
        y = _standard(sample.outputs if together else sample.runs.y)
        y = np.where(np.isnan(y).all(axis=0), 0, y)
        state = kind.export(kind.estimator(parameters, seed).fit(x, y), x, y)
    state = state.only(sample.own) if together and isinstance(state, Network) else state
    return replace(_constant(x, sample.runs), state=state, single_precision=kind.single_precision)


def _blend(sample: Sample, x: Matrix, seed: int) -> Blend:
    return fit_blends([replace(sample.runs, x=x, categorical=np.zeros(x.shape[1], dtype=bool))], seed)[0]
