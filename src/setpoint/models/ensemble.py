"""Gaussian processes on plain and bent scales, averaged by how well each explains the runs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Floats, Indices, Mask, Matrix, Vector
from setpoint._numerics.gp.process import Processes
from setpoint._numerics.gp.training import Observations, train
from setpoint.models.coding import Coding
from setpoint.models.members import Problem
from setpoint.models.warping import moments, unwarp

_TEMPERING = 1 / 4  # weights follow the evidence to this power, since no member is the true model
_NEGLIGIBLE = 0.03  # of the largest weight


@dataclass(frozen=True)
class Ensemble:
    """Arrays have a row for each member."""

    coding: Coding
    processes: Processes
    members: Indices  # their positions among those that were tried
    log_inputs: Indices
    weights: Vector
    centre: float
    bends: Floats
    means: Floats  # of the bent response, as are `sds`
    sds: Floats
    run_noise: Floats  # variance of one run, standardised
    log_evidence: float = 0.0  # the log density of the training points, to weigh other models against

    def predict(self, x: Matrix) -> tuple[Vector, Vector]:
        """Mean and variance of one new run."""
        columns, beyond = self.coding(x)
        mean, variance = self._mix(*self.processes.predict(columns[self.log_inputs]))
        return mean, variance * (1 + beyond.clip(max=100))

    def noise(self, x: Matrix) -> Vector:
        """The part of that variance which repeats of a run average out.

        Where the runs had repeats it is their scatter. Otherwise the error between settings counts too, since
        nothing tells it from noise.
        """
        mean = self.processes.predict(self.coding(x)[0][self.log_inputs])[0]
        within = self.run_noise - np.exp(self.processes.theta[:, -2:-1])
        noise = np.where(within > 1e-3 * self.run_noise, within, self.run_noise + self.processes.local)
        return self.weights @ moments(self.means + self.sds * mean, self.sds**2 * noise, self.centre, self.bends)[1]

    def observed(self) -> Vector:
        """The response at each training point."""
        return unwarp(self.means[0] + self.sds[0] * self.processes.y[0], self.centre, self.bends[0])

    def left_out(self) -> tuple[Vector, Vector]:
        """Mean and variance of each training point as if it were left out, at fixed hyperparameters."""
        return self._mix(*self.processes.left_out())

    def given_only(self, points: Mask) -> "Ensemble":
        """With the same hyperparameters, but only some of the training points."""
        x, y, noise = (values[:, points] for values in (self.processes.x, self.processes.y, self.processes.noise))
        return replace(self, processes=replace(self.processes, x=x, y=y, noise=noise))

    def _mix(self, mean: Floats, variance: Floats) -> tuple[Vector, Vector]:
        variance = np.maximum(variance, self.processes.local)  # it may be noise after all, so no run removes it
        mean, variance = self.means + self.sds * mean, self.sds**2 * (variance + self.run_noise)
        means, variances = moments(mean, variance, self.centre, self.bends)
        mixed = self.weights @ means
        return mixed, self.weights @ (variances + (means - mixed) ** 2)


def fit_ensembles(problems: Sequence[Problem], steps: Sequence[int]) -> list[Ensemble]:
    """Problems of one shape are trained as one stack; each result is what it would be alone."""
    stacks: dict[object, list[int]] = defaultdict(list)
    for i, problem in enumerate(problems):
        stacks[steps[i], problem.tuning.y.shape, problem.coding.factors.tobytes()].append(i)
    found: dict[int, Ensemble] = {}
    for stack in stacks.values():
        data = Observations(*map(np.concatenate, zip(*(problems[i].tuning for i in stack), strict=True)))
        thetas, evidences = train(
            data, problems[stack[0]].coding.factors, [p for i in stack for p in problems[i].priors], steps[stack[0]]
        )
        size = len(problems[stack[0]].members)
        for i, start in zip(stack, range(0, len(thetas), size), strict=True):
            found[i] = _weigh(problems[i], thetas[start : start + size], evidences[start : start + size])
    return [found[i] for i in range(len(problems))]


def _weigh(problem: Problem, theta: Floats, evidence: Vector) -> Ensemble:
    evidence = evidence + problem.log_jacobian
    tempered = np.exp(_TEMPERING * (evidence - evidence.max()))
    weights = tempered - _NEGLIGIBLE
    kept = weights > 0
    data, theta = Observations(*(values[kept] for values in problem.observations)), theta[kept]
    between, single = data.learned_noise(theta)
    within = np.mean(single + data.known * problem.counts[problem.basis], axis=1, keepdims=True)
    return Ensemble(
        coding=problem.coding,
        processes=Processes(data.x, data.y, data.known + between + single, problem.coding.factors, theta),
        members=np.flatnonzero(kept),
        log_inputs=problem.log_inputs[kept],
        weights=weights[kept] / weights[kept].sum(),
        centre=problem.centre,
        bends=problem.bends[kept],
        means=problem.means[kept],
        sds=problem.sds[kept],
        run_noise=within + np.exp(np.log(between).mean(axis=1, keepdims=True)),
        log_evidence=float(evidence.max() + np.log(np.mean(tempered)) / _TEMPERING),
    )
