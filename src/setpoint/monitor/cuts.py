"""A table of cuts as arrays, and the role of each of its columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix
from setpoint._support.names import quote, split_unit
from setpoint.data.factors import code
from setpoint.data.signal_columns import RECIPE, WINDOW, signal_columns, stated_recipe
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError, TableError
from setpoint.monitor.order import check_order, counters, cutting_times, latest_starts
from setpoint.monitor.roles import Columns, Roles, sort_columns
from setpoint.monitor.service import Service
from setpoint.signals.extraction import cut_means
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.files import file_column
from setpoint.signals.tabulating import Options, tabulate
from setpoint.spec.axis import Axis
from setpoint.spec.declared import Factor
from setpoint.spec.defaults import complete_axis


@dataclass(frozen=True)
class Cuts:
    table: Table  # a row for each cut
    columns: Columns
    recipe: Recipe | None  # None if the features are the user's own
    axes: tuple[Axis, ...]  # the cutting parameters
    tools: tuple[str, ...]
    service: Service
    y: Matrix  # a column for each response; NaN where it was not measured
    starts: dict[str, float]  # of a counter or the time: past which a cut is not its tool's first
    notes: tuple[str, ...]

    @property
    def responses(self) -> list[str]:
        return list(self.columns.responses)

    @property
    def categorical(self) -> Mask:
        return np.array([bool(axis.labels) for axis in self.axes], dtype=bool)

    def unit(self, response: str) -> str:
        return split_unit(self.columns.responses[response])[1]


def read_cuts(table: Table, folder: Path, roles: Roles, recipe: Recipe, jobs: int) -> Cuts:
    """Recordings are read unless the table already holds their features, made as `recipe` asks."""
    for name in [*roles.responses, *filter(None, [roles.group, roles.time])]:
        table.find(name)  # a misspelt name fails before the long work
    made, notes, found = stated_recipe(table), table.notes, None
    if (made is None and _lists_recordings(table, folder, roles)) or (made and recipe != made):
        found = tabulate(table, folder, recipe, Options(roles.file_column), jobs, alike=True)
        made, notes = found.recipe, found.notes
    elif made is None and recipe != Recipe():
        raise SpecError(f"{table.name} lists no recordings, so the options for signals have no use. Leave them out.")
    whole, starts = whole_cuts(table, roles.responses)
    tool, tools = tool_codes(whole, roles.group and whole.find(roles.group))
    check_order(whole, tool, ignored := [whole.find(name) for name in roles.ignore])
    columns = sort_columns(whole, roles, tool, made)
    axes = tuple(_axis(whole, column) for column in columns.parameters)
    parameters = np.array([code(whole, axis.name, axis) for axis in axes]).reshape(len(axes), len(whole)).T
    times = cutting_times(whole, columns.time, tool) if columns.time else None
    service = Service.of(
        tool, times, parameters, found.by_cut if found else features_of(table, columns.features, starts)
    )
    y = np.column_stack([whole.numbers(column) for column in columns.responses.values()])
    latest = latest_starts(whole, tool, [*counters(whole, tool, ignored), *filter(None, [columns.time])])
    return Cuts(whole, columns, made, axes, tools, service, y, latest, notes)


def whole_cuts(table: Table, responses: Sequence[str] = ()) -> tuple[Table, Indices]:
    """A row for each cut, and where its windows start in the table."""
    if WINDOW not in signal_columns(table) or (column := file_column(table, None)) is None:
        return table, np.arange(len(table))
    names = table.spellings(column)
    later = np.append(False, (names[1:] == names[:-1]) & (np.diff(table.numbers(WINDOW)) > 0))
    for response in map(table.find, responses):
        labels = table.labels(response)
        for row in np.flatnonzero(later & (labels != np.roll(labels, 1))).tolist():
            raise TableError(
                f"{table.where(row, response)}: the windows of one cut differ in {quote(response)}. Give them one "
                f"value; or to take each window as a cut, remove the column {quote(RECIPE)}."
            )
    return table.take(np.flatnonzero(~later)), np.flatnonzero(~later)


def _lists_recordings(table: Table, folder: Path, roles: Roles) -> bool:
    """A table of the user's own features may name files that are elsewhere."""
    if (column := file_column(table, roles.file_column)) is None or roles.features:
        return False
    numbers = sum(table.kind(name) == "number" for name in table.columns)
    return numbers < 30 or any((folder / name).is_file() for name in table.spellings(column)[:20] if name)


def features_of(table: Table, names: Sequence[str], starts: Indices) -> Matrix:
    return cut_means(np.column_stack([table.numbers(name) for name in names]), starts)


def tool_codes(table: Table, column: str | None) -> tuple[Indices, tuple[str, ...]]:
    """Tool 1.1 is not tool 1.10."""
    if column is None:
        return np.zeros(len(table), dtype=np.intp), ("",)
    labels, spellings = table.labels(column).tolist(), table.spellings(column).tolist()
    if None in labels:
        raise TableError(f"{table.where(labels.index(None), column)}: {quote(column)} is empty. Name the cut's tool.")
    labels = spellings if table.kind(column) == "number" and all("." in text for text in spellings) else labels
    codes = {label: k for k, label in enumerate(dict.fromkeys(labels))}
    return np.array([codes[label] for label in labels]), tuple(codes)


def _axis(table: Table, column: str) -> Axis:
    if table.kind(column) == "number":
        return Axis(
            column,
            split_unit(column)[1],
            low=float(np.nanmin(table.numbers(column))),
            high=float(np.nanmax(table.numbers(column))),
        )
    return complete_axis(
        column, "", Factor(), np.array([label for label in table.labels(column) if label], dtype=object)
    )
