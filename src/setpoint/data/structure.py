"""What makes the runs of a study depend on each other.

Two runs that share a setting, a lot or a day are more alike than two others, so one is no fair test of a model that
learned from the other. Everything that must allow for this reads one record, `Structure`. A new kind of dependence is
a field of that record, a line in `find_structure`, and a rule in the record's methods.
"""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Indices, Labels, Mask, Matrix, Vector
from setpoint._numerics.validation.folds import FoldPlan, apart_from, number_distinct_rows, plan_folds, single_split
from setpoint.data.roles.binding import ColumnRoles
from setpoint.data.roles.bookkeeping import date_column, order_column
from setpoint.data.tables.table import Table
from setpoint.spec.declared import Spec
from setpoint.spec.space import Space

_SHORTEST_LOG = 40
"""A dated table with fewer runs than this is not taken for a production log."""

_FEWEST_DATES = 6
"""A table with fewer different dates than this is not taken for a production log."""

_LARGEST_DESIGN = 100
"""Up to this many runs, a table whose factors all have few levels is a planned experiment."""

_MOST_DESIGN_LEVELS = 7
"""A factor with up to this many different values has few levels, as in a planned experiment."""


@dataclass(frozen=True)
class Structure:
    """The ways in which runs are not independent. Each array has one entry for each run.

    Attributes:
        setting_ids: A number for each run's setting, which its repeats share. Noise factors are no part of a setting.
        order: Values that sort the runs as they were made: times, a column of run order, or else the table's order.
        readings: How many readings of one part were averaged into each run, if a unit column names the parts.
        blocks: A number for each run's block, if there are blocks. A block's shift of the results is modelled.
        groups: A number for each run's lot or other group, if there are groups. A group is held out whole.
        times: When each run was made, if the runs are a production log. A log is validated forward in time.
    """

    setting_ids: Indices
    order: Vector
    readings: Indices | None = None
    blocks: Indices | None = None
    groups: Indices | None = None
    times: Vector | None = None

    def take(self, rows: Indices) -> "Structure":
        """Return the structure of some of the runs. Their settings, blocks and groups keep their numbers."""
        taken = {name: values[rows] for name, values in vars(self).items() if values is not None}
        return Structure(**taken)

    @property
    def setting_count(self) -> int:
        """The number of different settings."""
        return len(np.unique(self.setting_ids))

    @property
    def independent_count(self) -> int:
        """The number of independent pieces of evidence: of settings, or of groups where those are fewer."""
        if self.groups is None:
            return self.setting_count
        return min(self.setting_count, len(np.unique(self.groups)))

    @property
    def clusters(self) -> Indices:
        """A number for each set of runs that is held out as one: a group, or without groups a setting."""
        return self.setting_ids if self.groups is None else self.groups

    @property
    def has_independent_settings(self) -> bool:
        """Whether runs at different settings are unrelated, as the tests of a designed experiment assume."""
        return self.groups is None and self.times is None

    def plan_folds(self, points: int, rng: np.random.Generator, folds: int | None = None) -> FoldPlan:
        """Split the runs into folds, so that no held-out run depends on a training run.

        Unless the number of `folds` is stated, it follows from `points`: the distinct rows that one fit works on.
        """
        return plan_folds(self.setting_ids, self.groups, self.times, points, rng, folds)

    def single_split(self, share: float, rng: np.random.Generator) -> Mask:
        """Mark about this share of the runs to hold out: the latest of a log, or whole groups or settings."""
        return single_split(self.setting_ids, self.groups, self.times, share, rng)

    def apart_from(self, held_out: Mask) -> Mask:
        """Mark the runs that share neither a setting nor a group with a held-out run."""
        return apart_from(held_out, self.setting_ids, self.groups)


def find_structure(
    spec: Spec, table: Table, binding: ColumnRoles, space: Space, x: Matrix, readings: Indices | None
) -> Structure:
    """Work out the structure of the runs. `table`, `x` and `readings` have one row for each run."""
    times = _log_times(spec, table, binding, x[:, space.where("set")])
    return Structure(
        setting_ids=number_distinct_rows(x[:, space.where("set", "given")]),
        order=_run_order(table, times),
        readings=readings,
        blocks=number_distinct_rows(x[:, [space.names.index(space.block)]]) if space.block else None,
        groups=_groups(table, binding, space),
        times=times,
    )


def number_labels(labels: Labels) -> Indices:
    """Return a number for each label, counting from 0 in sorted order. Each empty cell gets a number of its own."""
    known = {label: number for number, label in enumerate(sorted(set(labels) - {None}))}
    numbers = [known.get(label, len(known) + row) for row, label in enumerate(labels)]
    return np.unique(numbers, return_inverse=True)[1]


def _groups(table: Table, binding: ColumnRoles, space: Space) -> Indices | None:
    """Return the number of each run's group. Every spelling of one material grade is one group."""
    if binding.group is None:
        return None
    aliases = next((axis.aliases for axis in space.axes if binding.columns[axis.name] == binding.group), {})
    labels = [aliases.get(label, label) for label in table.labels(binding.group)]
    return number_labels(np.array(labels, dtype=object))


def _log_times(spec: Spec, table: Table, binding: ColumnRoles, settable: Matrix) -> Vector | None:
    """Return the time of each run if the table is a production log, and otherwise None.

    It is a log if the study names a time column. Otherwise it must be long, have enough different dates, and not look
    like a planned experiment. `settable` has the columns of the factors that are set.
    """
    if binding.time:
        is_number = table.kind(binding.time) == "number"
        return table.numbers(binding.time) if is_number else table.times(binding.time)
    if spec.time is False or len(table) < _SHORTEST_LOG:
        return None
    column = date_column(table)
    if column is None or binding.unused.get(column) == "ignored":
        return None
    has_few_levels = all(len(np.unique(values)) <= _MOST_DESIGN_LEVELS for values in settable.T)
    is_planned_experiment = has_few_levels and len(table) <= _LARGEST_DESIGN
    if is_planned_experiment:
        return None
    times = table.times(column)
    return times if len(np.unique(times)) >= _FEWEST_DATES else None


def _run_order(table: Table, times: Vector | None) -> Vector:
    """Return the first of these that has no gaps: the times, a column of run order, and the rows' positions."""
    if times is not None and not np.isnan(times).any():
        return times
    if column := order_column(table):
        stated = table.readable_numbers(column)
        if not np.isnan(stated).any():
            return stated
    return np.arange(len(table), dtype=float)
