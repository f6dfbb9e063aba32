from .declared import Factor as Factor
from .declared import Mixture as Mixture
from .declared import Response as Response
from .methods import Pipeline as Pipeline
from .methods import Range as Range
