"""Reading a table of confirmation runs: which rows are new, their settings, and their results."""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint._support.names import count, listing, quote
from setpoint.data.prediction_inputs import columns_like, encode_settings, measured_column, spare_columns
from setpoint.data.roles.bookkeeping import order_column, statuses
from setpoint.data.tables.table import Table
from setpoint.data.tables.units import same_unit
from setpoint.errors import TableError
from setpoint.fitting.model import Model
from setpoint.messages import Note


@dataclass(frozen=True)
class NewRuns:
    """The runs of a table that a model has not learned from.

    Attributes:
        settings: The coded setting of every row of the table.
        results: Each response that the table has, in every row.
        is_new: Which rows have a result that the model did not learn from.
        failed: The new rows that are marked as failed.
        averaged: The noise factors that the table has no column for, and that predictions are averaged over.
        warnings: What could change the outcome.
        notes: What else to know.
    """

    settings: Matrix
    results: dict[str, Vector]
    is_new: Mask
    failed: Indices
    averaged: list[int]
    warnings: tuple[Note, ...]
    notes: tuple[Note, ...]

    def rows_of(self, response: str) -> Indices:
        """Return the new rows that measured this response."""
        return np.flatnonzero(self.is_new & ~np.isnan(self.results[response]))


def read_new_runs(model: Model, table: Table) -> NewRuns:
    """Find the table's new runs. Those that the model learned from are left out, since they would confirm anything."""
    columns = _response_columns(model, table)
    spare_column_warnings = _check_spare_columns(model, table, columns)
    if not columns:
        raise TableError(f"{table.name} has no column for {listing(model.fitted, 'or')}. Add what the runs measured.")
    settings, averaged = encode_settings(table, model.space)
    has_failed = statuses(table) == "failed"
    finished_rows = np.flatnonzero(~has_failed)
    results = {name: np.full(len(table), np.nan) for name in model.fitted}
    for name, column in columns.items():
        results[name][finished_rows] = table.take(finished_rows).numbers(column)

    is_known = model.seen.recognise(model.space, settings, results, has_failed)
    has_result = ~np.isnan(list(results.values())).all(axis=0)
    is_new = has_result & ~is_known
    failed = np.flatnonzero(has_failed & ~is_known)
    if not is_new.any() and not len(failed):
        first_column = next(iter(columns.values()))
        why = "The model learned from all its finished runs" if is_known.any() else f"{quote(first_column)} is empty"
        raise TableError(
            f"{table.name} has no new result to check. {why}: add the confirmation runs and their results."
        )
    _check_settings_filled(model, table, settings, is_new)

    notes = list(table.notes)
    if is_known.any():
        known = np.flatnonzero(is_known)
        text = f"Left out, since the model learned from them: {count(len(known), 'run')}."
        notes.append(Note(text, code="runs-already-learned", rows=table.row_numbers(known)))
    for name, values in results.items():
        if np.isnan(values[is_new]).all():
            text = f"{quote(name)} was not measured, so it is not checked."
            notes.append(Note(text, code="response-not-measured", response=name))
    warnings = (*model.warnings_on(table.take(np.flatnonzero(is_new))), *spare_column_warnings)
    results = {name: results[name] for name in columns}
    return NewRuns(settings, results, is_new, failed, averaged, warnings, tuple(notes))


def _response_columns(model: Model, table: Table) -> dict[str, str]:
    """Return the column of each measured response that the table has."""
    columns = {name: measured_column(name, model.units[name], table) for name in model.fitted}
    return {name: column for name, column in columns.items() if column}


def _check_settings_filled(model: Model, table: Table, settings: Matrix, is_new: Mask) -> None:
    """Refuse a run without its setting, since the interval for an unknown setting is no test of it."""
    set_columns = model.space.where("set")
    empty = np.isnan(settings[:, set_columns]) & is_new[:, None]
    if empty.any():
        row, position = np.argwhere(empty)[0]
        factor = model.space.names[set_columns[position]]
        raise TableError(
            f"{table.where(row)}: {quote(factor)} is empty, so the run cannot be checked. "
            "Write the setting in every row, also where it repeats."
        )


def _check_spare_columns(model: Model, table: Table, columns: dict[str, str]) -> list[Note]:
    """Return warnings about numeric columns that nothing is checked against, but that may hold results.

    `columns` has the column of each response that the table has. If it lacks a response, and a spare column has a like
    name or the same unit, the column is probably misnamed, and a TableError is raised.
    """
    absent = [name for name in model.fitted if name not in columns]
    used = (*columns.values(), order_column(table), *model.responses)
    spare = [column for column in spare_columns(table, model.space) if column not in used]
    spare = [column for column in spare if table.kind(column) == "number"]
    for name in absent:
        unit = model.units[name]
        alike = columns_like(name, spare)
        if unit and not alike:
            alike = [column for column in spare if same_unit(table.unit(column), unit)]
        if alike:
            raise TableError(
                f"{table.name} has no column {quote(name)}, but has {listing(alike)}. If that is the response, name "
                f"it {quote(name)}. If the response was not measured, add an empty column of that name."
            )
    warnings = []
    for name, column in columns.items():
        alike = columns_like(name, spare)
        if alike:
            text = f"Only {quote(column)} is checked, and not {listing(alike)}. "
            text += "If that holds further results, give each a row."
            warnings.append(Note(text, code="columns-not-checked", severity="check", columns=alike))
    if absent and spare:
        text = f"{table.name} has no column {listing(absent, 'or')}, and nothing is checked against {listing(spare)}. "
        text += "If a column holds a response, give it the response's name."
        warnings.append(Note(text, code="columns-not-checked", severity="check", columns=spare))
    return warnings
