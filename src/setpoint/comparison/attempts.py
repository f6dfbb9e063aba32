"""The fits of a comparison: shared out among processes, and recorded as they end."""

import hashlib
import importlib.metadata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Matrix
from setpoint._numerics.validation.folds import Fold
from setpoint._numerics.validation.metrics import metrics
from setpoint._support.jobs.ledger import Ledger
from setpoint._support.jobs.processes import CRASH, as_finished
from setpoint.comparison.entries import Entry
from setpoint.data.dataset import Dataset
from setpoint.errors import SetpointError
from setpoint.fitting.learners import Learner, learner, runs_of
from setpoint.fitting.pipelines.fitted import Assembled
from setpoint.fitting.pipelines.layout import layout_of
from setpoint.fitting.pipelines.recipes import libraries


@dataclass(frozen=True)
class Attempt:
    """One pipeline fitted to one fold. It is all plain values, so that it can be recorded."""

    failure: str = ""
    predicted: list[float] = field(default_factory=list)
    training: dict[str, float] = field(default_factory=dict)  # its metrics, if it was fitted to all the runs
    outliers: list[int] = field(default_factory=list)
    features: list[str] = field(default_factory=list)
    offered: int = 0
    sizes: list[int] = field(default_factory=list)
    errors: list[float] = field(default_factory=list)
    tuned: dict[str, str] = field(default_factory=dict)


class _Task(NamedTuple):
    """Pipelines that share a ranking go to one worker together."""

    learners: dict[str, Learner]  # by their keys in the ledger
    x: Matrix
    y: Matrix
    fold: Fold


def attempt_all(
    data: Dataset, entries: Sequence[Entry], folds: dict[str, list[Fold]], seed: int, jobs: int, ledger: Ledger
) -> dict[tuple[str, str], list[Attempt]]:
    """For each response and entry's name, an attempt for each of the response's folds."""
    keys, refused, tasks = {}, {}, []
    for response in data.y:
        runs, groups = runs_of(data, response), defaultdict[object, dict[str, Learner]](dict)
        for entry in (entry for entry in entries if response in entry.responses):
            try:
                learn = learner(data, response, entry.pipeline, entry.responses, seed)
            except SetpointError as error:
                refused[response, entry.name] = [Attempt(str(error))]
                continue
            stem = _digest(_stamp(data, response, entry, seed))
            keys[response, entry.name] = [stem + _digest(*fold) for fold in folds[response]]
            groups[_ranking(entry) or entry.name][entry.name] = learn
        for group in groups.values():
            for k, fold in enumerate(folds[response]):
                due = {
                    key: learn for name, learn in group.items() if (key := keys[response, name][k]) not in ledger.done
                }
                tasks += [_Task(due, runs.x, runs.y, fold)] * bool(due)
    found = {key: Attempt(**ledger.done[key]) for some in keys.values() for key in some if key in ledger.done}
    for _, attempts in as_finished(_attempt_each, tasks, jobs, "Comparing models", _crashed):
        found |= attempts
        for key in (key for key, attempt in attempts.items() if not attempt.failure):
            ledger.add(key, asdict(attempts[key]))
    return refused | {place: [found[key] for key in some] for place, some in keys.items()}


def _ranking(entry: Entry) -> tuple[object, ...] | None:
    p = entry.pipeline
    return None if p.selector in (None, "genetic") else (p.selector, "expanded" in p.features, p.materials, p.scale)


def _stamp(data: Dataset, response: str, entry: Entry, seed: int) -> tuple[object, ...]:
    """All that an attempt depends on, but its fold."""
    versions = [_version(name) for name in ("setpoint", "scikit-learn", *libraries(entry.pipeline))]
    arrays = data.fused_inputs, data.settings, data.groups, data.times, *(data.y[name] for name in entry.responses)
    declared = (
        layout_of(data),
        data.space.mixture,
        data.space.block,
        data.responses[response].terms,
        data.unit(response),
    )
    return versions, response, entry.pipeline, seed, declared, _digest(*arrays)


def _version(library: str) -> list[str]:
    return [
        found.version for name in (library, f"{library}-cpu") for found in importlib.metadata.distributions(name=name)
    ]


def _digest(*parts: object) -> str:
    texts = (part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode() for part in parts)
    return hashlib.blake2b(b"|".join(texts), digest_size=12).hexdigest()


def _crashed(task: _Task) -> dict[str, Attempt]:
    return dict.fromkeys(task.learners, Attempt(CRASH))


def _attempt_each(task: _Task) -> dict[str, Attempt]:
    return {key: _attempt(learn, task) for key, learn in task.learners.items()}


def _attempt(learn: Learner, task: _Task) -> Attempt:
    train, test = task.fold
    try:
        (model,) = learn([train])
        if model is None:
            return Attempt("Some folds leave too few runs to estimate its terms.")
        predicted = model.forecast(task.x[test if len(test) else train]).mean
    except Exception as error:  # one failing model must not end the comparison
        return Attempt(str(error) or type(error).__name__)
    if not (np.abs(predicted) < 1e150).all():
        return Attempt("Its predictions are not finite.")
    found = Attempt(outliers=train[model.outliers].tolist())
    if isinstance(model, Assembled):
        found = replace(found, features=list(model.preparation.names), offered=model.offered, tuned=model.tuned)
        if model.selection:
            found = replace(found, sizes=model.selection.sizes.tolist(), errors=model.selection.errors.tolist())
    if len(test):
        return replace(found, predicted=predicted.tolist())
    return replace(found, training=metrics(task.y[train], predicted))
