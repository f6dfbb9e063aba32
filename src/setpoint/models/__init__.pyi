from . import exports as exports
from .auto import AutoRegressor as AutoRegressor
from .catalogue import MODELS as MODELS
from .catalogue import Kind as Kind
from .multitask_estimator import MultiTaskRegressor as MultiTaskRegressor
from .whale_network import WhaleNetworkRegressor as WhaleNetworkRegressor
