"""Trying the network's settings: one at a time around the paper's choice, or every combination of some."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from setpoint._numerics.validation.folds import FoldPlan
from setpoint._support.jobs.bars import progress
from setpoint._support.names import names_in
from setpoint.errors import SpecError
from setpoint.monitor.cuts import Cuts
from setpoint.monitor.estimators.network_settings import PAPER_GRID, setting_name, setting_value
from setpoint.monitor.validation import estimate_test_cuts, fit_folds

_VARIED_BY_DEFAULT = ("denoising_activation", "contractive_activation")

# A trial is repeated with at most this many seeds.
_MOST_REPEATS = 100

# A grid has at most this many combinations.
_MOST_COMBINATIONS = 2000


class TrialErrors(NamedTuple):
    """One response's held-out errors in a trial: the means over the seeds, and the scatter of the MAE among them."""

    mae: float
    rmse: float
    mae_sd: float


class Trial(NamedTuple):
    """One combination of the network's settings that was tried.

    Attributes:
        changed: The settings that were changed for it: one, or in a grid all that are varied.
        settings: All its settings, with the wavelet.
        errors: Its errors, by response.
    """

    changed: tuple[str, ...]
    settings: dict[str, Any]
    errors: dict[str, TrialErrors]


def values_to_try(vary: Mapping[str, Sequence[object]] | Sequence[str]) -> dict[str, list[Any]]:
    """Return the values of each setting to vary. One that is named without values gets those that the paper tried."""
    stated = vary if isinstance(vary, Mapping) else dict.fromkeys(names_in(vary), ())
    if not stated:
        stated = dict.fromkeys(_VARIED_BY_DEFAULT, ())
    values: dict[str, list[Any]] = {}
    for spelling, given in stated.items():
        name = setting_name(spelling)
        distinct = dict.fromkeys(setting_value(name, value) for value in given)
        values[name] = list(distinct or PAPER_GRID[name])
    return values


def planned_changes(values: Mapping[str, list[Any]], *, grid: bool, repeats: int) -> list[dict[str, Any]]:
    """Return what each trial changes. Refuse a search that is too large."""
    combinations = math.prod(len(tried) for tried in values.values())
    if not 1 <= repeats <= _MOST_REPEATS or (grid and combinations > _MOST_COMBINATIONS):
        raise SpecError(
            f"A search has 1 to {_MOST_REPEATS} repeats, and at most {_MOST_COMBINATIONS:,} combinations. Vary less."
        )
    if grid:
        return [dict(zip(values, combination, strict=True)) for combination in itertools.product(*values.values())]
    changes = []
    for name, tried in values.items():
        changes += [{name: value} for value in tried]
    return changes


def run_trials(
    cuts_for: Callable[[str], Cuts],
    plan: FoldPlan,
    base: dict[str, Any],
    changes: list[dict[str, Any]],
    *,
    repeats: int,
    seed: int,
) -> list[Trial]:
    """Score the network with each change to the base settings. `cuts_for` gives the cuts for a wavelet."""
    # The base settings come up once for each setting that is varied alone, and are scored only the first time.
    scored: dict[tuple[Any, ...], dict[str, TrialErrors]] = {}
    trials = []
    with progress("Searching", len(changes)) as advance:
        for change in changes:
            settings = base | change
            key = tuple(settings.values())
            if key not in scored:
                scored[key] = _score(cuts_for(settings["wavelet"]), plan, settings, repeats, seed)
            trials.append(Trial(tuple(change), settings, scored[key]))
            advance()
    return trials


def _score(cuts: Cuts, plan: FoldPlan, settings: Mapping[str, Any], repeats: int, seed: int) -> dict[str, TrialErrors]:
    # Each fold in the list gets its own seed, so listing the folds again repeats them with other seeds.
    fitted = fit_folds(cuts, "network", plan.folds * repeats, settings, seed, jobs=1)
    fold_count = len(plan.folds)
    estimates = [
        estimate_test_cuts(cuts, "network", plan.folds, fitted[start : start + fold_count])
        for start in range(0, len(fitted), fold_count)
    ]
    errors = np.array(estimates) - cuts.y  # (repeats, cuts, responses)
    mae_by_seed = np.nanmean(np.abs(errors), axis=1)
    rmse_by_seed = np.sqrt(np.nanmean(errors**2, axis=1))
    mae = mae_by_seed.mean(axis=0)
    rmse = rmse_by_seed.mean(axis=0)
    mae_sd = mae_by_seed.std(axis=0, ddof=1 if repeats > 1 else 0)
    return {
        name: TrialErrors(float(mae[column]), float(rmse[column]), float(mae_sd[column]))
        for column, name in enumerate(cuts.responses)
    }
