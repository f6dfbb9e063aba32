"""All that `window` finds: the ranges, the share of bad parts at some settings, and slices to draw."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._support.jobs.bars import progress
from setpoint.fitting.fit import Fit
from setpoint.objectives.cautions import surprise_cautions, unassured_limits
from setpoint.objectives.drift import Drift
from setpoint.objectives.feasible import feasible_sample
from setpoint.objectives.objective import objective_of
from setpoint.reporting.effects import Sweep, sweep
from setpoint.window.check_runs import best_within, check_runs
from setpoint.window.ranges import Ranges, find_window
from setpoint.window.risk import Risk, risk_at

CENTRE, LIKELIEST, CHOSEN = "window's centre", "likeliest setting", "your setting"
RECOMMENDED, BEST_WITHIN = "recommendation", "best in the window"

_SAMPLE = 2048
_SLICED, _DRIFTS_DRAWN = 3, 32


@dataclass(frozen=True)
class Toleranced:
    fit: Fit
    probability: float
    ranges: Ranges | None
    risks: dict[str, Risk]  # by the name of a setting; the first is the window's centre, or else the likeliest
    unassured: tuple[str, ...]  # a sentence for each limit that cannot be predicted
    surprises: tuple[str, ...]  # and for each run that the window keeps away from
    checks: Matrix  # runs that would check its corners

    @property
    def cautions(self) -> tuple[str, ...]:
        return self.unassured + self.surprises

    def holds(self, place: str) -> bool:
        """Return whether the window contains the setting of this name."""
        dials = self.fit.model.space.where("set")
        return self.ranges is not None and self.ranges.holds(self.risks[place].candidate.coded, dials)


def tolerance(fit: Fit, probability: float, settings: dict[str, Vector], rng: np.random.Generator) -> Toleranced:
    """Find the window, and assess these further `settings`.

    The window holds the one named `CHOSEN` if that is in spec, or else the one named `RECOMMENDED` if that is.
    """
    judge = objective_of(fit)
    found = Toleranced(fit, probability, None, {}, tuple(unassured_limits(fit)), (), fit.data.x[:0])
    if not judge.limits:
        return found
    with progress("Finding the window"):
        sample = feasible_sample(fit.model.space, fit.data.x, rng, even=True)[:_SAMPLE]
        wanted = [settings[name] for name in (CHOSEN, RECOMMENDED) if name in settings]
        ranges, likeliest = find_window(fit, judge, sample, probability, wanted, rng)
        settings = ({CENTRE: ranges.centre} if ranges else {LIKELIEST: likeliest}) | settings
        if ranges:
            found = replace(found, checks=check_runs(judge, fit.data.x, ranges, rng))
            is_left_out = RECOMMENDED in settings and not ranges.holds(
                settings[RECOMMENDED], fit.model.space.where("set")
            )
            if is_left_out and judge.goals:
                settings[BEST_WITHIN] = best_within(judge, ranges, rng)
        risks = {name: risk_at(judge, setting) for name, setting in settings.items()}
        out_of_spec = [surprise for surprise in judge.surprises.found if surprise.is_out_of_spec]
        return replace(found, ranges=ranges, risks=risks, surprises=tuple(surprise_cautions(fit, out_of_spec)))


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
    judge, drift, drawn = objective_of(fit), Drift.of(space, _DRIFTS_DRAWN), []
    for factors in combinations(sorted(dials[:_SLICED]), min(len(dials), 2)) if dials else ():
        swept = sweep(fit, through, factors, topped_up=True)
        chance = np.exp(judge.log_chance(swept.settings, drift))
        drawn.append((swept, chance.reshape(swept.allowed.shape)))
    return drawn
