"""Lengths of time such as `1:30`, and telling them from times of day, which are spelt alike."""

import math
import re
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Mask, Vector
from setpoint._support.names import name_key, unit_in
from setpoint.data.tables.cells import words_of

HOUR = 3600
"""The seconds in an hour."""

SECONDS_IN: dict[str, float] = {
    "ms": 0.001,
    **dict.fromkeys(["s", "sec", "secs", "seconds"], 1),
    **dict.fromkeys(["min", "mins", "minutes"], 60),
    **dict.fromkeys(["h", "hr", "hrs", "hours"], HOUR),
    **dict.fromkeys(["d", "days"], 24 * HOUR),
}
"""The length of each unit of time."""

_DURATION = re.compile(r"(-?)(?:(\d+) days?,? )?(\d{1,6}):([0-5]\d)(?::([0-5]\d))?(?:[.,](\d+))?")
"""A sign, days, two or three parts with colons between them, and decimals."""

_PATTERN_UNIT = re.compile(r"(?:h+|hrs?|m+|min):(?:m+|min|s+|sec)(?::(?:s+|sec))?(?:[.,][0s]+)?")
"""A header's unit such as `min:s` or `hh:mm:ss.0`."""

_UNITS_OF_DURATIONS_ONLY = re.compile(r"m.*|.*:min.*")
"""Those of such units that rule out times of day. `hh:mm` is as common over either."""

_CLOCK_WORDS = frozenset({"clock", "timestamp", "start", "started", "finished", "uhrzeit", "时刻", "時刻"})
"""Words in a header that speak of a time of day."""

_EARLY_MORNING = 5 * HOUR
"""Trials are seldom made only between midnight and this time of day."""

_SHORTEST_NIGHT_LOG = 20
"""It takes this many rising times to show a clock that runs in the early morning, or past 24 hours."""

_MOST_LEVELS = 12
"""More different times than this are not the levels of a plan."""


@dataclass(frozen=True)
class Durations:
    """A column's cells as seconds, NaN where a cell is not spelt like a duration.

    Attributes:
        seconds: The reading as lengths of time.
        on_clock: The reading as times of day, where `1:30` is always hours and minutes.
        is_guessed: Whether nothing says if `1:30` is minutes and seconds, or hours and minutes.
    """

    seconds: Vector
    on_clock: Vector
    is_guessed: bool

    @property
    def timed(self) -> Mask:
        """The cells that are spelt like a duration."""
        return ~np.isnan(self.seconds)


def is_duration(text: str) -> bool:
    """Return whether the text is spelt like `1:30`, `0:01:18.5` or `2 days 04:00:00`."""
    return bool(_DURATION.fullmatch(text))


def is_time_unit(unit: str) -> bool:
    """Return whether a header's unit is a length of time, such as `min`."""
    return name_key(unit) in SECONDS_IN


def is_time_pattern(unit: str) -> bool:
    """Return whether a header's unit only says how times are spelt, as `min:s` and `hh:mm` do."""
    return bool(_PATTERN_UNIT.fullmatch(name_key(unit)))


def read_durations(texts: list[str], header_unit: str) -> Durations:
    """Read each text. One of two parts is minutes and seconds, unless the header's unit starts with hours."""
    unit = name_key(header_unit)
    is_stated = unit in SECONDS_IN or is_time_pattern(unit)
    matches = [_DURATION.fullmatch(text) for text in texts]
    on_clock = np.array([_seconds(match, hours_first=True) for match in matches])
    if is_stated and unit.startswith(("h", "d")):
        return Durations(on_clock, on_clock, is_guessed=False)
    seconds = np.array([_seconds(match, hours_first=False) for match in matches])
    is_guessed = not is_stated and not np.array_equal(seconds, on_clock, equal_nan=True)
    return Durations(seconds, on_clock, is_guessed)


def are_times_of_day(on_clock: Vector, header: str, *, beside_dates: bool) -> bool:
    """Judge whether a column says when each run was made, rather than how long something took.

    Args:
        on_clock: The seconds after midnight of each row that has a value.
        header: The column's name, with its unit.
        beside_dates: Whether the table has a column of dates.
    """
    unit = name_key(unit_in(header))
    if unit in SECONDS_IN or (is_time_pattern(unit) and _UNITS_OF_DURATIONS_ONLY.fullmatch(unit)):
        return False
    if runs_like_a_clock(on_clock):
        return True
    if on_clock.min() < 0 or on_clock.max() >= 24 * HOUR or on_clock.max() < _EARLY_MORNING:
        return False
    if not _CLOCK_WORDS.isdisjoint(words_of(header)):
        return True
    if np.median(on_clock) < _EARLY_MORNING:
        return False
    return beside_dates or not _has_few_levels(on_clock)


def runs_like_a_clock(on_clock: Vector) -> bool:
    """Return whether the times advance from row to row, but for the start of a new day."""
    steps = np.diff(on_clock)
    steps = steps[steps != 0]
    if not len(steps) or _has_few_levels(on_clock):
        return False
    if on_clock.max() < _EARLY_MORNING or on_clock.max() >= 24 * HOUR:
        return len(on_clock) >= _SHORTEST_NIGHT_LOG and bool((steps > 0).all())
    return bool((steps > 0).mean() >= 0.75)


def _has_few_levels(values: Vector) -> bool:
    return len(np.unique(values)) <= min(_MOST_LEVELS, len(values) / 2)


def _seconds(match: re.Match[str] | None, *, hours_first: bool) -> float:
    if match is None:
        return math.nan
    sign, days, first, second, third, decimals = match.groups("")
    if third or (hours_first and not decimals):
        whole = HOUR * int(first) + 60 * int(second) + int(third or 0)
    else:
        whole = 60 * int(first) + int(second)
    whole += 24 * HOUR * int(days or 0)
    return float(f"{sign}{whole}.{decimals}")
