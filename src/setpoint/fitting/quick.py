"""The default model of each response, fitted once and not validated: all that choosing next runs needs."""

from dataclasses import replace
from functools import partial

import numpy as np

from setpoint._numerics.validation.scores import q2
from setpoint._support.jobs.threads import map_in_threads
from setpoint.data.dataset import Dataset
from setpoint.fitting.fit import FEWEST_SETTINGS, Fit, model_of
from setpoint.fitting.learners import make_learner
from setpoint.fitting.model import Model
from setpoint.fitting.numeric import NumericModel
from setpoint.fitting.pipelines.fitted import FittedPipeline
from setpoint.fitting.pipelines.recipes import pipeline_of, with_checked_methods
from setpoint.fitting.protocols import Predictor, ResponseModel
from setpoint.fitting.verdicts import Assessment
from setpoint.models.blend import Blend
from setpoint.spec.methods import Pipeline

_DEFAULT_PIPELINE = Pipeline()
"""A pipeline with nothing stated, which means the default model."""


def blend_of(predictor: Predictor) -> Blend | None:
    """Return the default model that the predictor is, or that ends its pipeline. Any other predictor has none."""
    regressor = predictor.regressor if isinstance(predictor, FittedPipeline) else predictor
    return regressor if isinstance(regressor, Blend) else None


def fit_quickly(data: Dataset, seed: int, jobs: int, known: Model | None = None) -> Fit:
    """Fit the default model of each response once, reusing those that the `known` model already has.

    A response with too few settings, or that never varies, is left out of the model and of the fit's dataset.
    """
    data = with_checked_methods(data)
    names = [name for name in data.y if _can_be_learned(data, name)]
    models = map_in_threads(partial(_fit_response, data, seed, known), names, jobs, "Fitting")
    fitted = {name: model for name, model in zip(names, models, strict=True) if model is not None}
    responses = {name: response for name, response in data.responses.items() if name in fitted or name not in data.y}
    data = replace(data, y={name: data.y[name] for name in fitted}, responses=responses)
    return Fit(data, model_of(data, fitted), held_out={}, notes=data.notes, warnings=data.warnings)


def _can_be_learned(data: Dataset, response: str) -> bool:
    rows = data.rows(response)
    return data.structure.take(rows).setting_count >= FEWEST_SETTINGS and bool(np.ptp(data.y[response][rows]))


def _fit_response(data: Dataset, seed: int, known: Model | None, response: str) -> ResponseModel | None:
    """Return the response's default model without calibration, or None if the runs give none."""
    run_count = len(data.rows(response))
    predictor: Predictor | None
    if known is not None and pipeline_of(data, response) == _DEFAULT_PIPELINE:
        predictor = known.fitted[response].predictor
    else:
        learn = make_learner(data, response, _DEFAULT_PIPELINE, sharing=[response], seed=seed)
        (predictor,) = learn([np.arange(run_count)])
    # With material grades, the default model is the last step of a pipeline.
    if not isinstance(predictor, Blend | FittedPipeline):
        return None  # no model could be estimated
    blend = blend_of(predictor)
    if blend is None:
        return None  # the pipeline had no usable feature, and only predicts the mean
    return NumericModel(predictor, widening=1.0, assessment=_rough_assessment(blend, run_count))


def _rough_assessment(blend: Blend, run_count: int) -> Assessment:
    """Score the model by the closed form of a GP's leave-one-out predictions, which needs no further fit.

    The hyperparameters have seen every run, so the scores are optimistic and cannot support a verdict. `verdict`,
    `evidence`, `inside` and `checked` are therefore placeholders. The verdict is `weak` because `none` would make
    `Model.trusted` false, and `good` would claim too much.
    """
    measured = blend.ensemble.observed()
    predicted, _ = blend.ensemble.left_out()
    errors = predicted - measured
    return Assessment(
        verdict="weak",
        evidence="",
        method="leaving one setting out, without fitting again",
        rows=run_count,
        settings=len(errors),
        rmse=float(np.sqrt(np.mean(errors**2))),
        mae=float(np.abs(errors).mean()),
        q2=q2(measured, predicted),
        inside=0,
        checked=0,
    )
