"""Tables that several results share: the columns' roles, and how far each response can be trusted."""

from setpoint._support.names import join, plain, rounded, split_unit
from setpoint.data.dataset import Dataset
from setpoint.fitting.fit import Fit
from setpoint.fitting.verdicts import Assessment
from setpoint.reporting.document import Grid
from setpoint.reporting.wording import aim, label

_MOST_UNUSED = 4  # columns with one reason that get a row each


def roles_grid(data: Dataset) -> Grid:
    grid = [["Column", "Role", ""]]
    grid += [
        [label(axis.name, axis.unit), "block" if axis.name == data.space.block else "factor", axis.describe()]
        for axis in data.space.axes
    ]
    if mixture := data.space.mixture:
        grid.append(["", "mixture", f"{join(mixture.factors)} add up to {plain(mixture.total)}"])
    if fused := data.space.materials:
        grades, parts = fused.grades, "".join(f"{part}; " for part in fused.grades.parts)
        brought = f"{parts}{join(split_unit(name)[0] for name in grades.properties)} from {grades.source}"
        grid.append(["", "materials", f"{join(fused.factors)}: {brought}"])
    grid += [[name, "derived", formula] for name, formula in data.space.derived.items()]
    grid += [["", "constraint", text] for text in data.space.constraints]
    for name, response in data.responses.items():
        formula = f"; = {response.formula}" if response.formula else ""
        model = f"; {response.model} model" * (response.model not in (None, "auto"))
        grid.append([label(name, data.unit(name)), "response", aim(response) + formula + model])
    for reason in dict.fromkeys(data.binding.unused.values()):
        columns = [column for column, why in data.binding.unused.items() if why == reason]
        if len(columns) > _MOST_UNUSED:
            grid.append([f"{len(columns)} columns", "not used", f"{reason}: {join(columns)}"])
        else:
            marks = reason in ("group", "unit", "time")
            grid += [[column, reason, ""] if marks else [column, "not used", reason] for column in columns]
    return grid


def trust_grid(fit: Fit) -> Grid:
    return assessments_grid(
        {label(name, fit.model.units[name]): f.assessment for name, f in fit.model.fitted.items()}, "Runs"
    )


def assessments_grid(assessments: dict[str, Assessment], noun: str) -> Grid:
    grid = [["Response", "Trust", noun, "RMSE", "In interval", "Evidence"]]
    for title, a in assessments.items():
        grid.append(
            [title, a.verdict, f"{a.rows:,}", rounded(a.rmse, a.rmse), f"{a.inside:,} of {a.checked:,}", a.evidence]
        )
    return grid
