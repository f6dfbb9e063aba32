"""One setting, with all that the models say about it."""

from dataclasses import dataclass, field

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._numerics.validation.calibration import LEVEL
from setpoint.objectives.objective import Objective


@dataclass(frozen=True)
class Estimate:
    """The expected value, and the range that holds one new run 95% of the time."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Candidate:
    settings: dict[str, float | int | str | None]  # of the set and given factors
    predictions: dict[str, Estimate]
    extrapolates: bool
    desirability: float | None
    limit_chance: float | None  # of meeting every limit that can be predicted
    limit_chances: dict[str, float]
    coded: Vector = field(repr=False, compare=False)


def describe(judge: Objective, setting: Vector) -> Candidate:
    model, batch = judge.model, setting[None]
    forecasts = model.forecasts(batch)
    chances = {name: float(np.exp(judge.stated_log_chance(batch, [name])[0])) for name in judge.limits}
    appraisal = judge(batch) if judge.goals else None
    return Candidate(
        settings=model.space.show(setting, "set", "given"),
        predictions={
            name: Estimate(*(float(v[0]) for v in (f.mean, *f.interval(LEVEL)))) for name, f in forecasts.items()
        },
        extrapolates=bool(model.extrapolates(batch)[0]),
        desirability=float(appraisal.desirability[0]) if appraisal else None,
        limit_chance=float(np.exp(judge.stated_log_chance(batch)[0])) if chances else None,
        limit_chances=chances,
        coded=setting,
    )
