"""Which column of the table each name in the spec means, and the roles of the columns that it does not name."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

from setpoint._support.names import listing, match, quote
from setpoint.data.roles.bookkeeping import block_column
from setpoint.data.roles.guessing import Roles, infer_roles, predicted_columns
from setpoint.data.signal_columns import ABOUT_SIGNALS, signal_columns
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError, UnclearRolesError
from setpoint.messages import Message, Option, Phrase
from setpoint.spec.declared import MOST_FACTORS, Factor, Spec, measured_names

_MOST_REASONS = 20
"""The most unused columns that a message explains."""

_WHERE_TO_NAME_A_RESPONSE = Phrase(
    python='as in responses={"hardness": "maximize"}, or under [responses] in a study file',
    command="with --maximize, --minimize or --target, or under [responses]",
    app="by giving it the role of a response",
)
"""How each front end's user says what to improve."""

_HOW_TO_NAME_A_FACTOR = Message(
    "Name one with ",
    Option("factors", flag="factor"),
    Phrase(python=", or under [factors] in a study file", command=", or under [factors]", app=""),
    ".",
)
"""The remedy for a study without factors."""


@dataclass(frozen=True)
class ColumnRoles:
    """The role of every column of a table in one study.

    Attributes:
        factors: Every factor by its name, whether it was declared or guessed.
        columns: The column of each factor and measured response.
        group: The column whose runs are held out together, if any.
        unit: The column that names the part on which each row was measured, if any.
        time: The column that the spec names as the time of a log, if any.
        unused: Each column that is neither a factor nor a response, with the reason.
        block: The column of a design's blocks, if any. It is also a noise factor of that name: one that is
            averaged over, and never set.
        graded: The factors that name a material grade.
        suspect: The guessed factors that may be outcomes, each with the reason.
    """

    factors: dict[str, Factor]
    columns: dict[str, str]
    group: str | None
    unit: str | None
    time: str | None
    unused: dict[str, str]
    block: str | None = None
    graded: tuple[str, ...] = ()
    suspect: dict[str, str] = field(default_factory=dict)


def bind(spec: Spec, table: Table) -> ColumnRoles:
    """Give every column of the table its role: the one that the spec states, or else a guessed one.

    Raises:
        UnclearRolesError: If a column that would be taken for a factor may be a measured outcome.
    """
    measured = measured_names(spec.responses)
    if not measured:
        raise SpecError(
            f"No measured response is named. Say which column of {table.name} to improve, ",
            _WHERE_TO_NAME_A_RESPONSE,
            f". Its columns are {listing(table.columns)}.",
        )
    binding = _stated_roles(spec, table, measured)
    if spec.other_factors or not spec.factors:
        binding = _with_guessed_factors(binding, table, [binding.columns[name] for name in measured])
    with_roles = {*binding.columns.values(), *binding.unused}
    unused = binding.unused | {column: "not named" for column in table.columns if column not in with_roles}
    _check_factor_count(table, binding.factors, unused)
    factors = dict(binding.factors)
    if binding.block:
        factors[binding.block] = Factor(noise=True, category=True)
    return replace(binding, factors=factors, unused=unused)


def with_grades(spec: Spec, column: Callable[[str], str]) -> tuple[dict[str, Factor], tuple[str, ...]]:
    """Return the spec's factors, and the names of those that hold a material grade.

    Each column of grades becomes a categorical factor, whether or not the spec declares it as a factor.

    Args:
        spec: The study.
        column: Gives the column that a name means, so that two spellings of one name are recognised.
    """
    factors = dict(spec.factors)
    if not spec.materials:
        return factors, ()
    graded = []
    for stated in spec.materials.columns:
        name = next((name for name in factors if column(name) == column(stated)), stated)
        try:
            factors[name] = replace(factors.get(name, Factor()), category=True)
        except SpecError as error:
            raise SpecError(f"Factor {quote(name)} names a grade, and ", error.message) from None
        graded.append(name)
    return factors, tuple(graded)


