"""Optimisers on plain arrays. Every objective is minimised."""

from setpoint.search.box import Box
from setpoint.search.boxes import Boxes
from setpoint.search.climbing import climb
from setpoint.search.front import nondominated, spread_out, thinned
from setpoint.search.optimising import OPTIMISERS, SEVERAL_GOALS, Objective, Search, optimise, recurrence

__all__ = [
    "OPTIMISERS",
    "SEVERAL_GOALS",
    "Box",
    "Boxes",
    "Objective",
    "Search",
    "climb",
    "nondominated",
    "optimise",
    "recurrence",
    "spread_out",
    "thinned",
]
