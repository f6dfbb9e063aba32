"""Reading a study's table and checking its roles, as a run would, to show what it would stop at."""

from contextlib import suppress
from dataclasses import dataclass, field

from setpoint._support.names import plain
from setpoint.data.checks.problems import CellProblem, problem_cells
from setpoint.data.checks.review import possible_outcomes
from setpoint.data.sheets.start import design_start
from setpoint.data.source import StudySource
from setpoint.data.tables.reading import read_table, sheet_names
from setpoint.data.tables.table import Table
from setpoint.errors import NoRunsError, SetpointError, SpecError
from setpoint.fitting.pipelines.recipes import with_checked_methods
from setpoint.spec.axis import Axis
from setpoint.spec.declared import Spec
from setpoint.web.folder import StudyFolder

_SETTLE_ROLE = "If you cannot set it, give it another role under Roles and goals. If you can, type its Low and High."
"""The advice that follows a doubt about whether a guessed factor is really an outcome."""


@dataclass(frozen=True, eq=False)
class TableReading:
    """A table as it was read, with its workbook's sheets and its problem cells, or else why it cannot be read."""

    table: Table | None = None
    refusal: str = ""
    sheets: list[str] = field(default_factory=list)
    problems: list[CellProblem] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class StudyCheck:
    """What a check of the study found.

    Attributes:
        problem: What a run would stop at. It is empty if there is nothing.
        has_runs: Whether the table has finished runs.
        assumed: For each factor, the text that each of its empty fields stands for.
        remarks: What was recognised in the study, such as blocks or a mixture.
        warnings: The warnings about the runs, which an answer would begin with.
        doubts: The warnings about guessed roles, which an answer would take as stated.
    """

    problem: str = ""
    has_runs: bool = False
    assumed: dict[str, dict[str, str]] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    warnings: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()


def read(folder: StudyFolder, wanted: list[str], data: str | None, **options: str | None) -> TableReading:
    """Read a study's table. A study that is being planned may name a table that it does not have yet.

    Args:
        folder: The study's folder.
        wanted: The columns that the study names.
        data: The name of the table's file.
        **options: The `sheet`, `encoding` and `decimal` with which to read it.
    """
    if not data or not folder.table(data).is_file():
        return TableReading()
    path = folder.table(data)
    sheets: list[str] = []
    try:
        sheets = sheet_names(path)
        table = read_table(path, wanted=wanted, **options)
        return TableReading(table, sheets=sheets, problems=problem_cells(table))
    except SetpointError as error:
        return TableReading(refusal=folder.local(error.spelled("app")), sheets=sheets)


def missing_grades(folder: StudyFolder, spec: Spec) -> str:
    """Return a sentence that asks for the study's table of material grades, or "" if that is here or not needed."""
    if spec.materials is None or folder.table(spec.materials.table).is_file():
        return ""
    return f"The study file takes its grades from {spec.materials.table}. Drop that file under Data."


def check(folder: StudyFolder, spec: Spec, table: Table | None) -> StudyCheck:
    """Check a spec, which need not be saved, against the table and the folder's grades."""
    if all(factor.noise for factor in spec.factors.values()):
        raise SpecError("There is no factor yet. Give that role to each thing that you set on the machine.")
    if all(response.formula for response in spec.responses.values()):
        raise SpecError("There is no response yet. Give that role to what you measure.")
    grades_table = folder.table(spec.materials.table) if spec.materials else None
    source = StudySource(spec, table, grades_table)
    data = None
    if table:
        with suppress(NoRunsError):
            data = with_checked_methods(source.dataset)
    space = data.space if data else design_start(spec, table, source.grades).space

    remarks = []
    if data and space.block:
        remarks.append(f"{space.block} marks blocks, whose levels are averaged over.")
    if data and data.structure.times is not None:
        remarks.append("The runs are a log, so they are validated forward in time.")
    if space.mixture:
        remarks.append(f"{' + '.join(space.mixture.factors)} = {plain(space.mixture.total)} is a mixture.")
    assumed = {axis.name: _assumed(axis) for axis in space.axes}
    if not data:
        return StudyCheck(assumed=assumed, remarks=remarks)
    doubts = tuple(doubt + f" {_SETTLE_ROLE}" for doubt in possible_outcomes(spec, data.table).values())
    return StudyCheck(has_runs=True, assumed=assumed, remarks=remarks, warnings=data.warnings, doubts=doubts)


def _assumed(axis: Axis) -> dict[str, str]:
    """Return the text that each empty field of a factor stands for."""
    if not axis.levels:
        step = "any" if axis.continuous else plain(axis.step)
        return {"low": plain(axis.low), "high": plain(axis.high), "step": step}
    assumed = {"levels": "; ".join(plain(axis.show(level)) for level in axis.levels), "step": "as tested"}
    if not axis.labels:
        low, high = axis.ends
        assumed |= {"low": plain(low), "high": plain(high)}
    return assumed
