"""Goals as Derringer's desirability ramps, and limits as probabilities.

Each goal turns a response's value into a desirability dᵢ, which rises along a straight ramp from 0 at its worst value
to 1 at its best. The overall desirability is ∏ dᵢ^wᵢ, with weights that add up to 1.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Floats, Mask, Matrix, Vector
from setpoint.fitting.fit import Fit
from setpoint.fitting.protocols import Forecast
from setpoint.fitting.quick import blend_of
from setpoint.spec.declared import Response

# Limits count as assured at a setting where a part has at least this chance of meeting them.
ASSURED = 0.8

# The desirability of a goal with a ceiling is averaged over these quantiles of the forecast.
_EVEN_QUANTILES = (np.arange(32) + 0.5) / 32

# A goal without a ceiling is judged at the value that a share of parts would miss, so that doubt has a cost.
# The share runs from the first of these for a rough response, whose model is easily led astray, to the second for a
# response that a polynomial describes.
_CAUTION_IF_ROUGH = 0.25
_CAUTION_IF_SMOOTH = 0.45

# A value that is past a limit by less than this, relative to the size of both, counts as at the limit.
_ROUNDING = 1e-12
# A computed response has no RMSE, so its ramp is widened at each end by this share of its range instead.
_COMPUTED_MARGIN = 0.1
# The log-chance of a computed response that is just past its limit. It is finite, so that settings can be ranked.
_IMPOSSIBLE = -1e6
# This stands in for a log-chance that is NaN.
UNDEFINED_LOG_CHANCE = -1e9


@dataclass(frozen=True)
class Goal:
    """One response's ramp, along which desirability rises from 0 at `worst` to 1 at `best`.

    Attributes:
        response: The response's name.
        worst: The value at which desirability is 0.
        best: The value at which it is 1.
        two_sided: Whether `best` is a target, beyond which desirability falls again.
        weight: The goal's exponent in the overall desirability.
        has_ceiling: Whether desirability stops at 1, as for a target or where the user stated `best`.
        caution: Without a ceiling, the share of parts that would miss the value by which a setting is judged.
    """

    response: str
    worst: float
    best: float
    two_sided: bool
    weight: float
    has_ceiling: bool = True
    caution: float = 0.5

    def loss(self, values: Floats) -> Floats:
        """Return the values as losses, of which smaller is better, in the response's own unit."""
        if self.two_sided:
            return np.abs(values - self.best)
        return values if self.best < self.worst else -values

    def progress(self, values: Floats) -> Floats:
        """Return the desirability before it is cut off at 0 and 1."""
        if self.two_sided:
            return 1 - np.abs(values - self.best) / abs(self.best - self.worst)
        return (values - self.worst) / (self.best - self.worst)

    def desirability(self, values: Floats) -> Floats:
        """Return this goal's factor in the overall desirability, which is the product over all goals."""
        return self.progress(values).clip(0, 1 if self.has_ceiling else None) ** self.weight

    def outcomes(self, forecast: Forecast) -> Matrix:
        """Return the values by which each setting is judged, as (equally likely outcomes, settings).

        With a ceiling they are even quantiles of the forecast. Without one, there is only the quantile of `caution`.
        """
        if self.has_ceiling:
            return forecast.quantiles(_EVEN_QUANTILES)
        cautious_share = self.caution if self.best > self.worst else 1 - self.caution
        return forecast.quantiles(np.array([cautious_share]))


def goals_of(fit: Fit, names: list[str]) -> list[Goal]:
    """Return the goals of these responses, with weights that add up to 1.

    A ramp spans the observed range, widened by one RMSE at each end, unless the study states its ends.
    """
    observed = measured_values(fit)
    total_weight = sum(fit.model.responses[name].weight for name in names)
    goals = []
    for name in names:
        response = fit.model.responses[name]
        values = observed[name][~np.isnan(observed[name])]
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
        size = high - low or abs(high) or 1  # the first of these that is not zero
        margin = held_out_error(fit, name) or _COMPUTED_MARGIN * size
        worst, best = _ramp(response, low - margin, high + margin)
        is_target = response.goal == "target"
        goal = Goal(
            name,
            worst,
            best,
            two_sided=is_target,
            weight=response.weight / total_weight,
            has_ceiling=is_target or response.best is not None,
            caution=_caution(fit, name),
        )
        goals.append(goal)
    return goals


