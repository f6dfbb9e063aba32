"""What the profiler remembers, so that a page which is opened later goes on from the same place."""

from dataclasses import dataclass, field

from setpoint._numerics.arrays import Vector
from setpoint.web.profiler.plots import Scales
from setpoint.web.profiler.profile import Profiler


@dataclass(eq=False)
class ProfilerState:
    """The state of one model's profiler and Pareto plot. It is empty until a page first shows them.

    Attributes:
        profiler: What computes the curves.
        setting: The latest setting that was shown.
        shown: The factors that have a control and plots, by their positions among the axes.
        scales: The vertical range of each response's plots.
        across: The goal on the Pareto plot's horizontal axis.
        up: The goal on its vertical axis.
        picked_position: The point that was last clicked, by its position in the Pareto set.
        picked_setting: The setting of that point.
    """

    profiler: Profiler | None = None
    setting: Vector | None = None
    shown: list[int] = field(default_factory=list)
    scales: Scales = field(default_factory=dict)
    across: str = ""
    up: str = ""
    picked_position: int | None = None
    picked_setting: Vector | None = None
