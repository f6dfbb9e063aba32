"""Particle swarm and whale optimisation, for one goal. Each moves its whole population as one array."""

from collections.abc import Iterator

import numpy as np

from setpoint._numerics.arrays import Matrix
from setpoint.search.population import Evaluate, Population

_INERTIA, _OWN_PULL, _SHARED_PULL = (0.9, 0.4), (2.5, 0.5), (0.5, 2.5)  # at the first and the last iteration
_STRIDE = 0.5  # of its velocity, that a particle moves
_SPIRAL = 1.0
_DIFFERENCE, _CROSSOVER = (0.4, 0.9), 0.9


def particle_swarm(evaluate: Evaluate, x: Matrix, iterations: int, rng: np.random.Generator) -> Iterator[Population]:
    """v ← ω v + c₁ r₁ (own best − x) + c₂ r₂ (swarm's best − x), and x ← x + v / 2.

    ω and c₁ fall as c₂ rises, so the swarm first roams and then gathers. It yields each particle's best.
    """
    best, velocity = evaluate(x), rng.uniform(-0.5, 0.5, x.shape)
    yield best
    for progress in np.linspace(0, 1, iterations)[1:]:
        inertia, own, shared = (np.interp(progress, (0, 1), ends) for ends in (_INERTIA, _OWN_PULL, _SHARED_PULL))
        pull = own * rng.random(x.shape) * (best.x - x) + shared * rng.random(x.shape) * (best.leader().x - x)
        velocity = (inertia * velocity + pull).clip(-1, 1)
        x = x + _STRIDE * velocity
        velocity[np.abs(x) > 1] *= -0.5
        x = x.clip(-1, 1)
        best = best.improved_by(evaluate(x))
        yield best


def whale(evaluate: Evaluate, x: Matrix, iterations: int, rng: np.random.Generator) -> Iterator[Population]:
    """The algorithm of Mirjalili and Lewis, in which the reach a falls in a line from 2 to 0."""
    whales = evaluate(x)
    prey = whales.leader()
    yield whales
    for progress in np.arange(1, iterations) / iterations:
        whales = evaluate(_hunt(whales.x, prey.x, 2 * (1 - progress), rng))
        prey = prey.improved_by(whales.leader())
        yield Population(*(np.concatenate([best, rest[1:]]) for best, rest in zip(prey, whales, strict=True)))


def enhanced_whale(evaluate: Evaluate, x: Matrix, iterations: int, rng: np.random.Generator) -> Iterator[Population]:
    """The reach falls along a cosine, and a differential mutation follows each hunt. A whale only moves to gain."""
    whales = evaluate(x)
    yield whales
    for progress in np.arange(1, iterations) / iterations:
        reach = 1 + np.cos(np.pi * progress)
        whales = whales.improved_by(evaluate(_hunt(whales.x, whales.leader().x, reach, rng)))
        whales = whales.improved_by(evaluate(_mutated(whales.x, whales.leader().x, rng)))
        yield whales


def _hunt(x: Matrix, prey: Matrix, reach: float, rng: np.random.Generator) -> Matrix:
    """Half the whales go to X − A |C X − x|, where X is the prey if |A| < 1 and otherwise a random whale.

    The others spiral in: |prey − x| exp(b l) cos(2π l) + prey.
    """
    a, c = reach * rng.uniform(-1, 1, x.shape), rng.uniform(0, 2, x.shape)
    aim = np.where(np.abs(a) < 1, prey, x[rng.integers(len(x), size=len(x))])
    turn = rng.uniform(-1, 1, (len(x), 1))
    spiral = np.abs(prey - x) * np.exp(_SPIRAL * turn) * np.cos(2 * np.pi * turn) + prey
    return np.where(rng.random((len(x), 1)) < 0.5, aim - a * np.abs(c * aim - x), spiral).clip(-1, 1)


def _mutated(x: Matrix, prey: Matrix, rng: np.random.Generator) -> Matrix:
    """x + F (prey − x) + F (one whale − another), in most coordinates."""
    weight = rng.uniform(*_DIFFERENCE, (len(x), 1))
    mutants = x + weight * (prey - x + rng.permutation(x) - rng.permutation(x))
    return np.where(rng.random(x.shape) < _CROSSOVER, mutants, x).clip(-1, 1)
