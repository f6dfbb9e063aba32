"""`signals`: from sensor recordings to a table of features, with a row for each cut."""

import lazy_loader

# The exported names are listed in __init__.pyi. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
