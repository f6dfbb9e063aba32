from .space import Range as Range
from .estimator import TunedRegressor as TunedRegressor
from .tuners import TUNERS as TUNERS
from .space import SearchSpace as SearchSpace
