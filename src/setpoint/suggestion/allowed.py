"""The settings that a new run may have."""

from collections.abc import Mapping

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint._numerics.validation.folds import identify
from setpoint.data.computed import compile_responses, computed_values
from setpoint.errors import SpecError
from setpoint.objectives.failures import Failures
from setpoint.objectives.feasible import enumerable, feasible_sample
from setpoint.objectives.goals import within
from setpoint.spec.declared import Response
from setpoint.spec.space import Space

_LISTED = 8192  # settings of a grid that is listed whole


class Allowed:
    """Feasible, not yet in the table or the batch, away from failures, and within computed limits."""

    def __init__(
        self,
        space: Space,
        responses: Mapping[str, Response],
        finished: Matrix,
        pending: Matrix,
        failed: Matrix,
        rng: np.random.Generator,
        surprises: Failures | None = None,
    ) -> None:
        if not any(space.axes[j].size > 1 for j in space.where("set")):
            raise SpecError("No factor can be moved, so there is nothing to suggest. Give one a range or levels.")
        self.space, self.rng, self.taken = space, rng, np.vstack([finished, pending, failed])
        failures = Failures.of(space, finished if len(finished) else pending, failed)
        self.avoided = [neighbourhood for neighbourhood in (failures, surprises) if neighbourhood]
        self.responses, self.formulas = responses, compile_responses(space, responses)[0]
        self.hard = [j for j, axis in enumerate(space.axes) if axis.hard_to_change]

    def __call__(self, settings: Matrix) -> Mask:
        allowed = self.space.feasible(settings) & self._new(settings)
        for name, values in computed_values(self.space, self.formulas, settings).items():
            if self.responses[name].goal or self.responses[name].limited:
                allowed &= within(self.responses[name], values) & ~np.isnan(values)
        for neighbourhood in self.avoided:
            allowed &= ~neighbourhood.near(settings)
        return allowed

    def _new(self, settings: Matrix) -> Mask:
        columns = self.space.where("set", "given")
        taken = self.taken[np.isin(self.taken[:, columns[0]], settings[:, columns[0]])]
        numbers = identify(np.vstack([settings, taken])[:, columns])
        return ~np.isin(numbers[: len(settings)], numbers[len(settings) :])

    def sample(self, wanted: int) -> Matrix:
        """Distinct and shuffled: all of a small grid. Failures and computed limits give way only if they must."""
        space = self.space
        found = feasible_sample(space, self.taken, self.rng, even=True) if space.grid_size > _LISTED else self._listed()
        if self(found).sum() < wanted and enumerable(space):
            found = self._listed()
        found = found[np.unique(identify(found), return_index=True)[1]]
        if self(found).sum() < wanted:
            self.avoided = []
        if not self(found).any():
            self.formulas = {}
        return self.rng.permutation(found[self(found)])

    def _listed(self) -> Matrix:
        parts = (self.space.grid(start, start + _LISTED) for start in range(0, self.space.grid_size, _LISTED))
        found = np.vstack([part[self.space.feasible(part)] for part in parts])
        return found if len(found) else feasible_sample(self.space, self.taken, self.rng)  # which says what is amiss

    def take(self, setting: Vector) -> None:
        self.taken = np.vstack([self.taken, setting])

    def hold(self, setting: Vector) -> None:
        """From now on the factors that are hard to change stay as in the setting."""
        self.space, self.hard = self.space.holding(self.hard, setting), []
