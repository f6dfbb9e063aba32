"""Tables that several results share: the columns' roles, and how far each response can be trusted."""

from setpoint._support.names import join, plain, rounded, split_unit
from setpoint.data.dataset import Dataset
from setpoint.fitting.fit import Fit
from setpoint.fitting.verdicts import Assessment
from setpoint.messages import Message
from setpoint.reporting.document import Bullets, Document, Grid, Group, Paragraph, TableBlock
from setpoint.reporting.text import as_text
from setpoint.reporting.wording import aim_text, name_with_unit, size_text

# If more columns than this are unused for one reason, they share a row.
_MOST_UNUSED = 4


def roles_text(data: Dataset) -> str:
    """Return the table's size and each column's role, as a command prints them before its answer."""
    _, *rows = roles_grid(data)
    size = Paragraph(f"{data.table.name}: {size_text(data)}")
    return as_text(Document(data.table.name, [Group([size, TableBlock(rows, has_header=False)])]))


def roles_grid(data: Dataset) -> Grid:
    """Return a row for each column and rule of the study: its role, and what was assumed about it."""
    space = data.space
    grid = [["Column", "Role", ""]]
    for axis in space.axes:
        role = "block" if axis.name == space.block else "factor"
        grid.append([name_with_unit(axis.name, axis.unit), role, axis.describe()])
    if space.mixture:
        grid.append(["", "mixture", f"{join(space.mixture.factors)} add up to {plain(space.mixture.total)}"])
    if space.materials:
        grades = space.materials.grades
        parts = "".join(f"{part}; " for part in grades.parts)
        properties = join(split_unit(name)[0] for name in grades.properties)
        grid.append(["", "materials", f"{join(space.materials.factors)}: {parts}{properties} from {grades.source}"])
    grid += [[name, "derived", formula] for name, formula in space.derived.items()]
    grid += [["", "constraint", text] for text in space.constraints]
    for name, response in data.responses.items():
        remark = aim_text(response)
        if response.formula:
            remark += f"; = {response.formula}"
        if response.model not in (None, "auto"):
            remark += f"; {response.model} model"
        grid.append([name_with_unit(name, data.unit(name)), "response", remark])
    return grid + _unused_rows(data.binding.unused)


def _unused_rows(reasons: dict[str, str]) -> Grid:
    """Return the rows for columns that are neither factors nor responses. Many with one reason share a row."""
    rows = []
    for reason in dict.fromkeys(reasons.values()):
        columns = [column for column, why in reasons.items() if why == reason]
        if len(columns) > _MOST_UNUSED:
            rows.append([f"{len(columns)} columns", "not used", f"{reason}: {join(columns)}"])
        elif reason in ("group", "unit", "time"):  # these say how the runs depend on each other
            rows += [[column, reason, ""] for column in columns]
        else:
            rows += [[column, "not used", reason] for column in columns]
    return rows


def trust_grid(fit: Fit) -> Grid:
    """Return a row for each measured response, with its verdict and the evidence for it."""
    model = fit.model
    assessments = {name_with_unit(name, model.units[name]): fitted.assessment for name, fitted in model.fitted.items()}
    return assessments_grid(assessments, noun="Runs")


def assessments_grid(assessments: dict[str, Assessment], noun: str) -> Grid:
    """Return a row for each assessment, by its title. `noun` heads the column that counts the table's rows."""
    grid = [["Response", "Trust", noun, "RMSE", "In interval", "Evidence"]]
    for title, assessment in assessments.items():
        rmse = rounded(assessment.rmse, assessment.rmse)
        in_interval = f"{assessment.inside:,} of {assessment.checked:,}"
        grid.append([title, assessment.verdict, f"{assessment.rows:,}", rmse, in_interval, assessment.evidence])
    return grid


def brief_trust(method: str, trust: Grid) -> Group:
    """Return an `assessments_grid` for text. Its last column, the evidence, is too long there and goes below it."""
    evidence = [Message(title, ": ", reasons, ".") for title, *_, reasons in trust[1:]]
    return Group([Paragraph(f"Checked by {method}:"), TableBlock([row[:-1] for row in trust]), Bullets(evidence)])
