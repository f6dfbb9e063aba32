"""Ways to search for the hyperparameters with the least loss."""

import itertools
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Floats, Indices, Matrix, Vector
from setpoint._numerics.gp.hyperparameters import Hyperparameters
from setpoint._numerics.gp.process import GaussianProcesses
from setpoint._numerics.gp.training import Normal, Observations, Prior, train
from setpoint._numerics.memory import keep_freed_memory
from setpoint._numerics.scaling import z_scores
from setpoint._support.names import one_of
from setpoint.search.box import Box
from setpoint.search.improvement import expected_improvement, probability_of_improvement
from setpoint.search.optimising import OPTIMISERS, optimise
from setpoint.tuning.space import DiscreteSpace, SearchSpace

LARGEST_GRID = 5000
"""The most points that a grid may have."""

_STEPS = 101
"""The number of values into which a range is divided."""

_GRID_STEPS = 5
"""The number of values into which a range is divided for a grid."""

_CANDIDATES = 500
"""How many random points Bayesian optimisation considers for each trial, and how many near the best one."""

_SURROGATE_PRIOR = Prior(noise=Normal(-3.7, 1.5))
"""The surrogate, a GP of the loss, expects little noise, since every trial is scored on the same folds."""

_TRAINING_STEPS = 12
"""The steps for which the surrogate is trained before each trial."""

_MARGIN = 0.01
"""By how much a trial should improve on the best, in standard deviations of the losses."""

_SURROGATE_JITTER = 1e-6
"""The least noise variance of a trial's standardised loss, which keeps the surrogate's covariance invertible."""

_FEWEST_STARTS = 4
"""The fewest points that a search starts from, in a population or a Latin hypercube."""

_TRIALS_PER_START = 4
"""Bayesian optimisation spends one in this many trials on its Latin hypercube."""

_LEAST_MOVE = 0.7
"""A candidate near the best moves with a standard deviation of up to this many steps, plus a tenth of the range."""

Loss = Callable[[dict[str, Any]], float]
"""From a value for each parameter to the loss. It raises `ValueError` for values that the estimator refuses."""

_Acquisition = Callable[[Floats, Floats, float], Floats]
"""From the predicted mean and standard deviation of the loss, and the loss to beat, to the worth of a trial."""


class _BudgetSpentError(Exception):
    """Stops a tuner that asks for a new trial once the budget is spent."""


@dataclass
class Trials:
    """Every trial in order. None is made twice, and one that the estimator refuses has the loss NaN.

    Attributes:
        space: The values that each parameter can take.
        loss: The function that makes a trial.
        budget: The most trials to make.
        made: The loss of each trial so far, by its positions in the space.
        refusal: The estimator's last refusal, if any.
    """

    space: DiscreteSpace
    loss: Loss
    budget: int
    made: dict[tuple[int, ...], float] = field(default_factory=dict)
    refusal: Exception | None = None

    def evaluate(self, positions: Indices | Matrix) -> Vector:
        """Return the loss at each row of positions, making the trials that are new."""
        points = [tuple(row) for row in positions.astype(int).tolist()]
        for point in points:
            if point in self.made:
                continue
            if len(self.made) == self.budget:
                raise _BudgetSpentError
            try:
                self.made[point] = self.loss(self.space.at(point))
            except ValueError as error:
                self.made[point] = np.nan
                self.refusal = error
        return np.array([self.made[point] for point in points])

    @property
    def losses(self) -> Vector:
        """The loss of each trial."""
        return np.array(list(self.made.values()))

    @property
    def parameters(self) -> list[dict[str, Any]]:
        """The parameters of each trial."""
        return [self.space.at(point) for point in self.made]

    @property
    def best(self) -> dict[str, Any]:
        """The parameters with the least loss."""
        return self.parameters[int(np.nanargmin(self.losses))]


def tune(loss: Loss, space: SearchSpace, method: str, budget: int, rng: np.random.Generator) -> Trials:
    """Search the space with one of the `TUNERS`, in at most `budget` trials. A grid is always tried whole."""
    method = one_of(method, TUNERS, "tuner")
    keep_freed_memory()
    discrete = DiscreteSpace(space, _GRID_STEPS if method == "grid" else _STEPS)
    size = math.prod(discrete.sizes)
    if method == "grid" and size > LARGEST_GRID:
        raise ValueError(f"The grid has {size:,} points, and the limit is {LARGEST_GRID:,}. List fewer values.")
    trials = Trials(discrete, loss, budget=size if method == "grid" else max(budget, 1))
    if size <= trials.budget:
        method = "grid"
    with suppress(_BudgetSpentError):
        TUNERS[method](trials, rng)
    if np.isnan(trials.losses).all():
        raise trials.refusal or ValueError("No trial had a loss.")
    return trials


