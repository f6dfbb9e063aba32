"""From the rows that a user wants predicted to coded settings."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setpoint.arrays import Matrix
from setpoint.errors import TableError
from setpoint.names import hint, match, quote, split_unit
from setpoint.spec import Axis, Space
from setpoint.tables import Table, read_table, table_from_frame

Rows = pd.DataFrame | Mapping[str, Any] | Sequence[Mapping[str, Any]] | str | PathLike[str]


def read_settings(path: Path, space: Space, **options: str | None) -> Table:
    """The table, from the sheet that has the factors. `options` are those of `read_table`."""
    return read_table(path, wanted=[split_unit(space.names[j])[0] for j in space.where("set")], **options)


def table_of(rows: "Rows | Table", space: Space) -> Table:
    if isinstance(rows, Table):
        return rows
    if isinstance(rows, str | PathLike):
        return read_settings(Path(rows), space)
    return table_from_frame(pd.DataFrame([rows] if isinstance(rows, Mapping) else rows))


def settings_from(table: Table, space: Space) -> tuple[Matrix, list[int]]:
    """The coded settings, and the noise columns that the table lacks."""
    settings, absent = np.zeros((len(table), len(space.axes))), []
    for j, axis in enumerate(space.axes):
        if column := find_column(axis, table.columns, table.name):
            settings[:, j] = axis.encode(table.labels(column)) if axis.labels else table.numbers(column)
        elif axis.role == "noise":
            absent.append(j)
        if axis.role == "given":
            settings[np.isnan(settings[:, j]) | (column is None), j] = axis.levels[0]
    return settings, absent


def find_column(axis: Axis, columns: Sequence[str], place: str) -> str | None:
    """None only for a given or noise factor, which may be left out."""
    bare = split_unit(axis.name)[0]
    if axis.name in columns:
        return axis.name
    if column := match(f"{bare} [{axis.unit}]" if axis.unit else axis.name, columns, TableError):
        return column
    if other := match(bare, columns, TableError):
        raise TableError(
            f"{place}: the model takes {quote(bare)} in {axis.unit}, but the column is {quote(other)}. Convert it."
        )
    if axis.role == "set":
        raise TableError(f"{place} has no column {quote(axis.name)}, which the model needs. {hint(bare, columns)}")
    return None
