"""A profile as small SVG plots. A browser redraws these several times faster than Plotly's.

Every position is in percent of a plot's width from its left, or of its height from its top.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from setpoint._numerics.arrays import Mask, Vector
from setpoint._support.names import listing, plain
from setpoint.reporting.factor_axes import round_log_values, round_values
from setpoint.reporting.rendering import render
from setpoint.reporting.wording import aim_text, expected_text, interval_text, name_with_unit
from setpoint.spec.axis import Axis
from setpoint.web.profiler.profile import Band, Curves, Profile, Profiler

Scales = dict[str, tuple[float, float]]
"""The values at the bottom and the top of each response's plots."""

_MARGIN = 0.08
"""The share of a response's range that is added above and below its curves."""

_FLAT_MARGIN = 0.1
"""The margin for a response that does not vary, as a share of its value."""

_MOST_LABELS = 4
"""A category with up to this many levels has them all named below its plot. Otherwise only the chosen one is."""

_MOST_HALF_WIDTH = 6
"""Half the width of the widest dash that marks a level's prediction."""

_DASH_ROOM = 30
"""The half widths of a category's dashes add up to at most this, so that gaps remain between them."""


@dataclass(frozen=True)
class _FactorColumn:
    """What the plots of one factor share.

    Attributes:
        x: The position of each value along the curves.
        here: The position of the present setting.
        ticks: The position and the text of each mark on the axis.
        shades: The start and the width of each untested stretch. Where two overlap, the grey is darker.
        is_category: Whether the values are levels, between which no line is drawn.
    """

    x: Vector
    here: float
    ticks: list[tuple[float, Any]]
    shades: list[tuple[float, float]]
    is_category: bool


class _Paths(NamedTuple):
    """The SVG paths of one plot."""

    line: str
    band: str


def widened(scales: Scales, profile: Profile) -> Scales:
    """Return the scales, grown to hold the profile. They never shrink, so that a curve is seen to move against them."""
    grown = {}
    for name, estimate in profile.estimates.items():
        on_curves = [np.concatenate(curves.bands[name]) for curves in profile.curves]
        values = np.concatenate([[estimate.low, estimate.high], *on_curves])
        values = values[np.isfinite(values)]
        low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
        margin = _MARGIN * (high - low) or _FLAT_MARGIN * abs(high) or 1
        bottom, top = scales.get(name, (np.inf, -np.inf))
        if low < bottom:
            bottom = low - margin
        if high > top:
            top = high + margin
        grown[name] = (bottom, top)
    return grown


def profile_html(profiler: Profiler, profile: Profile, scales: Scales) -> str:
    """Return the cells of a grid that has a column for the responses' names, and one for each factor."""
    model = profiler.model
    columns = [_factor_column(profiler, profile, curves) for curves in profile.curves]
    rows = []
    for name, estimate in profile.estimates.items():
        response = model.responses[name]
        bottom, top = scales[name]
        aims = [value for value in (response.at_least, response.at_most, response.target) if value is not None]
        plots = []
        for curves, column in zip(profile.curves, columns, strict=True):
            heights = Band(*(_position(values, top, bottom) for values in curves.bands[name]))
            plots.append(_level_paths(column.x, heights) if column.is_category else _curve_paths(column.x, heights))
        rows.append(
            {
                "title": name_with_unit(name, model.units[name]),
                "aim": aim_text(response),
                "verdict": model.verdict(name),
                "expect": expected_text(estimate),
                "interval": interval_text(estimate) if np.isfinite(estimate.mean) else "",
                "ticks": [(_position(value, top, bottom), f"{value:.6g}") for value in _ticks(bottom, top)],
                "marks": [_position(value, top, bottom) for value in aims if bottom < value < top],
                "level": _position(estimate.mean, top, bottom),
                "plots": plots,
            }
        )
    return render("profile.html", rows=rows, columns=columns)


def profile_cautions(profile: Profile) -> list[str]:
    """Return what is wrong with the setting: that it is untested, or breaks a rule."""
    cautions = []
    if profile.extrapolates:
        cautions.append("This setting is outside the tested region, so its predictions are extrapolated.")
    if profile.broken:
        cautions.append(f"It breaks {listing(profile.broken)}.")
    return cautions


