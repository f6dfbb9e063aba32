"""A profile as small SVG plots. A browser redraws these several times faster than Plotly's."""

from typing import Any

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._support.names import listing, plain
from setpoint.reporting.factor_axes import round_log_values, round_values
from setpoint.reporting.rendering import render
from setpoint.reporting.wording import aim, expected, interval, label
from setpoint.web.profiler.profile import Curves, Profile, Profiler

Scales = dict[str, tuple[float, float]]


def widened(scales: Scales, profile: Profile) -> Scales:
    """Each response's vertical range. It only grows, so that a curve is seen to move against it."""
    found = {}
    for name, estimate in profile.estimates.items():
        values = np.concatenate([[estimate.low, estimate.high], *(p for c in profile.curves for p in c.bands[name])])
        values = values[np.isfinite(values)]
        low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
        margin = 0.08 * (high - low) or 0.1 * abs(high) or 1
        least, most = scales.get(name, (np.inf, -np.inf))
        found[name] = least if least <= low else low - margin, most if most >= high else high + margin
    return found


def profile_html(profiler: Profiler, profile: Profile, scales: Scales) -> str:
    """The cells of a grid that has a column for the responses' names, and one for each factor."""
    model, columns = profiler.model, [_column(profiler, profile, curves) for curves in profile.curves]
    rows = []
    for name, estimate in profile.estimates.items():
        response, (low, high) = model.responses[name], scales[name]
        marks = [v for v in (response.at_least, response.at_most, response.target) if v is not None and low < v < high]
        rows.append(
            {
                "title": label(name, model.units[name]),
                "aim": aim(response),
                "verdict": model.verdict(name),
                "expect": expected(estimate),
                "interval": interval(estimate) if np.isfinite(estimate.mean) else "",
                "ticks": [(_share(v, high, low), f"{v:.6g}") for v in _ticks(low, high)],
                "marks": [_share(v, high, low) for v in marks],
                "level": _share(estimate.mean, high, low),
                "plots": [_plot(c, at, name, scales[name]) for c, at in zip(profile.curves, columns, strict=True)],
            }
        )
    return render("profile.html", rows=rows, columns=columns)


def profile_cautions(profile: Profile) -> list[str]:
    outside = ["This setting is outside the tested region, so its predictions are extrapolated."] * profile.extrapolates
    return outside + [f"It breaks {listing(profile.broken)}."] * bool(profile.broken)


def _ticks(low: float, high: float) -> list[float]:
    """One tick alone gives no scale."""
    return few if len(few := round_values(low, high, 4)) > 1 else round_values(low, high, 6)


def _share(values: Any, start: float, stop: float) -> Any:
    """Of the way across a plot, in percent."""
    return np.round(100 * (values - start) / (stop - start), 1)


def _column(profiler: Profiler, profile: Profile, curves: Curves) -> dict[str, Any]:
    """Shading has two depths: this factor beyond its runs, and any other setting outside the tested region."""
    axis, values = profiler.model.space.axes[curves.factor], curves.values
    here = profile.setting[curves.factor]
    if axis.labels:
        x, at = _share(np.arange(len(values)), -0.5, len(values) - 0.5), int(np.searchsorted(values, here))
        ticks, here, beyond = list(zip(x, map(axis.show, values), strict=True)), x[at], []
        ticks = ticks if len(ticks) <= 4 else [ticks[at]]
    else:
        ends, (low, high) = (values[0], values[-1]), profiler.tested.get(curves.factor, (np.inf, np.inf))
        marks = round_log_values(*ends, 5) if axis.is_log else _ticks(*ends)

        def across(some: Any) -> Any:
            return _share(axis.to_scale(np.asarray(some)), *axis.to_scale(np.array(ends)))

        x, here = across(values), across(here)
        ticks = [(across(mark), plain(mark)) for mark in marks]
        low, high = across(np.clip([low, high], *ends))
        beyond = [(start, stop - start) for start, stop in ((0, low), (high, 100)) if stop > start]
    edges = np.concatenate([[0], (x[1:] + x[:-1]) / 2, [100]])
    stretches = edges[np.flatnonzero(np.diff(curves.outside, prepend=False, append=False))].reshape(-1, 2)
    outside = [(round(start, 1), round(stop - start, 1)) for start, stop in stretches.tolist()]
    return {"x": x, "here": here, "ticks": ticks, "shades": outside + beyond, "levels": bool(axis.labels)}


def _plot(curves: Curves, column: dict[str, Any], name: str, scale: tuple[float, float]) -> dict[str, str]:
    x, (mean, low, high) = column["x"], (_share(part, scale[1], scale[0]) for part in curves.bands[name])
    known = np.flatnonzero(np.isfinite(mean + low + high))
    if column["levels"]:
        half = min(6, round(30 / len(x), 1))
        line = "".join(f"M{x[i] - half} {mean[i]}h{2 * half}" for i in known)
        return {
            "line": line,
            "band": "".join(f"M{x[i] - half} {low[i]}h{2 * half}V{high[i]}h{-2 * half}Z" for i in known),
        }
    pieces = [piece for piece in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1) if len(piece)]
    return {
        "line": "".join(f"M{_path(x[p], mean[p])}" for p in pieces),
        "band": "".join(f"M{_path(x[p], low[p])} {_path(x[p][::-1], high[p][::-1])}Z" for p in pieces),
    }


def _path(x: Vector, y: Vector) -> str:
    return " ".join(["%g"] * 2 * len(x)) % tuple(np.column_stack([x, y]).ravel().tolist())
