"""The tables of a process window as rows of text, header first. One with nothing to show is empty."""

from typing import TYPE_CHECKING

from setpoint._support.names import plain, split_unit
from setpoint.reporting.document import Grid
from setpoint.reporting.wording import expected_text, name_with_unit
from setpoint.window.ranges import Stop
from setpoint.window.wording import SOURCES, explained_place, range_text, share_text, with_article

if TYPE_CHECKING:
    from setpoint.window.result import Window

# A source that has no more than this share of any response's variance gets no row.
_NEGLIGIBLE_SHARE = 1e-9


def ranges_grid(window: "Window") -> Grid:
    """Return each factor's range, and what ends it on each side."""
    box = window.box
    if box is None:
        return []
    space = window.fit.model.space
    grid = [["Factor", "Set within", "Lower end", "Upper end"]]
    for column in space.where("set"):
        axis = space.axes[column]
        stops = [_stop_text(stop) for stop in box.stops[column]] if column in box.stops else ["", ""]
        grid.append([name_with_unit(axis.name, axis.unit), range_text(space, box, column), *stops])
    return grid


def _stop_text(stop: Stop) -> str:
    if stop.is_end_of_range:
        return "end of range"
    return stop.response or "constraint, failed run or untested"


def risks_grid(window: "Window") -> Grid:
    """Return the setting, the predictions and the share of bad parts, with a column for each place assessed."""
    if not window.risks:
        return []
    model = window.fit.model
    risks = list(window.risks.values())
    limited = list(risks[0].bad_shares)
    grid = [["At", *window.risks]]
    for column in model.space.where("set", "given"):
        axis = model.space.axes[column]
        title = name_with_unit(axis.name, axis.unit)
        if axis.tolerance:
            title += f" ± {plain(axis.tolerance)}"
        grid.append([title, *(plain(risk.candidate.settings[axis.name]) for risk in risks)])
    for name in limited:
        title = f"expect {name_with_unit(name, model.units[name])}"
        grid.append([title, *(expected_text(risk.candidate.predictions[name]) for risk in risks)])
    if len(limited) > 1:
        for name in limited:
            grid.append([f"bad in {split_unit(name)[0]}", *(share_text(risk.bad_shares[name]) for risk in risks)])
    title = "bad parts by these" if window.unassured else "bad parts"
    grid.append([title, *(share_text(risk.bad_share) for risk in risks)])
    return grid


def sources_grid(window: "Window") -> Grid:
    """Return the share of each response's variance that each source accounts for."""
    if not window.risks:
        return []
    place = explained_place(window)
    varying = {name: shares for name, shares in window.risks[place].sources.items() if any(shares.values())}
    rows = []
    for key, source in SOURCES.items():
        by_response = [shares[key] for shares in varying.values()]
        if any(share > _NEGLIGIBLE_SHARE for share in by_response):
            rows.append([source.title, *(f"{share:.0%}" for share in by_response)])
    if not rows:
        return []
    return [[f"Variance at {with_article(place)}", *varying], *rows]


def check_runs_grid(window: "Window") -> Grid:
    """Return the runs that would check the window's corners, with a column for each."""
    settings = window.check_settings
    if not settings:
        return []
    space = window.fit.model.space
    grid = [["Check run", *map(str, range(1, len(settings) + 1))]]
    for column in space.where("set"):
        axis = space.axes[column]
        grid.append(
            [name_with_unit(axis.name, axis.unit), *(plain(axis.show(setting[column])) for setting in settings)]
        )
    return grid
