"""From the rows that a user wants predicted to coded settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._support.jobs.bars import progress
from setpoint._support.names import hint, listing, match, name_key, nearest, quote, split_unit
from setpoint.data.factors import code
from setpoint.data.tables.cells import words_of
from setpoint.data.tables.durations import is_time_pattern
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.grades import check_grades
from setpoint.data.tables.reading import read_table
from setpoint.data.tables.table import Table
from setpoint.data.tables.units import is_unit, same_unit
from setpoint.errors import TableError
from setpoint.spec.axis import Axis
from setpoint.spec.space import Space

Rows = pd.DataFrame | Mapping[str, Any] | Sequence[Mapping[str, Any]] | str | PathLike[str]

_MISSPELT = 0.92  # a spare column this like a given or noise factor is not passed over
_ALIKE = 0.8
_PREDICTION_SUFFIXES = ("_predicted", "_low", "_high")


def read_settings(path: Path, space: Space, **options: str | None) -> Table:
    """The table, from the sheet that has the factors. `options` are those of `read_table`."""
    with progress("Reading the table"):
        return read_table(path, wanted=[split_unit(space.names[j])[0] for j in space.where("set")], **options)


def table_of(rows: "Rows | Table", space: Space, **reading: str | None) -> Table:
    if isinstance(rows, Table):
        return rows
    if isinstance(rows, str | PathLike):
        return read_settings(Path(rows), space, **reading)
    return table_from_frame(pd.DataFrame([rows] if isinstance(rows, Mapping) else rows))


def with_new_grades(space: Space, rows: Table | Mapping[str, object]) -> Space:
    """With further levels for the designations that no run had. They are known by their properties."""
    if (fused := space.materials) is None:
        return space
    axes, columns = list(space.axes), rows.columns if isinstance(rows, Table) else list(rows)
    for j in map(space.names.index, fused.factors):
        column = _find_column(axes[j], columns, rows.name if isinstance(rows, Table) else "The setting")
        if column and (isinstance(rows, Table) or rows[column] not in axes[j].labels):
            axis, stated = axes[j], check_grades(table_of(rows, space), column, fused.grades.describe)
            same = fused.grades.aliases([*axis.labels, *stated])
            aliases = axis.aliases | {alias: label for alias, label in same.items() if alias != label}
            axes[j] = replace(axis, labels=tuple(dict.fromkeys([*axis.labels, *same.values()])), aliases=aliases)
    return space if tuple(axes) == space.axes else replace(space, axes=tuple(axes))


def settings_from(table: Table, space: Space) -> tuple[Matrix, list[int]]:
    """The coded settings, and the noise columns that the table lacks."""
    return _coded(space, table.columns, len(table), lambda axis, column: _code(table, column, axis), table.name)


def setting_from(
    values: Mapping[str, object], space: Space, as_learned: Callable[[Table], Table] = lambda table: table
) -> tuple[Matrix, list[int]]:
    """Code one dictionary. Anything but plain numbers and levels is read as a cell, through `as_learned`."""

    def read(axis: Axis, name: str) -> Vector | float:
        value = values[name]
        if axis.labels and value in axis.labels:
            return axis.labels.index(str(value))
        if not axis.labels and isinstance(value, int | float) and abs(value) < 1e100:
            return value
        return _code(as_learned(table_of({name: value}, space)), name, axis)

    return _coded(space, list(values), 1, read, "The setting")


def _code(table: Table, column: str, axis: Axis) -> Vector:
    if not axis.labels:
        values = table.numbers(column)
        _check_cell_unit(table, column, axis)
        _check_not_learned_as_fraction(table, column, axis)
        _check_not_hours(table, column, axis)
        return values
    # A few rows cannot show that `CO` and `Co` are two levels, but the model knows.
    codes = code(table, column, axis)
    spellings = table.spellings(column)
    for position, label in enumerate(axis.labels):
        codes[spellings == label] = position
    return codes


def _coded(
    space: Space, columns: Sequence[str], size: int, read: Callable[[Axis, str], Vector | float], place: str
) -> tuple[Matrix, list[int]]:
    settings, absent = np.zeros((size, len(space.axes))), []
    found = [_find_column(axis, columns, place) for axis in space.axes]
    spare = [column for column in columns if column not in found]
    for j, (axis, column) in enumerate(zip(space.axes, found, strict=True)):
        bare = split_unit(axis.name)[0]
        if column:
            settings[:, j] = read(axis, column)
        elif axis.role == "set" or (spare and nearest(bare, spare, _MISSPELT)):
            advice = hint(bare, spare) if spare else "Add it."
            raise TableError(f"{place} has no column {quote(axis.name)}, a factor of the model. {advice}")
        elif axis.role == "noise":
            absent.append(j)
        if axis.role == "given":
            settings[np.isnan(settings[:, j]) | (column is None), j] = axis.levels[0]
    return settings, absent


def setting_warnings(table: Table, space: Space) -> list[str]:
    """Name the empty cells that are filled in, and the columns that look like a factor which the table lacks."""
    found = [_find_column(axis, table.columns, table.name) for axis in space.axes]
    spare = [column for column in table.columns if column not in found]
    warnings = []
    for axis, column in zip(space.axes, found, strict=True):
        if column is None:
            if alike := columns_like(axis.name, spare):
                warnings.append(
                    f"{table.name} has no column {quote(axis.name)}, and {listing(alike, 'or')} is not used for it. "
                    "If it is that factor, give it that name."
                )
            continue
        empty = np.flatnonzero(np.isnan(_code(table, column, axis)))
        if len(empty):
            stand_in = "its given value" if axis.role == "given" else "a typical value of the earlier runs"
            warnings.append(
                f"{quote(column)} is empty in {table.rows_text(empty)}, so {stand_in} is assumed. Fill it in."
            )
    return warnings


def spare_columns(table: Table, space: Space) -> list[str]:
    """Return the columns that are neither factors of the model nor predictions."""
    found = [_find_column(axis, table.columns, table.name) for axis in space.axes]
    return [column for column in table.columns if column not in found and not column.endswith(_PREDICTION_SUFFIXES)]


def columns_like(name: str, columns: Sequence[str]) -> list[str]:
    """Return the columns whose name is this one with more words, or misspelt."""
    bare = split_unit(name)[0]
    words = set(words_of(bare))
    return [
        column
        for column in columns
        if (words and words <= set(words_of(split_unit(column)[0]))) or nearest(bare, [column], _ALIKE)
    ]


def measured_column(response: str, unit: str, table: Table) -> str | None:
    """Find the response's column, which must be in the model's unit if it states one."""
    axis = Axis(response, unit)
    column = _find_column(axis, table.columns, table.name)
    if column is not None:
        _check_cell_unit(table, column, axis)
    return column


def _find_column(axis: Axis, columns: Sequence[str], place: str) -> str | None:
    if axis.name in columns:
        return axis.name
    bare = split_unit(axis.name)[0]
    column = match(f"{bare} [{axis.unit}]" if axis.unit else axis.name, columns, TableError)
    if column is not None and (not axis.unit or name_key(split_unit(column)[1]) != name_key(axis.unit)):
        return column
    column = column or match(bare, columns, TableError)
    if column is None or _header_allows(split_unit(column)[1], axis.unit):
        return column
    raise TableError(
        f"{place}: the model takes {quote(bare)} in {axis.unit}, but the column is {quote(column)}. Convert it."
    )


def _header_allows(header_unit: str, unit: str) -> bool:
    """Return whether the numbers under a header that ends in `header_unit` can be in the model's unit."""
    if not header_unit or same_unit(header_unit, unit):
        return True
    if unit == "%":
        return not is_unit(header_unit)  # the model learned the unit from the cells, as under "Yield (Y1)"
    return unit == "s" and is_time_pattern(header_unit)


