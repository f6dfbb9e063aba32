from .information import mic as mic
from .rankings import RANKINGS as RANKINGS
from .transformers import Expansion as Expansion
from .transformers import MaterialFusion as MaterialFusion
from .transformers import Selector as Selector
