"""The share of bad parts to expect at a setting, and where the variation behind it comes from."""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint.objectives.candidates import Candidate, describe_setting
from setpoint.objectives.goals import meets_limits
from setpoint.objectives.objective import Objective

# A place is a named setting whose risk a window states. These words are also keys of `window.json`.
CENTRE = "window's centre"
LIKELIEST = "likeliest setting"  # This takes the place of the centre if there is no window.
OWN_SETTING = "your setting"
RECOMMENDED = "recommendation"
TODAY = "today's setting"
BEST_WITHIN = "best in the window"  # This is added if the recommendation lies outside the window.

# The variance of one part comes from the model's uncertainty, the noise between runs, the conditions (noise factors and
# blocks), and the drift of the factors.
_SOURCES = ("model", "noise", "conditions", "drift")


@dataclass(frozen=True)
class Risk:
    """How often parts made at one setting will be bad, and why.

    Attributes:
        candidate: The setting and its predictions.
        bad_share: The share of parts that miss any limit that can be predicted.
        bad_shares: The share that miss the limits of each response.
        sources: For each response, the shares of its variance due to `model`, `noise`, `conditions` and `drift`.
        worst: The response that misses most often.
        dominant: The source of most of that response's variance, or `setting` if even its mean is out of spec. It is
            None if the response does not vary.
    """

    candidate: Candidate
    bad_share: float
    bad_shares: dict[str, float]
    sources: dict[str, dict[str, float]]
    worst: str
    dominant: str | None


def risk_at(objective: Objective, setting: Vector) -> Risk:
    """Assess a setting against the limits that can be predicted."""
    candidate = describe_setting(objective, setting)
    bad_shares = {name: _bad_share(objective, setting, [name]) for name in objective.limits}
    sources = _variance_shares(objective, setting)
    worst = max(bad_shares, key=lambda name: bad_shares[name])

    dominant = None
    worst_mean = np.array([candidate.predictions[worst].mean])
    if not meets_limits(objective.model.responses[worst], worst_mean)[0]:
        dominant = "setting"
    elif any(sources[worst].values()):
        dominant = max(_SOURCES, key=lambda source: sources[worst][source])
    return Risk(candidate, _bad_share(objective, setting, objective.limits), bad_shares, sources, worst, dominant)


def _bad_share(objective: Objective, setting: Vector, limits: list[str]) -> float:
    log_chance = objective.stated_log_chance(setting[None], limits)[0].clip(max=0)
    return float(0 - np.expm1(log_chance))  # a plain minus would give −0.0


def _variance_shares(objective: Objective, setting: Vector) -> dict[str, dict[str, float]]:
    model = objective.model
    drifted = model.forecasts(objective.stated_drift(setting[None]), only=objective.limits)
    shares = {}
    for name, scatter in model.variance_sources(setting[None], only=objective.limits).items():
        drift_variance = np.nan_to_num(np.var(drifted[name].mean))
        variances = np.array([scatter.model[0], scatter.noise[0], scatter.conditions[0], drift_variance])
        shares[name] = dict(zip(_SOURCES, (variances / variances.sum().clip(1e-300)).tolist(), strict=True))
    return shares
