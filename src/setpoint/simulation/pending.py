"""Which rows of a sheet are to be simulated, and with what inputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Mask, is_finite
from setpoint._support.names import listing, match, nearest, quote
from setpoint.cooling.setup import INPUTS, check_unit, input_named
from setpoint.data.roles.bookkeeping import status_column, statuses
from setpoint.data.roles.identifiers import reason_to_leave_out
from setpoint.data.tables.cells import words_of
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError, TableError
from setpoint.messages import Option, Phrase
from setpoint.simulation.columns import FAILURE_NOTE, OWN_STATUS, gaps_in, header_with_unit
from setpoint.simulation.outcomes import Value
from setpoint.simulation.simulators import PythonFunction, Simulator, SprayCooling

_BOOKKEEPING = ("run order", "run-sheet column", "prediction")
"""The reasons for leaving out a column that mark it as one that setpoint itself writes."""

_REMARK_WORDS = frozenset({"comment", "comments", "note", "notes", "remark", "remarks"})
"""A column with one of these words in its name is no response, however many gaps it has."""

_MISSPELLING_LIKENESS = 0.85
"""How like an input of the built-in simulator a column's name must be to count as a misspelling of it."""

_LARGEST_WHOLE = 1e15
"""A whole number below this size is passed on as an integer. Up to here, floats hold whole numbers exactly."""


@dataclass(frozen=True)
class PendingRows:
    """The rows of a sheet that wait for the simulator.

    Attributes:
        table: The sheet.
        inputs: For each such row, by its position, the inputs under the simulator's own names.
        responses: The columns that wait for results.
        unused: The columns that look like inputs, and that the simulator does not take.
    """

    table: Table
    inputs: dict[int, dict[str, Value]]
    responses: list[str]
    unused: list[str]


class _Inputs(NamedTuple):
    """The columns and fixed inputs that the simulator takes.

    Attributes:
        own_names: The simulator's name for each column or fixed input.
        required: The fixed inputs, and the columns that the simulator names. Their cells must not be empty. A column
            that only goes to a function's `**keywords` is not required.
    """

    own_names: dict[str, str]
    required: set[str]


def pending_rows(
    table: Table,
    simulator: Simulator,
    fixed_inputs: Mapping[str, Value],
    ignore: Sequence[str],
    study_responses: Sequence[str],
    *,
    retry: bool,
) -> PendingRows:
    """Find the rows that lack a response, and check their inputs.

    The responses are the study's; or else the simulator's own outputs; or else any other numeric column with gaps.

    Args:
        table: The sheet.
        simulator: What is to fill it.
        fixed_inputs: The inputs that are the same in every run.
        ignore: Columns that are neither inputs nor responses.
        study_responses: The study's measured responses, if there is a study.
        retry: Whether rows that are marked as failed count too.
    """
    output_columns = _output_columns(table, simulator)
    study_columns = [column for name in study_responses if (column := match(name, table.columns))]
    named_responses = study_columns or output_columns
    non_input_columns = {*output_columns, *study_columns, *map(table.find, ignore)}
    non_input_columns |= {FAILURE_NOTE, OWN_STATUS}
    offered = [column for column in table.columns if column not in non_input_columns and column != status_column(table)]
    users_columns = [column for column in offered if reason_to_leave_out(table, column) not in _BOOKKEEPING]
    is_empty = {column: pd.isna(table.labels(column)) for column in table.columns}

    filled_columns = [column for column in offered if not is_empty[column].all()]
    inputs = _match_inputs(table, simulator, filled_columns, users_columns, fixed_inputs)
    input_columns = [name for name in inputs.own_names if name not in fixed_inputs]
    responses = named_responses or [
        column for column in users_columns if column not in inputs.required and _may_be_response(table, column)
    ]

    # A simulator that names its outputs cannot fill any other column, so a gap there does not make a row wait.
    deciding_columns = named_responses if simulator.outputs else responses
    is_waiting = _waiting_rows(table, deciding_columns, retry=retry, is_guessed=not named_responses)
    is_blank = np.all(list(is_empty.values()), axis=0)  # A row of dashes counts as blank.
    rows = np.flatnonzero(is_waiting & ~is_blank).tolist()
    row_inputs = _inputs_of_rows(table, rows, simulator, inputs, fixed_inputs, is_empty)

    not_taken = [column for column in users_columns if column not in inputs.own_names] if rows else []
    unused = [column for column in not_taken if not is_empty[column].any() and _may_be_input(table, column)]
    if isinstance(simulator, SprayCooling):
        unknown_columns = [
            column for column in not_taken if column in unused or nearest(column, INPUTS, _MISSPELLING_LIKENESS)
        ]
        _check_built_in(table, input_columns, unknown_columns)
    elif unused and not input_columns:
        raise SpecError(
            f"{table.name}: the simulator takes no column, so every run would be the same. Name {listing(unused)} as "
            "a function's parameters, or as {{name}} in ",
            Option("command"),
            " or in a file that is given with ",
            Option("templates", flag="template"),
            ".",
        )
    return PendingRows(table, row_inputs, responses, unused)


