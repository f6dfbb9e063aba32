"""Searching the settings: the whole grid where it can be listed, evolution and local steps elsewhere."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.validation.folds import number_distinct_rows
from setpoint._support.jobs.bars import progress
from setpoint._support.jobs.threads import map_in_threads, single_threaded
from setpoint.objectives.feasible import enumerable
from setpoint.objectives.objective import Appraisal, Objective
from setpoint.search.box import Box
from setpoint.search.climbing import climb
from setpoint.search.front import nondominated
from setpoint.search.optimising import optimise

# This many settings of a grid are predicted at once.
_CHUNK = 8192
# About this many of a grid's best settings are kept, besides its front.
_SHORTLIST = 200_000
# The population and the generations of each of the two evolutions.
_POPULATION = 100
_GENERATIONS = 60

_Losses = Callable[[Appraisal], Matrix]
"""What a stage of the search minimises: a row for each setting, and a column for each aim."""

# In `_rank_loss`, one step away from the tested region costs more than the whole range of the squashed merit.
_DISTANCE_WEIGHT = 100.0
_LEAST_SQUASHED_MERIT = -90


@dataclass(frozen=True)
class Explored:
    """The outcome of a search.

    Attributes:
        appraisal: Distinct feasible settings, among them the front and the best by every measure.
        searched: How many feasible settings were predicted.
        exhaustive: Whether those were all that there are.
    """

    appraisal: Appraisal
    searched: int
    exhaustive: bool


def explore(objective: Objective, starts: Matrix, rng: np.random.Generator, jobs: int) -> Explored:
    """Appraise every feasible setting or, if they are too many, search from these feasible `starts`."""
    # A setting is predicted under each condition of the noise factors, at each offset of the drift.
    predictions_per_setting = len(objective.model.weights) * len(objective.drift.offsets)
    if enumerable(objective.model.space, predictions_per_setting):
        return _enumerate(objective, jobs)
    return _Evolution(objective, rng).run(starts)


def _where_defined(appraisal: Appraisal) -> Appraisal:
    """Drop the settings at which a computed response has no value."""
    is_defined = ~np.isnan(appraisal.means.sum(axis=1))
    return appraisal if is_defined.all() else appraisal.take(is_defined)


def _enumerate(objective: Objective, jobs: int) -> Explored:
    space = objective.model.space
    kept_per_chunk = _CHUNK * _SHORTLIST // space.grid_size

    def explore_chunk(start: int) -> Explored:
        settings = space.grid(start, start + _CHUNK)
        appraisal = _where_defined(objective(settings[space.feasible(settings)]))
        return Explored(_shortlist(objective, appraisal, kept_per_chunk), len(appraisal.merit), exhaustive=True)

    chunks = list(map_in_threads(explore_chunk, range(0, space.grid_size, _CHUNK), jobs, "Searching settings"))
    appraisal = Appraisal.join([chunk.appraisal for chunk in chunks])
    return Explored(appraisal, sum(chunk.searched for chunk in chunks), exhaustive=True)


def _shortlist(objective: Objective, appraisal: Appraisal, size: int) -> Appraisal:
    """Keep the front, the first `size` by rank, the highest merit, and the extremes of each response."""
    if len(appraisal.merit) <= size:
        return appraisal
    is_kept = nondominated(appraisal.losses) if objective.goals else np.zeros(len(appraisal.merit), dtype=bool)
    is_kept[appraisal.ranking()[:size]] = True
    is_kept[appraisal.merit.argmax()] = True
    is_kept[appraisal.means.argmin(axis=0)] = True
    is_kept[appraisal.means.argmax(axis=0)] = True
    return appraisal.take(is_kept)


@dataclass
class _Evolution:
    """A search that evolves toward the best-ranked setting, then toward the front, and last climbs each aim alone.

    Everything feasible that any stage tries is archived, so the front is that of all of them.
    """

    objective: Objective
    rng: np.random.Generator
    archive: list[Appraisal] = field(default_factory=list)

    def run(self, starts: Matrix) -> Explored:
        goal_count = len(self.objective.goals)
        single_aims = [_rank_loss, _merit_loss, *map(_loss_of_goal, range(goal_count))]
        with single_threaded(), progress("Searching settings", 2 * _GENERATIONS + len(single_aims)) as advance:
            first = _where_defined(self.objective(starts))
            if not len(first.merit):
                return Explored(first, 0, exhaustive=False)
            self.archive.append(first)
            self._evolve(_rank_loss, advance)
            self._evolve(_goal_losses if goal_count else _merit_loss, advance)
            for aim in single_aims:
                self._climb(aim)
                advance()
        tried = Appraisal.join(self.archive)
        _, distinct_rows = np.unique(number_distinct_rows(tried.settings), return_index=True)
        return Explored(tried.take(distinct_rows), len(distinct_rows), exhaustive=False)

    def _evolve(self, losses_of: _Losses, advance: Callable[[], None]) -> None:
        """Run NSGA-II. Half of its first population is the best so far by these losses, and half is random."""
        tried = Appraisal.join(self.archive)
        losses = losses_of(tried)
        leaders = np.argsort(losses, axis=0, kind="stable").ravel()[: _POPULATION // 2]
        others = self.rng.integers(len(losses), size=_POPULATION - len(leaders))
        population = self.objective.model.space.positions(tried.settings[np.append(leaders, others)])
        optimise(
            lambda positions: self._try(positions, losses_of),
            Box.of_positions(self._sizes),
            "nsga2",
            population=population.astype(float),
            iterations=_GENERATIONS,
            rng=self.rng,
            after_iteration=advance,
        )

    def _climb(self, losses_of: _Losses) -> None:
        """Take local steps from the best so far by a single aim."""
        tried = Appraisal.join(self.archive)
        best = tried.settings[losses_of(tried)[:, 0].argmin()]
        start = self.objective.model.space.positions(best[None])[0]
        climb(lambda positions: self._try(positions, losses_of), self._sizes, start, self.rng)

    def _try(self, positions: Matrix, losses_of: _Losses) -> tuple[Matrix, Vector]:
        """Archive the feasible settings among these, and return each one's losses and shortfall from feasibility."""
        space = self.objective.model.space
        appraisal = self.objective(space.at(positions))
        self.archive.append(_where_defined(appraisal.take(space.feasible(appraisal.settings))))
        is_undefined = np.isnan(appraisal.means).any(axis=1)
        return np.nan_to_num(losses_of(appraisal)), space.total_shortfall(appraisal.settings) + is_undefined

    @property
    def _sizes(self) -> list[int]:
        return [axis.size for axis in self.objective.model.space.axes]


def _rank_loss(appraisal: Appraisal) -> Matrix:
    """Return `Appraisal.ranking` as one number, in which nearness to the tested region outweighs any merit."""
    squashed_merit = np.arcsinh(appraisal.merit).clip(_LEAST_SQUASHED_MERIT)
    return (_DISTANCE_WEIGHT * appraisal.distance - squashed_merit)[:, None]


def _merit_loss(appraisal: Appraisal) -> Matrix:
    return -appraisal.merit[:, None]


def _goal_losses(appraisal: Appraisal) -> Matrix:
    return appraisal.losses


def _loss_of_goal(goal: int) -> _Losses:
    return lambda appraisal: appraisal.losses[:, goal, None]
