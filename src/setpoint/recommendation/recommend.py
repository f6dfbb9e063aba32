"""From fitted models to the setting to use."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Indices, Mask, Matrix
from setpoint._numerics.validation.folds import identify
from setpoint._support.jobs.threads import single_threaded
from setpoint.errors import InfeasibleError
from setpoint.fitting.fit import Fit
from setpoint.objectives.candidates import Candidate, describe
from setpoint.objectives.cautions import surprise_cautions, unassured_limits
from setpoint.objectives.objective import NEAR_FAILURE, Appraisal, Objective, objective_of
from setpoint.recommendation.best_run import BestRun, best_run
from setpoint.recommendation.cautions import cautions, thin_evidence, unexplained_best, untested_curvature
from setpoint.recommendation.optimiser import Repeats, repeat_optimiser
from setpoint.recommendation.pareto import pareto_set, pareto_table, settings_table
from setpoint.recommendation.search import explore
from setpoint.search.front import nondominated, spread_out
from setpoint.spec.methods import Optimiser

_ALTERNATIVES = 3
_DISTINCT = 0.3  # of a factor's range
_NEARLY_AS_GOOD = 0.75  # of the recommendation's desirability, or chance
_WORTH_A_TRIAL = 1.03
_AS_PROMISING = 0.995  # of trials whose means are this alike, the surest is offered
_LIKELIER = 0.05  # to meet the limits


@dataclass(frozen=True)
class Optimised:
    """What the study's own optimiser found, beside the Pareto set."""

    repeats: Repeats
    recurrence: pd.DataFrame  # as the Pareto set, with `share_of_fronts` and `in_pareto_set`
    pareto_tried: int  # settings of the Pareto set that it came upon


@dataclass(frozen=True)
class Advice:
    goals: tuple[str, ...]  # those that steer; a goal whose verdict is `none` does not
    pareto: pd.DataFrame
    best_run: BestRun | None
    today: Candidate | None
    cautions: tuple[str, ...]  # to be read before acting
    recommendation: Candidate | None = None
    alternatives: tuple[Candidate, ...] = ()
    trial: Candidate | None = None  # better, but outside the tested region
    best_guess: Candidate | None = None  # if no goal can be predicted: where the unproven trends point
    searched: int = 0
    exhaustive: bool = False
    optimised: Optimised | None = None


def advise(fit: Fit, seeds: Matrix, rng: np.random.Generator, jobs: int, optimiser: Optimiser | None) -> Advice:
    """`seeds` are feasible settings to start a search from."""
    judge = objective_of(fit)
    goals = tuple(goal.response for goal in judge.goals)
    has_goals = any(response.goal for response in fit.model.responses.values())
    with single_threaded():
        guesser = objective_of(fit, unproven_goals=True) if has_goals and not goals else judge
        best = best_run(fit, judge, guesser.goals) if has_goals else None
        warnings = (*unassured_limits(fit), *surprise_cautions(fit, judge.surprises.found))
        if best:
            warnings += tuple(unexplained_best(fit, best))
        advice = Advice(goals, settings_table(judge, seeds[:0]), best, today(judge), warnings)
        if not goals and has_goals:
            return replace(advice, best_guess=_best_guess(guesser, seeds, rng, jobs))
        if not judge.names:
            return advice

        repeats = repeat_optimiser(judge, optimiser, seeds, rng) if optimiser else None
        explored = explore(judge, np.vstack([seeds, repeats.fronts]) if repeats else seeds, rng, jobs)
        if not explored.searched:
            raise InfeasibleError("A computed response is undefined at every feasible setting. Check its formula.")
        found = explored.found.take(explored.found.ranking())
        chosen, *alternatives = (describe(judge, found.settings[row]) for row in _distinct(judge, found))
        warnings += (*cautions(judge, found, chosen), *untested_curvature(fit, chosen))
        if best:
            warnings += tuple(thin_evidence(judge, chosen, best.again))
        shown = seeds[:0]
        if goals:
            shown, nearest = pareto_set(fit, judge, found, chosen.coded)
            advice = replace(advice, pareto=pareto_table(judge, shown, nearest, chosen.coded))
        front = found.settings[nondominated(found.losses)] if goals and repeats else seeds[:0]
        return replace(
            advice,
            cautions=warnings,
            recommendation=chosen,
            alternatives=tuple(alternatives),
            trial=_trial(judge, found),
            searched=explored.searched,
            exhaustive=explored.exhaustive,
            optimised=_optimised(judge, repeats, front, shown) if repeats else None,
        )


def _best_guess(guesser: Objective, seeds: Matrix, rng: np.random.Generator, jobs: int) -> Candidate | None:
    """Return the best setting if the models' trends were real, unless they show none."""
    if not guesser.model.space.where("set"):
        return None
    found = explore(guesser, seeds, rng, jobs).found
    if not len(found.merit) or not np.ptp(found.losses, axis=0).any():
        return None
    return describe(guesser, found.settings[found.ranking()[0]])


def _optimised(judge: Objective, repeats: Repeats, front: Matrix, shown: Matrix) -> Optimised:
    """`front` holds every setting that no other beats, and `shown` those of them that differ enough to be listed."""
    table = settings_table(judge, repeats.settings)
    table = table.assign(share_of_fronts=repeats.shares, in_pareto_set=_are_among(repeats.settings, front))
    return Optimised(repeats, table, int(_are_among(repeats.fronts, shown).sum()))


def _are_among(settings: Matrix, others: Matrix) -> Mask:
    numbers = identify(np.vstack([settings, others]))
    return np.isin(numbers[: len(settings)], numbers[len(settings) :])


def _distinct(judge: Objective, ranked: Appraisal) -> Indices:
    """The first setting, and a few nearly as good that differ from it and from each other."""
    lead, space = ranked.merit[0], judge.model.space
    floor = lead * _NEARLY_AS_GOOD if lead > 0 else lead + np.log(_NEARLY_AS_GOOD)
    rows = np.flatnonzero((ranked.distance == ranked.distance[0]) & (ranked.merit >= floor))
    return rows[spread_out(space.in_ranges(ranked.settings[rows]), space.categorical, 1 + _ALTERNATIVES, _DISTINCT)]


def _trial(judge: Objective, ranked: Appraisal) -> Candidate | None:
    """Return the setting beyond the tested region that promises most, if it promises enough.

    A trial is made to learn, so it is judged by its predicted means, with no allowance for doubt.
    """
    is_farther = (ranked.distance > ranked.distance[0]) & (ranked.distance < NEAR_FAILURE)
    promise, lead = ranked.merit, ranked.merit[0]
    bar = np.log(np.exp(lead) + _LIKELIER)
    if lead > 0 and judge.goals:
        promise = judge.of_means(ranked.means) * (ranked.merit > 0)
        bar = promise[0] * _WORTH_A_TRIAL
    is_worthwhile = is_farther & (promise > bar)
    if not is_worthwhile.any():
        return None
    most = promise[is_worthwhile].max()
    is_leading = is_worthwhile & (promise >= min(most, most * _AS_PROMISING))
    return describe(judge, ranked.settings[is_leading.argmax()])


def today(judge: Objective) -> Candidate | None:
    axes = judge.model.space.axes
    if all(axis.current is None for axis in axes) or judge.model.space.without_current:
        return None
    return describe(judge, np.array([axis.ends[0] if axis.current is None else axis.current for axis in axes]))