def _output_columns(table: Table, simulator: Simulator) -> list[str]:
    """Return the columns for the outputs that the simulator names, which must be in its units."""
    units = {column: unit for name, unit in simulator.outputs.items() if (column := match(name, table.columns))}
    for column, unit in units.items():
        if unit is not None:
            check_unit(header_with_unit(table, column), unit)
    return list(units)


def _match_inputs(
    table: Table, simulator: Simulator, columns: list[str], users_columns: list[str], fixed_inputs: Mapping[str, Value]
) -> _Inputs:
    """Find the columns that the simulator takes. Its `**keywords` get only the user's own columns that have values."""
    for name in fixed_inputs:
        if match(name, columns):
            raise SpecError(f"{quote(name)} is both stated and a column of the sheet. Keep one.")
    own_names = simulator.inputs([*columns, *fixed_inputs])
    for name in fixed_inputs:
        if name not in own_names:
            raise SpecError(f"{quote(name)} is stated, but the simulator has no such input.")
    asked_for = simulator.is_required if isinstance(simulator, PythonFunction) else own_names.values()
    required = {name for name, own_name in own_names.items() if name in fixed_inputs or own_name in asked_for}
    passed_on = {
        name: own_name
        for name, own_name in own_names.items()
        if name in required or (name in users_columns and not gaps_in(table, name).all())
    }
    return _Inputs(passed_on, required)


def _waiting_rows(table: Table, responses: list[str], *, retry: bool, is_guessed: bool) -> Mask:
    """Return the rows with a gap in one of these responses, or every row if there are none."""
    if responses:
        is_waiting = np.any([gaps_in(table, column) for column in responses], axis=0)
    else:
        is_waiting = np.ones(len(table), bool)
    status = statuses(table)
    column = status_column(table)
    if is_guessed and column:
        # A gap in a column that is only guessed to be a response does not overrule a row that says `done`.
        is_waiting &= pd.isna(table.labels(column)) | (status != "done")
    if not retry:
        is_waiting &= status != "failed"
    return np.asarray(is_waiting)


def _inputs_of_rows(
    table: Table,
    rows: list[int],
    simulator: Simulator,
    inputs: _Inputs,
    fixed_inputs: Mapping[str, Value],
    is_empty: Mapping[str, Mask],
) -> dict[int, dict[str, Value]]:
    """Return the inputs of each row, once the simulator has accepted them."""
    cells = {
        column: table.numbers(column) if table.kind(column) == "number" else table.labels(column)
        for column in inputs.own_names
        if column not in fixed_inputs
    }
    row_inputs = {}
    for row in rows:
        values: dict[str, object] = {}
        for column in cells:
            if not is_empty[column][row]:
                values[column] = cells[column][row]
            elif column in inputs.required:
                raise TableError(f"{table.where(row, column)}: {quote(column)} is empty, and the simulator needs it.")
        values.update(fixed_inputs)
        row_inputs[row] = {inputs.own_names[name]: _as_input(name, value) for name, value in values.items()}
        try:
            simulator.check(row_inputs[row])
        except SpecError as error:
            raise SpecError(f"{table.where(row)}: ", error.message) from None
    return row_inputs


def _as_input(name: str, value: object) -> Value:
    """Return text as it is, a whole number as an integer, and any other number as a float."""
    if isinstance(value, str):
        return value
    if not is_finite(value):
        raise SpecError(f"{name} is {quote(value)}, but an input must be one finite number, or text.")
    number = float(value)
    if number.is_integer() and abs(number) < _LARGEST_WHOLE:
        return int(number)
    return number


def _may_be_response(table: Table, column: str) -> bool:
    is_remark = not _REMARK_WORDS.isdisjoint(words_of(column))
    return table.kind(column) in ("number", "empty") and bool(gaps_in(table, column).any()) and not is_remark


def _may_be_input(table: Table, column: str) -> bool:
    reason = reason_to_leave_out(table, column)
    return reason is None or (reason == "constant" and table.kind(column) == "number")


def _check_built_in(table: Table, input_columns: list[str], unknown_columns: list[str]) -> None:
    """Refuse a column in a wrong unit, or one that the built-in simulator does not know.

    Each of its inputs has a default, so a misspelt column would otherwise go unnoticed.
    """
    for column in input_columns:
        input_named(header_with_unit(table, column))  # It raises if the unit is wrong.
    if unknown_columns:
        raise SpecError(
            f"{table.name}: the simulator has no input {listing(unknown_columns, 'or')}. "
            "Rename it as one of those that ",
            Phrase(python="`setpoint.spray_cooling` takes", command="`setpoint cooling --inputs` lists"),
            ", or pass over it with ",
            Option("ignore"),
            ".",
        )