def _stated_roles(spec: Spec, table: Table, measured: list[str]) -> ColumnRoles:
    """Return the roles of the columns that the spec names, and of a run sheet's column of blocks."""
    factors, graded = with_grades(spec, table.find)
    columns = {name: table.find(name) for name in [*measured, *factors]}
    group = table.find(spec.group) if spec.group else None
    unit = table.find(spec.unit) if spec.unit else None
    time = table.find(spec.time) if spec.time else None
    unused = {table.find(name): "ignored" for name in spec.ignore}
    _check_one_role(table, [*columns.values(), *unused])

    # A factor may also be the group, the unit or the time, but a response may not.
    structural = {column: role for column, role in [(group, "group"), (unit, "unit"), (time, "time")] if column}
    _check_one_role(table, [*(columns[name] for name in measured), *structural])
    unused |= {column: role for column, role in structural.items() if column not in columns.values()}

    computed = [name for name in [*spec.derived, *spec.responses] if name not in measured]
    for name in computed:
        column = match(name, table.columns)
        if column and column not in columns.values():
            unused[column] = "computed by its formula"

    block = _block_column(spec, table, taken=[*columns.values(), *unused])
    if block:
        columns[block] = block
    return ColumnRoles(factors, columns, group, unit, time, unused, block, graded)


def _with_guessed_factors(stated: ColumnRoles, table: Table, responses: list[str]) -> ColumnRoles:
    """Add a guessed role for each column that has none yet. Features of signals become noise factors."""
    taken = [*stated.columns.values(), *stated.unused]
    signals = [column for column in signal_columns(table) if column not in taken]
    about_signals = {column: "about the signals" for column in ABOUT_SIGNALS if column in signals}
    roles = _guess_roles_or_ask(table, responses, [*taken, *signals])
    guessed = {column: Factor() for column in roles.factors}
    guessed |= {column: Factor(noise=True) for column in signals if column not in about_signals}
    columns = stated.columns | {column: column for column in guessed}
    factors = stated.factors | guessed
    in_table_order = sorted(factors, key=lambda name: table.columns.index(columns[name]))
    return replace(
        stated,
        factors={name: factors[name] for name in in_table_order},
        columns=columns,
        unused=stated.unused | about_signals | roles.ignored,
        suspect=roles.suspect,
    )


def _check_one_role(table: Table, columns: list[str]) -> None:
    if twice := sorted({column for column in columns if columns.count(column) > 1}):
        raise SpecError(f"{table.name}: column {listing(twice)} is given two roles. Keep one.")


def _guess_roles_or_ask(table: Table, responses: list[str], taken: list[str]) -> Roles:
    """Guess the roles of the remaining columns. If any stays doubtful, raise `UnclearRolesError` to ask the user."""
    roles = infer_roles(table, responses, taken)
    predicted = predicted_columns(table, responses)
    doubtful = [column for column in roles.doubtful if column not in predicted]
    if doubtful:
        raise UnclearRolesError(
            f"{table.name}: these columns may be measured outcomes rather than settings."
            + _reason_lines(doubtful, roles.doubtful),
            "Name the factors that you set, or list these columns under `ignore`.",
            doubtful,
        )
    settled = {column: predicted[column] for column in roles.doubtful}
    return replace(roles, ignored=roles.ignored | settled, doubtful={})


def _reason_lines(columns: Collection[str], reasons: dict[str, str]) -> str:
    return "".join(f"\n  {quote(column)}: {reasons[column]}" for column in columns)


def _block_column(spec: Spec, table: Table, taken: list[str]) -> str | None:
    """Return the stated column of blocks, or else a run sheet's. A block is modelled and averaged over, never set."""
    if spec.block is False:
        return None
    if spec.block:
        stated = table.find(spec.block)
        _check_one_role(table, [*taken, stated])
        return stated
    column = block_column(table)
    if column is None or column in taken:
        return None
    blocks = set(table.labels(column)) - {None}
    return column if len(blocks) > 1 else None


def _check_factor_count(table: Table, factors: dict[str, Factor], unused: dict[str, str]) -> None:
    if all(factor.noise for factor in factors.values()):
        reasons = _reason_lines(list(unused)[:_MOST_REASONS], unused)
        raise SpecError(f"{table.name}: no column is a factor. ", _HOW_TO_NAME_A_FACTOR, reasons)
    if len(factors) > MOST_FACTORS:
        raise SpecError(
            f"{table.name} has {len(factors):,} factors, and the limit is {MOST_FACTORS}. Name those that matter."
        )
