"""The models that a monitor can use. The paper's see one cut's features and its cutting parameters, and no history."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint._numerics.validation.folds import plan_folds
from setpoint._numerics.validation.inner import Scorer
from setpoint._support.jobs.processes import each_apart
from setpoint._support.jobs.threads import each
from setpoint.features.encoding import Encoding
from setpoint.features.rankings import sample_rows
from setpoint.models import exports
from setpoint.models.multitask import SharedNetwork, TrainingSet, train_networks
from setpoint.models.states import KernelSum
from setpoint.monitor.network import architecture
from setpoint.monitor.service import Service
from setpoint.monitor.wear import Wear
from setpoint.spec.methods import Range
from setpoint.tuning.tuners import tune

_TRIALS, _INNER_FOLDS, _MOST_TO_TUNE, _MOST_POINTS = 30, 4, 300, 3000


@dataclass(frozen=True)
class Scaling:
    """Features and then encoded parameters, with gaps filled, each running from 0 to 1 over the training cuts."""

    encoding: Encoding
    fill: Vector
    low: Vector
    span: Vector

    @classmethod
    def learn(cls, service: Service, categorical: Mask) -> "Scaling":
        fill = np.nansum(service.features, axis=0) / np.maximum((~np.isnan(service.features)).sum(axis=0), 1)
        unscaled = cls(
            Encoding.learn(service.parameters, range(len(categorical)), categorical), fill, np.zeros(1), np.ones(1)
        )
        x = unscaled(service)
        return replace(unscaled, low=x.min(axis=0), span=np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), 1))

    def __call__(self, service: Service) -> Matrix:
        features = np.where(np.isnan(service.features), self.fill, service.features)
        return (np.hstack([features, self.encoding(service.parameters)]) - self.low) / self.span


@dataclass(frozen=True)
class Snapshot:
    scaling: Scaling
    state: KernelSum | SharedNetwork | None  # None for the mean
    mean: float = 0.0
    sd: float = 1.0

    def predict(self, service: Service) -> Vector:
        return self.mean + (
            self.sd * self.state.predict(self.scaling(service)) if self.state else np.zeros(len(service.tool))
        )


Estimator = Wear | Snapshot


class Course(NamedTuple):
    """Sets of training cuts, each with a column of labels for every response. NaN is no label."""

    sets: Sequence[tuple[Service, Matrix]]
    responses: list[str]
    categorical: Mask
    settings: Mapping[str, Any]  # of the network
    seed: int
    jobs: int


Learner = Callable[[Course], list[list[Estimator]]]
"""For each set, an estimator of each response."""

OneResponse = Callable[[Service, Vector, Mask, int], Estimator]


def _separately(fit: OneResponse, course: Course, *, slow: bool = False) -> list[list[Estimator]]:
    workers = each_apart if slow else each
    return list(
        workers(partial(_each_response, fit, course.categorical, course.seed), course.sets, course.jobs, "Fitting")
    )


def _each_response(fit: OneResponse, categorical: Mask, seed: int, training: tuple[Service, Matrix]) -> list[Estimator]:
    labelled = [np.flatnonzero(~np.isnan(y)) for y in training[1].T]
    return [
        fit(training[0].take(rows), y[rows], categorical, seed) for rows, y in zip(labelled, training[1].T, strict=True)
    ]


def _mean(service: Service, y: Vector, categorical: Mask, seed: int) -> Estimator:
    return Snapshot(Scaling.learn(service, categorical), None, float(y.mean()))


def _kernel(kind: str, service: Service, y: Vector, categorical: Mask, seed: int) -> Estimator:
    """`kelm`, the kernel extreme learning machine, is kernel ridge regression. Tuning leaves whole tools out."""
    from sklearn.kernel_ridge import KernelRidge
    from sklearn.svm import SVR

    def build(tried: dict[str, Any]) -> Any:
        return KernelRidge(1 / tried["C"], kernel="rbf", gamma=tried["gamma"]) if kind == "kelm" else SVR(**tried)

    scaling, mean, sd, rng = (
        Scaling.learn(service, categorical),
        float(y.mean()),
        float(y.std()) or 1.0,
        np.random.default_rng(seed),
    )
    x, z, chosen = scaling(service), (y - mean) / sd, {"C": 10.0}
    if kind != "plain":
        some = sample_rows(len(y), _MOST_TO_TUNE, rng)
        tools, order = (service.tool[some], None) if np.ptp(service.tool[some]) else (None, service.count[some])
        scorer = Scorer(
            x[some], z[some], plan_folds(np.arange(len(some)), tools, order, len(some), rng, _INNER_FOLDS).folds
        )
        space = {"C": Range(0.1, 1000.0, log=True), "gamma": Range(1e-3, 10.0, log=True)}
        chosen = tune(lambda tried: scorer.loss(build(tried)), space, "enhanced-whale", _TRIALS, rng).best
    some = sample_rows(len(y), _MOST_POINTS, rng)
    x, fitted = x[some], build(chosen).fit(x[some], z[some])
    state = (
        KernelSum("rbf", x, fitted.dual_coef_, 0.0, chosen["gamma"])
        if kind == "kelm"
        else exports.support_vectors(fitted, x, z)
    )
    return Snapshot(scaling, state, mean, sd)


def _networks(course: Course, without: str | None = None) -> list[list[Estimator]]:
    """Networks of one shape train together. A set in which a parameter is constant has another shape."""
    design = architecture(course.settings, course.responses)
    design = (
        replace(design, denoising=())
        if without == "denoising"
        else replace(design, contractive=())
        if without
        else design
    )
    scalings = [Scaling.learn(service, course.categorical) for service, _ in course.sets]
    found: dict[int, list[Estimator]] = {}
    for width in {len(scaling.encoding.columns) for scaling in scalings}:
        members = [i for i, scaling in enumerate(scalings) if len(scaling.encoding.columns) == width]
        lessons = [TrainingSet(scalings[i](course.sets[i][0]), course.sets[i][1], course.seed + i) for i in members]
        for i, trained in zip(members, train_networks(design, lessons, width), strict=True):
            found[i] = [Snapshot(scalings[i], trained.network.only(k)) for k in range(len(course.responses))]
    return [found[i] for i in range(len(course.sets))]


def _single_task(course: Course) -> list[list[Estimator]]:
    apart = [
        _networks(course._replace(sets=[(service, y[:, [k]]) for service, y in course.sets], responses=[name]))
        for k, name in enumerate(course.responses)
    ]
    return [[some[0] for some in estimators] for estimators in zip(*apart, strict=True)]


LEARNERS: dict[str, Learner] = {
    "default": partial(_separately, Wear.fit),
    "without-signals": partial(_separately, partial(Wear.fit, signals=False)),
    "mean": partial(_separately, _mean),
    "svr": partial(_separately, partial(_kernel, "plain")),
    "tuned-svr": partial(_separately, partial(_kernel, "svr"), slow=True),
    "tuned-kelm": partial(_separately, partial(_kernel, "kelm"), slow=True),
    "denoising": partial(_networks, without="contractive"),
    "contractive": partial(_networks, without="denoising"),
    "single-task": _single_task,
    "network": _networks,
}
PAPER_MODELS = ("tuned-svr", "tuned-kelm", "denoising", "contractive", "single-task", "network")
WITH_HISTORY = ("default", "without-signals")
