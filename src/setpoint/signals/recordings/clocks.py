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
from setpoint.signals.recordings.rates import (
    SECONDS,
    SLOW_HZ,
    Rate,
    agree,
    guessed_rate_remark,
    is_possible,
    round_significant,
    words_in,
)

# The names of a column of times, and of one that only counts the samples.
_TIME_NAME = re.compile(
    r"t|(elapsed|rel|relative|abs|absolute)?(times?|timestamp)|zeit|temps|tiempo|seconds|xvalue|时间"
)
_COUNTER_NAMES = ("index", "sample", "samples", "n", "no", "no.", "nr", "#", "unnamed:0")

_TIME_OF_DAY = r"(\d\d?):(\d\d):(\d\d(?:\.\d+)?)"  # hours, minutes and seconds
_DAY = 86_400  # in seconds

# A column is judged by this many of its first cells, if its name does not show that it holds times.
_HEAD_ROWS = 1000

# Overlong steps are pauses only while they are at most this share of all steps.
_RARE = 0.02

# This share takes the place of `_RARE` where the other steps are all alike, as from an instrument's own clock.
_RARE_IF_EXACT = 0.2

# A column that is named like a time goes back less than this many times for each step forward.
_MOST_BACKWARD = 0.2

# A stated rate within this share of the measured one is taken as exact.
_LEAST_TOLERANCE = 0.002

# A rate from dates or times of day is rounded to this many significant digits.
_STAMP_DIGITS = 4

# A rate from plain numbers is rounded to this many.
_NUMBER_DIGITS = 6

# A time in seconds since 1970 is recognised from this value, in the year 2001.
_EARLIEST_EPOCH = 1e9

# It is recognised up to this value, in the year 2096.
_LATEST_EPOCH = 4e9

# A step is odd if it differs from the median step by more than this share.
_ODD_STEP = 0.05

# A column rises evenly if less than this share of its steps are odd.
_MOST_ODD_STEPS = 0.005

# A pause is longer than the median step by more than this share of it.
_PAUSE_EXCESS = 0.5

# It is also longer by more than this many times the jitter, the steps' median absolute deviation.
_PAUSE_JITTERS = 10

# An exact clock's jitter is below this share of its median step.
_EXACT_JITTER = 0.01

# An exact clock also has no step below this share of its median step.
_SHORT_STEP = 0.9

# Where long steps are common, a pause is over this many times as long as they usually are.
_FAR_LONGER = 10

# A step of over this many median steps counts as two.
_DOUBLE_STEP = 1.5

# A step of this many or more counts as three, which rounding cannot explain.
_TRIPLE_STEP = 2.5

# It takes this many double steps to show that the times are rounded.
_FEWEST_DOUBLE_STEPS = 3

# Rounded times stay within a band of this many steps about a straight line.
_ROUNDED_SCATTER = 1.2

# A clock drifts if its times spread about a straight line by more than this many steps.
_DRIFT_STEPS = 3

# That spread must also be more than this share of the whole duration.
_DRIFT_SHARE = 0.02

# A clock with many double steps stutters if that spread is more than this many steps.
_STUTTER_STEPS = 2


