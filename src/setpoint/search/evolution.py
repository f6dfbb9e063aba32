"""Evolutionary search over whole-number positions, for grids too large to enumerate."""

from collections.abc import Callable

import numpy as np

from setpoint.arrays import Indices, Matrix, Vector

Objective = Callable[[Indices], tuple[Matrix, Vector]]
"""Positions to their losses, a column for each goal, and their shortfall from feasibility."""


def evolve(
    objective: Objective,
    goals: int,
    sizes: list[int],
    start: Indices,
    generations: int,
    rng: np.random.Generator,
    after_generation: Callable[[], None],
) -> Indices:
    """The last population of NSGA-II, or of a genetic algorithm for one goal. Position j runs up to `sizes[j]` − 1."""
    from pymoo.config import Config

    Config.warnings["not_compiled"] = False
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import Problem
    from pymoo.operators.crossover.sbx import SBX
    from pymoo.operators.mutation.pm import PM

    last = np.array(sizes) - 1

    def positions(x: Matrix) -> Indices:
        return np.rint(x).clip(0, last).astype(np.int64)

    def evaluate(x: Matrix, out: dict[str, Matrix], *_: object, **__: object) -> None:
        out["F"], out["G"] = objective(positions(x))

    margin = 0.499 + 0.02 * last  # optima often lie on a bound, so bounds get a share of the range
    problem = Problem(n_var=len(sizes), n_obj=goals, n_ieq_constr=1, xl=-margin, xu=last + margin)
    problem._evaluate = evaluate
    algorithm = (GA if goals == 1 else NSGA2)(
        pop_size=len(start),
        sampling=start.astype(float),
        crossover=SBX(prob=0.9, eta=5),
        mutation=PM(eta=8),
        eliminate_duplicates=False,
    )
    algorithm.setup(problem, termination=("n_gen", generations), seed=int(rng.integers(2**31)))
    while algorithm.has_next():
        algorithm.next()
        after_generation()
    return positions(algorithm.pop.get("X"))
