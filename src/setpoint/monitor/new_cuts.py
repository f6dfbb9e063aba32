"""What a fitted monitor needs to know of new cuts, from their table or as the user states it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._support.names import did_you_mean, join, match, name_key, plain, quote
from setpoint.data.factors import encode_column
from setpoint.data.signal_columns import stored_recipe
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError, TableError
from setpoint.messages import Option, Phrase
from setpoint.monitor.cut_order import cutting_times
from setpoint.monitor.cuts import features_in, first_windows
from setpoint.monitor.history import cut_counts
from setpoint.monitor.model import FittedMonitor
from setpoint.signals.batch import fault_cell
from setpoint.signals.cut_table import CutTable
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.files import find_file_column
from setpoint.signals.result import BatchOptions, read_signals
from setpoint.spec.axis import Axis

# A table's features can be used only if its recipe and the monitor's agree in these options.
_MUST_AGREE = ("rate", "trim", "window", "wavelet", "level")


class NewCuts(NamedTuple):
    """New cuts with their features.

    Attributes:
        table: A row for each cut.
        features: The monitor's features of each.
        faults: What is wrong with each recording, or None if the features came from the table.
    """

    table: Table
    features: Matrix
    faults: list[str | None] | None


def read_new_cuts(fitted: FittedMonitor, source: CutTable, file_column: str | None, jobs: int) -> NewCuts:
    """Take the monitor's features from the table if it has them, and otherwise from its recordings."""
    table = fitted.as_learned(source.table)
    stored = stored_recipe(Recipe, table)
    if stored and fitted.recipe:
        differing = [name for name in _MUST_AGREE if getattr(stored, name) != getattr(fitted.recipe, name)]
        if differing:
            raise TableError(
                f"The features in {table.name} differ from the monitor's in {join(differing)}. "
                "Give it the table of cuts."
            )
    if fitted.recipe is None or fitted.features[0] in table.columns:
        first_rows = first_windows(table)
        return NewCuts(table.take(first_rows), features_in(table, fitted.features, first_rows), faults=None)
    if find_file_column(table, file_column) is None:
        raise TableError(
            f'{table.name} has neither recordings nor the features that the monitor knows. Add a column "file".'
        )
    options = BatchOptions(file_column=file_column)
    signals = read_signals(CutTable(table, source.folder), fitted.recipe, options, jobs, must_compare=True)
    return NewCuts(table, signals.features_by_cut, [fault_cell(cut.faults) for cut in signals.cuts])


def required_recipe(fitted: FittedMonitor) -> Recipe:
    """Return the recipe by which the monitor reads recordings. Refuse if it has none."""
    if fitted.recipe is None:
        raise SpecError(
            "The monitor was fitted on your own features, so it cannot read recordings. Give it a table of those."
        )
    return fitted.recipe


def check_cut_time(fitted: FittedMonitor, cut_time: float | None) -> None:
    """Refuse to go on without the time that a cut adds, if the monitor ages tools by their cutting time."""
    is_given = cut_time is not None and 0 <= cut_time < np.inf
    if fitted.time and not is_given:
        raise SpecError(
            f"The monitor needs {quote(fitted.time)}. Add that column, or say how much each cut adds with ",
            Option("cut_time"),
            ".",
        )


def tool_column(fitted: FittedMonitor, table: Table) -> str | None:
    """Return the column that names the tools, as in training, or None if the cuts are one tool's.

    Raises:
        TableError: If that column is missing, and another seems to name several tools.
    """
    if fitted.group is None:
        return None
    as_in_training = match(fitted.group, table.columns)
    if as_in_training:
        return as_in_training
    for column in table.columns:
        is_named_alike = "tool" in name_key(column) or name_key(fitted.group) in name_key(column)
        if is_named_alike and column not in fitted.responses and _has_repeated_labels(table, column):
            raise TableError(
                f"{table.name} has no column {quote(fitted.group)}. If {quote(column)} names the tools, say so with ",
                Option("group"),
                "; or add that column.",
            )
    return None


def times_so_far(fitted: FittedMonitor, table: Table, tool: Indices, cut_time: float | None) -> Vector | None:
    """Return the tool's cutting time at each cut, from its column or `cut_time`. None if the monitor counts cuts."""
    if fitted.time is None:
        return None
    column = match(fitted.time, table.columns)
    if column:
        return cutting_times(table, column, tool)
    check_cut_time(fitted, cut_time)
    return cut_counts(tool) * (cut_time or 0)


def coded_parameters(fitted: FittedMonitor, stated: Mapping[str, object], table: Table | None = None) -> Matrix:
    """Return each cut's parameters, from the table's columns or else as stated. Without a table there is one row."""
    names = [axis.name for axis in fitted.parameters]
    given = {}
    for name, value in stated.items():
        known = match(name, names)
        if known is None:
            raise SpecError(f"{quote(name)} is not a cutting parameter of the monitor. {did_you_mean(name, names)}")
        given[known] = value

    coded = np.empty((len(table) if table else 1, len(names)))
    for position, axis in enumerate(fitted.parameters):
        column = match(axis.name, table.columns, TableError) if table else None
        if table and column:
            if axis.name in given:
                raise SpecError(f"{quote(axis.name)} is both stated and a column of {table.name}. Keep one.")
            coded[:, position] = encode_column(table, column, axis)
        elif axis.name in given:
            cell = table_from_frame(pd.DataFrame({axis.name: [given[axis.name]]}))
            coded[:, position] = encode_column(fitted.as_learned(cell), axis.name, axis)
        else:
            raise _missing_parameter(axis)
    return coded


def _has_repeated_labels(table: Table, column: str) -> bool:
    """Return whether a column has several labels, with two rows or more for each on average."""
    return 1 < len(set(table.labels(column))) <= len(table) / 2


def _missing_parameter(axis: Axis) -> SpecError:
    example = axis.labels[0] if axis.labels else axis.low
    pair = quote(f"{axis.name}={plain(example)}")
    how = Phrase(python=f"parameters={ {axis.name: example}!r}", command=f"--given {pair}")
    return SpecError(f"The monitor needs {quote(axis.name)}. Add that column, or state it, as in ", how, ".")
