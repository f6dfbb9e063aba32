"""What every kind of design is given, and what it gives back.

A kind of design is a function from a `DesignProblem` to a `BaseDesign`. `planning.KINDS` lists them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix
from setpoint.design.request import DesignRequest
from setpoint.objectives.feasible import feasible_sample
from setpoint.spec.space import Space


@dataclass(frozen=True)
class DesignProblem:
    """The factors to plan for, and what is asked of the plan.

    Attributes:
        space: The factors, with their steps and constraints. A factor is known by its column in it.
        request: The user's options.
        existing: The settings of the runs to add to, whether made or only planned. It may have no rows.
        rng: The source of every random choice.
    """

    space: Space
    request: DesignRequest
    existing: Matrix
    rng: np.random.Generator

    @cached_property
    def movable(self) -> list[int]:
        """The columns of the factors that have more than one value."""
        return [column for column, axis in enumerate(self.space.axes) if axis.size > 1]

    @cached_property
    def with_middle(self) -> list[int]:
        """The columns of the numeric factors that have a middle value, so that a design can show their curvature."""
        axes = self.space.axes
        return [column for column in self.movable if axes[column].size > 2 and not axes[column].labels]

    @cached_property
    def without_middle(self) -> list[int]:
        """The columns of the other movable factors: categories, and numbers of two levels."""
        return [column for column in self.movable if column not in self.with_middle]

    @cached_property
    def many_level_categories(self) -> list[str]:
        """The names of the categories with over two levels, which no design of highs and lows can hold."""
        return [self.space.names[column] for column in self.without_middle if self.space.axes[column].size > 2]

    @cached_property
    def sample(self) -> Matrix:
        """Feasible settings, spread evenly. They are drawn from `rng` on first use."""
        no_settings = self.existing[:0]
        return feasible_sample(self.space, no_settings, self.rng, even=True)

    @property
    def budget(self) -> int | None:
        """The runs that the request leaves for the base design, or None if it states no number of runs."""
        request = self.request
        if request.runs is None:
            return None
        return (request.runs - (request.centre_points or 0)) // (request.replicates or 1)

    def runs_for(self, budget: int) -> int:
        """Return the `runs` to ask for, so that this many are left for the base design."""
        return budget * (self.request.replicates or 1) + (self.request.centre_points or 0)


@dataclass(frozen=True)
class BaseDesign:
    """One replicate of a design, without its centre points.

    Attributes:
        settings: A row for each run, and a column for each factor.
        terms: The model that it is built for. It is empty if the design is built for no model in particular.
        description: Its name, as the user reads it.
        usual_centre_points: How often to run each centre, unless the user says.
        needs_centre: Whether the model cannot be estimated without a centre point.
        blocking: The design's own blocking scheme, if it has one. Given the number of blocks, it returns each run's
            block, or None if the scheme cannot make that many.
    """

    settings: Matrix
    terms: str
    description: str
    usual_centre_points: int = 0
    needs_centre: bool = False
    blocking: Callable[[int], Indices | None] | None = None
