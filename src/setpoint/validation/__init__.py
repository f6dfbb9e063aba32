"""Folds, scores and calibration on plain arrays."""

from setpoint.validation.calibration import LEVEL, covered, widening
from setpoint.validation.folds import Fold, Plan, identify, plan_folds
from setpoint.validation.scores import drift, filled_means_by, means_by, noise_q2, q2

__all__ = [
    "LEVEL",
    "Fold",
    "Plan",
    "covered",
    "drift",
    "filled_means_by",
    "identify",
    "means_by",
    "noise_q2",
    "plan_folds",
    "q2",
    "widening",
]
