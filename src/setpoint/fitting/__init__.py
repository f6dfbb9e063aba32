"""From a spec and a table to validated models, each with its verdict."""

from setpoint.fitting.dataset import Dataset, prepare
from setpoint.fitting.fit import Fit, HeldOut, fit_study, regions
from setpoint.fitting.model import Model, load_model
from setpoint.fitting.planning import Start, design_start
from setpoint.fitting.queries import read_settings
from setpoint.fitting.starter import starter_spec
from setpoint.fitting.verdicts import Assessment

__all__ = [
    "Assessment",
    "Dataset",
    "Fit",
    "HeldOut",
    "Model",
    "Start",
    "design_start",
    "fit_study",
    "load_model",
    "prepare",
    "read_settings",
    "regions",
    "starter_spec",
]
