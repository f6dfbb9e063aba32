"""What the report shows after the answer.

Each part starts a random stream of its own from the study's seed, so that it is the same as when asked for alone.
"""

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._support.jobs.bars import progress
from setpoint.confirmation.checking import expected_means
from setpoint.data.source import StudySource
from setpoint.fitting.fit import Fit
from setpoint.fitting.model import Model
from setpoint.fitting.quick import fit_quickly
from setpoint.objectives.candidates import Candidate, Estimate
from setpoint.recommendation.tables import CONFIRMATION_RUNS
from setpoint.reporting.effects import importances
from setpoint.suggestion.result import Suggestion, suggest_from_models

# The report suggests as many runs as `suggest` does by default.
_NEXT_RUNS = 4


def next_runs(source: StudySource, fit: Fit, seed: int) -> Suggestion | None:
    """Return the runs to make next, unless there is nothing to move or to improve."""
    model = fit.model
    has_aim = any(response.goal or response.has_limits for response in model.responses.values())
    if not has_aim or model.space.grid_size <= 1:
        return None
    quick_fit = fit_quickly(fit.data, seed, 1, model)
    return suggest_from_models(source, quick_fit, _NEXT_RUNS, np.random.default_rng(seed), validated=fit)


def typical_effects(fit: Fit, seed: int) -> dict[str, Vector]:
    """Return the importance of each factor, for each response that can be predicted.

    An importance is the standard deviation that the factor causes. Its plot calls that the typical effect.
    """
    trusted = [name for name in fit.model.responses if fit.model.trusted(name)]
    if not trusted:
        return {}
    with progress("Weighing the factors"):
        by_response = importances(fit, np.random.default_rng(seed))
    return {name: by_response[name] for name in trusted}


def confirmation_ranges(model: Model, recommendation: Candidate | None) -> dict[str, Estimate]:
    """Return where the mean of a few runs at the recommendation should fall, for each response that is trusted."""
    if recommendation is None:
        return {}
    ranges = expected_means(model, recommendation.coded, CONFIRMATION_RUNS)
    return {name: estimate for name, estimate in ranges.items() if model.trusted(name)}
