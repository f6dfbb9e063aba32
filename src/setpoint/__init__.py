"""From a spreadsheet of trials to the machine setting to run next."""

from typing import Any

import lazy_loader

# The exported names are listed in __init__.pyi. Each is imported on first use, so `--help` does not wait for pandas.
_find, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        return version("setpoint")
    return _find(name)