@dataclass(frozen=True)
class Clock:
    """What a column of times shows. Steps are in the column's own unit.

    Attributes:
        name: What messages call the column.
        unit: Its unit, or an empty text.
        step: The mean time from one sample to the next, leaving out pauses.
        overall_step: The same with the pauses left in.
        tolerance: The relative error that `step` may have, since times are rounded.
        remarks: What the user should know, such as that the recorder paused.
        digits: The significant digits to which a rate is rounded.
    """

    name: str
    unit: str
    step: float
    overall_step: float
    tolerance: float
    remarks: tuple[str, ...]
    digits: int

    def rate(self, stated: Rate) -> Rate:
        """Return the sampling rate. Times outrank a stated rate, which can still settle their unit."""
        has_unit = self.unit in SECONDS
        if not has_unit and self.step == 1:  # it may count samples
            return stated
        # Without a unit, seconds are assumed, unless ms, µs or ns would give a rate that the file states.
        scales = [SECONDS[self.unit]] if has_unit else [1, 1e-3, 1e-6, 1e-9]
        rates = [1 / (self.step * scale) for scale in scales]
        if not is_possible(rates[0]):
            return stated
        other_rates = stated.candidates
        if self.overall_step > 0:
            rate_over_whole_span = round_significant(1 / (self.overall_step * scales[0]), self.digits)
            other_rates = (rate_over_whole_span, *other_rates)
        for candidate in stated.candidates:
            if any(agree(rate, candidate, self.tolerance) for rate in rates):
                return Rate(candidate, other_rates)
        hertz = round_significant(rates[0], self.digits)
        remark = ""
        if stated.hertz and not agree(hertz, stated.hertz):
            remark = f"the times give {plain(hertz)} Hz, which is used, though the file states {plain(stated.hertz)}"
        elif not has_unit and (self.unit or hertz < SLOW_HZ):
            remark = guessed_rate_remark(f"{self.name} is taken to be in seconds, which gives {plain(hertz)} Hz")
        return Rate(hertz, other_rates, remark)


def is_clock(header: str, values: Vector) -> bool:
    """Return whether a column holds times or counts samples. Unless it is named as a time, it must rise evenly."""
    if values.dtype.kind in "mM":
        return True
    name, unit = _name_and_unit(header)
    if not name or name in _COUNTER_NAMES:
        return _rises_evenly(values)
    if unit not in SECONDS and is_unit(split_unit(header)[1]):  # such as T [°C]
        return False
    if _TIME_NAME.fullmatch(name):
        steps = np.diff(values[np.isfinite(values)].astype(float))
        return bool(np.count_nonzero(steps < 0) < _MOST_BACKWARD * np.count_nonzero(steps > 0))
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
    row_gaps = np.diff(rows)
    steps = np.diff(times) / row_gaps
    if not (steps > 0).any():
        return None
    title = quote(split_unit(header)[0]) if name else "the column of times"
    is_break = _breaks(steps)
    is_counted = ~is_break
    ticks = np.flatnonzero(steps > 0)
    if 1 < len(ticks) < len(steps) / 2:  # times coarser than the samples are exact only where they tick
        is_counted[: ticks[0] + 1] = False
        is_counted[ticks[-1] + 1 :] = False
    duration = float((steps * row_gaps)[is_counted].sum())
    if duration <= 0:
        return None
    step = duration / row_gaps[is_counted].sum()
    overall_step = float(times[-1]) / (rows[-1] - rows[0])
    if not is_break.any() and agree(overall_step, step):
        step = overall_step
    tolerance = _LEAST_TOLERANCE
    if len(ticks) < len(steps) / 2:
        tolerance = max(tolerance, 1 / len(ticks))
    remarks = _remarks(title, unit, steps, is_break, step)
    return Clock(
        title,
        unit,
        float(step),
        overall_step,
        tolerance,
        remarks,
        digits=_STAMP_DIGITS if is_stamped else _NUMBER_DIGITS,
    )


def stamps_in(cells: "pd.Series[str]") -> NDArray[Any] | None:
    """Read cells such as `2026-05-01 10:00:00.25` or `10:00:00,25` as times. Return None if they are other words."""
    cells = cells.astype(str)
    if not cells.head(_HEAD_ROWS).str.contains(r"\d:\d\d:\d\d").mean() > 0.5:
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
    """Split a header such as `Time [ms]`, `time_ms` or `time in ms`, and spell both parts as `name_key` does."""
    name, unit = split_unit(header)
    stem, _, last = re.sub(r"[_/,]| in ", " ", name).rpartition(" ")
    if stem and name_key(last) in SECONDS:
        return name_key(stem), name_key(last)
    return name_key(name), name_key(unit)


