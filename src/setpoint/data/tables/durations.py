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
"""The seconds in each unit of time."""

_DURATION = re.compile(r"(-?)(?:(\d+) days?,? )?(\d{1,6}):([0-5]\d)(?::([0-5]\d))?(?:[.,](\d+))?")
"""A sign, days, two or three parts with colons between them, and decimals."""

_PATTERN_UNIT = re.compile(r"(?:h+|hrs?|m+|min):(?:m+|min|s+|sec)(?::(?:s+|sec))?(?:[.,][0s]+)?")
"""A header's unit such as `min:s` or `hh:mm:ss.0`."""

_UNITS_OF_DURATIONS_ONLY = re.compile(r"m.*|.*:min.*")
"""The patterns, such as `min:s` and `h:min`, that rule out times of day. `hh:mm` is used for both, so it does not."""

_CLOCK_WORDS = frozenset({"clock", "timestamp", "start", "started", "finished", "uhrzeit", "时刻", "時刻"})
"""Words in a header that speak of a time of day."""

_EARLY_MORNING = 5 * HOUR
"""Trials are seldom made only between midnight and this time of day."""

_SHORTEST_NIGHT_LOG = 20
"""Times that all lie in the early morning, or pass 24 hours, count as a clock only if there are this many."""

_MOST_LEVELS = 12
"""More different times than this are not the levels of a plan."""

_RISING_SHARE = 0.75
"""A clock goes forward in at least this share of its changes. The other changes are the starts of new days."""


@dataclass(frozen=True)
class Durations:
    """A column's cells as seconds, NaN where a cell is not spelt like a duration.

    Attributes:
        seconds: The reading as lengths of time.
        on_clock: The reading as times of day, where `1:30` is hours and minutes.
        is_guessed: Whether nothing says if `1:30` is minutes and seconds, or hours and minutes.
    """

    seconds: Vector
    on_clock: Vector
    is_guessed: bool

    @property
    def is_timed(self) -> Mask:
        """For each cell, whether it is spelt like a duration."""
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
    """Read each text both as a length of time and as a time of day.

    As a length, `a:b` is minutes:seconds, unless the header's unit is hours or days, or a pattern such as `h:min`. With
    decimals, as in `1:30.5`, it is minutes:seconds in either reading, whatever the unit.
    """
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
    # A unit such as `s` or `min:s` says that these are durations.
    if unit in SECONDS_IN or (is_time_pattern(unit) and _UNITS_OF_DURATIONS_ONLY.fullmatch(unit)):
        return False
    if runs_like_a_clock(on_clock):
        return True
    # These values do not fit in a day, or would all have been in the small hours.
    if on_clock.min() < 0 or on_clock.max() >= 24 * HOUR or on_clock.max() < _EARLY_MORNING:
        return False
    if not _CLOCK_WORDS.isdisjoint(words_of(header)):
        return True
    # Most runs would have been made in the small hours.
    if np.median(on_clock) < _EARLY_MORNING:
        return False
    # A few recurring values are the planned levels of a duration, unless there are dates for them to go with.
    return beside_dates or not _has_few_levels(on_clock)


def runs_like_a_clock(on_clock: Vector) -> bool:
    """Return whether the times advance from row to row, but for the start of a new day."""
    steps = np.diff(on_clock)
    steps = steps[steps != 0]
    if not len(steps) or _has_few_levels(on_clock):
        return False
    if on_clock.max() < _EARLY_MORNING or on_clock.max() >= 24 * HOUR:
        return len(on_clock) >= _SHORTEST_NIGHT_LOG and bool((steps > 0).all())
    return bool((steps > 0).mean() >= _RISING_SHARE)


def _has_few_levels(values: Vector) -> bool:
    return len(np.unique(values)) <= min(_MOST_LEVELS, len(values) / 2)


def _seconds(match: re.Match[str] | None, *, hours_first: bool) -> float:
    """Return the seconds of a match of `_DURATION`, or NaN. `hours_first` reads `1:30` as hours and minutes."""
    if match is None:
        return math.nan
    sign, days, first, second, third, decimals = match.groups("")
    if third or (hours_first and not decimals):
        whole = HOUR * int(first) + 60 * int(second) + int(third or 0)
    else:
        whole = 60 * int(first) + int(second)
    whole += 24 * HOUR * int(days or 0)
    return float(f"{sign}{whole}.{decimals}")
