"""The cuts that a monitor learns from: their table as arrays, with the role of each column."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix
from setpoint._support.arguments import as_dictionaries
from setpoint._support.names import quote, split_unit
from setpoint.data.factors import encode_column
from setpoint.data.signal_columns import RECIPE, WINDOW, signal_columns, stored_recipe
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError, TableError
from setpoint.messages import Note
from setpoint.monitor.cut_order import check_order, counter_columns, cutting_times, latest_starts
from setpoint.monitor.history import CutHistory
from setpoint.monitor.roles import Columns, StatedRoles, assign_roles
from setpoint.signals.cut_table import CutTable
from setpoint.signals.extraction import cut_means
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.files import find_file_column
from setpoint.signals.result import BatchOptions, read_signals
from setpoint.spec.axis import Axis
from setpoint.spec.building import build_record
from setpoint.spec.declared import Factor
from setpoint.spec.defaults import complete_axis

# A table with this many columns of numbers may hold the user's own features.
_MANY_NUMBERS = 30

# In such a table, the files of this many rows are looked for. If none exists, the table's features are used.
_FILES_TRIED = 20


@dataclass(frozen=True)
class Cuts:
    """A table of cuts, ready to learn from.

    Attributes:
        table: A row for each cut.
        columns: The role of each column.
        recipe: How the features were made, or None if they are the user's own.
        axes: The cutting parameters, with their tested ranges or labels.
        tools: The name of each tool.
        history: What is known at each cut.
        y: The measured values, with a column for each response. They are NaN where it was not measured.
        starts: For a column that counts cuts or time, the value past which a cut is not its tool's first.
        notes: What to know about the table and the recordings.
    """

    table: Table
    columns: Columns
    recipe: Recipe | None
    axes: tuple[Axis, ...]
    tools: tuple[str, ...]
    history: CutHistory
    y: Matrix
    starts: dict[str, float]
    notes: tuple[Note, ...]

    @property
    def responses(self) -> list[str]:
        """The names of the responses, in the order of the columns of `y`."""
        return list(self.columns.responses)

    @property
    def categorical(self) -> Mask:
        """Which cutting parameters are categories."""
        return np.array([bool(axis.labels) for axis in self.axes], dtype=bool)

    @property
    def independent_units(self) -> Indices:
        """For each cut, what counts as one piece of evidence: its tool, or with only one tool the cut itself."""
        return self.history.tool if len(self.tools) > 1 else np.arange(len(self.y))

    def unit(self, response: str) -> str:
        """Return the unit in a response's header, or an empty text."""
        return split_unit(self.columns.responses[response])[1]


class Tools(NamedTuple):
    """The tools of a table: the number of each row's tool, and the name that each number stands for."""

    codes: Indices
    names: tuple[str, ...]


def stated_roles(
    responses: str | Sequence[str],
    *,
    group: str | None,
    time: str | None,
    parameters: str | Sequence[str] | None,
    features: str | Sequence[str] | None,
    ignore: str | Sequence[str] | None,
    file_column: str | None,
) -> StatedRoles:
    """Check the keywords that name columns. Where there may be several, one name may stand alone."""
    stated: dict[str, object] = {"group": group, "time": time, "file_column": file_column}
    lists = {"responses": responses, "parameters": parameters, "features": features, "ignore": ignore}
    for role, names in lists.items():
        if isinstance(names, str):
            stated[role] = [names]
        elif names is not None:
            stated[role] = names
    return build_record(StatedRoles, as_dictionaries(stated), "The options")


