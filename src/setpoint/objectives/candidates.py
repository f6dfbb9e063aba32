"""One setting, with all that the models say about it."""

from dataclasses import dataclass, field

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._numerics.validation.calibration import LEVEL
from setpoint.fitting.protocols import Forecast
from setpoint.objectives.objective import Objective


@dataclass(frozen=True)
class Estimate:
    """A prediction.

    Attributes:
        mean: The expected value.
        low: The lower end of the range that holds one new run 95% of the time.
        high: The upper end of that range.
    """

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, forecast: Forecast) -> "Estimate":
        """Return the estimate at the first setting of a forecast."""
        low, high = forecast.interval(LEVEL)
        return cls(float(forecast.mean[0]), float(low[0]), float(high[0]))


@dataclass(frozen=True)
class Candidate:
    """One setting, with all that the models say about it.

    Attributes:
        settings: The value of each set and given factor.
        predictions: What to expect of each response.
        extrapolates: Whether it lies outside the tested region.
        desirability: How well it serves the goals, from 0 at their worst to 1 at their best. None without goals.
        limit_chance: The chance that one part meets every limit that can be predicted, or None if there is none.
        limit_chances: The chance of meeting each response's limits.
        coded: The setting as the models take it.
    """

    settings: dict[str, float | int | str | None]
    predictions: dict[str, Estimate]
    extrapolates: bool
    desirability: float | None
    limit_chance: float | None
    limit_chances: dict[str, float]
    coded: Vector = field(repr=False, compare=False)


def describe_setting(objective: Objective, setting: Vector) -> Candidate:
    """Return a coded setting with its predictions, its desirability and its chances."""
    model = objective.model
    batch = setting[None]

    def chance_of_meeting(limits: list[str]) -> float:
        return float(np.exp(objective.stated_log_chance(batch, limits)[0]))

    return Candidate(
        settings=model.space.show(setting, "set", "given"),
        predictions={name: Estimate.of(forecast) for name, forecast in model.forecasts(batch).items()},
        extrapolates=bool(model.extrapolates(batch)[0]),
        desirability=float(objective(batch).desirability[0]) if objective.goals else None,
        limit_chance=chance_of_meeting(objective.limits) if objective.limits else None,
        limit_chances={name: chance_of_meeting([name]) for name in objective.limits},
        coded=setting,
    )
