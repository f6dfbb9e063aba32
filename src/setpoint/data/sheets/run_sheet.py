"""Run sheets: new runs in the columns of the user's table, after a copy of the earlier ones."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Indices, Labels, Matrix, Vector
from setpoint._support.names import label_key, name_key, quote
from setpoint.data.roles.bookkeeping import order_column, status_column
from setpoint.data.sheets.copying import NumberStyle, copy_cells
from setpoint.data.sheets.formats import sheet_bytes
from setpoint.data.sheets.overwriting import write_sheet
from setpoint.data.sheets.start import DesignStart
from setpoint.data.tables.table import Table
from setpoint.data.tables.units import split_quantity
from setpoint.errors import SpecError
from setpoint.spec.axis import Axis
from setpoint.spec.space import Space


class _OwnColumns(NamedTuple):
    """The headers of the three columns that every run sheet has. A user's table may spell them in its own way."""

    run: str = "run"
    block: str = "block"
    status: str = "status"


class SheetParts(NamedTuple):
    """The two halves of a run sheet, before they are joined.

    Attributes:
        earlier: The earlier runs, with every column that they had.
        new: The new runs, numbered after the earlier ones.
        planned: The columns that come filled in.
    """

    earlier: pd.DataFrame
    new: pd.DataFrame
    planned: list[str]


@dataclass(frozen=True, repr=False, eq=False)
class RunSheet:
    """A table of runs to make, which can be saved for the user to fill in.

    Attributes:
        sheet: A row for each run.
        planned: The columns that come filled in.
        inputs: The files that the runs were planned from, which are never overwritten.
        start: The space and the earlier runs, and how the study's table is written.
    """

    sheet: pd.DataFrame
    planned: list[str]
    inputs: tuple[Path, ...]
    start: DesignStart

    def content(self, path: Path) -> bytes:
        """Return the run sheet as a file of this name would hold it, with the decimal mark of the study's table.

        Args:
            path: The file's name, which ends in .xlsx or .csv. Nothing is written.
        """
        return sheet_bytes(self.sheet, path, self.start.decimal, _labelled(self.start), self.start.worksheet)

    def save(self, path: str | PathLike[str]) -> list[Path]:
        """Write the run sheet as xlsx or CSV. A file that the user has changed is never replaced.

        Args:
            path: Where to write. It ends in .xlsx or .csv.

        Returns:
            The sheet's path. If it replaced a CSV sheet that showed no sign of whether it had been changed, the path of
            the earlier sheet's copy follows.
        """
        path = Path(path)
        copy = write_sheet(self.content(path), self.sheet, self.planned, path, self.inputs, self.start.decimal)
        return [path, copy] if copy else [path]

    def _repr_html_(self) -> str:
        return self.sheet.to_html(index=False, na_rep="")


def new_runs(
    space: Space, settings: Matrix, blocks: Indices | None, start: DesignStart, earlier: Table | None
) -> SheetParts:
    """Lay out new runs in the columns of the earlier ones.

    Args:
        space: The factors.
        settings: The coded settings of the new runs.
        blocks: The block of each new run, from 0; in the sheet they are numbered after the earlier blocks. If None,
            the new runs join the earlier runs' block if there is exactly one, and otherwise form a new block.
        start: The headers of the study's table, and how it spells numbers.
        earlier: The table of earlier runs, if they are to be copied.
    """
    for header in start.headers.values():
        if name_key(header) in _OwnColumns():
            raise SpecError(f"A run sheet has a column {quote(header)} of its own. Give yours another name.")
    own = _OwnColumns()
    before = pd.DataFrame()
    if earlier:
        own = _own_columns_of(earlier, start)
        before = _earlier_runs(earlier, start, own)
    factors = {
        start.headers[axis.name]: _cells(axis, values, start)
        for axis, values in zip(space.axes, settings.T, strict=True)
        if axis.role != "noise"
    }
    run_numbers = _last_number(before, own.run) + 1 + np.arange(len(settings))
    columns = {own.run: run_numbers, own.block: _new_blocks(before, own.block, blocks), **factors}
    for header in start.headers.values():
        columns.setdefault(header, np.nan)  # for the user to fill in
    columns[own.status] = "pending"
    return SheetParts(earlier=before, new=pd.DataFrame(columns), planned=[*own, *factors])


def _new_blocks(before: pd.DataFrame, column: str, blocks: Indices | None) -> object:
    """Return the block of each new run, or the one block of them all."""
    next_block = _last_number(before, column) + 1
    if blocks is not None:
        return next_block + blocks
    labels = before[column].dropna().unique() if column in before else []
    return labels[0] if len(labels) == 1 else next_block


def _labelled(start: DesignStart) -> list[str]:
    """Return the columns whose levels, such as `0,5 bar`, look like numbers but must not be respelt."""
    axes = [axis for axis in start.space.axes if any(split_quantity(label)[1] for label in axis.labels)]
    return [start.headers[axis.name] for axis in axes]


def _cells(axis: Axis, values: Vector, start: DesignStart) -> Vector | Labels:
    """Spell a factor's new values as the table spells its own, so that they can stand in one column."""
    return axis.column(values) if axis.labels else start.styles.get(axis.name, NumberStyle()).spell(values)


def after_earlier_runs(before: pd.DataFrame, new: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Join the earlier runs and the new ones. A table whose `status` column means something else is refused."""
    named_status = [column for column in table.columns if name_key(column) == "status"]
    if named_status and status_column(table) is None:
        raise SpecError(
            f"{table.name}: {quote(named_status[0])} is not done, pending or failed, as a run sheet's is. Rename it."
        )
    return pd.concat([before, new], ignore_index=True)


def _own_columns_of(table: Table, start: DesignStart) -> _OwnColumns:
    spellings = {name_key(column): column for column in table.columns}
    return _OwnColumns(
        run=order_column(table) or spellings.get("run", "run"),
        block=start.block or spellings.get("block", "block"),
        status=spellings.get("status", "status"),
    )


def _earlier_runs(table: Table, start: DesignStart, own: _OwnColumns) -> pd.DataFrame:
    """Return the table's cells, with the run sheet's own columns added where it lacks them."""
    frame = copy_cells(table, _labelled(start))
    if own.run not in frame:
        frame.insert(0, own.run, np.arange(1, len(frame) + 1))
    if own.block not in frame:
        frame.insert(1, own.block, 1)
    if own.status not in frame or status_column(table):
        frame[own.status] = _statuses_now(table, start)
    return frame


def _statuses_now(table: Table, start: DesignStart) -> list[str]:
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


def _last_number(frame: pd.DataFrame, column: str) -> int:
    """Return the highest number in a column, or 0 if there is no such column."""
    if column not in frame:
        return 0
    return int(pd.to_numeric(frame[column], errors="coerce").fillna(0).max())
