"""Searching the settings: the whole grid where it can be listed, evolution and local steps elsewhere."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.validation.folds import identify
from setpoint._support.jobs.bars import progress
from setpoint._support.jobs.threads import each, single_threaded
from setpoint.objectives.feasible import enumerable
from setpoint.objectives.objective import Appraisal, Objective
from setpoint.search.box import Box
from setpoint.search.climbing import climb
from setpoint.search.front import nondominated
from setpoint.search.optimising import optimise

_STRETCH = 8192
_SHORTLIST = 200_000  # settings kept from a grid, besides its front
_POPULATION = 100
_GENERATIONS = 60


@dataclass(frozen=True)
class Explored:
    found: Appraisal  # distinct feasible settings, among them the front and the best by every measure
    searched: int
    exhaustive: bool


def explore(judge: Objective, seeds: Matrix, rng: np.random.Generator, jobs: int) -> Explored:
    """`seeds` are feasible settings."""
    if enumerable(judge.model.space, len(judge.model.weights) * len(judge.drift.offsets)):
        return _enumerate(judge, jobs)
    return _Evolution(judge, rng).run(seeds)


def _defined(found: Appraisal) -> Appraisal:
    """Without the settings at which a computed response has no value."""
    defined = ~np.isnan(found.means.sum(axis=1))
    return found if defined.all() else found.take(defined)


def _enumerate(judge: Objective, jobs: int) -> Explored:
    space = judge.model.space
    keep = _STRETCH * _SHORTLIST // space.grid_size

    def stretch(start: int) -> tuple[int, Appraisal]:
        settings = space.grid(start, start + _STRETCH)
        found = _defined(judge(settings[space.feasible(settings)]))
        return len(found.merit), _shortlist(judge, found, keep)

    counts, parts = zip(*each(stretch, range(0, space.grid_size, _STRETCH), jobs, "Searching settings"), strict=True)
    return Explored(Appraisal.join(parts), sum(counts), exhaustive=True)


def _shortlist(judge: Objective, found: Appraisal, size: int) -> Appraisal:
    if len(found.merit) <= size:
        return found
    keep = nondominated(found.losses) if judge.goals else np.zeros(len(found.merit), dtype=bool)
    keep[found.ranking()[:size]] = True
    keep[[found.merit.argmax(), *found.means.argmin(axis=0), *found.means.argmax(axis=0)]] = True
    return found.take(keep)


@dataclass
class _Evolution:
    """Everything feasible that any stage tries is kept, so the front is that of all of them."""

    judge: Objective
    rng: np.random.Generator
    archive: list[Appraisal] = field(default_factory=list)

    def run(self, seeds: Matrix) -> Explored:
        goals = range(len(self.judge.goals))
        measures = [_inside_first, lambda found: -found.merit, *(_loss_of(k) for k in goals)]
        with single_threaded(), progress("Searching settings", 2 * _GENERATIONS + len(measures)) as advance:
            self.archive.append(_defined(self.judge(seeds)))
            if not len(self.archive[0].merit):
                return Explored(self.archive[0], 0, exhaustive=False)
            self.evolve(lambda found: _inside_first(found)[:, None], advance)
            self.evolve(lambda found: found.losses if goals else -found.merit[:, None], advance)
            for measure in measures:
                self.climb(measure)
                advance()
        found = Appraisal.join(self.archive)
        found = found.take(np.unique(identify(found.settings), return_index=True)[1])
        return Explored(found, len(found.merit), exhaustive=False)

    def evolve(self, measure: Callable[[Appraisal], Matrix], advance: Callable[[], None]) -> None:
        """Start from the best so far in each column of the measure, and as many others."""
        found = Appraisal.join(self.archive)
        losses = measure(found)
        leaders = np.argsort(losses, axis=0, kind="stable").ravel()[: _POPULATION // 2]
        rows = np.append(leaders, self.rng.integers(len(losses), size=_POPULATION - len(leaders)))
        optimise(
            lambda positions: self.appraise(positions, measure),
            Box.of_positions(self.sizes),
            "nsga2",
            population=self.judge.model.space.positions(found.settings[rows]).astype(float),
            iterations=_GENERATIONS,
            rng=self.rng,
            after_iteration=advance,
        )

    def climb(self, measure: Callable[[Appraisal], Vector]) -> None:
        found = Appraisal.join(self.archive)
        start = self.judge.model.space.positions(found.settings[[measure(found).argmin()]])[0]
        climb(lambda p: self.appraise(p, lambda found: measure(found)[:, None]), self.sizes, start, self.rng)

    def appraise(self, positions: Matrix, measure: Callable[[Appraisal], Matrix]) -> tuple[Matrix, Vector]:
        space = self.judge.model.space
        found = self.judge(space.at(positions))
        self.archive.append(_defined(found.take(space.feasible(found.settings))))
        return np.nan_to_num(measure(found)), space.shortfall(found.settings) + np.isnan(found.means).any(axis=1)

    @property
    def sizes(self) -> list[int]:
        return [axis.size for axis in self.judge.model.space.axes]


def _inside_first(found: Appraisal) -> Vector:
    """`Appraisal.ranking` as one number, smaller being better."""
    return 100.0 * found.distance - np.arcsinh(found.merit).clip(-90)


def _loss_of(goal: int) -> Callable[[Appraisal], Vector]:
    return lambda found: found.losses[:, goal]
