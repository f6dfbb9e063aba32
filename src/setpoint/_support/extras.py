"""Imports that wait until they are needed, and libraries that only some methods need."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from setpoint.errors import MissingExtraError

EXTRAS = {"catboost": "methods", "lightgbm": "methods", "shap": "methods", "xgboost": "methods"}
EXTRAS |= {"jax": "neural", "optax": "neural", "nptdms": "tdms", "h5py": "hdf5", "pyarrow": "parquet"}
EXTRAS |= {"skfem": "cooling", "meshio": "cooling", "distributed": "cluster", "nicegui": "web"}


def installed(library: str | None) -> bool:
    return library is None or find_spec(library) is not None


def install_command(library: str) -> str:
    return f'pip install "setpoint[{EXTRAS[library]}]"'


def check_installed(library: str | None) -> None:
    if library and not installed(library):
        raise MissingExtraError(f"{library} is not installed. Add it with: {install_command(library)}")


def need(library: str) -> Any:
    check_installed(library)
    return import_module(library)
