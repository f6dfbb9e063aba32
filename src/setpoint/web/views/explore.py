"""The profiler of the latest answer, with its Pareto plot."""

from typing import Any

from nicegui import events, ui

from setpoint._numerics.arrays import Vector
from setpoint.data.queries import setting_from
from setpoint.recommendation.figures import picked, trade_off
from setpoint.recommendation.result import Result
from setpoint.web.project import Project
from setpoint.web.views.outcomes import stale_warning
from setpoint.web.views.parts import aside, box, caution, choice, live, watching
from setpoint.web.views.profiler import ProfilerView

_MARKERS = {"recommended": "Recommended", "today": "Today", "best run, measured": "Best run"}
_PICKED = "(event) => emit(event.points[0].customdata ?? event.points[0].data.name)"


def explore(project: Project) -> None:
    def draw() -> None:
        caution(project.refusals.get("run", ""))
        if (outcome := project.outcomes.get("run")) is None or (result := outcome.made.result) is None:
            return aside("Press Run first. Then move a factor here, and see every response follow.")
        starts = _starts(result)
        view = ProfilerView(result.model, outcome.choices, starts)
        for text in result.model.cautions():
            caution(text)
        return _pareto(result, view, starts) if len(result.advice.goals) > 1 else None

    stale_warning(project, "run")
    live(lambda: (project.result, project.refusals.get("run")), draw)


def _starts(result: Result) -> dict[str, Vector]:
    best = result.best_run and result.best_run.candidate
    found = {"Recommended": result.recommendation, "Best run": best, "Today": result.advice.today}
    found |= {f"Alternative {number}": other for number, other in enumerate(result.alternatives, start=1)}
    return {title: candidate.coded for title, candidate in found.items() if candidate}


def _pareto(result: Result, view: ProfilerView, starts: dict[str, Vector]) -> None:
    choices, goals, front = view.choices, result.advice.goals, result.advice.pareto
    choices.update({"across": goals[0], "up": goals[1]} | choices)

    def ringed() -> int | None:
        """The point that was picked, until the profiler leaves its setting."""
        place, setting = choices.get("picked", (None, None))
        return place if setting is view.setting else None

    def figure() -> dict[str, Any]:
        pair = choices["across"], choices["up"]
        drawn = trade_off(result.fit, result.advice, *pair)
        if (place := ringed()) is not None:
            drawn["data"].append(picked(*(front[f"{goal}_predicted"].iloc[place] for goal in pair)))
        return drawn | {"config": {"displayModeBar": False, "responsive": False}}  # a resize fails if the tab was left

    def redraw() -> None:
        plot.update_figure(figure())

    async def pick(event: events.GenericEventArguments) -> None:
        if isinstance(event.args, int) and 0 <= event.args < len(front):
            space, row = result.model.space, front.iloc[[event.args]].to_dict("records")[0]
            setting = setting_from({name: row[name] for name in space.names if name in row}, space)[0][0]
            choices["picked"] = event.args, setting
            await view.load(setting)
        elif (title := _MARKERS.get(str(event.args))) in starts:
            await view.load(starts[title])

    with box("line"):
        ui.label("Trade-offs: click a point to load its setting above").classes("heading")
        for key in ("across", "up") if len(goals) > 2 else ():
            choice(key.capitalize(), {goal: goal for goal in goals}, choices, key, redraw)
    plot = ui.plotly({}).classes("pareto").on("plotly_click", pick, js_handler=_PICKED)
    watching(ringed, redraw)
