"""Models of a response. `AutoRegressor`, the default, and the other regressors are scikit-learn estimators."""

from typing import TYPE_CHECKING

from setpoint.extras import lazily
from setpoint.models import exports
from setpoint.models.blend import Blend
from setpoint.models.catalogue import MODELS, SEVERAL_OUTPUTS, Kind
from setpoint.models.forecast import Forecast, Shape
from setpoint.models.multitask import ACTIVATIONS, Architecture, Lesson, SharedNetwork, train_networks
from setpoint.models.paths import Paths, even_normals
from setpoint.models.possible import possible_range
from setpoint.models.quadratic import Surface, fit_surfaces
from setpoint.models.runs import Runs
from setpoint.models.screening import fit_blends
from setpoint.models.states import KernelSum, Network, State

if TYPE_CHECKING:
    from setpoint.models.auto import AutoRegressor
    from setpoint.models.multitask_estimator import MultiTaskRegressor
    from setpoint.models.whale_network import WhaleNetworkRegressor

__all__ = [
    "ACTIVATIONS",
    "MODELS",
    "SEVERAL_OUTPUTS",
    "Architecture",
    "AutoRegressor",
    "Blend",
    "Forecast",
    "KernelSum",
    "Kind",
    "Lesson",
    "MultiTaskRegressor",
    "Network",
    "Paths",
    "Runs",
    "Shape",
    "SharedNetwork",
    "State",
    "Surface",
    "WhaleNetworkRegressor",
    "even_normals",
    "exports",
    "fit_blends",
    "fit_surfaces",
    "possible_range",
    "train_networks",
]

__getattr__ = lazily(
    __name__,
    auto=["AutoRegressor"],
    multitask_estimator=["MultiTaskRegressor"],
    whale_network=["WhaleNetworkRegressor"],
)
