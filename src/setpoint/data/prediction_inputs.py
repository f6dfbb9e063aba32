"""From the rows that a user wants predicted to coded settings.

A *spare* column is one that holds none of the model's factors. `place` is what messages call the rows.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._support.jobs.bars import progress
from setpoint._support.names import did_you_mean, listing, match, name_key, nearest, quote, split_unit, without_number
from setpoint.data.factors import encode_column
from setpoint.data.grade_tables import check_grades
from setpoint.data.tables.cells import words_of
from setpoint.data.tables.durations import is_time_pattern
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.reading import read_table
from setpoint.data.tables.table import Table
from setpoint.data.tables.units import is_unit, same_unit
from setpoint.errors import TableError
from setpoint.messages import Note
from setpoint.spec.axis import Axis
from setpoint.spec.space import Space

Rows = pd.DataFrame | Mapping[str, Any] | Sequence[Mapping[str, Any]] | str | PathLike[str]
"""Rows as a caller may give them: a DataFrame, one dictionary, a list of dictionaries, or a table's path."""

_MISSPELT_LIKENESS = 0.92
"""The likeness of names, from 0 to 1, at which a spare column is refused as a misspelt given or noise factor."""

_WARNING_LIKENESS = 0.8
"""The likeness of names at which a spare column gets a warning that it may be an absent column."""

_PREDICTION_SUFFIXES = ("_predicted", "_low", "_high")
"""The endings of the columns that `predict` adds."""

_ONE_SETTING = "The setting"
"""What messages call a single dictionary, where they would name a table."""

_LARGEST_PLAIN_NUMBER = 1e100
"""A number this large, or NaN, is read as a table's cell, so that it gets the same checks and messages."""

_FAR_BELOW_RATIO = 5
"""A duration that is this many times below a factor's lowest setting may have been meant as hours and minutes."""

_FAR_ABOVE_RATIO = 10
"""A percentage that is this many times above a factor's highest setting was probably meant as a fraction."""


def read_settings(
    path: Path, space: Space, *, sheet: str | None = None, encoding: str | None = None, decimal: str | None = None
) -> Table:
    """Read a table of settings. Of a workbook it takes, unless told otherwise, the sheet that has the factors."""
    factors = [split_unit(space.names[j])[0] for j in space.where("set")]
    with progress("Reading the table"):
        return read_table(path, wanted=factors, sheet=sheet, encoding=encoding, decimal=decimal)


