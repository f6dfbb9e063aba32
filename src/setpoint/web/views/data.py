"""The tab “Data”."""

import math
from functools import partial

import numpy as np
from nicegui import ui

from setpoint._support.names import count, listing
from setpoint.data.tables.table import Table
from setpoint.messages import spelled
from setpoint.web.cells import cells_html, problem_text
from setpoint.web.checking import missing_grades
from setpoint.web.project import Project
from setpoint.web.views.parts import aside, attempt, box, button, caution, choice, drop_zone, live, markup

_MOST_CELLS = 3000
"""About how many cells one page of the table shows."""

_FEWEST_ROWS = 5
"""The fewest rows on a full page, however wide the table is."""

_MOST_ROWS = 100
"""The most rows on a page, however narrow the table is."""

_MOST_PROBLEMS = 8
"""The most problems that are listed above the cells."""

_PROBLEM_KINDS = ("unreadable", "doubtful", "empty")
"""The kinds of problem, from the gravest, which is the order in which they are listed."""

_AUTOMATIC = {"": "Automatic"}
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1254": "Turkish",
    "gb18030": "Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}


def data(project: Project) -> None:
    """Draw a place to drop the table, how it was read, and its cells."""
    live(lambda: (project.reading, project.form), lambda: _reading(project))


def _warnings(project: Project) -> None:
    for warning in project.warnings:
        caution(warning)


def _other_files(project: Project) -> None:
    """Draw what does not fit between the study and its files: missing grades, changed units and missing columns."""
    form = project.form
    if missing := missing_grades(project.folder, form.base):
        caution(missing)
    elif form.base.materials:
        aside(f"The grades are those of {form.base.materials.table}.")
    if any(entry.has_other_unit for entry in form.entries):
        caution(project.check.problem)
    if project.reading.table and form.missing:
        caution(f"This table lacks {listing(form.missing)}. Drop the right one, or start over with this one.")
        with box("line"):
            button("Start over: guess the roles again", partial(attempt, project.guess_again))


def _reading(project: Project) -> None:
    """Draw the drop zone and, once there is a table, the options for reading it, its problems and its cells."""
    reading = project.reading
    options = project.form.options
    read_again = partial(attempt, project.read)
    first = "Drop your table of runs here, or click to choose it"
    further = "Drop a newer table or a filled-in run sheet here. Roles and goals stay."
    drop_zone(further if reading.table else first, partial(attempt, project.receive))
    _other_files(project)
    if not reading.table and not reading.refusal:
        if options["data"]:
            aside(f"The study file names {options['data']}.")
        return
    with box("line"):
        title = options["data"]
        if reading.table:
            title += f": {count(len(reading.table), 'row')}, {count(len(reading.table.columns), 'column')}"
        ui.label(title).classes("heading grow")
        if len(reading.sheets) > 1 or options["sheet"]:
            choice("Sheet", _AUTOMATIC | {name: name for name in reading.sheets}, options, "sheet", read_again)
        if not reading.sheets:
            choice("Encoding", _AUTOMATIC | _ENCODINGS, options, "encoding", read_again)
        choice("Decimal", _AUTOMATIC | {".": "Point: 0.5", ",": "Comma: 0,5"}, options, "decimal", read_again)
    caution(reading.refusal)
    if table := reading.table:
        live(lambda: project.warnings, lambda: _warnings(project))
        _problems(project, table)
        _cells(project, table)


def _problems(project: Project, table: Table) -> None:
    problems = sorted(project.reading.problems, key=lambda problem: _PROBLEM_KINDS.index(problem.kind))
    for note in table.notes:
        aside(note)
    for problem in problems[:_MOST_PROBLEMS]:
        ui.label(spelled(problem_text(table, problem), "app")).classes(f"remark {problem.kind}")
    if len(problems) > _MOST_PROBLEMS:
        aside(f"{count(len(problems) - _MOST_PROBLEMS, 'further problem')}: see the marked cells.")
    advice = "Correct marked cells in your spreadsheet, and drop it here again. Only the columns in use matter."
    aside(f"{advice if problems else 'No problem cells were found.'} Next, check the roles and goals.")


def _cells(project: Project, table: Table) -> None:
    """Draw the table's cells, a page at a time."""
    choices = project.choices["data"]
    problems = project.reading.problems
    marked_rows = np.unique(np.concatenate([np.zeros(0, dtype=int), *(problem.rows for problem in problems)]))
    rows_on_a_page = min(max(_MOST_CELLS // len(table.columns), _FEWEST_ROWS), _MOST_ROWS)

    def show() -> None:
        rows = marked_rows if only_marked.value and problems else np.arange(len(table))
        pages.max = max(math.ceil(len(rows) / rows_on_a_page), 1)
        pages.visible = pages.max > 1
        page = min(pages.value or 1, pages.max)
        pages.value = page
        choices["page"] = page
        first = (page - 1) * rows_on_a_page
        cells.content = cells_html(table, rows[first : first + rows_on_a_page], problems)

    with box("line"):
        only_marked = ui.switch("Only rows with a marked cell", value=choices.setdefault("only", False))
        only_marked.bind_value(choices, "only")
        pages = ui.pagination(1, len(table), value=choices.get("page", 1), direction_links=True).props("max-pages=7")
    only_marked.visible = bool(problems)
    cells = markup("")
    show()
    only_marked.on_value_change(show)
    pages.on_value_change(show)
