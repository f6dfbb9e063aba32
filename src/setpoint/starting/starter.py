"""A first spec for a table, for the user to edit."""

from dataclasses import replace
from typing import NamedTuple

from setpoint._support.names import name_key, split_unit
from setpoint.data.checks.review import (
    possible_outcomes,
    with_dittos_filled,
    with_numbered_labels,
    without_missing_codes,
)
from setpoint.data.checks.slips import without_slips
from setpoint.data.factors import build_space
from setpoint.data.roles.binding import ColumnRoles
from setpoint.data.roles.guessing import infer_roles
from setpoint.data.signal_columns import ABOUT_SIGNALS, signal_columns
from setpoint.data.tables.table import Table
from setpoint.messages import Note
from setpoint.spec.axis import Axis
from setpoint.spec.declared import Factor, Response, Spec, measured_names


class Guess(NamedTuple):
    """A role for each of a table's columns.

    Attributes:
        spec: The spec, with a role for every column that is used.
        table: The table, with its ditto marks filled in and its codes for "missing" emptied.
        columns: The column of each name in the spec.
        outcomes: The names of the responses that were guessed.
        unused: For each other column, the reason why it has no role.
    """

    spec: Spec
    table: Table
    columns: dict[str, str]
    outcomes: list[str]
    unused: dict[str, str]


class Starter(NamedTuple):
    """The content of a first study file.

    Attributes:
        spec: The spec, with every column's role and every default written out.
        comments: The comment on each entry, by name. The one named "" lists the unused columns.
        warnings: The guesses that could change the answer.
    """

    spec: Spec
    comments: dict[str, str]
    warnings: list[Note]


class _SortedColumns(NamedTuple):
    """The columns by role: factors, responses beyond those that the spec names, and the unused with their reasons."""

    factors: dict[str, Factor]
    outcomes: list[str]
    unused: dict[str, str]


def guess_roles(spec: Spec, table: Table) -> Guess:
    """Give a role to the columns that the spec does not name.

    A column that may be a measured outcome becomes a response without a goal, so nobody is told to set it.
    """
    table, _ = with_dittos_filled(spec, table)
    measured = measured_names(spec.responses)
    declared_names = {table.find(name): name for name in [*spec.factors, *measured]}
    roles = _sort_columns(spec, table, declared_names)

    used = [*roles.factors, *declared_names, *roles.outcomes]
    names = {column: declared_names.get(column, _short_name(column, table)) for column in used}
    columns = {name: column for column, name in names.items()}
    factors = {names[column]: spec.factors.get(names[column], factor) for column, factor in roles.factors.items()}
    outcomes = [names[column] for column in roles.outcomes]

    binding = _binding_of(factors, columns)
    table, _ = without_missing_codes(table, binding)
    binding, _ = with_numbered_labels(table, binding)
    responses = spec.responses | {name: Response() for name in outcomes}
    guessed = replace(spec, other_factors=False, factors=binding.factors, responses=responses)
    return Guess(guessed, table, columns, outcomes, roles.unused)


def starter_spec(spec: Spec, table: Table) -> Starter:
    """Write out what `run` would guess and assume for the table, and say where a guess needs checking."""
    guess = guess_roles(spec, table)
    binding = _binding_of(guess.spec.factors, guess.columns)
    runs, _ = without_slips(guess.table, binding)
    space = build_space(spec, runs, binding)

    remarks = {axis.name: "guessed from the runs" for axis in space.axes if axis.assumed}
    for name in guess.outcomes:
        remarks[name] = "looks measured: give it a goal, or move it to [factors]"
    warnings = []
    for name, doubt in possible_outcomes(guess.spec, guess.table).items():
        if name not in spec.factors:
            remarks[name] = "may be measured: if you cannot set it, delete this line"
            remedy = " If you cannot set it, delete its line under [factors]."
            warnings.append(
                Note(doubt, remedy, code="factor-may-be-outcome", severity="check", column=guess.columns[name])
            )

    factors = {axis.name: _written_out(axis, guess.spec.factors[axis.name]) for axis in space.axes}
    return Starter(replace(guess.spec, mixture=space.mixture, factors=factors), _comments(guess, remarks), warnings)


def _binding_of(factors: dict[str, Factor], columns: dict[str, str]) -> ColumnRoles:
    return ColumnRoles(factors, columns, group=None, unit=None, time=None, unused={})


def _comments(guess: Guess, remarks: dict[str, str]) -> dict[str, str]:
    comments = {}
    for name, column in guess.columns.items():
        _, unit = split_unit(column)
        comments[name] = "; ".join(part for part in (unit, remarks.get(name)) if part)
    comments[""] = "; ".join(f"{column} ({reason})" for column, reason in guess.unused.items())
    return comments


def _sort_columns(spec: Spec, table: Table, declared_names: dict[str, str]) -> _SortedColumns:
    """Sort the columns by role. `declared_names` maps each column that the spec names to its name there."""
    marked = [table.find(name) for name in (*spec.ignore, spec.group, spec.unit, spec.time, spec.block) if name]
    spoken_for = [*declared_names, *marked]
    responses = [column for column, name in declared_names.items() if name in spec.responses]
    may_guess = spec.other_factors or not spec.factors
    signals = [column for column in signal_columns(table) if column not in spoken_for] if may_guess else []
    roles = infer_roles(table, responses, [column for column in [*spoken_for, *signals] if column not in responses])

    factors = {}
    for column in table.columns:
        if declared_names.get(column) in spec.factors or (may_guess and column in roles.factors):
            factors[column] = Factor()
    outcomes = [column for column in roles.doubtful if table.kind(column) == "number"] if may_guess else []
    guessed_numbers = [column for column in factors if column not in declared_names and table.kind(column) == "number"]
    if not responses and not outcomes and guessed_numbers and len(factors) > 1:
        # With no outcome in sight, the last numeric column is taken for one.
        outcomes = [guessed_numbers[-1]]
        del factors[guessed_numbers[-1]]
    # Features of signals are observed and cannot be set, so they are noise factors.
    for column in signals:
        if column not in ABOUT_SIGNALS:
            factors[column] = Factor(noise=True)

    reasons = roles.ignored | roles.doubtful
    used = {*factors, *outcomes, *spoken_for}
    unused = {column: reasons.get(column, "not named") for column in table.columns if column not in used}
    return _SortedColumns(factors, outcomes, unused)


def _short_name(column: str, table: Table) -> str:
    """Return the header without its unit, if that still names only one column."""
    bare_names = {other: split_unit(other)[0] for other in table.columns}
    bare_name = bare_names[column]
    n_alike = sum(name_key(other) == name_key(bare_name) for other in bare_names.values())
    return bare_name if n_alike == 1 else column


def _written_out(axis: Axis, declared: Factor) -> Factor:
    """Return the factor with its levels or its range stated, if it is one that can be set."""
    if axis.role != "set":
        return declared
    if axis.levels and axis.labels:
        return replace(declared, levels=tuple(axis.labels[int(level)] for level in axis.levels))
    if axis.levels:
        return replace(declared, levels=tuple(axis.levels))
    return replace(declared, low=axis.low, high=axis.high, step=None if axis.continuous else axis.step)
