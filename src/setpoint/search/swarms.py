"""Particle swarm and whale optimisation, for one goal. Each moves its whole population as one array."""

from collections.abc import Iterator

import numpy as np

from setpoint._numerics.arrays import Matrix
from setpoint.search.population import Evaluate, Population

_INERTIA = (0.9, 0.4)
"""ω, the share of its velocity that a particle keeps, at the first iteration and at the last."""

_OWN_PULL = (2.5, 0.5)
"""c₁, the pull towards a particle's own best, at the first iteration and at the last."""

_SHARED_PULL = (0.5, 2.5)
"""c₂, the pull towards the swarm's best, at the first iteration and at the last."""

_STRIDE = 0.5
"""The share of its velocity by which a particle moves."""

_SPIRAL = 1.0
"""b, the shape of a whale's logarithmic spiral."""

_DIFFERENCE_WEIGHTS = (0.4, 0.9)
"""The range from which a mutation's weight F is drawn."""

_CROSSOVER = 0.9
"""The chance that a mutation changes any one coordinate."""

_FIRST_SPEED = 0.5
"""The largest first velocity of a particle, along each coordinate."""

_BOUNCE = -0.5
"""The factor on a particle's velocity when it hits a wall of the cube."""


def particle_swarm(evaluate: Evaluate, x: Matrix, iterations: int, rng: np.random.Generator) -> Iterator[Population]:
    """Fly a swarm of particles, and yield each particle's best point after each iteration.

        v ← ω v + c₁ r₁ (own best − x) + c₂ r₂ (swarm's best − x)        x ← x + v / 2

    r₁ and r₂ are uniform. ω and c₁ fall as c₂ rises, so the swarm first roams and then gathers.
    """
    best = evaluate(x)
    velocity = rng.uniform(-_FIRST_SPEED, _FIRST_SPEED, x.shape)
    yield best
    for progress in np.linspace(0, 1, iterations)[1:]:
        inertia = np.interp(progress, (0, 1), _INERTIA)
        own_pull = np.interp(progress, (0, 1), _OWN_PULL) * rng.random(x.shape)
        shared_pull = np.interp(progress, (0, 1), _SHARED_PULL) * rng.random(x.shape)
        pull = own_pull * (best.x - x) + shared_pull * (best.leader().x - x)
        velocity = (inertia * velocity + pull).clip(-1, 1)
        x = x + _STRIDE * velocity
        velocity[np.abs(x) > 1] *= _BOUNCE
        x = x.clip(-1, 1)
        best = best.improved_by(evaluate(x))
        yield best


def whale(evaluate: Evaluate, x: Matrix, iterations: int, rng: np.random.Generator) -> Iterator[Population]:
    """Run the whale algorithm of Mirjalili and Lewis, in which the reach a falls in a line from 2 to 0.

    The prey is the best point so far. It takes the first whale's place in what is yielded.
    """
    whales = evaluate(x)
    prey = whales.leader()
    yield whales
    for progress in np.arange(1, iterations) / iterations:
        whales = evaluate(_hunt(whales.x, prey.x, 2 * (1 - progress), rng))
        prey = prey.improved_by(whales.leader())
        yield Population.joined([prey, whales.take(slice(1, None))])


def enhanced_whale(evaluate: Evaluate, x: Matrix, iterations: int, rng: np.random.Generator) -> Iterator[Population]:
    """Run the whale algorithm with a differential mutation after each hunt, and a reach that falls along a cosine.

    A whale takes a new place only if it is better than its old one.
    """
    whales = evaluate(x)
    yield whales
    for progress in np.arange(1, iterations) / iterations:
        reach = 1 + np.cos(np.pi * progress)
        whales = whales.improved_by(evaluate(_hunt(whales.x, whales.leader().x, reach, rng)))
        whales = whales.improved_by(evaluate(_mutated(whales.x, whales.leader().x, rng)))
        yield whales


def _hunt(x: Matrix, prey: Matrix, reach: float, rng: np.random.Generator) -> Matrix:
    """Move half the whales to X − A |C X − x|, where X is the prey if |A| < 1 and otherwise a random whale.

    The others spiral in: |prey − x| exp(b l) cos(2π l) + prey. The random numbers are uniform: A within ±`reach`,
    C from 0 to 2, and l (`turn`) within ±1.
    """
    a = reach * rng.uniform(-1, 1, x.shape)
    c = rng.uniform(0, 2, x.shape)
    aim = np.where(np.abs(a) < 1, prey, x[rng.integers(len(x), size=len(x))])
    encircling = aim - a * np.abs(c * aim - x)
    turn = rng.uniform(-1, 1, (len(x), 1))
    spiral = np.abs(prey - x) * np.exp(_SPIRAL * turn) * np.cos(2 * np.pi * turn) + prey
    return np.where(rng.random((len(x), 1)) < 0.5, encircling, spiral).clip(-1, 1)


def _mutated(x: Matrix, prey: Matrix, rng: np.random.Generator) -> Matrix:
    """Return x + F (prey − x) + F (one whale − another), in most coordinates."""
    weight = rng.uniform(*_DIFFERENCE_WEIGHTS, (len(x), 1))
    mutants = x + weight * (prey - x + rng.permutation(x) - rng.permutation(x))
    return np.where(rng.random(x.shape) < _CROSSOVER, mutants, x).clip(-1, 1)
