"""A study's page: its tabs, the button that runs it, and the progress of any work."""

from collections.abc import Callable

from nicegui import ui

from setpoint.web import work
from setpoint.web.project import Project
from setpoint.web.views import anova, answer, confirm, data, design, explore, next_runs, notices, roles, window
from setpoint.web.views.home import banner
from setpoint.web.views.parts import attempt, box, button, live, watching

TABS: dict[str, tuple[str, Callable[[Project], None]]] = {
    "data": ("Data", data.data),
    "roles": ("Roles and goals", roles.roles),
    "answer": ("Answer", answer.answer),
    "explore": ("Explore", explore.explore),
    "next": ("Next runs", next_runs.next_runs),
    "window": ("Process window", window.window),
    "confirm": ("Confirm", confirm.confirm),
    "anova": ("ANOVA", anova.anova),
    "design": ("Design", design.design),
}
"""Each tab's title and the function that draws it, by the tab's part of the address."""


def study(project: Project, tab: str) -> None:
    """Draw a study's page, open at this tab."""

    async def run() -> None:
        if await attempt(project.start, "run", work.run) and tabs.value != "explore":
            tabs.value = "answer"

    def show() -> None:
        with content.clear():
            notices.notices(project)
            _, draw_tab = TABS[str(tabs.value)]
            draw_tab(project)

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
    task = project.task
    if task is None or not task.running:
        return

    def update() -> None:
        label.text, share = task.progress
        if share:
            bar.props(remove="indeterminate")
        else:
            bar.props(add="indeterminate")
        bar.set_value(share or 0)

    with box("line working").props("role=status"):
        label = ui.label()
        bar = ui.linear_progress(show_value=False, size="8px").props("instant-feedback rounded")
        button("Cancel", task.cancel)
    watching(lambda: task.progress, update)