def _check_cell_unit(table: Table, column: str, axis: Axis) -> None:
    """Refuse numbers that are typed with another unit than the model's. The header's was checked by its name."""
    unit = table.unit(column)
    if not axis.unit or unit in ("", split_unit(column)[1]) or _header_allows(axis.unit, unit):
        return
    filled = np.flatnonzero(~np.isnan(table.readable_numbers(column)))
    if len(filled):
        complaint = f"is in {unit}, but the model takes it in {axis.unit}. Convert it."
        raise TableError(table.complaint(column, filled, complaint))


def _check_not_hours(table: Table, column: str, axis: Axis) -> None:
    """Refuse `1:30` as 90 seconds where the model's range shows that it means an hour and a half."""
    if axis.unit != "s" or axis.role != "set" or table.unit(column) != "s" or split_unit(column)[1]:
        return
    far_below = np.flatnonzero(table.readable_numbers(column) < axis.ends[0] / 5)
    if not len(far_below):
        return
    labels = table.labels(column)
    unclear = np.array([row for row in far_below.tolist() if str(labels[row]).count(":") == 1], dtype=int)
    if len(unclear):
        complaint = "could be hours and minutes, or minutes and seconds. Write it like 1:30:00."
        raise TableError(table.complaint(column, unclear, complaint))


def _check_not_learned_as_fraction(table: Table, column: str, axis: Axis) -> None:
    """Refuse `5%` for a factor that the model learned as bare fractions, such as 0.05."""
    if axis.unit or table.unit(column) != "%":
        return
    above = np.flatnonzero(table.readable_numbers(column) > 10 * axis.ends[1])
    if axis.role == "set" and 0 < axis.ends[1] <= 1 and len(above):
        complaint = f"is a percentage, but the model learned numbers up to {axis.ends[1]:g}. Write it as a fraction."
        raise TableError(table.complaint(column, above, complaint))
