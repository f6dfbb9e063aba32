"""Goals as Derringer desirability ramps, and limits as probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Floats, Mask, Matrix, Vector
from setpoint.fitting.fit import Fit
from setpoint.fitting.quick import blend_of
from setpoint.models.forecast import Forecast
from setpoint.spec.declared import Response

ASSURED = 0.8  # the probability with which a recommendation meets the limits

_SHARES = (np.arange(32) + 0.5) / 32
_CAUTION = 0.25, 0.45
"""A goal without a ceiling is judged at the value that this share of parts would miss, so that doubt has a cost.

The first share is for a rough response, whose model is easily led astray, and the second for one that is a polynomial.
"""

_ROUNDING = 1e-12
_COMPUTED_MARGIN = 0.1  # of the range, in place of an RMSE
_IMPOSSIBLE = -1e6  # log-probability of a computed response past its limit


@dataclass(frozen=True)
class Goal:
    """Desirability rises from 0 at `worst` to 1 at `best`.

    Beyond `best` it falls again for a target, stays at 1 if the user stated `best`, and otherwise goes on rising.
    """

    response: str
    worst: float
    best: float
    two_sided: bool
    weight: float
    has_ceiling: bool = True
    caution: float = 0.5

    def loss(self, values: Floats) -> Floats:
        """Smaller is better, in the response's own unit."""
        if self.two_sided:
            return np.abs(values - self.best)
        return values if self.best < self.worst else -values

    def progress(self, values: Floats) -> Floats:
        """Desirability before it is cut off at 0 and 1."""
        if self.two_sided:
            return 1 - np.abs(values - self.best) / abs(self.best - self.worst)
        return (values - self.worst) / (self.best - self.worst)

    def desirability(self, values: Floats) -> Floats:
        """Return this goal's factor in the overall desirability, which is the product over all goals."""
        return self.progress(values).clip(0, 1 if self.has_ceiling else None) ** self.weight

    def outcomes(self, forecast: Forecast) -> Matrix:
        """Return the values by which each setting is judged: a row for each of some equally likely outcomes."""
        if self.has_ceiling:
            return forecast.quantiles(_SHARES)
        return forecast.quantiles(np.array([self.caution if self.best > self.worst else 1 - self.caution]))


def goals_of(fit: Fit, names: list[str]) -> list[Goal]:
    """Ramps span the observed range widened by one RMSE, unless the study says otherwise. Weights add up to 1."""
    responses, observed = fit.model.responses, measured(fit)
    total = sum(responses[name].weight for name in names)
    goals = []
    for name in names:
        values = observed[name][~np.isnan(observed[name])]
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
        margin = held_out_error(fit, name) or _COMPUTED_MARGIN * (high - low or abs(high) or 1)
        response = responses[name]
        worst, best = _ramp(response, low - margin, high + margin)
        is_target = response.goal == "target"
        has_ceiling = is_target or response.best is not None
        goals.append(Goal(name, worst, best, is_target, response.weight / total, has_ceiling, _caution(fit, name)))
    return goals


def _caution(fit: Fit, name: str) -> float:
    blend = blend_of(fit.model.fitted[name].predictor) if name in fit.model.fitted else None
    return float(np.interp(blend.surface_share if blend else 1, [0, 1], _CAUTION))


def measured(fit: Fit) -> dict[str, Vector]:
    """Every response in every run, outliers emptied and computed responses worked out."""
    values = {name: y.copy() for name, y in fit.data.y.items()}
    for name in fit.model.fitted:
        values[name][fit.outliers(name)] = np.nan
    return values | fit.model.computed(fit.data.x)


def held_out_error(fit: Fit, name: str) -> float:
    """Return the RMSE of the runs that are no outliers, or 0 for a response that was not validated."""
    if (held := fit.held_out.get(name)) is None:
        return 0.0
    errors = (fit.data.y[name][held.rows] - held.predicted)[~np.isin(held.rows, fit.outliers(name))]
    return float(np.sqrt(np.mean(errors**2)))


def _ramp(response: Response, low: float, high: float) -> tuple[float, float]:
    worst, best = response.worst, response.best
    if (target := response.target) is not None:
        return (max(low, high, key=lambda end: abs(end - target)) if worst is None else worst), target
    start, end = (low, high) if response.goal == "maximize" else (high, low)
    if worst is None:
        worst = start if best is None or (best - start) * (end - start) > 0 else best - (end - start)
    if best is None:
        best = end if (end - worst) * (end - start) > 0 else worst + (end - start)
    return worst, best


def expected_desirability(goals: list[Goal], outcomes: Mapping[str, Matrix]) -> Vector:
    """Return E ∏ dᵢ^wᵢ from each goal's `outcomes`. For independent errors it is ∏ E dᵢ^wᵢ."""
    return np.prod([goal.desirability(outcomes[goal.response]).mean(axis=0) for goal in goals], axis=0)


def overshoot(response: Response, values: Vector) -> Vector:
    """How far each value is past a limit, as a share of their size: zero within the limits."""
    total = np.zeros(len(values))
    for limit, sign in ((response.at_least, -1), (response.at_most, 1)):
        if limit is not None:
            past = sign * (values - limit) / (np.abs(values) + abs(limit)).clip(1e-300)
            total += np.where(past <= _ROUNDING, 0, past + _ROUNDING * np.abs(values - limit))
    return total


def within(response: Response, values: Vector) -> Mask:
    return overshoot(response, values) == 0


def log_chance(response: Response, forecast: Forecast) -> Vector:
    """The log-probability that one run meets the response's limits. A computed one without a value does not."""
    with np.errstate(invalid="ignore"):
        chance = forecast.log_chance(response.at_least, response.at_most)
    past = np.nan_to_num(overshoot(response, forecast.mean), nan=1.0)
    if forecast.bounds is not None:
        chance[within(response, forecast.bounds[0]) & within(response, forecast.bounds[1])] = 0
    return np.where(forecast.variance > 0, chance, np.where(past == 0, 0, _IMPOSSIBLE * (1 + past)))
