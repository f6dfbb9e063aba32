from .box import Box as Box
from .optimising import OPTIMISERS as OPTIMISERS
from .optimising import optimise as optimise
