"""The space and the earlier runs that a design starts from."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from setpoint._numerics.arrays import Matrix
from setpoint._support.names import split_unit
from setpoint.data.checks.magnitudes import check_unit_names, magnitude_warnings, typed_unit
from setpoint.data.checks.review import review
from setpoint.data.checks.slips import without_slips
from setpoint.data.factors import build_space, declared_space, encode_rows
from setpoint.data.roles.bookkeeping import statuses
from setpoint.data.sheets.copying import NumberStyle, number_style
from setpoint.data.tables.table import Table
from setpoint.data.tables.units import same_unit
from setpoint.errors import TableError
from setpoint.messages import Note
from setpoint.spec.declared import Spec, measured_names
from setpoint.spec.grades import Grades
from setpoint.spec.space import Space


@dataclass(frozen=True)
class DesignStart:
    """What new runs are planned from: the space, the earlier runs, and the way in which the user's table is written.

    Attributes:
        space: The factors, without any block.
        existing: The settings of the finished and pending runs that have every factor filled in.
        headers: The column header of each factor and measured response.
        block: The table's column of blocks, if it has one.
        failed: The settings of the runs that are marked as failed.
        decimal: The decimal mark to write a run sheet with.
        worksheet: The worksheet from which the study reads its runs, if it names one.
        styles: How the table spells each factor's numbers.
        warnings: What in the reading of the table could change the plan.
    """

    space: Space
    existing: Matrix
    headers: dict[str, str]
    block: str | None
    failed: Matrix
    decimal: str
    worksheet: str | None
    styles: dict[str, NumberStyle] = field(default_factory=dict)
    warnings: tuple[Note, ...] = ()


def design_start(spec: Spec, table: Table | None, grades: Grades | None) -> DesignStart:
    """Return what a design starts from. A table is read as `run` reads it, and gives what the spec leaves unsaid."""
    if table is None:
        return _start_without_runs(spec, grades)
    reviewed = review(spec, table)
    binding = reviewed.binding
    runs, slip_warnings = without_slips(reviewed.table, binding)
    factors = {name: factor for name, factor in binding.factors.items() if name != binding.block}
    unblocked = replace(binding, factors=factors, block=None)
    space = build_space(spec, runs, unblocked, grades)
    x = encode_rows(runs, unblocked, space)
    for j in space.where("noise"):
        x[:, j] = space.axes[j].levels[0]  # a design cannot choose them, so all runs count as alike in them
    is_complete = ~np.isnan(x.sum(axis=1))
    is_failed = statuses(runs) == "failed"
    headers = {name: column for name, column in binding.columns.items() if name != binding.block}
    return DesignStart(
        space=space,
        existing=x[is_complete & ~is_failed],
        headers=headers,
        block=binding.block,
        failed=x[is_complete & is_failed],
        decimal=spec.decimal or table.decimal_mark,
        worksheet=spec.sheet,
        styles={name: number_style(table, headers[name]) for name in space.names},
        warnings=(*reviewed.warnings, *slip_warnings, *magnitude_warnings(spec, runs, unblocked, {})),
    )


def _start_without_runs(spec: Spec, grades: Grades | None) -> DesignStart:
    if spec.data is None:
        check_unit_names(spec, ())
    space = declared_space(spec, grades)
    measured = measured_names(spec.responses)
    no_runs = space.grid(start=0, stop=0)  # a matrix with no rows
    return DesignStart(
        space=space,
        existing=no_runs,
        headers={name: _with_unit(spec, name) for name in [*space.names, *measured]},
        block=None,
        failed=no_runs,
        decimal=spec.decimal or ".",
        worksheet=spec.sheet,
    )


def spelt_like(start: DesignStart, spec: Spec, table: Table) -> DesignStart:
    """Return `start` with the table's headers, number styles and decimal mark, but without taking over its runs.

    A column in another unit than the study's is not followed, since the planned values are in the study's unit.
    """
    headers = dict(start.headers)
    styles = {}
    for name in headers:
        with suppress(TableError):
            column = table.find(name)
            unit = typed_unit(spec, name)
            if not unit or same_unit(unit, table.unit(column)):
                headers[name] = column
                styles[name] = number_style(table, column)
    return replace(start, headers=headers, styles=styles, decimal=spec.decimal or table.decimal_mark)


def _with_unit(spec: Spec, name: str) -> str:
    unit = typed_unit(spec, name)
    return f"{name} [{unit}]" if unit and not split_unit(name)[1] else name
