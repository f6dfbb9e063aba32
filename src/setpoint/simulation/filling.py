"""Writing the outcomes of runs into their sheet."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from setpoint._support.names import match, name_key
from setpoint.data.roles.bookkeeping import status_column
from setpoint.data.tables.table import Table
from setpoint.simulation.columns import FAILURE_NOTE, OWN_STATUS, gaps_in, header_with_unit
from setpoint.simulation.outcomes import UNNAMED, RunOutcome
from setpoint.simulation.pending import PendingRows


def filled_sheet(pending: PendingRows, outcomes: Mapping[int, RunOutcome]) -> pd.DataFrame:
    """Return the sheet with the outcomes so far, which are given by row.

    No filled cell changes, except a run's status and failure note. A result without a column gets a new one.
    """
    table = pending.table
    frame = table.to_frame()
    columns = {str(name): cells.astype(object).where(cells.notna(), None).tolist() for name, cells in frame.items()}
    gaps = {column: gaps_in(table, column) for column in table.columns}
    result_columns = _result_columns(pending, outcomes)
    status = columns.setdefault(_status_header(table), ["done"] * len(frame))

    def put(column: str, row: int, value: Any) -> None:
        if column not in columns:
            columns[column] = [None] * len(frame)
        columns[column][row] = value

    for row in pending.inputs:
        if row not in outcomes:
            status[row] = "pending"
            continue
        outcome = outcomes[row]
        status[row] = "failed" if outcome.failure else "done"
        for name, value in outcome.values.items():
            column = result_columns[name]
            if column not in gaps or gaps[column][row]:
                put(column, row, value)
        if outcome.failure or FAILURE_NOTE in columns:
            put(FAILURE_NOTE, row, outcome.failure)

    headers = {column: header_with_unit(table, column) for column in table.columns}
    return pd.DataFrame({headers.get(name, name): cells for name, cells in columns.items()})


def unfilled_responses(pending: PendingRows, outcomes: Mapping[int, RunOutcome]) -> list[str]:
    """Return the responses that some run has left empty, although it did not fail."""
    result_columns = _result_columns(pending, outcomes)
    columns_given = {}
    for row, outcome in outcomes.items():
        if not outcome.failure:
            columns_given[row] = {result_columns[name] for name in outcome.values}
    unfilled = []
    for response in pending.responses:
        gaps = gaps_in(pending.table, response)
        if any(gaps[row] and response not in given for row, given in columns_given.items()):
            unfilled.append(response)
    return unfilled


def _result_columns(pending: PendingRows, outcomes: Mapping[int, RunOutcome]) -> dict[str, str]:
    """Return the column for each result, by the simulator's name for it."""
    columns = {UNNAMED: pending.responses[0] if len(pending.responses) == 1 else "result"}
    for outcome in outcomes.values():
        for name in outcome.values:
            if name in columns:
                continue
            is_reserved = name_key(name) in ("status", name_key(FAILURE_NOTE))
            header = f"simulator's {name}" if is_reserved else name
            columns[name] = match(header, pending.table.columns) or header
    return columns


def _status_header(table: Table) -> str:
    if column := status_column(table):
        return column
    is_taken = any(name_key(column) == "status" for column in table.columns)
    return OWN_STATUS if is_taken else "status"
