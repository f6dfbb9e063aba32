"""A first spec for a table, for the user to edit."""

from dataclasses import replace

from setpoint.fitting.factors import factor_axis, read_factor
from setpoint.names import fold, split_unit
from setpoint.spec import Axis, Factor, Response, Spec, find_mixture, share_step
from setpoint.tables import Table, infer_roles


def starter_spec(spec: Spec, table: Table) -> tuple[Spec, dict[str, str]]:
    """The spec with every column's role and every default written out, and a comment for its entries.

    A column that may be a measured outcome becomes a response without a goal, so nobody is told to set it.
    """
    named = {table.find(name): name for name in [*spec.factors, *spec.responses]}
    responses = [column for column, name in named.items() if name in spec.responses]
    taken = [table.find(name) for name in (*spec.ignore, spec.group, spec.unit, spec.time, *spec.factors) if name]
    roles = infer_roles(table, responses, taken)
    infer = spec.other_factors or not spec.factors
    factors = [c for c in table.columns if (infer and c in roles.factors) or named.get(c) in spec.factors]
    outcomes = [column for column in roles.doubtful if infer and table.kind(column) == "number"]
    if (
        not responses + outcomes
        and len(factors) > 1
        and table.kind(factors[-1]) == "number"
        and factors[-1] not in named
    ):
        outcomes = [factors.pop()]
    names = {column: named.get(column, _short(column, table)) for column in [*factors, *responses, *outcomes]}
    declared = {column: spec.factors.get(names[column], Factor()) for column in factors}
    cells = {column: read_factor(table, column, declared[column]) for column in factors}
    axes = {names[c]: factor_axis(table, names[c], c, declared[c], cells[c]) for c in factors}
    mixture = find_mixture({names[c]: cells[c].astype(float) for c in factors if cells[c].dtype != object})
    if mixture:
        axes |= {axis.name: axis for axis in share_step([axes[name] for name in mixture.factors], mixture.total)}
    comments = {names[c]: _comment(c, "as tested" if axes[names[c]].assumed else "") for c in factors}
    comments |= {names[c]: _comment(c, "") for c in responses}
    comments |= {names[c]: _comment(c, "looks measured: give it a goal, or move it to [factors]") for c in outcomes}
    unused = [column for column in table.columns if column not in names and column not in taken]
    comments[""] = "; ".join(f"{c} ({(roles.ignored | roles.doubtful).get(c, 'not named')})" for c in unused)
    return replace(
        spec,
        other_factors=False,
        mixture=mixture,
        factors={names[c]: _written_out(axes[names[c]], declared[c]) for c in factors},
        responses=spec.responses | {names[column]: Response() for column in outcomes},
    ), comments


def _short(column: str, table: Table) -> str:
    """The header without its unit, if that still names one column."""
    bare = split_unit(column)[0]
    return bare if sum(fold(split_unit(other)[0]) == fold(bare) for other in table.columns) == 1 else column


def _comment(column: str, remark: str) -> str:
    return "; ".join(filter(None, [split_unit(column)[1], remark]))


def _written_out(axis: Axis, declared: Factor) -> Factor:
    if axis.role != "set":
        return declared
    if axis.levels:
        return Factor(levels=tuple(axis.labels[int(v)] if axis.labels else v for v in axis.levels))
    return Factor(low=axis.low, high=axis.high, step=None if axis.continuous else axis.step)
