"""Which column of the table each name in the spec means, and the roles of the columns that it does not name."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from setpoint._support.names import listing, match, quote
from setpoint.data.roles.bookkeeping import block_column
from setpoint.data.roles.guessing import Roles, infer_roles, predicted_columns
from setpoint.data.signal_columns import ABOUT_SIGNALS, signal_columns
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError, UnclearRolesError
from setpoint.spec.declared import MOST_FACTORS, Factor, Spec


@dataclass(frozen=True)
class Binding:
    factors: dict[str, Factor]
    columns: dict[str, str]  # of each factor and measured response
    group: str | None
    unit: str | None
    time: str | None
    unused: dict[str, str]  # column to reason
    block: str | None = None  # a noise factor, named as its column
    graded: tuple[str, ...] = ()  # the factors that name a material grade
    suspect: dict[str, str] = field(default_factory=dict)  # guessed factors that may be outcomes, with the reason


def bind(spec: Spec, table: Table) -> Binding:
    measured = [name for name, response in spec.responses.items() if response.formula is None]
    if not measured:
        raise SpecError(
            f"No measured response is named. Say which column of {table.name} to improve, with --maximize, --minimize "
            f"or --target, or under [responses]. Its columns are {listing(table.columns)}."
        )
    factors, graded = with_grades(spec, table.find)
    columns = {name: table.find(name) for name in [*measured, *factors]}
    group, unit, time = (table.find(name) if name else None for name in (spec.group, spec.unit, spec.time))
    unused = {table.find(name): "ignored" for name in spec.ignore}
    _check_one_role(table, [*columns.values(), *unused])
    _check_one_role(table, [*(columns[name] for name in measured), *filter(None, {group, unit, time})])
    marked = {column: role for column, role in ((group, "group"), (unit, "unit"), (time, "time")) if column}
    unused |= {column: role for column, role in marked.items() if column not in columns.values()}
    for name in [*spec.derived, *spec.responses]:
        if name not in measured and (column := match(name, table.columns)) and column not in columns.values():
            unused[column] = "computed by its formula"
    if block := _block(spec, table, [*columns.values(), *unused]):
        columns[block] = block
    suspect: dict[str, str] = {}
    if spec.other_factors or not spec.factors:
        signals = [column for column in signal_columns(table) if column not in [*columns.values(), *unused]]
        unused |= {column: "about the signals" for column in ABOUT_SIGNALS if column in signals}
        roles = _infer(table, [columns[name] for name in measured], [*columns.values(), *unused, *signals])
        inferred = {column: Factor() for column in roles.factors}
        inferred |= {column: Factor(noise=True) for column in signals if column not in unused}
        columns |= {column: column for column in inferred}
        factors = dict(sorted((factors | inferred).items(), key=lambda item: table.columns.index(columns[item[0]])))
        unused |= roles.ignored
        suspect = roles.suspect
    unused |= {column: "not named" for column in table.columns if column not in [*columns.values(), *unused]}
    _check_count(table, factors, unused)
    factors |= {block: Factor(noise=True, category=True)} if block else {}
    return Binding(factors, columns, group, unit, time, unused, block, graded, suspect)


def with_grades(spec: Spec, column: Callable[[str], str]) -> tuple[dict[str, Factor], tuple[str, ...]]:
    """The declared factors, and those that name a grade: categories, which need not be declared as factors too."""
    factors, graded = dict(spec.factors), []
    for stated in spec.materials.columns if spec.materials else ():
        name = next((name for name in factors if column(name) == column(stated)), stated)
        try:
            factors[name] = replace(factors.get(name, Factor()), category=True)
        except SpecError as error:
            raise SpecError(f"Factor {quote(name)} names a grade, and {error}") from None
        graded.append(name)
    return factors, tuple(graded)


def _check_one_role(table: Table, columns: list[str]) -> None:
    if twice := sorted({column for column in columns if columns.count(column) > 1}):
        raise SpecError(f"{table.name}: column {listing(twice)} is given two roles. Keep one.")


def _infer(table: Table, responses: list[str], named: list[str]) -> Roles:
    roles = infer_roles(table, responses, [column for column in named if column not in responses])
    predicted = predicted_columns(table, responses)
    settled = {column: predicted[column] for column in roles.doubtful if column in predicted}
    doubtful = {column: reason for column, reason in roles.doubtful.items() if column not in settled}
    roles = replace(roles, ignored=roles.ignored | settled, doubtful=doubtful)
    if roles.doubtful:
        lines = "".join(f"\n  {quote(column)}: {reason}" for column, reason in roles.doubtful.items())
        raise UnclearRolesError(
            f"{table.name}: these columns may be measured outcomes rather than settings.{lines}",
            "Name the factors that you set, or list these columns under `ignore`.",
            list(roles.doubtful),
        )
    return roles


def _block(spec: Spec, table: Table, named: list[str]) -> str | None:
    """A run sheet's block is modelled and averaged over, but never set."""
    if spec.block:
        _check_one_role(table, [*named, table.find(spec.block)])
        return table.find(spec.block)
    column = None if spec.block is False else block_column(table)
    return column if column and column not in named and len(set(table.labels(column)) - {None}) > 1 else None


def _check_count(table: Table, factors: dict[str, Factor], unused: dict[str, str]) -> None:
    if all(factor.noise for factor in factors.values()):
        others = "".join(f"\n  {quote(column)}: {reason}" for column, reason in list(unused.items())[:20])
        raise SpecError(f"{table.name}: no column is a factor. Name one with --factor, or under [factors].{others}")
    if len(factors) > MOST_FACTORS:
        raise SpecError(
            f"{table.name} has {len(factors):,} factors, and the limit is {MOST_FACTORS}. Name those that matter."
        )
