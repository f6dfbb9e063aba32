"""Gradient boosting on plain arrays, for tables large enough to show steps and local effects."""

from setpoint.trees.boosting import boost
from setpoint.trees.forest import Forest

__all__ = ["Forest", "boost"]
