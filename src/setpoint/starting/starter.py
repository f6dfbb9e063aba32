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
from setpoint.data.roles.binding import Binding
from setpoint.data.roles.guessing import infer_roles
from setpoint.data.signal_columns import ABOUT_SIGNALS, signal_columns
from setpoint.data.tables.table import Table
from setpoint.spec.axis import Axis
from setpoint.spec.declared import Factor, Response, Spec


class Guess(NamedTuple):
    spec: Spec  # with a role for every column that is used
    table: Table  # with its dittos filled in, and its codes for "missing" emptied
    columns: dict[str, str]  # of each name in it
    outcomes: list[str]  # the responses that were guessed
    unused: dict[str, str]  # column to reason


class Starter(NamedTuple):
    spec: Spec  # with every column's role and every default written out
    comments: dict[str, str]  # for its entries, by name
    warnings: list[str]  # about guesses that could change the answer


def guess_roles(spec: Spec, table: Table) -> Guess:
    """A column that may be a measured outcome becomes a response without a goal, so nobody is told to set it."""
    table = with_dittos_filled(spec, table)[0]
    measured = [name for name, response in spec.responses.items() if response.formula is None]
    named = {table.find(name): name for name in [*spec.factors, *measured]}
    marked = [table.find(name) for name in (*spec.ignore, spec.group, spec.unit, spec.time, spec.block) if name]
    factors, outcomes, unused = _sort_columns(spec, table, named, marked)
    names = {column: named.get(column, _short(column, table)) for column in [*factors, *named, *outcomes]}
    guessed = replace(
        spec,
        other_factors=False,
        factors={names[column]: spec.factors.get(names[column], factor) for column, factor in factors.items()},
        responses=spec.responses | {names[column]: Response() for column in outcomes},
    )
    columns = {name: column for column, name in names.items()}
    binding = Binding(guessed.factors, columns, None, None, None, {})
    table = without_missing_codes(table, binding)[0]
    guessed = replace(guessed, factors=with_numbered_labels(table, binding)[0].factors)
    return Guess(guessed, table, columns, [names[c] for c in outcomes], unused)


def starter_spec(spec: Spec, table: Table) -> Starter:
    """Write out what `run` would guess and assume for the table, and say where a guess needs checking."""
    guessed, table, columns, outcomes, unused = guess_roles(spec, table)
    binding = Binding(guessed.factors, columns, None, None, None, {})
    space = build_space(spec, without_slips(table, binding)[0], binding)
    remarks = {axis.name: "as tested" for axis in space.axes if axis.assumed}
    remarks |= dict.fromkeys(outcomes, "looks measured: give it a goal, or move it to [factors]")
    suspect = {name: found for name, found in possible_outcomes(guessed, table).items() if name not in spec.factors}
    remarks |= dict.fromkeys(suspect, "may be measured: if you cannot set it, delete this line")
    warnings = [f"{found} If you cannot set it, delete its line under [factors]." for found in suspect.values()]
    comments = {n: "; ".join(filter(None, [split_unit(column)[1], remarks.get(n)])) for n, column in columns.items()}
    comments[""] = "; ".join(f"{column} ({reason})" for column, reason in unused.items())
    factors = {axis.name: _written_out(axis, guessed.factors[axis.name]) for axis in space.axes}
    return Starter(replace(guessed, mixture=space.mixture, factors=factors), comments, warnings)


def _sort_columns(
    spec: Spec, table: Table, named: dict[str, str], marked: list[str]
) -> tuple[dict[str, Factor], list[str], dict[str, str]]:
    """Factors, further outcomes, and unused columns with the reason. With no outcome in sight, the last is one."""
    responses, infer = (
        [c for c, name in named.items() if name in spec.responses],
        spec.other_factors or not spec.factors,
    )
    signals = [column for column in signal_columns(table) if infer and column not in [*named, *marked]]
    roles = infer_roles(table, responses, [c for c in [*named, *marked, *signals] if c not in responses])
    factors = {c: Factor() for c in table.columns if (infer and c in roles.factors) or named.get(c) in spec.factors}
    outcomes = [column for column in roles.doubtful if infer and table.kind(column) == "number"]
    numeric = [column for column in factors if column not in named and table.kind(column) == "number"]
    if not responses + outcomes and numeric and len(factors) > 1:
        outcomes = numeric[-1:]
        del factors[numeric[-1]]
    factors |= {column: Factor(noise=True) for column in signals if column not in ABOUT_SIGNALS}
    reasons = roles.ignored | roles.doubtful
    unused = [column for column in table.columns if column not in [*factors, *outcomes, *named, *marked]]
    return factors, outcomes, {column: reasons.get(column, "not named") for column in unused}


def _short(column: str, table: Table) -> str:
    """The header without its unit, if that still names one column."""
    bare = split_unit(column)[0]
    return bare if sum(name_key(split_unit(other)[0]) == name_key(bare) for other in table.columns) == 1 else column


def _written_out(axis: Axis, declared: Factor) -> Factor:
    if axis.role != "set":
        return declared
    if axis.levels:
        return replace(declared, levels=tuple(axis.labels[int(v)] if axis.labels else v for v in axis.levels))
    return replace(declared, low=axis.low, high=axis.high, step=None if axis.continuous else axis.step)
