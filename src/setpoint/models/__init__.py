"""Models of one response. `AutoRegressor` is the default model as a scikit-learn estimator."""

from typing import TYPE_CHECKING, Any

from setpoint.models.blend import Blend
from setpoint.models.forecast import Forecast
from setpoint.models.quadratic import Surface
from setpoint.models.runs import Runs
from setpoint.models.screening import fit_blends

if TYPE_CHECKING:
    from setpoint.models.auto import AutoRegressor

Predictor = Blend | Surface

__all__ = ["AutoRegressor", "Blend", "Forecast", "Predictor", "Runs", "Surface", "fit_blends"]


def __getattr__(name: str) -> Any:
    """scikit-learn takes longer to import than a whole study takes to run, so only its users wait for it."""
    if name != "AutoRegressor":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from setpoint.models.auto import AutoRegressor

    return AutoRegressor
