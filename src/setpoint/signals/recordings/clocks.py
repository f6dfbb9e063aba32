"""Columns of times: how to tell one from a signal, and the sampling rate that it shows."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from setpoint._numerics.arrays import Mask, Vector
from setpoint._support.names import count, name_key, plain, quote, split_unit
from setpoint.data.tables.units import is_unit
from setpoint.signals.recordings.rates import SECONDS, SLOW, Rate, agree, is_possible, overrulable, tidy, words_in

# The names of a column of times, and of one that only counts the samples.
_TIME_NAME = re.compile(
    r"t|(elapsed|rel|relative|abs|absolute)?(times?|timestamp)|zeit|temps|tiempo|seconds|xvalue|时间"
)
_COUNTER_NAMES = ("index", "sample", "samples", "n", "no", "no.", "nr", "#", "unnamed:0")

_TIME_OF_DAY = r"(\d\d?):(\d\d):(\d\d(?:\.\d+)?)"  # hours, minutes and seconds
_DAY = 86_400  # in seconds

_HEAD = 1000
"""The number of samples in which a column without a telling name must rise evenly."""

_RARE = 0.02
"""Steps that are too long or go back are breaks in the recording only up to this share of all steps."""

_RARE_IF_EXACT = 0.2
"""The same where the other steps are all alike, as an instrument's own clock makes them."""


@dataclass(frozen=True)
class Clock:
    """What a column of times shows. Steps are in the column's own unit."""

    name: str
    unit: str
    step: float  # from one sample to the next, leaving out pauses
    overall_step: float  # from the first time to the last, over the number of samples
    tolerance: float  # the relative error of `step` that coarse times allow
    remarks: tuple[str, ...]
    digits: int  # to which a rate is rounded

    def rate(self, stated: Rate) -> Rate:
        """Return the sampling rate. Times outrank a stated rate, which can still settle their unit."""
        has_unit = self.unit in SECONDS
        if not has_unit and self.step == 1:  # it may count samples
            return stated
        scales = [SECONDS[self.unit]] if has_unit else [1, 1e-3, 1e-6, 1e-9]
        rates = [1 / (self.step * scale) for scale in scales]
        if not is_possible(rates[0]):
            return stated
        overall = [tidy(1 / (self.overall_step * scales[0]), self.digits)] if self.overall_step > 0 else []
        for reading in stated.readings:
            if any(agree(rate, reading, self.tolerance) for rate in rates):
                return Rate(reading, (*overall, *stated.readings))
        hertz = tidy(rates[0], self.digits)
        remark = ""
        if stated.hertz and not agree(hertz, stated.hertz):
            remark = f"the times give {plain(hertz)} Hz, which is used, though the file states {plain(stated.hertz)}"
        elif not has_unit and (self.unit or hertz < SLOW):
            remark = overrulable(f"{self.name} is taken to be in seconds, which gives {plain(hertz)} Hz")
        return Rate(hertz, (*overall, *stated.readings), remark)


def is_clock(header: str, values: Vector) -> bool:
    """Return whether a column holds times or counts samples. The less its header says, the evener it must rise."""
    if values.dtype.kind in "mM":
        return True
    name, unit = _name_and_unit(header)
    if not name or name in _COUNTER_NAMES:
        return _rises_evenly(values)
    if unit not in SECONDS and is_unit(split_unit(header)[1]):  # such as T [°C]
        return False
    if _TIME_NAME.fullmatch(name):
        steps = np.diff(values[np.isfinite(values)].astype(float))
        return bool(np.count_nonzero(steps < 0) < 0.2 * np.count_nonzero(steps > 0))
    hints_at_time = unit in SECONDS or any(_TIME_NAME.fullmatch(word) for word in words_in(header))
    return hints_at_time and _rises_evenly(values)


def read_clock(header: str, values: Vector) -> Clock | None:
    """Measure a column for which `is_clock` holds. Return None if it only counts samples, or stands still."""
    name, unit = _name_and_unit(header)
    rows = np.flatnonzero(np.isfinite(values))
    if name in _COUNTER_NAMES or len(rows) < 2:
        return None
    is_stamped = values.dtype.kind in "mM"
    times = _elapsed(values[rows])
    if is_stamped:
        unit = "s"
    elif not unit:
        unit = _unit_since_1970(float(values[rows[0]]))
    spans = np.diff(rows)
    steps = np.diff(times) / spans
    if not (steps > 0).any():
        return None
    label = quote(split_unit(header)[0]) if name else "the column of times"
    is_break = _breaks(steps)
    counted = ~is_break
    ticks = np.flatnonzero(steps > 0)
    if 1 < len(ticks) < len(steps) / 2:  # times coarser than the samples are exact only where they tick
        counted[: ticks[0] + 1] = False
        counted[ticks[-1] + 1 :] = False
    duration = float((steps * spans)[counted].sum())
    if duration <= 0:
        return None
    step = duration / spans[counted].sum()
    overall_step = float(times[-1]) / (rows[-1] - rows[0])
    if not is_break.any() and agree(overall_step, step):
        step = overall_step
    tolerance = 0.002
    if len(ticks) < len(steps) / 2:
        tolerance = max(tolerance, 1 / len(ticks))
    remarks = _remarks(label, unit, steps, is_break, step)
    return Clock(label, unit, float(step), overall_step, tolerance, remarks, digits=4 if is_stamped else 6)


