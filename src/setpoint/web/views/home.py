"""The first page, and the served model's."""

import time
from functools import partial

from nicegui import ui

from setpoint.fitting.model import Model
from setpoint.spec.declared import Factor, Response, Spec
from setpoint.starting.files import example_files
from setpoint.web.library import StudyLibrary
from setpoint.web.profiler.state import ProfilerState
from setpoint.web.project import Project
from setpoint.web.views.parts import aside, attempt, box, button, caution, drop_zone
from setpoint.web.views.profiler import ProfilerView

_EXAMPLES = {"ultrasonic-rolling": "Ultrasonic rolling", "laser-hardening": "Laser hardening"}
"""The title of each shipped example that the first page offers."""

_MOST_LISTED = 50
"""The most studies that the first page lists."""


def banner() -> ui.element:
    """Draw the bar at the top of every page, and return it for a page to add to."""
    ui.colors(primary="#1f6fb2", negative="#b3261e")
    with box("banner") as bar:
        ui.link("setpoint", "/").classes("brand")
    return bar


def home(library: StudyLibrary, model: Model | None) -> None:
    """Draw the ways to start a study, and the list of earlier ones."""

    async def begin(files: dict[str, bytes]) -> None:
        project = library.new()
        if await attempt(project.receive, files):
            _open(project, "data")

    async def example(name: str) -> None:
        await begin({file: content for file, content in example_files(name).items() if file != "paper.toml"})

    async def plan() -> None:
        project = library.new(
            Spec(factors={"factor 1": Factor(), "factor 2": Factor()}, responses={"result": Response()})
        )
        if await attempt(project.read):
            _open(project, "roles")

    banner()
    with box("sheet stack slim"):
        ui.label("From your trials to the setting to run next").classes("title")
        aside("One row for each run, and one column for each thing that you set or measured.")
        drop_zone("Drop a spreadsheet here, or click to choose one: xlsx, xls, ods, CSV or Parquet", begin, tall=True)
        with box("line"):
            button("No runs yet: plan an experiment", plan)
            for name, title in _EXAMPLES.items():
                button(f"Example: {title.lower()}", partial(example, name))
        if model:
            ui.label("The served model").classes("heading")
            ui.link(f"Explore {', '.join(model.responses)}", "/model")
            ui.link("How to ask it from a controller (OpenAPI)", "/openapi.json")
        studies = library.listed()[:_MOST_LISTED]
        if studies:
            ui.label("Your studies").classes("heading")
        for changed, key, title in studies:
            with box("line"):
                ui.link(title, f"/study/{key}/data")
                aside(time.strftime("%Y-%m-%d %H:%M", time.localtime(changed)))


def served(model: Model, state: ProfilerState) -> None:
    """Draw the profiler of the model that the server was started with."""
    banner()
    with box("sheet stack"):
        for text in model.cautions():
            caution(text)
        ProfilerView(model, state, starts={})


def missing() -> None:
    """Draw the page for an address that names no study."""
    banner()
    with box("sheet stack slim"):
        ui.label("There is no such study here").classes("title")
        ui.link("See your studies", "/")


def _open(project: Project, tab: str) -> None:
    ui.navigate.to(f"/study/{project.key}/{tab}")
