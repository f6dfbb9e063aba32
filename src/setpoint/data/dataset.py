"""The finished runs as plain arrays, and the space of settings that goes with them."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from setpoint._numerics.arrays import Indices, Labels, Matrix, Vector
from setpoint._numerics.validation.folds import identify
from setpoint._numerics.validation.scores import filled_means_by
from setpoint._support.names import count, quote, split_unit
from setpoint.data.checks.gaps import gap_warnings, rows_with_settings
from setpoint.data.checks.magnitudes import magnitude_warnings
from setpoint.data.checks.review import review
from setpoint.data.checks.slips import without_slips
from setpoint.data.computed import compile_responses
from setpoint.data.factors import build_space, coded_rows
from setpoint.data.fingerprints import Seen
from setpoint.data.layout import layout_of
from setpoint.data.roles.binding import Binding
from setpoint.data.roles.bookkeeping import date_column, order_column, statuses
from setpoint.data.tables.table import Table
from setpoint.errors import NoRunsError, TableError
from setpoint.fitting.pipelines.preparation import Layout
from setpoint.fitting.pipelines.recipes import declared_pipelines, resolve
from setpoint.spec.declared import Response, Spec
from setpoint.spec.grades import Grades
from setpoint.spec.methods import Pipeline
from setpoint.spec.space import Space

_SHORTEST_LOG = 40  # runs
_FEWEST_DATES = 6
_LARGEST_DESIGN = 100  # settings
_DESIGN_LEVELS = 7


@dataclass(frozen=True)
class Dataset:
    table: Table  # a row for each run: with a unit column, its first reading
    binding: Binding
    space: Space
    responses: dict[str, Response]
    x: Matrix  # a column for each axis
    y: dict[str, Vector]  # of the measured responses; NaN where a run has none
    failed: Matrix  # the settings of runs marked failed
    pending: Matrix  # and of those still to be made
    groups: Indices | None
    times: Vector | None  # of a production log
    order: Vector
    notes: tuple[str, ...]
    warnings: tuple[str, ...]  # what could change the answer, and so is shown before it
    layout: Layout  # of `fused_inputs`
    pipelines: dict[str, Pipeline]
    folds: int | None  # if the study says how many
    seen: Seen  # each reading, before any averaging

    @cached_property
    def settings(self) -> Indices:
        """Which setting each run is at. Noise factors are no part of a setting."""
        return identify(self.x[:, self.space.where("set", "given")])

    @cached_property
    def inputs(self) -> Matrix:
        """What a polynomial sees: the factors, then the derived columns."""
        return self.space.inputs(self.x)

    @cached_property
    def fused_inputs(self) -> Matrix:
        """What other models see: those, and then what the grades bring."""
        return self.space.inputs(self.x, materials=True) if self.space.materials else self.inputs

    def pipeline(self, response: str) -> Pipeline:
        return resolve(self.responses[response].model or "auto", self.pipelines)[1]

    def rows(self, response: str) -> Indices:
        return np.flatnonzero(~np.isnan(self.y[response]))

    def complete_rows(self, response: str) -> Indices:
        """Those with every factor filled in too."""
        return np.flatnonzero(~np.isnan(self.y[response] + self.inputs.sum(axis=1)))

    def has_whole_values(self, response: str) -> bool:
        """Return whether every result is a whole number, as counts are."""
        return not np.any(self.y[response][self.rows(response)] % 1)

    def unit(self, response: str) -> str:
        column = self.binding.columns.get(response)
        return self.table.unit(column) if column else split_unit(response)[1]


def prepare(spec: Spec, table: Table, grades: Grades | None = None) -> Dataset:
    pipelines = declared_pipelines(spec.pipelines)
    reviewed = review(spec, table)
    table, binding = reviewed.table, reviewed.binding
    measured = [name for name in spec.responses if name in binding.columns]
    table, failures, waiting, notes = _finished(table, [binding.columns[name] for name in measured])
    table, slips = without_slips(table, binding)
    space = build_space(spec, table, binding, grades)
    x, failed, pending = (coded_rows(rows, binding, space) for rows in (table, failures, waiting))
    y = {name: table.numbers(binding.columns[name]) for name in measured}
    y = _with_computed(space, spec.responses, x, y)
    seen = Seen.of(space, x, y, failed)
    if binding.unit:
        table, x, y = _average_readings(table, binding.unit, space, x, y)
    is_run, no_runs = rows_with_settings(table, x)
    table, x, y = table.take(np.flatnonzero(is_run)), x[is_run], {name: values[is_run] for name, values in y.items()}
    gaps = gap_warnings(table, space, x)
    warnings = (*reviewed.warnings, *slips, *no_runs, *gaps, *magnitude_warnings(spec, table, binding, y))
    groups = _groups(table, binding, space)
    times = _log_times(spec, table, binding, x[:, space.where("set")])
    order = _order(table, times)
    responses = {
        name: replace(r, formula=None, model=resolve(r.model or spec.model, pipelines)[0]) if name in y else r
        for name, r in spec.responses.items()
    }
    methods = layout_of(spec, space), pipelines, spec.folds, seen
    return Dataset(
        table, binding, space, responses, x, y, failed, pending, groups, times, order, tuple(notes), warnings, *methods
    )


def _with_computed(space: Space, responses: dict[str, Response], x: Matrix, y: dict[str, Vector]) -> dict[str, Vector]:
    """With the responses that are computed from measured ones, in the study's order."""
    exact, modelled = compile_responses(space, responses)
    columns = space.columns(x) | y if modelled else y
    for name, formula in (exact | modelled).items() if modelled else ():
        columns[name] = formula(columns)
    return {name: columns[name] for name in responses if name not in exact}


