"""What the user declares, the defaults for what they leave out, and which settings can be dialled in.

A study file (`file`), flags (`overrides`) or keywords become a `declared.Spec` through `building`. With the tested
values, `defaults` completes each factor to an `axis.Axis`, and the axes with their rules make a `space.Space`.
"""

import lazy_loader

# The exported names are listed in __init__.pyi. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
