"""The prediction profiler: a control for each factor, and every response's curves."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from nicegui import events, run, ui

from setpoint._numerics.arrays import Vector
from setpoint._support.names import plain
from setpoint._support.numerals import read_number
from setpoint.fitting.model import Model
from setpoint.reporting.wording import name_with_unit
from setpoint.spec.axis import Axis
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


class _Control(NamedTuple):
    """A factor's slider and the box for its value or, for a category, only its menu."""

    slider: ui.slider | None
    entry: Any


class ProfilerView:
    """The profiler on a page. Each page moves its own setting.

    Args:
        model: The model to show.
        choices: Where the latest setting, scales and factors are kept, for a page that is opened later.
        starts: Settings to jump to, by their buttons' words. The first is shown first.
    """

    def __init__(self, model: Model, choices: dict[str, Any], starts: Mapping[str, Vector]) -> None:
        if not choices:
            profiler = Profiler(model)
            setting = next(iter(starts.values()), profiler.middle())
            choices |= {"profiler": profiler, "setting": setting, "scales": {}}
            choices["shown"] = profiler.steepest(setting, _MOST_SHOWN)
        self.choices = choices
        self.profiler: Profiler = choices["profiler"]
        self.axes = model.space.axes
        self.setting: Vector = choices["setting"]
        self.controls: dict[int, _Control] = {}
        self.positions = {j: slider_values(self.axes[j], stops) for j, stops in self.profiler.stops.items()}
        self._is_drawing = False
        self._is_following = False  # while the controls are being set to the setting, their events move nothing
        self._written: dict[int, str] = {}  # into each box, which lags the setting while the curves are drawn
        with box("line"):
            for title, start in starts.items():
                button(title, partial(self.load, start))
            if len(self.profiler.stops) > _MOST_SHOWN:
                names = {j: self.axes[j].name for j in self.profiler.stops}
                choice("Factors shown", names, choices, "shown", self._build)
        self.grid = box("scroll")
        self.cautions = ui.label().classes("caution reserved").props("role=status")
        self.others = ui.label().classes("aside")
        aside(
            "The blue band holds 95% of runs, and dashed lines are limits and targets. Dark grey is beyond the "
            "factor's tested range. Light grey is an untested combination."
        )
        self._build()

    def _build(self) -> None:
        self.controls = {}
        shown = sorted(self.choices["shown"])
        size = f"--factors: {max(len(shown), 1)}; --responses: {len(self.profiler.model.responses)}"
        with self.grid.clear(), box("profiler").style(size):
            box()
            for j in shown:
                with box("control"):
                    self.controls[j] = self._control(j)
            self.plots = markup("", "plots")
        self._show(*self._drawn(self.setting, shown))

    def _control(self, j: int) -> _Control:
        axis = self.axes[j]
        title = name_with_unit(axis.name, axis.unit)
        if axis.role == "given":
            title += " (given)"
        if axis.labels:
            codes = np.union1d(self.profiler.stops[j], self.setting[j]).tolist()
            menu = ui.select({code: axis.show(code) for code in codes if code >= 0}, label=title)
            menu.props("dense outlined").on_value_change(lambda event: self._move(j, event.value))
            return _Control(None, menu)
        typed = ui.input(title).props("dense outlined stack-label")
        for name in ("keydown.enter", "blur"):
            typed.on(name, partial(self._enter, j), args=[])
        slider = ui.slider(min=0, max=len(self.positions[j]) - 1, value=0).props("dense")
        slider.props["aria-label"] = title
        slider.on_value_change(partial(self._slide, j))
        return _Control(slider, typed)

    def _slide(self, j: int, event: events.ValueChangeEventArguments[Any]) -> Any:
        return self._move(j, self.positions[j][int(event.value)])

    async def _enter(self, j: int) -> None:
        """Move to the value in a factor's box. Text that is refused gives way to the value that the curves are for."""
        entry = self.controls[j].entry
        with refusing():
            if entry.value != self._written[j]:
                await self._move(j, read_number(entry.value, self.axes[j].name, percent="%" in self.axes[j].unit))
            return
        entry.value = self._written[j]

    def _move(self, j: int, value: float) -> Any:
        if self._is_following:
            return None
        return self.load(self.profiler.move(self.setting, j, value), fresh=False)

    async def load(self, setting: Vector, *, fresh: bool = True) -> None:
        """Show a setting. If it is `fresh`, the vertical scales start again.

        Moves that come while one is being drawn are skipped, but for the last.
        """
        self.setting = setting
        self.choices["setting"] = setting
        if fresh:
            self.choices["scales"] = {}
        if self._is_drawing:
            return
        self._is_drawing = True
        drawn = None
        try:
            while drawn is not self.setting:
                drawn = self.setting
                shown = list(self.controls)
                drawing = await run.io_bound(self._drawn, drawn, shown)
                if drawing and shown == list(self.controls):
                    self._show(*drawing)
        finally:
            self._is_drawing = False

    def _drawn(self, setting: Vector, shown: list[int]) -> tuple[Profile, str]:
        profile = self.profiler(setting, shown)
        scales = widened(self.choices["scales"], profile)
        self.choices["scales"] = scales
        return profile, profile_html(self.profiler, profile, scales)

    def _text(self, j: int) -> str:
        return "empty" if np.isnan(self.setting[j]) else plain(self.axes[j].show(self.setting[j]))

    def _position(self, j: int, present: int) -> int:
        """Return where the slider stands for the setting. It stays put if it is there already, or keys could stick."""
        axis = self.axes[j]
        values = self.positions[j]
        if values[present] == self.setting[j]:
            return present
        along = axis.between(values[0], values[-1], len(values)) if axis.is_log_range else values
        return int(np.abs(axis.to_scale(along) - axis.to_scale(self.setting[[j]])).argmin())

    def _show(self, profile: Profile, html: str) -> None:
        self._is_following = True
        for j, (slider, entry) in self.controls.items():
            if slider:
                slider.value = self._position(j, int(slider.value or 0))
                self._written[j] = self._text(j)
                entry.value = self._written[j]
            else:
                entry.value = float(self.setting[j])
        self._is_following = False
        self.plots.content = html
        self.cautions.text = " ".join(profile_cautions(profile))
        self.others.text = self._other_factors_text()

    def _other_factors_text(self) -> str:
        """Say what is done with the factors that have no control."""
        held = []
        averaged = []
        for j, axis in enumerate(self.axes):
            if axis.role == "noise":
                averaged.append(axis.name)
            elif j not in self.controls:
                held.append(f"{axis.name} = {self._text(j)}")
        groups = {"Held at": held, "Averaged over": averaged}
        return " ".join(f"{lead}: {', '.join(names)}." for lead, names in groups.items() if names)