def _unit_since_1970(first: float) -> str:
    """Return the unit in which a number would be a recent date, counted from 1970, or else an empty text."""
    return next(
        (unit for unit in ("s", "ms", "us", "ns") if _EARLIEST_EPOCH < first * SECONDS[unit] < _LATEST_EPOCH), ""
    )


def _rises_evenly(values: Vector) -> bool:
    """Return whether the start lies on a rising line but for rounding, or nearly all its steps are the same."""
    head = values[:_HEAD_ROWS].astype(float)
    rows = np.flatnonzero(np.isfinite(head))
    if len(rows) < 2:
        return False
    step = (head[rows[-1]] - head[rows[0]]) / (rows[-1] - rows[0])
    if np.ptp(head[rows] - step * rows) < step:
        return True
    steps = np.diff(head[rows])
    median_step = np.median(steps)
    is_odd = np.abs(steps - median_step) > _ODD_STEP * median_step
    return bool(median_step > 0 and is_odd.mean() < _MOST_ODD_STEPS)


def _breaks(steps: Vector) -> Mask:
    """Mark the steps at which the recorder paused, lost samples or started its clock again."""
    forward = steps[steps > 0]
    median_step = np.median(forward)
    jitter = np.median(np.abs(forward - median_step))
    allowed_excess = max(_PAUSE_EXCESS * median_step, _PAUSE_JITTERS * jitter)
    if _is_rounding(steps, float(median_step)):
        allowed_excess = max(allowed_excess, _DOUBLE_STEP * median_step)
    is_pause = steps > median_step + allowed_excess
    is_exact = jitter < _EXACT_JITTER * median_step and not ((steps >= 0) & (steps < _SHORT_STEP * median_step)).any()
    most_pauses = max((_RARE_IF_EXACT if is_exact else _RARE) * len(steps), 1)
    if is_pause.sum() > most_pauses:  # they are the clock's habit, so only far longer ones count
        is_pause = steps > _FAR_LONGER * np.median(steps[is_pause])
    return is_pause | (steps < -allowed_excess)


def _is_rounding(steps: Vector, median_step: float) -> bool:
    """Return whether double steps come only from rounding.

    Times that are rounded to about one step now and then advance by two, yet stay within one of a straight line.
    """
    ordinary = steps[(steps >= 0) & (steps < _TRIPLE_STEP * median_step)]
    is_power_of_ten = np.isclose(median_step, 10 ** np.round(np.log10(median_step)), rtol=1e-3, atol=0)
    if not is_power_of_ten or np.count_nonzero(ordinary > _DOUBLE_STEP * median_step) < _FEWEST_DOUBLE_STEPS:
        return False
    times = np.cumsum(ordinary)
    rows = np.arange(len(ordinary))
    slope = np.polyfit(rows, times, 1)[0]
    return bool(np.ptp(times - slope * rows) < _ROUNDED_SCATTER * median_step)


def _remarks(title: str, unit: str, steps: Vector, is_break: Mask, step: float) -> tuple[str, ...]:
    remarks = []
    pauses = steps[is_break & (steps > 0)]
    if len(pauses):
        lost = f"{plain(round_significant((pauses - step).sum(), 3))} {unit}".strip()
        remarks.append(f"{title} has {count(len(pauses), 'pause')}, {lost} in all, and the parts are joined")
    restarts = int((is_break & (steps < 0)).sum())
    if restarts:
        remarks.append(f"{title} goes back {count(restarts, 'time')}, and the parts are joined")
    running = steps[~is_break]
    forward = running[running > 0]
    median_step = np.median(forward)
    off_the_line = np.ptp(np.cumsum(running - step))
    drifts = off_the_line > max(_DRIFT_STEPS * median_step, _DRIFT_SHARE * running.sum())
    stutters = np.mean(forward > _DOUBLE_STEP * median_step) > _RARE and off_the_line > _STUTTER_STEPS * median_step
    if drifts or stutters:
        remarks.append(f"{title} rises unevenly, so the mean rate is taken and frequencies are only rough")
    return tuple(remarks)