def _finished(table: Table, responses: list[str]) -> tuple[Table, Table, Table, list[str]]:
    """The finished runs, the failed ones, the pending ones, and notes."""
    failed = statuses(table) == "failed"
    table, failures = table.take(np.flatnonzero(~failed)), table.take(np.flatnonzero(failed))
    values = np.array([table.numbers(column) for column in responses])
    pending = np.isnan(values).all(axis=0)  # a result counts even beside a status that was not updated
    if pending.all():
        raise NoRunsError(
            f"{table.name} has no finished run: {quote(responses[0])} is empty. Fill in the results first."
        )
    notes = [*table.notes]
    notes += [f"Marked as failed, and not modelled: {count(int(failed.sum()), 'run')}."] if failed.any() else []
    notes += [f"Pending, with no result yet: {count(int(pending.sum()), 'run')}."] if pending.any() else []
    return table.take(np.flatnonzero(~pending)), failures, table.take(np.flatnonzero(pending)), notes


def _codes(labels: Labels) -> Indices:
    """A number for each label. Each empty cell stands alone."""
    known = {label: code for code, label in enumerate(sorted(set(labels) - {None}))}
    return np.unique([known.get(label, len(known) + i) for i, label in enumerate(labels)], return_inverse=True)[1]


def _groups(table: Table, binding: Binding, space: Space) -> Indices | None:
    """Every spelling of one grade is one group."""
    if binding.group is None:
        return None
    same = next((axis.aliases for axis in space.axes if binding.columns[axis.name] == binding.group), {})
    return _codes(np.array([same.get(label, label) for label in table.labels(binding.group)], dtype=object))


def _average_readings(
    table: Table, column: str, space: Space, x: Matrix, y: dict[str, Vector]
) -> tuple[Table, Matrix, dict[str, Vector]]:
    _, first, units = np.unique(_codes(table.labels(column)), return_index=True, return_inverse=True)
    order = np.argsort(first)
    mean = partial(filled_means_by, units)
    means = np.column_stack([mean(values) for values in x.T])
    for j, axis in enumerate(space.axes):
        moved = np.abs(x[:, j] - means[units, j]) > 1e-9 * np.abs(x[:, j])
        if moved.any() and (axis.role == "set" or axis.labels):
            row = int(moved.argmax())
            raise TableError(
                f"{table.where(row)}: {quote(axis.name)} differs among the readings of {quote(column)} "
                f"{quote(table.labels(column)[row])}, so they are not one run. Correct it, or choose another unit."
            )
        if not moved.any():
            filled = ~np.isnan(x[:, j])
            means[units[filled], j] = x[filled, j]  # exactly as typed
    return table.take(first[order]), means[order], {name: mean(values)[order] for name, values in y.items()}


def _log_times(spec: Spec, table: Table, binding: Binding, dials: Matrix) -> Vector | None:
    """The dates of a production log. A planned experiment that notes its dates is not one."""
    if binding.time:
        return table.numbers(binding.time) if table.kind(binding.time) == "number" else table.times(binding.time)
    column = None if spec.time is False or len(table) < _SHORTEST_LOG else date_column(table)
    if column is None or binding.unused.get(column) == "ignored":
        return None
    few_levels = all(len(np.unique(values)) <= _DESIGN_LEVELS for values in dials.T)
    if few_levels and len(table) <= _LARGEST_DESIGN:
        return None
    times = table.times(column)
    return times if len(np.unique(times)) >= _FEWEST_DATES else None


def _order(table: Table, times: Vector | None) -> Vector:
    column = order_column(table)
    for order in (times, table.readable_numbers(column) if column else None):
        if order is not None and not np.isnan(order).any():
            return order
    return np.arange(len(table), dtype=float)
