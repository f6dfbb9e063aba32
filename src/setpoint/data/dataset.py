"""The finished runs as plain arrays, and the space of settings that goes with them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._numerics.validation.scores import filled_means_by
from setpoint._support.names import count, quote, split_unit
from setpoint.data.checks.gaps import gap_warnings, rows_with_settings
from setpoint.data.checks.magnitudes import magnitude_warnings
from setpoint.data.checks.review import review
from setpoint.data.checks.slips import without_slips
from setpoint.data.computed import compile_responses
from setpoint.data.factors import build_space, encode_rows
from setpoint.data.fingerprints import Fingerprints
from setpoint.data.roles.binding import ColumnRoles
from setpoint.data.roles.bookkeeping import statuses
from setpoint.data.structure import Structure, find_structure, number_labels
from setpoint.data.tables.table import Table
from setpoint.errors import NoRunsError, TableError
from setpoint.messages import Note
from setpoint.spec.declared import Response, Spec
from setpoint.spec.grades import Grades
from setpoint.spec.space import Space

_SAME_SETTING_TOLERANCE = 1e-9
"""The relative difference up to which the readings of one part have the same value of a factor."""


@dataclass(frozen=True)
class Dataset:
    """The finished runs of a study, checked and coded as numbers.

    Attributes:
        spec: What the user declared.
        table: A row for each run. Where a unit column names parts, it is the row of the part's first reading.
        binding: Which column each name means.
        space: The factors, with their ranges and rules.
        responses: Every response in the study's order. Each modelled response names its model, and has its
            formula removed, if it had one: its values are already in `y`.
        x: The coded settings: a row for each run, and a column for each axis of the space.
        y: The results of each modelled response, with NaN where a run has none.
        failed: The settings of the runs that are marked as failed.
        pending: The settings of the runs that are still to be made.
        structure: What makes the runs depend on each other.
        notes: What is worth knowing about the table.
        warnings: What could change the answer, and so is shown before it.
        folds: The number of folds to validate with, if one was asked for.
        seen: A fingerprint of each reading, before any averaging.
    """

    spec: Spec
    table: Table
    binding: ColumnRoles
    space: Space
    responses: dict[str, Response]
    x: Matrix
    y: dict[str, Vector]
    failed: Matrix
    pending: Matrix
    structure: Structure
    notes: tuple[Note, ...]
    warnings: tuple[Note, ...]
    folds: int | None
    seen: Fingerprints

    @property
    def setting_ids(self) -> Indices:
        """Short for `structure.setting_ids`: the number of each run's setting."""
        return self.structure.setting_ids

    @cached_property
    def inputs(self) -> Matrix:
        """The inputs of a polynomial model: the factors on their scales, then the derived columns."""
        return self.space.inputs(self.x)

    @cached_property
    def fused_inputs(self) -> Matrix:
        """The inputs of every other model: `inputs`, then the columns that describe each run's material grades."""
        return self.space.inputs(self.x, materials=True) if self.space.materials else self.inputs

    def rows(self, response: str) -> Indices:
        """Return the runs that have a result for this response."""
        return np.flatnonzero(~np.isnan(self.y[response]))

    def complete_rows(self, response: str) -> Indices:
        """Return the runs that have a result for this response, and a value for every factor."""
        return np.flatnonzero(~np.isnan(self.y[response] + self.inputs.sum(axis=1)))

    def has_whole_values(self, response: str) -> bool:
        """Return whether every result is a whole number, as counts are."""
        return not np.any(self.y[response][self.rows(response)] % 1)

    def unit(self, response: str) -> str:
        """Return the response's unit of measurement, which is empty if it has none."""
        column = self.binding.columns.get(response)
        return self.table.unit(column) if column else split_unit(response)[1]


class _ByStatus(NamedTuple):
    """The rows of a table, sorted by what became of each run."""

    finished: Table
    failed: Table
    pending: Table


class _Runs(NamedTuple):
    """A table with its coded factors, its results, and the number of readings that each row averages."""

    table: Table
    x: Matrix
    y: dict[str, Vector]
    readings: Indices | None = None

    def take(self, rows: Indices) -> "_Runs":
        return _Runs(
            table=self.table.take(rows),
            x=self.x[rows],
            y={name: values[rows] for name, values in self.y.items()},
            readings=None if self.readings is None else self.readings[rows],
        )


