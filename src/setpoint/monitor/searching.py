"""Trying the network's settings: one at a time around the paper's choice, or every combination of some."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from setpoint._support.jobs.bars import progress
from setpoint._support.names import one_of
from setpoint.errors import SpecError
from setpoint.monitor.cuts import Cuts
from setpoint.monitor.network import GRID, value_of
from setpoint.monitor.validating import fit_folds, plan_tools, pooled

_FOLDS, _MOST_TRIALS = 5, 2000


@dataclass(frozen=True)
class Searched:
    cuts: Cuts
    method: str
    varied: list[str]
    grid: bool
    repeats: int
    trials: pd.DataFrame  # the settings, `varied`, and for each response R: `R_mae`, `R_rmse` and `R_mae_sd` over seeds


def search_network(
    cuts_with: Callable[[str | None], Cuts],
    vary: Mapping[str, Sequence[object]],
    settings: Mapping[str, Any],
    *,
    grid: bool,
    repeats: int,
    seed: int,
) -> Searched:
    """`cuts_with` gives the cuts for a wavelet, or as they are. An empty list of values stands for the paper's."""
    names = {name: one_of(name, GRID, "setting of the network") for name in vary}
    values = {
        names[n]: list(dict.fromkeys(value_of(n, v)[1] for v in some)) or list(GRID[names[n]])
        for n, some in vary.items()
    }
    if not 1 <= repeats <= 100 or (grid and math.prod(map(len, values.values())) > _MOST_TRIALS):
        raise SpecError(f"A search has 1 to 100 repeats, and at most {_MOST_TRIALS:,} combinations. Vary less.")
    if grid:
        changes = [dict(zip(values, some, strict=True)) for some in itertools.product(*values.values())]
    else:
        changes = [{name: value} for name, some in values.items() for value in some]
    cuts, cuts_with = cuts_with(None), cache(cuts_with)
    base = {**settings, "wavelet": cuts.recipe.wavelet if cuts.recipe else None}
    plan = plan_tools(cuts, np.random.default_rng(seed), _FOLDS)

    @cache
    def scores(stated: tuple[tuple[str, Any], ...]) -> dict[str, float]:
        tried = dict(stated)
        own, size = cuts if tried["wavelet"] == base["wavelet"] else cuts_with(tried["wavelet"]), len(plan.folds)
        fitted = fit_folds(own, "network", plan.folds * repeats, tried, seed, 1)
        errors = np.array(
            [pooled(own, "network", plan.folds, fitted[k * size :][:size]) - own.y for k in range(repeats)]
        )
        mae, rmse = np.nanmean(np.abs(errors), axis=1), np.sqrt(np.nanmean(errors**2, axis=1))
        parts = {
            "mae": mae.mean(axis=0),
            "rmse": rmse.mean(axis=0),
            "mae_sd": mae.std(axis=0, ddof=min(repeats - 1, 1)),
        }
        return {
            f"{name}_{part}": float(found[k]) for k, name in enumerate(cuts.responses) for part, found in parts.items()
        }

    rows = []
    with progress("Searching", len(changes)) as advance:
        for change in changes:
            tried = base | change
            rows.append(
                {"varied": "" if grid else next(iter(change))}
                | {name: tried[name] for name in values}
                | scores(tuple(tried.items()))
            )
            advance()
    return Searched(cuts, plan.method, list(values), grid, repeats, pd.DataFrame(rows))
