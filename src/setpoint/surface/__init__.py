"""Analysis of variance and of response surfaces, on plain arrays."""

from setpoint.surface.analysis import Analysis, analyse
from setpoint.surface.anova import Row
from setpoint.surface.canonical import Quadric
from setpoint.surface.diagnostics import normal_scores

__all__ = ["Analysis", "Quadric", "Row", "analyse", "normal_scores"]
