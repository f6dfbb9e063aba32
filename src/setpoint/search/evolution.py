"""Evolution with pymoo: NSGA-II for several goals, and a plain genetic algorithm for one."""

from collections.abc import Iterator

import numpy as np

from setpoint._numerics.arrays import Matrix
from setpoint.search.population import Evaluate, Population

_CROSSOVER_CHANCE = 0.9
"""The chance that two parents are crossed."""

_CROSSOVER_ETA = 5
"""The distribution index of the crossover. The lower it is, the further children lie from their parents."""

_MUTATION_ETA = 8
"""The distribution index of the mutation. The lower it is, the further a mutation moves a point."""


def nsga2(evaluate: Evaluate, x: Matrix, iterations: int, rng: np.random.Generator) -> Iterator[Population]:
    """Evolve the points by simulated binary crossover and polynomial mutation, and yield each generation."""
    from pymoo.config import Config

    Config.warnings["not_compiled"] = False
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import Problem
    from pymoo.operators.crossover.sbx import SBX
    from pymoo.operators.mutation.pm import PM

    first = evaluate(x)  # ahead of pymoo, which must be told the number of goals
    goals = first.losses.shape[1]

    class Cube(Problem):  # type: ignore[misc]
        def _evaluate(self, points: Matrix, out: dict[str, Matrix], *_: object, **__: object) -> None:
            population = first if np.array_equal(points, first.x) else evaluate(points)
            out["F"] = population.losses
            out["G"] = population.shortfalls

    problem = Cube(n_var=x.shape[1], n_obj=goals, n_ieq_constr=1, xl=-1.0, xu=1.0)
    algorithm_class = GA if goals == 1 else NSGA2
    algorithm = algorithm_class(
        pop_size=len(x),
        sampling=x,
        crossover=SBX(prob=_CROSSOVER_CHANCE, eta=_CROSSOVER_ETA),
        mutation=PM(eta=_MUTATION_ETA),
        eliminate_duplicates=False,
    )
    algorithm.setup(problem, termination=("n_gen", iterations), seed=int(rng.integers(2**31)))
    while algorithm.has_next():
        algorithm.next()
        points, losses, shortfalls = algorithm.pop.get("X", "F", "G")
        yield Population(points, losses, shortfalls[:, 0])
