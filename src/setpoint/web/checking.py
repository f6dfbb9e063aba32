"""Reading a study's table and checking its roles, as a run would, to show what it would stop at."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field

from setpoint._support.names import plain
from setpoint.data.checks.problems import Problem, problem_cells
from setpoint.data.checks.review import possible_outcomes
from setpoint.data.sheets.start import design_start
from setpoint.data.tables.reading import read_table, sheet_names
from setpoint.data.tables.table import Table
from setpoint.errors import NoRunsError, SetpointError, SpecError
from setpoint.spec.axis import Axis
from setpoint.spec.declared import Spec
from setpoint.study import Study
from setpoint.web.folder import Folder

_SETTLE_ROLE = "If you cannot set it, give it another role under Roles and goals. If you can, type its Low and High."


@dataclass(frozen=True, eq=False)
class Reading:
    table: Table | None = None
    refusal: str = ""
    sheets: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Check:
    problem: str = ""
    has_runs: bool = False
    assumed: dict[str, dict[str, str]] = field(default_factory=dict)  # what each factor's empty fields stand for
    remarks: list[str] = field(default_factory=list)
    warnings: tuple[str, ...] = ()  # about the runs, as they would stand before an answer
    doubts: tuple[str, ...] = ()  # about guessed roles, which the answer takes as stated


def read(folder: Folder, wanted: list[str], data: str | None, **options: str | None) -> Reading:
    """A study that is being planned may name a table that it does not have yet."""
    if not data or not (path := folder.table(data)).is_file():
        return Reading()
    sheets: list[str] = []
    try:
        sheets = sheet_names(path)
        table = read_table(path, wanted=wanted, **options)
        return Reading(table, "", sheets, problem_cells(table))
    except SetpointError as error:
        return Reading(None, folder.local(str(error)), sheets)


def missing_grades(folder: Folder, spec: Spec) -> str:
    lacks = spec.materials and not folder.table(name := spec.materials.table).is_file()
    return f"The study file takes its grades from {name}. Drop that file under Data." if lacks else ""


def check(folder: Folder, spec: Spec, table: Table | None) -> Check:
    """Check a spec, which need not be saved, against the table and the folder's grades."""
    data = None
    if all(factor.noise for factor in spec.factors.values()):
        raise SpecError("There is no factor yet. Give that role to each thing that you set on the machine.")
    if all(response.formula for response in spec.responses.values()):
        raise SpecError("There is no response yet. Give that role to what you measure.")
    options = asdict(spec)
    del options["data"]
    if spec.materials:
        options["materials"]["table"] = folder.table(spec.materials.table)
    study = Study(table, **options)
    with suppress(NoRunsError):
        data = study.dataset if table else None
    space, remarks = data.space if data else design_start(spec, table, study.source.grades).space, []
    if data:
        if space.block:
            remarks.append(f"{space.block} marks blocks, whose levels are averaged over.")
        if data.times is not None:
            remarks.append("The runs are a log, so they are validated forward in time.")
    if space.mixture:
        remarks.append(f"{' + '.join(space.mixture.factors)} = {plain(space.mixture.total)} is a mixture.")
    assumed = {axis.name: _assumed(axis) for axis in space.axes}
    if not data:
        return Check("", False, assumed, remarks)
    doubts = tuple(f"{found} {_SETTLE_ROLE}" for found in possible_outcomes(spec, data.table).values())
    return Check("", True, assumed, remarks, data.warnings, doubts)


def _assumed(axis: Axis) -> dict[str, str]:
    if axis.levels:
        ends = {} if axis.labels else dict(zip(("low", "high"), map(plain, axis.ends), strict=True))
        return ends | {"levels": "; ".join(plain(axis.show(level)) for level in axis.levels), "step": "as tested"}
    return {"low": plain(axis.low), "high": plain(axis.high), "step": "any" if axis.continuous else plain(axis.step)}
