"""Picking the settings to show from those that a search has ranked."""

import numpy as np

from setpoint._numerics.arrays import Matrix
from setpoint.objectives.candidates import Candidate, describe_setting
from setpoint.objectives.objective import NEAR_FAILURE, Appraisal, Objective
from setpoint.recommendation.search import explore
from setpoint.search.front import spread_out

# At most this many alternatives are shown.
_ALTERNATIVES = 3
# Alternatives differ by at least this share of the range of some factor.
_DISTINCT = 0.3
# An alternative has at least this share of the recommendation's desirability, or of its chance of meeting the limits.
_NEARLY_AS_GOOD = 0.75
# A trial outside the tested region must promise this many times the recommendation's desirability.
_WORTH_A_TRIAL = 1.03
# Where the limits decide instead, the trial must add this much to the chance of meeting them.
_LIKELIER = 0.05
# Trials that promise this share of the most count as equal, and the best ranked of them is offered.
_AS_PROMISING = 0.995


def best_and_alternatives(objective: Objective, ranked: Appraisal) -> list[Candidate]:
    """Return the first setting, and a few nearly as good that differ from it and from each other."""
    space = objective.model.space
    best_merit = ranked.merit[0]
    # A positive merit is a desirability, and a negative one the logarithm of a chance.
    least_merit = best_merit * _NEARLY_AS_GOOD if best_merit > 0 else best_merit + np.log(_NEARLY_AS_GOOD)
    nearly_as_good = ranked.settings[(ranked.distance == ranked.distance[0]) & (ranked.merit >= least_merit)]
    rows = spread_out(space.in_ranges(nearly_as_good), space.categorical, 1 + _ALTERNATIVES, _DISTINCT)
    return [describe_setting(objective, setting) for setting in nearly_as_good[rows]]


def trial_beyond(objective: Objective, ranked: Appraisal) -> Candidate | None:
    """Return the setting beyond the tested region that promises most, if it promises enough.

    A trial is made to learn, so it is judged by its predicted means, with no allowance for doubt.
    """
    if ranked.merit[0] > 0 and objective.goals:  # the limits are assured, so the goals decide
        promise = np.where(ranked.merit > 0, objective.of_means(ranked.means), 0)
        enough = promise[0] * _WORTH_A_TRIAL
    else:
        promise = ranked.merit
        enough = np.log(np.exp(promise[0]) + _LIKELIER)
    is_farther = (ranked.distance > ranked.distance[0]) & (ranked.distance < NEAR_FAILURE)
    is_worthwhile = is_farther & (promise > enough)
    if not is_worthwhile.any():
        return None
    # A promise may be negative, and then a share of it is larger than itself. Hence the `min` below.
    most = promise[is_worthwhile].max()
    is_leading = is_worthwhile & (promise >= min(most, most * _AS_PROMISING))
    return describe_setting(objective, ranked.settings[is_leading.argmax()].copy())


def best_guess(unproven: Objective, starts: Matrix, rng: np.random.Generator, jobs: int) -> Candidate | None:
    """Return the setting that would be best if the trends of the untrusted models were real.

    It is None if no factor can be set, or if the models predict the same everywhere.
    """
    if not unproven.model.space.where("set"):
        return None
    appraisal = explore(unproven, starts, rng, jobs).appraisal
    if not len(appraisal.merit) or not np.ptp(appraisal.losses, axis=0).any():
        return None
    return describe_setting(unproven, appraisal.settings[appraisal.ranking()[0]].copy())


def todays_setting(objective: Objective) -> Candidate | None:
    """Return the setting in use today, if the study states it for every factor that can move."""
    space = objective.model.space
    if space.without_current or all(axis.current is None for axis in space.axes):
        return None
    values = [axis.ends[0] if axis.current is None else axis.current for axis in space.axes]
    return describe_setting(objective, np.array(values))
