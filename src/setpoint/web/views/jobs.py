"""The tabs that start a job and show what it made."""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import quote

import numpy as np
from nicegui import ui

from setpoint._numerics.terms.polynomial import MODELS
from setpoint.data.tables.frames import table_from_frame
from setpoint.design.planning import KINDS
from setpoint.errors import SpecError
from setpoint.web import work
from setpoint.web.cells import cells_html
from setpoint.web.entry import RESPONSES, number
from setpoint.web.folder import STUDY
from setpoint.web.project import Project
from setpoint.web.views.parts import (
    aside,
    attempt,
    box,
    button,
    caution,
    choice,
    download,
    drop_zone,
    field,
    live,
    markup,
    tick,
    watching,
)

_TITLES = {
    "model.setpoint": "Model",
    "pareto.csv": "Pareto set",
    STUDY: "Study file",
    "runs.xlsx": "Run sheet",
    "runs.csv": "As CSV",
}
_TERMS = {"": "Automatic"} | {name: name.capitalize() for name in MODELS}
_STALE = {"confirm": "This is a check of an earlier answer: the table, roles or goals have changed since."}
_MOST_ROWS = 200


def stale(project: Project, job: str) -> None:
    def warn() -> None:
        if job in project.outcomes and not project.is_current(job):
            caution(_STALE.get(job, "The table, roles or goals have changed since this was made. Make it again."))

    live(lambda: (job in project.outcomes, project.is_current(job)), warn)


def _outcome(project: Project, job: str, otherwise: str = "") -> None:
    def draw() -> None:
        caution(project.refusals.get(job, ""))
        if job not in project.outcomes:
            return aside(otherwise * (not project.busy))
        made, address = project.outcomes[job].made, f"/files/{project.key}/{job}/"
        pages = [name for name in made.files if name.endswith(".html")]
        with box("line"):
            for name in (name for name in made.files if name in (*pages, *_TITLES)):
                download(_TITLES.get(name, "Report"), address + quote(name))
            if made.result:
                everything = download("Everything, with the table", f"/files/{project.key}/now/study.zip")
                watching(lambda: project.is_current(job), lambda: everything.set_visibility(project.is_current(job)))
        markup(made.summary, "summary")
        if made.sheet is not None:
            table = table_from_frame(made.sheet.iloc[:_MOST_ROWS])
            markup(cells_html(table, np.arange(len(table)), []), "unnumbered")
        for name in pages:
            ui.element("iframe").props(f'sandbox=allow-scripts title=Report src="{address}{name}?view=1"').classes(
                "report"
            )
        return None

    stale(project, job)
    live(lambda: (project.outcomes.get(job) or project.busy, project.refusals.get(job)), draw, "stack filling")


def _starter(text: str, start: Callable[[], None]) -> None:
    button(text, partial(attempt, start), main=True)


def _whole(choices: dict[str, Any], key: str) -> int | None:
    if not choices[key].strip():
        return None
    if (value := number(choices[key], place := key.replace("_", " ").capitalize())) % 1:
        raise SpecError(f"{place} must be a whole number.")
    return int(value)


def _choices(project: Project, job: str, **defaults: Any) -> dict[str, Any]:
    choices = project.choices[job]
    choices.update(defaults | choices)
    return choices


def answer(project: Project) -> None:
    def doubts() -> None:
        for doubt in project.doubts:
            caution(doubt)

    live(lambda: project.doubts, doubts)
    _outcome(project, "run", "Press Run for the setting to use, and how far to trust it.")


def next_runs(project: Project) -> None:
    choices = _choices(project, "suggest", runs="4")
    aside("The runs that would teach most. Their sheet has your runs so far too: fill it in, and drop it under Data.")
    with box("line"):
        field("Runs", choices, "runs")
        _starter("Suggest runs", lambda: project.start("suggest", work.suggest, count=_whole(choices, "runs") or 0))
    _outcome(project, "suggest")


def window(project: Project) -> None:
    choices = _choices(project, "window", percent="95")

    def start() -> None:
        if not any(e.typed["at_least"] or e.typed["at_most"] for e in project.form.entries if e.role in RESPONSES):
            raise SpecError("A window needs a limit. Under Roles and goals, give a response “At least” or “At most”.")
        if not 0 < (percent := number(choices["percent"], "In spec", percent=True)) < 100:
            raise SpecError("The share in spec must lie between 0 and 100%.")
        project.revise()
        source = project.result if project.is_current("run") and not project.draft.pending else None
        project.start("window", work.window, source, probability=percent / 100)

    aside("How far each factor may move while a run stays within the limits, and the share of bad parts to expect.")
    with box("line"):
        field("In spec, %", choices, "percent")
        _starter("Find the window", start)
    _outcome(project, "window")


def confirm(project: Project) -> None:
    def start(files: dict[str, bytes]) -> None:
        if project.result is None:
            raise SpecError("There is no model to confirm yet. Press Run first.")
        if len(files) > 1:
            raise SpecError("Drop one table of confirmation runs.")
        table = project.folder.keep_confirmation(*files.popitem())
        decimal = project.form.options["decimal"] or None
        project.start("confirm", work.confirmation, project.result.model, table=table, decimal=decimal)

    aside("Did new runs come out as the answer predicted? The table needs their settings, and what was measured.")
    drop_zone("Drop the confirmation runs here, or click to choose them", partial(attempt, start))
    _outcome(project, "confirm")


def anova(project: Project) -> None:
    choices = _choices(project, "anova", reduce=False)
    with box("line"):
        choice("Terms", _TERMS, choices, "terms")
        tick("Drop terms that are not significant", choices, "reduce")
        _starter(
            "Analyse",
            lambda: project.start("anova", work.anova, terms=choices["terms"] or None, reduce=choices["reduce"]),
        )
    _outcome(project, "anova")


def design(project: Project) -> None:
    counts = ("runs", "centre_points", "replicates", "blocks", "levels", "resolution")
    choices = _choices(project, "design", augment=True, **dict.fromkeys(counts, ""))

    def start() -> None:
        stated = {key: _whole(choices, key) for key in counts} | {
            key: choices[key] or None for key in ("kind", "terms", "alpha")
        }
        options = {key: value for key, value in stated.items() if value is not None}
        project.start("design", work.design, augment=bool(project.reading.table and choices["augment"]), **options)

    aside(
        "A plan of runs over the factors' ranges. Empty fields are chosen for you. Drop the filled-in sheet under Data."
    )
    with box("line"):
        choice("Kind", {"": "Automatic"} | {kind: kind.title() for kind in KINDS}, choices, "kind")
        choice("Terms", _TERMS, choices, "terms")
        for key in counts:
            field(key.replace("_", " ").capitalize(), choices, key)
        choice("Alpha", {"": "Automatic", "face": "Face", "rotatable": "Rotatable"}, choices, "alpha")
    with box("line"):
        _starter("Make the design", start)
        if project.reading.table:
            tick("Add to the runs in the table", choices, "augment")
    _outcome(project, "design")