def _caution(fit: Fit, name: str) -> float:
    """Return the response's `Goal.caution`. A model other than the default one counts as smooth."""
    blend = blend_of(fit.model.fitted[name].predictor) if name in fit.model.fitted else None
    smoothness = blend.surface_share if blend else 1
    return float(np.interp(smoothness, [0, 1], [_CAUTION_IF_ROUGH, _CAUTION_IF_SMOOTH]))


def measured_values(fit: Fit) -> dict[str, Vector]:
    """Return every response in every run, with outliers emptied and computed responses worked out."""
    values = {name: y.copy() for name, y in fit.data.y.items()}
    for name in fit.model.fitted:
        values[name][fit.outliers(name)] = np.nan
    return values | fit.model.computed(fit.data.x)


def held_out_error(fit: Fit, name: str) -> float:
    """Return the RMSE of the runs that are no outliers, or 0 for a response that was not validated."""
    held_out = fit.held_out.get(name)
    if held_out is None:
        return 0.0
    errors = fit.data.y[name][held_out.rows] - held_out.predicted
    is_ordinary = ~np.isin(held_out.rows, fit.outliers(name))
    return float(np.sqrt(np.mean(errors[is_ordinary] ** 2)))


def _ramp(response: Response, low: float, high: float) -> tuple[float, float]:
    """Return the worst and the best value. What the study does not state comes from the range `low` to `high`."""
    worst = response.worst
    best = response.best
    target = response.target
    if target is not None:
        if worst is None:
            worst = max(low, high, key=lambda end: abs(end - target))
        return worst, target

    poor_end, good_end = (low, high) if response.goal == "maximize" else (high, low)
    climb = good_end - poor_end
    # If a stated end lies beyond the far end of the range, the ramp keeps the range's length and moves there.
    if worst is None:
        worst = poor_end
        if best is not None and (best - poor_end) * climb <= 0:
            worst = best - climb
    if best is None:
        best = good_end
        if (good_end - worst) * climb <= 0:
            best = worst + climb
    return worst, best


def expected_desirability(goals: list[Goal], outcomes: Mapping[str, Matrix]) -> Vector:
    """Return E ∏ dᵢ^wᵢ from each goal's `outcomes`. For independent errors it is ∏ E dᵢ^wᵢ."""
    return np.prod([goal.desirability(outcomes[goal.response]).mean(axis=0) for goal in goals], axis=0)


def goal_shortfall(response: Response, values: Vector | float) -> Vector:
    """Return a measure that grows as the values serve the response's goal worse. Without a goal it is zero."""
    if response.target is not None:
        return np.abs(np.subtract(values, response.target))
    sign = {"maximize": -1, "minimize": 1}.get(response.goal or "", 0)
    return np.multiply(sign, values)


def overshoot(response: Response, values: Vector) -> Vector:
    """Return how far each value is past a limit, relative to |value| + |limit|. It is zero within the limits."""
    total = np.zeros(len(values))
    for limit, sign in ((response.at_least, -1), (response.at_most, 1)):
        if limit is not None:
            past = sign * (values - limit) / (np.abs(values) + abs(limit)).clip(1e-300)
            # The relative distance levels off at 1. A trace of the absolute one keeps it growing, for searches.
            total += np.where(past <= _ROUNDING, 0, past + _ROUNDING * np.abs(values - limit))
    return total


def meets_limits(response: Response, values: Vector) -> Mask:
    """Return which values meet the response's limits."""
    return overshoot(response, values) == 0


def log_chance(response: Response, forecast: Forecast) -> Vector:
    """Return the logarithm of the chance that one run meets the response's limits.

    A computed response is exact, so it meets them or does not; one without a value does not. Its log-chance keeps
    falling with the distance past the limit, so that a search can find its way back.
    """
    with np.errstate(invalid="ignore"):
        if_uncertain = forecast.log_chance(response.at_least, response.at_most)
    if forecast.bounds is not None:
        lowest, highest = forecast.bounds
        cannot_fail = meets_limits(response, lowest) & meets_limits(response, highest)
        if_uncertain[cannot_fail] = 0
    past = np.nan_to_num(overshoot(response, forecast.mean), nan=1.0)
    if_exact = np.where(past == 0, 0, _IMPOSSIBLE * (1 + past))
    return np.where(forecast.variance > 0, if_uncertain, if_exact)
