"""Optimisers on plain arrays. Every objective is minimised."""

from setpoint.search.climbing import climb
from setpoint.search.evolution import Objective, evolve
from setpoint.search.front import nondominated, spread_out

__all__ = ["Objective", "climb", "evolve", "nondominated", "spread_out"]
