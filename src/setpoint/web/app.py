"""The routes: pages, the files that they offer, and `/predict`."""

import io
import math
import mimetypes
import zipfile
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from fastapi import FastAPI, HTTPException, Response
from nicegui import binding, run, ui

from setpoint.errors import SetpointError
from setpoint.fitting.model import Model
from setpoint.web.api import add_predict
from setpoint.web.folder import STUDY
from setpoint.web.library import StudyLibrary
from setpoint.web.profiler.state import ProfilerState
from setpoint.web.project import Project
from setpoint.web.views import home, parts, study

_STYLES = (Path(__file__).parents[1] / "reporting" / "templates" / "blocks.css", Path(__file__).with_name("app.css"))
_SCRIPT = Path(__file__).with_name("app.js")

_PAGE_TIMEOUT = 120
"""The seconds that a study's page may take to open. A large table needs many."""

_RECONNECT_TIMEOUT = 30
"""The seconds for which a page is kept while its browser is disconnected."""


def build_app(library: StudyLibrary, model: Model | None) -> FastAPI:
    """Build the app with all its routes. NiceGUI's pages are global, so a process can have only one."""
    app = FastAPI(title="setpoint", version=version("setpoint"), docs_url=None, redoc_url=None)
    add_predict(app, model)
    _add_files(app, library)
    _add_pages(library, model)
    ui.add_head_html(f"<style>{''.join(path.read_text(encoding='utf-8') for path in _STYLES)}</style>", shared=True)
    ui.add_head_html(f"<script>{_SCRIPT.read_text(encoding='utf-8')}</script>", shared=True)
    binding.MAX_PROPAGATION_TIME = math.inf  # or a busy machine fills the terminal with warnings
    ui.run_with(
        app,
        title="setpoint",
        language="en-US",
        favicon="🎯",
        reconnect_timeout=_RECONNECT_TIMEOUT,
        gzip_middleware_factory=None,
        tailwind=False,
        show_welcome_message=False,
    )
    return app


def _add_pages(library: StudyLibrary, model: Model | None) -> None:
    ui.page("/")(lambda: home.home(library, model))
    if model:
        state = ProfilerState()
        ui.page("/model")(lambda: home.served(model, state))

    @ui.page("/study/{key}/{tab}", response_timeout=_PAGE_TIMEOUT)
    async def page(key: str, tab: str) -> None:
        with parts.refusing():
            project = await run.io_bound(library.find, key)
            if project and tab in study.TABS:
                study.study(project, tab)
                return
        home.missing()  # There is no such study or tab, or `refusing` has caught an error.


def _add_files(app: FastAPI, library: StudyLibrary) -> None:
    @app.get("/files/{key}/{job}/{name}", include_in_schema=False)
    def file(key: str, job: str, name: str, view: bool = False) -> Response:
        """Send a file. Its name is looked up among those in memory, and is never taken as a path."""
        content = None
        with suppress(SetpointError):
            project = library.find(key)
            if project:
                content = _content(project, job, name)
        if content is None:
            raise HTTPException(404, "There is no such file. If the app was restarted, run the study again.")
        disposition = f"{'inline' if view else 'attachment'}; filename*=UTF-8''{quote(name)}"
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        headers = {"Content-Disposition": disposition, "Cache-Control": "no-store"}
        return Response(content, headers=headers, media_type=kind)


def _content(project: Project, job: str, name: str) -> bytes | None:
    """Return a file that a job made, or None. The job `now` stands for the study as it is at present."""
    if (job, name) == ("now", STUDY):
        return project.text.encode() or None
    if (job, name) == ("now", "study.zip"):
        return _archive(project)
    return project.outcomes[job].made.files.get(name) if job in project.outcomes else None


def _archive(project: Project) -> bytes | None:
    """Return a zip of the study file with its tables, and with the results if they are up to date."""
    if not project.text:
        return None
    names = [project.form.options["data"]]
    if project.form.base.materials:
        names.append(project.form.base.materials.table)
    results = project.outcomes["run"].made.files if project.is_current("run") else {}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(STUDY, project.text)
        for path in filter(Path.is_file, map(project.folder.table, names)):
            archive.write(path, path.name)
        for name, content in results.items():
            if name != STUDY:
                archive.writestr(f"results/{name}", content)
    return buffer.getvalue()
