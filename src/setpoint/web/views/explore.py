"""The tab “Explore”: the profiler of the latest answer, with its Pareto plot."""

from typing import Any

from nicegui import events, ui

from setpoint._numerics.arrays import Vector
from setpoint.recommendation.figures import pareto_plot, picked
from setpoint.recommendation.result import Result
from setpoint.web.project import Project
from setpoint.web.views.outcomes import stale_warning
from setpoint.web.views.parts import aside, box, caution, choice, live, watching
from setpoint.web.views.profiler import ProfilerView

_MARKERS = {"recommended": "Recommended", "today": "Today", "best run, measured": "Best run"}
"""For each single marker of the Pareto plot, by its name, the profiler's button for the same setting."""

_CLICKED = "(event) => emit(event.points[0].customdata ?? event.points[0].data.name)"
"""JavaScript that sends a clicked point's position in the Pareto set or, for a single marker, its name."""


def explore(project: Project) -> None:
    """Draw the profiler and, where goals compete, the trade-off between them."""

    def draw() -> None:
        caution(project.refusals.get("run", ""))
        result = project.result
        if result is None:
            aside("Press Run first. Then move a factor here, and see every response follow.")
            return
        starts = _starts(result)
        view = ProfilerView(result.model, project.outcomes["run"].profiler_state, starts)
        for text in result.model.cautions():
            caution(text)
        if len(result.goals) > 1:
            _pareto(result, view, starts)

    stale_warning(project, "run")
    live(lambda: (project.result, project.refusals.get("run")), draw)


def _starts(result: Result) -> dict[str, Vector]:
    """Return the settings that the profiler can jump to, by the text of their buttons."""
    candidates = {
        "Recommended": result.recommendation,
        "Best run": result.best_run.candidate if result.best_run else None,
        "Today": result.today,
    }
    for number, alternative in enumerate(result.alternatives, start=1):
        candidates[f"Alternative {number}"] = alternative
    return {title: candidate.coded for title, candidate in candidates.items() if candidate}


def _pareto(result: Result, view: ProfilerView, starts: dict[str, Vector]) -> None:
    """Draw the Pareto plot. A click on a point loads its setting into the profiler."""
    state = view.state
    front = result.pareto_set.points
    state.across = state.across or result.goals[0]
    state.up = state.up or result.goals[1]

    def picked_position() -> int | None:
        """Return the point that was picked, until the profiler leaves its setting."""
        return state.picked_position if state.picked_setting is view.setting else None

    def figure() -> dict[str, Any]:
        across = state.across
        up = state.up
        drawn = pareto_plot(result, across, up)
        position = picked_position()
        if position is not None:
            drawn["data"].append(picked(front.mean[across][position], front.mean[up][position]))
        return drawn | {"config": {"displayModeBar": False, "responsive": False}}  # a resize fails if the tab was left

    def redraw() -> None:
        plot.update_figure(figure())

    async def pick(event: events.GenericEventArguments) -> None:
        clicked = event.args
        if isinstance(clicked, int) and 0 <= clicked < len(front.settings):
            setting = front.settings[clicked].copy()
            state.picked_position = clicked
            state.picked_setting = setting
            await view.load(setting)
        elif _MARKERS.get(str(clicked)) in starts:
            await view.load(starts[_MARKERS[clicked]])

    with box("line"):
        ui.label("Trade-offs: click a point to load its setting above").classes("heading")
        if len(result.goals) > 2:
            goals = {goal: goal for goal in result.goals}
            choice("Across", goals, vars(state), "across", redraw)
            choice("Up", goals, vars(state), "up", redraw)
    plot = ui.plotly({}).classes("pareto").on("plotly_click", pick, js_handler=_CLICKED)
    watching(picked_position, redraw)
