"""The space and the earlier runs that a design starts from."""

from dataclasses import dataclass, field, replace

import numpy as np

from setpoint.arrays import Matrix
from setpoint.fitting.binding import bind
from setpoint.fitting.factors import build_space, coded_rows, declared_space
from setpoint.spec import Grades, Space, Spec
from setpoint.tables import NumberStyle, Table, number_style, statuses


@dataclass(frozen=True)
class Start:
    space: Space
    existing: Matrix  # finished and pending runs with every factor filled in
    headers: dict[str, str]  # of each factor and measured response
    block: str | None  # the table's column of blocks
    failed: Matrix
    styles: dict[str, NumberStyle] = field(default_factory=dict)  # in which the table spells each factor


def design_start(spec: Spec, table: Table | None, grades: Grades | None) -> Start:
    """With a table, it gives the headers and whatever the spec leaves unsaid."""
    if table is None:
        space = declared_space(spec, grades)
        measured = [name for name, response in spec.responses.items() if response.formula is None]
        return Start(
            space, space.grid(0, 0), {name: name for name in [*space.names, *measured]}, None, space.grid(0, 0)
        )
    binding = bind(spec, table)
    factors = {name: factor for name, factor in binding.factors.items() if name != binding.block}
    unblocked = replace(binding, factors=factors, block=None)
    space = build_space(spec, table, unblocked, grades)
    x, failed = coded_rows(table, unblocked, space), statuses(table) == "failed"
    x[:, space.where("noise")] = [space.axes[j].levels[0] for j in space.where("noise")]
    whole = ~np.isnan(x.sum(axis=1))
    headers = {name: column for name, column in binding.columns.items() if name != binding.block}
    styles = {name: number_style(table, headers[name]) for name in space.names}
    return Start(space, x[whole & ~failed], headers, binding.block, x[whole & failed], styles)
