"""Repeated runs of the optimiser that a study names: where they end, and how they got there."""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._support.jobs.bars import progress
from setpoint._support.names import one_of
from setpoint.errors import SpecError
from setpoint.objectives.objective import Appraisal, Objective
from setpoint.search.box import Box
from setpoint.search.optimising import OPTIMISERS, SEVERAL_GOALS, Search, optimise, recurrence
from setpoint.spec.methods import Optimiser

DESIRABILITY, HYPERVOLUME = "expected desirability", "share of best hypervolume"


@dataclass(frozen=True)
class Repeats:
    declared: Optimiser
    settings: Matrix  # of the last first ranks, most frequent first
    shares: Vector
    fronts: Matrix  # the settings that nothing else tried in their repeat beats
    curves: dict[str, tuple[Indices, Matrix]]  # iterations, and a row for each repeat; named by response or measure


def method_of(declared: Optimiser) -> str:
    return one_of(declared.method, OPTIMISERS, "optimiser")


def repeat_optimiser(judge: Objective, declared: Optimiser, seeds: Matrix, rng: np.random.Generator) -> Repeats:
    """NSGA-II seeks the front of the predicted means, and a swarm the highest merit, over the whole declared range."""
    space, method = judge.model.space, declared.method
    by_goal = method in SEVERAL_GOALS and bool(judge.goals)

    def objective(positions: Matrix) -> tuple[Matrix, Vector]:
        found = judge(space.at(positions))
        shortfall = space.shortfall(found.settings) + ~space.feasible(found.settings) * 1e-9
        return found.losses if by_goal else -found.merit[:, None], shortfall + np.isnan(found.means).any(axis=1)

    box, searches = Box.of_positions([axis.size for axis in space.axes]), []
    with progress(f"Running {method}", declared.repeats * declared.iterations) as advance:
        for stream in rng.spawn(declared.repeats):
            start = space.positions(seeds[stream.integers(len(seeds), size=declared.population)]).astype(float)
            searches.append(
                optimise(
                    objective,
                    box,
                    method,
                    population=start,
                    iterations=declared.iterations,
                    rng=stream,
                    after_iteration=advance,
                )
            )
    if not all(len(search.x) for search in searches):
        raise SpecError(f"{method} found no setting at which the computed responses have a value. Check the formulas.")
    settings, shares = recurrence([space.at(search.survivors) for search in searches])
    fronts = np.unique(space.at(np.vstack([search.front for search in searches])), axis=0)
    return Repeats(declared, settings, shares, fronts, _curves(judge, searches, by_goal))


def _curves(judge: Objective, searches: list[Search], by_goal: bool) -> dict[str, tuple[Indices, Matrix]]:
    when, goals = np.arange(1, searches[0].iterations + 1), [goal.response for goal in judge.goals]

    def along(search: Search, k: int, name: str) -> Vector:
        rows, at = np.unique(search.leaders()[:, k], return_inverse=True)
        found: Appraisal = judge(judge.model.space.at(search.x[rows]))
        values = found.desirability if name == DESIRABILITY else found.means[:, judge.names.index(name)]
        return np.where(rows < 0, np.nan, values)[at]

    names = goals if by_goal or len(goals) == 1 else [DESIRABILITY]
    curves: dict[str, tuple[Indices, Matrix]] = {}
    for k, name in enumerate(names):
        curves[name] = when, np.array([along(search, k, name) for search in searches])
    if by_goal and len(goals) > 1:
        losses = np.vstack([search.losses for search in searches])
        moments, volumes = zip(*(search.volumes(losses.max(axis=0)) for search in searches), strict=True)
        if np.any(volumes):
            curves[HYPERVOLUME] = moments[0], np.array(volumes) / np.max(volumes)
    return curves
