"""The space of settings for a spec, with what it leaves unsaid taken from the table."""

from dataclasses import replace

import numpy as np

from setpoint.arrays import Labels, Vector
from setpoint.errors import SpecError, TableError
from setpoint.fitting.binding import Binding
from setpoint.names import hint, match, quote, split_unit
from setpoint.spec import Axis, Factor, Mixture, Space, Spec, complete_axis, find_mixture, share_step
from setpoint.tables import Table


def is_category(table: Table, column: str, factor: Factor) -> bool:
    if factor.category or (factor.levels and isinstance(factor.levels[0], str)):
        return True
    numeric = factor.levels or any(value is not None for value in (factor.low, factor.high, factor.step))
    return not numeric and table.kind(column) in ("text", "date")


def read_factor(table: Table, column: str, factor: Factor) -> Vector | Labels:
    return table.labels(column) if is_category(table, column, factor) else table.numbers(column)


def factor_axis(table: Table, name: str, column: str, factor: Factor, cells: Vector | Labels) -> Axis:
    tested = cells[np.not_equal(cells, np.array(None)) if cells.dtype == object else ~np.isnan(cells)]
    if not len(tested):
        raise TableError(
            f"{table.name}: factor {quote(column)} is empty in every finished run. Fill it in or remove it."
        )
    return complete_axis(name, split_unit(column)[1], factor, tested)


def build_space(spec: Spec, table: Table, binding: Binding, cells: dict[str, Vector | Labels]) -> Space:
    axes = {
        name: factor_axis(table, name, binding.columns[name], f, cells[name]) for name, f in binding.factors.items()
    }
    if spec.mixture is None:
        amounts = [name for name, axis in axes.items() if not axis.labels and axis.role != "noise"]
        mixture = find_mixture({name: cells[name].astype(float) for name in amounts})
    else:
        mixture = _declared(spec.mixture, list(axes)) if spec.mixture else None
    if mixture:
        axes |= {axis.name: axis for axis in share_step([axes[name] for name in mixture.factors], mixture.total)}
    return Space(tuple(axes.values()), spec.derived, spec.constraints, mixture)


def _declared(mixture: Mixture, factors: list[str]) -> Mixture:
    parts = []
    for name in mixture.factors:
        if (found := match(name, factors)) is None:
            raise SpecError(f"The mixture names {quote(name)}, which is not a factor. {hint(name, factors)}")
        parts.append(found)
    return replace(mixture, factors=tuple(parts))
