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
from setpoint._numerics.gp.process import Processes
from setpoint._numerics.gp.training import Observations, Prior, train
from setpoint._support.names import one_of
from setpoint.search.box import Box
from setpoint.search.improvement import expected_improvement, probability_of_improvement
from setpoint.search.optimising import OPTIMISERS, optimise
from setpoint.tuning.dials import Dials, Searched

LARGEST_GRID = 5000

_STEPS, _GRID_STEPS = 101, 5  # of a range
_CANDIDATES = 500
_TRAINING_STEPS = 12
_MARGIN = 0.01  # in standard deviations of the losses, by which a trial should improve


class _SpentError(Exception):
    """The last trial has been made."""


@dataclass
class Trials:
    """Every trial in order. None is made twice, and one that the estimator refuses has the loss NaN."""

    dials: Dials
    loss: Callable[[dict[str, Any]], float]
    budget: int
    made: dict[tuple[int, ...], float] = field(default_factory=dict)
    refusal: Exception | None = None

    def __call__(self, positions: Indices | Matrix) -> Vector:
        keys = [tuple(row) for row in positions.astype(int).tolist()]
        for key in (key for key in keys if key not in self.made):
            if len(self.made) == self.budget:
                raise _SpentError
            try:
                self.made[key] = self.loss(self.dials.at(key))
            except ValueError as error:
                self.made[key], self.refusal = np.nan, error
        return np.array([self.made[key] for key in keys])

    @property
    def losses(self) -> Vector:
        return np.array(list(self.made.values()))

    @property
    def parameters(self) -> list[dict[str, Any]]:
        return [self.dials.at(key) for key in self.made]

    @property
    def best(self) -> dict[str, Any]:
        return self.parameters[int(np.nanargmin(self.losses))]


def tune(
    loss: Callable[[dict[str, Any]], float], space: Searched, method: str, budget: int, rng: np.random.Generator
) -> Trials:
    """With at most `budget` trials, except for a grid, which is tried whole."""
    method = one_of(method, TUNERS, "tuner")
    dials = Dials(space, _GRID_STEPS if method == "grid" else _STEPS)
    size = math.prod(dials.sizes)
    if method == "grid" and size > LARGEST_GRID:
        raise ValueError(f"The grid has {size:,} points, and the limit is {LARGEST_GRID:,}. List fewer values.")
    trials = Trials(dials, loss, size if method == "grid" else max(budget, 1))
    with suppress(_SpentError):
        TUNERS["grid" if size <= trials.budget else method](trials, rng)
    if np.isnan(trials.losses).all():
        raise trials.refusal or ValueError("No trial had a loss.")
    return trials


def _grid(trials: Trials, rng: np.random.Generator) -> None:
    trials(np.array(list(itertools.product(*map(range, trials.dials.sizes)))))


def _swarm(method: str, trials: Trials, rng: np.random.Generator) -> None:
    """It is given more iterations than the budget could pay for, since many of its points are repeats."""
    size = max(round(math.sqrt(trials.budget)), 4)
    optimise(
        lambda positions: (trials(positions), np.zeros(len(positions))),
        Box.of_positions(trials.dials.sizes),
        method,
        population=size,
        iterations=3 * trials.budget // (2 * size) + 1,
        rng=rng,
    )


def _bayesian(worth: Callable[[Floats, Floats, float], Floats], trials: Trials, rng: np.random.Generator) -> None:
    """A Latin hypercube, and then always the untried point of most worth, among random ones and those near the best."""
    sizes, first = np.array(trials.dials.sizes), max(trials.budget // 4, 4)
    strata = rng.permuted(np.tile(np.arange(first), (len(sizes), 1)), axis=1).T
    trials(((strata + rng.random(strata.shape)) / first * sizes).astype(int))
    for _ in range(trials.budget - len(trials.made)):
        tried, y = np.array(list(trials.made)), _standardised(trials.losses)
        moves = rng.normal(size=(_CANDIDATES, len(sizes))) * (0.7 + sizes / 10) * rng.random((_CANDIDATES, 1))
        near = (tried[y.argmin()] + np.rint(moves)).clip(0, sizes - 1).astype(int)
        candidates = np.vstack([rng.integers(sizes, size=(_CANDIDATES, len(sizes))), near])
        untried = np.array([tuple(row) not in trials.made for row in candidates.tolist()])
        mean, variance = _process(*trials.dials.coded(tried), y).predict(trials.dials.coded(candidates)[0][None])
        gains = worth(mean[0], np.sqrt(variance[0]), y.min() - _MARGIN)
        trials(candidates[[np.where(untried, gains, -1).argmax()]])


def _standardised(losses: Vector) -> Vector:
    """On a logarithmic scale above the best, so that a few fits gone wild do not flatten the rest."""
    finite = losses[np.isfinite(losses)]
    if not len(finite) or not np.ptp(finite):
        return 1.0 * ~np.isfinite(losses)
    excess = np.where(np.isfinite(losses), losses, finite.max()) - finite.min()
    y = np.log1p(excess / np.median(excess[excess > 0]))
    return (y - y.mean()) / y.std()


def _process(x: Matrix, factors: Indices, y: Vector) -> Processes:
    ones = np.ones((1, len(y)))
    data = Observations(x[None], y[None], 1e-6 * ones, ones, 0 * ones)
    theta = train(data, factors, [Prior(noise=(-3.7, 1.5))], _TRAINING_STEPS)[0]
    return Processes(data.x, data.y, data.known + data.learned_noise(theta)[0], factors, theta)


TUNERS: dict[str, Callable[[Trials, np.random.Generator], None]] = {
    "bayesian": partial(_bayesian, expected_improvement),
    "bayesian-pi": partial(_bayesian, probability_of_improvement),
    "grid": _grid,
    **{name: partial(_swarm, name) for name in OPTIMISERS},
}
