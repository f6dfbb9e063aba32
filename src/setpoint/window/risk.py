"""The share of bad parts to expect at a setting, and where the variation behind it comes from."""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint.objectives.candidates import Candidate, describe
from setpoint.objectives.goals import within
from setpoint.objectives.objective import Objective

SOURCES = ("model", "noise", "conditions", "drift")


@dataclass(frozen=True)
class Risk:
    candidate: Candidate
    bad_share: float  # of runs that miss any limit that can be predicted
    bad_shares: dict[str, float]
    sources: dict[str, dict[str, float]]  # for each response, its variance's shares
    worst: str  # the response that misses most
    dominant: str | None  # the source of most of its variance; "setting" if even its mean is out of spec


def risk_at(judge: Objective, setting: Vector) -> Risk:
    model, limits, drift = judge.model, judge.limits, judge.stated_drift
    felt, candidate, sources = model.forecasts(drift(setting[None]), only=limits), describe(judge, setting), {}
    for name, scatter in model.scatters(setting[None], only=limits).items():
        variances = np.array([*(part[0] for part in scatter), np.nan_to_num(np.var(felt[name].mean))])
        sources[name] = dict(zip(SOURCES, (variances / variances.sum().clip(1e-300)).tolist(), strict=True))

    def bad(names: list[str]) -> float:
        return float(0 - np.expm1(judge.stated_log_chance(setting[None], names)[0].clip(max=0)))

    shares = {name: bad([name]) for name in limits}
    worst = max(limits, key=shares.__getitem__)
    dominant = max(SOURCES, key=sources[worst].__getitem__) if any(sources[worst].values()) else None
    off = not within(model.responses[worst], np.array([candidate.predictions[worst].mean]))[0]
    return Risk(candidate, bad(limits), shares, sources, worst, "setting" if off else dominant)
