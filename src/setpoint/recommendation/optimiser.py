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


@dataclass(frozen=True)
class Convergence:
    """How one measure of success grew in each repeat.

    Attributes:
        name: The response whose best prediction it is, or else the name of the measure.
        is_response: Which of the two it is.
        iterations: The iterations after which it was taken.
        values: A row for each repeat.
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
        last_fronts: The settings of the first rank in the last iteration of each repeat, most frequent first.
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
        repeats: Its repeats.
        ends: The settings of their last fronts, with predictions.
        in_pareto_set: Whether each of those is beaten by no setting at all.
        pareto_tried: How many settings of the listed Pareto set it came upon.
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
        # A setting on the very edge of a strict inequality has no shortfall, and yet is not feasible.
        shortfall = space.total_shortfall(appraisal.settings) + np.where(space.feasible(appraisal.settings), 0, 1e-9)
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
    """Return the course of each goal, and of a front's hypervolume. Goals that were weighed have one between them."""
    iterations = np.arange(1, searches[0].iterations + 1)
    goals = [goal.response for goal in objective.goals]
    if not seeks_front and len(goals) != 1:
        values = np.array([_best_so_far(objective, search, 0, None) for search in searches])
        return [Convergence("expected desirability", False, iterations, values)]

    curves = []
    for column, goal in enumerate(goals):
        values = np.array([_best_so_far(objective, search, column, goal) for search in searches])
        curves.append(Convergence(goal, True, iterations, values))
    if len(goals) > 1:
        reference = np.vstack([search.losses for search in searches]).max(axis=0)
        when, volumes = zip(*(search.volumes(reference) for search in searches), strict=True)
        if np.any(volumes):
            curves.append(Convergence("share of best hypervolume", False, when[0], np.array(volumes) / np.max(volumes)))
    return curves


def _best_so_far(objective: Objective, search: Search, column: int, response: str | None) -> Vector:
    """Return a response, or else the desirability, at each iteration's leader by this column of the losses."""
    leaders, by_iteration = np.unique(search.leaders()[:, column], return_inverse=True)
    appraisal = objective(objective.model.space.at(search.x[leaders]))
    values = appraisal.desirability if response is None else appraisal.means[:, objective.names.index(response)]
    is_none_yet = leaders < 0
    return np.where(is_none_yet, np.nan, values)[by_iteration]
