"""Which rows of a sheet are to be simulated, with what inputs; and the sheet with their results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Mask, is_finite
from setpoint._support.names import listing, match, name_key, nearest, quote, split_unit
from setpoint.cooling.setup import INPUTS, check_unit, input_named
from setpoint.data.roles.bookkeeping import status_column, statuses
from setpoint.data.roles.identifiers import reason_to_leave_out
from setpoint.data.tables.cells import words_of
from setpoint.data.tables.table import Table
from setpoint.data.tables.units import split_quantity
from setpoint.errors import SpecError, TableError
from setpoint.simulation.outcomes import Outcome, Value
from setpoint.simulation.simulators import BUILT_IN, Simulator

NOTE, _STATUS = "failure note", "simulation status"

_OURS = ("run order", "run-sheet column", "prediction")
_REMARKS = frozenset({"comment", "comments", "note", "notes", "remark", "remarks"})


@dataclass(frozen=True)
class Wanted:
    table: Table
    rows: dict[int, dict[str, Value]]  # the inputs of each row that is to be filled
    responses: list[str]  # columns that wait for results
    unused: list[str]  # that look like inputs, and that the simulator does not take


def wanted_of(
    table: Table,
    simulator: Simulator,
    stated: Mapping[str, Value],
    ignore: Sequence[str],
    measured: Sequence[str],
    *,
    retry: bool,
) -> Wanted:
    """The responses are a study's, `measured`; or else the simulator's own; or else any other column with gaps."""
    given = {column: unit for name, unit in simulator.outputs.items() if (column := match(name, table.columns))}
    for column, unit in given.items():
        check_unit(_header(table, column), unit) if unit is not None else None
    studied = [column for name in measured if (column := match(name, table.columns))]
    known, skipped = studied or list(given), {*given, *studied, *map(table.find, ignore), NOTE, _STATUS}
    empty = {column: pd.isna(table.labels(column)) for column in table.columns}
    offered = [column for column in table.columns if column not in skipped and column != status_column(table)]
    rest = [column for column in offered if reason_to_leave_out(table, column) not in _OURS]
    inputs, sure = _inputs(simulator, [column for column in offered if not empty[column].all()], stated)
    inputs = {
        name: own for name, own in inputs.items() if name in sure or (name in rest and not _gaps(table, name).all())
    }
    responses = known or [c for c in rest if c not in sure and _may_be_response(table, c)]
    lacking = [_gaps(table, column) for column in (known if simulator.outputs else responses)]
    cells = {c: table.numbers(c) if table.kind(c) == "number" else table.labels(c) for c in inputs if c not in stated}
    rows, blank = {}, np.all(list(empty.values()), axis=0)  # as a row of dashes is
    for row in np.flatnonzero(_waiting(table, lacking, retry=retry, guessed=not known) & ~blank).tolist():
        for column in (column for column in cells if column in sure and empty[column][row]):
            raise TableError(f"{table.where(row, column)}: {quote(column)} is empty, and the simulator needs it.")
        values = {**{column: cells[column][row] for column in cells if not empty[column][row]}, **stated}
        rows[row] = {inputs[name]: _typed(name, value) for name, value in values.items()}
        try:
            simulator.check(rows[row])
        except SpecError as error:
            raise SpecError(f"{table.where(row)}: {error}") from None
    others = [column for column in rest if rows and column not in inputs]
    unused = [column for column in others if not empty[column].any() and _may_be_input(table, column)]
    if simulator in BUILT_IN.values():
        _check_built_in(table, list(cells), [c for c in others if c in unused or nearest(c, INPUTS, 0.85)])
    elif unused and not cells:
        raise SpecError(
            f"{table.name}: the simulator takes no column, so every run would be the same. Name {listing(unused)} as "
            "a function's parameters, or as {{name}} in --command or in a file that is given with --template."
        )
    return Wanted(table, rows, responses, unused)


def _inputs(simulator: Simulator, columns: list[str], stated: Mapping[str, Value]) -> tuple[dict[str, str], set[str]]:
    """The simulator's name for each, and those that it asks for by name, and not only as `**keywords`."""
    for name in (name for name in stated if match(name, columns)):
        raise SpecError(f"{quote(name)} is both stated and a column of the sheet. Keep one.")
    inputs = simulator.inputs([*columns, *stated])
    for name in (name for name in stated if name not in inputs):
        raise SpecError(f"{quote(name)} is stated, but the simulator has no such input.")
    named = getattr(simulator, "parameters", inputs.values())
    return inputs, {name for name, own in inputs.items() if name in stated or own in named}


