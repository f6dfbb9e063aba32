"""The space of settings for a spec, with what it leaves unsaid taken from the table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._support.names import hint, match, name_key, plain, quote, split_unit
from setpoint.data.roles.binding import Binding, with_grades
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.grades import check_grades
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError, TableError
from setpoint.spec.axis import Axis
from setpoint.spec.checks import without_percent
from setpoint.spec.declared import Factor, Mixture, Spec
from setpoint.spec.defaults import complete_axis, find_mixture, share_step
from setpoint.spec.grades import Fused, Grades
from setpoint.spec.levels import LevelIndex
from setpoint.spec.space import Space


def is_category(table: Table, column: str, factor: Factor) -> bool:
    if factor.category or (factor.levels and isinstance(factor.levels[0], str)):
        return True
    ranged = any(value is not None for value in (factor.low, factor.high, factor.step))
    numeric = factor.levels or ranged or factor.scale == "log"
    return not numeric and table.kind(column) in ("text", "date")


def code(table: Table, column: str, axis: Axis) -> Vector:
    """The column as numbers: for a category, the position of each level. A level wins over a word for empty."""
    if not axis.labels:
        return _positive_numbers(table, column) if axis.is_log else table.numbers(column)
    codes = axis.encode(table.labels(column))
    if (empty := np.isnan(codes)).any():
        spelt = axis.encode(table.spellings(column)[empty])
        codes[empty] = np.where(spelt >= 0, spelt, np.nan)
    if LevelIndex(axis.labels).depends_on_case:
        # The study tells `CO` from `Co`, even if this table alone gives no reason to.
        spelt = axis.encode(table.spellings(column))
        codes = np.where(spelt >= 0, spelt, codes)
    return codes


def _positive_numbers(table: Table, column: str) -> Vector:
    values = table.numbers(column)
    if len(rows := np.flatnonzero(values <= 0)):
        complaint = "is not above 0, so it has no place on a log scale. Correct the cell, or use a linear scale."
        raise TableError(table.complaint(column, rows, complaint))
    return values


def coded_rows(table: Table, binding: Binding, space: Space) -> Matrix:
    return np.column_stack([code(table, binding.columns[axis.name], axis) for axis in space.axes])


def build_space(spec: Spec, table: Table, binding: Binding, grades: Grades | None = None) -> Space:
    axes = {name: _axis(table, name, binding, grades if name in binding.graded else None) for name in binding.factors}
    if spec.mixture is None:
        amounts = [name for name, axis in axes.items() if not axis.labels and axis.role != "noise"]
        mixture = find_mixture({name: table.numbers(binding.columns[name]) for name in amounts})
    else:
        mixture = _declared(spec.mixture, list(axes)) if spec.mixture else None
    return _space(spec, axes, mixture, binding.block, _fused(grades, binding.graded, axes))


def declared_space(spec: Spec, grades: Grades | None) -> Space:
    """The space of a study that has no runs yet."""
    if not spec.factors:
        raise SpecError(
            "The study has no factors. List them under [factors], such as speed = { low = 50, high = 300 }."
        )
    axes, (factors, graded) = {}, with_grades(spec, lambda name: match(name, spec.factors) or name)
    for name, factor in factors.items():
        values = factor.levels or [value for value in (factor.given, factor.low) if value is not None]
        if not factor.noise and (not values or (factor.low is not None and factor.high is None)):
            raise SpecError(
                f"Factor {quote(name)} has no range, and no runs to take one from. Give it low and high, or levels."
            )
        text = not factor.noise and (factor.category or isinstance(_first_value(factor), str))
        axes[name] = complete_axis(name, split_unit(name)[1], factor, np.empty(0, dtype=object if text else float))
    mixture = _declared(spec.mixture, list(axes)) if spec.mixture else None
    return _space(spec, axes, mixture, None, _fused(grades, graded, axes))


def _first_value(factor: Factor) -> float | str | None:
    return factor.levels[0] if factor.levels else without_percent(factor.given)


def _fused(grades: Grades | None, graded: tuple[str, ...], axes: dict[str, Axis]) -> Fused | None:
    labels = [label for name in graded for label in axes[name].labels]
    return Fused(grades.with_levels(labels), graded) if grades else None


def _space(spec: Spec, axes: dict[str, Axis], mixture: Mixture | None, block: str | None, fused: Fused | None) -> Space:
    if mixture:
        axes |= {axis.name: axis for axis in share_step([axes[name] for name in mixture.factors], mixture.total)}
    return Space(tuple(axes.values()), spec.derived, spec.constraints, mixture, block, fused)


def _axis(table: Table, name: str, binding: Binding, grades: Grades | None) -> Axis:
    column, factor = binding.columns[name], binding.factors[name]
    cells = table.labels(column) if is_category(table, column, factor) else table.numbers(column)
    if factor.scale == "log":
        cells = _positive_numbers(table, column)
    if not len(tested := cells[pd.notna(cells)]):
        raise TableError(f"{table.name}: factor {quote(column)} is empty in every run. Fill it in, or leave it out.")
    if grades is None:
        if tested.dtype == object:
            return complete_axis(name, split_unit(column)[1], factor, tested)
        given, current = (_read_as_cell(value, table, column) for value in (factor.given, factor.current))
        return complete_axis(name, table.unit(column), replace(factor, given=given, current=current), tested)
    stated = [plain(level) for level in (*(factor.levels or ()), factor.given, factor.current) if level is not None]
    same = grades.aliases([*stated, *check_grades(table, column, grades.split)])
    factor = replace(
        factor,
        levels=factor.levels and tuple(dict.fromkeys(same[plain(level)] for level in factor.levels)),
        current=None if factor.current is None else same[plain(factor.current)],
    )
    axis = complete_axis(name, split_unit(column)[1], factor, np.array([same[t] for t in tested], object), graded=True)
    return replace(axis, aliases={alias: label for alias, label in same.items() if alias != label})


def _read_as_cell(value: float | str | None, table: Table, column: str) -> float | str | None:
    """Return text such as `2 mm` or `0:01:30` as the number that it would be in this column, if it would be one."""
    if not isinstance(value, str) or not value.strip():
        return value
    cell = table_from_frame(pd.DataFrame({column: [value]}))
    is_number = cell.kind(column) == "number" and not cell.faults(column)
    if is_number and name_key(cell.unit(column)) in ("", name_key(table.unit(column))):
        return float(cell.numbers(column)[0])
    return value


def _declared(mixture: Mixture, factors: list[str]) -> Mixture:
    parts = []
    for name in mixture.factors:
        if (found := match(name, factors)) is None:
            raise SpecError(f"The mixture names {quote(name)}, which is not a factor. {hint(name, factors)}")
        parts.append(found)
    return replace(mixture, factors=tuple(parts))
