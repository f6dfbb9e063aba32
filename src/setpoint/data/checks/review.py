"""Reading a table as its author meant it: each column's role, and the cells that do not mean what they say.

Every choice made here could change the answer, so each comes with a warning that says how to settle it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._support.names import listing, match, plain, quote
from setpoint.data.checks.blank_counts import blank_count_warnings
from setpoint.data.checks.magnitudes import check_unit_names
from setpoint.data.checks.missing_codes import FarValue, far_values, is_planned_level, is_plausible_result
from setpoint.data.checks.numbered_labels import acts_as_labels, may_be_labels
from setpoint.data.checks.rough_inputs import result_columns, rough_inputs
from setpoint.data.checks.slips import is_declared
from setpoint.data.factors import is_category
from setpoint.data.roles.binding import ColumnRoles, bind
from setpoint.data.roles.guessing import inseparable_factors, suspect_factors
from setpoint.data.tables.dittos import ditto_sources
from setpoint.data.tables.editing import with_cells_from, without_cells
from setpoint.data.tables.table import Table
from setpoint.messages import Message, Note, Option, Part, Phrase
from setpoint.spec.declared import Factor, Spec, measured_names

IGNORE = Phrase(python="ignore", command="--ignore", app="the role “No role”")
"""What each front end calls the option that leaves a column out of a study."""

_CATEGORY = Phrase(python="category=True", command="--category", app="the role “Factor: a category”")
"""What each front end calls the option that makes a factor a category."""

_FACTORS = Option("factors", flag="factor")
"""The option that names the factors."""


@dataclass(frozen=True)
class Reviewed:
    """A table as its author meant it.

    Attributes:
        table: The table with its dittos filled in, and its codes for "missing" emptied.
        binding: The role of each column.
        warnings: A warning for each choice that was made in reading the table.
    """

    table: Table
    binding: ColumnRoles
    warnings: tuple[Note, ...]


def review(spec: Spec, table: Table) -> Reviewed:
    """Give each column its role, fill in dittos, empty the codes for "missing" and recognise numbered labels."""
    check_unit_names(spec, table.columns)
    table, ditto_warnings = with_dittos_filled(spec, table)
    binding = bind(spec, table)
    blank_warnings = list(blank_count_warnings(table, binding))
    table, code_warnings = without_missing_codes(table, binding)
    binding, label_warnings = with_numbered_labels(table, binding)
    warnings = (
        *table.warnings,
        *ditto_warnings,
        *blank_warnings,
        *code_warnings,
        *label_warnings,
        *_suspect_factor_warnings(binding),
        *_inseparable_factor_warnings(spec, table, binding),
    )
    return Reviewed(table, binding, warnings)


def with_dittos_filled(spec: Spec, table: Table) -> tuple[Table, list[Note]]:
    """Fill in the settings that were typed once above blank cells, and return a warning for each such column."""
    warnings = []
    for column, sources in ditto_sources(table, _may_hold_dittos(spec, table)).items():
        filled = np.flatnonzero(sources != np.arange(len(table)))
        rows = table.row_numbers(filled)
        text = (
            f"{quote(column)} is typed once above blank cells or ditto marks, so each is read as the value above it "
            f"({len(rows):,} cells, from row {rows[0]} on). If they were not recorded, type n/a in them."
        )
        warnings.append(Note(text, code="dittos-filled", severity="check", column=column, rows=rows))
        table = with_cells_from(table, column, sources)
    return table, warnings


def _may_hold_dittos(spec: Spec, table: Table) -> list[str]:
    """Return the declared inputs and, if factors are to be guessed, the columns before the first result.

    Columns after the results are left alone, since they are often remarks, in which a blank means nothing.
    """

    def columns_of(*names: str | bool | None) -> list[str]:
        matches = [match(name, table.columns) for name in names if isinstance(name, str)]
        return [column for column in matches if column]

    results = columns_of(*spec.responses)
    candidates = columns_of(*spec.factors, spec.group, spec.unit, spec.block, spec.time)
    if spec.other_factors or not spec.factors:
        first_result = min((table.columns.index(column) for column in results), default=len(table.columns) - 1)
        # Where a result comes first, the order of the columns says nothing.
        candidates += table.columns[:first_result] if first_result else table.columns
    excluded = {*results, *columns_of(*spec.ignore)}
    return [column for column in dict.fromkeys(candidates) if column not in excluded]


def without_missing_codes(table: Table, binding: ColumnRoles) -> tuple[Table, list[Note]]:
    """Empty the cells that hold a code for "not measured", such as 999, and return a warning for each code.

    A response's value that lies as far out, but may be real, is kept and gets a warning too.
    """
    warnings = []
    for name, column in binding.columns.items():
        factor = binding.factors.get(name)
        if table.kind(column) != "number" or (factor and is_category(table, column, factor)):
            continue
        values = table.readable_numbers(column)
        far = far_values(values)
        for candidate in far:
            if _is_missing_code(candidate, far, values, factor):
                warnings.append(_missing_code_warning(table, column, candidate, is_factor=factor is not None))
                table = without_cells(table, column, candidate.rows)
            elif factor is None:
                warnings.append(_far_result_warning(table, column, candidate))
    return table, warnings


def _is_missing_code(candidate: FarValue, far: list[FarValue], values: Vector, factor: Factor | None) -> bool:
    """Return whether a far value is a code for "not measured".

    Args:
        candidate: The value to judge.
        far: All the far values of its column.
        values: The whole column.
        factor: The factor that the column holds, or None if it holds a response.
    """
    if not candidate.looks_like_code:
        return False
    if factor is None:
        return not is_plausible_result(candidate.value, values, [other.value for other in far])
    return not is_declared(factor, candidate.value) and not is_planned_level(candidate.value, values)


def _missing_code_warning(table: Table, column: str, far: FarValue, *, is_factor: bool) -> Note:
    remedy = "state low and high to include it" if is_factor else "change its last digit"
    outcome = f'It is taken as a code for "not measured", and left out. If it is real, {remedy}.'
    return _far_value_warning(table, column, far, outcome, code="missing-value-code")


def _far_result_warning(table: Table, column: str, far: FarValue) -> Note:
    outcome = 'It is used as a result. If it stands for "not measured", leave it empty.'
    return _far_value_warning(table, column, far, outcome, code="far-result")


def _far_value_warning(table: Table, column: str, far: FarValue, outcome: str, code: str) -> Note:
    return Note(
        f"{quote(column)} is {plain(far.value)} in {table.rows_text(far.rows)}, far outside its other values. ",
        outcome,
        code=code,
        severity="check",
        column=column,
        rows=table.row_numbers(far.rows),
        value=far.value,
    )


def with_numbered_labels(table: Table, binding: ColumnRoles) -> tuple[ColumnRoles, list[Note]]:
    """Make a category of each factor whose numbers act as labels, and return a warning for each.

    A factor that the study declares as a quantity, with a range for example, only gets the warning.
    """
    factors = dict(binding.factors)
    warnings = []
    results = [table.readable_numbers(column) for column in result_columns(binding)]
    for j, (name, factor) in enumerate(binding.factors.items()):
        column = binding.columns[name]
        if is_category(table, column, factor) or table.unit(column):
            continue
        if not may_be_labels(table.readable_numbers(column)):
            continue
        x, categorical = rough_inputs(table, replace(binding, factors=factors))
        if not any(acts_as_labels(x, categorical, j, y) for y in results):
            continue
        is_quantity = _is_declared_as_quantity(factor)
        if not is_quantity:
            factors[name] = replace(factor, category=True)
        warnings.append(_numbered_labels_warning(column, is_quantity=is_quantity))
    return replace(binding, factors=factors), warnings


def _is_declared_as_quantity(factor: Factor) -> bool:
    has_range = any(value is not None for value in (factor.low, factor.high, factor.step))
    return has_range or bool(factor.tolerance) or factor.scale != "linear"


def _numbered_labels_warning(column: str, *, is_quantity: bool) -> Note:
    evidence = f"The results jump up and down over the numbers in {quote(column)}, as they do over labels"
    if is_quantity:
        return Note(
            f"{evidence}, but the study gives it a range. If they are labels, write category = true in its place. "
            "If they are a quantity, put its unit in the header.",
            code="range-may-be-labels",
            severity="check",
            column=column,
        )
    return Note(
        f"{evidence}, so it is a category. Confirm that with ",
        _CATEGORY,
        " or, if it is a quantity, put its unit in the header.",
        code="numbers-read-as-labels",
        severity="check",
        column=column,
    )


def _suspect_factor_warnings(binding: ColumnRoles) -> Iterator[Note]:
    for column, reason in binding.suspect.items():
        remedy = Message("If you cannot set it, leave it out with ", IGNORE, ". If you can, name every factor with ")
        yield _may_be_outcome(column, reason, " ", remedy, _FACTORS, ".")


def _inseparable_factor_warnings(spec: Spec, table: Table, binding: ColumnRoles) -> Iterator[Note]:
    """Name the factors that always change together, unless the user has named them all as factors."""
    names = {binding.columns[name]: name for name, factor in binding.factors.items() if not factor.noise}
    for group in inseparable_factors(table, list(names)):
        if any(names[column] not in spec.factors for column in group):
            yield Note(
                f"{listing(group)} always change together, so their effects cannot be told apart. If one only "
                "restates another, leave it out with ",
                IGNORE,
                ". If each is set by itself, name every factor with ",
                _FACTORS,
                ", and add runs that change one alone.",
                code="inseparable-factors",
                severity="check",
                columns=list(group),
            )


def possible_outcomes(spec: Spec, table: Table) -> dict[str, Note]:
    """Return a warning for each of the spec's factors that may be a measured outcome, by the factor's name.

    This is for a spec whose roles were guessed and then written out. A factor with anything else stated, such as its
    range, gets no warning, since the user has evidently looked at it.
    """
    columns = {name: table.find(name) for name, factor in spec.factors.items() if not factor.noise}
    measured = [table.find(name) for name in measured_names(spec.responses)]
    reasons = suspect_factors(table, list(columns.values()), measured)
    return {
        name: _may_be_outcome(column, reasons[column])
        for name, column in columns.items()
        if column in reasons and spec.factors[name] == Factor()
    }


def _may_be_outcome(column: str, reason: str, *remedy: Part) -> Note:
    return Note(
        f"{quote(column)} may be a measured outcome and not a setting: {reason}, and its values follow no plan.",
        *remedy,
        code="factor-may-be-outcome",
        severity="check",
        column=column,
    )
