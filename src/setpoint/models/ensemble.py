"""Gaussian processes on plain and bent scales, averaged by how well each explains the runs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from setpoint.arrays import Floats, Indices, Matrix, Vector
from setpoint.gp import Observations, Prior, Processes, train
from setpoint.models.coding import Coding
from setpoint.models.runs import Runs
from setpoint.models.warping import moments, stretch, warp
from setpoint.validation import identify


class Member(NamedTuple):
    log_inputs: bool
    scale: str
    prior: Prior = Prior()


MEMBERS = (Member(False, "plain"), Member(True, "plain"), Member(False, "skewed"), Member(True, "logarithmic"))

_TEMPERING = 1 / 3  # weights follow the evidence to this power: no member is the true model
_NEGLIGIBLE = 0.02
_ADDITIVE_NOISE = 0.5  # 0: noise is even on a member's own scale; 2: even on the plain scale
_GAP = 0.25
_LOG_GAP = 0.02


@dataclass(frozen=True)
class Ensemble:
    """Arrays have a row for each member."""

    coding: Coding
    processes: Processes
    log_inputs: Indices
    weights: Vector
    centre: float
    bends: Floats
    means: Floats  # of the bent response, as are `sds`
    sds: Floats
    run_noise: Floats  # variance of one run, standardised

    def predict(self, x: Matrix) -> tuple[Vector, Vector]:
        """Mean and variance of one new run."""
        columns, beyond = self.coding(x)
        mean, variance = self._mix(*self.processes.predict(columns[self.log_inputs]))
        return mean, variance * (1 + beyond.clip(max=100))

    def left_out(self) -> tuple[Vector, Vector]:
        """The same for each training point as if it were left out, at fixed hyperparameters."""
        return self._mix(*self.processes.left_out())

    def _mix(self, mean: Floats, variance: Floats) -> tuple[Vector, Vector]:
        mean, variance = self.means + self.sds * mean, self.sds**2 * (variance + self.run_noise)
        means, variances = moments(mean, variance, self.centre, self.bends)
        mixed = self.weights @ means
        return mixed, self.weights @ (variances + (means - mixed) ** 2)


class _Problem:
    """One set of runs as each member sees it. Repeats become one point, their mean, with less noise."""

    def __init__(self, runs: Runs) -> None:
        points = identify(runs.x)
        order = np.lexsort((runs.y, points))
        starts = np.flatnonzero(np.diff(points[order], prepend=-1))
        y, counts = runs.y[order], np.diff(starts, append=len(order))

        def average(values: Floats) -> Floats:
            return np.add.reduceat(values, starts, axis=-1) / counts

        x = runs.x[order[starts]]
        self.coding, self.centre = Coding.learn(x, runs.categorical), float(average(y).mean())
        self.bends = _bends(y, self.centre)[:, None]
        z = warp(y, self.centre, self.bends)
        means = average(z)
        within = ((z - means[:, points[order]]) ** 2).sum(axis=1, keepdims=True) / max(len(y) - len(x), 1)
        self.means = means.mean(axis=1, keepdims=True)
        self.sds = np.sqrt(means.var(axis=1, keepdims=True) + 0.01 * within).clip(1e-140)
        self.within = within / self.sds**2
        log_slopes = -average(np.log1p(stretch(y, self.centre, self.bends)))
        self.log_jacobian = (log_slopes - np.log(self.sds)).sum(axis=1)
        self.log_inputs = np.array([member.log_inputs for member in MEMBERS], dtype=int)
        self.observations = Observations(
            x=self.coding(x)[0][self.log_inputs],
            y=(means - self.means) / self.sds,
            known=self.within / counts,
            shape=np.exp(_ADDITIVE_NOISE * (log_slopes - log_slopes.mean(axis=1, keepdims=True))),
        )

    def ensemble(self, theta: Floats, evidence: Vector) -> Ensemble:
        evidence = evidence + self.log_jacobian
        weights = np.exp(_TEMPERING * (evidence - evidence.max())) - _NEGLIGIBLE
        kept = weights > 0
        x, y, known, shape = (values[kept] for values in self.observations)
        learned = np.exp(theta[kept, -1:])
        return Ensemble(
            coding=self.coding,
            processes=Processes(x, y, known + learned * shape, self.coding.factors, theta[kept]),
            log_inputs=self.log_inputs[kept],
            weights=weights[kept] / weights[kept].sum(),
            centre=self.centre,
            bends=self.bends[kept],
            means=self.means[kept],
            sds=self.sds[kept],
            run_noise=learned + self.within[kept],
        )


def _bends(y: Vector, centre: float) -> Vector:
    """Each member's κ. Its pole lies at zero for a logarithm, and otherwise a little beyond the runs."""
    below, above = max(centre - y.min(), 1e-140), max(y.max() - centre, 1e-140)
    skewed = 1 / ((1 + _GAP) * below) if np.mean((y - centre) ** 3) >= 0 else -1 / ((1 + _GAP) * above)
    if y.max() < 0:
        logarithmic = -1 / max(-centre, (1 + _LOG_GAP) * above)
    else:
        logarithmic = 1 / max(centre, (1 + (_LOG_GAP if y.min() > 0 else _GAP)) * below)
    bends = {"plain": 1e-6 / max(below, above), "skewed": skewed, "logarithmic": logarithmic}
    bends["soft"] = 1 / max(centre, (1 + _GAP) * below)
    return np.array([bends[member.scale] for member in MEMBERS])


def fit_ensembles(sets: Sequence[Runs]) -> list[Ensemble]:
    """Sets of one shape are trained as one stack; each result is what it would be alone."""
    problems = [_Problem(runs) for runs in sets]
    stacks: dict[object, list[int]] = defaultdict(list)
    for i, problem in enumerate(problems):
        stacks[problem.observations.y.shape, problem.coding.factors.tobytes()].append(i)
    found: dict[int, Ensemble] = {}
    for stack in stacks.values():
        data = Observations(*map(np.concatenate, zip(*(problems[i].observations for i in stack), strict=True)))
        trained = train(data, problems[stack[0]].coding.factors, [member.prior for member in MEMBERS] * len(stack))
        for i, theta, evidence in zip(stack, *(np.split(values, len(stack)) for values in trained), strict=True):
            found[i] = problems[i].ensemble(theta, evidence)
    return [found[i] for i in range(len(sets))]
