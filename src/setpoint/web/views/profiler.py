"""The prediction profiler: a control for each factor, and every response's curves.

`j` is a factor's position among the model's axes, and so also in a setting.
"""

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
from setpoint.web.profiler.state import ProfilerState
from setpoint.web.views.parts import aside, box, button, choice, markup, refusing

_MOST_SHOWN = 6
"""How many factors are shown until the user chooses others."""

_LOG_POSITIONS = 401
"""The number of positions of a slider on a log scale."""


def slider_values(axis: Axis, allowed: Vector) -> Vector:
    """Return the factor's value at each position of its slider, which is always one of the `allowed` values.

    On a log scale, equal distances are equal ratios, so a value may take several positions.
    """
    if not axis.is_log_range:
        return allowed
    even = axis.between(allowed[0], allowed[-1], _LOG_POSITIONS)
    return allowed[np.abs(axis.to_scale(even)[:, None] - axis.to_scale(allowed)).argmin(axis=1)]


class _Control(NamedTuple):
    """A factor's slider and the box for its value or, for a category, only its menu."""

    slider: ui.slider | None
    entry: Any


class ProfilerView:
    """The profiler on a page. Each page moves its own setting.

    Args:
        model: The model to show.
        state: Where the latest setting, scales and factors are kept, for a page that is opened later.
        starts: Settings to jump to, by the text of their buttons. The first is shown first.
    """

    def __init__(self, model: Model, state: ProfilerState, starts: Mapping[str, Vector]) -> None:
        if state.profiler is None or state.setting is None:  # This is the first page to show the model.
            state.profiler = Profiler(model)
            state.setting = next(iter(starts.values()), state.profiler.middle())
            state.shown = state.profiler.steepest(state.setting, _MOST_SHOWN)
        self.state = state
        self.profiler: Profiler = state.profiler
        self.axes = model.space.axes
        self.setting: Vector = state.setting
        self.controls: dict[int, _Control] = {}
        self.slider_values = {
            j: slider_values(self.axes[j], allowed) for j, allowed in self.profiler.allowed_values.items()
        }
        self._is_drawing = False
        # While the controls are being updated to show the setting, their change events must not move it.
        self._is_updating_controls = False
        # The text last written into each factor's box. It lags behind the setting while the curves are computed.
        self._written: dict[int, str] = {}
        with box("line"):
            for title, start in starts.items():
                button(title, partial(self.load, start))
            if len(self.profiler.allowed_values) > _MOST_SHOWN:
                names = {j: self.axes[j].name for j in self.profiler.allowed_values}
                choice("Factors shown", names, vars(state), "shown", self._build)
        self.grid = box("scroll")
        self.cautions = ui.label().classes("caution reserved").props("role=status")
        self.others = ui.label().classes("aside")
        aside(
            "The blue band holds 95% of runs, and dashed lines are limits and targets. Dark grey is beyond the "
            "factor's tested range. Light grey is an untested combination."
        )
        self._build()

    def _build(self) -> None:
        """Draw the controls of the factors that are shown, and their curves."""
        self.controls = {}
        shown = sorted(self.state.shown)
        size = f"--factors: {max(len(shown), 1)}; --responses: {len(self.profiler.model.responses)}"
        with self.grid.clear(), box("profiler").style(size):
            box()
            for j in shown:
                with box("control"):
                    self.controls[j] = self._control(j)
            self.plots = markup("", "plots")
        self._show(*self._render(self.setting, shown))

    def _control(self, j: int) -> _Control:
        axis = self.axes[j]
        title = name_with_unit(axis.name, axis.unit)
        if axis.role == "given":
            title += " (given)"
        if axis.labels:
            codes = np.union1d(self.profiler.allowed_values[j], self.setting[j]).tolist()
            # A code is the position of a level. `>= 0` leaves out an unknown level (-1) and an empty cell (NaN).
            menu = ui.select({code: axis.show(code) for code in codes if code >= 0}, label=title)
            menu.props("dense outlined").on_value_change(lambda event: self._move(j, event.value))
            return _Control(None, menu)
        typed = ui.input(title).props("dense outlined stack-label")
        for name in ("keydown.enter", "blur"):
            typed.on(name, partial(self._enter, j), args=[])
        slider = ui.slider(min=0, max=len(self.slider_values[j]) - 1, value=0).props("dense")
        slider.props["aria-label"] = title
        slider.on_value_change(partial(self._slide, j))
        return _Control(slider, typed)

    def _slide(self, j: int, event: events.ValueChangeEventArguments[Any]) -> Any:
        return self._move(j, self.slider_values[j][int(event.value)])

    async def _enter(self, j: int) -> None:
        """Move to the value in a factor's box. Text that is refused gives way to the value that the curves are for."""
        entry = self.controls[j].entry
        with refusing():
            if entry.value != self._written[j]:
                await self._move(j, read_number(entry.value, self.axes[j].name, percent="%" in self.axes[j].unit))
            return
        # Reached only when `refusing` has caught an error and shown it.
        entry.value = self._written[j]

    def _move(self, j: int, value: float) -> Any:
        """Return the coroutine that shows the setting with factor `j` moved, or None if the event is our own."""
        if self._is_updating_controls:
            return None
        return self.load(self.profiler.move(self.setting, j, value), reset_scales=False)

    async def load(self, setting: Vector, *, reset_scales: bool = True) -> None:
        """Show a setting. With `reset_scales`, the vertical scales are fitted to it afresh.

        Moves that come while one is being drawn are skipped, but for the last.
        """
        self.setting = setting
        self.state.setting = setting
        if reset_scales:
            self.state.scales = {}
        if self._is_drawing:
            return
        self._is_drawing = True
        rendered_setting = None
        try:
            while rendered_setting is not self.setting:
                rendered_setting = self.setting
                shown = list(self.controls)
                drawing = await run.io_bound(self._render, rendered_setting, shown)
                if drawing and shown == list(self.controls):
                    self._show(*drawing)
        finally:
            self._is_drawing = False

    def _render(self, setting: Vector, shown: list[int]) -> tuple[Profile, str]:
        """Return the profile through a setting, and its plots as HTML. It widens the stored scales to hold it."""
        profile = self.profiler(setting, shown)
        scales = widened(self.state.scales, profile)
        self.state.scales = scales
        return profile, profile_html(self.profiler, profile, scales)

    def _text(self, j: int) -> str:
        return "empty" if np.isnan(self.setting[j]) else plain(self.axes[j].show(self.setting[j]))

    def _position(self, j: int, present: int) -> int:
        """Return the slider's position for the setting.

        On a log scale several positions have one value. The `present` one is then kept, or the arrow keys could stick.
        """
        axis = self.axes[j]
        values = self.slider_values[j]
        if values[present] == self.setting[j]:
            return present
        along = axis.between(values[0], values[-1], len(values)) if axis.is_log_range else values
        return int(np.abs(axis.to_scale(along) - axis.to_scale(self.setting[[j]])).argmin())

    def _show(self, profile: Profile, html: str) -> None:
        """Put the plots on the page, and bring the controls and remarks into line with the setting."""
        self._is_updating_controls = True
        for j, (slider, entry) in self.controls.items():
            if slider:
                slider.value = self._position(j, int(slider.value or 0))
                self._written[j] = self._text(j)
                entry.value = self._written[j]
            else:
                entry.value = float(self.setting[j])
        self._is_updating_controls = False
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