def _waiting(table: Table, lacking: list[Mask], *, retry: bool, guessed: bool) -> Mask:
    """A gap in a column that is only guessed to be a response does not overrule a row that says `done`."""
    waiting, status = np.any(lacking, axis=0) if lacking else np.ones(len(table), bool), statuses(table)
    if guessed and (column := status_column(table)):
        waiting &= pd.isna(table.labels(column)) | (status != "done")
    return np.asarray(waiting & (retry | (status != "failed")))


def _gaps(table: Table, column: str) -> Mask:
    """A column of dashes has no values either."""
    return np.asarray(pd.isna(table.labels(column)) | (table.kind(column) == "empty"))


def _may_be_response(table: Table, column: str) -> bool:
    is_remark = not _REMARKS.isdisjoint(words_of(column))
    return table.kind(column) in ("number", "empty") and bool(_gaps(table, column).any()) and not is_remark


def _may_be_input(table: Table, column: str) -> bool:
    reason = reason_to_leave_out(table, column)
    return reason is None or (reason == "constant" and table.kind(column) == "number")


def _check_built_in(table: Table, inputs: list[str], strays: list[str]) -> None:
    """Every input has a default, so a misspelt one would otherwise pass."""
    for column in inputs:
        input_named(_header(table, column))
    if strays:
        raise SpecError(
            f"{table.name}: the simulator has no input {listing(strays, 'or')}. Rename it as one of those that "
            "`setpoint cooling --inputs` lists, or pass over it with --ignore."
        )


def _header(table: Table, column: str) -> str:
    """With the unit that is typed beside every number, which reading takes off."""
    if table.kind(column) != "number" or split_unit(column)[1] or table.faults(column):
        return column
    unit = next((split_quantity(text)[1] for text in table.spellings(column)[~_gaps(table, column)]), "")
    return f"{column} [{unit}]" if unit else column


def _typed(name: str, value: object) -> Value:
    if isinstance(value, str):
        return value
    if not is_finite(value):
        raise SpecError(f"{name} is {quote(value)}, but an input must be one finite number, or text.")
    number = float(value)
    return int(number) if number % 1 == 0 and abs(number) < 1e15 else number


def _homes(wanted: Wanted, outcomes: Mapping[int, Outcome]) -> dict[str, str]:
    """The column for each result."""
    names = {name for outcome in outcomes.values() for name in outcome.values if name}
    own = {name: f"simulator's {name}" if name_key(name) in ("status", name_key(NOTE)) else name for name in names}
    lone = wanted.responses[0] if len(wanted.responses) == 1 else "result"
    return {"": lone} | {name: match(own[name], wanted.table.columns) or own[name] for name in names}


def unfilled_of(wanted: Wanted, outcomes: Mapping[int, Outcome]) -> list[str]:
    """The responses that some finished run has left empty."""
    homes = _homes(wanted, outcomes)
    given = {row: {homes[name] for name in found.values} for row, found in outcomes.items() if not found.failure}
    gaps = {column: _gaps(wanted.table, column) for column in wanted.responses}
    return [column for column in gaps if any(gaps[column][row] and column not in given[row] for row in given)]


def filled_sheet(wanted: Wanted, outcomes: Mapping[int, Outcome]) -> pd.DataFrame:
    """No filled cell changes, but for a run's status. A result without a column gets one."""
    table, frame = wanted.table, wanted.table.to_frame()
    taken = any(name_key(column) == "status" for column in table.columns)
    status = status_column(table) or (_STATUS if taken else "status")
    columns = {str(name): cells.astype(object).where(cells.notna(), None).tolist() for name, cells in frame.items()}
    gaps = {column: _gaps(table, column) for column in table.columns}
    columns.setdefault(status, ["done"] * len(frame))
    homes = _homes(wanted, outcomes)
    for row in wanted.rows:
        outcome = outcomes.get(row)
        columns[status][row] = "pending" if outcome is None else "failed" if outcome.failure else "done"
        for name, value in outcome.values.items() if outcome else ():
            if homes[name] not in gaps or gaps[homes[name]][row]:
                columns.setdefault(homes[name], [None] * len(frame))[row] = value
        if outcome and (outcome.failure or NOTE in columns):
            columns.setdefault(NOTE, [None] * len(frame))[row] = outcome.failure
    return pd.DataFrame({_header(table, name) if name in gaps else name: cells for name, cells in columns.items()})