def read_cuts(source: CutTable, roles: StatedRoles, recipe: Recipe, jobs: int) -> Cuts:
    """Read the cuts. Recordings are read too, unless the table already holds their features as `recipe` asks."""
    table = source.table
    for name in [*roles.responses, *filter(None, [roles.group, roles.time])]:
        table.find(name)  # a misspelt name fails before the long work

    used_recipe = stored_recipe(Recipe, table)
    # A table of features is used as it is, unless the options ask for other features.
    needs_recordings = (recipe != used_recipe) if used_recipe else _lists_recordings(source, roles)
    features = None
    notes = (*table.warnings, *table.notes)
    if needs_recordings:
        signals = read_signals(source, recipe, BatchOptions(file_column=roles.file_column), jobs, must_compare=True)
        used_recipe = signals.recipe
        features = signals.features_by_cut
        notes = signals.notes
    elif used_recipe is None and recipe != Recipe():
        raise SpecError(f"{table.name} lists no recordings, so the options for signals have no use. Leave them out.")

    first_rows = first_windows(table, roles.responses)
    by_cut = table.take(first_rows)
    tool, tool_names = read_tools(by_cut, by_cut.find(roles.group) if roles.group else None)
    ignored = [by_cut.find(name) for name in roles.ignore]
    check_order(by_cut, tool, ignored)
    columns = assign_roles(by_cut, roles, tool, used_recipe)

    axes = tuple(_parameter_axis(by_cut, column) for column in columns.parameters)
    parameters = np.array([encode_column(by_cut, axis.name, axis) for axis in axes]).reshape(len(axes), len(by_cut)).T
    times = cutting_times(by_cut, columns.time, tool) if columns.time else None
    if features is None:
        features = features_in(table, columns.features, first_rows)
    age_columns = counter_columns(by_cut, tool, ignored)
    if columns.time:
        age_columns.append(columns.time)
    return Cuts(
        table=by_cut,
        columns=columns,
        recipe=used_recipe,
        axes=axes,
        tools=tool_names,
        history=CutHistory.of(tool, times, parameters, features),
        y=np.column_stack([by_cut.numbers(column) for column in columns.responses.values()]),
        starts=latest_starts(by_cut, tool, age_columns),
        notes=notes,
    )


def first_windows(table: Table, responses: Sequence[str] = ()) -> Indices:
    """Return the row at which each cut starts. That is every row, unless the table has one for each window.

    Raises:
        TableError: If the windows of one cut differ in one of the responses.
    """
    file_column = find_file_column(table) if WINDOW in signal_columns(table) else None
    if file_column is None:
        return np.arange(len(table))
    files = table.spellings(file_column)
    is_later_window = np.append(False, (files[1:] == files[:-1]) & (np.diff(table.numbers(WINDOW)) > 0))
    for response in responses:
        column = table.find(response)
        labels = table.labels(column)
        differs = is_later_window & (labels != np.roll(labels, 1))
        if differs.any():
            raise TableError(
                f"{table.where(int(differs.argmax()), column)}: the windows of one cut differ in {quote(column)}. "
                f"Give them one value; or to take each window as a cut, remove the column {quote(RECIPE)}."
            )
    return np.flatnonzero(~is_later_window)


def features_in(table: Table, columns: Sequence[str], first_rows: Indices) -> Matrix:
    """Return the features that a table holds, averaged over the windows of each cut."""
    return cut_means(np.column_stack([table.numbers(column) for column in columns]), first_rows)


def read_tools(table: Table, column: str | None) -> Tools:
    """Number the tools in the order in which they first appear. Without a column, all cuts are one tool's."""
    if column is None:
        return Tools(np.zeros(len(table), dtype=np.intp), ("",))
    labels = table.labels(column).tolist()
    if None in labels:
        raise TableError(f"{table.where(labels.index(None), column)}: {quote(column)} is empty. Name the cut's tool.")
    spellings = table.spellings(column).tolist()
    if table.kind(column) == "number" and all("." in text for text in spellings):
        labels = spellings  # tool 1.1 is not tool 1.10
    codes = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    return Tools(np.array([codes[label] for label in labels]), tuple(codes))


def _lists_recordings(source: CutTable, roles: StatedRoles) -> bool:
    """Return whether to read the table's files. A table of the user's own features may name files that are not here."""
    table = source.table
    column = find_file_column(table, roles.file_column)
    if column is None or roles.features:
        return False
    if sum(table.kind(name) == "number" for name in table.columns) < _MANY_NUMBERS:
        return True
    return any((source.folder / name).is_file() for name in table.spellings(column)[:_FILES_TRIED] if name)


def _parameter_axis(table: Table, column: str) -> Axis:
    if table.kind(column) == "number":
        values = table.numbers(column)
        return Axis(column, split_unit(column)[1], low=float(np.nanmin(values)), high=float(np.nanmax(values)))
    labels = np.array([label for label in table.labels(column) if label], dtype=object)
    return complete_axis(column, "", Factor(), labels)