def stamps_in(cells: "pd.Series[str]") -> NDArray[Any] | None:
    """Read cells such as `2026-05-01 10:00:00.25` or `10:00:00,25` as times. Return None if they are other words."""
    cells = cells.astype(str)
    if not cells.head(_HEAD).str.contains(r"\d:\d\d:\d\d").mean() > 0.5:
        return None
    cells = cells.str.replace(",", ".")
    if re.match(r"\d{4}-", str(cells.iloc[0])):
        return pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True).dt.tz_localize(None).to_numpy()
    seconds = cells.str.extract(_TIME_OF_DAY).astype(float) @ np.array([3600, 60, 1])
    midnights = (seconds.ffill().diff() < -_DAY / 2).cumsum()
    return pd.to_timedelta(seconds + _DAY * midnights, unit="s").to_numpy()


def _elapsed(times: Vector) -> Vector:
    """Return the time since the first, in seconds for stamps and otherwise in the column's own unit."""
    if times.dtype.kind in "mM":
        return (times - times[0]) / np.timedelta64(1, "s")
    if times.dtype.kind in "iu":  # nanoseconds since 1970 have more digits than a float
        return (times.astype(np.int64) - times[:1].astype(np.int64)).astype(float)
    return times.astype(float) - float(times[0])


def _name_and_unit(header: str) -> tuple[str, str]:
    name, unit = split_unit(header)
    stem, _, last = re.sub(r"[_/,]| in ", " ", name).rpartition(" ")
    if stem and name_key(last) in SECONDS:
        return name_key(stem), name_key(last)
    return name_key(name), name_key(unit)


def _unit_since_1970(first: float) -> str:
    """Return the unit in which a number would be a time since 1970 of our own age, or an empty text."""
    return next((unit for unit in ("s", "ms", "us", "ns") if 1e9 < first * SECONDS[unit] < 4e9), "")


def _rises_evenly(values: Vector) -> bool:
    """Return whether the start lies on a rising line but for rounding, or nearly all its steps are the same."""
    head = values[:_HEAD].astype(float)
    rows = np.flatnonzero(np.isfinite(head))
    if len(rows) < 2:
        return False
    step = (head[rows[-1]] - head[rows[0]]) / (rows[-1] - rows[0])
    if np.ptp(head[rows] - step * rows) < step:
        return True
    steps = np.diff(head[rows])
    usual = np.median(steps)
    is_odd = np.abs(steps - usual) > 0.05 * usual
    return bool(usual > 0 and is_odd.mean() < _RARE / 4)


def _breaks(steps: Vector) -> Mask:
    """Mark the steps at which the recorder paused, lost samples or started its clock again."""
    forward = steps[steps > 0]
    usual = np.median(forward)
    jitter = np.median(np.abs(forward - usual))
    allowed = max(0.5 * usual, 10 * jitter)
    if _is_rounding(steps, float(usual)):
        allowed = max(allowed, 1.5 * usual)
    is_pause = steps > usual + allowed
    is_exact = jitter < 0.01 * usual and not ((steps >= 0) & (steps < 0.9 * usual)).any()
    most = max((_RARE_IF_EXACT if is_exact else _RARE) * len(steps), 1)
    if is_pause.sum() > most:  # they are the clock's habit, so only far longer ones count
        is_pause = steps > 10 * np.median(steps[is_pause])
    return is_pause | (steps < -allowed)


def _is_rounding(steps: Vector, usual: float) -> bool:
    """Return whether double steps come only from rounding.

    Times that are rounded to about one step now and then advance by two, yet stay within one of a straight line.
    """
    ordinary = steps[(steps >= 0) & (steps < 2.5 * usual)]
    is_round = np.isclose(usual, 10 ** np.round(np.log10(usual)), rtol=1e-3, atol=0)
    if not is_round or np.count_nonzero(ordinary > 1.5 * usual) < 3:
        return False
    times = np.cumsum(ordinary)
    rows = np.arange(len(ordinary))
    slope = np.polyfit(rows, times, 1)[0]
    return bool(np.ptp(times - slope * rows) < 1.2 * usual)


def _remarks(label: str, unit: str, steps: Vector, is_break: Mask, step: float) -> tuple[str, ...]:
    remarks = []
    pauses = steps[is_break & (steps > 0)]
    if len(pauses):
        lost = f"{plain(tidy((pauses - step).sum(), 3))} {unit}".strip()
        remarks.append(f"{label} has {count(len(pauses), 'pause')}, {lost} in all, and the parts are joined")
    restarts = int((is_break & (steps < 0)).sum())
    if restarts:
        remarks.append(f"{label} goes back {count(restarts, 'time')}, and the parts are joined")
    running = steps[~is_break]
    forward = running[running > 0]
    usual = np.median(forward)
    off_the_line = np.ptp(np.cumsum(running - step))
    drifts = off_the_line > max(3 * usual, 0.02 * running.sum())
    stutters = np.mean(forward > 1.5 * usual) > _RARE and off_the_line > 2 * usual
    if drifts or stutters:
        remarks.append(f"{label} rises unevenly, so the mean rate is taken and frequencies are only rough")
    return tuple(remarks)