def _ticks(low: float, high: float) -> list[float]:
    """Return a few round values in a range: at least two, since one alone gives no scale."""
    few = round_values(low, high, 4)
    return few if len(few) > 1 else round_values(low, high, 6)


def _position(values: Any, start: float, stop: float) -> Any:
    """Return how far the values lie along the way from `start` to `stop`, in percent."""
    return np.round(100 * (values - start) / (stop - start), 1)


def _factor_column(profiler: Profiler, profile: Profile, curves: Curves) -> _FactorColumn:
    axis = profiler.model.space.axes[curves.factor]
    present = profile.setting[curves.factor]
    if axis.labels:
        return _category_column(axis, curves, present)
    return _number_column(axis, curves, present, profiler.tested.get(curves.factor, (np.inf, np.inf)))


def _category_column(axis: Axis, curves: Curves, present: float) -> _FactorColumn:
    n_levels = len(curves.values)
    x = _position(np.arange(n_levels), -0.5, n_levels - 0.5)
    chosen = int(np.searchsorted(curves.values, present))
    ticks = list(zip(x, map(axis.show, curves.values), strict=True))
    if n_levels > _MOST_LABELS:
        ticks = [ticks[chosen]]
    return _FactorColumn(x, x[chosen], ticks, _stretches(x, curves.outside), is_category=True)


def _number_column(axis: Axis, curves: Curves, present: float, tested: tuple[float, float]) -> _FactorColumn:
    """Shade what is outside the tested region, and once more what is beyond this factor's own tested range."""
    first, last = curves.values[0], curves.values[-1]
    left, right = axis.to_scale(np.array([first, last]))

    def across(values: Any) -> Any:
        return _position(axis.to_scale(np.asarray(values)), left, right)

    x = across(curves.values)
    marks = round_log_values(first, last, 5) if axis.is_log else _ticks(first, last)
    ticks = [(across(mark), plain(mark)) for mark in marks]
    shades = _stretches(x, curves.outside)
    tested_from, tested_to = across(np.clip(tested, first, last))
    if tested_from > 0:
        shades.append((0, tested_from))
    if tested_to < 100:
        shades.append((tested_to, 100 - tested_to))
    return _FactorColumn(x, across(present), ticks, shades, is_category=False)


def _stretches(x: Vector, is_marked: Mask) -> list[tuple[float, float]]:
    """Return the start and width of each stretch of marked points. A point reaches halfway to its neighbours."""
    edges = np.concatenate([[0], (x[1:] + x[:-1]) / 2, [100]])
    changes = np.flatnonzero(np.diff(is_marked, prepend=False, append=False))
    return [(round(start, 1), round(stop - start, 1)) for start, stop in edges[changes].reshape(-1, 2).tolist()]


def _level_paths(x: Vector, heights: Band) -> _Paths:
    """Return a short dash for each level's prediction, and a box for its interval."""
    mean, low, high = heights
    known = np.flatnonzero(np.isfinite(mean + low + high))
    half_width = min(_MOST_HALF_WIDTH, round(_DASH_ROOM / len(x), 1))
    width = 2 * half_width
    line = "".join(f"M{x[i] - half_width} {mean[i]}h{width}" for i in known)
    band = "".join(f"M{x[i] - half_width} {low[i]}h{width}V{high[i]}h{-width}Z" for i in known)
    return _Paths(line, band)


def _curve_paths(x: Vector, heights: Band) -> _Paths:
    """Return a curve and its band. Both have a gap wherever a prediction is undefined."""
    mean, low, high = heights
    known = np.flatnonzero(np.isfinite(mean + low + high))
    after_gaps = np.flatnonzero(np.diff(known) > 1) + 1
    line = ""
    band = ""
    for piece in np.split(known, after_gaps):
        if len(piece):
            backwards = piece[::-1]
            line += f"M{_points(x[piece], mean[piece])}"
            band += f"M{_points(x[piece], low[piece])} {_points(x[backwards], high[backwards])}Z"
    return _Paths(line, band)


def _points(x: Vector, y: Vector) -> str:
    return " ".join(f"{number:g}" for number in np.column_stack([x, y]).ravel().tolist())
