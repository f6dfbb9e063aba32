"""The default model of each response, fitted once and not validated: all that choosing next runs needs."""

from dataclasses import replace

import numpy as np

from setpoint._numerics.validation.scores import q2
from setpoint._support.jobs.threads import each
from setpoint.data.dataset import Dataset
from setpoint.fitting.fit import FEWEST_SETTINGS, Fit, model_of
from setpoint.fitting.learners import Predictor, learner
from setpoint.fitting.model import Fitted, Model
from setpoint.fitting.pipelines.fitted import Assembled
from setpoint.fitting.pipelines.recipes import pipeline_of, with_checked_methods
from setpoint.fitting.verdicts import Assessment
from setpoint.models.blend import Blend
from setpoint.spec.methods import Pipeline

_UNCHECKED = "leaving one setting out, without fitting again"


def blend_of(predictor: Predictor) -> Blend | None:
    inner = predictor.regressor if isinstance(predictor, Assembled) else predictor
    return inner if isinstance(inner, Blend) else None


def fit_quickly(data: Dataset, seed: int, jobs: int, known: Model | None = None) -> Fit:
    """A response with too few settings, or that never varies, is left out. The `known` default models are reused.

    Q² comes from the closed form at fixed hyperparameters, so it is optimistic, and decides no verdict.
    """

    data = with_checked_methods(data)

    def fit(name: str) -> Fitted | None:
        if known and pipeline_of(data, name) == Pipeline():
            predictor: Predictor | None = known.fitted[name].predictor
        else:
            (predictor,) = learner(data, name, Pipeline(), [name], seed)([np.arange(len(data.rows(name)))])
        if predictor is None or (blend := blend_of(predictor)) is None:
            return None
        measured, predicted = blend.ensemble.observed(), blend.ensemble.left_out()[0]
        errors, rows = predicted - measured, len(data.rows(name))
        sizes = float(np.sqrt(np.mean(errors**2))), float(np.abs(errors).mean())
        rough = Assessment("weak", "", _UNCHECKED, rows, len(errors), *sizes, q2(measured, predicted), 0, 0)
        return Fitted(predictor, 1.0, rough)

    def usable(name: str) -> bool:
        rows = data.rows(name)
        return len(np.unique(data.settings[rows])) >= FEWEST_SETTINGS and bool(np.ptp(data.y[name][rows]))

    names = list(filter(usable, data.y))
    fitted = {name: found for name, found in zip(names, each(fit, names, jobs, "Fitting"), strict=True) if found}
    responses = {name: r for name, r in data.responses.items() if name in fitted or name not in data.y}
    data = replace(data, y={name: data.y[name] for name in fitted}, responses=responses)
    return Fit(data, model_of(data, fitted), {}, data.notes, data.warnings)
