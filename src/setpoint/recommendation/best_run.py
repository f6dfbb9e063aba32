"""The best setting measured so far."""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.validation.scores import filled_means_by
from setpoint.fitting.fit import Fit
from setpoint.objectives.candidates import Candidate, describe
from setpoint.objectives.goals import Goal, within
from setpoint.objectives.measurements import standing_values
from setpoint.objectives.objective import Objective


@dataclass(frozen=True)
class BestRun:
    rows: tuple[int, ...]  # as the file numbers them; several for a repeated setting
    measured: dict[str, float]  # the mean of those rows
    meets_limits: bool
    allowed: bool  # by today's bounds and constraints
    all_allowed: bool  # as every run is
    set_aside: tuple[str, ...]  # the goals whose models take its result for an outlier
    candidate: Candidate
    again: Candidate  # the same dials, with the given factors as they are now


def best_run(fit: Fit, judge: Objective, goals: list[Goal]) -> BestRun:
    """Repeats are averaged. Being allowed comes first, then having every goal measured, limits, and desirability."""
    data = fit.data
    results = {name: standing_values(fit, name) for name in data.y} | fit.model.computed(data.x)
    means = {name: filled_means_by(data.settings, values) for name, values in results.items()}
    size = data.settings.max() + 1
    gaps, broken, progress, desirability = np.zeros(size), np.zeros(size), np.zeros(size), np.ones(size)
    for goal in goals:
        made = goal.progress(means[goal.response])
        gaps += np.isnan(made)
        progress += goal.weight * np.nan_to_num(made)
        desirability *= np.where(np.isnan(made), 1, goal.desirability(means[goal.response]))
    for name, response in data.responses.items():
        broken += ~within(response, means[name])
    forbidden = filled_means_by(data.settings, 1.0 - data.space.within_rules(data.x)) > 0
    best = np.lexsort((-progress, -desirability, broken, gaps, forbidden))[0]
    rows = np.flatnonzero(data.settings == best)
    (again,) = data.space.as_given(data.x[rows[:1]])
    return BestRun(
        rows=tuple(data.table.row_numbers(rows)),
        measured={name: float(means[name][best]) for name in data.responses if not np.isnan(means[name][best])},
        meets_limits=not broken[best],
        allowed=not forbidden[best],
        all_allowed=not forbidden.any(),
        set_aside=tuple(
            name
            for name in (goal.response for goal in goals if goal.response in data.y)
            if not np.isnan(results[name][np.intersect1d(rows, fit.outliers(name))]).all()
        ),
        candidate=describe(judge, data.x[rows[0]]),
        again=describe(judge, again),
    )
