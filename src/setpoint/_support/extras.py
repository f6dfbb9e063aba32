"""Libraries that only some methods need, and the command that installs each."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from setpoint.errors import MissingExtraError

EXTRAS = {
    "catboost": "methods",
    "lightgbm": "methods",
    "shap": "methods",
    "xgboost": "methods",
    "jax": "neural",
    "optax": "neural",
    "nptdms": "tdms",
    "h5py": "hdf5",
    "pyarrow": "parquet",
    "skfem": "cooling",
    "meshio": "cooling",
    "distributed": "cluster",
    "nicegui": "web",
}
"""For each optional library, by the name that it is imported as, the extra of setpoint that brings it."""


def is_installed(library: str | None) -> bool:
    """Return whether the library can be imported, without importing it. None stands for needing no library."""
    return library is None or find_spec(library) is not None


def install_command(library: str) -> str:
    """Return the pip command that adds the extra which brings this library."""
    return f'pip install "setpoint[{EXTRAS[library]}]"'


def check_installed(library: str | None) -> None:
    """Raise `MissingExtraError`, which names the install command, if the library is missing."""
    if library and not is_installed(library):
        raise MissingExtraError(f"{library} is not installed. Add it with: {install_command(library)}")


def import_optional(library: str) -> Any:
    """Import an optional library and return it, or raise `MissingExtraError`."""
    check_installed(library)
    return import_module(library)
