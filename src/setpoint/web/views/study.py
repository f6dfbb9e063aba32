"""A study's page: its tabs, the button that runs it, and the progress of any work."""

from collections.abc import Callable

from nicegui import ui

from setpoint.web import work
from setpoint.web.project import Project
from setpoint.web.views import data, explore, jobs, notices, roles
from setpoint.web.views.home import banner
from setpoint.web.views.parts import attempt, box, button, live, watching

TABS: dict[str, tuple[str, Callable[[Project], None]]] = {
    "data": ("Data", data.data),
    "roles": ("Roles and goals", roles.roles),
    "answer": ("Answer", jobs.answer),
    "explore": ("Explore", explore.explore),
    "next": ("Next runs", jobs.next_runs),
    "window": ("Process window", jobs.window),
    "confirm": ("Confirm", jobs.confirm),
    "anova": ("ANOVA", jobs.anova),
    "design": ("Design", jobs.design),
}


def study(project: Project, tab: str) -> None:
    async def run() -> None:
        if await attempt(project.start, "run", work.run) and tabs.value != "explore":
            tabs.value = "answer"

    def show() -> None:
        with content.clear():
            notices.notices(project)
            TABS[str(tabs.value)][1](project)

    def switch() -> None:
        ui.navigate.history.push(f"/study/{project.key}/{tabs.value}")
        show()

    with banner():
        with ui.tabs().props("dense no-caps outside-arrows mobile-arrows align=left") as tabs:
            for name, (title, _) in TABS.items():
                ui.tab(name, title)
        tabs.set_value(tab).on_value_change(switch)
        button("Run", run, main=True, icon="play_arrow")
    live(lambda: project.busy and project.task, lambda: _progress(project), "floating")
    content = box("sheet stack")
    show()


def _progress(project: Project) -> None:
    if not (task := project.task) or not task.running:
        return

    def update() -> None:
        label.text, share = task.progress
        bar.props(**{"remove" if share else "add": "indeterminate"}).set_value(share or 0)

    with box("line working").props("role=status"):
        label, bar = ui.label(), ui.linear_progress(show_value=False, size="8px").props("instant-feedback rounded")
        button("Cancel", task.cancel)
    watching(lambda: task.progress, update)
