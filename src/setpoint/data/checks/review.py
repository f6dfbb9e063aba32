"""Reading a table as its author meant it: each column's role, and the cells that do not mean what they say.

Every choice made here could change the answer, so each comes with a warning that says how to settle it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Indices
from setpoint._support.names import listing, match, plain, quote
from setpoint.data.checks.blank_counts import blank_count_warnings
from setpoint.data.checks.magnitudes import check_unit_names
from setpoint.data.checks.missing_codes import far_values, is_planned_level, is_plausible_result
from setpoint.data.checks.numbered_labels import acts_as_labels, may_be_labels
from setpoint.data.checks.rough_inputs import rough_inputs
from setpoint.data.checks.slips import is_declared
from setpoint.data.factors import is_category
from setpoint.data.roles.binding import Binding, bind
from setpoint.data.roles.guessing import inseparable_factors, suspect_factors
from setpoint.data.tables.dittos import ditto_sources
from setpoint.data.tables.editing import with_cells_from, without_cells
from setpoint.data.tables.table import Table
from setpoint.spec.declared import Factor, Spec


@dataclass(frozen=True)
class Reviewed:
    table: Table
    binding: Binding
    warnings: tuple[str, ...]


def review(spec: Spec, table: Table) -> Reviewed:
    """Give each column its role, fill in dittos, empty the codes for "missing" and recognise numbered labels."""
    check_unit_names(spec, table.columns)
    table, dittos = with_dittos_filled(spec, table)
    binding = bind(spec, table)
    blanks = list(blank_count_warnings(table, binding))
    table, codes = without_missing_codes(table, binding)
    binding, labels = with_numbered_labels(table, binding)
    doubts = (*_suspect_factors(binding), *_possible_copies(spec, table, binding))
    return Reviewed(table, binding, (*table.warnings, *dittos, *blanks, *codes, *labels, *doubts))


def with_dittos_filled(spec: Spec, table: Table) -> tuple[Table, list[str]]:
    """Fill in the settings that were typed once above blank cells."""
    warnings = []
    for column, sources in ditto_sources(table, _may_hold_dittos(spec, table)).items():
        filled = np.flatnonzero(sources != np.arange(len(table)))
        warnings.append(
            f"{quote(column)} is typed once above blank cells or ditto marks, so each is read as the value above it "
            f"({len(filled):,} cells, from row {table.row_number(int(filled[0]))} on). "
            "If they were not recorded, type n/a in them."
        )
        table = with_cells_from(table, column, sources)
    return table, warnings


def _may_hold_dittos(spec: Spec, table: Table) -> list[str]:
    """Return the declared inputs, and the columns before the results that may become inputs. Remarks come after."""

    def columns_of(*names: str | bool | None) -> list[str]:
        found = (match(name, table.columns) for name in names if isinstance(name, str))
        return [column for column in found if column]

    results = columns_of(*spec.responses)
    candidates = columns_of(*spec.factors, spec.group, spec.unit, spec.block, spec.time)
    if spec.other_factors or not spec.factors:
        first_result = min((table.columns.index(column) for column in results), default=len(table.columns) - 1)
        candidates += table.columns[: first_result or None]
    excluded = {*results, *columns_of(*spec.ignore)}
    return [column for column in dict.fromkeys(candidates) if column not in excluded]


def without_missing_codes(table: Table, binding: Binding) -> tuple[Table, list[str]]:
    """Empty the cells that hold a code such as 999. A value as far out that may be a result is kept, and named."""
    warnings = []
    for name, column in binding.columns.items():
        factor = binding.factors.get(name)
        if table.kind(column) != "number" or (factor and is_category(table, column, factor)):
            continue
        values = table.readable_numbers(column)
        found = far_values(values)
        far = [value for value, _, _ in found]
        for value, rows, looks_like_code in found:
            if factor and (is_declared(factor, value) or not looks_like_code or is_planned_level(value, values)):
                continue
            is_code = looks_like_code and (factor is not None or not is_plausible_result(value, values, far))
            warnings.append(_far_value_warning(table, column, value, rows, is_code=is_code, is_factor=bool(factor)))
            if is_code:
                table = without_cells(table, column, rows)
    return table, warnings


def _far_value_warning(
    table: Table, column: str, value: float, rows: Indices, *, is_code: bool, is_factor: bool
) -> str:
    found = f"{quote(column)} is {plain(value)} in {table.rows_text(rows)}, far outside its other values."
    if not is_code:
        return f'{found} It is used as a result. If it stands for "not measured", leave it empty.'
    remedy = "state low and high to include it" if is_factor else "change its last digit"
    return f'{found} It is taken as a code for "not measured", and left out. If it is real, {remedy}.'


def with_numbered_labels(table: Table, binding: Binding) -> tuple[Binding, list[str]]:
    """Make a category of each factor whose numbers act as labels."""
    factors, warnings = dict(binding.factors), []
    results = [table.readable_numbers(column) for name, column in binding.columns.items() if name not in factors]
    for j, (name, factor) in enumerate(binding.factors.items()):
        column = binding.columns[name]
        if (
            is_category(table, column, factor)
            or table.unit(column)
            or not may_be_labels(table.readable_numbers(column))
        ):
            continue
        x, categorical = rough_inputs(table, replace(binding, factors=factors))
        if not any(acts_as_labels(x, categorical, j, y) for y in results):
            continue
        found = f"The results jump up and down over the numbers in {quote(column)}, as they do over labels"
        if factor.tolerance or (factor.low, factor.high, factor.step, factor.scale) != (
            None,
            None,
            None,
            Factor().scale,
        ):
            warnings.append(
                f"{found}, but the study gives it a range. If they are labels, write category = true in its place. "
                "If they are a quantity, put its unit in the header."
            )
        else:
            factors[name] = replace(factor, category=True)
            warnings.append(
                f"{found}, so it is a category. Confirm that with --category or, if it is a quantity, put its unit "
                "in the header."
            )
    return replace(binding, factors=factors), warnings


def _suspect_factors(binding: Binding) -> Iterator[str]:
    for column, reason in binding.suspect.items():
        yield (
            f"{_may_be_outcome(column, reason)} If you cannot set it, leave it out with --ignore. If you can, name "
            "every factor with --factor."
        )


def _possible_copies(spec: Spec, table: Table, binding: Binding) -> Iterator[str]:
    """Name the factors that always change together, unless the user has named them all as factors."""
    names = {binding.columns[name]: name for name, factor in binding.factors.items() if not factor.noise}
    for group in inseparable_factors(table, list(names)):
        if any(names[column] not in spec.factors for column in group):
            yield (
                f"{listing(group)} always change together, so their effects cannot be told apart. If one only "
                "restates another, leave it out with --ignore. If each is set by itself, name every factor with "
                "--factor, and add runs that change one alone."
            )


def possible_outcomes(spec: Spec, table: Table) -> dict[str, str]:
    """Return a sentence for each of the spec's factors that may be a measured outcome, by its name.

    This is for a spec whose roles were guessed and then written out. A factor of which anything more is stated, such
    as its range, is one that the user has looked at.
    """
    columns = {name: table.find(name) for name, factor in spec.factors.items() if not factor.noise}
    measured = [table.find(name) for name, response in spec.responses.items() if response.formula is None]
    reasons = suspect_factors(table, list(columns.values()), measured)
    return {
        name: _may_be_outcome(column, reasons[column])
        for name, column in columns.items()
        if column in reasons and spec.factors[name] == Factor()
    }


def _may_be_outcome(column: str, reason: str) -> str:
    return f"{quote(column)} may be a measured outcome and not a setting: {reason}, and its values follow no plan."
