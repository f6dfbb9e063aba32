"""What the user declares, the defaults for what they leave out, and which settings can be dialled in."""

import lazy_loader

# The exported names are listed in __init__.pyi. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
