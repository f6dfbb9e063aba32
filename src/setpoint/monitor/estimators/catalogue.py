"""The models that a monitor can use, by name. Each is fitted to all folds in one call, so networks train together."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint._support.jobs.processes import map_in_processes
from setpoint._support.jobs.threads import map_in_threads
from setpoint.models.multitask import TrainingSet, train_networks
from setpoint.monitor.estimators.blend import WearBlend
from setpoint.monitor.estimators.network_settings import architecture
from setpoint.monitor.estimators.single_cut import SingleCutEstimator, SingleCutInputs, fit_kernel_machine, fit_mean
from setpoint.monitor.history import CutHistory

Estimator = WearBlend | SingleCutEstimator
"""The fitted estimator of one response. A model file tells the two classes apart by their fields."""


class TrainingCuts(NamedTuple):
    """The cuts of one fold. `y` has a column for each response, with NaN where it was not measured."""

    history: CutHistory
    y: Matrix


@dataclass(frozen=True)
class FitRequest:
    """What a model is asked to fit.

    Attributes:
        folds: The training cuts of each fold.
        responses: The names of the responses.
        categorical: Which cutting parameters are categories.
        network_settings: All settings of the network, which other models pass over.
        seed: The seed of the random draws.
        jobs: The number of workers.
    """

    folds: Sequence[TrainingCuts]
    responses: list[str]
    categorical: Mask
    network_settings: Mapping[str, Any]
    seed: int
    jobs: int


FitFolds = Callable[[FitRequest], list[list[Estimator]]]
"""A model. It returns, for each fold, an estimator of each response."""

FitResponse = Callable[[CutHistory, Vector, Mask, int], Estimator]
"""A fit of one response, given its measured cuts, their values, which parameters are categories, and a seed."""


def _fit_separately(fit: FitResponse, request: FitRequest, *, in_processes: bool = False) -> list[list[Estimator]]:
    """Fit each response of each fold on its own. Only slow fits are worth starting worker processes for."""
    run_each = map_in_processes if in_processes else map_in_threads
    fit_fold = partial(_fit_each_response, fit, request.categorical, request.seed)
    return list(run_each(fit_fold, request.folds, request.jobs, "Fitting"))


def _fit_each_response(fit: FitResponse, categorical: Mask, seed: int, cuts: TrainingCuts) -> list[Estimator]:
    estimators = []
    for y in cuts.y.T:
        measured_rows = np.flatnonzero(~np.isnan(y))
        estimators.append(fit(cuts.history.take(measured_rows), y[measured_rows], categorical, seed))
    return estimators


def _fit_networks(
    request: FitRequest, *, without: Literal["denoising", "contractive"] | None = None
) -> list[list[Estimator]]:
    """Fit one network for all responses to each fold, perhaps without one of its two autoencoders."""
    design = architecture(request.network_settings, request.responses)
    if without == "denoising":
        design = replace(design, denoising=())
    elif without == "contractive":
        design = replace(design, contractive=())
    inputs = [SingleCutInputs.learn(cuts.history, request.categorical) for cuts in request.folds]

    # Networks of one shape train together. A fold in which a parameter is constant has another shape.
    folds_by_parameter_count: dict[int, list[int]] = {}
    for fold, fold_inputs in enumerate(inputs):
        folds_by_parameter_count.setdefault(len(fold_inputs.encoding.columns), []).append(fold)

    estimators: dict[int, list[Estimator]] = {}
    for parameter_count, folds in folds_by_parameter_count.items():
        training_sets = [
            TrainingSet(inputs[fold](request.folds[fold].history), request.folds[fold].y, request.seed + fold)
            for fold in folds
        ]
        for fold, trained in zip(folds, train_networks(design, training_sets, parameter_count), strict=True):
            estimators[fold] = [
                SingleCutEstimator(inputs[fold], trained.network.only(task)) for task in range(len(request.responses))
            ]
    return [estimators[fold] for fold in range(len(request.folds))]


def _fit_single_task_networks(request: FitRequest) -> list[list[Estimator]]:
    """Fit a network of its own to each response."""
    by_fold: list[list[Estimator]] = [[] for _ in request.folds]
    for column, name in enumerate(request.responses):
        folds = [TrainingCuts(cuts.history, cuts.y[:, [column]]) for cuts in request.folds]
        fitted = _fit_networks(replace(request, folds=folds, responses=[name]))
        for estimators, (estimator,) in zip(by_fold, fitted, strict=True):
            estimators.append(estimator)
    return by_fold


MODELS: dict[str, FitFolds] = {
    "default": partial(_fit_separately, WearBlend.fit),
    "without-signals": partial(_fit_separately, partial(WearBlend.fit, use_signals=False)),
    "mean": partial(_fit_separately, fit_mean),
    "svr": partial(_fit_separately, partial(fit_kernel_machine, kind="svr", tuned=False)),
    "tuned-svr": partial(_fit_separately, partial(fit_kernel_machine, kind="svr", tuned=True), in_processes=True),
    "tuned-kelm": partial(_fit_separately, partial(fit_kernel_machine, kind="kelm", tuned=True), in_processes=True),
    "denoising": partial(_fit_networks, without="contractive"),
    "contractive": partial(_fit_networks, without="denoising"),
    "single-task": _fit_single_task_networks,
    "network": _fit_networks,
}
"""Every model, by the name that the user types."""

BASELINES = ("default", "without-signals", "svr", "mean")
"""The models that are always scored."""

PAPER_MODELS = ("tuned-svr", "tuned-kelm", "denoising", "contractive", "single-task", "network")
"""The six models that the milling paper compares."""

MODELS_WITH_HISTORY = ("default", "without-signals")
"""The models that may use a tool's earlier cuts, and so keep an estimate of wear from falling."""
