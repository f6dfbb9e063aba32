"""Building a study's `Space`, and coding a table's factors as numbers.

Ranges, steps, levels and a mixture that the spec does not state are taken from the runs in the table.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Labels, Matrix, Vector
from setpoint._support.names import did_you_mean, match, name_key, plain, quote, split_unit
from setpoint.data.grade_tables import check_grades
from setpoint.data.roles.binding import ColumnRoles, with_grades
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError, TableError
from setpoint.spec.axis import Axis
from setpoint.spec.checks import without_percent
from setpoint.spec.declared import Factor, Mixture, Spec
from setpoint.spec.defaults import complete_axis, find_mixture, with_shared_step
from setpoint.spec.grades import GradedFactors, Grades
from setpoint.spec.levels import LevelIndex
from setpoint.spec.space import Space


def is_category(table: Table, column: str, factor: Factor) -> bool:
    """Return whether a factor's column holds labels: as declared, or else as its cells suggest."""
    if factor.category or (factor.levels and isinstance(factor.levels[0], str)):
        return True
    has_range = any(value is not None for value in (factor.low, factor.high, factor.step))
    if has_range or factor.levels or factor.scale == "log":
        return False
    return table.kind(column) in ("text", "date")


def encode_column(table: Table, column: str, axis: Axis) -> Vector:
    """Return a factor's column as numbers: for a category, the position of each cell's level.

    A word that usually means an empty cell, such as `None`, is a level if the axis has it.
    """
    if not axis.labels:
        return _positive_numbers(table, column) if axis.is_log else table.numbers(column)
    codes = axis.encode(table.labels(column))
    is_empty = np.isnan(codes)
    if is_empty.any():
        codes_as_typed = axis.encode(table.spellings(column)[is_empty])  # -1 where the text is no level
        codes[is_empty] = np.where(codes_as_typed >= 0, codes_as_typed, np.nan)
    if LevelIndex(axis.labels).depends_on_case:
        # The study tells `CO` from `Co`, even if this table alone gives no reason to.
        codes_as_typed = axis.encode(table.spellings(column))
        codes = np.where(codes_as_typed >= 0, codes_as_typed, codes)
    return codes


def _positive_numbers(table: Table, column: str) -> Vector:
    values = table.numbers(column)
    rows = np.flatnonzero(values <= 0)
    if len(rows):
        complaint = "is not above 0, so it has no place on a log scale. Correct the cell, or use a linear scale."
        raise TableError(table.complaint(column, rows, complaint))
    return values


def encode_rows(table: Table, binding: ColumnRoles, space: Space) -> Matrix:
    """Return the table's settings as numbers, with a column for each axis of the space."""
    return np.column_stack([encode_column(table, binding.columns[axis.name], axis) for axis in space.axes])


def build_space(spec: Spec, table: Table, binding: ColumnRoles, grades: Grades | None = None) -> Space:
    """Return the space of a study with runs, which give the ranges, levels and mixture that the spec does not."""
    axes = {name: _axis_from_runs(table, name, binding, grades) for name in binding.factors}
    if spec.mixture is None:
        amounts = [name for name, axis in axes.items() if not axis.labels and axis.role != "noise"]
        mixture = find_mixture({name: table.numbers(binding.columns[name]) for name in amounts})
    else:
        mixture = _declared_mixture(spec, list(axes))
    return _assemble_space(spec, axes, mixture, binding.block, _materials(grades, binding.graded, axes))


def declared_space(spec: Spec, grades: Grades | None) -> Space:
    """Return the space of a study that has no runs yet."""
    if not spec.factors:
        raise SpecError(
            "The study has no factors. List them under [factors], such as speed = { low = 50, high = 300 }."
        )
    factors, graded = with_grades(spec, lambda name: match(name, spec.factors) or name)
    axes = {name: _declared_axis(name, factor) for name, factor in factors.items()}
    mixture = _declared_mixture(spec, list(axes))
    return _assemble_space(spec, axes, mixture, block=None, materials=_materials(grades, graded, axes))