def table_of(
    rows: "Rows | Table",
    space: Space,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Table:
    """Return the rows as a table, however they were given. The keywords say how to read a file."""
    if isinstance(rows, Table):
        return rows
    if isinstance(rows, str | PathLike):
        return read_settings(Path(rows), space, sheet=sheet, encoding=encoding, decimal=decimal)
    return table_from_frame(pd.DataFrame([rows] if isinstance(rows, Mapping) else rows))


def with_new_grades(space: Space, rows: Table | Mapping[str, object]) -> Space:
    """Return the space with a level for each material grade in the rows that no run had.

    The model can predict such a grade from its properties. With no new grade, the same `Space` object is returned.
    """
    if space.materials is None:
        return space
    grades = space.materials.grades
    columns = rows.columns if isinstance(rows, Table) else list(rows)
    place = rows.name if isinstance(rows, Table) else _ONE_SETTING
    axes = list(space.axes)
    for name in space.materials.factors:
        j = space.names.index(name)
        axis = axes[j]
        column = _find_column(axis, columns, place)
        if not column:
            continue
        if not isinstance(rows, Table) and rows[column] in axis.labels:
            continue  # a known grade, so `predict_one` need not build a table
        stated = check_grades(table_of(rows, space), column, grades.describe)
        level_of = grades.aliases([*axis.labels, *stated])
        labels = tuple(dict.fromkeys([*axis.labels, *level_of.values()]))
        aliases = axis.aliases | {spelling: level for spelling, level in level_of.items() if spelling != level}
        axes[j] = replace(axis, labels=labels, aliases=aliases)
    return space if tuple(axes) == space.axes else replace(space, axes=tuple(axes))


def encode_settings(table: Table, space: Space) -> tuple[Matrix, list[int]]:
    """Return the table's coded settings, and the positions of the noise factors that it lacks."""

    def read(axis: Axis, column: str) -> Vector:
        return _encode_checked(table, column, axis)

    return _coded_settings(space, table.columns, len(table), read, table.name)


def encode_setting(
    values: Mapping[str, object], space: Space, as_learned: Callable[[Table], Table] = lambda table: table
) -> tuple[Matrix, list[int]]:
    """Return one dictionary as a coded row, and the positions of the noise factors that it lacks.

    Anything but plain numbers and levels is read as a cell of a table, which is passed through `as_learned`.
    """

    def read(axis: Axis, name: str) -> Vector | float:
        value = values[name]
        if axis.labels and value in axis.labels:
            return axis.labels.index(str(value))
        if not axis.labels and isinstance(value, int | float) and abs(value) < _LARGEST_PLAIN_NUMBER:
            return value
        return _encode_checked(as_learned(table_of({name: value}, space)), name, axis)

    return _coded_settings(space, list(values), 1, read, _ONE_SETTING)


def _encode_checked(table: Table, column: str, axis: Axis) -> Vector:
    """Return a factor's column as coded values. Numbers that are not in the model's unit are refused."""
    if not axis.labels:
        values = table.numbers(column)
        _check_cell_unit(table, column, axis)
        _check_not_learned_as_fraction(table, column, axis)
        _check_not_hours(table, column, axis)
        return values
    # A few rows cannot show that `CO` and `Co` are two levels, but the model knows.
    codes = encode_column(table, column, axis)
    spellings = table.spellings(column)
    for position, label in enumerate(axis.labels):
        codes[spellings == label] = position
    return codes


def _coded_settings(
    space: Space, columns: Sequence[str], size: int, read: Callable[[Axis, str], Vector | float], place: str
) -> tuple[Matrix, list[int]]:
    """Code `size` rows, by calling `read` with each axis and the one of the `columns` that holds it."""
    settings = np.zeros((size, len(space.axes)))
    absent_noise = []
    factor_columns, spare = _sort_columns(space, columns, place)
    for j, (axis, column) in enumerate(zip(space.axes, factor_columns, strict=True)):
        if column:
            settings[:, j] = read(axis, column)
        else:
            _check_may_be_absent(axis, spare, place)
            if axis.role == "noise":
                absent_noise.append(j)
        if axis.role == "given":
            # A given factor takes its given value wherever the rows state none.
            unstated = np.isnan(settings[:, j]) if column else slice(None)
            settings[unstated, j] = axis.levels[0]
    return settings, absent_noise


def _sort_columns(space: Space, columns: Sequence[str], place: str) -> tuple[list[str | None], list[str]]:
    """Return the column of each axis, which is None if it has none, and the columns that are left over."""
    factor_columns = [_find_column(axis, columns, place) for axis in space.axes]
    return factor_columns, [column for column in columns if column not in factor_columns]


def _check_may_be_absent(axis: Axis, spare: list[str], place: str) -> None:
    """Refuse the lack of this factor if it is settable, or if a spare column looks like a misspelling of it."""
    bare, _ = split_unit(axis.name)
    if axis.role == "set" or (spare and nearest(bare, spare, _MISSPELT_LIKENESS)):
        advice = did_you_mean(bare, spare) if spare else "Add it."
        raise TableError(f"{place} has no column {quote(axis.name)}, a factor of the model. {advice}")


def setting_warnings(table: Table, space: Space) -> list[Note]:
    """Warn of empty cells for which a value is assumed, and of spare columns that look like an absent factor."""
    factor_columns, spare = _sort_columns(space, table.columns, table.name)
    warnings = []
    for axis, column in zip(space.axes, factor_columns, strict=True):
        if column is None:
            if alike := columns_like(axis.name, spare):
                text = (
                    f"{table.name} has no column {quote(axis.name)}, and {listing(alike, 'or')} is not used for it. "
                    "If it is that factor, give it that name."
                )
                warnings.append(
                    Note(text, code="column-like-absent-factor", severity="check", factor=axis.name, columns=alike)
                )
            continue
        empty = np.flatnonzero(np.isnan(_encode_checked(table, column, axis)))
        if len(empty):
            stand_in = "its given value" if axis.role == "given" else "a typical value of the earlier runs"
            text = f"{quote(column)} is empty in {table.rows_text(empty)}, so {stand_in} is assumed. Fill it in."
            rows = table.row_numbers(empty)
            warnings.append(Note(text, code="empty-setting-assumed", severity="check", column=column, rows=rows))
    return warnings


def spare_columns(table: Table, space: Space) -> list[str]:
    """Return the columns that are neither factors of the model nor predictions."""
    _, spare = _sort_columns(space, table.columns, table.name)
    return [column for column in spare if not without_number(column).endswith(_PREDICTION_SUFFIXES)]


def columns_like(name: str, columns: Sequence[str]) -> list[str]:
    """Return the columns whose name is this one with more words, or misspelt."""
    bare = split_unit(name)[0]
    words = set(words_of(bare))
    return [
        column
        for column in columns
        if (words and words <= set(words_of(split_unit(column)[0]))) or nearest(bare, [column], _WARNING_LIKENESS)
    ]


def measured_column(response: str, unit: str, table: Table) -> str | None:
    """Find the response's column, which must be in the model's unit if it states one."""
    axis = Axis(response, unit)
    column = _find_column(axis, table.columns, table.name)
    if column is not None:
        _check_cell_unit(table, column, axis)
    return column


def _find_column(axis: Axis, columns: Sequence[str], place: str) -> str | None:
    """Return the column that holds this axis, if any does. One whose header states another unit is refused."""
    if axis.name in columns:
        return axis.name
    bare = split_unit(axis.name)[0]
    column = match(f"{bare} [{axis.unit}]" if axis.unit else axis.name, columns, TableError)
    if column is not None and (not axis.unit or name_key(split_unit(column)[1]) != name_key(axis.unit)):
        return column  # the model has no unit, or the header has none in brackets to check
    # Names match without regard to case, but units do not: mW is not MW. So the header's unit is still checked.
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
    """Refuse cells that are typed with another unit than the model's. `_find_column` checks the header's unit."""
    unit = table.unit(column)
    _, header_unit = split_unit(column)
    if not axis.unit or unit in ("", header_unit) or _header_allows(axis.unit, unit):
        return
    filled = np.flatnonzero(~np.isnan(table.readable_numbers(column)))
    if len(filled):
        complaint = f"is in {unit}, but the model takes it in {axis.unit}. Convert it."
        raise TableError(table.complaint(column, filled, complaint))


def _check_not_hours(table: Table, column: str, axis: Axis) -> None:
    """Refuse `1:30` as 90 seconds where the model's range shows that it means an hour and a half."""
    is_set_in_seconds = axis.unit == "s" and axis.role == "set"
    _, header_unit = split_unit(column)
    is_seconds_by_cells_alone = table.unit(column) == "s" and not header_unit
    if not (is_set_in_seconds and is_seconds_by_cells_alone):
        return
    lowest, _ = axis.ends
    far_below = np.flatnonzero(table.readable_numbers(column) < lowest / _FAR_BELOW_RATIO)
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
    _, highest = axis.ends
    above = np.flatnonzero(table.readable_numbers(column) > _FAR_ABOVE_RATIO * highest)
    if axis.role == "set" and 0 < highest <= 1 and len(above):
        complaint = f"is a percentage, but the model learned numbers up to {highest:g}. Write it as a fraction."
        raise TableError(table.complaint(column, above, complaint))
