"""The Pareto set as it is shown: without points that the runs cannot tell apart, and with the recommendation marked."""

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.validation.calibration import LEVEL
from setpoint.fitting.fit import Fit
from setpoint.objectives.goals import held_out_error
from setpoint.objectives.objective import Appraisal, Objective
from setpoint.search.front import nondominated, thinned

_OF_ERROR = 0.1
"""A gain of less than this share of a response's typical error is not worth another row."""

_OF_RAMP = 0.002
"""Nor is this share of the range of a response that has no error."""


def pareto_set(fit: Fit, judge: Objective, found: Appraisal, chosen: Vector) -> tuple[Matrix, int]:
    """Return the settings of the set in order of the first goal, and the row nearest to the chosen setting."""
    front = found.take(nondominated(found.losses))
    ramps = np.array([abs(goal.best - goal.worst) for goal in judge.goals])
    errors = np.array([held_out_error(fit, goal.response) for goal in judge.goals])
    gaps = np.linalg.norm((front.losses - judge(chosen[None]).losses) / ramps, axis=1)
    nearest = np.lexsort((~(front.settings == chosen).all(axis=1), gaps))[0]

    # Of points that are alike, the first is kept: the nearest, then the best for each goal, then by merit.
    order = pd.unique(np.concatenate([[nearest], front.losses.argmin(axis=0), front.ranking()]))
    kept = order[thinned(front.losses[order], np.maximum(_OF_ERROR * errors, _OF_RAMP * ramps))]
    kept = kept[np.lexsort([*front.settings[kept].T[::-1], *front.losses[kept].T[::-1]])]
    return front.settings[kept], int(np.flatnonzero(kept == nearest)[0])


def settings_table(judge: Objective, settings: Matrix) -> pd.DataFrame:
    """Return the settings with their predictions, as `pareto.csv` has them."""
    space = judge.model.space
    factors = {space.names[j]: space.axes[j].column(settings[:, j]) for j in space.where("set", "given")}
    table = pd.DataFrame(factors | judge.model.columns(settings, LEVEL))
    if judge.limits:
        table["limit_chance"] = np.exp(judge.stated_log_chance(settings))
    if judge.failures or judge.surprises.found:
        table["near_failure"] = judge.near_failure(settings)
    return table


def pareto_table(judge: Objective, settings: Matrix, nearest: int, chosen: Vector) -> pd.DataFrame:
    marks = np.full(len(settings), "no", dtype=object)
    marks[nearest] = "yes" if (settings[nearest] == chosen).all() else "nearest"
    return settings_table(judge, settings).assign(recommended=marks)
