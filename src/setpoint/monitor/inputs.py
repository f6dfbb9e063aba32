"""What a fitted monitor needs to know of new cuts, from their table or as the user states it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._support.names import hint, match, name_key, plain, quote
from setpoint.data.factors import code
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError, TableError
from setpoint.monitor.model import Monitor as FittedMonitor
from setpoint.monitor.order import cutting_times
from setpoint.signals.recipe import Recipe


def fitted_recipe(fitted: FittedMonitor) -> Recipe:
    if fitted.recipe is None:
        raise SpecError(
            "The monitor was fitted on your own features, so it cannot read recordings. Give it a table of those."
        )
    return fitted.recipe


def check_cut_time(fitted: FittedMonitor, cut_time: float | None) -> None:
    if fitted.time and not (cut_time is not None and 0 <= cut_time < np.inf):
        raise SpecError(
            f"The monitor needs {quote(fitted.time)}. Add that column, or say how much each cut adds with --cut-time."
        )


def tool_column(fitted: FittedMonitor, table: Table) -> str | None:
    """Without it the cuts are one tool's, unless another column seems to name several."""
    if fitted.group is None or (found := match(fitted.group, table.columns)):
        return fitted.group and found
    for column in table.columns:
        named = any(word in name_key(column) for word in ("tool", name_key(fitted.group)))
        if named and column not in fitted.responses and 1 < len(set(table.labels(column))) <= len(table) / 2:
            raise TableError(
                f"{table.name} has no column {quote(fitted.group)}. If {quote(column)} names the tools, say so with "
                f"--group; or add that column."
            )
    return None


def cut_times(fitted: FittedMonitor, table: Table, tool: Indices, cut_time: float | None) -> Vector | None:
    if fitted.time is None:
        return None
    if column := match(fitted.time, table.columns):
        return cutting_times(table, column, tool)
    check_cut_time(fitted, cut_time)
    return (pd.Series(tool).groupby(tool).cumcount().to_numpy() + 1.0) * (cut_time or 0)


def coded_parameters(fitted: FittedMonitor, stated: Mapping[str, object], table: Table | None) -> Matrix:
    """From the table's columns, or else the stated values."""
    names = [axis.name for axis in fitted.parameters]
    if unknown := [name for name in stated if match(name, names) is None]:
        raise SpecError(f"{quote(unknown[0])} is not a cutting parameter of the monitor. {hint(unknown[0], names)}")
    given = {match(name, names): value for name, value in stated.items()}
    found = np.empty((len(table) if table else 1, len(names)))
    for j, axis in enumerate(fitted.parameters):
        if table and (column := match(axis.name, table.columns, TableError)):
            if axis.name in given:
                raise SpecError(f"{quote(axis.name)} is both stated and a column of {table.name}. Keep one.")
            found[:, j] = code(table, column, axis)
        elif axis.name in given:
            cell = table_from_frame(pd.DataFrame({axis.name: [given[axis.name]]}))
            found[:, j] = code(fitted.as_learned(cell), axis.name, axis)
        else:
            example = plain(axis.labels[0] if axis.labels else axis.low)
            raise SpecError(
                f"The monitor needs {quote(axis.name)}. Add that column, or state it, as in --given "
                f"{quote(f'{axis.name}={example}')}."
            )
    return found
