"""What the user asks of a design, and what each kind of design answers with."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix
from setpoint.errors import DesignError
from setpoint.objectives.feasible import feasible_sample
from setpoint.spec.space import Space

MOST_RUNS = 5000
MOST_SEARCHED = 500  # distinct runs of a design that is found by search


@dataclass(frozen=True)
class Request:
    """None leaves the choice to the design. `runs` counts every new run, centre points and replicates included."""

    kind: str | None = None
    runs: int | None = None
    centre_points: int | None = None
    replicates: int | None = None
    blocks: int = 1
    terms: str | None = None
    levels: int | None = None
    resolution: int | None = None
    alpha: str | float | None = None
    criterion: str | None = None

    def __post_init__(self) -> None:
        for name, least in {
            "runs": 1,
            "centre_points": 0,
            "replicates": 1,
            "blocks": 1,
            "levels": 2,
            "resolution": 3,
        }.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and least <= int(value) <= MOST_RUNS):
                raise DesignError(f"--{name.replace('_', '-')} is {value}, but must lie from {least} to {MOST_RUNS:,}.")


@dataclass(frozen=True)
class Context:
    space: Space
    request: Request
    existing: Matrix  # runs already made or planned, to add to
    rng: np.random.Generator

    @cached_property
    def dials(self) -> list[int]:
        """The factors that can move."""
        return [j for j, axis in enumerate(self.space.axes) if axis.size > 1]

    @cached_property
    def curved(self) -> list[int]:
        """Those with a middle value."""
        return [j for j in self.dials if self.space.axes[j].size > 2 and not self.space.axes[j].labels]

    @cached_property
    def switches(self) -> list[int]:
        """The others: categories, and numbers of two levels."""
        return [j for j in self.dials if j not in self.curved]

    @cached_property
    def sample(self) -> Matrix:
        """Feasible settings, spread evenly."""
        return feasible_sample(self.space, self.existing[:0], self.rng, even=True)

    @property
    def budget(self) -> int | None:
        """The runs left for one replicate of the design proper."""
        request = self.request
        return (
            None if request.runs is None else (request.runs - (request.centre_points or 0)) // (request.replicates or 1)
        )

    def needing(self, distinct: int) -> int:
        """The `runs` that would leave this budget."""
        return distinct * (self.request.replicates or 1) + (self.request.centre_points or 0)


@dataclass(frozen=True)
class Core:
    """One replicate of a design, without its centre points."""

    settings: Matrix
    terms: str  # the model that it is built for
    description: str
    centre_points: int = 0  # by default
    needs_centre: bool = False
    blocking: Callable[[int], Indices | None] | None = None  # its own way into so many blocks, if it has one
