"""What each factor does to each response, according to the models."""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint._numerics.validation.calibration import LEVEL
from setpoint.fitting.fit import Fit
from setpoint.spec.space import Space

_BACKGROUND = 200
_CURVE_POINTS = 41
_CONTOUR_POINTS = 31


@dataclass(frozen=True)
class Sweep:
    """Predictions as one or two factors move and the others stay. Arrays have an axis for each factor, last first."""

    factors: tuple[int, ...]
    values: tuple[Vector, ...]
    mean: dict[str, Matrix]
    low: dict[str, Matrix]
    high: dict[str, Matrix]
    settings: Matrix  # a row for each point
    outside: Mask  # the tested region
    allowed: Mask  # by the constraints and the mixture


def importances(fit: Fit, rng: np.random.Generator) -> dict[str, Vector]:
    """For each response, how far its prediction moves (RMS) when one factor takes another run's value, over √2.

    That is the standard deviation due to the factor, its interactions included.
    """
    space, x = fit.model.space, fit.data.x
    base, donors = (x[np.resize(rng.permutation(len(x)), _BACKGROUND)] for _ in range(2))
    donors = rng.permutation(donors)
    batches = [base, *(moved(space, base, [j], donors[:, [j]]) for j in range(len(space.axes)))]
    found = {}
    for name, forecast in fit.model.forecasts(np.vstack(batches), averaged=[]).items():
        means = forecast.mean.reshape(len(batches), -1)
        found[name] = np.sqrt(np.mean(np.nan_to_num(means[1:] - means[0]) ** 2, axis=1) / 2)
    return found


def sweep(fit: Fit, through: Vector, factors: tuple[int, ...], *, topped_up: bool = False) -> Sweep:
    """Over the declared and the tested range. With `topped_up`, a mixture's last part alone makes up its total."""
    model, space = fit.model, fit.model.space
    values = tuple(_range(fit, j, through[j], _CURVE_POINTS if len(factors) == 1 else _CONTOUR_POINTS) for j in factors)
    mesh = np.meshgrid(*values)
    moves = np.column_stack([column.ravel() for column in mesh])
    settings = moved(space, np.tile(through, (len(moves), 1)), list(factors), moves)
    settings = space.with_values(through, list(factors), moves) if topped_up else settings
    columns = model.columns(settings, LEVEL, [j for j in space.where("noise") if j not in factors])
    shaped = {name: column.reshape(mesh[0].shape) for name, column in columns.items()}
    mean, low, high = ({r: shaped[f"{r}_{part}"] for r in model.responses} for part in ("predicted", "low", "high"))
    allowed = ((space.shortfall(settings) < 1e-9) & (settings[:, space.parts] >= 0).all(axis=1)).reshape(mesh[0].shape)
    return Sweep(factors, values, mean, low, high, settings, shaped["extrapolates"], allowed)


def _range(fit: Fit, j: int, through: float, points: int) -> Vector:
    axis, tested = fit.model.space.axes[j], fit.data.x[:, j]
    tested = tested[~np.isnan(tested)]
    if axis.labels:
        return np.union1d(tested, axis.levels)
    ends = [tested.min(), tested.max(), *(() if axis.role == "noise" else (*axis.ends, through))]
    return np.unique(axis.between(np.nanmin(ends), np.nanmax(ends), points))


def moved(space: Space, settings: Matrix, factors: list[int], values: Matrix) -> Matrix:
    """The settings with these factors at these values. In a mixture the other parts keep their proportions."""
    settings = settings.copy()
    settings[:, factors] = values
    rest = [j for j in space.parts if j not in factors and space.axes[j].role == "set"]
    if space.mixture and rest and set(factors) & set(space.parts):
        left = space.mixture.total - settings[:, [j for j in space.parts if j not in rest]].sum(axis=1, keepdims=True)
        shares = settings[:, rest] + 1e-12
        settings[:, rest] = left.clip(0) * shares / shares.sum(axis=1, keepdims=True)
    return settings
