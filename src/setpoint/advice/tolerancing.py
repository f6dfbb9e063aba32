"""All that `window` finds: the ranges, the share of bad parts at some settings, and slices to draw."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from setpoint.advice.appraisal import judge_of
from setpoint.advice.cautions import unassured_limits
from setpoint.advice.drift import Drift
from setpoint.advice.effects import Sweep, sweep
from setpoint.advice.in_spec import InSpec
from setpoint.advice.risk import Risk, risk_at
from setpoint.advice.window import Ranges, find_window
from setpoint.arrays import Matrix, Vector
from setpoint.design import feasible_sample
from setpoint.fitting import Fit
from setpoint.jobs import progress

CENTRE, LIKELIEST, CHOSEN = "window's centre", "likeliest setting", "your setting"

_SAMPLE = 2048
_SLICED, _DRIFTS_DRAWN = 3, 32


@dataclass(frozen=True)
class Toleranced:
    fit: Fit
    probability: float
    ranges: Ranges | None
    risks: dict[str, Risk]  # by the name of a setting; the first is the window's centre, or else the likeliest
    cautions: tuple[str, ...]


def tolerance(fit: Fit, probability: float, settings: dict[str, Vector], rng: np.random.Generator) -> Toleranced:
    """`settings` are further ones to assess. The window holds the one named `CHOSEN`, if that is in spec."""
    judge, cautions = judge_of(fit), tuple(unassured_limits(fit))
    if not judge.limits:
        return Toleranced(fit, probability, None, {}, cautions)
    with progress("Finding the window"):
        sample = feasible_sample(fit.model.space, fit.data.x, rng, even=True)[:_SAMPLE]
        ranges, likeliest = find_window(fit, judge, sample, probability, settings.get(CHOSEN), rng)
        settings = ({CENTRE: ranges.centre} if ranges else {LIKELIEST: likeliest}) | settings
        return Toleranced(fit, probability, ranges, {name: risk_at(judge, s) for name, s in settings.items()}, cautions)


def slices(found: Toleranced) -> list[tuple[Sweep, Matrix]]:
    """Through the first setting, for pairs of the narrowest factors: predictions, and chance in spec."""
    if not found.risks:
        return []
    fit, space, through = found.fit, found.fit.model.space, next(iter(found.risks.values())).candidate.coded
    dials = space.sliding
    if ranges := found.ranges:
        widths = space.to_scale(ranges.high) - space.to_scale(ranges.low)
        runs = space.to_scale(fit.data.x)
        dials.sort(key=lambda j: widths[j] / (np.nanmax(runs[:, j]) - np.nanmin(runs[:, j]) or 1))
    spec, drift, drawn = InSpec(judge_of(fit), found.probability), Drift.of(space, _DRIFTS_DRAWN), []
    for factors in combinations(sorted(dials[:_SLICED]), min(len(dials), 2)) if dials else ():
        swept = sweep(fit, through, factors, topped_up=True)
        chance = np.exp(spec.log_chance(swept.settings, drift))
        drawn.append((swept, chance.reshape(swept.allowed.shape)))
    return drawn
