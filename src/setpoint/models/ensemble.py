"""Gaussian processes (GPs) on plain and warped scales, averaged by how well each explains the runs.

    weightₖ ∝ (evidenceₖ / the best evidence) ^ ¼ − 0.03, and a member is dropped where that is not positive
    mean = Σ weightₖ meanₖ        variance = Σ weightₖ (varianceₖ + (meanₖ − mean)²)

Each member's mean and variance are first taken back to the response's own scale. The module `members` lists the
members, and `warping` has the scales.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Floats, Indices, Mask, Matrix, Vector
from setpoint._numerics.gp.hyperparameters import Hyperparameters
from setpoint._numerics.gp.process import GaussianProcesses, Moments
from setpoint._numerics.gp.training import Observations, train
from setpoint.models.coding import Coding
from setpoint.models.members import Problem
from setpoint.models.warping import plain_moments, unwarp

_TEMPERING = 1 / 4
"""Weights follow the evidence to this power, since no member is the true model."""

_NEGLIGIBLE = 0.03
"""A member with less than this share of the largest weight is dropped."""

_MOST_RANGES_BEYOND = 100
"""The variance grows with the distance outside the tested ranges, up to this many of them."""

_LEAST_REPEAT_SHARE = 1e-3
"""The runs are taken to have had repeats if the scatter among repeats is more than this share of a run's variance."""


@dataclass(frozen=True)
class Ensemble:
    """The members that earned a weight. Arrays have a row for each.

    Attributes:
        coding: The way from settings to the GPs' columns.
        processes: The members' Gaussian processes, as one stack.
        members: The position of each member among all that were tried.
        log_inputs: 1 for a member whose factors are on logarithmic scales, and otherwise 0.
        weights: The members' weights, which add up to 1.
        centre: The response about which every scale is warped.
        bends: The κ of each member's scale.
        means: The mean of the response on that scale.
        sds: The standard deviation of the response on that scale.
        run_noise: The variance of one run, standardised.
        log_evidence: The log density of the training points, to weigh other models against.
    """

    coding: Coding
    processes: GaussianProcesses
    members: Indices
    log_inputs: Indices
    weights: Vector
    centre: float
    bends: Floats
    means: Floats
    sds: Floats
    run_noise: Floats
    log_evidence: float = 0.0

    def inputs(self, x: Matrix) -> Floats:
        """Return the settings as each member's GP sees them: (members, rows, columns)."""
        return self.coding.levelled(x).columns[self.log_inputs]

    def predict(self, x: Matrix) -> Moments:
        """Return the mean and the variance of one new run at each setting."""
        coded = self.coding.levelled(x)
        mean, variance = self._mix(self.processes.predict(coded.columns[self.log_inputs]))
        return Moments(mean, variance * (1 + coded.beyond.clip(max=_MOST_RANGES_BEYOND)))

    def noise(self, x: Matrix) -> Vector:
        """Return the part of the variance from `predict` that repeats of a run average out.

        If the runs had repeats, it is the scatter among repeats. Otherwise it is all the error between settings,
        since nothing tells that error from noise.
        """
        within = self.run_noise - self.processes.hyperparameters.noise
        had_repeats = within > _LEAST_REPEAT_SHARE * self.run_noise
        noise = np.where(had_repeats, within, self.run_noise + self.processes.local_variance)
        _, variances = self._on_plain_scale(self.processes.predict(self.inputs(x)).mean, noise)
        return self.weights @ variances

    def observed(self) -> Vector:
        """Return the response at each training point. Every member holds it, so the first one's is unwarped."""
        return unwarp(self.means[0] + self.sds[0] * self.processes.y[0], self.centre, self.bends[0])

    def left_out(self) -> Moments:
        """Predict each training point as if it were left out, at fixed hyperparameters."""
        return self._mix(self.processes.left_out())

    def given_only(self, points: Mask) -> "Ensemble":
        """Return the ensemble with the same hyperparameters, but only some of the training points."""
        whole = self.processes
        fewer = replace(whole, x=whole.x[:, points], y=whole.y[:, points], noise=whole.noise[:, points])
        return replace(self, processes=fewer)

    def _mix(self, noiseless: Moments) -> Moments:
        """Add a run's noise to each member's standardised prediction, and average them."""
        # The narrow surface of an older model may be noise after all, so the variance never falls below its own.
        variance = np.maximum(noiseless.variance, self.processes.local_variance)
        means, variances = self._on_plain_scale(noiseless.mean, variance + self.run_noise)
        mean = self.weights @ means
        return Moments(mean, self.weights @ (variances + (means - mean) ** 2))

    def _on_plain_scale(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        return plain_moments(self.means + self.sds * mean, self.sds**2 * variance, self.centre, self.bends)


def fit_ensembles(problems: Sequence[Problem], steps: Sequence[int]) -> list[Ensemble]:
    """Train an ensemble for each problem, for that problem's number of steps.

    Problems of one shape are trained as one stack. Each result is what it would be alone.
    """
    stacks: dict[Hashable, list[int]] = defaultdict(list)
    for position, problem in enumerate(problems):
        shape = steps[position], problem.tuning.y.shape, problem.coding.factors.tobytes()
        stacks[shape].append(position)
    ensembles: dict[int, Ensemble] = {}
    for positions in stacks.values():
        fitted = _fit_stack([problems[position] for position in positions], steps[positions[0]])
        ensembles.update(zip(positions, fitted, strict=True))
    return [ensembles[position] for position in range(len(problems))]


def _fit_stack(problems: Sequence[Problem], steps: int) -> list[Ensemble]:
    """Train the members of problems of one shape together, and return an ensemble for each problem."""
    data = Observations.stacked([problem.tuning for problem in problems])
    priors = [prior for problem in problems for prior in problem.priors]
    optimum = train(data, problems[0].coding.factors, priors, steps)
    size = len(problems[0].members)
    ensembles = []
    for position, problem in enumerate(problems):
        own = slice(position * size, (position + 1) * size)
        ensembles.append(_weigh_members(problem, optimum.theta[own], optimum.log_posterior[own]))
    return ensembles


def _weigh_members(problem: Problem, theta: Floats, log_posterior: Vector) -> Ensemble:
    """Weigh one problem's trained members by their evidence, and drop the negligible ones."""
    log_evidence = log_posterior + problem.log_jacobian
    tempered = np.exp(_TEMPERING * (log_evidence - log_evidence.max()))
    weights = tempered - _NEGLIGIBLE
    kept = weights > 0

    factors = problem.coding.factors
    data = problem.observations.of_processes(kept)
    noise = data.noise(Hyperparameters.from_theta(theta[kept], factors))
    # One run's variance is its scatter among repeats, plus the usual error between settings.
    within = np.mean(noise.borrowed + noise.known * problem.counts[problem.basis], axis=1, keepdims=True)
    between = np.exp(np.log(noise.learned).mean(axis=1, keepdims=True))
    return Ensemble(
        coding=problem.coding,
        processes=GaussianProcesses(data.x, data.y, noise.total, factors, theta[kept]),
        members=np.flatnonzero(kept),
        log_inputs=problem.log_inputs[kept],
        weights=weights[kept] / weights[kept].sum(),
        centre=problem.centre,
        bends=problem.bends[kept],
        means=problem.means[kept],
        sds=problem.sds[kept],
        run_noise=within + between,
        log_evidence=float(log_evidence.max() + np.log(np.mean(tempered)) / _TEMPERING),
    )