def _declared_axis(name: str, factor: Factor) -> Axis:
    is_text = False
    if not factor.noise:
        has_values = factor.levels or factor.given is not None or None not in (factor.low, factor.high)
        if not has_values:
            raise SpecError(
                f"Factor {quote(name)} has no range, and no runs to take one from. Give it low and high, or levels."
            )
        first_value = factor.levels[0] if factor.levels else without_percent(factor.given)
        is_text = factor.category or isinstance(first_value, str)
    _, unit = split_unit(name)
    nothing_tested = np.empty(0, dtype=object if is_text else float)  # the dtype tells a category from a number
    return complete_axis(name, unit, factor, nothing_tested)


def _materials(grades: Grades | None, graded: tuple[str, ...], axes: dict[str, Axis]) -> GradedFactors | None:
    """Return the table of grades, tied to the factors that name one and knowing all of their levels."""
    if not grades:
        return None
    labels: list[str] = []
    for name in graded:
        labels += axes[name].labels
    return GradedFactors(grades.with_levels(labels), graded)


def _assemble_space(
    spec: Spec, axes: dict[str, Axis], mixture: Mixture | None, block: str | None, materials: GradedFactors | None
) -> Space:
    if mixture:
        parts = with_shared_step([axes[name] for name in mixture.factors], mixture.total)
        axes = axes | {axis.name: axis for axis in parts}
    return Space(tuple(axes.values()), spec.derived, spec.constraints, mixture, block, materials)


def _axis_from_runs(table: Table, name: str, binding: ColumnRoles, grades: Grades | None) -> Axis:
    column = binding.columns[name]
    factor = binding.factors[name]
    tested = _tested_values(table, column, factor)
    if grades is not None and name in binding.graded:
        return _axis_of_grades(table, name, column, factor, tested, grades)
    has_labels = tested.dtype == object
    if has_labels:
        _, unit = split_unit(column)
        return complete_axis(name, unit, factor, tested)
    given = _read_as_cell(factor.given, table, column)
    current = _read_as_cell(factor.current, table, column)
    return complete_axis(name, table.unit(column), replace(factor, given=given, current=current), tested)


def _tested_values(table: Table, column: str, factor: Factor) -> Vector | Labels:
    """Return the factor's cells that are filled in."""
    cells: Vector | Labels
    if factor.scale == "log":
        cells = _positive_numbers(table, column)
    elif is_category(table, column, factor):
        cells = table.labels(column)
    else:
        cells = table.numbers(column)
    tested = cells[pd.notna(cells)]
    if not len(tested):
        raise TableError(f"{table.name}: factor {quote(column)} is empty in every run. Fill it in, or leave it out.")
    return tested


def _axis_of_grades(
    table: Table, name: str, column: str, factor: Factor, tested: Vector | Labels, grades: Grades
) -> Axis:
    """Return the axis of a factor that names material grades. All the spellings of one grade are one level."""
    stated = [plain(level) for level in (*(factor.levels or ()), factor.given, factor.current) if level is not None]
    level_of = grades.aliases([*stated, *check_grades(table, column, grades.split)])
    if factor.levels:
        factor = replace(factor, levels=tuple(dict.fromkeys(level_of[plain(level)] for level in factor.levels)))
    if factor.current is not None:
        factor = replace(factor, current=level_of[plain(factor.current)])
    _, unit = split_unit(column)
    tested_levels = np.array([level_of[spelling] for spelling in tested], dtype=object)
    axis = complete_axis(name, unit, factor, tested_levels, graded=True)
    return replace(axis, aliases={spelling: level for spelling, level in level_of.items() if spelling != level})


def _read_as_cell(value: float | str | None, table: Table, column: str) -> float | str | None:
    """Return text such as `2 mm` or `0:01:30` as the number that it would be in this column, if it would be one."""
    if not isinstance(value, str) or not value.strip():
        return value
    cell = table_from_frame(pd.DataFrame({column: [value]}))
    is_number = cell.kind(column) == "number" and not cell.faults(column)
    if is_number and name_key(cell.unit(column)) in ("", name_key(table.unit(column))):
        return float(cell.numbers(column)[0])
    return value


def _declared_mixture(spec: Spec, factors: list[str]) -> Mixture | None:
    """Return the spec's mixture, if it states one, with its parts spelt as the factors are."""
    if not spec.mixture:
        return None
    parts = []
    for name in spec.mixture.factors:
        factor = match(name, factors)
        if factor is None:
            raise SpecError(f"The mixture names {quote(name)}, which is not a factor. {did_you_mean(name, factors)}")
        parts.append(factor)
    return replace(spec.mixture, factors=tuple(parts))
