from .estimator import TunedRegressor as TunedRegressor
from .space import Range as Range
from .space import SearchSpace as SearchSpace
from .tuners import TUNERS as TUNERS
