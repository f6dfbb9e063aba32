"""Repeated runs of the optimiser that a study names: where they end, and how they got there."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint._numerics.validation.folds import number_distinct_rows
from setpoint._support.jobs.bars import progress
from setpoint._support.names import one_of
from setpoint.errors import SpecError
from setpoint.objectives.objective import Appraisal, Objective
from setpoint.recommendation.pareto import ParetoSet, PredictedSettings
from setpoint.search.box import Box
from setpoint.search.front import nondominated
from setpoint.search.optimising import MULTI_GOAL_OPTIMISERS, OPTIMISERS, Search, optimise, recurrence
from setpoint.spec.methods import Optimiser
from setpoint.spec.space import Space

# This is added to the shortfall of every infeasible setting, since one on the very edge of a strict inequality would
# otherwise have none.
_LEAST_SHORTFALL = 1e-9


@dataclass(frozen=True)
class Convergence:
    """How one measure of success grew in each repeat.

    Attributes:
        name: The measure: a response whose best prediction is followed, or another such as the hypervolume.
        is_response: Whether `name` is a response's.
        iterations: The iterations after which the measure was taken.
        values: The measure, as (repeats, iterations).
    """

    name: str
    is_response: bool
    iterations: Indices
    values: Matrix


@dataclass(frozen=True)
class Repeats:
    """The repeats of an optimiser.

    Attributes:
        declared: The optimiser and its settings.
        last_fronts: The non-dominated settings of the last iteration of each repeat, most frequent first.
        shares: The share of those fronts that each of them makes up.
        unbeaten: The settings that nothing else tried in their repeat beats.
        convergence: The course of each measure of success.
    """

    declared: Optimiser
    last_fronts: Matrix
    shares: Vector
    unbeaten: Matrix
    convergence: tuple[Convergence, ...]


@dataclass(frozen=True)
class Optimised:
    """What the study's own optimiser found, beside the Pareto set.

    Attributes:
        repeats: The optimiser's repeats.
        ends: The settings of their last fronts, with predictions.
        in_pareto_set: Whether each of the `ends` is on the front of all the settings that were searched.
        pareto_tried: How many settings of the listed Pareto set are among `repeats.unbeaten`.
    """

    repeats: Repeats
    ends: PredictedSettings
    in_pareto_set: Mask
    pareto_tried: int

    def to_frame(self, space: Space) -> pd.DataFrame:
        """Return the table of where the repeats ended, most frequent first."""
        return self.ends.to_frame(space, {"share_of_fronts": self.repeats.shares, "in_pareto_set": self.in_pareto_set})


def with_known_method(declared: Optimiser) -> Optimiser:
    """Return the optimiser with its method spelled as the catalogue does, or refuse one that is not in it."""
    return replace(declared, method=one_of(declared.method, OPTIMISERS, "optimiser"))


def repeat_optimiser(objective: Objective, declared: Optimiser, starts: Matrix, rng: np.random.Generator) -> Repeats:
    """Run the optimiser several times over the whole declared range, each time from some of the feasible `starts`.

    NSGA-II seeks the front of the predicted means, and a swarm the highest merit.
    """
    space = objective.model.space
    method = declared.method
    seeks_front = method in MULTI_GOAL_OPTIMISERS and bool(objective.goals)

    def losses_and_shortfalls(positions: Matrix) -> tuple[Matrix, Vector]:
        appraisal = objective(space.at(positions))
        losses = appraisal.losses if seeks_front else -appraisal.merit[:, None]
        least_shortfall = np.where(space.feasible(appraisal.settings), 0, _LEAST_SHORTFALL)
        shortfall = space.total_shortfall(appraisal.settings) + least_shortfall
        is_undefined = np.isnan(appraisal.means).any(axis=1)
        return losses, shortfall + is_undefined

    box = Box.of_positions([axis.size for axis in space.axes])
    searches = []
    with progress(f"Running {method}", declared.repeats * declared.iterations) as advance:
        for stream in rng.spawn(declared.repeats):
            population = starts[stream.integers(len(starts), size=declared.population)]
            search = optimise(
                losses_and_shortfalls,
                box,
                method,
                population=space.positions(population).astype(float),
                iterations=declared.iterations,
                rng=stream,
                after_iteration=advance,
            )
            searches.append(search)
    if not all(len(search.x) for search in searches):
        raise SpecError(f"{method} found no setting at which the computed responses have a value. Check the formulas.")

    last_fronts, shares = recurrence([space.at(search.survivors) for search in searches])
    unbeaten = np.unique(space.at(np.vstack([search.front for search in searches])), axis=0)
    return Repeats(declared, last_fronts, shares, unbeaten, tuple(_convergence(objective, searches, seeks_front)))


def beside_pareto_set(objective: Objective, repeats: Repeats, explored: Appraisal, listed: ParetoSet) -> Optimised:
    """Compare the repeats with the whole front of the `explored` settings, and with the part of it that is listed."""
    front = explored.settings[nondominated(explored.losses)] if objective.goals else explored.settings[:0]
    return Optimised(
        repeats=repeats,
        ends=PredictedSettings.at(objective, repeats.last_fronts),
        in_pareto_set=_are_among(repeats.last_fronts, front),
        pareto_tried=int(_are_among(repeats.unbeaten, listed.points.settings).sum()),
    )


def _are_among(settings: Matrix, others: Matrix) -> Mask:
    identities = number_distinct_rows(np.vstack([settings, others]))
    return np.isin(identities[: len(settings)], identities[len(settings) :])


def _convergence(objective: Objective, searches: list[Search], seeks_front: bool) -> list[Convergence]:
    """Return how the searches progressed.

    A search for a front, or for a single goal, has a curve for each goal, and one for the hypervolume of several. Any
    other search has one curve, of the expected desirability.
    """
    iterations = np.arange(1, searches[0].iterations + 1)
    goals = [goal.response for goal in objective.goals]
    if not seeks_front and len(goals) != 1:
        values = np.array([_best_so_far(objective, search, column=0, response=None) for search in searches])
        return [Convergence("expected desirability", is_response=False, iterations=iterations, values=values)]

    curves = []
    for column, goal in enumerate(goals):
        values = np.array([_best_so_far(objective, search, column, goal) for search in searches])
        curves.append(Convergence(goal, is_response=True, iterations=iterations, values=values))
    if len(goals) > 1:
        reference = np.vstack([search.losses for search in searches]).max(axis=0)
        when, volumes = zip(*(search.volumes(reference) for search in searches), strict=True)
        if np.any(volumes):
            shares = np.array(volumes) / np.max(volumes)
            name = "share of best hypervolume"
            curves.append(Convergence(name, is_response=False, iterations=when[0], values=shares))
    return curves


def _best_so_far(objective: Objective, search: Search, column: int, response: str | None) -> Vector:
    """Return, for each iteration, the response's prediction at the best setting so far.

    The best is judged by this column of the losses. If `response` is None, its desirability is returned instead.
    """
    leaders, by_iteration = np.unique(search.leaders()[:, column], return_inverse=True)
    appraisal = objective(objective.model.space.at(search.x[leaders]))
    values = appraisal.desirability if response is None else appraisal.means[:, objective.names.index(response)]
    is_none_yet = leaders < 0  # no feasible setting had been found by then
    return np.where(is_none_yet, np.nan, values)[by_iteration]