def _grid(trials: Trials, rng: np.random.Generator) -> None:
    axes = [range(size) for size in trials.space.sizes]
    trials.evaluate(np.array(list(itertools.product(*axes))))


def _by_optimiser(method: str, trials: Trials, rng: np.random.Generator) -> None:
    """Run an optimiser for 1.5 times as many points as the budget allows, since many of them are repeats."""
    population = max(round(math.sqrt(trials.budget)), _FEWEST_STARTS)
    optimise(
        lambda positions: (trials.evaluate(positions), np.zeros(len(positions))),
        Box.of_positions(trials.space.sizes),
        method,
        population=population,
        iterations=3 * trials.budget // (2 * population) + 1,
        rng=rng,
    )


def _bayesian(acquisition: _Acquisition, trials: Trials, rng: np.random.Generator) -> None:
    """Try a Latin hypercube, and then always the untried candidate of most worth."""
    sizes = np.array(trials.space.sizes)
    trials.evaluate(_latin_hypercube(sizes, max(trials.budget // _TRIALS_PER_START, _FEWEST_STARTS), rng))
    for _ in range(trials.budget - len(trials.made)):
        tried = np.array(list(trials.made))
        y = _standardised(trials.losses)
        x, factors = trials.space.coded(tried)
        surrogate = _fit_surrogate(x, factors, y)

        candidates = _candidates(sizes, tried[y.argmin()], rng)
        coded_candidates, _ = trials.space.coded(candidates)
        (mean,), (variance,) = surrogate.predict(coded_candidates[None])
        worth = acquisition(mean, np.sqrt(variance), y.min() - _MARGIN)
        is_untried = np.array([tuple(row) not in trials.made for row in candidates.tolist()])
        trials.evaluate(candidates[[np.where(is_untried, worth, -1).argmax()]])


def _latin_hypercube(sizes: Indices, count: int, rng: np.random.Generator) -> Indices:
    strata = rng.permuted(np.tile(np.arange(count), (len(sizes), 1)), axis=1).T
    return ((strata + rng.random(strata.shape)) / count * sizes).astype(int)


def _candidates(sizes: Indices, best: Indices, rng: np.random.Generator) -> Indices:
    """Return random positions, and as many near the best."""
    moves = rng.normal(size=(_CANDIDATES, len(sizes))) * (_LEAST_MOVE + sizes / 10) * rng.random((_CANDIDATES, 1))
    near = (best + np.rint(moves)).clip(0, sizes - 1).astype(int)
    anywhere = rng.integers(sizes, size=(_CANDIDATES, len(sizes)))
    return np.vstack([anywhere, near])


def _standardised(losses: Vector) -> Vector:
    """Put the losses on a logarithmic scale above the best, so that a few fits gone wild do not flatten the rest."""
    is_finite = np.isfinite(losses)
    finite = losses[is_finite]
    if not len(finite) or not np.ptp(finite):
        return np.where(is_finite, 0.0, 1.0)
    excess = np.where(is_finite, losses, finite.max()) - finite.min()
    return z_scores(np.log1p(excess / np.median(excess[excess > 0])))


def _fit_surrogate(x: Matrix, factors: Indices, y: Vector) -> GaussianProcesses:
    ones = np.ones((1, len(y)))
    data = Observations(x[None], y[None], known=_SURROGATE_JITTER * ones, shape=ones, borrowed=np.zeros_like(ones))
    theta = train(data, factors, [_SURROGATE_PRIOR], _TRAINING_STEPS).theta
    noise = data.noise(Hyperparameters.from_theta(theta, factors))
    return GaussianProcesses(data.x, data.y, noise.total, factors, theta)


TUNERS: dict[str, Callable[[Trials, np.random.Generator], None]] = {
    "bayesian": partial(_bayesian, expected_improvement),
    "bayesian-pi": partial(_bayesian, probability_of_improvement),
    "grid": _grid,
    **{name: partial(_by_optimiser, name) for name in OPTIMISERS},
}
"""Each way to search, by the name that a study file or `TunedRegressor` gives it."""
