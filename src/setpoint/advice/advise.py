"""From fitted models to the setting to use."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from setpoint.advice.appraisal import NEAR_FAILURE, Appraisal, Judge, judge_of
from setpoint.advice.best_run import BestRun, best_run
from setpoint.advice.candidates import Candidate, describe
from setpoint.advice.cautions import cautions, thin_evidence, unassured_limits
from setpoint.advice.explore import explore
from setpoint.advice.goals import goals_of
from setpoint.advice.optimiser import Repeats, repeat_optimiser
from setpoint.arrays import Indices, Mask, Matrix
from setpoint.errors import InfeasibleError
from setpoint.fitting import Fit
from setpoint.jobs import single_threaded
from setpoint.search import nondominated, spread_out
from setpoint.spec import Optimiser
from setpoint.validation import LEVEL, identify

_ALTERNATIVES = 3
_DISTINCT = 0.3  # of a factor's range
_NEARLY_AS_GOOD = 0.75  # of the recommendation's desirability, or chance
_WORTH_A_TRIAL = 1.03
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
    searched: int = 0
    exhaustive: bool = False
    optimised: Optimised | None = None


def advise(fit: Fit, seeds: Matrix, rng: np.random.Generator, jobs: int, optimiser: Optimiser | None) -> Advice:
    """`seeds` are feasible settings to start a search from."""
    model = fit.model
    declared = [name for name, response in model.responses.items() if response.goal]
    judge = judge_of(fit)
    goals = tuple(goal.response for goal in judge.goals)
    with single_threaded():
        best = best_run(fit, judge, judge.goals or goals_of(fit, declared)) if declared else None
        current = today(judge)
        if not goals and (declared or not judge.limits):
            return Advice(goals, _table(judge, seeds[:0]), best, current, tuple(unassured_limits(fit)))
        repeats = repeat_optimiser(judge, optimiser, seeds, rng) if optimiser else None
        explored = explore(judge, np.vstack([seeds, repeats.fronts]) if repeats else seeds, rng, jobs)
        if not explored.searched:
            raise InfeasibleError("A computed response is undefined at every feasible setting. Check its formula.")
        found = explored.found.take(explored.found.ranking())
        recommendation, *alternatives = (describe(judge, found.settings[row]) for row in _distinct(judge, found))
        doubts = thin_evidence(judge, recommendation, best.again) if best else ()
        front = _front(found) if goals else seeds[:0]
        return Advice(
            goals=goals,
            pareto=_table(judge, front),
            best_run=best,
            today=current,
            cautions=(*unassured_limits(fit), *cautions(judge, found, recommendation), *doubts),
            recommendation=recommendation,
            alternatives=tuple(alternatives),
            trial=_trial(judge, found),
            searched=explored.searched,
            exhaustive=explored.exhaustive,
            optimised=_optimised(judge, repeats, front) if repeats else None,
        )


def _optimised(judge: Judge, repeats: Repeats, front: Matrix) -> Optimised:
    def on_front(settings: Matrix) -> Mask:
        numbers = identify(np.vstack([settings, front]))
        return np.isin(numbers[: len(settings)], numbers[len(settings) :])

    table = _table(judge, repeats.settings)
    table = table.assign(share_of_fronts=repeats.shares, in_pareto_set=on_front(repeats.settings))
    return Optimised(repeats, table, int(on_front(repeats.fronts).sum()))


def _distinct(judge: Judge, ranked: Appraisal) -> Indices:
    """The first setting, and a few nearly as good that differ from it and from each other."""
    lead, space = ranked.merit[0], judge.model.space
    floor = lead * _NEARLY_AS_GOOD if lead > 0 else lead + np.log(_NEARLY_AS_GOOD)
    rows = np.flatnonzero((ranked.distance == ranked.distance[0]) & (ranked.merit >= floor))
    return rows[spread_out(space.in_ranges(ranked.settings[rows]), space.categorical, 1 + _ALTERNATIVES, _DISTINCT)]


def _trial(judge: Judge, ranked: Appraisal) -> Candidate | None:
    """The setting farther out that promises most. A trial is judged by its means, and may go beyond `best`."""
    farther = (ranked.distance > ranked.distance[0]) & (ranked.distance < NEAR_FAILURE)
    promise, lead = ranked.merit, ranked.merit[0]
    bar = np.log(np.exp(lead) + _LIKELIER)
    if lead > 0 and judge.goals:
        promise = judge.of_means(ranked.means, top=np.inf) * (ranked.merit > 0)
        bar = promise[0] * _WORTH_A_TRIAL
    row = int(np.where(farther, promise, -np.inf).argmax())
    return describe(judge, ranked.settings[row]) if farther[row] and promise[row] > bar else None


def _front(found: Appraisal) -> Matrix:
    front = found.take(nondominated(found.losses))
    return front.settings[np.lexsort([*front.settings.T[::-1], *front.losses.T[::-1]])]


def _table(judge: Judge, settings: Matrix) -> pd.DataFrame:
    space = judge.model.space
    factors = {space.names[j]: space.axes[j].column(settings[:, j]) for j in space.where("set", "given")}
    table = pd.DataFrame(factors | judge.model.columns(settings, LEVEL))
    if judge.limits:
        table["limit_chance"] = np.exp(judge(settings).log_chance)
    if judge.failures:
        table["near_failure"] = judge.failures.near(settings)
    return table


def today(judge: Judge) -> Candidate | None:
    axes = judge.model.space.axes
    if all(axis.current is None for axis in axes) or judge.model.space.without_current:
        return None
    return describe(judge, np.array([axis.ends[0] if axis.current is None else axis.current for axis in axes]))