def build_dataset(spec: Spec, table: Table, grades: Grades | None = None) -> Dataset:
    """Check a table against a study's spec, and turn its finished runs into a dataset."""
    reviewed = review(spec, table)
    binding = reviewed.binding
    measured = {name: binding.columns[name] for name in spec.responses if name in binding.columns}
    by_status = _sort_by_status(reviewed.table, list(measured.values()))
    finished, slip_warnings = without_slips(by_status.finished, binding)

    space = build_space(spec, finished, binding, grades)
    x = encode_rows(finished, binding, space)
    failed = encode_rows(by_status.failed, binding, space)
    pending = encode_rows(by_status.pending, binding, space)
    y = {name: finished.numbers(column) for name, column in measured.items()}
    y = _with_computed(space, spec.responses, x, y)

    runs = _Runs(table=finished, x=x, y=y)
    if binding.unit:  # the column that names the part on which each row was measured
        runs = _average_readings(runs, binding.unit, space)
    has_setting, no_setting_warnings = rows_with_settings(runs.table, runs.x)
    runs = runs.take(np.flatnonzero(has_setting))

    warnings = (
        *reviewed.warnings,
        *slip_warnings,
        *no_setting_warnings,
        *gap_warnings(runs.table, space, runs.x),
        *magnitude_warnings(spec, runs.table, binding, runs.y),
    )
    responses = dict(spec.responses)
    for name in y:
        responses[name] = replace(responses[name], formula=None, model=responses[name].model or spec.model)
    return Dataset(
        spec=spec,
        table=runs.table,
        binding=binding,
        space=space,
        responses=responses,
        x=runs.x,
        y=runs.y,
        failed=failed,
        pending=pending,
        structure=find_structure(spec, runs.table, binding, space, runs.x, runs.readings),
        notes=(*by_status.finished.notes, *_status_notes(by_status)),
        warnings=warnings,
        folds=spec.folds,
        seen=Fingerprints.of(space, x, y, failed),
    )


def _with_computed(space: Space, responses: dict[str, Response], x: Matrix, y: dict[str, Vector]) -> dict[str, Vector]:
    """Return `y` with the responses that are computed from measured ones added, in the study's order."""
    exact, modelled = compile_responses(space, responses)
    columns = y
    if modelled:
        columns = space.columns(x) | y
        for name, formula in (exact | modelled).items():
            columns[name] = formula(columns)
    return {name: columns[name] for name in responses if name not in exact}


def _sort_by_status(table: Table, response_columns: list[str]) -> _ByStatus:
    """Split the rows into finished, failed and pending runs. A run that did not fail is finished if it has a result."""
    is_failed = statuses(table) == "failed"
    others = table.take(np.flatnonzero(~is_failed))
    results = np.array([others.numbers(column) for column in response_columns])
    is_pending = np.isnan(results).all(axis=0)  # a result counts even beside a status that was not updated
    if is_pending.all():
        raise NoRunsError(
            f"{table.name} has no finished run: {quote(response_columns[0])} is empty. Fill in the results first."
        )
    return _ByStatus(
        finished=others.take(np.flatnonzero(~is_pending)),
        failed=table.take(np.flatnonzero(is_failed)),
        pending=others.take(np.flatnonzero(is_pending)),
    )


def _status_notes(by_status: _ByStatus) -> list[Note]:
    notes = []
    if failed := len(by_status.failed):
        text = f"Marked as failed, and not modelled: {count(failed, 'run')}."
        notes.append(Note(text, code="failed-runs", runs=failed))
    if pending := len(by_status.pending):
        text = f"Pending, with no result yet: {count(pending, 'run')}."
        notes.append(Note(text, code="pending-runs", runs=pending))
    return notes


def _average_readings(readings: _Runs, unit_column: str, space: Space) -> _Runs:
    """Return one run for each part that the unit column names, in the order of the parts' first readings.

    Results are averaged, and so are numeric factors that are given or noise. Any other factor must be the same in all
    the readings of a part.
    """
    table, x = readings.table, readings.x
    labels = table.labels(unit_column)
    _, first_rows, part_ids = np.unique(number_labels(labels), return_index=True, return_inverse=True)
    means = np.column_stack([filled_means_by(part_ids, values) for values in x.T])
    for j, axis in enumerate(space.axes):
        differs = np.abs(x[:, j] - means[part_ids, j]) > _SAME_SETTING_TOLERANCE * np.abs(x[:, j])
        if not differs.any():
            is_filled = ~np.isnan(x[:, j])
            means[part_ids[is_filled], j] = x[is_filled, j]  # exactly as typed, without the rounding of a mean
        elif axis.role == "set" or axis.labels:
            row = int(differs.argmax())
            raise TableError(
                f"{table.where(row)}: {quote(axis.name)} differs among the readings of {quote(unit_column)} "
                f"{quote(labels[row])}, so they are not one run. Correct it, or choose another unit."
            )
    order = np.argsort(first_rows)
    return _Runs(
        table=table.take(first_rows[order]),
        x=means[order],
        y={name: filled_means_by(part_ids, values)[order] for name, values in readings.y.items()},
        readings=np.bincount(part_ids)[order],
    )
