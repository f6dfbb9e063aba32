"""Run sheets: new runs in the columns of the user's table, after a copy of the earlier ones."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Indices, Labels, Matrix, Vector
from setpoint._support.names import label_key, name_key, quote
from setpoint.data.roles.bookkeeping import order_column, status_column
from setpoint.data.sheets.copying import NumberStyle, copy_cells
from setpoint.data.sheets.formats import sheet_bytes
from setpoint.data.sheets.overwriting import write_sheet
from setpoint.data.sheets.start import Start
from setpoint.data.tables.table import Table
from setpoint.data.tables.units import split_quantity
from setpoint.errors import SpecError
from setpoint.spec.axis import Axis
from setpoint.spec.space import Space


@dataclass(frozen=True, repr=False, eq=False)
class RunSheet:
    """Displays as its sheet in a notebook."""

    sheet: pd.DataFrame
    planned: list[str]  # the columns that come filled in
    inputs: tuple[Path, ...]
    start: Start

    def content(self, path: Path) -> bytes:
        """Return the run sheet as a file of this name would hold it, with the decimal mark of the study's table."""
        return sheet_bytes(self.sheet, path, self.start.decimal, _labelled(self.start), self.start.worksheet)

    def save(self, path: str | PathLike[str]) -> Path | None:
        """Write the run sheet as xlsx or CSV. A file that the user has changed is never replaced.

        Returns:
            Where a copy of an earlier CSV sheet was kept, if nothing showed whether it had been changed.
        """
        path = Path(path)
        return write_sheet(self.content(path), self.sheet, self.planned, path, self.inputs, self.start.decimal)

    def _repr_html_(self) -> str:
        return self.sheet.to_html(index=False, na_rep="")


def new_runs(
    space: Space, settings: Matrix, blocks: Indices | None, start: Start, earlier: Table | None
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The earlier runs with every column that they had, the new ones numbered after them, and the planned columns.

    `blocks` count on from the last. Without them the new runs are a block of their own only if there are several.
    """
    if taken := [name for name in start.headers.values() if name_key(name) in ("run", "block", "status")]:
        raise SpecError(f"A run sheet has a column {quote(taken[0])} of its own. Give yours another name.")
    frame, (run, block, status) = _earlier(earlier, start) if earlier else (pd.DataFrame(), ("run", "block", "status"))
    last_run, last_block = (_last(frame, column) for column in (run, block))
    labels = frame[block].dropna().unique() if block in frame else []
    numbered = last_block + 1 + (0 if blocks is None else blocks)
    axes = [(axis, values) for axis, values in zip(space.axes, settings.T, strict=True) if axis.role != "noise"]
    factors = {start.headers[axis.name]: _cells(axis, values, start) for axis, values in axes}
    new = pd.DataFrame(
        {
            run: last_run + 1 + np.arange(len(settings)),
            block: labels[0] if blocks is None and len(labels) == 1 else numbered,
            **factors,
        }
    )
    new = new.assign(**{header: np.nan for header in start.headers.values() if header not in new} | {status: "pending"})
    return frame, new, [run, block, status, *factors]


def _labelled(start: Start) -> list[str]:
    """Return the columns whose levels, such as `0,5 bar`, look like numbers but must not be respelt."""
    axes = [axis for axis in start.space.axes if any(split_quantity(label)[1] for label in axis.labels)]
    return [start.headers[axis.name] for axis in axes]


def _cells(axis: Axis, values: Vector, start: Start) -> Vector | Labels:
    """Spell a factor's new values as the table spells its own, so that they can stand in one column."""
    return axis.column(values) if axis.labels else start.styles.get(axis.name, NumberStyle()).spell(values)


def joined(before: pd.DataFrame, new: pd.DataFrame, table: Table) -> pd.DataFrame:
    if (column := next((c for c in table.columns if name_key(c) == "status"), None)) and status_column(table) is None:
        raise SpecError(
            f"{table.name}: {quote(column)} is not done, pending or failed, as a run sheet's is. Rename it."
        )
    return pd.concat([before, new], ignore_index=True)


def _earlier(table: Table, start: Start) -> tuple[pd.DataFrame, tuple[str, str, str]]:
    """With the run sheet's own columns added where the table lacks them."""
    frame = copy_cells(table, _labelled(start))
    spelt = {name_key(column): column for column in table.columns}
    run, block, status = (
        order_column(table) or spelt.get("run", "run"),
        start.block or spelt.get("block", "block"),
        spelt.get("status", "status"),
    )
    if run not in frame:
        frame.insert(0, run, np.arange(1, len(frame) + 1))
    if block not in frame:
        frame.insert(1, block, 1)
    if status not in frame or status_column(table):
        frame[status] = _statuses_now(table, start)
    return frame, (run, block, status)


def _statuses_now(table: Table, start: Start) -> list[str]:
    """Return each run's status as typed, except that one with a result is no longer pending."""
    responses = [header for name, header in start.headers.items() if name not in start.space.names]
    has_result = np.any([~np.isnan(table.readable_numbers(header)) for header in responses], axis=0)
    column = status_column(table)
    typed = table.labels(column) if column else [None] * len(table)
    statuses: list[str] = []
    for label, is_finished in zip(typed, has_result, strict=True):
        if label is None or label_key(label) == "pending":
            statuses.append("done" if is_finished else "pending")
        else:
            statuses.append(label)
    return statuses


def _last(frame: pd.DataFrame, column: str) -> int:
    return int(pd.to_numeric(frame[column], errors="coerce").fillna(0).max()) if column in frame else 0
