"""The fits of a comparison: shared out among worker processes, and recorded as they end.

The record is the ledger, a file from which an interrupted comparison resumes. An attempt's key in it is a digest of all
that the attempt depends on.
"""

import hashlib
import importlib.metadata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Matrix
from setpoint._numerics.validation.folds import Fold
from setpoint._numerics.validation.metrics import error_metrics
from setpoint._support.jobs.ledger import Ledger
from setpoint._support.jobs.processes import CRASH_MESSAGE, as_processes_end
from setpoint.comparison.entries import Entry
from setpoint.data.dataset import Dataset
from setpoint.errors import SetpointError
from setpoint.fitting.learners import Learner, make_learner, runs_of
from setpoint.fitting.pipelines.fitted import FittedPipeline
from setpoint.fitting.pipelines.layout import layout_of
from setpoint.fitting.pipelines.recipes import required_libraries
from setpoint.spec.methods import Pipeline

_LARGEST_PREDICTION = 1e150
"""A prediction beyond this counts as infinite, since its squared error would overflow."""


@dataclass(frozen=True)
class Attempt:
    """One pipeline fitted to one fold. It is all plain values, so that it can be recorded.

    Attributes:
        failure: Why the fit failed. It is empty after a success.
        predicted: The predictions of the fold's held-out runs.
        training: The metrics on the training runs. Only those of the fit to all the runs are used.
        outliers: The training runs that the model set aside.
        features: The features that the model kept.
        offered: How many features it chose those from.
        sizes: The numbers of features that its selector tried.
        errors: The selector's inner error at each of those sizes.
        tuned: The hyperparameters that its tuner chose.
    """

    failure: str = ""
    predicted: list[float] = field(default_factory=list)
    training: dict[str, float] = field(default_factory=dict)
    outliers: list[int] = field(default_factory=list)
    features: list[str] = field(default_factory=list)
    offered: int = 0
    sizes: list[int] = field(default_factory=list)
    errors: list[float] = field(default_factory=list)
    tuned: dict[str, str] = field(default_factory=dict)


class _Task(NamedTuple):
    """The fits that go to one worker together: on one fold, the pipelines that can share a ranking of features.

    Attributes:
        learners: The function that fits each pipeline, by the attempt's key in the ledger.
        x: The inputs of the response's measured runs.
        y: Their results.
        fold: Which of those runs to train on, and which to predict.
    """

    learners: dict[str, Learner]
    x: Matrix
    y: Matrix
    fold: Fold


def attempt_all(
    data: Dataset, entries: Sequence[Entry], folds: dict[str, list[Fold]], seed: int, jobs: int, ledger: Ledger
) -> dict[tuple[str, str], list[Attempt]]:
    """Return an attempt on each fold, by response and entry's name.

    What the ledger holds is not fitted again. An entry that cannot be set up for a response gets one failed attempt.
    """
    # By response and entry's name, the ledger's key for each fold.
    keys: dict[tuple[str, str], list[str]] = {}
    refused = {}
    tasks = []
    for response in data.y:
        # Pipelines that share a ranking of features form one group. Any other pipeline is a group of its own.
        groups: dict[object, dict[str, Learner]] = defaultdict(dict)
        for entry in entries:
            if response not in entry.responses:
                continue
            try:
                learn = make_learner(data, response, entry.pipeline, entry.responses, seed)
            except SetpointError as error:
                refused[response, entry.name] = [Attempt(error.message)]
                continue
            key_prefix = _digest(_dependencies(data, response, entry, seed))
            keys[response, entry.name] = [key_prefix + _digest(*fold) for fold in folds[response]]
            groups[_shared_ranking(entry.pipeline) or entry.name][entry.name] = learn

        runs = runs_of(data, response)
        for group, (position, fold) in product(groups.values(), enumerate(folds[response])):
            by_key = {keys[response, name][position]: learn for name, learn in group.items()}
            still_to_fit = {key: learn for key, learn in by_key.items() if key not in ledger.done}
            if still_to_fit:
                tasks.append(_Task(still_to_fit, runs.x, runs.y, fold))

    attempts = {key: Attempt(**ledger.done[key]) for key in chain(*keys.values()) if key in ledger.done}
    for _, finished in as_processes_end(_attempt_each, tasks, jobs, "Comparing models", _crashed):
        attempts |= finished
        for key, attempt in finished.items():
            if not attempt.failure:
                ledger.add(key, asdict(attempt))
    return refused | {pair: [attempts[key] for key in fold_keys] for pair, fold_keys in keys.items()}


def _shared_ranking(pipeline: Pipeline) -> tuple[object, ...] | None:
    """Return what the pipeline's ranking of features depends on, or None if it ranks none."""
    if pipeline.selector in (None, "genetic"):
        return None
    return pipeline.selector, "expanded" in pipeline.features, pipeline.materials, pipeline.scale


def _dependencies(data: Dataset, response: str, entry: Entry, seed: int) -> tuple[object, ...]:
    """Return all that an attempt depends on, except its fold."""
    versions = [_version(name) for name in ("setpoint", "scikit-learn", *required_libraries(entry.pipeline))]
    structure = data.structure
    results = [data.y[name] for name in entry.responses]
    arrays = [data.fused_inputs, structure.setting_ids, structure.groups, structure.times, *results]
    declared = (
        layout_of(data),
        data.space.mixture,
        data.space.block,
        data.responses[response].terms,
        data.unit(response),
    )
    return versions, response, entry.pipeline, seed, declared, _digest(*arrays)


def _version(library: str) -> list[str]:
    """Return a library's installed version, under its own name or that of its CPU-only build."""
    installed = chain(
        importlib.metadata.distributions(name=library), importlib.metadata.distributions(name=f"{library}-cpu")
    )
    return [distribution.version for distribution in installed]


def _digest(*parts: object) -> str:
    texts = (part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode() for part in parts)
    return hashlib.blake2b(b"|".join(texts), digest_size=12).hexdigest()


def _crashed(task: _Task) -> dict[str, Attempt]:
    """Return a failed attempt for each fit of a task whose worker died."""
    return dict.fromkeys(task.learners, Attempt(CRASH_MESSAGE))


def _attempt_each(task: _Task) -> dict[str, Attempt]:
    return {key: _attempt(learn, task) for key, learn in task.learners.items()}


def _reason(error: Exception) -> str:
    if isinstance(error, SetpointError):
        return error.message
    return str(error) or type(error).__name__


def _attempt(learn: Learner, task: _Task) -> Attempt:
    train, test = task.fold
    try:
        (model,) = learn([train])
        if model is None:
            return Attempt("Some folds leave too few runs to estimate its terms.")
        # The fit to all the runs has no test runs, and predicts its training runs.
        predicted = model.forecast(task.x[test if len(test) else train]).mean
    except Exception as error:  # one failing model must not end the comparison
        return Attempt(_reason(error))
    if not (np.abs(predicted) < _LARGEST_PREDICTION).all():
        return Attempt("Its predictions are not finite.")
    attempt = Attempt(outliers=train[model.outliers].tolist())
    if isinstance(model, FittedPipeline):
        attempt = replace(attempt, features=list(model.preparation.names), offered=model.offered, tuned=model.tuned)
        if model.selection:
            attempt = replace(attempt, sizes=model.selection.sizes.tolist(), errors=model.selection.errors.tolist())
    if len(test):
        return replace(attempt, predicted=predicted.tolist())
    return replace(attempt, training=error_metrics(task.y[train], predicted))
