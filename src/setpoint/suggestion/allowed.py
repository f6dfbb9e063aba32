"""The settings that a new run may have."""

from collections.abc import Mapping

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint._numerics.validation.folds import number_distinct_rows
from setpoint.data.computed import compile_responses, computed_values
from setpoint.errors import SpecError
from setpoint.objectives.failures import Failures
from setpoint.objectives.feasible import enumerable, feasible_sample
from setpoint.objectives.goals import meets_limits
from setpoint.spec.declared import Response
from setpoint.spec.space import Space

# A grid of up to this many settings is listed whole. A larger one is sampled, or listed in chunks of this size.
_SMALL_GRID = 8192


class AllowedSettings:
    """The settings that a new run may have.

    They are feasible, not yet in the table or the batch, away from failures, and within computed responses' limits.

    Args:
        space: The factors and their constraints.
        responses: The responses, for the limits on those that are computed.
        finished: The settings of the runs that have a result.
        pending: The settings of the runs that wait for a result.
        failed: The settings of the runs marked failed.
        rng: The source of the samples.
        surprises: The neighbourhood of runs that came out unaccountably badly.

    Attributes:
        taken: The settings that are in the table or the batch.
        hard_to_change: The columns of the factors that are hard to change. `hold` fixes them, and empties this.
    """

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
        if not any(space.axes[column].size > 1 for column in space.where("set")):
            raise SpecError("No factor can be moved, so there is nothing to suggest. Give one a range or levels.")
        self.space = space
        self.rng = rng
        self.taken = np.vstack([finished, pending, failed])
        self.hard_to_change = [column for column, axis in enumerate(space.axes) if axis.hard_to_change]
        failures = Failures.of(space, finished if len(finished) else pending, failed)
        self._avoided = [neighbourhood for neighbourhood in (failures, surprises) if neighbourhood]
        self._responses = responses
        self._formulas, _ = compile_responses(space, responses)

    def allows(self, settings: Matrix) -> Mask:
        """Return whether a new run may have each of these settings."""
        is_allowed = self.space.feasible(settings) & self._is_new(settings)
        for name, values in computed_values(self.space, self._formulas, settings).items():
            response = self._responses[name]
            if response.goal or response.has_limits:
                is_allowed &= meets_limits(response, values) & ~np.isnan(values)
        for neighbourhood in self._avoided:
            is_allowed &= ~neighbourhood.near(settings)
        return is_allowed

    def sample(self, wanted: int) -> Matrix:
        """Return distinct allowed settings in random order, and all of them if the grid is small.

        If fewer than `wanted` are left, failures are no longer avoided. If none is, computed limits give way too.
        """
        if self.space.grid_size > _SMALL_GRID:
            settings = feasible_sample(self.space, self.taken, self.rng, even=True)
        else:
            settings = self._feasible_grid()
        if self.allows(settings).sum() < wanted and enumerable(self.space):
            settings = self._feasible_grid()
        _, first_rows = np.unique(number_distinct_rows(settings), return_index=True)
        settings = settings[first_rows]

        if self.allows(settings).sum() < wanted:
            self._avoided = []
        if not self.allows(settings).any():
            self._formulas = {}
        return self.rng.permutation(settings[self.allows(settings)])

    def take(self, setting: Vector) -> None:
        """Add a setting to the batch, so that it is no longer allowed."""
        self.taken = np.vstack([self.taken, setting])

    def hold(self, setting: Vector) -> None:
        """Keep the factors that are hard to change as they are in this setting, from now on."""
        self.space = self.space.holding(self.hard_to_change, setting)
        self.hard_to_change = []

    def _is_new(self, settings: Matrix) -> Mask:
        columns = self.space.where("set", "given")
        # Only a taken setting that shares its first value can be equal, which saves comparing the rest.
        could_match = np.isin(self.taken[:, columns[0]], settings[:, columns[0]])
        identities = number_distinct_rows(np.vstack([settings, self.taken[could_match]])[:, columns])
        return ~np.isin(identities[: len(settings)], identities[len(settings) :])

    def _feasible_grid(self) -> Matrix:
        chunks = []
        for start in range(0, self.space.grid_size, _SMALL_GRID):
            chunk = self.space.grid(start, start + _SMALL_GRID)
            chunks.append(chunk[self.space.feasible(chunk)])
        settings = np.vstack(chunks)
        if not len(settings):
            return feasible_sample(self.space, self.taken, self.rng)  # it raises the error that names the broken rule
        return settings
