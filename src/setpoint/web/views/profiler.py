"""The prediction profiler: a control for each factor, and every response's curves."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from nicegui import events, run, ui

from setpoint._numerics.arrays import Vector
from setpoint._support.names import plain
from setpoint.fitting.model import Model
from setpoint.reporting.wording import label
from setpoint.spec.axis import Axis
from setpoint.web.entry import number
from setpoint.web.profiler.plots import profile_cautions, profile_html, widened
from setpoint.web.profiler.profile import Profile, Profiler
from setpoint.web.views.parts import aside, box, button, choice, markup, refusing

_MOST_SHOWN = 6  # factors, until the user chooses
_LOG_POSITIONS = 401  # of a slider on a log scale


def slider_values(axis: Axis, stops: Vector) -> Vector:
    """Return the stop at each position of a slider. On a log scale, equal distances are equal ratios."""
    if not axis.is_log_range:
        return stops
    even = axis.between(stops[0], stops[-1], _LOG_POSITIONS)
    return stops[np.abs(axis.to_scale(even)[:, None] - axis.to_scale(stops)).argmin(axis=1)]


class ProfilerView:
    """`starts` are settings to jump to, of which the first is shown first.

    Each page moves its own setting. `choices` keeps the latest, for a page that is opened later.
    """

    def __init__(self, model: Model, choices: dict[str, Any], starts: Mapping[str, Vector]) -> None:
        if not choices:
            profiler = Profiler(model)
            setting = next(iter(starts.values()), profiler.middle())
            choices |= {"profiler": profiler, "setting": setting, "scales": {}}
            choices["shown"] = profiler.steepest(setting, _MOST_SHOWN)
        self.choices, self.profiler, self.axes = choices, choices["profiler"], model.space.axes
        self.setting: Vector = choices["setting"]
        self.controls: dict[int, tuple[ui.slider | None, Any]] = {}
        self.positions = {j: slider_values(self.axes[j], stops) for j, stops in self.profiler.stops.items()}
        self._drawing = self._following = False
        self._written: dict[int, str] = {}  # into each box, which lags the setting while the curves are drawn
        with box("line"):
            for title, start in starts.items():
                button(title, partial(self.load, start))
            if len(self.profiler.stops) > _MOST_SHOWN:
                choice(
                    "Factors shown", {j: self.axes[j].name for j in self.profiler.stops}, choices, "shown", self._build
                )
        self.grid = box("scroll")
        self.cautions = ui.label().classes("caution reserved").props("role=status")
        self.others = ui.label().classes("aside")
        aside(
            "The blue band holds 95% of runs, and dashed lines are limits and targets. Dark grey is beyond the "
            "factor's tested range. Light grey is an untested combination."
        )
        self._build()

    def _build(self) -> None:
        self.controls, shown = {}, sorted(self.choices["shown"])
        size = f"--factors: {max(len(shown), 1)}; --responses: {len(self.profiler.model.responses)}"
        with self.grid.clear(), box("profiler").style(size):
            box()
            for j in shown:
                with box("control"):
                    self.controls[j] = self._control(j)
            self.plots = markup("", "plots")
        self._show(*self._drawn(self.setting, shown))

    def _control(self, j: int) -> tuple[ui.slider | None, Any]:
        axis, stops = self.axes[j], self.profiler.stops[j]
        title = label(axis.name, axis.unit)
        if axis.role == "given":
            title += " (given)"
        if axis.labels:
            codes = np.union1d(stops, self.setting[j]).tolist()
            menu = ui.select({code: axis.show(code) for code in codes if code >= 0}, label=title).props(
                "dense outlined"
            )
            return None, menu.on_value_change(lambda event: self._move(j, event.value))
        typed = ui.input(title).props("dense outlined stack-label")
        for name in ("keydown.enter", "blur"):
            typed.on(name, partial(self._enter, j), args=[])
        slider = ui.slider(min=0, max=len(self.positions[j]) - 1, value=0).props("dense")
        slider.props["aria-label"] = title
        return slider.on_value_change(partial(self._slide, j)), typed

    def _slide(self, j: int, event: events.ValueChangeEventArguments[Any]) -> Any:
        return self._move(j, self.positions[j][int(event.value)])

    async def _enter(self, j: int) -> None:
        """Text that is refused gives way to the value that the curves are for."""
        entry = self.controls[j][1]
        with refusing():
            if entry.value != self._written[j]:
                await self._move(j, number(entry.value, self.axes[j].name, percent="%" in self.axes[j].unit))
            return
        entry.value = self._written[j]

    def _move(self, j: int, value: float) -> Any:
        """A control that is only following the setting moves nothing."""
        return None if self._following else self.load(self.profiler.move(self.setting, j, value), fresh=False)

    async def load(self, setting: Vector, *, fresh: bool = True) -> None:
        """Moves that come while one is drawn are skipped, but for the last."""
        self.setting = setting
        self.choices |= {"setting": setting} | ({"scales": {}} if fresh else {})
        if self._drawing:
            return
        self._drawing, drawn = True, None
        try:
            while drawn is not self.setting:
                drawn, shown = self.setting, list(self.controls)
                if (found := await run.io_bound(self._drawn, drawn, shown)) and shown == list(self.controls):
                    self._show(*found)
        finally:
            self._drawing = False

    def _drawn(self, setting: Vector, shown: list[int]) -> tuple[Profile, str]:
        profile = self.profiler(setting, shown)
        self.choices["scales"] = scales = widened(self.choices["scales"], profile)
        return profile, profile_html(self.profiler, profile, scales)

    def _text(self, j: int) -> str:
        return "empty" if np.isnan(self.setting[j]) else plain(self.axes[j].show(self.setting[j]))

    def _position(self, j: int, present: int) -> int:
        """Return where the slider stands for the setting. It stays put if it is there already, or keys could stick."""
        axis, values = self.axes[j], self.positions[j]
        if values[present] == self.setting[j]:
            return present
        along = axis.between(values[0], values[-1], len(values)) if axis.is_log_range else values
        return int(np.abs(axis.to_scale(along) - axis.to_scale(self.setting[[j]])).argmin())

    def _show(self, profile: Profile, html: str) -> None:
        setting, self._following = self.setting, True
        for j, (slider, entry) in self.controls.items():
            if slider:
                slider.value = self._position(j, int(slider.value or 0))
                entry.value = self._written[j] = self._text(j)
            else:
                entry.value = float(setting[j])
        self._following, self.plots.content = False, html
        self.cautions.text = " ".join(profile_cautions(profile))
        held = [
            f"{a.name} = {self._text(j)}"
            for j, a in enumerate(self.axes)
            if j not in self.controls and a.role != "noise"
        ]
        others = {"Held at": held, "Averaged over": [a.name for a in self.axes if a.role == "noise"]}
        self.others.text = " ".join(f"{lead}: {', '.join(names)}." for lead, names in others.items() if names)
