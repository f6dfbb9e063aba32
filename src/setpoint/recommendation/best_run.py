"""The best setting measured so far."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Vector
from setpoint._numerics.validation.scores import filled_means_by
from setpoint.fitting.fit import Fit
from setpoint.objectives.candidates import Candidate, describe_setting
from setpoint.objectives.goals import Goal, meets_limits
from setpoint.objectives.measurements import standing_values
from setpoint.objectives.objective import Objective


@dataclass(frozen=True)
class BestRun:
    """The setting of the table whose measured results serve the goals best.

    Attributes:
        rows: Its rows, as the file numbers them. A repeated setting has several.
        index: The same rows by their labels in your DataFrame's index, for `frame.loc[best_run.index]`. For a file,
            they are the row numbers again.
        measured: The mean of those rows, for each response that they have.
        meets_limits: Whether those means meet every limit.
        allowed: Whether today's bounds and constraints allow the setting.
        all_allowed: Whether those bounds and constraints allow every run of the table.
        set_aside: The goals whose models take its result for an outlier.
        candidate: The setting, and what the models predict for it.
        again: The setting as it would be run again today, with the given factors at their present values.
    """

    rows: tuple[int, ...]
    index: list[Any]
    measured: dict[str, float]
    meets_limits: bool
    allowed: bool
    all_allowed: bool
    set_aside: tuple[str, ...]
    candidate: Candidate
    again: Candidate


def find_best_run(fit: Fit, objective: Objective, goals: list[Goal]) -> BestRun:
    """Return the setting whose results, averaged over its repeats, are best by these goals."""
    data = fit.data
    results = {name: standing_values(fit, name) for name in data.y} | fit.model.computed(data.x)
    means = {name: filled_means_by(data.setting_ids, values) for name, values in results.items()}
    is_forbidden = filled_means_by(data.setting_ids, 1.0 - data.space.within_rules(data.x)) > 0
    limits_missed = np.zeros(len(is_forbidden))
    for name, response in data.responses.items():
        limits_missed += ~meets_limits(response, means[name])

    best = _best_setting_id(goals, means, limits_missed, is_forbidden)
    rows = np.flatnonzero(data.setting_ids == best)
    (again,) = data.space.as_given(data.x[rows[:1]])
    measured_goals = [goal.response for goal in goals if goal.response in data.y]
    return BestRun(
        rows=tuple(data.table.row_numbers(rows)),
        index=data.table.index_labels(rows),
        measured={name: float(means[name][best]) for name in data.responses if not np.isnan(means[name][best])},
        meets_limits=not limits_missed[best],
        allowed=not is_forbidden[best],
        all_allowed=not is_forbidden.any(),
        set_aside=tuple(name for name in measured_goals if _has_standing_outlier(fit, name, rows, results[name])),
        candidate=describe_setting(objective, data.x[rows[0]]),
        again=describe_setting(objective, again),
    )


def _best_setting_id(goals: list[Goal], means: dict[str, Vector], limits_missed: Vector, is_forbidden: Mask) -> int:
    """Return the id of the best setting. Each array has a value for each distinct setting.

    The criteria are, in order: being allowed, having every goal measured, missing the fewest limits, desirability, and
    the progress along the ramps, which still differs where desirability is cut off.
    """
    goals_unmeasured = np.zeros(len(is_forbidden))
    desirability = np.ones(len(is_forbidden))
    total_progress = np.zeros(len(is_forbidden))
    for goal in goals:
        progress = goal.progress(means[goal.response])
        goals_unmeasured += np.isnan(progress)
        desirability *= np.where(np.isnan(progress), 1, goal.desirability(means[goal.response]))
        total_progress += goal.weight * np.nan_to_num(progress)
    return int(np.lexsort((-total_progress, -desirability, limits_missed, goals_unmeasured, is_forbidden))[0])


def _has_standing_outlier(fit: Fit, name: str, rows: Indices, results: Vector) -> bool:
    """Return whether the response's model set aside one of these rows, although its result still counts."""
    outliers = np.intersect1d(rows, fit.outliers(name))
    return not np.isnan(results[outliers]).all()
