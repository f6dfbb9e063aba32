"""Fitting a pipeline. Every step learns from the training runs alone, so nothing leaks from the held-out runs."""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix
from setpoint._numerics.scaling import z_scores
from setpoint._numerics.validation.fold_scorer import FoldScorer
from setpoint.data.structure import Structure
from setpoint.features.rankings import sample_rows
from setpoint.features.selection import Selection, select
from setpoint.fitting.pipelines.fitted import FittedPipeline, LibraryRegressor, TestedLevels
from setpoint.fitting.pipelines.layout import InputLayout
from setpoint.fitting.pipelines.preparation import prepare_features
from setpoint.fitting.pipelines.recipes import describe_pipeline, has_inner_folds
from setpoint.models.blend import Blend
from setpoint.models.catalogue import MODELS, MULTI_OUTPUT_MODELS
from setpoint.models.forecast import Shape
from setpoint.models.runs import Runs
from setpoint.models.screening import fit_blends
from setpoint.models.states import Network
from setpoint.spec.methods import Pipeline, Value
from setpoint.tuning.tuners import tune

_MOST_ROWS = 2000
"""Features and parameters are chosen on a sample of at most this many runs."""


@dataclass(frozen=True)
class PipelineRuns:
    """One response's runs, with all that inner folds and a network of several outputs need.

    Attributes:
        layout: What each input is.
        runs: The inputs and results.
        structure: What makes the runs dependent, which inner folds respect as outer ones do.
        outputs: A column of results for each response that shares the pipeline.
        own_output: The position of this response's column in `outputs`.
    """

    layout: InputLayout
    runs: Runs
    structure: Structure
    outputs: Matrix
    own_output: int

    def take(self, rows: Indices) -> "PipelineRuns":
        """Return the training set of only these runs."""
        return replace(self, runs=self.runs.take(rows), structure=self.structure.take(rows), outputs=self.outputs[rows])


def fit_pipeline(pipeline: Pipeline, training: PipelineRuns, seed: int) -> FittedPipeline:
    """Prepare the features, select among them, tune the model and fit it, all on the training set alone.

    Features are selected with the stated parameters, and the other parameters are then tuned on those features.
    """
    runs = training.runs
    preparation, selectable_count = prepare_features(pipeline, training.layout, runs.x)
    features = preparation(runs.x)
    mean_only = FittedPipeline(
        summary=describe_pipeline(pipeline),
        preparation=preparation,
        regressor=_constant_estimator(features, runs),
        offered=features.shape[1],
        selection=None,
        tuned={},
        levels=TestedLevels.of(runs),
    )
    if not features.size or not np.ptp(runs.y):
        return mean_only  # there is no feature, or the response never varies

    is_library_model = pipeline.model in MODELS
    scorer = _inner_scorer(pipeline, training, features, seed) if has_inner_folds(pipeline) else None
    selection = None
    if scorer is not None and pipeline.selector and selectable_count:
        selection = _select_features(pipeline, scorer, selectable_count, seed)
        if is_library_model:  # its errors are of z-scores, so put them back in the response's unit
            selection = replace(selection, errors=selection.errors * runs.y.std())
        # The physical features come after the selectable ones, and are always kept.
        kept = np.append(selection.chosen, np.arange(selectable_count, features.shape[1]))
        preparation = preparation.take(kept)
        features = features[:, kept]
        scorer = replace(scorer, x=scorer.x[:, kept])
    tuned: dict[str, Value] = {}
    if scorer is not None and pipeline.tuner and is_library_model:
        tuned = _tune_parameters(pipeline, scorer, seed)

    regressor: Blend | LibraryRegressor
    if is_library_model:
        regressor = _fit_library_model(pipeline.model, pipeline.parameters | tuned, training, features, seed)
    else:
        regressor = _fit_default_model(runs, features, seed)
    shown = {name: str(list(value) if isinstance(value, tuple) else value) for name, value in tuned.items()}
    return replace(mean_only, preparation=preparation, regressor=regressor, selection=selection, tuned=shown)


def _constant_estimator(features: Matrix, runs: Runs) -> LibraryRegressor:
    """Return the estimator that always predicts the mean."""
    return LibraryRegressor(
        state=None,
        single_precision=False,
        mean=float(runs.y.mean()),
        sd=float(runs.y.std()),
        low=features.min(axis=0),
        high=features.max(axis=0),
        shape=Shape() if runs.ceiling is None else Shape(floor=0.0, ceiling=runs.ceiling),
    )


def _inner_scorer(pipeline: Pipeline, training: PipelineRuns, features: Matrix, seed: int) -> FoldScorer | None:
    """Return a scorer on inner folds, or None if the runs cannot be split. They are then used without any search."""
    rng = np.random.default_rng(seed)
    rows = sample_rows(len(features), _MOST_ROWS, rng)
    folds = training.structure.take(rows).plan_folds(len(rows), rng, pipeline.inner_folds).folds
    if not folds:
        return None
    y = training.runs.y
    if pipeline.model in MODELS:
        y = z_scores(y, allow_missing=True)
    return FoldScorer(features[rows], y[rows], folds, pipeline.score)


def _select_features(pipeline: Pipeline, scorer: FoldScorer, selectable_count: int, seed: int) -> Selection:
    with warnings.catch_warnings(action="ignore"):
        from setpoint.models.auto import AutoRegressor

        kind = MODELS.get(pipeline.model)
        estimator = kind.estimator(pipeline.parameters, seed) if kind else AutoRegressor()
        selector = str(pipeline.selector)
        most = pipeline.most_features
        return select(selector, estimator, scorer, selectable_count, most, seed, exhaustive=pipeline.exhaustive)


def _tune_parameters(pipeline: Pipeline, scorer: FoldScorer, seed: int) -> dict[str, Value]:
    kind = MODELS[pipeline.model]

    def loss(tried: dict[str, Value]) -> float:
        return scorer.loss(kind.estimator(pipeline.parameters | tried, seed))

    space = pipeline.search or {name: values for name, values in kind.space.items() if name not in pipeline.parameters}
    with warnings.catch_warnings(action="ignore"):
        return tune(loss, space, str(pipeline.tuner), pipeline.trials, np.random.default_rng(seed)).best


def _fit_library_model(
    model: str, parameters: dict[str, Value], training: PipelineRuns, features: Matrix, seed: int
) -> LibraryRegressor:
    kind = MODELS[model]
    learns_together = model in MULTI_OUTPUT_MODELS
    with warnings.catch_warnings(action="ignore"):
        y = z_scores(training.outputs if learns_together else training.runs.y, allow_missing=True)
        y = np.where(np.isnan(y).all(axis=0), 0, y)  # another response may have no result in these runs
        estimator = kind.estimator(parameters, seed).fit(features, y)
        state = kind.export(estimator, features, y)
    if learns_together and isinstance(state, Network):
        state = state.only(training.own_output)
    return replace(_constant_estimator(features, training.runs), state=state, single_precision=kind.single_precision)


def _fit_default_model(runs: Runs, features: Matrix, seed: int) -> Blend:
    """Fit the default model to prepared features, in which categories have already become numbers."""
    prepared = replace(runs, x=features, categorical=np.zeros(features.shape[1], dtype=bool))
    (blend,) = fit_blends([prepared], seed)
    return blend
