"""What each factor does to each response, according to the models."""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint._numerics.validation.calibration import LEVEL
from setpoint.fitting.fit import Fit
from setpoint.spec.space import Space

# A factor's importance is averaged over this many runs, drawn from the table.
_BACKGROUND = 200
# The number of points along a curve, and along each side of a contour map.
_CURVE_POINTS = 41
_CONTOUR_POINTS = 31
# A setting that misses the constraints by less than this meets them.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Sweep:
    """Predictions as one or two factors move and the others stay.

    With two factors, predictions and masks are shaped (second factor, first factor), as a contour map takes them.

    Attributes:
        factors: The columns of the factors that move.
        values: The values that each of them takes.
        mean: Each response's predictions.
        low: The lower ends of their intervals.
        high: The upper ends.
        settings: A row for each point.
        outside: Which points lie outside the tested region.
        allowed: Which points meet the constraints and the mixture's total.
    """

    factors: tuple[int, ...]
    values: tuple[Vector, ...]
    mean: dict[str, Matrix]
    low: dict[str, Matrix]
    high: dict[str, Matrix]
    settings: Matrix
    outside: Mask
    allowed: Mask


def importances(fit: Fit, rng: np.random.Generator) -> dict[str, Vector]:
    """Return, for each response, the standard deviation that is due to each factor, its interactions included.

    That is how far the prediction moves (RMS) when the factor takes another run's value, over √2.
    """
    space = fit.model.space

    def some_runs() -> Matrix:
        return fit.data.x[np.resize(rng.permutation(len(fit.data.x)), _BACKGROUND)]

    base = some_runs()
    donors = rng.permutation(some_runs())
    with_one_swapped = [with_factors_at(space, base, [j], donors[:, [j]]) for j in range(len(space.axes))]
    batches = [base, *with_one_swapped]
    deviations = {}
    for name, forecast in fit.model.forecasts(np.vstack(batches), averaged=[]).items():
        means = forecast.mean.reshape(len(batches), -1)
        changes = np.nan_to_num(means[1:] - means[0])
        deviations[name] = np.sqrt(np.mean(changes**2, axis=1) / 2)
    return deviations


def sweep(fit: Fit, through: Vector, factors: tuple[int, ...], *, topped_up: bool = False) -> Sweep:
    """Move one or two factors over their declared and tested ranges, and predict every response.

    Args:
        fit: The models and their runs.
        through: The setting at which the other factors stay.
        factors: The columns of the factors to move.
        topped_up: Whether a mixture's last part alone makes up its total. Otherwise the parts keep their proportions.
    """
    model = fit.model
    space = model.space
    points = _CURVE_POINTS if len(factors) == 1 else _CONTOUR_POINTS
    values = tuple(_swept_values(fit, j, through[j], points) for j in factors)
    mesh = np.meshgrid(*values)
    shape = mesh[0].shape
    moves = np.column_stack([column.ravel() for column in mesh])
    if topped_up:
        settings = space.with_values(through, list(factors), moves)
    else:
        settings = with_factors_at(space, np.tile(through, (len(moves), 1)), list(factors), moves)

    averaged = [j for j in space.where("noise") if j not in factors]
    mean = {}
    low = {}
    high = {}
    for name, forecast in model.forecasts(settings, averaged).items():
        mean[name] = forecast.mean.reshape(shape)
        low[name], high[name] = (end.reshape(shape) for end in forecast.interval(LEVEL))
    outside = model.extrapolates(settings)
    allowed = (space.total_shortfall(settings) < _ROUNDING) & (settings[:, space.parts] >= 0).all(axis=1)
    return Sweep(factors, values, mean, low, high, settings, outside.reshape(shape), allowed.reshape(shape))


def _swept_values(fit: Fit, j: int, through: float, points: int) -> Vector:
    """Return the values over which factor `j` moves.

    A category takes all its labels. A number spans its tested range and, unless it is a noise factor, also its declared
    range and the value `through`.
    """
    axis = fit.model.space.axes[j]
    tested = fit.data.x[:, j]
    tested = tested[~np.isnan(tested)]
    if axis.labels:
        return np.union1d(tested, axis.levels)
    ends = [tested.min(), tested.max()]
    if axis.role != "noise":
        ends += [*axis.ends, through]
    return np.unique(axis.between(np.nanmin(ends), np.nanmax(ends), points))


def with_factors_at(space: Space, settings: Matrix, factors: list[int], values: Matrix) -> Matrix:
    """Return the settings with these factors at these values. In a mixture the other parts keep their proportions."""
    settings = settings.copy()
    settings[:, factors] = values
    free_parts = [j for j in space.parts if j not in factors and space.axes[j].role == "set"]
    moves_a_part = bool(set(factors) & set(space.parts))
    if space.mixture and free_parts and moves_a_part:
        fixed_parts = [j for j in space.parts if j not in free_parts]
        remainder = space.mixture.total - settings[:, fixed_parts].sum(axis=1, keepdims=True)
        shares = settings[:, free_parts] + 1e-12  # parts that are all zero share equally
        settings[:, free_parts] = remainder.clip(0) * shares / shares.sum(axis=1, keepdims=True)
    return settings
