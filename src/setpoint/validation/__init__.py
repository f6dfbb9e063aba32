"""Folds, scores and calibration on plain arrays."""

from setpoint.validation.calibration import (
    LEVEL,
    check_level,
    covered,
    covered_for_repeats,
    scatter,
    widening,
    widening_for_repeats,
)
from setpoint.validation.differences import SIGNIFICANCE, Standing, chances, standings
from setpoint.validation.folds import Fold, Plan, apart_from, few_folds, identify, plan_folds, single_split
from setpoint.validation.inner import Scorer, cold_copy
from setpoint.validation.metrics import description, metrics
from setpoint.validation.scores import drift, filled_means_by, means_by, noise_q2, q2

__all__ = [
    "LEVEL",
    "SIGNIFICANCE",
    "Fold",
    "Plan",
    "Scorer",
    "Standing",
    "apart_from",
    "chances",
    "check_level",
    "cold_copy",
    "covered",
    "covered_for_repeats",
    "description",
    "drift",
    "few_folds",
    "filled_means_by",
    "identify",
    "means_by",
    "metrics",
    "noise_q2",
    "plan_folds",
    "q2",
    "scatter",
    "single_split",
    "standings",
    "widening",
    "widening_for_repeats",
]
