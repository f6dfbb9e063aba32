from .box import Box as Box
from .optimising import OPTIMISERS as OPTIMISERS
from .optimising import Objective as Objective
from .optimising import Search as Search
from .optimising import optimise as optimise
from .population import Population as Population
